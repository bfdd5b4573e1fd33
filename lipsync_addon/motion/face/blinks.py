"""Blinks: about 26 a minute in speech and 18 otherwise, unevenly spaced, and often as the eyes look away."""

from __future__ import annotations

import numpy as np

from .chance import TICKS_PER_S, Chance, spaced, ticks_around
from .conversation import Conversation
from .gaze import glances

# The lids fall faster than they rise, and take long over the last part.
BLINK = np.array([(-0.11, 0), (-0.07, 0.3), (-0.015, 1), (0.03, 1), (0.09, 0.52), (0.15, 0.22), (0.27, 0)])
APART_SPEAKING_S, APART_LISTENING_S = 1.1, 1.65
FEWEST = 0.2  # a smaller amount counts as this
TWICE, AGAIN_S = 0.07, 0.42  # the share of blinks that come in pairs, and how soon the second does


def lids(talk: Conversation, chance: Chance, amount: float) -> np.ndarray:
    """How far the eyes are shut. `amount` scales how often they blink."""
    seconds, shut = talk.seconds, np.zeros(len(talk.seconds), np.float32)
    for moment, pace in zip(*_blinks(talk, chance, amount), strict=True) if amount else ():
        moment = round(moment * talk.fps) / talk.fps  # on a frame, so that the eyes are seen shut
        times = moment + BLINK[:, 0] * pace
        rows = slice(*np.searchsorted(seconds, times[[0, -1]]))
        shut[rows] = np.maximum(shut[rows], np.interp(seconds[rows], times, BLINK[:, 1]))
    return shut


def _blinks(talk: Conversation, chance: Chance, amount: float) -> tuple[np.ndarray, np.ndarray]:
    """Each one's moment, and how much slower than usual it is."""
    ticks = ticks_around(talk.seconds, 30)
    moments = ticks / TICKS_PER_S
    speaking = np.interp(moments, talk.seconds, talk.has_the_turn) > 0.5
    apart = np.where(speaking, APART_SPEAKING_S, APART_LISTENING_S) / max(amount, FEWEST)
    apart = apart * np.exp(0.55 * chance.wander("blink rate", moments, 4))
    urges = chance.uniform("blink", ticks) ** 8 + 0.7 * glances(ticks, chance)
    blinks = ticks[spaced(urges, apart)]
    doubled = blinks[chance.uniform("blink twice", blinks) < TWICE]
    moments = np.concatenate([blinks / TICKS_PER_S, doubled / TICKS_PER_S + AGAIN_S])
    return moments, chance.uniform("blink pace", np.append(blinks, doubled), 0.85, 1.15)
