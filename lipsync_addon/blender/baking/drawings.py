"""Around a job on cut-outs or Grease Pencil layers: giving them their selector, and taking it away again."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack

import bpy
from bpy.types import Object, Scene

from .. import drawn
from ..avatars import Avatar
from ..storage import lines
from ..targets.kinds.eye_drawings import EyeDrawings
from ..targets.kinds.selector import EYES, MOUTH, Piece, Selector


def connect_eyes(avatar: Avatar, undo: ExitStack) -> None:
    """Before a face is keyed. A mouth is connected with the rest of its rig."""
    for eyes in EyeDrawings.find(avatar):
        eyes.prepare(undo)


def disconnect_idle_selectors(scene: Scene) -> None:
    """Leave the animator's own drawings as they were before the first bake, once nothing keys them."""
    for part in scene.objects:
        for selector, pieces in _temporary_selectors(scene, part):
            target = selector.target
            is_animated = target.fcurve() or target.nla_fcurves() or target.is_driven()
            if not is_animated and not (selector.name == MOUTH and _has_baked_lines(part)):
                selector.disconnect(pieces)


def _temporary_selectors(scene: Scene, part: Object) -> Iterator[tuple[Selector, list[Piece]]]:
    """Each with all that it may drive."""
    for name in () if part.library or part.override_library else (MOUTH, EYES):
        if (selector := Selector(part, name)).is_temporary:
            yield selector, list(scene.objects)
        if part.type in drawn.PENCIL_TYPES and (selector := Selector(part.data, name)).is_temporary:
            yield selector, list(drawn.layers_by_name(part).values())


def _has_baked_lines(part: Object) -> bool:
    """Their action may only have been swapped for another."""
    roots = {line.avatar for scene in bpy.data.scenes for line in lines.store(scene).lines if line.baked}
    while part.parent and part not in roots:
        part = part.parent
    return part in roots
