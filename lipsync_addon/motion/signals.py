"""Small operations on curves. Time is the first axis, counted in frames: a track's of 10 ms, or a scene's."""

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
    """The mean of the frames up to `reach` away, with the first and last frame held."""
    count = len(values)
    padded = values[np.clip(np.arange(-reach, count + reach), 0, count - 1)]
    total = padded[:count].copy()
    for shift in range(1, 2 * reach + 1):
        total += padded[shift : shift + count]
    total /= 2 * reach + 1
    return total


def running_median(values: np.ndarray, reach: int) -> np.ndarray:
    """Unlike `smooth`, it leaves a rise or a fall as steep as it was."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(values, reach, mode="edge"), 2 * reach + 1)
    return np.partition(windows, reach, axis=1)[:, reach].copy()


def softened(values: np.ndarray, seconds: float, fps: float) -> np.ndarray:
    """Each jump becomes an eased move that takes about so long."""
    reach = max(1, round(seconds * fps / 4))
    return smooth(smooth(values.astype(np.float32), reach), reach)


def away_from(first: np.ndarray, last: np.ndarray, count: int, approach: float, leave: float) -> np.ndarray:
    """0 from each `first` frame to its `last`, easing to 1 over `approach` before and `leave` after."""
    frame = np.arange(count, dtype=np.float32)
    begun = np.cumsum(np.bincount(first, minlength=count)[:count])
    since = frame - np.concatenate(([-np.inf], last), dtype=np.float32)[begun]
    until = np.concatenate((first, [np.inf]), dtype=np.float32)[begun] - frame
    return ease(np.minimum(since / leave, until / approach))


def sample(values: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """A table's values at fractional frames, with the first and last frame held."""
    frames = np.clip(np.round(frames, 6), 0, len(values) - 1)
    below = frames.astype(np.intp)
    above = np.minimum(below + 1, len(values) - 1)
    share = (frames - below).astype(np.float32)[:, None]
    return values[below] + (values[above] - values[below]) * share
