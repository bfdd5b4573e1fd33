"""Bringing what an earlier release stored up to `schema.VERSION`. No step changes what a scene plays."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import bpy
from bpy.types import Object, Scene

from ..schema import VERSION
from . import to_version_2


class Step(NamedTuple):
    """Actions go first. A file may mix versions, since scenes and avatars can be appended."""

    actions: Callable[[], None] | None = None
    scene: Callable[[Scene], None] | None = None
    avatar: Callable[[Object], None] | None = None


STEPS = {  # by the version that each starts from
    1: Step(actions=to_version_2.list_stamped_keyframes, scene=to_version_2.upgrade_scene),
}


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
    # Reading the property would add it to every object of the file.
    return [each for each in holders if each.is_property_set("lipsync") and each.lipsync.version == version]
