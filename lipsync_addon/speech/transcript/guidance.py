"""Deciding which aligned words to believe, and favouring their phones."""

from __future__ import annotations

from collections.abc import Generator

import numpy as np

from ...notices import Notice
from ..phones import INDEX, SILENCE
from .alignment import Alignment, align
from .script import words_of

MOST_CHARACTERS = 1_000_000
GAP_COST = 2.0  # a word is taken where its rows fit better than this, on average
LONGEST_HITCH = 12  # rows of unexplained speech that do not end a run of words
CHANCE_MISFIT = 0.12  # wrong words seldom fit better than this share of a middling phone's misfit
LEAST_EVIDENCE = 1.2  # for a run: its phones times the margin by which they beat chance
WHOLE_LINE = 0.9  # a run with this share of the speech needs less, or no short line would have enough
LEAST_COVERED, WELL_COVERED = 0.3, 0.7  # shares of the speech
FAVOUR = 7.0  # below -decoding.WORST, so that a network that is certain overrules the text


def follow(text: str, scores: np.ndarray) -> Generator[float, None, Notice | None]:
    """Raise the `scores` of the text's phones where they are heard, yielding the share done.

    Returns what to tell the user, if not all of the speech was guided.
    """
    if len(text) > MOST_CHARACTERS:
        return Notice(
            "text-too-long",
            "the text was not used: it is longer than the limit of {limit:,} characters",
            limit=MOST_CHARACTERS,
        )
    words, speech = words_of(text), scores[:, INDEX[SILENCE]] < 0
    if not words:
        return Notice("text-no-words", "the text was not used: it has no English words and no kana")
    if not speech.any():
        return Notice("text-no-speech", "the text was not used")
    alignment = yield from align(words, scores, GAP_COST)
    rows = believed(alignment, scores, speech)
    covered = speech[rows].sum() / speech.sum()
    if covered < LEAST_COVERED:
        return Notice(
            "text-mismatch",
            "the text was not used: it does not match the sound (only English and kana are read)",
        )
    scores[rows, alignment.phones[rows]] += FAVOUR
    if covered >= WELL_COVERED:
        return None
    return Notice(
        "text-partly-used", "the text was not used for {share:.0%} of the speech", share=1 - covered
    )


def believed(alignment: Alignment, scores: np.ndarray, speech: np.ndarray) -> np.ndarray:
    """The rows of those runs of words that are too long, and fit too well, to be chance."""
    rows = np.flatnonzero(alignment.words >= 0)
    unexplained = np.cumsum(speech & (alignment.words < 0))[rows]
    breaks = (np.diff(alignment.words[rows]) > 2) | (np.diff(unexplained) > LONGEST_HITCH)
    kept, whole_line = [rows[:0]], WHOLE_LINE * speech.sum()
    for run in np.split(rows, np.flatnonzero(breaks) + 1) if len(rows) else ():
        phones = alignment.phones[run]
        misfits, starts = -scores[run, phones], np.flatnonzero(np.diff(phones, prepend=-1))
        # By rows, and by each phone's best row: a wrong phone is squeezed into few rows.
        misfit = (misfits.mean() + np.minimum.reduceat(misfits, starts).mean()) / 2
        misfit /= max(1e-3, -np.median(scores[run], axis=1).mean())  # in noise, any phone fits better
        needed = LEAST_EVIDENCE / (6 if speech[run].sum() >= whole_line else 1)
        if len(starts) * (CHANCE_MISFIT - misfit) >= needed:
            kept.append(run)
    return np.concatenate(kept)
