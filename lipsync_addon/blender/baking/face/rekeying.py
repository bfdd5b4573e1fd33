"""Acting some frames of one face, and handing each layer's curves to the writer."""

from __future__ import annotations

import math
from collections.abc import Collection, Generator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from bpy.types import Scene

from .... import steps
from ....motion import Layer, Performance, Span
from ....motion.face import REACH_S, Conversation, Utterance, act
from ....notices import Notice
from ...animation import actions
from ...avatars import Avatar
from ...keying import rest_values
from ...keying.hand_edits import edits, held_spans
from ...keying.hand_edits.held_spans import Held
from ...keying.rewrite import CurveRange, Rewrite
from ...spans import ALL_FRAMES, within
from ...storage import face_properties, ledger, settings
from ...targets import kinds
from ...targets.bones import additive_rotation, channels
from ...targets.target import Curve, Target
from .. import preflight, writer
from ..hand_edits import HandKeys
from . import look_targets, record
from .controls import FaceRig, Posed, Turns
from .dialogue import Dialogue
from .hand_work import HandWork, Moves
from .layers import LAYERS
from .look_targets import Sight
from .record import FaceRecord

Steps = Generator[float, None, list[Notice]]


class _Take(NamedTuple):
    """The face on one run of frames, with a run-up on each side."""

    frames: np.ndarray
    window: Span  # the frames that are keyed
    cut: tuple[bool, bool]
    played: dict[Layer, Performance]
    sight: Sight


@dataclass
class FaceRekey:
    scene: Scene
    avatar: Avatar
    dialogue: Dialogue
    moves: Moves
    last: FaceRecord
    hand_keys: HandKeys
    lines: Collection[int]  # whose edits `hand_keys` is about
    undo: ExitStack
    is_thorough: bool = False  # whether it is about all hand-made keyframes of the layers

    @cached_property
    def face_rig(self) -> FaceRig:
        return FaceRig(settings.rig(self.avatar))

    def key(self, layers: list[Layer], windows: list[Span], span: Span) -> Steps:
        """Key these windows of the face's whole span."""
        acting, takes = self.face_rig.fitted(face_properties.of_avatar(self.avatar)), []
        work = self._hand_work(windows, acting.parts)
        if any(each.was_slid_by_hand for each in work.values()):
            windows = [ALL_FRAMES]
            work = self._hand_work(windows, acting.parts)
        held = {
            layer: self._holds(each, self.face_rig.keyed_rests(layer) | self._rests(each.listed))
            for layer, each in work.items()
        }
        for first, last in windows:
            window = max(first, span[0]), min(last, span[1])
            if window[0] < window[1]:
                takes.append((yield from self._act(window, (first > span[0], last < span[1]), held)))
        warnings = []
        for done, layer in enumerate(layers if takes else ()):
            posed = [self._posed(layer, take) for take in takes] if layer in acting.parts else []
            blocked = preflight.blocked_targets(
                {t: p for each in posed for p in each.curves for t in each.curves[p]}
            )
            ranges = [self._range(layer, take, each) for take, each in zip(takes, posed, strict=False)]
            writing = self._write(layer, work[layer], ranges, windows if posed else [ALL_FRAMES], blocked)
            warnings += preflight.summarised(blocked)
            warnings += yield from steps.scaled(writing, done / len(layers), 1 / len(layers))
        return warnings

    def remove(self) -> Steps:
        warnings = []
        for layer, work in self._hand_work([ALL_FRAMES], ()).items():
            warnings += yield from self._write(layer, work, [], [ALL_FRAMES], ())
        return warnings

    def _hand_work(self, windows: list[Span], acted: Collection[Layer]) -> dict[Layer, HandWork]:
        """All that can matter to these windows. A layer that is not acted is cleared on every frame."""
        margin = math.ceil((REACH_S + held_spans.LONGEST_MOVE_S) * self.last.fps)
        near = windows[0][0] - margin, windows[-1][1] + margin
        listed = edits.listings(kinds.owners_of(self.avatar))
        return {
            layer: HandWork(layer, listed, self.moves, self.last.fps, near if layer in acted else ALL_FRAMES)
            for layer in LAYERS
        }

    def _act(
        self, window: Span, cut: tuple[bool, bool], held: dict[Layer, dict[Target, list[Held]]]
    ) -> Generator[float, None, _Take]:
        fps, root = self.moves.fps, self.avatar.root
        run_up = math.ceil(REACH_S * fps)
        frames = np.arange(window[0] - run_up, window[1] + run_up + 1)
        said, heard = list[Utterance](), list[Utterance]()
        for turn in self.dialogue.near((int(frames[0]), int(frames[-1]))):
            (said if turn.speaker == root else heard).append(
                self.dialogue.utterance(turn, self.face_rig.resolved)
            )
            yield 0
        talk = Conversation.of(said, heard, frames, fps)
        sight = yield from look_targets.find(
            self.scene, self.avatar, self.face_rig.head_rig, self.dialogue, talk
        )
        acting = self.face_rig.fitted(face_properties.of_avatar(self.avatar))
        moods, strengths = face_properties.keyed_moods(self.avatar, frames)
        edited = {layer: _seconds_of(own, fps) for layer, own in held.items()}
        played = act(talk, acting, sight.aim, moods, strengths, record.ends(self.scene), edited)
        yield 0
        return _Take(frames, window, cut, played, sight)

    def _posed(self, layer: Layer, take: _Take) -> Posed:
        above = self._turns_as_keyed(take.frames) if layer is Layer.GAZE else {}
        return self.face_rig.posed(layer, take.played, take.sight, above)

    def _turns_as_keyed(self, frames: np.ndarray) -> Turns:
        """With any edits, so that the eyes hold against just what plays."""
        head_rig = self.face_rig.head_rig
        bones = filter(None, (head_rig.chest, head_rig.neck, head_rig.head))
        empties = {bone: additive_rotation.empty_of(bone) for bone in bones}
        return {
            bone: additive_rotation.keyed_turns(empty, frames) for bone, empty in empties.items() if empty
        }

    def _range(self, layer: Layer, take: _Take, posed: Posed) -> CurveRange:
        curves = {target: curve for own in posed.curves.values() for target, curve in own.items()}
        for bone, turns in posed.turns.items():
            curves |= additive_rotation.connected_curves(
                bone, turns, self.face_rig.head_rig.followers(bone), self.undo
            )
        inside = within(take.frames, [take.window])
        frames = take.frames[inside]
        curves = {
            target: curve._replace(
                values=np.where(self._is_pushed_down(target, frames), curve.rest, curve.values[inside])
            )
            for target, curve in curves.items()
        }
        anchors = tuple(frame for turn in self.dialogue.near(take.window) for frame in turn.record.span)
        return _plain_range(layer, frames, curves, take.cut, anchors)

    def _is_pushed_down(self, target: Target, frames: np.ndarray) -> np.ndarray:
        """Keyframes of ours that were pushed down to the NLA own their frames, but for later lines'."""
        strips = [strip for strip in actions.nla_strips(target.owner) if target[1:] in ledger.read(strip)]
        if not strips:
            return np.zeros(len(frames), bool)
        below, turns = preflight.pushed_down(self.avatar), self.dialogue.turns
        later = [t.record.span for t in turns if t.speaker == self.avatar.root and t.line.number not in below]
        return within(frames, [(strip.frame_start, strip.frame_end) for strip in strips]) & ~within(
            frames, later
        )

    def _write(
        self,
        layer: Layer,
        work: HandWork,
        ranges: list[CurveRange],
        cleared: list[Span],
        blocked: Collection[Target],
    ) -> Steps:
        listed = edits.listings(kinds.owners_of(self.avatar)) | work.listed
        wanted = {t: c for each in ranges for t, c in each.curves.items() if _is_needed(t, c, work.listed)}
        wanted = {t: c for t, c in wanted.items() if t not in listed or listed[t].layer is not Layer.MOUTH}
        rests = self._rests(work.listed) | {target: curve.rest for target, curve in wanted.items()}
        held = self._holds(work, rests)
        endings = [
            each for t in held.keys() - wanted.keys() for each in _endings(layer, t, held[t], rests[t])
        ]
        is_replacing = self.hand_keys == "REPLACE"
        rewrite = Rewrite(
            layer,
            ranges + endings,
            cleared,
            occupied=[ALL_FRAMES],
            changing=list(self.lines) if is_replacing else [],
            staying=[],
            released=[LAYERS[layer].author] if not ranges else [],
            slides=self.moves.slides,
            replaces_hand_work=True,
            timelines=self.moves.before,
            removed=[]
            if ranges
            else [n for each in work.listed.values() for n in each.parked["line"].tolist()],
            held=held,
            rests=rests,
        )
        starts_afresh = work.is_wholly_deleted or not ranges or (is_replacing and self.is_thorough)
        left = () if starts_afresh else work.deleted_curves
        targets = [target for target in rests if target not in blocked and target not in left]
        is_asked = self.is_thorough or (self.hand_keys == "ASK" and not ranges)
        answer = self.hand_keys if is_asked else "KEEP"  # where the face goes on, the work plays with it
        return (yield from writer.write(self.avatar, rewrite, targets, listed, answer, self.undo))[1]

    def _holds(self, work: HandWork, rests: dict[Target, float]) -> dict[Target, list[Held]]:
        if self.hand_keys != "REPLACE":
            return work.holds(rests)
        return {} if self.is_thorough else work.holds(rests, given_up=self.lines)

    def _rests(self, targets: Collection[Target]) -> dict[Target, float]:
        noted = {target: rest_values.of_target(target) for target in targets}
        return {t: channels.default_of(*t[1:]) if rest is None else rest for t, rest in noted.items()}


