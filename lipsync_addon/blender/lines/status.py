"""Whether each line's keys still show what is heard, and whether someone has edited them."""

from __future__ import annotations

import zlib
from enum import Enum
from typing import NamedTuple

import numpy as np
from bpy.types import Scene

from ..avatars import Avatar
from ..keying import actions, keys
from ..keying.curves import face_channels
from ..sequencer import strips
from . import baked, listening, settings, store
from .properties import Line


class State(Enum):
    """The values are shown to the user."""

    CURRENT = "Up to date"
    NEW = "Not baked yet"
    MOVED = "Out of date: moved or cut"
    REPLACED = "Out of date: the sound has changed"
    TRANSCRIPT = "Out of date: the transcript has changed"
    SETTINGS = "Out of date: the settings have changed"
    MUTED = "Its strip is muted"
    GONE = "Its strip was deleted"


class Status(NamedTuple):
    name: str
    frame: float
    state: State
    edited: bool  # its curves, by hand
    needs_baking: bool


def of_lines(scene: Scene, avatar: Avatar) -> dict[int, Status]:
    """The status of each of the avatar's lines, by its number."""
    marked, lines = store.marked_strips(scene), store.lines(scene, avatar)
    mouth = _mouth_keys(avatar)
    counts, touched = keys.count([mouth]), mouth[~keys.untouched(mouth)]
    direction, mapping = settings.direction(avatar), mapping_print(avatar)
    result = {}
    for line in lines:
        family, record = marked.get(line.strip_id, []), baked.read(line)
        strip = family[0] if family else None
        if line.key_count and not counts[line.number]:
            record = None  # the animator has deleted its curves
        state = _of_source(scene, line, strip, record)
        if record and state is State.CURRENT and (record.direction, record.mapping) != (direction, mapping):
            state = State.SETTINGS
        inserted = (keys.lines(touched) == 0) & keys.within(touched, [record.span] if record else [])
        edited = counts[line.number] != line.key_count or (keys.lines(touched) == line.number).any()
        name, frame = (strip.name, strips.timing(strip).first) if strip else (line.name, line.frame)
        due = bool(record) if state in (State.MUTED, State.GONE) else state is not State.CURRENT
        result[line.number] = Status(name, frame, state, bool(record and (edited or inserted.any())), due)
    return result


def mapping_print(avatar: Avatar) -> str:
    """A checksum that is the same for a detected mapping and for its copy in the editor."""
    mapping = settings.mapping(avatar)
    forms = (mapping.viseme_rows, mapping.shape_rows, [("", mapping.jaw_bone, mapping.jaw_degrees)])
    rows = [sorted((name, key, f"{weight:.3f}") for name, key, weight in form) for form in forms]
    return f"{zlib.crc32(ascii(rows).encode()):x}"


def _mouth_keys(avatar: Avatar) -> keys.Keys:
    """The keys on our curves, and on those of the face's visemes that only the animator has used."""
    channels = {channel for channel, _ in actions.keyed(avatar.owners)}
    channels.update(face_channels(avatar, settings.mapping(avatar)).values())
    return np.concatenate([keys.NONE, *(keys.read(c.curve(), stamps_only=True) for c in channels)])


def _of_source(scene: Scene, line: Line, strip: strips.Strip | None, record: baked.Baked | None) -> State:
    if line.strip_id and not strip:
        return State.GONE
    if strip and not strips.is_audible(strip):
        return State.MUTED
    if not record:
        return State.NEW
    if strip and listening.has_new_sound(line, strip):
        return State.REPLACED
    if strip and listening.has_new_transcript(line):
        return State.TRANSCRIPT
    timing = strips.timing(strip) if strip else baked.unbounded(line.frame)
    fps = strips.frame_rate(strip.id_data if strip else scene)
    return State.CURRENT if (timing, fps) == (record.timing, record.fps) else State.MOVED
