"""The cues of a list that an animator edits. They can say more than Rhubarb's nine shapes."""

from __future__ import annotations

from typing import NamedTuple

from .analysis import Cue

LARGEST_AMOUNT = 2.0


class VisemeCue(NamedTuple):
    """A cue with a viseme or an amount of its own. Files, which have neither, get its `shape`."""

    start: float
    end: float
    shape: str
    viseme: str = ""  # without one, it shows its shape
    amount: float = 1.0  # 1 is the size of ordinary speech


EditedCue = Cue | VisemeCue


def of_fields(start: float, end: float, shape: str, viseme: str = "", amount: float = 1.0) -> EditedCue:
    """A plain `Cue` where that says it all, so that it equals the same cue unedited."""
    return VisemeCue(start, end, shape, viseme, amount) if viseme or amount != 1 else Cue(start, end, shape)


def in_full(cue: EditedCue) -> VisemeCue:
    return VisemeCue(*cue)


def plain(cue: EditedCue) -> Cue:
    return Cue(cue.start, cue.end, cue.shape)
