"""All the layers of a face over a run of frames."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...directions import MOODS, Direction
from ...track import RATE, Track
from ..performance import Layer, Performance
from ..performing import Placement
from ..signals import ease
from . import blinks, brows, gaze, head, mood
from .acting import Acting
from .chance import Chance
from .conversation import Conversation, Utterance
from .delivery import Delivery
from .gestures import softened

REACH_S = 6.0  # a frame depends only on the lines that are this near
NOTICING_S = 0.25  # before a listener turns to a new speaker
FROM_REST_S = 0.3
PARTING_S = 0.16  # an expression that parts the lips takes so long to give way to a closure


def attention(talk: Conversation, follows_speakers: bool = True) -> tuple[list[str], np.ndarray]:
    """What is looked at, and each frame's index in that: a name, "camera", or "" for the usual target."""
    turns = []
    for said in talk.heard.utterances if follows_speakers else ():
        starts = said.placement.frames(np.append(said.delivery.phrases[:, 0], math.inf), talk.fps)
        turns.append((max(min(starts[0], said.placement.last), said.placement.first), said.speaker))
    starts, names = zip(*sorted(turns) or [(0, "")], strict=True)
    latest = np.searchsorted(starts, talk.said.frames - NOTICING_S * talk.fps, side="right") - 1
    return list(names), np.maximum(latest, 0)


def act(
    talk: Conversation,
    acting: Acting,
    aim: np.ndarray | None = None,
    moods: np.ndarray | None = None,
    strengths: np.ndarray | None = None,
    ends: tuple[int, int] | None = None,
    edited: dict[Layer, list[tuple[float, float]]] | None = None,
) -> dict[Layer, Performance]:
    """Every layer, also those that are off. The curves are listed at `Performance`.

    `aim` is where the target of the gaze lies from the unturned head, in degrees up and left. `moods` and
    `strengths` replace the acting's frame by frame. `ends` are the frames of rest, with `from_rest`.
    """
    frames, amounts = talk.said.frames, acting.amounts
    chance, every_frame = Chance(acting.actor, acting.seed), np.ones(len(frames))
    moods = MOODS.index(acting.mood) * every_frame if moods is None else moods
    strengths = acting.mood_strength * every_frame if strengths is None else strengths
    aim = np.zeros((len(frames), 2)) if aim is None else aim
    presence = _presence(talk, ends or (frames[0], frames[-1])) if acting.from_rest else every_frame

    emotions, laughter = mood.feelings(talk, chance, moods, strengths * amounts[Layer.MOOD])
    lids = blinks.lids(talk, chance, amounts[Layer.BLINKS])
    away = gaze.looks_away(talk, chance) * amounts[Layer.GAZE]
    turn = head.own_motion(talk, chance, emotions, laughter) * amounts[Layer.HEAD]
    turn += head.towards(aim * (amounts[Layer.GAZE] > 0), away, talk.fps) * min(amounts[Layer.HEAD], 1)
    eyes = _in_flight(away) + gaze.darts(talk, chance) * amounts[Layer.GAZE]
    closing = talk.said.during(talk.said.closures, *[PARTING_S / 2 + 1.5 / talk.fps] * 2)
    has_body = Layer.BODY in acting.parts
    feelings = {"emotions": emotions, "laughter": laughter}
    curves = {
        Layer.BLINKS: {"lids": lids},
        Layer.GAZE: {"gaze": eyes},
        Layer.BROWS: {"raised": brows.raised(talk, chance) * amounts[Layer.BROWS], **feelings},
        Layer.HEAD: {"turn": turn * (1 - 0.4 * has_body)},
        Layer.BODY: {"neck": 0.3 * has_body * turn, "chest": 0.1 * has_body * turn},
        Layer.MOOD: {"lids": lids, "closing": softened(closing, PARTING_S, talk.fps), **feelings},
    }
    return {
        layer: Performance(layer, int(frames[0]), {name: (v.T * presence).T for name, v in own.items()})
        for layer, own in curves.items()
    }


def act_alone(
    track: Track,
    acting: Acting,
    directions: Sequence[Direction] | None = None,
    mood: str = "",
    mood_strength: float = 1.0,
) -> dict[Layer, Performance]:
    """One line with no scene around it, at the track's own rate."""
    said = Utterance(
        Delivery.of(track),
        Placement(0),
        mood=mood,
        mood_strength=mood_strength,
        directions=tuple(directions or ()),
    )
    talk = Conversation.of([said], [], np.arange(len(track.visemes)), RATE)
    return act(talk, replace(acting, from_rest=True))


def idle(acting: Acting, seconds: float, fps: float, listening: bool = False) -> dict[Layer, Performance]:
    """A loop in the acting's mood, from frame 0. Its last frame is its first again."""
    talk = Conversation.of([], [], np.arange(round(seconds * fps) + 1), fps)
    return act(talk, replace(acting, from_rest=True, seed=acting.seed + listening))


def directed_mouth(track: Track, directions: Sequence[Direction], mood: str, mood_strength: float) -> Track:
    return track


def _presence(talk: Conversation, ends: tuple[int, int]) -> np.ndarray:
    frames = talk.said.frames
    return ease(np.minimum(frames - ends[0], ends[1] - frames) / (FROM_REST_S * talk.fps))


def _in_flight(jumps: np.ndarray) -> np.ndarray:
    """A wide jump of the eyes lasts about two frames."""
    return 0.7 * jumps + 0.3 * np.concatenate([jumps[:1], jumps[:-1]])
