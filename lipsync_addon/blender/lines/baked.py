"""How a line was last baked: enough to play it again beside a neighbour, and to see what has changed."""

from __future__ import annotations

import json
import math
from dataclasses import asdict, dataclass

from ...motion import Direction, Placement
from ..sequencer.strips import Timing
from .properties import Line


@dataclass(frozen=True)
class Baked:
    timing: Timing
    retiming: tuple[tuple[float, float], ...]  # (frame, second), measured only for retimed strips
    fps: float
    direction: Direction
    mapping: str  # a checksum
    span: tuple[int, int] = (0, 0)  # the frames of its first and last key

    @property
    def placement(self) -> Placement:
        return Placement(self.timing.origin, self.timing.first, self.timing.last, self.retiming)


def unbounded(frame: int) -> Timing:
    """The timing of an imported file, which no strip trims."""
    return Timing(frame, frame, math.inf)


def read(line: Line) -> Baked | None:
    if not line.baked:
        return None
    stored = json.loads(line.baked)
    origin, first, last, retiming_keys = stored["timing"]
    return Baked(
        Timing(origin, first, last, tuple(retiming_keys)),
        tuple(map(tuple, stored["retiming"])),
        stored["fps"],
        Direction(**stored["direction"]),
        stored["mapping"],
        tuple(stored["span"]),
    )


def write(line: Line, baked: Baked | None) -> None:
    line.baked = json.dumps(asdict(baked)) if baked else ""
