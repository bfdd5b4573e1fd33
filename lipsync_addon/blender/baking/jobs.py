"""The jobs that operators run. The long ones are generators, and closing one undoes it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
from bpy.types import Object, Scene

from ... import motion, rigs, steps
from ...errors import LipSyncError
from ...motion import FACE_LAYERS, MOTION_VERSION, Layer, MouthSettings
from ...notices import Notice
from ...track import Track
from .. import avatars
from ..avatars import Avatar
from ..sequencer import mixer, stretching, strips
from ..storage import (
    analysis_cache,
    analysis_settings,
    bake_record,
    captures,
    face_properties,
    lines,
    mouth_properties,
    settings,
)
from ..storage.bake_record import BakeRecord
from ..storage.schema import Line
from ..targets.mapping import reporting
from . import analysing, channels, face, line_edits, ownership, preflight, status
from .changing import changing
from .hand_edits import HandKeys, HandKeysInTheWay
from .rekeying import BakeSteps, Purpose, rekey
from .scope import line_pushed_down, unheard
from .status import State

_ANALYSING = 0.6  # its share of the progress


def bake_track(
    scene: Scene,
    part: Object,
    track: Track,
    strip: strips.Strip | None = None,
    frame: int = 1,
    mouth_settings: MouthSettings | None = None,
    mapping: rigs.Mapping | None = None,
    hand_keys: HandKeys = "ASK",
    name: str = "Line",
) -> list[Notice]:
    """Bake a track as the line of a strip, or else as `name` from `frame`. Returns warnings.

    A direction or a mapping that is given becomes the avatar's.
    """
    avatar = avatars.find(part)
    with changing(scene, avatar) as undo:
        if mouth_settings:
            undo.callback(settings.set_mouth_settings, avatar, mouth_properties.of_holder(avatar.settings))
            settings.set_mouth_settings(avatar, mouth_settings)
        if mapping is not None:
            undo.callback(settings.set_mapping, avatar, settings.own_mapping(avatar))
            settings.set_mapping(avatar, mapping)
        if strip:
            number = lines.for_strip(scene, avatar, strip, undo)
            if track.settings:
                analysis_settings.adopt(lines.numbered(scene, number), track.settings, undo)
            analysing.note_source(lines.numbered(scene, number), strip)
        else:
            number = lines.for_file(scene, avatar, name, frame)
        line = lines.numbered(scene, number)
        with line_edits.carried(line, hand_keys, undo):
            analysis_cache.keep(line, motion.analysis_of(track))
        captures.keep(line, track.capture)
        return steps.finish(bake_lines(scene, avatar, [number], hand_keys, undo))


def remove_lines(
    scene: Scene, part: Object, numbers: Sequence[int] | None = None, hand_keys: HandKeys = "KEEP"
) -> list[Notice]:
    """Remove some of an avatar's lines with their keyframes, or by default all. Returns warnings."""
    avatar = avatars.find(part)
    with changing(scene, avatar) as undo:
        purpose = Purpose.REMOVE_ALL if numbers is None else Purpose.REMOVE
        gone = [line.number for line in lines.of_avatar(scene, avatar)] if numbers is None else list(numbers)
        gone = ownership.part_from_originals(scene, avatar, gone)
        warnings = steps.finish(rekey(scene, avatar, dict.fromkeys(gone), hand_keys, undo, purpose))
        for number in gone:
            lines.remove(scene, number)
        return warnings


def due(scene: Scene, avatar: Avatar, hand_keys: HandKeys) -> list[int]:
    """The lines for Bake All: all but those that are up to date and that a bake would change.

    Edits that are to be kept change nothing but the teeth, which follow them.
    """
    found, elsewhere = status.of_lines(scene, avatar), ownership.lines_of_other_scenes(scene, avatar)
    not_ours = {*elsewhere, *preflight.pushed_down(avatar)}

    def would_change(number: int) -> bool:
        is_kept = hand_keys == "KEEP" and not lines.numbered(scene, number).has_unlisted_deletions
        return (found[number].edited and not is_kept) or found[number].can_improve or number in not_ours

    return [n for n, line in found.items() if line.state is not State.CURRENT or not would_change(n)]


def has_work(scene: Scene, avatar: Avatar) -> bool:
    """Whether the avatar has lines, or a face, that are new or out of date."""
    if face.is_out_of_date(scene, avatar):
        return True
    is_waiting = channels.new_strips(scene, avatar) or ownership.inherited_lines(scene, avatar)
    return bool(is_waiting) or any(line.needs_baking for line in status.of_lines(scene, avatar).values())


