"""All the layers of a face over a run of frames."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from ...directions import MOODS
from ..captured import with_captures
from ..performance import Layer, Performance
from ..signals import ease, softened
from . import drawing, posture
from .acting import Acting
from .beats import Beat
from .choosing import extent
from .conversation import Conversation
from .lines import lines_of
from .moods import FEELINGS, SLOWEST_PACE, Manner, UsualMood, manners, mood_weights
from .noise import Noise
from .staging import stage
from .sway import MELODY_DEGREES, sway, voice_of

REACH_S = 6.0  # a frame depends only on the lines that are this near
FROM_REST_S = 0.35
PARTING_S = 0.16  # an expression that parts the lips takes so long to give way to a closure
BROWS_LEAD_S = 0.16  # a feeling shows in the brows first
BROWS_WITH_MELODY, BROWS_UNREST = 0.22, 0.07
MOOD_UNREST = 0.12  # a held expression that never varies is a mask
BREATH_DEGREES = 0.45
LOPSIDED = (0.06, 0.14)  # the least and the most by which one side of a face moves more than the mean

CURVES = {
    Layer.BLINKS: ("lids", "wink"),
    Layer.GAZE: ("gaze",),
    Layer.BROWS: ("raised", "knit", "laughter", "emotions", "lopsided"),
    Layer.HEAD: ("turn",),
    Layer.MOOD: (
        *("emotions", "smile", "frown", "laughter", "wide", "parted", "pressed", "level"),
        *("lopsided", "shut", "closing"),
    ),
    Layer.BODY: ("neck", "chest"),
}


def act(
    talk: Conversation,
    acting: Acting,
    aim: np.ndarray | None = None,
    moods: np.ndarray | None = None,
    strengths: np.ndarray | None = None,
    ends: tuple[int, int] | None = None,
    edited: Mapping[Layer, Sequence[tuple[float, float]]] | None = None,
) -> dict[Layer, Performance]:
    """Every layer, also those that are off. The curves are described at `Performance`.

    `aim` is where the target of the gaze lies from the unturned head, in degrees up and left. `moods` and
    `strengths` replace the acting's frame by frame. `ends` are the frames of rest, with `from_rest`. `edited`
    has the spans, in seconds, that the animator's own keyframes own in each layer.
    """
    frames = talk.frames
    usual = UsualMood(
        np.array([MOODS.index(acting.mood)]) if moods is None else moods,
        np.array([acting.mood_strength]) if strengths is None else strengths,
        frames[0] / talk.fps,
        talk.fps,
    )
    rests = np.divide(ends or (frames[0], frames[-1]), talk.fps) if acting.from_rest else (-np.inf, np.inf)
    take = _Take(talk, acting, usual, (rests[0], rests[1]), edited or {})
    curves = take.eyes_and_bones(np.zeros((len(frames), 2)) if aim is None else aim) | take.expression()
    layers = {layer: {name: curves[name] for name in names} for layer, names in CURVES.items()}
    layers[Layer.BROWS]["emotions"] = take.emotions(BROWS_LEAD_S)
    layers[Layer.MOOD] |= {name: take.channel(name) for name in _own_curves(talk)}
    played = {layer: Performance(layer, int(frames[0]), own) for layer, own in layers.items()}
    captures = ((said.delivery.capture, said.placement) for said in talk.said.utterances)
    return with_captures(played, captures, talk.fps, aim)


def _own_curves(talk: Conversation) -> list[str]:
    directions = [direction for said in talk.said.utterances for direction in said.directions]
    directions += [direction for heard in talk.heard.utterances for direction in heard.for_listener]
    return [f"own:{direction.target}" for direction in directions if direction.action == "own"]


class _Take:
    """A character's beats, sway and moods on a run of frames, and the curves that they add up to."""

    def __init__(
        self,
        talk: Conversation,
        acting: Acting,
        usual: UsualMood,
        rests: tuple[float, float],
        edited: Mapping[Layer, Sequence[tuple[float, float]]],
    ) -> None:
        self.acting, self.usual, self.fps, self.seconds = acting, usual, talk.fps, talk.seconds
        span = self.seconds[0], self.seconds[-1]
        lines = [
            line for line in lines_of(talk) if line.start < span[1] + REACH_S and span[0] - REACH_S < line.end
        ]
        staged = stage(lines, acting, usual, span, edited)
        self.beats = [inside for beat in staged.beats if (inside := _between_rests(beat, rests))]
        self.moods = [_reaching_rests(beat, rests) for beat in staged.moods]
        self.from_rests = np.minimum(self.seconds - rests[0], rests[1] - self.seconds)
        self.presence = ease(self.from_rests / FROM_REST_S).astype(float)
        self.drawn = drawing.drawn(self.beats, self.seconds, self.fps)
        self.sway = sway(staged.stretches, acting, self.seconds)
        self.voice = voice_of(lines, acting, self.seconds, PARTING_S / 2 + 1.5 / self.fps)
        self.weights = self._weights(0)
        self.manner = Manner(*manners(self.weights).T)
        # Each character has a stronger side, which another take does not change.
        dice = Noise(acting.actor).dice("lopsided", 0)
        self.lopsided = dice.choice((-1, 1)) * dice.uniform(*LOPSIDED)

    def channel(self, name: str) -> np.ndarray:
        return self.drawn[name] * self.presence

    def emotions(self, lead: float = 0) -> np.ndarray:
        weights = self._weights(lead) if lead and self.moods else self.weights
        return weights[:, FEELINGS] * (1 + MOOD_UNREST * self.sway.mood * self.presence)[:, None]

    def eyes_and_bones(self, aim: np.ndarray) -> dict[str, np.ndarray]:
        is_awake = ease(self.from_rests / drawing.JUMP_S - 1)[:, None]  # eyes jump to rest, and never slide
        away = (
            drawing.looks_away(self.beats, self.seconds, aim) * is_awake * (Layer.GAZE in self.acting.parts)
        )
        darts = self.sway.darts + self.sway.nervous_darts * np.outer(self.manner.darts, (0.5, 1))
        return self._bones(aim, away) | {"gaze": away + darts * is_awake * self.acting.amount(Layer.GAZE)}

    def expression(self) -> dict[str, np.ndarray]:
        manner, voice = self.manner, self.voice
        curves = {name: self.channel(name) for name in ("knit", "smile", "frown", "laughter", "wide", "wink")}
        blink = np.minimum(self.drawn["lids"], 1)
        unrest = BROWS_UNREST * (0.5 + self.sway.brows) + BROWS_WITH_MELODY * voice.melody * manner.brows
        raised = np.clip(self.drawn["raised"] + unrest * self.acting.amount(Layer.BROWS), 0, 1.4)
        smiling = np.minimum(curves["smile"] + curves["laughter"], 1)
        lips = manner.lips + self.channel("parted") - self.channel("pressed")
        return curves | {
            "lids": manner.lids + (1 - manner.lids) * blink,
            "shut": np.maximum(blink, np.minimum(curves["wink"], 1)),
            "raised": raised * self.presence,
            "emotions": self.emotions() * (1 - 0.7 * smiling * (1 - np.minimum(manner.laughs, 1)))[:, None],
            "parted": np.clip(lips, 0, 1) * (1 - voice.mouthing * self.presence),
            "pressed": np.maximum(-lips, 0) * (1 - voice.speaking * self.presence) * (1 - smiling),
            "level": voice.corners * manner.level * (1 - manner.unspread) * (1 - smiling) * self.presence,
            "closing": softened(voice.closing, PARTING_S, self.fps),
            "lopsided": np.full(len(blink), self.lopsided),
        }

    def _weights(self, lead: float) -> np.ndarray:
        usual = self.usual.at(self.seconds)
        directed = mood_weights(usual, [beat for beat in self.moods if beat.directed], self.seconds + lead)
        if any(not beat.directed for beat in self.moods):
            felt = mood_weights(usual, self.moods, self.seconds + lead)
            directed += (felt - directed) * self.presence[:, None]
        return directed * self.acting.amount(Layer.MOOD)

    def _own_turn(self) -> np.ndarray:
        manner, voice = self.manner, self.voice
        carriage = self.sway.drift + self.sway.stir * (voice.speaking * manner.pace)[:, None] + voice.poses
        carriage[:, 0] += MELODY_DEGREES * voice.melody
        calm = 1 - 0.88 * np.minimum(self.drawn["still"], 1)
        carriage *= (manner.vigour * calm * self.acting.amount(Layer.HEAD))[:, None]
        carriage[:, 0] += self.drawn["agree"] * np.clip(manner.agrees, 0, 1)  # anger outlasts its line
        return carriage + np.column_stack([self.drawn[axis] for axis in ("up", "left", "tilt")])

    def _bones(self, aim: np.ndarray, away: np.ndarray) -> dict[str, np.ndarray]:
        """The idle pose, which faces the target in the mood's posture, and the motion around it."""
        acting, manner, body = self.acting, self.manner, self.acting.amount(Layer.BODY)
        slowness = np.clip((1 - manner.pace) / (1 - SLOWEST_PACE), 0, 1)
        facing = posture.toward(aim, np.zeros_like(away), slowness, acting, self.fps)
        following = posture.toward(aim, away, slowness, acting, self.fps) - facing
        carried = np.column_stack([manner.chin, np.zeros(len(aim)), manner.tilt * np.sign(self.lopsided)])
        pose = posture.shared_out(facing + carried, -body * np.asarray(manner.lean), acting, self.fps)

        breath = body * BREATH_DEGREES * self.sway.breath * (1 - 0.7 * self.voice.speaking)
        bend = manner.breath * (breath + self.drawn["breath"]) - self.drawn["lean"]
        motion = posture.shared_out(following + self._own_turn(), bend, acting, self.fps)
        return {bone: pose[bone] + motion[bone] * self.presence[:, None] for bone in pose}


def _between_rests(beat: Beat, rests: tuple[float, float]) -> Beat | None:
    """A blink is whole or left out. One that was asked for moves in from the edge."""
    if beat.kind != "blink":
        return beat
    first, last = extent(beat)
    shift = max(rests[0] + 0.03 - first, 0) - max(last + 0.03 - rests[1], 0)
    if not shift:
        return beat
    fits = last - first + 0.06 < rests[1] - rests[0]
    return beat._replace(start=beat.start + shift) if beat.directed and fits and abs(shift) < 0.6 else None


def _reaching_rests(beat: Beat, rests: tuple[float, float]) -> Beat:
    """A directed mood that comes near an end of a clip is in full there, so that clips join up."""
    if beat.directed and beat.start + beat.delay < rests[0] + FROM_REST_S:
        beat = beat._replace(delay=beat.delay - 3 * FROM_REST_S)
    if beat.directed and rests[1] - 1 < beat.end < rests[1] + BROWS_LEAD_S:
        beat = beat._replace(length=rests[1] + 2 * BROWS_LEAD_S - beat.start)
    return beat
