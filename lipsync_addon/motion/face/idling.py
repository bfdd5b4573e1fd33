"""The blinks and glances that come by themselves, in a line or far from any."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..performance import Layer
from .beats import Beat
from .moods import Manner
from .reading import TICKS_PER_S, Reading
from .spans import Spans
from .speaking import LONGEST_AWAY_S, glance

# These come near the published rates: 26 blinks a minute in conversation, and 17 at rest.
BLINKS_APART_SPEAKING_S, BLINKS_APART_S, LONGEST_APART_S = 1.4, 1.7, 8.0
TWICE, AGAIN_S = 0.07, 0.45  # the share of blinks that come in pairs, and how soon the second does
# Published: a speaker looks away for 2 s in every 5, and a listener for 1 s in every 7.
GLANCES_APART_S = 1.7
AWAY_SPEAKING, AWAY_LISTENING = 0.8, 0.45  # the share of the occasions that are taken
AWAY_S, LISTENER_AWAY_SHARE = (0.8, 1.8), 0.7

_MARGIN = round((LONGEST_APART_S + GLANCES_APART_S) * TICKS_PER_S)


def proposed(reading: Reading) -> Iterator[Beat]:
    """Each tick has a random urge, and acts on it if it is the greatest near it, so no wait is long."""
    line, inner = reading.line, slice(_MARGIN, -_MARGIN)
    ticks = np.arange(reading.ticks[0] - _MARGIN, reading.ticks[-1] + 1 + _MARGIN)
    seconds = ticks / TICKS_PER_S
    speaking = Spans(line.turns.tolist() if line.is_own else []).covers(seconds[inner])
    glance_urges, blink_urges = reading.noise.uniform("urges", ticks, 2).T
    is_occasion = _greatest(glance_urges, np.full(len(ticks), GLANCES_APART_S))
    for index in np.flatnonzero(is_occasion[inner]):
        yield from _glance(reading, float(seconds[inner][index]), speaking[index])

    # People blink as their eyes move, and as a phrase ends: their own, or a moment after the speaker's.
    phrase_ends = np.rint((line.phrases[:, 1] + (0.1 if line.is_own else 0.35)) * TICKS_PER_S + 0.01)
    blink_urges = blink_urges**8 + 0.6 * is_occasion + 0.5 * np.isin(ticks, phrase_ends)
    rate = reading.acting.amount(Layer.BLINKS) * Manner(*reading.manners.T).blinks
    apart = np.where(speaking, BLINKS_APART_SPEAKING_S, BLINKS_APART_S) / np.maximum(rate, 0.01)
    apart *= np.exp(0.55 * reading.noise.wander("blink rate", seconds[inner], 4)[:, 0])
    is_blink = _greatest(blink_urges, np.pad(np.minimum(apart, LONGEST_APART_S), _MARGIN))[inner]
    for moment in seconds[inner][is_blink].tolist():
        yield Beat.of("blink", moment)
        if reading.noise.dice("blink twice", moment).random() < TWICE:
            yield Beat.of("blink", moment + AGAIN_S)


def _glance(reading: Reading, moment: float, is_speaking: bool) -> Iterator[Beat]:
    dice, manner = reading.noise.dice("away", moment), reading.manner(moment)
    if dice.random() < (AWAY_SPEAKING if is_speaking else AWAY_LISTENING) * manner.glances:
        length = dice.uniform(*AWAY_S) * (1 if is_speaking else LISTENER_AWAY_SHARE) / manner.pace**1.5
        yield glance(reading, moment, min(length, LONGEST_AWAY_S))


def _greatest(urges: np.ndarray, within_s: np.ndarray) -> np.ndarray:
    reaches = np.rint(within_s * TICKS_PER_S).astype(int)
    widest = reaches.max()
    around = sliding_window_view(np.pad(urges, widest), 2 * widest + 1)
    is_near = np.abs(np.arange(-widest, widest + 1)) <= reaches[:, None]
    return ~((around > urges[:, None]) & is_near).any(axis=1)
