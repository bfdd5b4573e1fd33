"""Small operations on curves. Time is the first axis, counted in rows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

Numbers = Sequence[float] | np.ndarray


def changes(values: np.ndarray) -> np.ndarray:
    """The first index of each run of equal values."""
    return np.flatnonzero(np.concatenate(([True], values[1:] != values[:-1])))


def runs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last index of each run of True."""
    padded = np.concatenate(([False], mask, [False]))
    edges = np.flatnonzero(padded[1:] != padded[:-1])
    return edges[::2], edges[1::2] - 1


def nearest_before(mask: np.ndarray) -> np.ndarray:
    """For each index, the nearest one at or before it where `mask` holds; else the first."""
    return np.maximum.accumulate(np.where(mask, np.arange(len(mask)), 0))


def nearest_after(mask: np.ndarray) -> np.ndarray:
    """For each index, the nearest one at or after it where `mask` holds; else the last."""
    return len(mask) - 1 - nearest_before(mask[::-1])[::-1]


def ease(share: np.ndarray) -> np.ndarray:
    """From 0 to 1 with a soft start and end."""
    share = np.clip(share, 0, 1).astype(np.float32)
    return share * share * (3 - 2 * share)


def eased(seconds: np.ndarray, times: Numbers, values: Numbers) -> np.ndarray:
    """Interpolate between values at rising times, slowing to a stop at each."""
    steps = np.arange(len(times))
    share, step = np.modf(np.interp(seconds, times, steps))
    return np.interp(step + share * share * (3 - 2 * share), steps, values)


def along(values: np.ndarray, known: np.ndarray, results: np.ndarray, slope: float) -> np.ndarray:
    """Interpolate between known points, and go on beyond them at `slope`."""
    inside = np.minimum(np.maximum(values, known[0]), known[-1])
    return np.interp(values, known, results) + (values - inside) * slope


def smooth(values: np.ndarray, reach: int) -> np.ndarray:
    """The mean of the rows up to `reach` away, with the first and last row held."""
    rows = len(values)
    padded = values[np.clip(np.arange(-reach, rows + reach), 0, rows - 1)]
    total = padded[:rows].copy()
    for shift in range(1, 2 * reach + 1):
        total += padded[shift : shift + rows]
    total /= 2 * reach + 1
    return total


def softened(values: np.ndarray, seconds: float, fps: float) -> np.ndarray:
    """Each jump becomes an eased move that takes about so long."""
    reach = max(1, round(seconds * fps / 4))
    return smooth(smooth(values.astype(np.float32), reach), reach)


def away_from(first: np.ndarray, last: np.ndarray, rows: int, approach: float, leave: float) -> np.ndarray:
    """0 from each `first` row to its `last`, easing to 1 over `approach` rows before and `leave` after."""
    row = np.arange(rows, dtype=np.float32)
    begun = np.cumsum(np.bincount(first, minlength=rows)[:rows])
    since = row - np.concatenate(([-np.inf], last), dtype=np.float32)[begun]
    until = np.concatenate((first, [np.inf]), dtype=np.float32)[begun] - row
    return ease(np.minimum(since / leave, until / approach))


def sample(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A table's values at fractional rows, with the first and last row held."""
    rows = np.clip(np.round(rows, 6), 0, len(values) - 1)
    below = rows.astype(np.intp)
    above = np.minimum(below + 1, len(values) - 1)
    share = (rows - below).astype(np.float32)[:, None]
    return values[below] + (values[above] - values[below]) * share
