"""Where the eyes go, as degrees up and left of their target: they hold, and then jump."""

from __future__ import annotations

import numpy as np

from .chance import TICKS_PER_S, Chance, spaced, ticks_around
from .conversation import Conversation

DARTS_APART_S = 0.55
DART_DEGREES = (1.3, 2.2)  # as from one of a partner's eyes to the other, or to the mouth
GLANCES_APART_S = 2.2
# The share of the occasions to look away that are taken. Speakers look away more, and for longer.
AWAY_SPEAKING, AWAY_LISTENING = 0.8, 0.45
AWAY_S, LISTENER_AWAY_SHARE = (0.7, 1.9), 0.65
AWAY_SIDE_DEGREES, AWAY_UP_DEGREES = (7.0, 14.0), (-9.0, 4.0)


def glances(ticks: np.ndarray, chance: Chance) -> np.ndarray:
    """Which ticks are occasions to look away."""
    return spaced(chance.uniform("glance", ticks), GLANCES_APART_S)


def darts(talk: Conversation, chance: Chance) -> np.ndarray:
    ticks = ticks_around(talk.seconds, 15)
    latest = _latest(ticks[spaced(chance.uniform("dart", ticks), DARTS_APART_S)], talk.seconds)
    return np.column_stack([chance.uniform(f"dart {n}", latest, -d, d) for n, d in enumerate(DART_DEGREES)])


def looks_away(talk: Conversation, chance: Chance) -> np.ndarray:
    ticks, speaking = ticks_around(talk.seconds, 30), talk.has_the_turn
    latest = _latest(ticks[glances(ticks, chance)], talk.seconds)
    is_taken = chance.uniform("away", latest) < np.where(speaking, AWAY_SPEAKING, AWAY_LISTENING)
    length = chance.uniform("away for", latest, *AWAY_S) * np.where(speaking, 1, LISTENER_AWAY_SHARE)
    is_away = _unflickering(is_taken & (talk.seconds - latest / TICKS_PER_S < length), talk.fps)
    side = np.sign(chance.uniform("away side", latest, -1, 1))
    up = chance.uniform("away up", latest, *AWAY_UP_DEGREES)
    across = side * chance.uniform("away across", latest, *AWAY_SIDE_DEGREES)
    return np.column_stack([up, across]) * is_away[:, None]


def _latest(ticks: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    return ticks[np.maximum(np.searchsorted(ticks / TICKS_PER_S, seconds, side="right") - 1, 0)]


def _unflickering(is_away: np.ndarray, fps: float) -> np.ndarray:
    """A turn may begin or end in the middle of a look, which would leave too short a piece of it."""
    width = 2 * max(1, round(0.25 * fps)) + 1
    around = np.convolve(np.pad(is_away, width // 2, mode="edge"), np.ones(width), "valid")
    return around > width / 2
