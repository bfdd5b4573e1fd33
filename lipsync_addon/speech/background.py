"""Telling a voice from a lead instrument that the network half believes to be one."""

from __future__ import annotations

import numpy as np

from .decoding import WORST
from .phones import INDEX, SILENCE

LONGEST_GAP = 40  # frames of silence within one phrase
SURE = 2.5  # a phrase's mean lead over silence, in log scores; speech has more, even in noise
SURROUNDINGS = 100  # frames to each side
LEAST_SURROUNDINGS = 20
STANDS_OUT_DB = 10


def hush(scores: np.ndarray, loudness: np.ndarray) -> None:
    """Make silence of each doubtful phrase that is hardly louder than the background around it.

    A cry or a laugh is often as doubtful, but it rises out of quiet.
    """
    lead = -scores[:, INDEX[SILENCE]]
    voiced = np.flatnonzero(lead > 0)
    for frames in np.split(voiced, np.flatnonzero(np.diff(voiced) > LONGEST_GAP) + 1):
        if not len(frames) or lead[frames].mean() >= SURE:
            continue
        near = slice(max(0, frames[0] - SURROUNDINGS), frames[-1] + SURROUNDINGS)
        around = loudness[near][lead[near] == 0]
        if (
            len(around) >= LEAST_SURROUNDINGS
            and np.median(loudness[frames]) < np.median(around) + STANDS_OUT_DB
        ):
            scores[frames] = WORST
            scores[frames, INDEX[SILENCE]] = 0
