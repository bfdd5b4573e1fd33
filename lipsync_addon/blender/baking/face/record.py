"""What a face was keyed from. Comparing it with the scene tells which frames are out of date."""

from __future__ import annotations

import json
import math
import zlib
from functools import cache, lru_cache
from typing import NamedTuple

from bpy.types import Object, Scene

from ....motion import MOTION_VERSION, Placement, Span
from ....motion.face import REACH_S
from ...animation import keyframes
from ...avatars import Avatar
from ...hashes import named_hash
from ...keying.hand_edits import edits
from ...sequencer import stretching
from ...spans import ALL_FRAMES, merged
from ...storage import captures, face_properties, settings
from ...storage.timeline import Timeline
from ...targets import kinds
from ...targets.bones import additive_rotation
from . import look_targets, movement
from .dialogue import Dialogue, Turn
from .layers import LAYERS

_AFTER_LINES_S = 1.0  # a face goes on so long after a line that lies past the scene's end


class Heard(NamedTuple):
    """A line that the character says or hears."""

    timeline: Timeline
    content: str  # a hash of all else that it does to this face


class FaceRecord(NamedTuple):
    span: Span  # the frames that are keyed
    fps: float
    settings: str  # a hash of what counts on every frame
    lines: dict[int, Heard]  # by number, in the order of time
    curves: str  # a hash of which F-curves play
    motion_version: int = MOTION_VERSION


def read(avatar: Avatar) -> FaceRecord | None:
    """None while the face has no keyframes."""
    return _parsed(avatar.settings.face_baked) if avatar.settings.face_baked else None


def as_text(record: FaceRecord) -> str:
    lines = [
        {"number": n, "content": content} | timeline._asdict() | {"placement": vars(timeline.placement)}
        for n, (timeline, content) in record.lines.items()
    ]
    return json.dumps(record._asdict() | {"lines": lines})


def wanted(scene: Scene, avatar: Avatar, dialogue: Dialogue, last: FaceRecord | None) -> FaceRecord:
    """The record that a bake would leave now."""
    fps, moves = stretching.keyed_rate(scene), cache(lambda thing: thing and movement.hash_of(thing))
    made_from = named_hash(
        acting=face_properties.summary(avatar),
        fps=fps,
        mapping=settings.mapping_hash(settings.mapping(avatar)),
        rest_frames=ends(scene) if avatar.settings.face_from_rest else None,
        body=moves(avatar.root),
        targets=[(frame, moves(target)) for frame, target in look_targets.usual_targets(scene, avatar)],
    )

    def heard(turn: Turn) -> Heard:
        line, record, speaker = turn
        partner: Object | None = dialogue.addressees[line.number] if speaker == avatar.root else speaker
        content = named_hash(
            is_own=speaker == avatar.root,
            analysis=line.analysis,
            cues=line.cues,
            word_starts=line.word_starts,
            capture=captures.identity(line),
            mood=record.acting.mood,
            mood_strength=record.acting.mood_strength,
            own_mood=face_properties.of_line(line),
            seed=line.seed,
            directions=line.directions,
            asked=len(own := dialogue.directions_in(turn)),
            partner=moves(partner) if avatar.settings.look_at == "speaker" else None,
            looked_at=list(map(moves, dialogue.looked_at_in(turn))) if own else None,
        )
        return Heard(record.timeline, content)

    lines = {turn.line.number: heard(turn) for turn in dialogue.turns}
    return FaceRecord(_frame_range(avatar, dialogue, fps, last), fps, made_from, lines, curves_hash(avatar))


def is_out_of_date(scene: Scene, avatar: Avatar) -> bool:
    """Also if the face is switched off and still has keyframes."""
    last = read(avatar)
    if not (last and avatar.settings.face):
        return bool(last or avatar.settings.face)
    return bool(changed_frames(last, wanted(scene, avatar, Dialogue(scene, avatar), last)))


def changed_frames(last: FaceRecord, now: FaceRecord, also: frozenset[int] = frozenset()) -> list[Span]:
    """The frames on which the face may differ. `also` are lines that count as changed."""
    if (last.settings, last.curves) != (now.settings, now.curves):
        return [ALL_FRAMES]
    changed = {n for n in last.lines | now.lines if n in also or last.lines.get(n) != now.lines.get(n)}
    spans = [span for each in (last, now) for span in _swayed_by(changed, each)]
    spans += [(ALL_FRAMES[0], last.span[0])] if now.span[0] < last.span[0] else []
    spans += [(last.span[1], ALL_FRAMES[1])] if now.span[1] > last.span[1] else []
    reach = math.ceil(REACH_S * now.fps)
    return merged((first - reach, last + reach) for first, last in spans)


def curves_hash(avatar: Avatar) -> str:
    """It changes when an action or an empty is lost, and with the animator's keyframes among ours."""
    counts = dict.fromkeys(LAYERS, 0)
    inserted = 0
    for target, listing in edits.listings(kinds.owners_of(avatar)).items():
        if listing.layer in LAYERS and (fcurve := target.fcurve()) and len(listing.entries):
            counts[listing.layer] += bool(fcurve.keyframe_points) and not additive_rotation.is_idle(
                target.owner
            )
            if len(fcurve.keyframe_points) > len(listing.entries):
                found = keyframes.read(fcurve, keyframes.MAIN_FIELDS)
                inserted += zlib.crc32(found["co"][found["type"] != keyframes.GENERATED].tobytes())
    return named_hash(inserted=inserted, **{layer.value: count for layer, count in counts.items()})


def ends(scene: Scene) -> Span:
    return stretching.keyed_frame(scene, scene.frame_start), stretching.keyed_frame(scene, scene.frame_end)


def _frame_range(avatar: Avatar, dialogue: Dialogue, fps: float, last: FaceRecord | None) -> Span:
    """It never shrinks, since a scene's range is often narrowed for a test render."""
    spans = [ends(scene) for scene in avatar.root.users_scene]
    scenes_end = max(end for _, end in spans)
    for first, end in (turn.record.span for turn in dialogue.turns):
        spans.append((first, end + round(_AFTER_LINES_S * fps) * (end > scenes_end)))
    spans += [last.span] if last and last.fps == fps else []
    first = min(first for first, _ in spans)
    return first, max(first + 2, *(end for _, end in spans))


def _swayed_by(numbers: set[int], record: FaceRecord) -> list[Span]:
    """A line decides what is looked at until the next one starts, and the first one from the beginning."""
    spans = [heard.timeline.span for heard in record.lines.values()]
    next_starts = [*(first for first, _ in spans[1:]), ALL_FRAMES[1]]
    return [
        (spans[index][0] if index else ALL_FRAMES[0], max(spans[index][1], next_starts[index]))
        for index, number in enumerate(record.lines)
        if number in numbers
    ]


@lru_cache(maxsize=16)
def _parsed(text: str) -> FaceRecord:
    stored, lines = json.loads(text), {}
    for line in stored["lines"]:
        placement = Placement(
            **line["placement"] | {"retiming": tuple(map(tuple, line["placement"]["retiming"]))}
        )
        timeline = Timeline(placement, line["fps"], line["lead"], tuple(line["span"]))
        lines[line["number"]] = Heard(timeline, line["content"])
    return FaceRecord(**stored | {"span": tuple(stored["span"]), "lines": lines})
