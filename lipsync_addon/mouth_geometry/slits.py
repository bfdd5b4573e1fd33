"""Finding the mouth of a cartoon head, which has no human relief: a slit on the middle line of the face."""

from __future__ import annotations

import numpy as np

from . import lips
from .front_view import FrontView, steps
from .space import HALF_WIDTH, MouthSpace
from .surface import Surface

_ROWS = 800
# As shares of the head's width:
_HIDDEN_DEPTH, _WIDEST_GAP = 0.04, 0.1
_USUAL_MOUTHS, _NARROWEST_MOUTH, _WIDEST_MOUTH = (0.33, 0.17), 0.12, 0.8


def find(surface: Surface, axes: np.ndarray) -> MouthSpace | None:
    """The highest slit that turns out to be a pair of lips."""
    for space, head_width in _candidates(surface, axes):
        found = lips.locate(surface, space, corners_are_known=False)
        if found and found.lips.are_parted and found.lips.is_like_a_mouth:
            share = found.space.millimetre * 2 * HALF_WIDTH / head_width
            if _NARROWEST_MOUTH < share < _WIDEST_MOUTH:
                return found.space
    return None


def _candidates(surface: Surface, axes: np.ndarray) -> list[tuple[MouthSpace, float]]:
    """Where the profile looks unbroken from the front, but is joined only deep inside or not at all."""
    turned = surface.at(surface.points @ axes.T)
    low, high = turned.points[surface.used].min(axis=0), turned.points[surface.used].max(axis=0)
    zs = np.linspace(low[2], high[2], _ROWS)
    middle = (low[0] + high[0]) / 2 + 1e-4 * (high[0] - low[0])  # off the edges that run down the middle
    beside = turned.points[turned.triangles, 0] > middle
    strip = Surface(turned.points, turned.triangles[beside.any(axis=1) & ~beside.all(axis=1)])
    if not len(strip.triangles) or np.ptp(zs) == 0:
        return []
    profile = FrontView.of(strip, middle + np.array([0, zs[1] - zs[0]]), zs)
    depth, seen = profile.depth[:, 0], profile.corners[:, 0, 0]
    outline = FrontView.of(turned, steps(0, 1, 1 / 300) * (high[0] - low[0]) + low[0], zs[::8])
    widths = np.interp(zs, zs[::8], (~np.isnan(outline.depth)).mean(axis=1)) * (high[0] - low[0])

    behind = strip.centres[:, 1] - np.interp(strip.centres[:, 2], zs, np.nan_to_num(depth, nan=np.inf))
    shallow = behind < _HIDDEN_DEPTH * np.interp(strip.centres[:, 2], zs, widths)
    stretch = Surface(strip.points, np.vstack([strip.triangles[shallow], profile.corners[:, 0]])).islands[
        seen
    ]
    stretch[np.isnan(depth)] = -1
    tops = np.flatnonzero(np.diff(stretch))
    found = []
    for lower in tops[::-1]:
        for upper in tops[tops >= lower] + 1:
            apart = np.hypot(zs[upper] - zs[lower], depth[upper] - depth[lower])
            if (
                apart < _WIDEST_GAP * widths[lower]
                and surface.islands[seen[upper]] == surface.islands[seen[lower]]
            ):
                place = np.array([middle, depth[lower], (zs[upper] + zs[lower]) / 2])
                sizes = np.array(_USUAL_MOUTHS) * widths[lower] / (2 * HALF_WIDTH)
                found += [(MouthSpace(place @ axes, axes, size), widths[lower]) for size in sizes]
                break
    return found[:6]
