"""Splitting one sound between its speakers, so that a character says only its own lines."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...dialog import Passage
from ...track import RATE, SILENT_DB
from ..decoding import WORST
from ..phones import INDEX, SILENCE
from .belief import Sound
from .timing import PlacedWord


class Turn(NamedTuple):
    first: int  # its rows are first <= row < stop
    stop: int
    is_own: bool


def turns(
    placed: Sequence[PlacedWord], passages: Sequence[Passage], own: Sequence[bool], speech: np.ndarray
) -> list[Turn]:
    """Who is known to speak when: by the words, or by a passage's times where its words were not found."""
    known = [Turn(word.first, word.stop, own[word.passage]) for word in placed]
    heard = {word.passage for word in placed}
    for number, passage in enumerate(passages):
        if passage.span and number not in heard and passage.text.strip():
            first, stop = (min(round(time * RATE), len(speech)) for time in passage.span)
            if speech[first:stop].any():
                known.append(Turn(first, stop, own[number]))
    return sorted(known)


def silence_others(known: Sequence[Turn], sound: Sound, loudness: np.ndarray) -> None:
    """Between two speakers the turn passes in the longest pause. Where both speak, so does the character."""
    is_others = np.full(len(sound.speech), not known[0].is_own)
    changes = [
        (_longest_pause(sound.speech, min(before.stop, after.first), after.first), after.is_own)
        for before, after in pairwise(known)
        if before.is_own != after.is_own
    ]
    for (row, is_own), (stop, _) in pairwise([*changes, (len(is_others), False)]):
        is_others[row:stop] = not is_own
    for turn in sorted(known, key=lambda turn: turn.is_own):
        is_others[turn.first : turn.stop] = not turn.is_own
    sound.scores[is_others] = WORST
    sound.scores[is_others, INDEX[SILENCE]] = 0
    loudness[is_others] = SILENT_DB


def _longest_pause(speech: np.ndarray, first: int, stop: int) -> int:
    """Its middle row."""
    spoken = np.concatenate([[first], first + np.flatnonzero(speech[first:stop]), [stop]])
    longest = np.diff(spoken).argmax()
    return int(spoken[longest : longest + 2].mean())
