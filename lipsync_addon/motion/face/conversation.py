"""What a character says and hears in a scene."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...directions import Direction
from ..performing import Placement
from .delivery import Delivery


class Utterance(NamedTuple):
    delivery: Delivery
    placement: Placement
    lead: float = 0.0  # seconds
    speaker: str = ""  # who says it, as `attention` names them. The take never depends on it
    mood: str = ""  # the line's own, if it has one
    mood_strength: float = 1.0
    seed: int = 0  # the line's own take
    directions: tuple[Direction, ...] = ()  # for its speaker
    for_listener: tuple[Direction, ...] = ()  # in a line that is heard: those for this character
    addressee: str = ""  # whom it is said to, named as a speaker is


class Speech(NamedTuple):
    """Some utterances on a run of frames."""

    utterances: Sequence[Utterance]
    frames: np.ndarray
    fps: float


class Conversation(NamedTuple):
    said: Speech
    heard: Speech

    @classmethod
    def of(
        cls, said: Sequence[Utterance], heard: Sequence[Utterance], frames: np.ndarray, fps: float
    ) -> Conversation:
        return cls(Speech(said, frames, fps), Speech(heard, frames, fps))

    @property
    def frames(self) -> np.ndarray:
        return self.said.frames

    @property
    def fps(self) -> float:
        return self.said.fps

    @property
    def seconds(self) -> np.ndarray:
        return self.frames / self.fps
