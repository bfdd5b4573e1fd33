"""Make Mouth, from the checks to the finished shape keys."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
from bpy.types import Object

from ...errors import refusal
from ...mouth_geometry import drawing, muzzle, opening
from ...mouth_geometry.front_view import FrontView
from ...mouth_geometry.space import MouthSpace
from ...mouth_geometry.surface import Surface
from ...rigs.names import is_eye, is_teeth
from .. import avatars
from ..transaction import transaction
from . import attaching, character, modelled_mouth, placing, record, shape_keys, subdividing
from .head import Head
from .rest_pose import rest_pose, shown_surface


def make(
    part: Object | None,
    kind: str = "SHAPES",
    corners: Sequence[Sequence[float]] | None = None,
    style: str = "CARTOON",
) -> Object:
    """Give the character that `part` belongs to a mouth, and return the mesh that speaks.

    `corners` are its own left and right, in the world. Raises `LipSyncError`, and then nothing has changed.
    """
    meshes = speechless_meshes(part)
    name = character.root_of(meshes[0]).name
    given = None if corners is None else placing.at_rest(meshes, np.array(corners, float), name)
    with rest_pose(meshes), transaction() as undo:
        head = Head(meshes)
        if given is not None and (
            space := muzzle.between(head.surface, given[0], given[1], placing.frames(head))
        ):
            return _open_muzzle(head, space, kind, name, undo)
        if kind == "DRAWN":
            return _draw(head, given, drawing.STYLES[style], name, undo)
        return _model(head, given, name, undo)


def speechless_meshes(part: Object | None) -> list[Object]:
    """The character's meshes. Raises `LipSyncError` if it has a mouth, or cannot be given one now."""
    meshes = character.meshes_of(part)
    for mesh in meshes:
        if mesh.mode == "EDIT":
            raise refusal(
                "mesh-in-edit-mode", "{name} is in Edit Mode. Go to Object Mode first", name=mesh.name
            )
        if record.is_on(mesh) or _has_visemes(mesh):
            raise refusal(
                "mouth-exists",
                "{name} has a mouth already. To make another, "
                "use Remove Mouth or delete its viseme shape keys",
                name=character.root_of(mesh).name,
            )
    return meshes


def _has_visemes(mesh: Any) -> bool:
    """Teeth or eyes may have kept theirs on a head that lost its own."""
    keys, label = mesh.data.shape_keys, avatars.label(mesh)
    return bool(keys and "viseme_aa" in keys.key_blocks and not (is_teeth(label) or is_eye(label)))


def _model(head: Head, corners: np.ndarray | None, name: str, undo: ExitStack) -> Object:
    mouth = placing.locate(head, corners, name)
    face = head.mesh_at(mouth.lips.nearest_vertex())
    while subdividing.smoother(face) and not mouth.lips.are_parted and opening.is_coarse(mouth.lips):
        subdividing.subdivide(face, undo)
        head = Head(head.meshes)
        mouth = placing.locate(head, corners, name, mouth.space if corners is None else None)
    modelled_mouth.make(head, mouth, face, undo)
    return face


def _open_muzzle(head: Head, space: MouthSpace, kind: str, name: str, undo: ExitStack) -> Object:
    surface = head.surface.at(space.from_world(head.surface.points))
    if kind == "DRAWN" or not (shapes := muzzle.shape_offsets(surface)):
        raise refusal(
            "muzzle-sealed",
            "These corners lie on either side of a muzzle of {name}, which cannot be cut or drawn around. "
            "Click a narrower mouth on its front",
            name=name,
        )
    face = head.mesh_at(int(shapes["mouthOpen"][:, 2].argmin()))
    modelled_mouth.add_shapes(head, shapes, space, face, undo)
    return face


def _draw(head: Head, corners: np.ndarray | None, style: drawing.Style, name: str, undo: ExitStack) -> Object:
    """On the surface as it is shown, since Subdivision Surface shrinks a mesh."""
    shown = [shown_surface(mesh) for mesh in head.meshes]
    surface = Surface.joined(shown)
    space = (
        placing.locate(head, None, name).space
        if corners is None
        else placing.between(head, surface, corners, name)
    )
    if not (drawn := drawing.draw(surface.at(space.from_world(surface.points)), style)):
        raise placing.off_the_head(name)
    face = head.meshes[int(np.argmin([_depth(each, space) for each in shown]))]
    added = attaching.add_object("Mouth", drawn[0], face, space, undo)
    shape_keys.add(added, drawn[1], space, undo)
    return added


def _depth(surface: Surface, space: MouthSpace) -> float:
    """How far it is from the mouth, along the view from the front."""
    view = FrontView.of(surface.at(space.from_world(surface.points)), np.array([-8, 8]), np.array([-4, 4]))
    return float(np.nan_to_num(np.abs(view.depth), nan=1e3).mean())
