"""Deciding which aligned words to believe, and favouring their phones."""

from __future__ import annotations

from collections.abc import Generator, Sequence

import numpy as np

from ..phones import INDEX, SILENCE
from .alignment import Alignment, Word, align
from .script import words_of

MOST_CHARACTERS = 1_000_000
GAP_COST = 2.0  # a word is taken where its rows fit better than this, on average
LONGEST_HITCH = 12  # rows of unexplained speech that do not end a run of words
SHORTEST_RUN = 10  # phones; a shorter run is often chance, unless it is the whole line
WORST_RUN = 1.0  # the mean misfit of a run's rows
LEAST_COVERED, WELL_COVERED = 0.3, 0.7  # shares of the speech
FAVOUR = 7.0  # below -decoding.WORST, so that a network that is certain overrules the text


def follow(text: str, scores: np.ndarray, done: float) -> Generator[float, None, str | None]:
    """Raise the `scores` of the text's phones where they are heard, yielding progress from `done` to 1.

    Returns what to tell the user, if not all of the speech was guided.
    """
    if len(text) > MOST_CHARACTERS:
        return f"the text was not used: it is longer than the limit of {MOST_CHARACTERS:,} characters"
    words, speech = words_of(text), scores[:, INDEX[SILENCE]] < 0
    if not words:
        return "the text was not used: it has no English words and no kana"
    if not speech.any():
        return "the text was not used"
    steps = align(words, scores, GAP_COST)
    try:
        while True:
            yield done + (1 - done) * next(steps)
    except StopIteration as stop:
        alignment: Alignment = stop.value

    rows = believed(alignment, words, scores, speech)
    covered = speech[rows].sum() / speech.sum()
    if covered < LEAST_COVERED:
        return "the text was not used: it does not match the sound (only English and kana are read)"
    scores[rows, alignment.phones[rows]] += FAVOUR
    return None if covered >= WELL_COVERED else f"the text was not used for {1 - covered:.0%} of the speech"


def believed(
    alignment: Alignment, words: Sequence[Word], scores: np.ndarray, speech: np.ndarray
) -> np.ndarray:
    """The rows of those runs of words that are too long, and fit too well, to be chance."""
    rows = np.flatnonzero(alignment.words >= 0)
    if not len(rows):
        return rows
    unexplained = np.cumsum(speech & (alignment.words < 0))[rows]
    breaks = (np.diff(alignment.words[rows]) > 2) | (np.diff(unexplained) > LONGEST_HITCH)
    shortest = min(SHORTEST_RUN, sum(map(len, words)))
    kept = [
        run
        for run in np.split(rows, np.flatnonzero(breaks) + 1)
        if sum(len(words[word]) for word in set(alignment.words[run].tolist())) >= shortest
        and scores[run, alignment.phones[run]].mean() > -WORST_RUN
    ]
    return np.concatenate([rows[:0], *kept])
