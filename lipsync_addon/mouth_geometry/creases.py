"""Following the crease between two lips in a picture of their depth."""

from __future__ import annotations

import numpy as np

from .front_view import FrontView, blurred, steps
from .space import HALF_WIDTH, bell, ease

_FAINT = 0.05  # a crease that is shallower than this is only the mesh's roughness
_SHARP = (0.8, 1.8)  # and one must be this deep to be followed closely


def trace(view: FrontView, corners_are_known: bool) -> np.ndarray:
    """The height of the crease in each column. On smooth skin it runs straight from corner to corner."""
    hollow = _hollows(view)
    across = np.clip(view.xs / HALF_WIDTH, -1.2, 1.2)
    slack = 2 if corners_are_known else 7
    middle, corners, tilt = (
        each.reshape(-1, 1)
        for each in np.meshgrid(steps(-9, 9, 0.5), steps(-slack, slack, 1), steps(-1, 1, 1))
    )
    arcs = middle + (corners - middle) * across**2 + tilt * across
    inner = np.abs(across) < 0.9
    broad = (hollow + _hollows(view, 8)) / 2  # which prefers the middle of a groove to its edges
    depth = view.sample(broad, view.xs[inner], arcs[:, inner]).mean(axis=1, keepdims=True)
    likelihood = bell(middle, 14) * bell(corners - middle, 14) * bell(tilt, 4)
    arc = arcs[((np.maximum(depth, 0) + _FAINT) * likelihood).argmax()]

    # Real lips wave a little about that arc, alike on both sides. In a faint crease, waves are the mesh's.
    shifts = steps(-2, 2, 0.25)[:, None]
    around = view.sample(hollow, view.xs, arc + shifts)
    pull = np.maximum(around, 0) ** 3 + 0.01
    waves = blurred(((pull * shifts).sum(axis=0) / pull.sum(axis=0))[None], 4)[0]
    return arc + ease(np.median(around.max(axis=0)[inner]), *_SHARP) * (waves + waves[::-1]) / 2


def ends(view: FrontView, line: np.ndarray) -> tuple[float, float]:
    """The x of the left corner and of the right, where the crease fades. They stay near those guessed."""
    depth = blurred(view.sample(_hollows(view), view.xs, line)[None], 2)[0]
    faded = view.xs[depth < 0.35 * np.median(depth[np.abs(view.xs) < 18])]
    left, right = faded[faded > 12].min(initial=99), -faded[faded < -12].max(initial=-99)
    half = float(np.clip((left + right) / 2, 0.88 * HALF_WIDTH, 1.1 * HALF_WIDTH))
    middle = float(np.clip((left - right) / 4, -1.5, 1.5))
    return middle + half, middle - half


def _hollows(view: FrontView, reach: float = 3.5) -> np.ndarray:
    """How much deeper each pixel is than the skin above and below it. A hole counts as a deep crease."""
    depth = np.where(np.isnan(view.depth), blurred(view.depth, 8) + 10, view.depth)
    rows = round(reach / (view.zs[1] - view.zs[0]))
    padded = np.pad(depth, ((rows, rows), (0, 0)), mode="edge")
    return 3 * np.tanh((depth - (padded[: -2 * rows] + padded[2 * rows :]) / 2) / 3)
