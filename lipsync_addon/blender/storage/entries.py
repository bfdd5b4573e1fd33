"""A ledger's entries: one for each keyframe that we wrote."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

import numpy as np

from ..animation.keyframes import KEYFRAME

Entries = np.ndarray  # with at least the fields of ENTRY
Lifted = np.ndarray  # of LIFTED

# `written` is the frame and the value. `author` is the number of the line. Files store this layout.
ENTRY = np.dtype([("written", "<f4", 2), ("held", "?"), ("author", "<i4")])

NO_ENTRIES: Entries = np.zeros(0, ENTRY)

# A hand edit of a line, in the seconds of its sound: see `keying.following`. Files store this layout too.
LIFTED = np.dtype(
    [
        *KEYFRAME.descr,
        *ENTRY.descr,
        ("deleted", "?"),
        ("line", "<i4"),
        ("moment", "<f8"),
        ("seconds", "<f8", 7),
        ("on_frame", "?", 7),
    ]
)

NOTHING_PARKED: Lifted = np.zeros(0, LIFTED)


def count_authors(listed: Iterable[Entries]) -> Counter[int]:
    """An author's entries come in runs, which are far fewer to sort."""
    authors = np.concatenate([NO_ENTRIES["author"], *(entries["author"] for entries in listed)])
    starts = np.flatnonzero(np.diff(authors, prepend=authors[:1] - 1))
    numbers, of_run = np.unique(authors[starts], return_inverse=True)
    counts = np.bincount(of_run, np.diff(starts, append=len(authors))).astype(int)
    return Counter(dict(zip(numbers.tolist(), counts.tolist(), strict=True)))
