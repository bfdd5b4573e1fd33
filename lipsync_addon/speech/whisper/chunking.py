"""Cutting a recording in its pauses, into pieces of speech that fit Whisper's window."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...track import RATE

LONGEST, EARLIEST_CUT = 30 * RATE, 24 * RATE
MARGIN = 25  # frames kept around the speech
LONG_PAUSE = 4 * RATE  # Whisper never hears one: that is where it invents words
LEAST_SPEECH = 12  # frames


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
            cut = _best_cut(speech, first + EARLIEST_CUT, min(first + LONGEST, stop - RATE))
            found.append(Chunk(first, cut))
            first = cut
        found.append(Chunk(first, stop))
    return found


def halves(chunk: Chunk, speech: np.ndarray) -> list[Chunk]:
    quarter = (chunk.stop - chunk.first) // 4
    cut = _best_cut(speech, chunk.first + quarter, chunk.stop - quarter)
    return [Chunk(chunk.first, cut), Chunk(cut, chunk.stop)]


def _best_cut(speech: np.ndarray, first: int, stop: int) -> int:
    """The middle of the longest pause between two frames."""
    spoken = np.concatenate([[first], first + np.flatnonzero(speech[first:stop]), [stop]])
    longest = np.diff(spoken).argmax()
    return int(spoken[longest : longest + 2].mean())
