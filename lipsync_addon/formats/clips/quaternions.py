"""Rotations in bulk. The last axis of a quaternion is x, y, z, w, as in glTF."""

from __future__ import annotations

import numpy as np

IDENTITY = np.array([0.0, 0.0, 0.0, 1.0])


def of_vectors(vectors: np.ndarray) -> np.ndarray:
    """A rotation vector lies along the axis, and is as long as the angle in radians."""
    half = np.linalg.norm(vectors, axis=-1, keepdims=True) / 2
    return np.concatenate([vectors * np.sinc(half / np.pi) / 2, np.cos(half)], axis=-1)


def of_euler(radians: np.ndarray, order: str = "XYZ") -> np.ndarray:
    """The angles are about X, Y and Z. `order` says which is applied first."""
    first, second, third = (of_vectors(radians * np.eye(3)["XYZ".index(axis)]) for axis in order)
    return product(third, product(second, first))


def of_matrices(matrices: np.ndarray) -> np.ndarray:
    """From 3 x 3 matrices with no scale."""
    (a, b, c), (d, e, f), (g, h, i) = np.moveaxis(matrices, (-2, -1), (0, 1))
    # Each candidate is the quaternion times one of its own components. The longest is the most exact.
    candidates = np.array(
        [
            [1 + a - e - i, b + d, c + g, h - f],
            [b + d, 1 - a + e - i, f + h, c - g],
            [c + g, f + h, 1 - a - e + i, d - b],
            [h - f, c - g, d - b, 1 + a + e + i],
        ]
    )
    longest = np.linalg.norm(candidates, axis=1, keepdims=True).argmax(axis=0, keepdims=True)
    return normalised(np.moveaxis(np.take_along_axis(candidates, longest, axis=0)[0], 0, -1))


def to_euler(turns: np.ndarray) -> np.ndarray:
    """Radians about X, Y and Z, applied in that order, with no jump from one frame to the next."""
    x, y, z, w = turns.T
    # By the sum and the difference of the outer angles, which stay exact where Y nears a right angle.
    half_sum, half_difference = np.arctan2(x + z, w - y), np.arctan2(x - z, w + y)
    about_y = 2 * np.arctan2(np.hypot(x - z, w + y), np.hypot(x + z, w - y)) - np.pi / 2
    angles = np.column_stack([half_sum + half_difference, about_y, half_sum - half_difference])
    return np.unwrap((angles + np.pi) % (2 * np.pi) - np.pi, axis=0)


def product(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """`second` in the space that `first` has turned."""
    a, b, c, d = first[..., 0], first[..., 1], first[..., 2], first[..., 3]
    x, y, z, w = second[..., 0], second[..., 1], second[..., 2], second[..., 3]
    return np.stack(
        [
            d * x + a * w + b * z - c * y,
            d * y - a * z + b * w + c * x,
            d * z + a * y - b * x + c * w,
            d * w - a * x - b * y - c * z,
        ],
        axis=-1,
    )


def inverse(turns: np.ndarray) -> np.ndarray:
    return turns * (-1, -1, -1, 1)


def rotated(turn: np.ndarray, points: np.ndarray) -> np.ndarray:
    as_quaternions = np.concatenate([points, np.zeros_like(points[..., :1])], axis=-1)
    return product(product(turn, as_quaternions), inverse(turn))[..., :3]


def normalised(turns: np.ndarray) -> np.ndarray:
    return turns / np.maximum(np.linalg.norm(turns, axis=-1, keepdims=True), 1e-12)


def continuous(turns: np.ndarray, start: np.ndarray = IDENTITY) -> np.ndarray:
    """q and -q are one rotation, but a player would go the long way from one to the other."""
    before = np.concatenate([start[None], turns[:-1]])
    return turns * np.cumprod(np.where((turns * before).sum(axis=1) < 0, -1, 1))[:, None]
