"""Keeping what is added to a mouth inside the head, so that no tooth comes through a cheek."""

from __future__ import annotations

import numpy as np

from .front_view import FrontView, steps
from .lips import XS, Lips

_MARGIN = 1.5  # of skin, over whatever is inside
_FAR_SIDE = 25.0  # skin that lies farther beyond a point is seen from within, as through an open neck
_REACH = 66.0
# For the views from either side, from above and from below: across, depth and up.
_VIEWS = np.array(
    [[(0, 1, 0), (sign, 0, 0), (0, 0, 1)] for sign in (1, -1)]
    + [[(1, 0, 0), (0, 0, sign), (0, 1, 0)] for sign in (1, -1)]
)


class Enclosure:
    def __init__(self, lips: Lips) -> None:
        self._lips = lips
        skin, grid = lips.skin, steps(-_REACH, _REACH, 1.5)
        self._views = [FrontView.of(skin.at(skin.points @ axes.T), grid, grid) for axes in _VIEWS]

    def is_outside(self, points: np.ndarray) -> np.ndarray:
        """Whether each point is seen in front of the skin. Beside a mask, or between open lips, it is not."""
        outside = np.zeros(len(points), bool)
        for axes, view in zip(_VIEWS, self._views, strict=True):
            across, depth, up = axes @ points.T
            before_skin = view.sample(view.depth, across, up) - depth
            outside |= (before_skin > -_MARGIN) & (before_skin < _FAR_SIDE)
        gap = np.interp(points[:, 0], XS, self._lips.gap)
        return outside & (np.abs(self._lips.above(points)) > gap / 2 + 1)

    def cover(self, points: np.ndarray) -> np.ndarray:
        """How far each point is under the skin, at least. It is about 0 on the outside of the head."""
        places = [axes @ points.T for axes in _VIEWS]
        depths = [
            y - view.sample(view.depth, x, z) for (x, y, z), view in zip(places, self._views, strict=True)
        ]
        return np.min(depths, axis=0)

    def drawn_in(self, points: np.ndarray) -> np.ndarray:
        """With those outside moved toward the mouth's axis."""
        points = points.copy()
        for _ in range(12):
            points[self.is_outside(points)] *= (0.93, 1, 0.93)
        return points
