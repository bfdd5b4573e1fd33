"""Seeded noise. Each value is a function of its moment, so a change in one place moves nothing elsewhere."""

from __future__ import annotations

import random
import zlib

import numpy as np

from ..signals import ease

_DICE_PER_S = 4  # moments that are this close get the same dice, so a slightly different timing keeps a take


class Noise:
    def __init__(self, *seeds: int) -> None:
        self._seeds = " ".join(map(str, seeds))

    def dice(self, purpose: str, moment: float) -> random.Random:
        """For the choices about one event."""
        return random.Random(f"{self._seeds} {purpose} {int(moment * _DICE_PER_S + 0.01)}")

    def uniform(self, purpose: str, keys: np.ndarray, columns: int = 1) -> np.ndarray:
        """Keys x columns, from 0 to 1. The same whole number in `keys` always gets the same values."""
        salt = zlib.crc32(f"{self._seeds} {purpose}".encode())
        bits = (keys.astype(np.int64)[:, None] * columns + np.arange(columns) + (salt << 30)).view(np.uint64)
        for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # as SplitMix64 mixes
            bits = bits * np.uint64(factor)
            bits ^= bits >> np.uint64(30)
        return (bits >> np.uint64(11)) / 2.0**53

    def wander(self, purpose: str, seconds: np.ndarray, period: float, columns: int = 1) -> np.ndarray:
        """Smooth curves between -1 and 1, each of which heads for a new value once a period."""
        phases = np.arange(columns) / columns  # so that they do not all come to a stop together
        place = seconds[:, None] / period + phases + self.dice(purpose, 0).random()
        first, steps = int(np.floor(place.min())), np.floor(place).astype(np.int64)
        values = 2 * self.uniform(purpose, np.arange(first, steps.max() + 2), columns) - 1
        start, end = (values[steps - first + ahead, np.arange(columns)] for ahead in (0, 1))
        return start + (end - start) * ease(place - steps)

    def jumps(self, purpose: str, seconds: np.ndarray, period: float, jump_s: float) -> np.ndarray:
        """Two curves between -1 and 1 that hold still, and jump together about once a period."""
        steps = np.floor(seconds / period).astype(np.int64)
        keys = np.arange(steps.min() - 1, steps.max() + 1)
        drawn = self.uniform(purpose, keys, 3)
        moments, values = (keys + 0.75 * drawn[:, 0]) * period, 2 * drawn[:, 1:] - 1
        index = steps - keys[0]
        done = ease((seconds - moments[index]) / jump_s)[:, None]
        return values[index - 1] + (values[index] - values[index - 1]) * done
