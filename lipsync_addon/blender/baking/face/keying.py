"""Bringing faces up to date: which frames have changed, their performance, and then layer by layer."""

from __future__ import annotations

import math
from collections.abc import Collection, Generator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field

from bpy.types import Scene

from .... import steps
from ....errors import LipSyncError
from ....motion import Layer, Span
from ....notices import Notice
from ... import avatars
from ...avatars import Avatar
from ...keying.hand_edits.following import Slide
from ...spans import ALL_FRAMES, touches, without
from ...storage import face_properties, lines
from ...storage.schema import VERSION
from ...targets.bones import additive_rotation
from ...transaction import afterwards, assign
from .. import drawings, ownership, preflight
from ..hand_edits import HandKeys
from . import record, reports
from .dialogue import Dialogue
from .hand_work import OVERHANG_S, Moves
from .layers import LAYERS
from .record import FaceRecord
from .rekeying import FaceRekey

FaceSteps = Generator[float, None, list[Notice]]


@dataclass(frozen=True)
class Request:
    """By default, what is out of date is keyed around all hand edits."""

    lines: frozenset[int] = frozenset()  # their frames are keyed in any case
    split_from: Mapping[int, int] = field(default_factory=dict)  # for new lines that share another's edits
    hand_keys: HandKeys = "KEEP"  # for those lines' hand edits
    is_removal: bool = False  # those lines have gone
    layers: Collection[Layer] | None = None  # these are keyed anew on all frames, and the others left
    window: Span | None = None  # a new setting is only to be shown here
    heard: frozenset[int] = frozenset()  # another's lines that were baked, whose directions are reported


def update_all(scene: Scene, speaker: Avatar, undo: ExitStack, request: Request) -> FaceSteps:
    """After an avatar's lines have changed, key its face and its listeners'."""
    warnings = yield from update(scene, speaker, undo, request)
    for root in face_properties.actors(scene):
        try:
            listener = avatars.find(root)
            preflight.require_editable(listener)
            lines.require_known_version(scene, listener)
        except LipSyncError:
            continue  # its own bake will say why
        if listener.root != speaker.root:
            heard = Request(split_from=request.split_from, is_removal=request.is_removal, heard=request.lines)
            warnings += yield from update(scene, listener, undo, heard)
    return [] if request.is_removal else warnings


def update(scene: Scene, avatar: Avatar, undo: ExitStack, request: Request) -> FaceSteps:
    """A face that is off loses its keyframes, and so does one whose scene has lost its last line."""
    last = record.read(avatar)
    if not (last or avatar.settings.face or request.layers):
        return [] if request.is_removal else reports.of_mouth_alone(scene, request.lines)
    dialogue = Dialogue(scene, avatar)
    if not avatar.settings.face or (request.is_removal and not (last and dialogue.turns)):
        return (yield from _remove(scene, avatar, dialogue, undo, request))
    assign(avatar.settings, "version", VERSION, undo)
    face_properties.cast(scene, avatar, undo)
    drawings.connect_eyes(avatar, undo)
    now = record.wanted(scene, avatar, dialogue, last)
    moves = _moves(last or now, now, dialogue, request)
    windows, layers, is_complete = _extent(last, now, moves, request)
    if last and request.layers is None:
        windows = _around_stray_speech(scene, avatar, dialogue, windows)
    warnings = []
    if windows:
        rekey = FaceRekey(scene, avatar, dialogue, moves, last or now, request.hand_keys, request.lines, undo)
        rekey.is_thorough = request.layers is not None
        warnings = yield from steps.scaled(rekey.key(layers, windows, now.span), 0, 1)
        baked = now.lines if request.layers else request.lines | request.heard
        warnings += reports.of_bake(rekey.face_rig, layers, dialogue, baked)
        done = now if is_complete or not last else _in_part(last, now)
        assign(
            avatar.settings,
            "face_baked",
            record.as_text(done._replace(curves=record.curves_hash(avatar))),
            undo,
        )
    afterwards(undo, additive_rotation.tidy, avatar.root)
    return warnings


def _remove(scene: Scene, avatar: Avatar, dialogue: Dialogue, undo: ExitStack, request: Request) -> FaceSteps:
    last = record.read(avatar) or record.wanted(scene, avatar, dialogue, None)
    timelines = {number: heard.timeline for number, heard in last.lines.items()}
    moves = Moves(last.fps, timelines, (), [])
    rekey = FaceRekey(scene, avatar, dialogue, moves, last, request.hand_keys, {0, *timelines}, undo)
    rekey.is_thorough = request.layers is not None
    warnings = yield from rekey.remove()
    assign(avatar.settings, "face_baked", "", undo)
    afterwards(undo, additive_rotation.tidy, avatar.root)
    return warnings


def _moves(last: FaceRecord, now: FaceRecord, dialogue: Dialogue, request: Request) -> Moves:
    """A muted line's edits are parked. Those of a removed one stay, since the face goes on there."""
    before, overhang = (
        {n: heard.timeline for n, heard in last.lines.items()},
        math.ceil(2 * OVERHANG_S * now.fps),
    )
    slides = []
    for number, (timeline, _) in now.lines.items():
        to = timeline._replace(span=(timeline.span[0] - overhang, timeline.span[1] + overhang))
        if before.get(number) != timeline:
            slides.append(Slide(number, number, to))
        if number not in before and request.split_from.get(number) in before:
            slides.append(Slide(number, request.split_from[number], to))
    if (silent := before.keys() - now.lines.keys()) and not request.is_removal:
        stored = lines.store(dialogue.scene).lines
        slides += [Slide(line.number, line.number, None) for line in stored if line.number in silent]
    own = {turn.line.number for turn in dialogue.turns if turn.speaker == dialogue.root}
    return Moves(now.fps, before, own | request.lines, slides)


def _extent(
    last: FaceRecord | None, now: FaceRecord, moves: Moves, request: Request
) -> tuple[list[Span], list[Layer], bool]:
    """The frames and the layers to be keyed, and whether the face is then up to date."""
    changed = record.changed_frames(last, now, request.lines) if last else [ALL_FRAMES]
    if not last or (last.motion_version != now.motion_version and (changed or request.layers)):
        return [ALL_FRAMES], list(LAYERS), True
    if request.layers is not None:
        asked = {each for layer in request.layers for each in (layer, *LAYERS[layer].followers)}
        layers = [layer for layer in LAYERS if layer in asked or moves.slides]
        return [ALL_FRAMES], layers, len(layers) == len(LAYERS) or not changed
    if request.window and changed == [ALL_FRAMES] and not moves.slides:
        return [request.window] if touches(request.window, [last.span]) else [], list(LAYERS), False
    return changed, list(LAYERS), True


def _around_stray_speech(scene: Scene, avatar: Avatar, dialogue: Dialogue, windows: list[Span]) -> list[Span]:
    """A copied or appended character keeps the acting that goes with the speech that it came with."""
    own = [turn.record.span for turn in dialogue.turns if turn.speaker == avatar.root]
    return without(windows, without(ownership.stray_spans(scene, avatar), own))


def _in_part(last: FaceRecord, now: FaceRecord) -> FaceRecord:
    """It is out of date even if the setting is put back."""
    return last._replace(settings="", span=now.span)
