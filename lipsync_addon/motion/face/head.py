"""The head, as degrees up, left and tilted. It takes a pose for each phrase, nods on accents, and drifts."""

from __future__ import annotations

import numpy as np

from ...directions import EMOTIONS
from .chance import Chance
from .conversation import Conversation
from .gestures import lay, softened

AXES = ("up", "left", "tilt")
DRIFT = ((4.3, (1.4, 2.2, 1.9)), (1.7, (0.5, 0.8, 0.5)))  # periods in seconds, with degrees on each axis
STIR_S, STIR_DEGREES = 0.55, (0.9, 1.3, 0.8)  # the quicker motion of a speaker
PHRASE_DEGREES = (1.8, 3.4, 3.0)
MELODY_DEGREES = 3.0
NOD = ((-0.34, 0), (-0.12, 0.35), (0.1, -1), (0.48, 0))  # a small lift, and down on the accent
NOD_DEGREES, NODDED = 3.4, 0.7
AGREEMENTS = (
    ((-0.2, 0), (0.15, -1), (0.6, 0)),
    ((-0.2, 0), (0.05, -1), (0.27, -0.1), (0.48, -0.65), (0.85, 0)),
)
AGREEMENT_DEGREES, AGREED = 3.6, 0.5
POSTURE = {"happy": 1.0, "sad": -5.0, "angry": -2.5, "afraid": 1.0, "surprised": 2.0}  # degrees up
LAUGH_DEGREES, LAUGH_HZ = 4.0, 3.6
FOLLOWS_THE_EYES = 0.25
# The eyes alone reach a target within so many degrees up and left. The head covers a share of the rest.
EASY_REACH, TURN_SHARE, FARTHEST_TURN = np.array([8.0, 10.0]), 0.75, np.array([18.0, 42.0])


def own_motion(talk: Conversation, chance: Chance, emotions: np.ndarray, laughter: np.ndarray) -> np.ndarray:
    seconds = talk.seconds
    speaking = softened(talk.has_the_turn, 0.5, talk.fps)
    vigour = 1 + 0.7 * softened(talk.said.curve("effort"), 0.4, talk.fps)
    head = np.zeros((len(seconds), len(AXES)))
    for index, axis in enumerate(AXES):
        for period, degrees in DRIFT:
            head[:, index] += degrees[index] * chance.wander(f"drift {axis} {period}", seconds, period)
        stir = chance.wander(f"stir {axis}", seconds, STIR_S)
        head[:, index] += STIR_DEGREES[index] * stir * speaking
        head[:, index] += PHRASE_DEGREES[index] * _phrase_poses(talk, chance, axis)

    up = head[:, 0]
    up += MELODY_DEGREES * softened(talk.said.curve("melody"), 0.5, talk.fps)
    nods = _nods(talk, chance) * vigour
    up += nods + _agreements(talk, chance) * (1 - speaking)
    head[:, 1] += 0.35 * nods * chance.wander("nod slant", seconds, 2.3)  # no nod is quite straight
    up += emotions @ [POSTURE.get(name, 0) for name in EMOTIONS]
    up += LAUGH_DEGREES * laughter * (1 + 0.2 * np.sin(2 * np.pi * LAUGH_HZ * seconds))
    return head


def towards(aim: np.ndarray, away: np.ndarray, fps: float) -> np.ndarray:
    """The turn to a target that lies at `aim`, and after eyes that look away. It lags behind the eyes."""
    beyond = np.sign(aim) * np.maximum(np.abs(aim) - EASY_REACH, 0)
    turn = np.clip(TURN_SHARE * beyond, -FARTHEST_TURN, FARTHEST_TURN) + FOLLOWS_THE_EYES * away
    lagging = np.maximum(np.arange(len(turn)) - round(0.15 * fps), 0)
    return np.pad(softened(turn, 0.65, fps)[lagging], ((0, 0), (0, 1)))


def _phrase_poses(talk: Conversation, chance: Chance, axis: str) -> np.ndarray:
    seconds, phrases = talk.seconds, talk.said.phrases
    poses, sizes = np.zeros(len(seconds)), chance.uniform(f"pose {axis}", phrases.keys, -1, 1)
    for start, end, size in zip(phrases.starts, phrases.ends, sizes, strict=True):
        held = max(end - start, 0.4)
        lay(poses, seconds, ((-0.3, 0), (0.25, 1), (held, 0.6), (held + 0.5, 0)), start, size)
    return poses


def _nods(talk: Conversation, chance: Chance) -> np.ndarray:
    seconds, accents = talk.seconds, talk.said.accents
    nods = np.zeros(len(seconds))
    taken = chance.uniform("nod", accents.keys) < NODDED * (0.4 + accents.sizes)
    for moment, size in zip(accents.starts[taken], accents.sizes[taken], strict=True):
        lay(nods, seconds, NOD, moment, NOD_DEGREES * (0.2 + 0.8 * size))
    return nods


def _agreements(talk: Conversation, chance: Chance) -> np.ndarray:
    """A listener nods as some phrases end, and now and then within a long one."""
    seconds, phrases, accents = talk.seconds, talk.heard.phrases, talk.heard.accents
    moments, keys = np.append(phrases.ends, accents.starts + 0.4), np.append(phrases.keys, accents.keys + 1)
    odds = np.append(AGREED * np.clip(phrases.ends - phrases.starts, 0, 1), 0.12 * accents.sizes)
    taken, nods = chance.uniform("agree", keys) < odds, np.zeros(len(seconds))
    kinds, sizes = (chance.uniform(name, keys[taken]) for name in ("agree how", "agree size"))
    for moment, kind, size in zip(moments[taken], kinds, sizes, strict=True):
        gesture = AGREEMENTS[int(kind * len(AGREEMENTS))]
        lay(nods, seconds, gesture, moment, AGREEMENT_DEGREES * (0.6 + 0.4 * size))
    return nods
