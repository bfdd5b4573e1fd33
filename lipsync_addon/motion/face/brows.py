"""Brows: up just before a few of the accents, and a little with the melody."""

from __future__ import annotations

import numpy as np

from .chance import Chance
from .conversation import Conversation
from .gestures import lay, softened

RAISED = 0.55  # the odds for the strongest accent; most get none
HELD_S = (0.12, 0.5)
WITH_MELODY, UNREST = 0.3, 0.07
INTEREST = 0.4  # a listener's, beside a speaker's, in odds and in size


def raised(talk: Conversation, chance: Chance) -> np.ndarray:
    """0 at rest, and 1 as high as brows go."""
    seconds = talk.seconds
    lift = UNREST * (0.5 + chance.wander("brows", seconds, 2.1))
    lift += WITH_MELODY * softened(talk.said.curve("melody"), 0.4, talk.fps)
    listening = 1 - softened(talk.has_the_turn, 0.4, talk.fps)
    for speech, share, delay, weight in ((talk.said, 1, 0, 1), (talk.heard, INTEREST, 0.35, listening)):
        accents, raises = speech.accents, np.zeros(len(seconds))
        taken = chance.uniform("brow", accents.keys) < RAISED * share * accents.sizes
        holds = chance.uniform("brow held", accents.keys[taken], *HELD_S)
        for moment, size, held in zip(accents.starts[taken], accents.sizes[taken], holds, strict=True):
            gesture = ((-0.22, 0), (-0.03, 1), (held, 0.8), (held + 0.3, 0))
            lay(raises, seconds, gesture, moment + delay, share**0.5 * (0.25 + 0.4 * size))
        lift += raises * weight
    return np.clip(lift, 0, 1)
