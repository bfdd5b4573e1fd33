"""Parts whose controls each move many targets, as a pose moves its bones. The moves add up."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from bpy.types import Scene

from ....rigs import Weights
from ..sampling import sample
from ..target import Curve, Part, Target

_SWEEPS = 100
_STILL = 1e-4  # a target that moves less is left alone
_FINEST = 3.0  # times as exactly as the one that travels farthest is any bone keyed
_AXIS_ANGLE = ".rotation_axis_angle"


class Moves(NamedTuple):
    """What some controls do. An axis and angle is given as one vector, in the places of the axis."""

    targets: list[Target]
    rest: np.ndarray  # by target
    offsets: np.ndarray  # controls x targets, at a weight of 1

    @classmethod
    def of_shape_keys(cls, mixes: list[dict[Target, float]]) -> Moves:
        targets = list(dict.fromkeys(target for mix in mixes for target in mix))
        offsets = np.array([[mix.get(target, 0) for target in targets] for mix in mixes])
        return cls(targets, np.zeros(len(targets)), offsets.reshape(len(mixes), len(targets)))

    def without_still_targets(self) -> Moves:
        moves = np.abs(self.offsets).max(axis=0, initial=0) > _STILL
        turning = {
            t.data_path for t, each in zip(self.targets, moves, strict=True) if each and _is_axis_angle(t)
        }
        kept = np.flatnonzero(
            moves | [target.data_path in turning for target in self.targets] if len(moves) else []
        )
        return Moves([self.targets[index] for index in kept], self.rest[kept], self.offsets[:, kept])


class Mixer(Part):
    @abstractmethod
    def moves(self, controls: tuple[str, ...]) -> Moves: ...

    def curves(self, weights: Weights) -> dict[Target, Curve]:
        targets, rest, offsets = moves = self._moves(tuple(weights))
        amounts = np.array(list(weights.values()), np.float32)
        rest = rest.astype(np.float32)
        values = np.einsum("ct,cf->tf", offsets.astype(np.float32), amounts) + rest[:, None]
        for angle in _angles(targets):
            values[angle] = np.linalg.norm(values[angle + 1 : angle + 4], axis=0)
            rest[angle] = np.linalg.norm(rest[angle + 1 : angle + 4])
        curves = {}
        for index, (target, precision) in enumerate(zip(targets, _precisions(moves), strict=True)):
            if target.data_path.endswith("]") and target.is_discrete():  # it has no values in between
                strongest = rest[index] + offsets[amounts.argmax(axis=0), index]
                picked = np.where(amounts.max(axis=0) > 0.1, strongest, rest[index])
                curves[target] = Curve(picked, float(rest[index]), held=True)
            else:
                curves[target] = Curve(values[index], float(rest[index]), precision)
        return curves

    def played(self, scene: Scene, controls: Collection[str], frames: np.ndarray) -> Weights:
        """The weights from 0 to 1 that come nearest, by least squares."""
        targets, rest, offsets = moves = self._moves(tuple(controls))
        values = np.array(sample(scene, targets, frames)).reshape(len(targets), len(frames))
        for angle in _angles(targets):
            axis = values[angle + 1 : angle + 4]
            axis *= values[angle] / np.maximum(np.linalg.norm(axis, axis=0), 1e-9)
            values[angle] = 0
        scales = np.array(_precisions(moves))
        offsets = offsets * scales
        gram, pull = offsets @ offsets.T, offsets @ ((values - rest[:, None]) * scales[:, None])
        weights = np.zeros_like(pull)
        for _ in range(_SWEEPS):
            for row in np.flatnonzero(gram.diagonal()):
                weights[row] = np.clip(
                    weights[row] + (pull[row] - gram[row] @ weights) / gram[row, row], 0, 1
                )
        return dict(zip(controls, weights, strict=True))

    def _moves(self, controls: tuple[str, ...]) -> Moves:
        """Kept, since a bake asks once for each line."""
        known = vars(self).setdefault("_known_moves", {})
        if controls not in known:
            known[controls] = self.moves(controls).without_still_targets()
        return known[controls]


def _is_axis_angle(target: Target) -> bool:
    return target.data_path.endswith(_AXIS_ANGLE)


def _angles(targets: list[Target]) -> list[int]:
    return [
        index for index, target in enumerate(targets) if _is_axis_angle(target) and not target.array_index
    ]


def _precisions(moves: Moves) -> list[float]:
    """Each bone is keyed as exactly as its own travel needs. One that hardly moves needs few keyframes."""

    def kind(target: Target) -> str:
        return target.data_path if target.data_path.endswith("]") else target.data_path.rpartition(".")[2]

    travels = np.abs(moves.offsets).max(axis=0, initial=0).tolist()
    of_path: dict[str, float] = {}
    of_kind: dict[str, float] = {}
    for target, travel in zip(moves.targets, travels, strict=True):
        of_path[target.data_path] = max(travel, of_path.get(target.data_path, 0))
        of_kind[kind(target)] = max(travel, of_kind.get(kind(target), 0))
    return [1 / max(of_path[target.data_path], of_kind[kind(target)] / _FINEST) for target in moves.targets]
