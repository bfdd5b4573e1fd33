"""Remove Mouth."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Object

from ...errors import refusal
from ...notices import Notice
from . import character, materials, mesh_copies, record, shape_keys


def has_made_mouth(part: Object | None) -> bool:
    return bool(_changed_objects(part))


def remove(part: Object | None) -> list[Notice]:
    """Undo Make Mouth on the character that `part` belongs to. Returns warnings, or raises `LipSyncError`."""
    records = {each: record.read(each) for each in _changed_objects(part)}
    if not records:
        raise refusal("no-made-mouth", "The selected object has no mouth from Make Mouth")
    for each in records:
        character.check_editable(each)
    warnings = []
    for each, made in records.items():
        if made.is_added:
            _delete(each)
            continue
        if record.original_mesh(each):
            warnings += _restore_mesh(each, made)
        else:
            shape_keys.remove(each, made.shape_keys)
        if made.was_parented:
            _release(each)
        record.erase(each)
    materials.remove_unused()
    return warnings


def _changed_objects(part: Object | None) -> list[Any]:
    """Hidden ones too."""
    if part is None or not part.users_scene:
        return []
    root = character.root_of(part)
    return [
        each for each in part.users_scene[0].objects if record.is_on(each) and character.root_of(each) == root
    ]


def _delete(added: Any) -> None:
    layer, mesh = bpy.context.view_layer, added.data
    if layer and layer.objects.active == added:
        layer.objects.active = added.parent
    bpy.data.objects.remove(added)
    if not mesh.users:
        bpy.data.meshes.remove(mesh)


def _restore_mesh(part: Any, made: record.Record) -> list[Notice]:
    """A cut mesh that the user has worked on since is kept in the file."""
    cut, was_edited = part.data, mesh_copies.fingerprint(part) != made.fingerprint
    mesh_copies.swap(part, record.original_mesh(part))
    if was_edited:
        cut.use_fake_user = True
        return [
            Notice(
                "edited-mesh-kept",
                "{name} was edited after Make Mouth. It has its original mesh again, "
                "and the edited one stays in the file as {mesh}",
                name=part.name,
                mesh=cut.name,
            )
        ]
    if not cut.users:
        bpy.data.meshes.remove(cut)
    return []


def _release(part: Any) -> None:
    """Where the head has moved since, the part stays with it."""
    place = part.matrix_world.copy()
    part.parent = None
    part.matrix_parent_inverse.identity()
    if any(
        abs(a - b) > 1e-5
        for row, own in zip(place, part.matrix_basis, strict=True)
        for a, b in zip(row, own, strict=True)
    ):
        part.matrix_world = place
