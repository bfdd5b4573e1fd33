"""The way back: from the values of an avatar's keys to visemes."""

from __future__ import annotations

import numpy as np

from ..motion.classic import TO_VISEMES
from ..track import SHAPES, VISEMES
from .mapping import Mapping, weight_table

SWEEPS = 30


def visemes_of(mapping: Mapping, key_values: dict[str, np.ndarray]) -> np.ndarray:
    """The rows of visemes that come nearest to these rows of the face's keys, by key name."""
    by_shape = not mapping.visemes
    names = SHAPES if by_shape else VISEMES
    table = weight_table(mapping.shapes if by_shape else mapping.visemes, names)
    keys = [key for key in table if key in key_values]
    if not keys:
        return np.zeros((max(map(len, key_values.values()), default=0), len(VISEMES)), np.float32)
    weights = _unmixed(np.array([table[key] for key in keys]), np.array([key_values[key] for key in keys]))
    return weights @ TO_VISEMES if by_shape else weights


def _unmixed(mixes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Least squares within 0 to 1, a viseme at a time. Vowels go first, to win where mixes are alike."""
    left = values.astype(np.float32)
    weights = np.zeros((mixes.shape[1], left.shape[1]), np.float32)
    for _ in range(SWEEPS):
        before = weights.copy()
        for column in np.flatnonzero(mixes.any(axis=0))[::-1]:
            mix = mixes[:, column]
            weight = np.clip(weights[column] + mix @ left / (mix @ mix), 0, 1)
            left -= np.outer(mix, weight - weights[column])
            weights[column] = weight
        if np.allclose(weights, before, atol=1e-3):
            break
    return weights.T
