"""The natural style: from a series of sounds to overlapping curves, 100 frames a second.

Their visemes are laid end to end and smoothed, so that short sounds fall short of their pose, as in speech.
Rests, bites and closures must be reached however short they are, so they are laid over the result.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..track import VOWELS
from . import viseme_table
from .segments import Segments
from .signals import away_from, changes, nearest_after, nearest_before, runs, smooth

OVERLAP = 4  # frames by which a sound reaches into each neighbour
VOWEL_OVERLAP = 3
ROUNDING_CARRY = 0.5  # consonants show at least this share of a rounded vowel that follows
LIP_TRAVEL = 7  # frames that the lips take to meet or to part
BURST = 5  # the last frames of a p or b, at most, in which the lips are already parting
# A mouth comes to rest more slowly than it starts. The frames that each takes, and reaches into a pause:
SETTLING, SETTLING_DELAY, WAKING, WAKING_LEAD = 14, 12, 9, 6
WIDEST_VOWEL = 0.95

_PLOSIVE = viseme_table.among("p", "b")
_ROUNDED = np.isin(viseme_table.SHAPE, ("E", "F")) & ~viseme_table.among("er")


class Curves(NamedTuple):
    visemes: np.ndarray
    vowels: np.ndarray
    tongue: np.ndarray


def curves(line: Segments) -> Curves:
    carried = _carried_vowels(line)
    awake, unbitten, parted = _awake(line), _apart(line, "G"), _apart(line, "A")

    visemes = smooth(line.spread(_targets(line, carried)), OVERLAP)
    visemes *= (awake * unbitten * parted)[:, None]
    visemes[:, viseme_table.SIL] = (1 - awake) * unbitten * parted
    visemes[:, viseme_table.FF] += viseme_table.BITE * (1 - unbitten) * parted
    visemes[:, viseme_table.PP] = viseme_table.PRESS * (1 - parted)

    opening = smooth(line.spread(viseme_table.OPENING[line.entries]), VOWEL_OVERLAP)
    vowels = _vowel_shares(line, carried)
    # Five vowels have no shape for rest but zero, so they reach it sooner.
    vowels *= (np.minimum(opening, WIDEST_VOWEL) * awake**1.5 * parted)[:, None]

    tongue = smooth(line.spread(viseme_table.TONGUE[line.entries]), 1)
    return Curves(np.minimum(visemes, 1, out=visemes), vowels, tongue)


def _carried_vowels(line: Segments) -> np.ndarray:
    """The vowel under each segment: the next in its phrase, else the last, else a neutral one."""
    vowel = viseme_table.VOWEL[line.entries] >= 0
    stop = vowel | (viseme_table.SHAPE[line.entries] == "X")
    following, previous = nearest_after(stop), nearest_before(stop)
    source = np.where(vowel[following], following, previous)
    return np.where(vowel[source], line.entries[source], viseme_table.NUMBER["ah"])


def _targets(line: Segments, carried: np.ndarray) -> np.ndarray:
    """Each segment's visemes: its own, and the vowel that shows through."""
    carry = viseme_table.CARRY[line.entries]
    early = np.where(_ROUNDED[carried] & (viseme_table.VOWEL[line.entries] < 0), ROUNDING_CARRY - carry, 0)
    early = np.maximum(early, 0, dtype=np.float32)[:, None]
    return viseme_table.WEIGHTS[line.entries] * (1 - early) + viseme_table.WEIGHTS[carried] * (
        carry[:, None] + early
    )


def _awake(line: Segments) -> np.ndarray:
    """0 in the heart of each pause. The mouth sinks to rest more slowly than it starts."""
    pauses = np.flatnonzero(viseme_table.SHAPE[line.entries] == "X")
    starts, ends, third = line.starts[pauses], line.ends[pauses], line.lengths[pauses] // 3
    quarter = third * 3 // 4
    first = np.where(starts == 0, 0, starts + np.minimum(quarter, SETTLING_DELAY))
    last = np.where(ends == line.rows, ends, ends - 1 - np.minimum(quarter, WAKING_LEAD))
    return away_from(first, np.maximum(first, last), line.rows, SETTLING, WAKING)


def _apart(line: Segments, shape: str) -> np.ndarray:
    """0 while the lower lip touches, in each run of sounds with this shape."""
    firsts, lasts = runs(viseme_table.SHAPE[line.entries] == shape)
    starts, ends, lengths = line.starts[firsts], line.ends[lasts], line.lengths[lasts]
    first = np.minimum(starts + np.minimum((ends - starts) // 3, 2), line.rows - 1)
    burst = np.minimum(lengths // 2, BURST)
    last = ends - 1 - np.where(_PLOSIVE[line.entries[lasts]], burst, np.minimum(lengths // 3, 2))
    return away_from(first, np.maximum(first, last), line.rows, LIP_TRAVEL, LIP_TRAVEL)


def _vowel_shares(line: Segments, carried: np.ndarray) -> np.ndarray:
    """Each vowel hands over to the next before a third begins, so no frame has more than two."""
    firsts = changes(viseme_table.VOWEL[carried])
    columns, starts = viseme_table.VOWEL[carried[firsts]], line.starts[firsts]
    # In a closure the hand-over waits until the lips have met, or the old vowel would fall too fast.
    hidden = (viseme_table.SHAPE[line.entries[firsts]] == "A") & (starts > 0)
    starts = starts + np.where(hidden, np.minimum(line.lengths[firsts] // 2, VOWEL_OVERLAP), 0)
    ends = np.append(starts[1:], line.rows)
    reach = np.minimum((ends - starts) / 2, VOWEL_OVERLAP)
    frame = np.arange(line.rows)
    holds = np.column_stack((starts + reach, ends - reach)).ravel()
    place = np.interp(frame + 0.5, holds, np.arange(len(holds)) // 2)
    leaving = place.astype(np.intp)
    shares = np.zeros((line.rows, len(VOWELS)), np.float32)
    shares[frame, columns[np.minimum(leaving + 1, len(columns) - 1)]] = place - leaving
    shares[frame, columns[leaving]] = 1 - (place - leaving)
    return shares
