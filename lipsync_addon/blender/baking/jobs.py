"""The jobs that operators run. The long ones are generators, and closing one undoes it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np
from bpy.types import Object, Scene

from ... import rigs, steps
from ...motion import Direction
from ...track import Track
from .. import avatars
from ..avatars import Avatar
from ..lines import baked, listening, settings, status, store, takes
from ..lines.baked import Baked
from ..lines.properties import Line
from ..lines.status import State
from ..messages import few, say
from ..sequencer import mixer, strips
from .hand_work import HandKeys, settle_cues
from .rekeying import Job, rekey

_LISTENING = 0.6  # its share of the progress


def bake_track(
    scene: Scene,
    part: Object,
    track: Track,
    strip: strips.Strip | None = None,
    frame: int = 1,
    direction: Direction | None = None,
    mapping: rigs.Mapping | None = None,
    hand_keys: HandKeys = "ASK",
    name: str = "Line",
) -> list[str]:
    """Bake a track as the line of a strip, or else as `name` from `frame`. Returns warnings.

    A direction or a mapping that is given becomes the avatar's.
    """
    avatar = avatars.find(part)
    with store.changing(scene, avatar) as undo:
        if direction:
            undo.callback(settings.set_direction, avatar, settings.direction(avatar))
            settings.set_direction(avatar, direction)
        if mapping is not None:
            undo.callback(settings.set_mapping, avatar, settings.own_mapping(avatar))
            settings.set_mapping(avatar, mapping)
        if strip:
            number = store.for_strip(scene, avatar, strip, undo)
            listening.note_source(store.line(scene, number), strip)
        else:
            number = store.for_file(scene, avatar, name, frame)
        line = store.line(scene, number)
        earlier = line.take
        takes.keep(line, track)
        settle_cues(line, earlier, hand_keys)
        return steps.finish(bake_lines(scene, avatar, [number], hand_keys, undo))


def remove_lines(
    scene: Scene, part: Object, numbers: Sequence[int] | None = None, hand_keys: HandKeys = "KEEP"
) -> list[str]:
    """Remove some of an avatar's lines with their keys, or by default all that we made. Returns warnings."""
    avatar = avatars.find(part)
    with store.changing(scene, avatar) as undo:
        gone = [line.number for line in store.lines(scene, avatar)] if numbers is None else numbers
        job = rekey(scene, avatar, dict.fromkeys(gone), hand_keys, undo, everywhere=numbers is None)
        warnings = steps.finish(job)
        for number in gone:
            store.remove(scene, number)
        return warnings


def due(scene: Scene, avatar: Avatar) -> list[int]:
    """All the avatar's lines, but for those that are up to date and have been edited by hand."""
    found = status.of_lines(scene, avatar)
    return [number for number, line in found.items() if not (line.edited and line.state is State.CURRENT)]


def bake_lines(scene: Scene, avatar: Avatar, numbers: list[int], hand_keys: HandKeys, undo: ExitStack) -> Job:
    """Bring lines up to date, as the last step of `store.changing`. One that is not heard loses its keys."""
    warnings = _unknown_names(avatar)
    numbers = store.with_pieces(scene, avatar, numbers, undo)
    marked, wanted = store.marked_strips(scene), dict[int, Baked | None]()
    how = settings.direction(avatar), status.mapping_print(avatar)
    for done, number in enumerate(numbers):
        line = store.line(scene, number)
        strip = marked.get(line.strip_id, [None])[0]
        if not line.strip_id:
            wanted[number] = Baked(baked.unbounded(line.frame), (), strips.frame_rate(scene), *how)
        elif strip and strips.is_audible(strip):
            earlier, share = line.take, _LISTENING / len(numbers)
            warnings += yield from steps.scaled(listening.listen(line, strip), done * share, share)
            settle_cues(line, earlier, hand_keys)
            timing, fps = strips.timing(strip), strips.frame_rate(strip.id_data)
            line.name, line.frame = strip.name, int(timing.first)
            wanted[number] = Baked(timing, _retiming(line, strip), fps, *how)
        else:
            wanted[number] = None
            warnings.append(say("{}: its strip is muted or deleted, so it has no keys", line.name))
    job = rekey(scene, avatar, wanted, hand_keys, undo)
    return warnings + (yield from steps.scaled(job, _LISTENING, 1 - _LISTENING))


def _unknown_names(avatar: Avatar) -> list[str]:
    """Raises, before any analysis, if nothing could move."""
    mapping = settings.usable_mapping(avatar)
    absent = [*mapping.absent_from(avatar.key_names()), *{mapping.jaw_bone} - {"", *avatar.bone_names()}]
    return [say("The mapping names {}, which {} does not have", few(absent), avatar.name)] if absent else []


def _retiming(line: Line, strip: strips.Strip) -> tuple[tuple[float, float], ...]:
    duration = takes.track(line).duration
    if not strips.is_retimed(strip, duration):
        return ()
    frames, seconds = mixer.heard_seconds(strip, duration)
    return tuple(zip(frames.tolist(), np.round(seconds.astype(float), 4).tolist(), strict=True))
