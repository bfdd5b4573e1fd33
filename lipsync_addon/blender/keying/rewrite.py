"""The plan of one bake: what happens to all the F-curves of an avatar's layer."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...motion import Layer, Span
from ..targets.target import Curve, Target
from .timeline import Timeline


@dataclass(frozen=True)
class CurveRange:
    """Curves to be keyed over frames that have no break. Each array has a row for each frame."""

    frames: np.ndarray
    curves: dict[Target, Curve]
    exact: np.ndarray  # where thinning must not stray
    authors: np.ndarray  # the number of the line that the frame belongs to
    stepped: np.ndarray
    cut: tuple[bool, bool]  # whether it starts, and ends, in the middle of a neighbour that is to stay
    anchors: tuple[int, ...] = ()  # frames; the keyframes between two depend on nothing outside them


class Slide(NamedTuple):
    """A line plays its sound on other frames than before. The hand edits that are kept go with the sound."""

    author: int
    source: int  # whose edits it gets: its own, or at first those of the line that it was split from
    to: Timeline | None  # None if it is no longer heard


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
    timelines: dict[int, Timeline] = field(default_factory=dict)  # of the lines, as they were
    removed: list[int] = field(default_factory=list)  # the lines that go for good
    off_rest: Collection[Target] = ()  # targets that need keyframes even to lie at rest
