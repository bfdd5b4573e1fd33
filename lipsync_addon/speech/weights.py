"""A file of weights that we trained, and the layers that our networks are built from."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from . import kernels

LEAST_TILED_ROWS, LEAST_TILED_WIDTH = 384, 128  # below these the plain convolution is as quick


class Weights:
    """One record of half-precision arrays. A layer has NAME_weight, inputs x outputs, and NAME_bias."""

    def __init__(self, path: Path) -> None:
        record = np.load(path)
        self._arrays = {name: record[name].astype(np.float32) for name in record.dtype.names}
        self._tile_weights: dict[str, np.ndarray] = {}

    def __getitem__(self, name: str) -> np.ndarray:
        return self._arrays[name]

    def linear(self, name: str, rows: np.ndarray) -> np.ndarray:
        return kernels.linear(rows, self[f"{name}_weight"], self[f"{name}_bias"])

    def rectified(self, name: str, rows: np.ndarray) -> np.ndarray:
        result = self.linear(name, rows)
        return np.maximum(result, 0, out=result)

    def convolved(self, name: str, rows: np.ndarray, dilation: int = 1) -> np.ndarray:
        """A convolution over three rows, rectified."""
        weight, bias = self[f"{name}_weight"], self[f"{name}_bias"]
        if len(rows) < LEAST_TILED_ROWS or rows.shape[1] < LEAST_TILED_WIDTH:
            result = kernels.convolved(rows, weight, bias, dilation)
        else:
            if name not in self._tile_weights:
                self._tile_weights[name] = kernels.tile_weight(weight)
            result = kernels.convolved_in_tiles(rows, self._tile_weights[name], bias, dilation)
        return np.maximum(result, 0, out=result)

    def residual(self, name: str, rows: np.ndarray, dilations: tuple[int, ...]) -> np.ndarray:
        """Add the convolutions NAME0, NAME1 and so on to `rows`, one after another."""
        for index, dilation in enumerate(dilations):
            rows += self.convolved(f"{name}{index}", rows, dilation)
        return rows


def folded(rows: np.ndarray) -> np.ndarray:
    """Half as many rows, twice as wide."""
    return rows.reshape(len(rows) // 2, -1)


def unfolded(rows: np.ndarray) -> np.ndarray:
    return rows.reshape(len(rows) * 2, -1)


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
