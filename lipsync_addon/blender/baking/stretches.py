"""From lines to stretches of curves, in which lines that touch are blended."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from bpy.types import Scene

from ... import motion, rigs
from ..avatars import Avatar
from ..keying import closures, curves
from ..keying.splice import Span, Stretch, merged
from ..lines import settings, store, takes
from ..lines.baked import Baked


class Played(NamedTuple):
    number: int
    record: Baked  # with its span
    poses: motion.Poses


def play(scene: Scene, number: int, record: Baked) -> Played:
    track = takes.track(store.line(scene, number))
    poses = motion.perform(track, record.placement, record.fps, record.direction)
    if poses.first_frame < 0 <= record.timing.first:
        poses = _from_frame_zero(poses)
    return Played(number, replace(record, span=(int(poses.frames[0]), int(poses.frames[-1]))), poses)


def within(
    scene: Scene, avatar: Avatar, lines: list[Played], spans: list[Span]
) -> Iterator[tuple[Stretch, list[str]]]:
    """What the lines play within the spans, each stretch with its warnings."""
    for span in spans:
        inside = [line for line in lines if touches(line.record.span, [span])]
        for group in merged([line.record.span for line in inside]):
            yield _stretch(
                scene, avatar, [line for line in inside if touches(line.record.span, [group])], span
            )


def touches(span: Span, spans: list[Span]) -> bool:
    return any(span[0] <= last and first <= span[1] for first, last in spans)


def _from_frame_zero(poses: motion.Poses) -> motion.Poses:
    """Blender's glTF export shifts an action that has keys before frame 0, away from its sound."""
    skipped = min(-poses.first_frame, len(poses.closed) - 2)
    rows = {name: getattr(poses, name)[skipped:].copy() for name in ("visemes", "shapes", "vowels", "closed")}
    for values in rows.values():
        values[0] = 0
    return replace(poses, first_frame=poses.first_frame + skipped, **rows)


def _stretch(scene: Scene, avatar: Avatar, group: list[Played], span: Span) -> tuple[Stretch, list[str]]:
    mapping = settings.usable_mapping(avatar)
    poses = motion.blend([line.poses for line in group]) if group[1:] else group[0].poses
    dense, face = curves.of_poses(avatar, mapping, poses, group[0].record.direction), avatar.face(mapping)
    warnings = closures.hold(scene, face, poses, dense) if face else []

    frames = poses.frames
    numbers, stepped = np.zeros(len(frames), int), np.zeros(len(frames), bool)
    for number, record, _ in sorted(group, key=lambda line: line.record.span):
        own = (frames >= record.span[0]) & (frames <= record.span[1])
        own &= (numbers == 0) | (frames >= record.timing.first)
        numbers[own], stepped[own] = number, record.direction.stepped
    at = (frames >= span[0]) & (frames <= span[1])
    cropped = {channel: curve._replace(values=curve.values[at]) for channel, curve in dense.items()}
    exact, cut = rigs.exact_frames(mapping, poses), (not at[0], not at[-1])
    return Stretch(frames[at], cropped, exact[at], numbers[at], stepped[at], cut), warnings
