"""Giving each believed word its frames, also the few that the aligner passed over."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...analysis import Word
from ...track import RATE
from .alignment import STEP
from .matching import Match

# So much can vanish in quick speech, between two words and at an end of the text. More was not said.
MOST_SWALLOWED_WORDS, MOST_SWALLOWED_PHONES = 3, 4


class PlacedWord(NamedTuple):
    first: int  # its frames are first <= frame < stop
    stop: int
    text: str
    passage: int
    is_doubtful: bool
    number: int  # among all the words of the script

    def in_seconds(self) -> Word:
        return Word(self.first / RATE, self.stop / RATE, self.text)


def placed_words(found: Match, speech: np.ndarray) -> list[PlacedWord]:
    """In order, each with frames of its own."""
    numbers = found.alignment.words[found.frames]
    heard, starts, lengths = np.unique(numbers, return_index=True, return_counts=True)
    firsts = found.frames[starts]
    spans = dict(zip(heard.tolist(), np.column_stack([firsts, firsts + lengths]).tolist(), strict=True))
    for before, after in pairwise([-1, *spans, len(found.words)]):
        between = range(before + 1, after)
        if between and found.believed[before + 1 : after].all():
            missed = {n: len(found.words[n].sounds) for n in between if not found.words[n].is_optional}
            spans |= _fitted_in(missed, spans.get(before), spans.get(after), speech)
    return [
        PlacedWord(first, stop, found.words[n].text, found.words[n].passage, bool(found.doubtful[n]), n)
        for n, (first, stop) in sorted(spans.items())
    ]


def _fitted_in(
    missed: dict[int, int], before: list[int] | None, after: list[int] | None, speech: np.ndarray
) -> dict[int, list[int]]:
    """Frames for words, given with their numbers of phones, between two that were heard.

    They share the speech that lies there. If there is none, the neighbours give up a little of theirs.
    """
    first, stop = before[1] if before else 0, after[0] if after else len(speech)
    spoken = first + np.flatnonzero(speech[first:stop])
    phones = sum(missed.values())
    is_swallowed = (
        len(missed) <= MOST_SWALLOWED_WORDS if before and after else phones <= MOST_SWALLOWED_PHONES
    )
    if not missed or not (is_swallowed or len(spoken) >= STEP * phones / 2):
        return {}
    if len(spoken) < len(missed) * STEP:
        if before:
            before[1] -= min(phones, (before[1] - before[0]) // 3)
            spoken = np.concatenate([np.arange(before[1], first), spoken])
        if after and (first == stop or len(spoken) < len(missed)):
            after[0] += min(phones, (after[1] - after[0]) // 3)
            spoken = np.concatenate([spoken, np.arange(stop, after[0])])
    if len(spoken) < len(missed):
        return {}
    # A frame for each, and the rest by their lengths.
    edges = (
        np.arange(len(missed) + 1) + np.cumsum([0, *missed.values()]) * (len(spoken) - len(missed)) // phones
    )
    return {
        number: [int(spoken[start]), int(spoken[end - 1]) + 1]
        for number, (start, end) in zip(missed, pairwise(edges), strict=True)
    }
