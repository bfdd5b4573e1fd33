"""Whether each line's keyframes still show what is heard, and whether someone has edited them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

import numpy as np
from bpy.types import Scene

from ...motion import MOTION_VERSION, Layer, MouthSettings
from ..animation import keyframes
from ..avatars import Avatar
from ..keying.hand_edits import edits
from ..sequencer import stretching, strips
from ..spans import within
from ..storage import bake_record, face_properties, ledger, lines, mouth_properties, settings
from ..storage.bake_record import BakeRecord
from ..storage.schema import Line
from ..targets import kinds
from ..targets.rig import Rig
from . import analysing, ownership, preflight


class State(Enum):
    """The values are shown to the user."""

    CURRENT = "Up to date"
    NEW = "Not baked yet"
    MOVED = "Out of date: moved or cut"
    REPLACED = "Out of date: the audio has changed"
    TRANSCRIPT = "Out of date: the transcript has changed"
    SETTINGS = "Out of date: the settings have changed"
    MUTED = "Its strip is muted"
    GONE = "Its strip was deleted"


class Status(NamedTuple):
    name: str
    frame: float
    end: float  # the first frame after it
    state: State
    edited: bool  # its F-curves, by hand
    needs_baking: bool
    can_improve: bool  # by today's analyser or motion


def of_line(scene: Scene, avatar: Avatar, line: Line) -> Status:
    return of_lines(scene, avatar, [line.number])[line.number]


def has_new_source(scene: Scene, line: Line) -> bool:
    """Whether its audio or its transcript has changed. Unlike a status, this reads no keyframes."""
    strip = lines.marked_strips(scene).get(line.strip_id, [None])[0]
    return _of_source(line, strip, bake_record.read(line)) in (State.REPLACED, State.TRANSCRIPT)


def of_lines(scene: Scene, avatar: Avatar, numbers: Iterable[int] | None = None) -> dict[int, Status]:
    """The status of these lines, or of all the avatar's, by number."""
    rig, marked = settings.rig(avatar), lines.marked_strips(scene)
    survey, originals = _Survey(rig), ownership.lines_of_other_scenes(scene, avatar)
    usual, mapping = settings.mouth_settings(avatar), settings.mapping_hash(rig.mapping)
    result = {}
    for line in (
        lines.of_avatar(scene, avatar) if numbers is None else (lines.numbered(scene, n) for n in numbers)
    ):
        strip = marked.get(line.strip_id, [None])[0]
        is_keyed = survey.has_keyframes_of(line) and ownership.plays_alike(
            line, originals.get(line.number, line)
        )
        record = bake_record.read(line) if is_keyed else None
        state = _of_source(line, strip, record)
        if record and state is State.CURRENT and record != bake_record_now(record, line, usual, mapping):
            state = State.SETTINGS
        first, end = _heard_frames(line, strip)
        result[line.number] = Status(
            name=strip.name if strip else line.name,
            frame=first,
            end=end,
            state=state,
            edited=bool(record and survey.has_edits_to(line, record)),
            needs_baking=bool(record) if state in (State.MUTED, State.GONE) else state is not State.CURRENT,
            can_improve=bool(
                record and (record.motion_version < MOTION_VERSION or analysing.can_hear_better(line))
            ),
        )
    return result


def bake_record_now(record: BakeRecord, line: Line, usual: MouthSettings, mapping: str) -> BakeRecord:
    """The record with today's settings. `usual` are the avatar's."""
    acting = face_properties.mouth_acting(line, record.timing.first)
    return replace(
        record, mouth_settings=mouth_properties.of_line(line, usual), mapping=mapping, acting=acting
    )


class _Survey:
    """The mouth's F-curves beside the ledger. Visemes that only the animator has keyed count too."""

    def __init__(self, rig: Rig) -> None:
        owners = kinds.owners_of(rig.avatar)
        listed = {
            target: each for target, each in edits.listings(owners).items() if each.layer is Layer.MOUTH
        }
        targets = {*listed, *(rig.face.targets(rig.face_controls) if rig.face else ())}
        histories = [edits.brief_history(target, listed.get(target)) for target in targets]
        rows = np.concatenate([np.zeros(0, edits.HISTORY), *histories])
        touched = rows[~edits.untouched(rows)]
        pushed_down = preflight.pushed_down(rig.avatar)
        self._entries = ledger.count(owners)
        self._keyed = set(np.unique(rows["author"][~rows["deleted"]]).tolist()) | pushed_down
        self._edited = set(touched["author"].tolist()) | pushed_down
        self._inserted = keyframes.frames(touched[touched["author"] == edits.ANIMATOR])

    def has_keyframes_of(self, line: Line) -> bool:
        """False once all of them are deleted, or an action that had some is no longer played."""
        return not line.key_count or (
            line.number in self._keyed and self._entries[line.number] >= line.key_count
        )

    def has_edits_to(self, line: Line, record: BakeRecord) -> bool:
        has_insertions = len(self._inserted) > 0 and bool(within(self._inserted, [record.span]).any())
        return line.number in self._edited or has_insertions or line.has_unlisted_deletions


def _heard_frames(line: Line, strip: strips.Strip | None) -> tuple[float, float]:
    first, end = strips.timing_in(line.id_data, strip)[1:3] if strip else (line.frame, math.inf)
    if end == math.inf:  # a file or a Speaker, which nothing trims
        record = bake_record.read(line)
        end = first + (
            stretching.scene_frame(line.id_data, record.span[1] - record.timing.first) if record else 1
        )
    return first, end


def _of_source(line: Line, strip: strips.Strip | None, record: BakeRecord | None) -> State:
    if line.strip_id and not strip:
        return State.GONE
    if strip and not strips.is_audible(strip):
        return State.MUTED
    if not record:
        return State.NEW
    if strip and analysing.has_new_sound(line, strip):
        return State.REPLACED
    if strip and analysing.has_new_transcript(line):
        return State.TRANSCRIPT
    return State.CURRENT if bake_record.place(line, strip) == (record.timing, record.fps) else State.MOVED
