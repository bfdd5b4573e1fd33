"""Telling a voice from a lead instrument that the network half believes to be one."""

from __future__ import annotations

import numpy as np

from .decoding import WORST
from .phones import INDEX, SILENCE

LONGEST_GAP = 40  # rows of silence within one phrase
SURE = 2.5  # a phrase's mean lead over silence, in log scores; speech has more, even in noise
SURROUNDINGS = 100  # rows to each side
LEAST_SURROUNDINGS = 20
STANDS_OUT_DB = 10


def hush(scores: np.ndarray, loudness: np.ndarray) -> None:
    """Make silence of each doubtful phrase that is hardly louder than the background around it.

    A cry or a laugh is often as doubtful, but it rises out of quiet.
    """
    lead = -scores[:, INDEX[SILENCE]]
    voiced = np.flatnonzero(lead > 0)
    for rows in np.split(voiced, np.flatnonzero(np.diff(voiced) > LONGEST_GAP) + 1):
        if not len(rows) or lead[rows].mean() >= SURE:
            continue
        near = slice(max(0, rows[0] - SURROUNDINGS), rows[-1] + SURROUNDINGS)
        around = loudness[near][lead[near] == 0]
        if (
            len(around) >= LEAST_SURROUNDINGS
            and np.median(loudness[rows]) < np.median(around) + STANDS_OUT_DB
        ):
            scores[rows] = WORST
            scores[rows, INDEX[SILENCE]] = 0
