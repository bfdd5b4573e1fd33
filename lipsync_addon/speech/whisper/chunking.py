"""Cutting a recording in its pauses, into pieces of speech that fit Whisper's window."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...analysis import Word
from ...track import RATE
from ..pauses import middle_of_longest_pause

LONGEST, EARLIEST_CUT = 30 * RATE, 20 * RATE
MARGIN = 25  # frames kept around the speech
LONG_PAUSE = 4 * RATE  # Whisper never hears one: that is where it invents words
LEAST_SPEECH, LEAST_OMISSION = 12, 80  # frames


class Chunk(NamedTuple):
    first: int  # its frames are first <= frame < stop
    stop: int


def chunks(speech: np.ndarray) -> list[Chunk]:
    spoken, found = np.flatnonzero(speech), []
    for frames in np.split(spoken, np.flatnonzero(np.diff(spoken) > LONG_PAUSE) + 1):
        if len(frames) < LEAST_SPEECH:
            continue
        first, stop = max(0, int(frames[0]) - MARGIN), min(len(speech), int(frames[-1]) + MARGIN)
        while stop - first > LONGEST:
            cut = middle_of_longest_pause(speech, first + EARLIEST_CUT, min(first + LONGEST, stop - RATE))
            found.append(Chunk(first, cut))
            first = cut
        found.append(Chunk(first, stop))
    return found


def halves(chunk: Chunk, speech: np.ndarray) -> list[Chunk]:
    quarter = (chunk.stop - chunk.first) // 4
    cut = middle_of_longest_pause(speech, chunk.first + quarter, chunk.stop - quarter)
    return _spoken([chunk.first, cut, chunk.stop], speech)


def around_omission(chunk: Chunk, speech: np.ndarray, words: Sequence[Word]) -> list[Chunk]:
    """The chunk, cut around the longest speech that lies between its `words`. Empty if none does.

    The times of the words are from the chunk's start.
    """
    times = [time for word in words for time in word[:2]]
    edges = [chunk.first, *(chunk.first + round(time * RATE) for time in times), chunk.stop]
    first, stop = max(zip(edges[::2], edges[1::2], strict=True), key=lambda gap: speech[slice(*gap)].sum())
    omitted = first + np.flatnonzero(speech[first:stop])
    if not words or len(omitted) < LEAST_OMISSION:
        return []
    cuts = [chunk.first, (first + int(omitted[0])) // 2, (int(omitted[-1]) + 1 + stop) // 2, chunk.stop]
    return _spoken(cuts, speech)


def _spoken(cuts: list[int], speech: np.ndarray) -> list[Chunk]:
    return [Chunk(first, stop) for first, stop in pairwise(cuts) if speech[first:stop].sum() >= LEAST_SPEECH]
