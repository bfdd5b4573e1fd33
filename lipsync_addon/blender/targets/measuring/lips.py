"""How the shape keys of a face part its lips, for the layers of the face that give way to speech."""

from __future__ import annotations

from ....rigs import Mapping
from ....rigs.geometry.lips import find_lips
from ..geometry.body import Body
from ..kinds.shape_keys import MeshShapeKeys


def wide_vowel(face: MeshShapeKeys, mapping: Mapping) -> dict[str, float]:
    """The values of the face's shape keys for a full aa."""
    return {name: weight for name, weight in mapping.opener if name in face.key_blocks}


def gaps(face: MeshShapeKeys, open_mouth: dict[str, float]) -> dict[str, float]:
    """How far each shape key parts the lips, where the values in `open_mouth` together part them by 1."""
    body, mesh = Body(face.avatar), face.holder.name

    def measure() -> dict[str, float]:
        opening = sum(
            (value * body.key_moves(mesh, key) for key, value in open_mouth.items()), body.no_moves()
        )
        if not (lips := find_lips(body.surface(mesh), opening, body.up)):
            return dict.fromkeys(face.controls(), 0.0)
        spots, whole = lips.spots, max(lips.shape(lips.spots.of(opening)).gap, 1e-9)
        moves = {key: body.key_moves(mesh, key, spots.vertices) for key in face.controls()}
        return {key: float(lips.shape(spots.blend(each)).gap / whole) for key, each in moves.items()}

    return body.remembered(("parting", mesh, *open_mouth.items()), measure)