def _is_needed(target: Target, curve: Curve, listed: Collection[Target]) -> bool:
    """A curve that only rests is left as the animator has it."""
    is_at_rest = bool(target.fcurve()) or abs(target.value() - curve.rest) < 1e-6
    return target in listed or not is_at_rest or bool((np.abs(curve.values - curve.rest) > 1e-6).any())


def _endings(layer: Layer, target: Target, held: list[Held], rest: float) -> list[CurveRange]:
    """Kept work that our curve no longer surrounds needs a way from its rest and back."""
    fcurve = target.fcurve()
    frames = [
        edge
        for each in held
        for edges in each.left_open
        for end, edge in zip(each.frames, edges, strict=True)
        if fcurve and math.isfinite(end) and abs(fcurve.evaluate(end) - rest) > 1e-4
    ]
    return [
        _plain_range(layer, np.array([frame]), {target: Curve(np.array([rest]), rest)}) for frame in frames
    ]


def _plain_range(
    layer: Layer,
    frames: np.ndarray,
    curves: dict[Target, Curve],
    cut: tuple[bool, bool] = (False, False),
    anchors: tuple[int, ...] = (),
) -> CurveRange:
    never = np.zeros(len(frames), bool)
    return CurveRange(frames, curves, never, np.full(len(frames), LAYERS[layer].author), never, cut, anchors)


def _seconds_of(held: dict[Target, list[Held]], fps: float) -> list[tuple[float, float]]:
    spans = {frames for own in held.values() for each in own for frames in each.left_open}
    return [(first / fps, last / fps) for first, last in sorted(spans) if math.isfinite(last - first)]
