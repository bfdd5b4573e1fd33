"""Finding the mouth among poses or custom properties whose names say nothing, by trying each of them.

It evaluates a copy of the character, so a panel must not use it while it draws.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ....rigs import Mapping
from ....rigs.mapping import MEASURED_CONTROLS
from ..target import Part
from . import probe, unnamed_mouth
from .body import Body

_MOST_NUMBERS = 50_000_000  # of coordinates that are kept at once; controls beyond that are not tried


class _Tried(Body):
    """A body on which a part's controls stand in for the shape keys."""

    def __init__(self, part: Part, changes: dict[str, probe.Change]) -> None:
        super().__init__(part.avatar)
        tried = probe.moves(Body(part.avatar), list(changes.values()), list(self.meshes))
        self._moves = {name: moves for name, moves in zip(changes, tried, strict=True) if moves.any()}

    def shape_keys(self, name: str) -> list[str]:
        return list(self._moves)

    def key_moves(self, name: str, key: str, vertices: np.ndarray | None = None) -> np.ndarray:
        return self._moves[key] if vertices is None else self._moves[key][vertices]


def guess(part: Part, controls: list[str]) -> Mapping | None:
    body = Body(part.avatar)
    if not (controls := controls[: _MOST_NUMBERS // max(body.points.size, 1)] if body.meshes else []):
        return None
    changes = dict(zip(controls, probe.changes_of(part, [{name: 1.0} for name in controls]), strict=True))
    changes = {name: change for name, change in changes.items() if change and probe.can_try(change)}

    def measure() -> Mapping | None:
        found = unnamed_mouth.mapping_alone(_Tried(part, changes)) if changes else None
        return replace(found, rig=MEASURED_CONTROLS) if found and found.has_lips else found

    return body.remembered(("tried", *changes, *map(probe.identity, changes.values())), measure)
