"""How much of each emotion shows: as the voice suggests, or as the character or the line is directed."""

from __future__ import annotations

import numpy as np

from ...directions import EMOTIONS, MOODS
from .chance import Chance
from .conversation import Conversation
from .gestures import softened

CHANGE_S = 0.6
BREATHING = 0.12  # a held expression that never varies is a mask
SHARED_LAUGH = 0.45  # a listener smiles at another's laugh


def feelings(
    talk: Conversation, chance: Chance, moods: np.ndarray, strengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Frames x EMOTIONS, and the laughter on each frame. `moods` has each frame's index in `MOODS`."""
    moods, strengths = moods.copy(), strengths.copy()
    for said, rows in talk.said.heard_rows():
        if said.mood:
            moods[rows], strengths[rows] = MOODS.index(said.mood), said.mood_strength
    is_auto = moods == MOODS.index("auto")
    emotions = (moods[:, None] == [MOODS.index(name) for name in EMOTIONS]).astype(np.float32)
    emotions += talk.said.curve("emotions", len(EMOTIONS)) * is_auto[:, None]

    is_open_to_it = is_auto | (moods == MOODS.index("happy"))
    laughter = talk.said.curve("laughter") * is_open_to_it * strengths
    shared = SHARED_LAUGH * talk.heard.curve("laughter") * is_open_to_it * ~talk.has_the_turn
    happy = EMOTIONS.index("happy")
    emotions[:, happy] = np.maximum(emotions[:, happy], shared)

    life = 1 + BREATHING * chance.wander("mood", talk.seconds, 1.9)
    emotions = softened(emotions * strengths[:, None], CHANGE_S, talk.fps) * life[:, None]
    return emotions, softened(laughter, CHANGE_S, talk.fps)
