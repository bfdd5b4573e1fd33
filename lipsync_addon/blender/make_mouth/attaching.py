"""Adding an object of our own to a head, so that it follows the same bones."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np

from ...mouth_geometry import pieces
from ...mouth_geometry.pieces import Piece
from ...mouth_geometry.space import MouthSpace
from ..transaction import assign
from . import materials, record
from .rest_pose import editable_surface, transformed


def add_object(name: str, parts: Sequence[Piece], head: Any, space: MouthSpace, undo: ExitStack) -> Any:
    quads, looks = pieces.quads_of(parts)
    points = transformed(space.to_world(pieces.points_of(parts)), head.matrix_world.inverted())
    mesh: Any = bpy.data.meshes.new(name)
    undo.callback(bpy.data.meshes.remove, mesh)
    mesh.from_pydata(
        points.tolist(),
        [],
        quads[:, :: -1 if head.matrix_world.is_negative else 1].tolist(),
        shade_flat=False,
    )
    slots = list(dict.fromkeys(looks))
    mesh.polygons.foreach_set("material_index", [slots.index(look) for look in looks])
    for look in slots:
        mesh.materials.append(materials.material(look, undo))
    added = bpy.data.objects.new(name, mesh)
    undo.callback(bpy.data.objects.remove, added)
    record.write(added, undo, is_added=True)
    for collection in head.users_collection:
        collection.objects.link(added)
    if any(modifier.type == "ARMATURE" and modifier.object for modifier in head.modifiers):
        _skin_like(added, head, space)
    else:
        added.parent = head
    bpy.context.evaluated_depsgraph_get()  # which gives it its place in the world
    return added


def adopt(part: Any, head: Any, undo: ExitStack) -> None:
    """Make a loose beard or tooth a child of the head, so that a bake takes both as one character."""
    assign(part, "parent", head, undo)
    undo.callback(setattr, part, "matrix_parent_inverse", part.matrix_parent_inverse.copy())
    part.matrix_parent_inverse = head.matrix_world.inverted()
    record.write(part, undo, was_parented=True)


def _skin_like(added: Any, head: Any, space: MouthSpace) -> None:
    """With the weights of the upper lip. glTF wants a skinned mesh directly under its armature."""
    for name in ("parent", "parent_type", "parent_bone", "matrix_parent_inverse", "matrix_basis"):
        setattr(added, name, getattr(head, name))
    if not head.parent:
        added.parent = head
        added.matrix_basis.identity()
    for modifier in head.modifiers:
        if modifier.type == "ARMATURE":
            copy = added.modifiers.new(modifier.name, "ARMATURE")
            for name in ("object", "use_deform_preserve_volume", "use_vertex_groups", "use_bone_envelopes"):
                setattr(copy, name, getattr(modifier, name))
    skin = editable_surface(head)
    count = len(head.data.vertices)
    distances = np.linalg.norm(space.from_world(skin.points[:count]) - (0, -10, 12), axis=1)
    nearest = head.data.vertices[int(np.where(skin.used[:count], distances, np.inf).argmin())]
    for member in nearest.groups:
        group = added.vertex_groups.new(name=head.vertex_groups[member.group].name)
        group.add(range(len(added.data.vertices)), member.weight, "REPLACE")
