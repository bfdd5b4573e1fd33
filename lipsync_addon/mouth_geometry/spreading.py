"""Spreading values along a surface. They do not cross a gap, such as that between two lips."""

from __future__ import annotations

import numpy as np

from .surface import Surface

_MOST_STEPS, _SETTLED = 600, 1e-4


def distances(surface: Surface, known: np.ndarray, free: np.ndarray) -> np.ndarray:
    """`known`, with the `free` vertices given their shortest path along edges, added to its start's value."""
    near = surface.touching(free)
    ends, starts = np.vstack([near.edges, near.edges[:, ::-1]]).T
    ends, starts = ends[free[ends]], starts[free[ends]]
    lengths = np.linalg.norm(surface.points[ends] - surface.points[starts], axis=1)
    found, changed = known.copy(), np.isfinite(known)
    while len(active := np.flatnonzero(changed[starts])):
        reached = found[starts[active]] + lengths[active]
        shorter = np.flatnonzero(reached < found[ends[active]] - 1e-3)
        shorter = shorter[np.argsort(-reached[shorter])]  # so that the shortest is assigned last
        changed = np.zeros(len(found), bool)
        found[ends[active[shorter]]], changed[ends[active[shorter]]] = reached[shorter], True
    return found


def harmonic(surface: Surface, values: np.ndarray, free: np.ndarray) -> np.ndarray:
    """`values`, with those of the `free` vertices made the weighted mean of their neighbours'."""
    ends, weights = _cotangent_weights(surface.touching(free))
    involved, ends = np.unique(ends, return_inverse=True)
    (start, end), count = ends.reshape(2, -1), len(involved)
    solution, free = values[involved].astype(float), free[involved]
    scale = free / np.maximum(np.bincount(start, weights, count) + np.bincount(end, weights, count), 1e-9)

    def laplacian(field: np.ndarray) -> np.ndarray:
        flow = weights * (field[start] - field[end])
        return np.bincount(start, flow, count) - np.bincount(end, flow, count)

    # Conjugate gradients, preconditioned by the diagonal.
    residual = -laplacian(solution)
    direction = residual * scale
    error = first_error = residual @ direction
    for _ in range(_MOST_STEPS):
        if error <= first_error * _SETTLED**2:
            break
        change = laplacian(direction)
        stride = error / (direction @ change)
        solution += stride * direction
        residual -= stride * change
        error, former = residual @ (residual * scale), error
        direction = residual * scale + error / former * direction
    filled = values.astype(float)
    filled[involved] = solution
    return filled


def _cotangent_weights(surface: Surface) -> tuple[np.ndarray, np.ndarray]:
    """Each side of each triangle. They are kept positive, so that no value overshoots."""
    start, end, opposite = (np.roll(surface.triangles, -shift, axis=1).ravel() for shift in range(3))
    first, second = (
        surface.points[start] - surface.points[opposite],
        surface.points[end] - surface.points[opposite],
    )
    cotangents = (first * second).sum(axis=1) / np.maximum(2 * np.repeat(surface.areas, 3), 1e-12)
    return np.array([start, end]), np.clip(cotangents, 0.02, 20)
