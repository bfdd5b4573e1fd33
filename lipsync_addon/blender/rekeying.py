"""Changing the keys of some lines, and leaving the others, and all hand edits, alone."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import ExitStack
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
from bpy.types import Object, Scene

from .. import motion, rigs
from ..errors import LipSyncError
from ..rigs.curves import face_meshes
from .avatars import Avatar
from .keying import actions, closures, commit, curves, keys, obstacles
from .keying.actions import Channel
from .keying.splice import Change, Span, Spliced, Stretch, merged, splice
from .lines import baked, settings, status, store, takes
from .lines.baked import Baked
from .messages import few, refusal, say

HandKeys = Literal["ASK", "KEEP", "REPLACE"]

_EVERYWHERE = (-(2**31), 2**31)


class HandKeysInTheWay(LipSyncError):
    """The user has to say whether hand-made work is kept or replaced."""


class _Played(NamedTuple):
    number: int
    record: Baked
    poses: motion.Poses


def rekey(
    scene: Scene,
    avatar: Avatar,
    wanted: dict[int, Baked | None],
    hand_keys: HandKeys,
    undo: ExitStack,
    everywhere: bool = False,
) -> Generator[float, None, list[str]]:
    """Key each of these lines as given, or with None take its keys away. Returns warnings.

    With `everywhere`, keys of ours that belong to no line go too. This must be a transaction's last step.
    """
    before = {line.number: record for line in store.lines(scene, avatar) if (record := baked.read(line))}
    played = [_play(scene, number, record) for number, record in wanted.items() if record]
    staying = {number: record for number, record in before.items() if number not in wanted}
    spans = [before[n].span for n in wanted if n in before] + [part.record.span for part in played]
    cleared = [_EVERYWHERE] if everywhere else merged(spans)
    neighbours = [_play(scene, n, record) for n, record in staying.items() if _touches(record.span, cleared)]
    yield 0.2

    warnings, stretches = [], []
    if played or neighbours:
        mapping = usable_mapping(avatar)
        for span in cleared:
            inside = [part for part in played + neighbours if _touches(part.record.span, [span])]
            for group in merged([part.record.span for part in inside]):
                parts = [part for part in inside if _touches(part.record.span, [group])]
                stretches.append(_stretch(scene, avatar, mapping, parts, span, warnings))
                yield 0.4
    channels = list(dict.fromkeys(channel for stretch in stretches for channel in stretch.curves))
    blocked = set()
    if channels:
        free, reasons = obstacles.passable(avatar, face_of(avatar, mapping), channels, list(wanted))
        blocked, warnings = set(channels) - set(free), warnings + reasons

    occupied = merged([record.span for record in before.values()])
    change = Change(stretches, cleared, occupied, list(wanted), list(staying))
    channels = list(dict.fromkeys([*channels, *(channel for channel, _ in actions.keyed(avatar.owners))]))
    spliced = {}
    for done, channel in enumerate(channel for channel in channels if channel not in blocked):
        spliced[channel] = splice(channel, change, hand_keys == "REPLACE")
        yield 0.4 + 0.5 * done / len(channels)
    warnings += _settle_hand_keys(avatar, spliced, hand_keys)
    present = status.count_keys(np.concatenate([keys.NONE, *(s.before for s in spliced.values())]))
    for line in (store.line(scene, part.number) for part in played if hand_keys == "ASK" and not blocked):
        if 0 < present[line.number] < line.key_count:
            raise HandKeysInTheWay(say("Keys of {} were deleted by hand, and would come back", line.name))

    warnings += commit.commit(avatar, spliced, undo)
    _record(scene, avatar, wanted | {part.number: part.record for part in played}, spliced)
    commit.tidy(avatar, spliced)
    for part in played:
        if not part.poses.visemes[:, 1:].any():
            name = store.line(scene, part.number).name
            warnings.append(
                say("{}: the mouth stays at rest: no speech is heard, or the strength is 0", name)
            )
    return list(dict.fromkeys(warnings))


def usable_mapping(avatar: Avatar) -> rigs.Mapping:
    mapping = settings.mapping(avatar)
    if face_meshes(mapping, avatar.key_names()) or mapping.jaw_bone in avatar.bone_names():
        return mapping
    if mapping:
        raise refusal(
            "{} has none of the mapping's keys ({}). Mend it in the Rig panel",
            avatar.name,
            few(mapping.matched),
        )
    raise refusal(
        "{} has no mouth shape keys or jaw bone that we know. Map yours in the Rig panel", avatar.name
    )


def face_of(avatar: Avatar, mapping: rigs.Mapping) -> Object:
    """The object with the most of the mapping's keys: a head rather than its beard."""
    names = avatar.key_names()
    faces = face_meshes(mapping, names)
    if not faces:
        return avatar.root
    return avatar.mesh(
        max(faces, key=lambda mesh: (len(set(mapping.matched) & set(names[mesh])), _size(avatar, mesh)))
    )


