"""A line as a gap-free series of viseme table entries, timed as the mouth shows them.

Its frames are a track's, of 10 ms each.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..edited_cues import EditedCue, in_full
from ..track import RATE, Phone
from .signals import changes
from .viseme_table import GLIDE, NUMBER

LEAD = 3  # frames by which the mouth is ahead of the sound
SHORTEST_PAUSE = 18  # frames; the mouth stays as it is through a shorter silence
SHORTEST_GLIDE = 13  # frames; a shorter diphthong shows only its first vowel

# The entry that shows each viseme when an animator asks for it.
VISEME_ENTRIES = {
    "sil": "X",
    "PP": "A",
    "FF": "G",
    "TH": "th",
    "DD": "t",
    "kk": "k",
    "CH": "ch",
    "SS": "s",
    "nn": "n",
    "RR": "r",
    "aa": "aa",
    "E": "eh",
    "I": "iy",
    "O": "ao",
    "U": "uw",
}


class Segments(NamedTuple):
    entries: np.ndarray  # numbers in the viseme table
    starts: np.ndarray  # frames
    ends: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return self.ends - self.starts

    @property
    def rows(self) -> int:
        return int(self.ends[-1])

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Each segment's value on each of its frames."""
        return np.repeat(values, self.lengths, axis=0)


def of_phones(phones: Sequence[Phone], frames: int) -> Segments:
    entries = np.array([NUMBER[phone.name] for phone in phones] or [NUMBER["sil"]])
    heard = np.rint(np.array([phone.start for phone in phones] or [0]) * RATE).astype(np.intp)
    firsts = changes(entries)
    entries, heard = entries[firsts], heard[firsts]
    # A sound at the very start has no room for the whole lead.
    line = _timed(entries, np.maximum(heard - LEAD, (heard + 1) // 2), frames)
    brief = (entries == NUMBER["sil"]) & (line.lengths < SHORTEST_PAUSE)
    entries[1:-1][brief[1:-1]] = NUMBER["breath"]
    return _with_glides(line)


def of_cues(cues: Sequence[EditedCue], frames: int) -> Segments:
    """Cues get no lead: they say when a shape is seen, not when a sound is heard."""
    entries = np.array([NUMBER[VISEME_ENTRIES.get(cue.viseme, cue.shape)] for cue in map(in_full, cues)])
    starts = np.rint(np.array([cue.start for cue in cues]) * RATE).astype(np.intp)
    firsts = changes(entries)
    return _timed(entries[firsts], starts[firsts], frames)


def _timed(entries: np.ndarray, starts: np.ndarray, frames: int) -> Segments:
    starts = np.minimum(starts, frames)
    starts[0] = 0
    return Segments(entries, starts, np.append(starts[1:], frames))


def _with_glides(line: Segments) -> Segments:
    """Give the last third of each long diphthong to the vowel that it ends on."""
    long = np.flatnonzero((GLIDE[line.entries] >= 0) & (line.lengths >= SHORTEST_GLIDE))
    entries = np.insert(line.entries, long + 1, GLIDE[line.entries[long]])
    starts = np.insert(line.starts, long + 1, line.ends[long] - line.lengths[long] // 3)
    return _timed(entries, starts, line.rows)
