"""A line's cues as the animator sees and edits them: on scene frames."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Scene

from .. import edited_cues
from ..edited_cues import EditedCue
from ..errors import refusal
from ..motion.tracks import VISEME_SHAPES
from ..track import RATE, Cue
from .avatars import Avatar
from .sequencer import stretching
from .storage import analysis_cache, bake_record, lines
from .storage.bake_record import BakeRecord
from .storage.schema import Line

# The shape in a file for a viseme that an animator chose. Rhubarb itself gives H to l and n, and B to th.
_SHAPE_OF_VISEME = VISEME_SHAPES | {"TH": "B", "nn": "H"}
_SAME_AS_THEIR_SHAPES = ("sil", "PP", "FF", "aa", "E", "O", "U")


@dataclass(frozen=True)
class CueList:
    """Each edit returns new cues, which again run from 0 to the end with no gaps."""

    line: Line
    record: BakeRecord
    cues: tuple[EditedCue, ...]

    def frame(self, index: int) -> float:
        return float(self.record.placement.frames(np.array([self.cues[index].start]), self.record.fps)[0])

    def index_at(self, frame: float) -> int:
        """The cue that plays on a frame. One that starts nearest to it counts."""
        return max(bisect_right(self.cues, self._second(frame + 0.49), key=lambda cue: cue.start) - 1, 0)

    def changed(self, index: int, **fields: Any) -> list[EditedCue]:
        """`fields` are a shape, a viseme or an amount."""
        return [*self.cues[:index], _changed(self.cues[index], **fields), *self.cues[index + 1 :]]

    def moved(self, index: int, frames: float) -> list[EditedCue]:
        """A cue's start moves, as far as leaves it and the cue before it a moment."""
        if index == 0:
            raise refusal("first-cue-fixed", "The first cue starts with the line. Add a cue instead")
        before, cue = self.cues[index - 1 : index + 1]
        start = self._second(self.frame(index) + frames)
        start = round(min(max(start, before.start + 1 / RATE), cue.end - 1 / RATE), 2)
        pair = before._replace(end=start), cue._replace(start=start)
        return [*self.cues[: index - 1], *pair, *self.cues[index + 1 :]]

    def added(self, frame: float, **fields: Any) -> list[EditedCue]:
        """The new cue lasts until the next one."""
        start = self._second(frame)
        if not 0 <= start < self.cues[-1].end:
            raise refusal(
                "playhead-outside",
                "The playhead is outside {line}. Move it to where the cue is to start",
                line=self.line.name,
            )
        index = bisect_right(self.cues, start, key=lambda cue: cue.start) - 1
        cue = self.cues[index]
        head = [cue._replace(end=start)] if start > cue.start else []
        new = _changed(Cue(start, cue.end, cue.shape), **fields)
        return [*self.cues[:index], *head, new, *self.cues[index + 1 :]]

    def deleted(self, index: int) -> list[EditedCue]:
        """The cue before it lasts longer. The first one becomes rest."""
        if index == 0:
            return self.changed(0, shape="X")
        longer = self.cues[index - 1]._replace(end=self.cues[index].end)
        return [*self.cues[: index - 1], longer, *self.cues[index + 1 :]]

    def _second(self, frame: float) -> float:
        return round(float(self.record.placement.seconds(np.array([frame]), self.record.fps)[0]), 2)


def has_size(cue: EditedCue) -> bool:
    """Lips that are shut are no more so for a larger amount."""
    return cue.shape not in ("X", "A")


def _changed(cue: EditedCue, shape: str = "", viseme: str = "", amount: float | None = None) -> EditedCue:
    new = edited_cues.in_full(cue)
    if viseme:
        new = new._replace(
            shape=_SHAPE_OF_VISEME[viseme], viseme="" if viseme in _SAME_AS_THEIR_SHAPES else viseme
        )
    elif shape:
        new = new._replace(shape=shape, viseme="")
    amount = new.amount if amount is None else round(amount, 2)
    return edited_cues.of_fields(*new._replace(amount=amount if has_size(new) else 1.0))


def of_line(line: Line) -> CueList | None:
    record = bake_record.read(line)
    return CueList(line, record, analysis_cache.cues(line)) if record else None


def at_playhead(scene: Scene, avatar: Avatar) -> CueList | None:
    """The cues of the baked line under the playhead, or else of the chosen line."""
    candidates = filter(None, (lines.chosen(scene, avatar), *lines.of_avatar(scene, avatar)))
    records = [(line, record) for line in candidates if (record := bake_record.read(line))]
    frame = stretching.playhead(scene)
    near = [(line, record) for line, record in records if record.span[0] <= frame <= record.span[1]]
    heard = [(line, record) for line, record in near if record.timing.first <= frame < record.timing.last]
    for line, record in heard or near or records:
        return CueList(line, record, analysis_cache.cues(line))
    return None
