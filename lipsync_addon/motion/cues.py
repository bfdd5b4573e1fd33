"""Rhubarb cues: from sounds, from curves, and from a list that someone has edited.

Frames here are a track's, of 10 ms each.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from ..edited_cues import EditedCue
from ..track import RATE, Cue
from . import viseme_table
from .segments import SHORTEST_PAUSE, Segments
from .signals import changes, nearest_after, nearest_before, runs

SAME_MOMENT = 0.002  # seconds; Blender keeps times in single precision
SHORTEST_WIDE = 9  # frames; the jaw has no time to open wide for a shorter vowel
SHORTEST_SCHWA = 5  # frames; a shorter one would only be a flicker
SHORTEST_L = 11  # frames; a shorter l does not show the tongue
SHORTEST_NARROW = 12  # frames; shorter consonants between open vowels do not bring the teeth together
SHORTEST_CUE = 4  # frames, for cues read from curves
AT_REST = 0.08  # a mouth with less weight than this is shut

_AnyCue = TypeVar("_AnyCue", bound=EditedCue)
_HISSED = viseme_table.among("s", "z", "ts", "sh", "zh", "ch", "jh")


def gap_free(cues: Iterable[_AnyCue], duration: float) -> tuple[_AnyCue | Cue, ...]:
    """The cues in order from 0 to at least `duration`. A later cue cuts an earlier one; gaps are rest."""
    ordered = sorted((cue for cue in cues if cue.end > max(cue.start, 0)), key=lambda cue: cue.start)
    duration = max([duration, *(cue.end for cue in ordered[-1:])])
    result: list[Any] = []
    reached = 0.0
    for index, cue in enumerate(ordered):
        start, end = cue.start, cue.end
        following = ordered[index + 1].start if index + 1 < len(ordered) else duration
        if start - reached > SAME_MOMENT:
            result.append(Cue(reached, start, "X"))
            reached = start
        if following - end <= SAME_MOMENT:
            end = following
        if end > reached:
            result.append(cue._replace(start=reached, end=end))
            reached = end
    if reached < duration or not result:
        result.append(Cue(reached, duration, "X"))
    return tuple(result)


def of_sounds(line: Segments, duration: float) -> tuple[Cue, ...]:
    """As few changes of shape as still show every sound that a viewer would look for."""
    shapes, lengths = viseme_table.SHAPE[line.entries], line.lengths
    shapes[(shapes == "D") & (lengths < SHORTEST_WIDE)] = "C"
    shapes[(line.entries == viseme_table.NUMBER["ah"]) & (lengths < SHORTEST_SCHWA)] = viseme_table.LEANS
    shapes[(line.entries == viseme_table.NUMBER["l"]) & (lengths >= SHORTEST_L)] = "H"

    hissed = _HISSED[line.entries]
    shapes[hissed & (shapes[nearest_after(~hissed & (shapes != viseme_table.LEANS))] == "F")] = "F"

    own = shapes != viseme_table.LEANS
    previous, following = nearest_before(own), nearest_after(own)
    before, after = shapes[previous], shapes[following]
    brief = line.starts[following] - line.ends[previous] < SHORTEST_NARROW
    breathed = (line.entries == viseme_table.NUMBER["hh"]) & (following == np.arange(len(own)) + 1)
    choices = (
        (own, shapes),
        ((after == "E") | (after == "F"), after),  # rounding starts early
        (breathed & ((after == "C") | (after == "D")), after),
        ((before == "B") | (after == "B") | ~brief, "B"),
        (after == "C", after),
        ((before == "C") | (before == "E") | (before == "F"), before),
    )
    chosen = np.select([when for when, _ in choices], [shape for _, shape in choices], "B")
    return _cues(chosen[lengths > 0], line.starts[lengths > 0], duration)


def of_weights(weights: np.ndarray, shapes: Sequence[str], duration: float) -> tuple[Cue, ...]:
    """The strongest shape on each frame. `shapes` names each column's. A brief shutting is a closure."""
    names = np.array(sorted(set(shapes)))
    strengths = weights @ (np.array(shapes)[:, None] == names).astype(np.float32)
    shut = strengths.sum(axis=1) < AT_REST
    shown = np.where(shut, "X", names[strengths.argmax(axis=1)])
    for first, last in zip(*runs(shut), strict=True):
        if first > 0 and last < len(shut) - 1 and last - first < SHORTEST_PAUSE:
            shown[first : last + 1] = "A"
    starts = changes(shown)
    lengths = np.diff(starts, append=len(shown))
    # A shape that the mouth only passes through is no cue.
    kept = (lengths >= SHORTEST_CUE) | (shown[starts] == "A") | (shown[starts] == "X")
    return _cues(shown[starts][nearest_after(kept)], starts, duration)


def _cues(shapes: np.ndarray, frames: np.ndarray, duration: float) -> tuple[Cue, ...]:
    firsts = changes(shapes)
    starts = (frames[firsts] / RATE).tolist()
    return tuple(map(Cue, starts, [*starts[1:], duration], shapes[firsts].tolist()))
