"""Who says what in a scene, and over which frames a face acts."""

from __future__ import annotations

import zlib
from typing import NamedTuple

from bpy.types import Object, Scene

from ....motion import MOTION_VERSION, Span
from ....motion.face import Delivery, Utterance
from ...avatars import Avatar
from ...sequencer import stretching
from ...storage import analysis_cache, bake_record, face_properties, lines
from ...storage.schema import Line

_AFTER_LINES_S = 1.0  # a face goes on so long after a line that lies past the scene's end
_DELIVERIES_KEPT = 1024

_deliveries: dict[tuple[str, ...], Delivery] = {}


class Cast(NamedTuple):
    said: list[Utterance]
    heard: list[Utterance]
    speakers: list[Object]  # the roots of those whom it hears, in the order of `Utterance.speaker`
    spans: list[Span]  # of its own lines


def of(scene: Scene, avatar: Avatar) -> Cast:
    """An avatar that is in several scenes plays the same keyframes in all, so it says the lines of all."""
    own = {line.number: line for each in avatar.root.users_scene for line in _baked(each)}
    own = {number: line for number, line in own.items() if line.avatar == avatar.root}
    others = [line for line in _baked(scene) if line.avatar != avatar.root]
    speakers = list(dict.fromkeys(line.avatar for line in others))
    return Cast(
        [_utterance(line) for line in own.values()],
        [_utterance(line, line.avatar.name) for line in others],
        speakers,
        [record.span for line in own.values() if (record := bake_record.read(line))],
    )


def ends(scene: Scene) -> Span:
    return stretching.keyed_frame(scene, scene.frame_start), stretching.keyed_frame(scene, scene.frame_end)


def frame_range(avatar: Avatar, cast: Cast) -> Span:
    scenes = avatar.root.users_scene
    first, last = min(ends(each)[0] for each in scenes), max(ends(each)[1] for each in scenes)
    for start, end in cast.spans:
        first = min(first, start)
        last = last if end <= last else end + round(_AFTER_LINES_S * stretching.keyed_rate(scenes[0]))
    return first, max(last, first + 2)


def fingerprint(scene: Scene, avatar: Avatar) -> str:
    """Of all that the face's keyframes are made from, but for where things stand."""
    spoken = [
        (
            line.avatar.name,
            analysis_cache.identity(line),
            record.placement,
            record.mouth_settings.lead,
            face_properties.of_line(line),
        )
        for line in _baked(scene)
        if (record := bake_record.read(line))
    ]
    stage = *ends(scene), stretching.keyed_rate(scene)
    return f"{zlib.crc32(ascii((MOTION_VERSION, face_properties.summary(avatar), stage, spoken)).encode()):x}"


def is_out_of_date(scene: Scene, avatar: Avatar) -> bool:
    """Also if the face is switched off and still has keyframes."""
    return avatar.settings.face_baked != (fingerprint(scene, avatar) if avatar.settings.face else "")


def _baked(scene: Scene) -> list[Line]:
    present = set(scene.objects)
    return [line for line in lines.store(scene).lines if line.baked and line.avatar in present]


def _utterance(line: Line, speaker: str = "") -> Utterance:
    if (key := analysis_cache.identity(line)) not in _deliveries:
        if len(_deliveries) >= _DELIVERIES_KEPT:
            del _deliveries[next(iter(_deliveries))]
        _deliveries[key] = Delivery.of(analysis_cache.track(line))
    record = bake_record.read(line)
    assert record
    return Utterance(
        _deliveries[key],
        record.placement,
        record.mouth_settings.lead,
        speaker,
        *face_properties.of_line(line),
    )
