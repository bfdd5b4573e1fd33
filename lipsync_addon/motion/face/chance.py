"""Randomness that is a function of the moment, so that a change in one place moves nothing elsewhere."""

from __future__ import annotations

import zlib

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..signals import ease

TICKS_PER_S = 10  # the grid on which events may fall


class Chance:
    def __init__(self, *identity: object) -> None:
        self._identity = ascii(identity)

    def uniform(self, purpose: str, keys: np.ndarray, low: float = 0, high: float = 1) -> np.ndarray:
        """One number for each whole number in `keys`, and always the same one."""
        salt = zlib.crc32(f"{self._identity}{purpose}".encode())
        bits = (np.asarray(keys).astype(np.int64) + (salt << 30)).view(np.uint64)
        for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # as SplitMix64 mixes
            bits = bits * np.uint64(factor)
            bits ^= bits >> np.uint64(30)
        return low + (high - low) * (bits >> np.uint64(11)) / 2.0**53

    def wander(self, purpose: str, seconds: np.ndarray, period: float) -> np.ndarray:
        """A smooth curve between -1 and 1 that heads for a new value once a period."""
        place = seconds / period + self.uniform(f"{purpose} phase", np.zeros(1))
        step = np.floor(place)
        start, end = (self.uniform(purpose, step + ahead, -1, 1) for ahead in (0, 1))
        return start + (end - start) * ease(place - step)


def ticks_around(seconds: np.ndarray, margin: float) -> np.ndarray:
    return np.arange(int((seconds[0] - margin) * TICKS_PER_S), int((seconds[-1] + margin) * TICKS_PER_S))


def spaced(urges: np.ndarray, apart_s: np.ndarray | float) -> np.ndarray:
    """Which ticks have the greatest urge within `apart_s` of them: irregular, but with no long wait."""
    reaches = np.broadcast_to(np.rint(np.multiply(apart_s, TICKS_PER_S)).astype(int), urges.shape)
    widest = reaches.max()
    around = sliding_window_view(np.pad(urges, widest, constant_values=-np.inf), 2 * widest + 1)
    is_near = np.abs(np.arange(-widest, widest + 1)) <= reaches[:, None]
    return urges >= np.where(is_near, around, -np.inf).max(axis=1)
