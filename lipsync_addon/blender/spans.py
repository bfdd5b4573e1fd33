"""Ranges of frames, each from its first frame to its last."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from ..motion import Span

Frame = TypeVar("Frame", int, float)

ALL_FRAMES: Span = (-(2**31), 2**31)


def merged(spans: Iterable[tuple[Frame, Frame]]) -> list[tuple[Frame, Frame]]:
    """The same frames, as spans in order that do not overlap."""
    result: list[tuple[Frame, Frame]] = []
    for first, last in sorted(spans):
        if result and first <= result[-1][1]:
            result[-1] = (result[-1][0], max(last, result[-1][1]))
        else:
            result.append((first, last))
    return result


def outside(spans: Iterable[Span]) -> list[Span]:
    """All other frames."""
    ordered = merged(spans)
    firsts = [ALL_FRAMES[0], *(last + 1 for _, last in ordered)]
    lasts = [*(first - 1 for first, _ in ordered), ALL_FRAMES[1]]
    return [(first, last) for first, last in zip(firsts, lasts, strict=True) if first <= last]


def without(spans: list[Span], others: list[Span]) -> list[Span]:
    return outside([*outside(spans), *others]) if others else spans


def touches(span: Span, spans: Iterable[Span]) -> bool:
    return any(span[0] <= last and first <= span[1] for first, last in spans)


def which_touch(spans: Iterable[Span], others: Iterable[Span]) -> np.ndarray:
    """`touches` for many spans at once."""
    own_firsts, own_lasts = np.array(list(spans), float).reshape(-1, 2).T
    firsts, lasts = np.sort(np.array(list(others), float).reshape(-1, 2), axis=0).T
    return np.greater(np.searchsorted(firsts, own_lasts, side="right"), np.searchsorted(lasts, own_firsts))


def within(frames: np.ndarray, spans: Iterable[tuple[float, float]]) -> np.ndarray:
    """Which of the frames lie in any of the spans."""
    firsts, lasts = np.sort(np.array(list(spans), float).reshape(-1, 2), axis=0).T
    return np.searchsorted(firsts, frames, side="right") > np.searchsorted(lasts, frames, side="left")
