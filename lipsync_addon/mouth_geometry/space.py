"""Mouth space, and the easing that all shapes use."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

HALF_WIDTH = 25.0  # from the middle of the mouth to a corner


@dataclass(frozen=True)
class MouthSpace:
    origin: np.ndarray
    axes: np.ndarray  # one a row: left, back and up, in the world
    millimetre: float  # in the world's units

    def from_world(self, points: np.ndarray) -> np.ndarray:
        return (points - self.origin) @ self.axes.T / self.millimetre

    def to_world(self, points: np.ndarray) -> np.ndarray:
        return self.origin + self.offsets_to_world(points)

    def offsets_to_world(self, offsets: np.ndarray) -> np.ndarray:
        return offsets @ self.axes * self.millimetre

    def between(self, left: np.ndarray, right: np.ndarray) -> MouthSpace:
        """The space that faces the same way, for corners at these points of this one."""
        width = (left[0] - right[0]) * self.millimetre
        return MouthSpace(self.to_world((left + right) / 2), self.axes, width / (2 * HALF_WIDTH))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def axes_of(left: np.ndarray, up: np.ndarray) -> np.ndarray:
    """Axes that keep `left`, and are as near to `up` as that allows."""
    back = unit(np.cross(up, left))
    return np.array([unit(left), back, np.cross(unit(left), back)])


def ease(values: np.ndarray, zero_at: np.ndarray | float, one_at: np.ndarray | float) -> np.ndarray:
    """Smoothstep, in either direction."""
    share = np.clip((values - zero_at) / (one_at - zero_at), 0, 1)
    return share * share * (3 - 2 * share)


def bell(values: np.ndarray, width: np.ndarray | float) -> np.ndarray:
    return np.exp(-((values / width) ** 2))
