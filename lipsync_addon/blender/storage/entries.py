"""A ledger's entries: one for each keyframe that we wrote."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

import numpy as np

Entries = np.ndarray  # with at least the fields of ENTRY

# `written` is the frame and the value. `author` is the number of the line. Files store this layout.
ENTRY = np.dtype([("written", "<f4", 2), ("held", "?"), ("author", "<i4")])

NO_ENTRIES: Entries = np.zeros(0, ENTRY)


def count_authors(listed: Iterable[Entries]) -> Counter[int]:
    authors = np.concatenate([NO_ENTRIES["author"], *(entries["author"] for entries in listed)])
    numbers, counts = np.unique(authors, return_counts=True)
    return Counter(dict(zip(numbers.tolist(), counts.tolist(), strict=True)))
