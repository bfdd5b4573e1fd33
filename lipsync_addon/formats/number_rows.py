"""Comma-separated numbers written in bulk: formatting them one by one would take longer than the analysis."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

_BLOCK_ROWS = 8192
_NOTHING = 0  # pads the numbers of a column to one width, and is taken out at the end


def encode_rows(columns: Sequence[np.ndarray], decimals: Sequence[int]) -> Iterator[bytes]:
    """The lines that "%.Nf" would give for each column's N, but that no zero has a sign."""
    for first in range(0, len(columns[0]), _BLOCK_ROWS):
        places: list[np.ndarray] = []
        for column, count in zip(columns, decimals, strict=True):
            values = column[first : first + _BLOCK_ROWS]
            places += [*_characters(values, count), np.full(len(values), ord(","), np.uint8)]
        places[-1].fill(ord("\n"))
        yield np.array(places).T.tobytes().replace(bytes([_NOTHING]), b"")


def _characters(values: np.ndarray, decimals: int) -> list[np.ndarray]:
    """One array for each place from left to right, holding that character of every number."""
    signed = np.rint(values.astype(np.float64) * 10**decimals).astype(np.int64)
    remaining = np.abs(signed)
    places: list[np.ndarray] = []
    for place in range(max(len(str(remaining.max())), decimals + 1)):
        higher = remaining // 10
        digit = (remaining - higher * 10 + ord("0")).astype(np.uint8)
        if place > decimals:
            digit[remaining == 0] = _NOTHING
        if decimals and place == decimals:
            places.append(np.full(len(values), ord("."), np.uint8))
        places.append(digit)
        remaining = higher
    if signed.min() < 0:
        places.append(np.where(signed < 0, ord("-"), _NOTHING).astype(np.uint8))
    return places[::-1]
