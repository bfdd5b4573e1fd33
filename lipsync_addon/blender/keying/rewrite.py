"""The plan of one bake: what happens to all the F-curves of an avatar's layer."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ...motion import Layer, Span
from ..storage.timeline import Timeline
from ..targets.target import Curve, Target
from .hand_edits.following import Slide
from .hand_edits.held_spans import Held


@dataclass(frozen=True)
class CurveRange:
    """Curves to be keyed over frames that have no break. Each array has a row for each frame."""

    frames: np.ndarray
    curves: dict[Target, Curve]
    exact: np.ndarray  # where thinning must not stray
    authors: np.ndarray  # the number of the line, or of the face's layer, that the frame belongs to
    stepped: np.ndarray
    cut: tuple[bool, bool]  # whether it starts, and ends, in the middle of motion that is to stay
    anchors: tuple[int, ...] = ()  # frames; the keyframes between two depend on nothing outside them


@dataclass(frozen=True)
class Rewrite:
    layer: Layer
    ranges: list[CurveRange]
    cleared: list[Span]  # our untouched keyframes here are taken away
    occupied: list[Span]  # where any author had keyframes before
    changing: list[int]  # the numbers of lines
    staying: list[int]
    released: list[int]  # authors that start afresh or go: what is kept of theirs becomes the animator's
    slides: list[Slide]
    replaces_hand_work: bool  # but for what is held
    timelines: dict[int, Timeline]  # of the lines, as they were
    removed: list[int] = field(default_factory=list)  # the lines that go for good
    held: dict[Target, list[Held]] = field(default_factory=dict)
    rests: dict[Target, float] = field(default_factory=dict)  # of curves that do not start at their rest
