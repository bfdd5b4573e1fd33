"""Whose clock times the idle motion at each moment: the nearest line's, or far from any, the scene's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .lines import Line

NEAR_S = 2.0


class Stretch(NamedTuple):
    start: float  # seconds of the scene
    end: float
    line: Line


def stretches_of(lines: Sequence[Line], begin: float, end: float) -> list[Stretch]:
    """They follow each other from `begin` to `end`. Of lines that overlap, the character's own one leads."""
    spans = np.array(sorted((line.start, line.end) for line in lines)).reshape(-1, 2)
    halfway = (np.maximum.accumulate(spans[:-1, 1]) + spans[1:, 0]) / 2
    edges = np.concatenate([[begin, end], halfway, spans.ravel(), (spans + (-NEAR_S, NEAR_S)).ravel()])
    edges = np.unique(np.clip(edges, begin, end))
    middles = (edges[:-1] + edges[1:]) / 2

    ranked = [Line.silence(), *sorted(lines, key=lambda line: (line.is_own, line.start))]
    leaders, distances = np.zeros(len(middles), int), np.full(len(middles), NEAR_S)
    for index, line in enumerate(ranked[1:], 1):
        near = slice(*np.searchsorted(middles, [line.start - NEAR_S, line.end + NEAR_S]))
        distance = np.abs(middles[near] - np.clip(middles[near], line.start, line.end))
        leaders[near] = np.where(distance <= distances[near], index, leaders[near])
        distances[near] = np.minimum(distance, distances[near])

    firsts = np.flatnonzero(np.diff(leaders, prepend=-1))
    bounds = [*edges[firsts].tolist(), end]
    return [Stretch(bounds[n], bounds[n + 1], ranked[leaders[first]]) for n, first in enumerate(firsts)]
