"""Shape keys on the head's own lips, which are cut open and given an inside where they need it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np

from ...errors import refusal
from ...mouth_geometry import followers, lips, opening, pieces, shaping, teeth
from ...mouth_geometry.followers import Role
from ...mouth_geometry.lips import Located
from ...mouth_geometry.space import MouthSpace
from ...rigs.names import words
from .. import avatars
from . import attaching, character, cutting, materials, mesh_copies, record, shape_keys, subdividing
from .head import Head
from .mesh_editor import MeshEditor, editing, restore_normals

_BEARDS = {"beard", "goatee", "moustache", "mustache"}


def make(head: Head, mouth: Located, face: Any, undo: ExitStack) -> None:
    if not mouth.lips.are_parted:
        head, mouth = _cut_open(head, mouth, undo)
    if len(rim := opening.rim(mouth.lips)):
        head, mouth = _lined(head, mouth, np.unique(rim), undo)
    points = mouth.lips.skin.points
    is_beard = head.for_each_vertex([not _BEARDS.isdisjoint(words(avatars.label(m))) for m in head.meshes])
    roles, has_teeth = followers.roles(mouth.welded, mouth.lips, is_beard)
    shapes = shaping.shape_offsets(points, roles, mouth.lips)
    if not shaping.opens(mouth.lips, shapes["mouthOpen"]):
        raise refusal(
            "lips-not-cut",
            "The lips of {name} cannot be cut open, since its mesh is tangled there. "
            "Remesh it, or use Draw Mouth",
            name=face.name,
        )
    if not has_teeth:
        _add_teeth(mouth, face, Role.TONGUE not in roles, not len(rim), undo)
    add_shapes(head, {name: offsets[mouth.twin] for name, offsets in shapes.items()}, mouth.space, face, undo)


def add_shapes(
    head: Head, shapes: dict[str, np.ndarray], space: MouthSpace, face: Any, undo: ExitStack
) -> None:
    """Give them to each mesh that they move. That finishes the head."""
    for part, own in head.parts():
        if not any(np.abs(offsets[own]).max() > 0.1 for offsets in shapes.values()):
            continue
        character.check_editable(part)
        if part.data.users - part.data.use_fake_user > 1:  # the other users are to stay as they are
            mesh_copies.work_on_copy(part, undo)
        shape_keys.add(part, {name: offsets[own] for name, offsets in shapes.items()}, space, undo)
        if not part.parent and character.root_of(part) != character.root_of(face):
            attaching.adopt(part, face, undo)
    for part in filter(record.original_mesh, head.meshes):
        restore_normals(part.data)
        record.write(part, undo, fingerprint=mesh_copies.fingerprint(part))


def _add_teeth(mouth: Located, face: Any, with_tongue: bool, with_throat: bool, undo: ExitStack) -> None:
    if not (built := teeth.build(mouth.lips, opening.room(mouth.lips), with_tongue, with_throat)):
        raise refusal(
            "no-room-for-teeth",
            "{name} has no room for teeth behind these corners. Click a narrower mouth, or use Draw Mouth",
            name=face.name,
        )
    parts, roles = zip(*built, strict=True)
    role_of_vertex = np.repeat(roles, [part.grid.size // 3 for part in parts])
    added = attaching.add_object("Mouth Inside", parts, face, mouth.space, undo)
    shape_keys.add(
        added, shaping.shape_offsets(pieces.points_of(parts), role_of_vertex, mouth.lips), mouth.space, undo
    )


def _cut_open(head: Head, mouth: Located, undo: ExitStack) -> tuple[Head, Located]:
    skin = mouth.lips.skin
    coarse = np.zeros(len(skin.points), bool)
    coarse[skin.edges[opening.is_too_long(*skin.points[skin.edges.T])]] = True
    for editor, own in _editors(head, mouth, coarse, undo):
        cutting.refine(editor, np.flatnonzero(coarse[own]))
    head, mouth = _read_again(head, mouth) if coarse.any() else (head, mouth)

    clutter = opening.clutter_field(mouth.lips)
    near = mouth.lips.skin.touching(clutter > 0).used
    for editor, own in _editors(head, mouth, near, undo):
        cutting.trim(editor, clutter[own], near[own])
    head, mouth = _read_again(head, mouth) if near.any() else (head, mouth)

    field = opening.cut_field(mouth.lips)
    near = mouth.lips.skin.used & (opening.from_mouth(mouth.lips.skin.points) < 16)
    for editor, own in _editors(head, mouth, near, undo):
        cutting.cut(editor, mouth.lips, field[own], near[own])
    return _read_again(head, mouth)


def _lined(head: Head, mouth: Located, rim: np.ndarray, undo: ExitStack) -> tuple[Head, Located]:
    rings = dict(zip(rim, opening.lining(mouth.lips, rim).swapaxes(0, 1), strict=True))
    on_rim = np.isin(np.arange(len(mouth.twin)), rim)
    inside = materials.material("Inside", undo)
    for editor, own in _editors(head, mouth, on_rim, undo):
        slots = editor.part.data.materials
        if not slots:
            slots.append(None)  # for the skin, which would take the first that there is
        slots.append(inside)
        if subdividing.smoother(editor.part):
            cutting.crease(editor, np.flatnonzero(on_rim[own]))
        cutting.line(
            editor, {int(index): rings[own[index]] for index in np.flatnonzero(on_rim[own])}, len(slots) - 1
        )
    return _read_again(head, mouth)


def _editors(
    head: Head, mouth: Located, wanted: np.ndarray, undo: ExitStack
) -> Iterator[tuple[MeshEditor, np.ndarray]]:
    """An editor for each mesh that has `wanted` vertices, with the welded index of each of its own."""
    for part, own in list(head.parts()):
        if wanted[mouth.twin[own]].any():
            character.check_editable(part, topology=True)
            mesh_copies.work_on_copy(part, undo)
            with editing(part, mouth.space) as editor:
                yield editor, mouth.twin[own]


def _read_again(head: Head, mouth: Located) -> tuple[Head, Located]:
    head = Head(head.meshes)
    return head, lips.after_editing(head.surface, mouth)
