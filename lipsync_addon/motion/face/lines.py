"""A line as one character meets it in a scene: whose it is, which part of it is heard, and when."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ...directions import Direction
from ..performing import Placement
from ..signals import along
from .acting import Acting
from .beats import Beat
from .conversation import Conversation, Utterance
from .delivery import Delivery
from .noise import Noise

TURN_BREAK_S = 1.2  # a longer pause ends a turn, as where two characters share one recording


class Line:
    def __init__(self, utterance: Utterance, is_own: bool, fps: float) -> None:
        self.utterance, self.delivery, self.is_own = utterance, utterance.delivery, is_own
        placement = utterance.placement
        whole = placement.frames(np.array([0, self.delivery.duration]), fps)
        begin, end = max(whole[0], placement.first), min(whole[1], placement.last)
        inner = [frame for frame, _ in placement.retiming if begin < frame < end]
        frames = np.array([begin, *inner, max(begin, end)])
        # Outside the part that is heard, the line's clock runs at the scene's speed, however it is retimed.
        self._own_seconds = np.round(placement.seconds(frames, fps), 6)
        self._scene_seconds = frames / fps - utterance.lead
        self.first, self.last = float(self._own_seconds[0]), float(self._own_seconds[-1])
        self.start, self.end = float(self._scene_seconds[0]), float(self._scene_seconds[-1])
        self.is_cut_short = end < whole[1] - 1  # an untrimmed strip ends on a whole frame too

    @classmethod
    def silence(cls) -> Line:
        """Stands for all that is far from any line. Its clock is the scene's."""
        return cls(Utterance(Delivery.of_phrases(np.zeros((0, 2)), 0), Placement(0)), False, 1)

    def in_scene(self, seconds: np.ndarray) -> np.ndarray:
        return along(seconds, self._own_seconds, self._scene_seconds, 1)

    def in_line(self, seconds: np.ndarray) -> np.ndarray:
        return along(seconds, self._scene_seconds, self._own_seconds, 1)

    def placed(self, beats: Sequence[Beat]) -> list[Beat]:
        """In the scene's seconds. A retimed line moves its gestures, and does not slow them."""
        times = np.array([(beat.start, beat.end) for beat in beats]).reshape(-1, 2)
        return [
            beat._replace(start=start, length=end - start if beat.held else beat.length)
            for beat, (start, end) in zip(beats, self.in_scene(times).tolist(), strict=True)
        ]

    def noise(self, acting: Acting) -> Noise:
        """The length stands for the recording, since it is the same with any text and on any machine."""
        return Noise(acting.actor, acting.seed, self.utterance.seed, round(self.delivery.duration * 1000))

    @property
    def directions(self) -> tuple[Direction, ...]:
        """Those for this character."""
        return self.utterance.directions if self.is_own else self.utterance.for_listener

    @cached_property
    def phrases(self) -> np.ndarray:
        """The start and end of each that is heard."""
        phrases = np.clip(self.delivery.phrases, self.first, self.last)
        return phrases[phrases[:, 1] > phrases[:, 0]]

    @cached_property
    def turns(self) -> np.ndarray:
        starts, ends = self.phrases.T
        breaks = np.flatnonzero(starts[1:] - ends[:-1] > TURN_BREAK_S)
        return np.column_stack(
            [np.append(starts[:1], starts[breaks + 1]), np.append(ends[breaks], ends[-1:])]
        )


def lines_of(talk: Conversation) -> Iterator[Line]:
    """Those of which something is heard."""
    for speech, is_own in ((talk.heard, False), (talk.said, True)):
        lines = (Line(utterance, is_own, talk.fps) for utterance in speech.utterances)
        yield from (line for line in lines if line.end > line.start)
