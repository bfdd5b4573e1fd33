"""The trained network, run by numpy: features to the probability of each phone on each row.

It is a U-Net over time. Rows are folded to 50, 25 and 12.5 a second, where context is cheap, and
unfolded again. scripts/training/model.py is its twin in PyTorch.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path

import numpy as np

MODEL = Path(__file__).with_name("model.npy")
REACH = 176  # rows to each side on which one row's result depends, made up to whole groups

# The dilation of each residual convolution, by stage.
STAGES = {
    "fine": (1, 1, 1),
    "middle": (1, 1, 1),
    "coarse": (1, 2, 4, 8),
    "middle_up": (1,),
    "fine_up": (1, 1),
}


class Network:
    def __init__(self, path: Path) -> None:
        record = np.load(path)
        self._arrays = {name: record[name].astype(np.float32) for name in record.dtype.names}
        self.prior = self._arrays["prior"]  # each phone's share of the training data

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """Rows x phones. The number of rows must be a multiple of 8."""
        fine = self._stage("fine", self._rectified("stem", _beside(_folded(features), 1)))
        middle = self._stage("middle", self._rectified("to_middle", _folded(fine)))
        coarse = self._stage("coarse", self._rectified("to_coarse", _folded(middle)))
        middle = self._stage("middle_up", middle + _unfolded(self._rectified("from_coarse", coarse)))
        fine = self._stage("fine_up", fine + _unfolded(self._rectified("from_middle", middle)))
        scores = _unfolded(self._linear("head", fine))
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def _stage(self, name: str, rows: np.ndarray) -> np.ndarray:
        for index, dilation in enumerate(STAGES[name]):
            rows += self._rectified(f"{name}{index}", _beside(rows, dilation))
        return rows

    def _rectified(self, name: str, rows: np.ndarray) -> np.ndarray:
        result = self._linear(name, rows)
        return np.maximum(result, 0, out=result)

    def _linear(self, name: str, rows: np.ndarray) -> np.ndarray:
        result = rows @ self._arrays[f"{name}_weight"]
        result += self._arrays[f"{name}_bias"]
        return result


@cache
def shipped() -> Network:
    return Network(MODEL)


def _beside(rows: np.ndarray, step: int) -> np.ndarray:
    """Each row between those `step` before and after it, so that a convolution is one product."""
    result = np.empty((len(rows), 3, rows.shape[1]), np.float32)
    result[:step, 0] = result[-step:, 2] = 0
    result[step:, 0], result[:, 1], result[:-step, 2] = rows[:-step], rows, rows[step:]
    return result.reshape(len(rows), -1)


def _folded(rows: np.ndarray) -> np.ndarray:
    return rows.reshape(len(rows) // 2, -1)


def _unfolded(rows: np.ndarray) -> np.ndarray:
    return rows.reshape(len(rows) * 2, -1)