def _size(avatar: Avatar, mesh: str) -> int:
    return len(avatar.mesh(mesh).data.vertices)  # type: ignore[union-attr]


def _play(scene: Scene, number: int, record: Baked) -> _Played:
    track = takes.track(store.line(scene, number))
    poses = motion.perform(track, record.placement, record.fps, record.direction)
    if poses.first_frame < 0 <= record.timing.first:
        poses = _from_frame_zero(poses)
    return _Played(number, replace(record, span=(int(poses.frames[0]), int(poses.frames[-1]))), poses)


def _from_frame_zero(poses: motion.Poses) -> motion.Poses:
    """Blender's glTF export shifts an action that has keys before frame 0, away from its sound."""
    skipped = min(-poses.first_frame, len(poses.closed) - 2)
    rows = {name: getattr(poses, name)[skipped:].copy() for name in ("visemes", "shapes", "vowels", "closed")}
    for values in rows.values():
        values[0] = 0
    return replace(poses, first_frame=poses.first_frame + skipped, **rows)


def _touches(span: Span, spans: list[Span]) -> bool:
    return any(span[0] <= last and first <= span[1] for first, last in spans)


def _stretch(
    scene: Scene, avatar: Avatar, mapping: rigs.Mapping, parts: list[_Played], span: Span, warnings: list[str]
) -> Stretch:
    """Lines that touch each other, blended, as far as they lie within `span`."""
    poses = motion.blend([part.poses for part in parts]) if parts[1:] else parts[0].poses
    dense = curves.of_poses(avatar, mapping, poses, parts[0].record.direction)
    if (face := face_of(avatar, mapping)).type == "MESH":
        warnings += closures.hold(scene, face, poses, dense)
    frames = poses.frames
    lines, stepped = np.zeros(len(frames), int), np.zeros(len(frames), bool)
    for number, record, _ in sorted(parts, key=lambda part: part.record.span):
        own = (frames >= record.span[0]) & (frames <= record.span[1])
        own &= (lines == 0) | (frames >= record.timing.first)
        lines[own], stepped[own] = number, record.direction.stepped
    at = (frames >= span[0]) & (frames <= span[1])
    cropped = {channel: curve._replace(values=curve.values[at]) for channel, curve in dense.items()}
    exact = rigs.exact_frames(mapping, poses)
    return Stretch(frames[at], cropped, exact[at], lines[at], stepped[at], (not at[0], not at[-1]))


def _settle_hand_keys(avatar: Avatar, spliced: dict[Channel, Spliced], hand_keys: HandKeys) -> list[str]:
    """Raise if the user has yet to say what becomes of hand-made keys; warn of those that are kept."""
    covering = [c for c, s in spliced.items() if len(s.after) and commit.hides_nla(c, s.rest)]
    contested = {channel: s.contested for channel, s in spliced.items() if len(s.contested)}
    if covering and hand_keys == "ASK":
        template = "{} has NLA strips that move {}, and new keys would cover them"
        raise HandKeysInTheWay(say(template, avatar.name, few(c.name() for c in covering)))
    if hand_keys == "KEEP":
        for channel in covering:
            del spliced[channel]
    if hand_keys == "REPLACE" or not (contested or covering):
        return []
    names = few(channel.name() for channel in (*contested, *covering))
    if hand_keys == "KEEP":
        return [say("Hand-made keys on {} were kept", names)]
    frames = np.concatenate(list(contested.values()))
    template = "{} has hand-made keys on {}, from frame {:g} to {:g}"
    raise HandKeysInTheWay(say(template, avatar.name, names, frames.min(), frames.max()))


def _record(
    scene: Scene, avatar: Avatar, records: dict[int, Baked | None], spliced: dict[Channel, Spliced]
) -> None:
    old = status.count_keys(np.concatenate([keys.NONE, *(s.before for s in spliced.values())]))
    new = status.count_keys(np.concatenate([keys.NONE, *(s.after for s in spliced.values())]))
    for line in store.lines(scene, avatar):
        if line.number in records:
            baked.write(line, records[line.number])
            line.key_count = new[line.number]
        else:
            line.key_count += new[line.number] - old[line.number]
