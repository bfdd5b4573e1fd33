"""How much a rig's spread visemes look like a grin, measured on its mesh."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from ...targets.kinds.shape_keys import MeshShapeKeys
from ...targets.measuring.body import Body
from ...targets.rig import Rig

_LEAST_FROWN_MM = 0.5  # a frown that lowers the corners less can undo nothing
_SHARE = 0.63  # of the frown that brings the corners back. With more, Ready Player Me's lips turn down


def of(rig: Rig, frown: Mapping[str, float]) -> float:
    """The amount of `frown` that undoes what a full I lifts the corners of the mouth."""
    face = rig.face
    if not (frown and isinstance(face, MeshShapeKeys) and (lips := rig.measured.lips)):
        return 0.0
    body, spread = Body(rig.avatar), rig.mapping.visemes.get("I", ())

    def lift(mix: Iterable[tuple[str, float]]) -> float:
        moves = {name: weight for name, weight in mix if name in face.key_blocks}
        return sum(
            weight
            * lips.shape(lips.spots.blend(body.key_moves(face.holder.name, name, lips.spots.vertices))).smile
            for name, weight in moves.items()
        )

    def measure() -> float:
        lowered = -lift(frown.items())
        return _SHARE * min(max(float(lift(spread) / lowered), 0), 1) if lowered > _LEAST_FROWN_MM else 0.0

    return body.remembered(("grin", face.holder.name, *spread, *frown.items()), measure)
