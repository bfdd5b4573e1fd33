"""A line as a gap-free series of viseme table entries, timed as the mouth shows them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..track import RATE, Cue, Phone
from .signals import changes
from .viseme_table import GLIDE, NUMBER

LEAD = 3  # rows by which the mouth is ahead of the sound
SHORTEST_PAUSE = 18  # rows; the mouth stays as it is through a shorter silence
SHORTEST_GLIDE = 13  # rows; a shorter diphthong shows only its first vowel


class Segments(NamedTuple):
    entries: np.ndarray  # numbers in the viseme table
    starts: np.ndarray  # rows
    ends: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return self.ends - self.starts

    @property
    def rows(self) -> int:
        return int(self.ends[-1])

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Each segment's value on each of its rows."""
        return np.repeat(values, self.lengths, axis=0)


def of_phones(phones: Sequence[Phone], rows: int) -> Segments:
    entries = np.array([NUMBER[phone.name] for phone in phones] or [NUMBER["sil"]])
    heard = np.rint(np.array([phone.start for phone in phones] or [0]) * RATE).astype(np.intp)
    firsts = changes(entries)
    entries, heard = entries[firsts], heard[firsts]
    # A sound at the very start has no room for the whole lead.
    line = _timed(entries, np.maximum(heard - LEAD, (heard + 1) // 2), rows)
    brief = (entries == NUMBER["sil"]) & (line.lengths < SHORTEST_PAUSE)
    entries[1:-1][brief[1:-1]] = NUMBER["breath"]
    return _with_glides(line)


def of_cues(cues: Sequence[Cue], rows: int) -> Segments:
    """Cues get no lead: they say when a shape is seen, not when a sound is heard."""
    entries = np.array([NUMBER[cue.shape] for cue in cues])
    starts = np.rint(np.array([cue.start for cue in cues]) * RATE).astype(np.intp)
    firsts = changes(entries)
    return _timed(entries[firsts], starts[firsts], rows)


def _timed(entries: np.ndarray, starts: np.ndarray, rows: int) -> Segments:
    starts = np.minimum(starts, rows)
    starts[0] = 0
    return Segments(entries, starts, np.append(starts[1:], rows))


def _with_glides(line: Segments) -> Segments:
    """Give the last third of each long diphthong to the vowel that it ends on."""
    long = np.flatnonzero((GLIDE[line.entries] >= 0) & (line.lengths >= SHORTEST_GLIDE))
    entries = np.insert(line.entries, long + 1, GLIDE[line.entries[long]])
    starts = np.insert(line.starts, long + 1, line.ends[long] - line.lengths[long] // 3)
    return _timed(entries, starts, line.rows)
