"""A face with no scene around it: one line, or a loop to play between lines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...directions import Direction
from ...track import RATE, Track
from ..performance import Layer, Performance
from ..performing import Placement
from .acting import Acting
from .conversation import Conversation, Utterance
from .delivery import Delivery
from .performing import act

PHRASE_S, PAUSE_S = 2.2, 0.5  # of the speaker whom a listening loop imagines


def act_alone(
    track: Track,
    acting: Acting,
    directions: Sequence[Direction] | None = None,
    mood: str = "",
    mood_strength: float = 1.0,
    *,
    seed: int = 0,
    fps: float = RATE,
    aim: tuple[float, float] = (0, 0),
) -> dict[Layer, Performance]:
    """From frame 0, and from and to the idle pose. `seed` is the line's, and `aim` that of a still target."""
    if directions is None:
        directions = track.analysis.directions if track.analysis else ()
    own = tuple(direction for direction in directions if not direction.actor)
    said = Utterance(Delivery.of(track), Placement(0), 0, "", mood, mood_strength, seed, own)
    frames = np.arange(int(np.ceil((len(track.visemes) - 1) / RATE * fps - 1e-6)) + 1)
    return _clip(Conversation.of([said], [], frames, fps), acting, aim)


def idle(
    acting: Acting, seconds: float, fps: float, listening: bool = False, *, aim: tuple[float, float] = (0, 0)
) -> dict[Layer, Performance]:
    """A loop in the acting's mood, from frame 0. Its last frame is its first again."""
    starts = np.arange(0, seconds - PHRASE_S - 1, PHRASE_S + PAUSE_S)
    speaker = Utterance(
        Delivery.of_phrases(np.column_stack([starts, starts + PHRASE_S]), seconds), Placement(0)
    )
    frames = np.arange(round(seconds * fps) + 1)
    return _clip(Conversation.of([], [speaker] if listening else [], frames, fps), acting, aim)


def _clip(talk: Conversation, acting: Acting, aim: tuple[float, float]) -> dict[Layer, Performance]:
    return act(talk, replace(acting, from_rest=True), np.tile(np.array(aim, float), (len(talk.frames), 1)))
