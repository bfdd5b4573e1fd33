"""How a line was last baked: enough to play it again beside a neighbour, and to see what has changed."""

from __future__ import annotations

import json
import math
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from ...motion import MOTION_VERSION, MouthSettings, Placement, Span
from ..sequencer import stretching, strips
from ..sequencer.strips import Timing
from .schema import Line
from .timeline import Timeline


class MouthActing(NamedTuple):
    """What the face's acting does to a line's mouth."""

    mood: str = ""  # none if the face shows no mood
    mood_strength: float = 1.0
    directions: str = ""  # a hash of those that were given in the panel
    capture: str = ""  # what tells its capture of a real face from another


@dataclass(frozen=True)
class BakeRecord:
    timing: Timing
    retiming: tuple[tuple[float, float], ...]  # (frame, second), measured only for retimed strips
    fps: float
    mouth_settings: MouthSettings
    mapping: str  # a hash
    span: Span = (0, 0)  # the frames of its first and last keyframe
    motion_version: int = MOTION_VERSION
    acting: MouthActing = MouthActing()

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.placement, self.fps, self.mouth_settings.lead, self.span)

    @property
    def placement(self) -> Placement:
        return Placement(self.timing.origin, self.timing.first, self.timing.last, self.retiming)


def place(line: Line, strip: strips.Strip | None) -> tuple[Timing, float]:
    """The timing and the frame rate with which a line would be baked now."""
    timing = strips.timing_in(line.id_data, strip) if strip else unbounded(line.frame)
    rate = strips.frame_rate(strip.id_data if strip else line.id_data)
    return stretching.keyed_timing(line.id_data, timing), rate * stretching.factor(line.id_data)


def unbounded(frame: int) -> Timing:
    """The timing of an imported file, which no strip trims."""
    return Timing(frame, frame, math.inf)


def read(line: Line) -> BakeRecord | None:
    return _parsed(line.baked) if line.baked else None


def write(line: Line, record: BakeRecord | None) -> None:
    line.baked = json.dumps(asdict(record) | {"acting": record.acting._asdict()}) if record else ""


@lru_cache(maxsize=4096)
def _parsed(text: str) -> BakeRecord:
    stored = json.loads(text)
    origin, first, last, retiming_keys = stored["timing"]
    return BakeRecord(
        Timing(origin, first, last, tuple(retiming_keys)),
        tuple(map(tuple, stored["retiming"])),
        stored["fps"],
        MouthSettings(**stored["mouth_settings"]),
        stored["mapping"],
        tuple(stored["span"]),
        stored["motion_version"],
        MouthActing(**stored["acting"]),
    )
