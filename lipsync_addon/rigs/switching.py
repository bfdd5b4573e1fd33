"""Mouths that show one shape at a time: which drawing stands for each shape, and when it shows."""

from __future__ import annotations

from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..motion import Performance
from ..motion.signals import changes
from ..track import SHAPES, VISEMES
from .bindings import Weights
from .exposure import expose
from .known import OPENING
from .mapping import Mapping, Mix

Drawing = Mix  # what shows one shape. On shape keys it may be several controls, or none for rest

# The visemes whose drawing shows each shape, best first.
VISEMES_OF_SHAPE = {
    "X": ("sil",),
    "A": ("PP",),
    "B": ("DD", "SS", "kk", "I", "CH"),
    "C": ("E",),
    "D": ("aa",),
    "E": ("O",),
    "F": ("U",),
    "G": ("FF",),
    "H": ("nn", "TH"),
}
# Where a set has a drawing for one of these, a hold of the shape in which it is strongest takes it.
_FINER = {"B": ("DD", "SS", "kk", "I", "CH", "TH"), "E": ("O", "RR")}
# The shapes that stand in for one that the set lacks, nearest first.
_STAND_INS = {
    "X": "AGBFHCED",
    "A": "XGBFHCED",
    "B": "CHGXAFED",
    "C": "DHBEFG",
    "D": "CHEBFG",
    "E": "FCDHBG",
    "F": "EBCHDG",
    "G": "BAXFCHED",
    "H": "CBDEFG",
}
# How much a viewer misses each shape, and how well another serves in its place.
_IMPORTANCE = {"X": 0.8, "A": 1.5, "B": 1.0, "C": 1.0, "D": 1.2, "E": 1.2, "F": 1.3, "G": 2.2, "H": 0.8}
_LIKENESS = {"CD": 0.6, "EF": 0.6, "CH": 0.5, "XA": 0.4, "BC": 0.15, "BF": 0.15, "BH": 0.2, "CE": 0.15}
_X, _A, _B, _D = (SHAPES.index(shape) for shape in "XABD")


class Sheet(NamedTuple):
    """An exposure sheet."""

    drawings: list[Drawing]
    shown: np.ndarray  # the index of each frame's drawing
    shapes: np.ndarray  # the index among `SHAPES` of the shape that it stands for there

    def weights(self) -> Weights:
        controls = dict.fromkeys(control for drawing in self.drawings for control, _ in drawing)
        values = [dict(drawing) for drawing in self.drawings]
        return {c: np.array([each.get(c, 0) for each in values], np.float32)[self.shown] for c in controls}

    def openings(self) -> np.ndarray:
        """How far a jaw is open on each frame, where 1 is a full aa."""
        return np.array([OPENING.get(VISEMES_OF_SHAPE[shape][0], 0) for shape in SHAPES])[self.shapes]


