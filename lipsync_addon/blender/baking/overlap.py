"""From lines to ranges of curves, in which lines that overlap are blended."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from bpy.types import Scene

from ... import motion, rigs
from ...motion import MouthSettings, Performance, Span
from ...motion.face import directed_mouth
from ...notices import Notice
from ..keying.rewrite import CurveRange
from ..spans import merged, touches, within
from ..storage import analysis_cache, line_directions, lines, mouth_properties
from ..storage.bake_record import BakeRecord
from ..targets.rig import Rig
from ..targets.target import Part, Target
from . import opening


class PerformedLine(NamedTuple):
    number: int
    record: BakeRecord  # with its span
    mouth: Performance

    @property
    def speaks(self) -> bool:
        return bool(self.mouth["visemes"][:, 1:].any())


class Blended(NamedTuple):
    curves: CurveRange
    parts: dict[Target, Part]  # which part each of its targets belongs to
    warnings: list[Notice]
    visemes: np.ndarray  # on its frames
    mouth_settings: MouthSettings


def perform(scene: Scene, number: int, record: BakeRecord) -> PerformedLine:
    line = lines.numbered(scene, number)
    own = [each for each in line_directions.of_line(line) if not each.actor]
    track = directed_mouth(analysis_cache.track(line), own, record.acting.mood, record.acting.mood_strength)
    root = line.avatar
    strengths = (
        partial(mouth_properties.over_time, root, "strength") if record.mouth_settings.strength_keys else None
    )
    mouth = motion.perform(track, record.placement, record.fps, record.mouth_settings, strengths)
    # Blender's glTF export shifts an action that has keyframes before frame 0, away from its sound.
    if mouth.first_frame < 0 <= record.timing.first:
        mouth = mouth.starting_on(0)
    return PerformedLine(number, replace(record, span=mouth.span), mouth)


def blended(scene: Scene, rig: Rig, performed: list[PerformedLine], spans: list[Span]) -> Iterator[Blended]:
    """What the lines play within the spans."""
    firsts, lasts = np.array([line.record.span for line in performed]).reshape(-1, 2).T
    for span in spans:
        inside = [performed[index] for index in np.flatnonzero((firsts <= span[1]) & (lasts >= span[0]))]
        for run in merged(line.record.span for line in inside):
            yield _blend(scene, rig, [line for line in inside if touches(line.record.span, [run])], span)


def _blend(scene: Scene, rig: Rig, group: list[PerformedLine], span: Span) -> Blended:
    mouth = motion.blend([line.mouth for line in group]) if len(group) > 1 else group[0].mouth
    first = group[0].record
    mouth, by_part, warnings = opening.solved(scene, rig, mouth, first.mouth_settings, first.fps)
    frames, inside = mouth.frames, within(mouth.frames, [span])
    authors, stepped = _authors(frames, group)
    curves = {
        target: curve._replace(values=curve.values[inside])
        for each in by_part.values()
        for target, curve in each.items()
    }
    exact, cut = rigs.exact_frames(rig.mapping, mouth), (not inside[0], not inside[-1])
    parts = {target: part for part, each in by_part.items() for target in each}
    return Blended(
        CurveRange(frames[inside], curves, exact[inside], authors[inside], stepped[inside], cut),
        parts,
        warnings,
        mouth["visemes"][inside],
        group[0].record.mouth_settings,
    )


def _authors(frames: np.ndarray, group: list[PerformedLine]) -> tuple[np.ndarray, np.ndarray]:
    """The line that each frame belongs to, and whether it is on twos. A line takes over once it is heard."""
    authors, stepped = np.zeros(len(frames), int), np.zeros(len(frames), bool)
    for number, record, _ in sorted(group, key=lambda line: line.record.span):
        own = within(frames, [record.span]) & ((authors == 0) | (frames >= record.timing.first))
        authors[own], stepped[own] = number, record.mouth_settings.stepped
    return authors, stepped
