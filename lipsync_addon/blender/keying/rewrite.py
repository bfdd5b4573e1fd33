"""The plan of one bake: what happens to all the F-curves of an avatar's layer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...motion import Layer, Span
from ..targets.target import Curve, Target


@dataclass(frozen=True)
class CurveRange:
    """Curves to be keyed over frames that have no break. Each array has a row for each frame."""

    frames: np.ndarray
    curves: dict[Target, Curve]
    exact: np.ndarray  # where thinning must not stray
    authors: np.ndarray  # the number of the line that the frame belongs to
    stepped: np.ndarray
    cut: tuple[bool, bool]  # whether it starts, and ends, in the middle of a neighbour that is to stay


class Slide(NamedTuple):
    """A line has moved along the timeline. The hand edits that are kept go with it."""

    author: int
    old_span: Span
    frames: float


@dataclass(frozen=True)
class Rewrite:
    layer: Layer
    ranges: list[CurveRange]
    cleared: list[Span]  # our untouched keyframes here are taken away
    occupied: list[Span]  # where any author had keyframes before
    changing: list[int]  # authors
    staying: list[int]
    released: list[int]  # authors that start afresh or go: what is kept of theirs becomes the animator's
    slides: list[Slide]
    replaces_hand_work: bool