class DrawingSet:
    """The drawings that a mapping gives to some controls.

    Where they are `exclusive`, as pictures are, a drawing is one control, and one always shows.
    """

    def __init__(self, mapping: Mapping, controls: Collection[str], exclusive: bool) -> None:
        self._of_viseme = _drawings(mapping.visemes, controls, exclusive)
        self.own = _drawings(mapping.shapes, controls, exclusive)  # by shape, without stand-ins
        for shape, visemes in VISEMES_OF_SHAPE.items():
            for drawing in filter(None, map(self._of_viseme.get, visemes)):
                self.own.setdefault(shape, drawing)
        self._finer = {shape: visemes for shape, visemes in _FINER.items() if shape not in mapping.shapes}
        if not exclusive:
            self.own.setdefault("X", ())

    @property
    def all(self) -> list[Drawing]:
        return [*self.own.values(), *self._of_viseme.values()]

    @property
    def can_shut(self) -> bool:
        return "X" in self.own or "A" in self.own

    @property
    def can_open(self) -> bool:
        return len(set(self.own.values())) > 1 and not self.own.keys() <= {"X", "A"}

    def of_shape(self, shape: str) -> Drawing:
        return self.own[self._stand_in(shape)]

    def shape_of(self, drawing: Drawing) -> str:
        """The way back. It is empty for a drawing that is not of this set."""
        shapes = [shape for shape in SHAPES if self.own.get(shape) == drawing]
        finer = [s for s, visemes in self._finer.items() if drawing in map(self._of_viseme.get, visemes)]
        return next(iter(shapes + finer), "")

    def sheet(self, mouth: Performance, fps: float, stepped: bool) -> Sheet:
        # Twos start on odd frames.
        pose_of = (mouth.frames - 1) // 2 if stepped else mouth.frames
        firsts = changes(pose_of)
        cued = self._cued(mouth)[firsts]
        first_shape = {self.of_shape(shape): self._stand_in(shape) for shape in SHAPES[::-1]}
        drawings = list(dict.fromkeys(map(self.of_shape, SHAPES)))  # that of rest is first
        worth = cued @ np.array([[self._worth(shape, first_shape[d]) for d in drawings] for shape in SHAPES])
        required = np.where(_peaks(cued[:, _A]), drawings.index(self.of_shape("A")), -1)
        required[[0, -1]] = 0
        shown = expose(worth, required, fps / 2 if stepped else fps)[pose_of - pose_of[0]]
        shapes = np.array([SHAPES.index(first_shape[drawing]) for drawing in drawings])[shown]
        return self._refined(Sheet(drawings, shown, shapes), mouth["visemes"])

    def _stand_in(self, shape: str) -> str:
        return next(other for other in (shape, *_STAND_INS[shape], *SHAPES) if other in self.own)

    def _cued(self, mouth: Performance) -> np.ndarray:
        cued = mouth["cued"].copy()
        cued[:, _X] += np.maximum(1 - cued.sum(axis=1), 0)
        if self._stand_in("B") in "XAG":  # a mouth that only flaps shuts on consonants, but not on ee
            is_vowel = mouth["visemes"].argmax(axis=1) >= VISEMES.index("aa")
            cued[is_vowel, _D] += cued[is_vowel, _B]
            cued[is_vowel, _B] = 0
        return cued

    def _worth(self, cued: str, shown: str) -> float:
        if self.of_shape(cued) == self.own[shown]:
            return _IMPORTANCE[cued]
        return _IMPORTANCE[cued] * _LIKENESS.get(cued + shown, _LIKENESS.get(shown + cued, 0))

    def _refined(self, sheet: Sheet, visemes: np.ndarray) -> Sheet:
        """A rich set has drawings for sounds that Rhubarb's shapes do not tell apart, such as th and s."""
        drawings, shown = list(sheet.drawings), sheet.shown.copy()
        starts = changes(sheet.shown)
        strongest = np.maximum.reduceat(visemes, starts)
        for hold, (start, end) in enumerate(pairwise([*starts, len(shown)])):
            if not (finer := self._finer.get(SHAPES[sheet.shapes[start]])):
                continue
            weight, viseme = max((_telling(name, strongest[hold]), name) for name in finer)
            drawing = self._of_viseme.get(viseme)
            # A stand-in, which is another shape's drawing, tells nothing more.
            if weight and drawing and self.shape_of(drawing) == SHAPES[sheet.shapes[start]]:
                drawings += [] if drawing in drawings else [drawing]
                shown[start:end] = drawings.index(drawing)
        return Sheet(drawings, shown, sheet.shapes)


def _telling(viseme: str, weights: np.ndarray) -> float:
    """The tongue between the teeth is seen sooner than its weight says."""
    return float(weights[VISEMES.index(viseme)]) * (2 if viseme == "TH" else 1)


def _drawings(mixes: dict[str, Mix], controls: Collection[str], exclusive: bool) -> dict[str, Drawing]:
    """A picture belongs to the shapes that weigh it most. For others it was only a stand-in to blend with."""
    usable = {name: [row for row in mix if row[0] in controls and row[1]] for name, mix in mixes.items()}
    usable = {
        name: [max(mix, key=lambda row: row[1])] if exclusive else mix for name, mix in usable.items() if mix
    }
    heaviest: dict[str, float] = {}
    for control, weight in (mix[0] for mix in usable.values() if len(mix) == 1):
        heaviest[control] = max(min(weight, 1), heaviest.get(control, 0))
    if exclusive:
        return {name: ((c, 1.0),) for name, [(c, weight)] in usable.items() if weight >= heaviest[c]}
    return {name: tuple((c, min(weight, 1.0)) for c, weight in mix) for name, mix in usable.items()}


def _peaks(shares: np.ndarray) -> np.ndarray:
    """One row for each closure: the one that has the most of it."""
    shares = np.round(shares, 3)
    padded = np.pad(shares, 1)
    return (shares > 0) & (shares >= padded[:-2]) & (shares > padded[2:])
