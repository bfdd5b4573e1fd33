"""Lines laid on the frames of a scene: what one character says, and what it hears."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...directions import Direction
from ...track import RATE
from ..performing import Placement
from ..signals import sample
from .delivery import Delivery


class Utterance(NamedTuple):
    delivery: Delivery
    placement: Placement
    lead: float = 0.0  # seconds
    speaker: str = ""  # who says it, as `attention` names them. Chance never depends on it
    mood: str = ""  # the line's own, if it has one
    mood_strength: float = 1.0
    seed: int = 0  # the line's own take
    directions: tuple[Direction, ...] = ()  # for its speaker
    for_listener: tuple[Direction, ...] = ()  # in a line that is heard: those for this character
    addressee: str = ""  # whom it is said to, named as a speaker is


class Moments(NamedTuple):
    """Accents or phrases, with a row for each."""

    starts: np.ndarray  # seconds of the scene
    ends: np.ndarray
    sizes: np.ndarray
    keys: np.ndarray  # for `Chance`; they stay the same when the line is moved


@dataclass(frozen=True)
class Speech:
    """Some utterances on a run of frames."""

    utterances: Sequence[Utterance]
    frames: np.ndarray
    fps: float

    def curve(self, name: str, *columns: int) -> np.ndarray:
        """One of the curves of a `Delivery`, which is 0 between lines."""
        curve = np.zeros((len(self.frames), *columns), np.float32)
        for said, rows in self.heard_rows():
            values = getattr(said.delivery, name)
            seconds = said.placement.seconds(self.frames[rows] + said.lead * self.fps, self.fps)
            curve[rows] = sample(values.reshape(len(values), -1), seconds * RATE).reshape(-1, *columns)
        return curve

    def heard_rows(self) -> Iterator[tuple[Utterance, slice]]:
        for said in self.utterances:
            whole = np.array([0, len(said.delivery.melody) / RATE])
            yield said, slice(*np.searchsorted(self.frames, self._frames_of(said, whole)))

    @cached_property
    def phrases(self) -> Moments:
        return self._moments(lambda delivery: (*delivery.phrases.T, 1))

    @cached_property
    def accents(self) -> Moments:
        return self._moments(lambda delivery: delivery.accents.T[[0, 0, 1]] + [[0], [0.01], [0]])

    @cached_property
    def closures(self) -> Moments:
        return self._moments(lambda delivery: (*(delivery.closures + (0, 0.01)).T, 1))

    def during(self, moments: Moments, before: float = 0, after: float = 0) -> np.ndarray:
        """On which frames any of the moments goes on, when each is lengthened by so many seconds."""
        seconds = self.frames / self.fps
        begun = np.searchsorted(np.sort(moments.starts) - before, seconds, side="right")
        return begun > np.searchsorted(np.sort(moments.ends) + after, seconds)

    def _frames_of(self, said: Utterance, seconds: np.ndarray) -> np.ndarray:
        placement = said.placement
        frames = np.clip(placement.frames(seconds, self.fps), placement.first, placement.last)
        return frames - said.lead * self.fps

    def _moments(self, starts_ends_and_sizes: Callable[[Delivery], Any]) -> Moments:
        """Those that are heard, and near enough to the frames to move the face on them."""
        tables = [np.zeros((4, 0))]
        for said in self.utterances:
            starts, ends, sizes = starts_ends_and_sizes(said.delivery)
            first, last = (self._frames_of(said, seconds) / self.fps for seconds in (starts, ends))
            keys = np.rint(starts * RATE) + len(said.delivery.melody) * 7919
            table = np.array([first, last, np.broadcast_to(sizes, keys.shape), keys])
            is_near = (last > self.frames[0] / self.fps - 2) & (first < self.frames[-1] / self.fps + 2)
            tables.append(table[:, (last > first) & is_near])
        return Moments(*np.hstack(tables))


class Conversation(NamedTuple):
    said: Speech
    heard: Speech

    @classmethod
    def of(
        cls, said: Sequence[Utterance], heard: Sequence[Utterance], frames: np.ndarray, fps: float
    ) -> Conversation:
        return cls(Speech(said, frames, fps), Speech(heard, frames, fps))

    @property
    def fps(self) -> float:
        return self.said.fps

    @property
    def seconds(self) -> np.ndarray:
        return self.said.frames / self.fps

    @property
    def has_the_turn(self) -> np.ndarray:
        """While the character speaks, from the breath before a phrase."""
        return self.said.during(self.said.phrases, before=0.2, after=0.1)
