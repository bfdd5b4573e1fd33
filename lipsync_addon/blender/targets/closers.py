"""The controls that bring a rig's lips together, whatever kind they are."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from ...motion.viseme_table import PRESS
from ...rigs import Weights, closing
from ...rigs.geometry.lips import SHUT_MM
from .measuring.mouth import MeasuredMouth
from .target import Part, Target


class Closers:
    def __init__(self, measured: MeasuredMouth, faces: dict[Part, Sequence[str]]) -> None:
        """`faces` are the face and any beard, each with its controls."""
        self._measured, self._faces = measured, faces
        self._face_controls = [
            c for c in measured.mapping.matched if measured.face and c in faces[measured.face]
        ]

    def close(
        self,
        weights: dict[Part, Weights],
        gap: np.ndarray,
        is_free: Callable[[Target], bool] = lambda _: True,
    ) -> np.ndarray:
        """Add to the weights what takes away a gap between the lips on each frame. Returns what is left."""
        for part, control, limit, closes in self._closers:
            if gap.max() > closing.UNSEEN_MM and all(map(is_free, part.targets([control]))):
                before = weights.get(part, {}).get(control, np.zeros(len(gap), np.float32))
                after, gap = closing.pressed(before, limit, closes, gap)
                beards = (each for each, own in self._faces.items() if part.is_sculpted and control in own)
                for follower in {part, *beards}:
                    weights.setdefault(follower, {})[control] = after
        return gap

    def gap_of(self, weights: dict[Part, Weights]) -> np.ndarray | float:
        """How far the face's controls part the lips on each frame, in millimetres."""
        own = weights.get(self._measured.face, {}) if self._measured.face else {}
        gaps = self._measured.gaps(self._measured.face, own) if self._measured.face else {}
        return sum((gap * own[name] for name, gap in gaps.items()), 0.0)

    @property
    def least_gap(self) -> float:
        """The millimetres that stay between the lips on a p, b or m, with all that can close them."""
        gap = self.gap_of_a_press
        return float(self.close({}, np.array([gap]))[0]) if gap > 0 else 0.0

    @cached_property
    def gap_of_a_press(self) -> float:
        """What the mapping's own PP leaves open of a mouth that is modelled open."""
        if self._measured.rest_gap <= SHUT_MM:
            return 0.0
        mix = dict(self._measured.mapping.visemes.get("PP") or self._measured.mapping.shapes.get("A", ()))
        own = {name: np.array(PRESS * mix[name]) for name in self._face_controls if name in mix}
        return self._measured.rest_gap + float(
            self.gap_of({self._measured.face: own} if self._measured.face else {})
        )

    @cached_property
    def _closers(self) -> list[tuple[Part, str, float, float]]:
        """Each control that brings the lips together, with the weight at which it does most, and that gap."""
        found = []
        if face := self._measured.face:
            named = [name for name in self._faces[face] if closing.is_named_to_close(name)]
            named += self._measured.closing_keys()
            gaps = self._measured.gaps(face, list(dict.fromkeys([*self._face_controls, *named])))
            openers = dict(self._measured.mapping.opener)
            limits = {name: face.lowest(name) if name in openers else 1.0 for name in gaps}
            found = [(face, name, limits[name], gap * limits[name]) for name, gap in gaps.items()]
        if self._measured.jaw:
            bone, way = self._measured.mapping.jaw_bone, math.copysign(1, self._measured.mapping.jaw_degrees)
            limit = way * self._measured.jaw.lowest(bone)
            step = self._measured.gaps(self._measured.jaw, [bone], limit / 4).get(
                bone, 0
            )  # a turn is straight only at first
            found.append((self._measured.jaw, bone, limit, 4 * step))
        return sorted((each for each in found if each[3] < -closing.UNSEEN_MM), key=lambda each: each[3])
