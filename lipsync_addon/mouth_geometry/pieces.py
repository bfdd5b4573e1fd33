"""Meshes that Make Mouth adds to a character, as grids of quads."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Piece(NamedTuple):
    material: str
    grid: np.ndarray  # rows x columns x 3. Seen from outside, rows run upward and columns to the right


def points_of(pieces: Sequence[Piece]) -> np.ndarray:
    return np.concatenate([piece.grid.reshape(-1, 3) for piece in pieces])


def quads_of(pieces: Sequence[Piece]) -> tuple[np.ndarray, list[str]]:
    """The indices of each quad's vertices, and its material."""
    quads, materials, first = [], [], 0
    for material, grid in pieces:
        index = first + np.arange(grid.size // 3).reshape(grid.shape[:2])
        quads.append(
            np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], -1).reshape(-1, 4)
        )
        materials += [material] * len(quads[-1])
        first += index.size
    return np.concatenate(quads), materials
