"""Reading what the analyser made of a voice. Frame by frame it is noisy, and in silence it means nothing."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from .signals import ease, runs
from .viseme_table import PP, SIL

Signals = Mapping[str, np.ndarray]

EFFORT_REACH, LAUGH_REACH, SENTENCE_REACH = 45, 25, 200  # frames on each side: a word, a "ha" and a sentence
SENTENCE_BREAK = 45  # frames of rest, after which the voice may be another's, or in another mood
# The analyser's effort is 0 for plain speech, 1 for acted anger and -1 for acted sadness.
MUMBLING, RAISED = (-0.25, -0.9), (0.15, 0.75)  # where each begins to show, and is full
LAUGHING = (0.42, 0.7)


def speaking(visemes: np.ndarray) -> np.ndarray:
    """A breath does not count."""
    return (visemes[:, PP:].sum(axis=1) > 0.05) & (visemes[:, SIL] < 0.95)


def effort(heard: Signals, speaking: np.ndarray) -> np.ndarray:
    """From -1 for a mumble to 1 for a shout, and 0 through the whole range of plain speech."""
    if "effort" not in heard:
        return np.zeros(len(speaking), np.float32)
    level = over_sentences(heard["effort"], speaking, EFFORT_REACH)
    return _between(level, *RAISED) - _between(level, *MUMBLING)


def laughter(heard: Signals, speaking: np.ndarray) -> np.ndarray:
    if "laugh" not in heard:
        return np.zeros(len(speaking), np.float32)
    return ease(_between(over_sentences(heard["laugh"], speaking, LAUGH_REACH), *LAUGHING))


def over_sentences(values: np.ndarray, speaking: np.ndarray, reach: int = SENTENCE_REACH) -> np.ndarray:
    """`mean_while`, with nothing carried across a long pause, in which it is 0."""
    means = np.zeros(len(values), np.float32)
    for start, end in stretches(speaking, SENTENCE_BREAK):
        means[start:end] = mean_while(values[start:end], speaking[start:end], reach)
    return means


def stretches(speaking: np.ndarray, shortest_break: int) -> np.ndarray:
    """The first frame of each stretch of speech, and the frame after its last."""
    firsts, lasts = runs(speaking)
    breaks = np.flatnonzero(firsts[1:] - lasts[:-1] >= shortest_break)
    return np.column_stack(
        [np.append(firsts[:1], firsts[breaks + 1]), np.append(lasts[breaks], lasts[-1:]) + 1]
    )


def mean_while(values: np.ndarray, counted: np.ndarray, reach: int) -> np.ndarray:
    """The mean of the frames that are `counted`, up to twice `reach` away and the nearer the more."""
    totals, counts = (_summed(_summed(each, reach), reach) for each in (values * counted, counted))
    return (totals / np.maximum(counts, 1e-6)).astype(np.float32)


def _summed(values: np.ndarray, reach: int) -> np.ndarray:
    running = np.cumsum(np.pad(values, (reach + 1, reach)), dtype=np.float64)
    return running[2 * reach + 1 :] - running[: len(values)]


def _between(values: np.ndarray, begins: float, full: float) -> np.ndarray:
    return np.clip((values - begins) / (full - begins), 0, 1)
