"""How the head turns to what the eyes look at, and how neck and chest share its turn."""

from __future__ import annotations

import numpy as np

from ..performance import Layer
from ..signals import softened
from .acting import Acting

FACES_THE_TARGET = 0.9  # the share of the way that the head turns. Any less looks like suspicion
FARTHEST_TURN = np.array([28.0, 65.0])  # degrees up or down, and sideways
FOLLOWS_A_GLANCE = 0.38
EASY_REACH = 0.7  # of the eyes' whole reach, which leaves room for the head's own motion
TURN_S, SLOW_TURN_S = 0.6, 1.0
NECK_SHARE, CHEST_SHARE = 0.33, 0.14
NECK_S, CHEST_S = 0.15, 0.7  # the heavier a part, the less it follows what is quick


def toward(aim: np.ndarray, away: np.ndarray, slowness: np.ndarray, acting: Acting, fps: float) -> np.ndarray:
    """Degrees up, left and tilted, for a target at `aim` and eyes that are `away` from it. The eyes lead."""
    turn = FACES_THE_TARGET * aim + FOLLOWS_A_GLANCE * min(acting.amount(Layer.HEAD), 1) * away
    reach = EASY_REACH * np.array(acting.eye_reach)
    turn = np.clip(np.clip(turn, aim + away - reach, aim + away + reach), -FARTHEST_TURN, FARTHEST_TURN)
    quick, slow = (_trailing(turn, seconds, fps) for seconds in (TURN_S, SLOW_TURN_S))
    return np.column_stack([quick + (slow - quick) * slowness[:, None], np.zeros(len(aim))])


def shared_out(turn: np.ndarray, bend: np.ndarray, acting: Acting, fps: float) -> dict[str, np.ndarray]:
    """Each bone's own turn. `bend` tips the chest back, and the neck takes it out again."""
    turn = turn * (Layer.HEAD in acting.parts)
    if Layer.BODY not in acting.parts:
        return {"turn": turn, "neck": np.zeros_like(turn), "chest": np.zeros_like(turn)}
    share = min(acting.amount(Layer.BODY), 1.5)
    chest = share * CHEST_SHARE * softened(turn, CHEST_S, fps)
    neck = share * NECK_SHARE * softened(turn, NECK_S, fps)
    head = turn - neck - chest
    chest[:, 0] += bend
    neck[:, 0] -= bend
    return {"turn": head, "neck": neck, "chest": chest}


def _trailing(turn: np.ndarray, seconds: float, fps: float) -> np.ndarray:
    """Each jump becomes an eased move that starts with it."""
    earlier = np.maximum(np.arange(len(turn)) - round(0.4 * seconds * fps), 0)
    return softened(turn, seconds, fps)[earlier]
