"""Bringing what an earlier release stored up to `schema.VERSION`. No step changes what a scene plays.

Nothing outside this package knows an earlier format.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NamedTuple

import bpy
from bpy.props import CollectionProperty, IntProperty, StringProperty

from ..storage.schema import VERSION, LipSyncAnalysis, LipSyncLine, LipSyncScene
from ..storage.settings import LipSyncAvatar
from . import to_version_2, to_version_3


class Step(NamedTuple):
    """Its parts run in this order. A file may mix versions, since scenes and avatars can be appended."""

    actions: Callable[[], None] | None = None
    scene: Callable[[Any], None] | None = None
    avatar: Callable[[Any], None] | None = None


STEPS = {  # by the version that each starts from
    1: Step(actions=to_version_2.list_stamped_keyframes, scene=to_version_2.upgrade_scene),
    2: Step(scene=to_version_3.upgrade_scene, avatar=to_version_3.upgrade_avatar),
}


def register(undo: ExitStack) -> None:
    """Blender shows only registered properties, so those that are no longer stored are registered here."""
    former: list[tuple[Any, str, Any]] = [
        *((LipSyncLine, name, StringProperty()) for name in ("take", "sound_print", "text_print")),
        (LipSyncScene, "takes", CollectionProperty(type=LipSyncAnalysis)),
        (LipSyncAvatar, "sliders", StringProperty(default="{}", override={"LIBRARY_OVERRIDABLE"})),
        (LipSyncAvatar, "face_clip", IntProperty(override={"LIBRARY_OVERRIDABLE"})),
    ]
    for owner, name, definition in former:
        setattr(owner, name, definition)
        undo.callback(delattr, owner, name)


def upgrade_file() -> None:
    """Quick when there is nothing to do."""
    for version in range(1, VERSION):
        scenes, roots = _of_version(bpy.data.scenes, version), _of_version(bpy.data.objects, version)
        step = STEPS[version]
        if step.actions and (scenes or roots):
            step.actions()
        for holders, upgrade in ((scenes, step.scene), (roots, step.avatar)):
            for holder in holders:
                if upgrade:
                    upgrade(holder)
                holder.lipsync.version = version + 1


def _of_version(holders: Any, version: int) -> list[Any]:
    """Version 2 gave none to a character that only listens."""
    # Reading the property would add it to every object of the file.
    stored = [each for each in holders if each.is_property_set("lipsync")]
    return [each for each in stored if (each.lipsync.version or 2 * _is_listener(each)) == version]


def _is_listener(holder: Any) -> bool:
    return bool(getattr(holder.lipsync, "face_baked", ""))
