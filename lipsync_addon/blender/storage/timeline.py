"""Which moment of a line's sound plays on which frame."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...motion import Placement, Span


class Timeline(NamedTuple):
    placement: Placement
    fps: float
    lead: float  # seconds by which the mouth is ahead of the sound
    span: Span  # of its keyframes

    def seconds(self, frames: np.ndarray) -> np.ndarray:
        return self.placement.seconds(frames + self.lead * self.fps, self.fps)

    def frames(self, seconds: np.ndarray) -> np.ndarray:
        return self.placement.frames(seconds, self.fps) - self.lead * self.fps

    def heard_seconds(self) -> tuple[float, float]:
        """The part of the sound that its strip's trims leave."""
        first, last = self.placement.seconds(np.array([self.placement.first, self.placement.last]), self.fps)
        return first, last

    def shifted(self, frames: float) -> Timeline:
        old = self.placement
        retiming = tuple((frame + frames, second) for frame, second in old.retiming)
        placement = replace(
            old,
            origin=old.origin + frames,
            first=old.first + frames,
            last=old.last + frames,
            retiming=retiming,
        )
        return self._replace(
            placement=placement, span=(round(self.span[0] + frames), round(self.span[1] + frames))
        )
