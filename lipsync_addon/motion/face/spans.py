"""A set of spans of time."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import accumulate

import numpy as np

_HAIR_S = 1e-4  # spans that only meet do not touch, whatever rounding does to a line that is moved


class Spans:
    def __init__(self, spans: Iterable[Sequence[float]]) -> None:
        ordered = sorted(spans, key=lambda span: span[0])
        self._starts = [start for start, _ in ordered]
        self._latest_ends = [-np.inf, *accumulate((end for _, end in ordered), max)]

    def touches(self, start: float, end: float) -> bool:
        return self._latest_ends[bisect_left(self._starts, end - _HAIR_S)] > start + _HAIR_S

    def covers(self, seconds: np.ndarray) -> np.ndarray:
        return (
            np.take(self._latest_ends, np.searchsorted(self._starts, seconds - _HAIR_S)) > seconds + _HAIR_S
        )