def bake_lines(
    scene: Scene,
    avatar: Avatar,
    numbers: list[int],
    hand_keys: HandKeys,
    undo: ExitStack,
    improve: bool = False,
    skipped: dict[int, Notice] | None = None,
) -> BakeSteps:
    """Bring lines up to date, as the last step of `changing`. One that is not heard loses its keyframes.

    With `improve`, a sound is analysed again if today's analyser would hear it better. With `skipped`, a
    line that cannot be baked stays as it is, and is noted there with its reason.
    """
    if not numbers:  # a listener, who needs no mouth
        return (yield from face.update_all(scene, avatar, undo, face.Request()))
    rig = settings.with_library_poses(avatar, undo)
    rig.require_mouth()
    rig.prepare(undo)
    warnings = [*reporting.warnings(rig), *ownership.warn_of_others(scene, avatar)]
    numbers = ownership.part_from_originals(scene, avatar, lines.with_pieces(scene, avatar, numbers, undo))
    marked, wanted = lines.marked_strips(scene), dict[int, BakeRecord | None]()
    usual, mapping = settings.mouth_settings(avatar), settings.mapping_hash(rig.mapping)
    pushed_down = preflight.pushed_down(avatar)
    for done, number in enumerate(numbers):
        line = lines.numbered(scene, number)
        strip = marked.get(line.strip_id, [None])[0]
        if line.strip_id and not (strip and strips.is_audible(strip)):
            wanted[number] = None
            warnings.append(unheard(line.name))
            continue
        try:
            if number in pushed_down:
                raise line_pushed_down(line.name)
            if strip:
                share = _ANALYSING / len(numbers)
                warnings += yield from steps.scaled(
                    _hear(line, strip, hand_keys, improve, undo), done * share, share
                )
            timing, fps = bake_record.place(line, strip)
            retiming = _retiming(line, strip) if strip else ()
            placed = BakeRecord(timing, retiming, fps, usual, mapping)
            wanted[number] = status.bake_record_now(placed, line, usual, mapping)
        except LipSyncError as error:
            if skipped is None or isinstance(error, HandKeysInTheWay):
                raise
            skipped[number] = left_as_it_was(strip.name if strip else line.name, error)
    keying = rekey(scene, avatar, wanted, hand_keys, undo)
    return warnings + (yield from steps.scaled(keying, _ANALYSING, 1 - _ANALYSING))


def bake_face(scene: Scene, avatar: Avatar) -> list[Notice]:
    """Key the face as it is set, over the scene's frames. Returns warnings."""
    with changing(scene, avatar) as undo:
        return steps.finish(rekey_face(scene, avatar, FACE_LAYERS, "KEEP", undo))


def rekey_face(
    scene: Scene, avatar: Avatar, layers: Collection[Layer], hand_keys: HandKeys, undo: ExitStack
) -> BakeSteps:
    """Key some layers as they are set, which takes away those that are off. The mouth follows the mood."""
    elsewhere, wanted = ownership.lines_of_other_scenes(scene, avatar), dict[int, BakeRecord | None]()
    not_ours = {*elsewhere, *preflight.pushed_down(avatar)}
    for line in lines.of_avatar(scene, avatar):
        if (record := bake_record.read(line)) and line.number not in not_ours:
            acting = face_properties.mouth_acting(line, record.timing.first)
            if acting != record.acting:
                wanted[line.number] = replace(record, acting=acting, motion_version=MOTION_VERSION)
    if wanted:
        yield from steps.scaled(rekey(scene, avatar, wanted, "KEEP", undo, with_face=False), 0, 0.3)
    request = face.Request(hand_keys=hand_keys, layers=layers)
    return (yield from steps.scaled(face.update_all(scene, avatar, undo, request), 0.3, 0.7))


def left_as_it_was(name: str, error: LipSyncError) -> Notice:
    return Notice("not-baked", "{name} was not baked: {cause}", name=name, cause=error.notice)


def _hear(line: Line, strip: strips.Strip, hand_keys: HandKeys, improve: bool, undo: ExitStack) -> BakeSteps:
    with line_edits.carried(line, hand_keys, undo):
        warnings = yield from analysing.analyse(line, strip, improve)
    line.name, line.frame = strip.name, int(strips.timing_in(line.id_data, strip).first)
    return warnings


def _retiming(line: Line, strip: strips.Strip) -> tuple[tuple[float, float], ...]:
    duration = analysis_cache.track(line).duration
    if not strips.is_retimed(strip, duration):
        return ()
    frames, seconds = mixer.heard_seconds(strip, duration)
    frames = (frames + strips.shot_offset(line.id_data, strip)) * stretching.factor(line.id_data)
    return tuple(zip(frames.tolist(), np.round(seconds.astype(float), 4).tolist(), strict=True))
