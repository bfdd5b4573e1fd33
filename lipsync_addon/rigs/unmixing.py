"""The way back: from the values of an avatar's keys, or the turn of its jaw, to visemes."""

from __future__ import annotations

import numpy as np

from ..track import SHAPES, VISEMES
from .known import OPENINGS, VISEME_OF_SHAPE
from .mapping import Mapping, weight_table

SWEEPS = 30
_TO_VISEMES = np.array([[VISEME_OF_SHAPE[shape] == name for name in VISEMES] for shape in SHAPES], np.float32)


def visemes_of(
    mapping: Mapping, key_values: dict[str, np.ndarray], near: np.ndarray | None = None
) -> np.ndarray:
    """The rows of visemes that best explain these rows of the face's keys, by key name.

    Where visemes share keys there are many answers. `near`, the visemes that were baked, picks one.
    """
    by_shape = not mapping.visemes
    names = SHAPES if by_shape else VISEMES
    table = weight_table(mapping.shapes if by_shape else mapping.visemes, names)
    keys = [key for key in table if key in key_values]
    rows = max(map(len, key_values.values()), default=0)
    mixes = np.array([table[key] for key in keys], np.float32).reshape(len(keys), len(names))
    values = np.array([key_values[key] for key in keys], np.float32).reshape(len(keys), rows)
    weights = np.zeros((len(names), rows), np.float32)
    if near is not None and not by_shape:
        weights[:, : len(near)] = (near[:rows] * mixes.any(axis=0)).T
    if by_shape:
        _drop_stand_ins(mixes)
    _unmix(mixes, values, weights)
    return weights.T @ _TO_VISEMES if by_shape else weights.T


def opened_to(rows: np.ndarray, openings: np.ndarray) -> np.ndarray:
    """Rows of visemes, changed to open the jaw this far, where 1 is a full aa.

    A jaw alone shows no shape, so less opening fades the visemes that were there, and more turns them to aa.
    """
    wanted, had = np.clip(openings, 0, 1), rows @ OPENINGS
    towards_aa = np.clip((wanted - had) / np.maximum(1 - had, 1e-6), 0, 1)
    faded = np.minimum(wanted / np.maximum(had, 1e-6), 1)
    opened = rows * np.where(OPENINGS > 0, faded[:, None], 1) * (1 - towards_aa[:, None])
    opened[:, VISEMES.index("aa")] += towards_aa
    return opened


def _drop_stand_ins(mixes: np.ndarray) -> None:
    """Of shapes that use the same controls, the heaviest is the one that they were made for."""
    seen = set()
    for column in np.argsort(-np.abs(mixes).sum(axis=0), kind="stable"):
        controls = tuple(np.flatnonzero(mixes[:, column]))
        if len(controls) == 1 and controls in seen:
            mixes[:, column] = 0
        seen.add(controls)


def _unmix(mixes: np.ndarray, values: np.ndarray, weights: np.ndarray) -> None:
    """Least squares within 0 to 1, a viseme at a time. Vowels go first, to win where mixes are alike."""
    left = values - mixes @ weights
    for _ in range(SWEEPS):
        before = weights.copy()
        for column in np.flatnonzero(mixes.any(axis=0))[::-1]:
            mix = mixes[:, column]
            weight = np.clip(weights[column] + mix @ left / (mix @ mix), 0, 1)
            left -= np.outer(mix, weight - weights[column])
            weights[column] = weight
        if np.allclose(weights, before, atol=1e-3):
            break
