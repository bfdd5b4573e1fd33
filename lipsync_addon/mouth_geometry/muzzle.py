"""The mouth of an animal or a bird, which runs around a muzzle: its whole lower jaw turns."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from . import spreading
from .front_view import FrontView, steps
from .lips import WELD
from .poses import POSES
from .space import HALF_WIDTH, MouthSpace, axes_of, bell, ease
from .surface import Surface

_SHORTEST, _LONGEST = 28.0, 250.0  # from the corners to the tip. Half a ball has 25
_MIDDLE = np.s_[-5:, 7:12]  # the pixels within 10 of the corners' midpoint
_HINGE_Y = 15.0
_SMALLEST_JAW = 200.0  # in area


def between(
    surface: Surface, left: np.ndarray, right: np.ndarray, frames: Sequence[np.ndarray]
) -> MouthSpace | None:
    """The space of a muzzle that juts out ahead of these corners, with nothing beside it or below it."""
    millimetre = float(np.linalg.norm(left - right)) / (2 * HALF_WIDTH)
    for axes in (axes_of(sign * (left - right), frame[2]) for frame in frames for sign in (1, -1)):
        space = MouthSpace((left + right) / 2, axes, millimetre)
        points, xs, zs = space.from_world(surface.points), steps(-45, 45, 5), steps(-50, 10, 5)
        front, back = (FrontView.of(surface.at(points * (1, way, 1)), xs, zs).depth for way in (1, -1))
        is_ahead, is_behind = front < -_SHORTEST, back < -_SHORTEST
        is_free = not (is_ahead[0].any() or is_ahead[:, [0, -1]].any())
        # With no head behind the corners, what juts out is the back of a small head.
        if is_ahead[_MIDDLE].any() and is_behind[_MIDDLE].any() and is_free and np.nanmin(front) > -_LONGEST:
            return space
    return None


def shape_offsets(surface: Surface) -> dict[str, np.ndarray] | None:
    """How each shape key moves a character that is in a muzzle's space. None if its jaws are one piece."""
    welded, twin = surface.welded(WELD)
    if not (jaws := _jaws(welded)):
        return None
    upper, lower = jaws
    x, y, z = welded.points.T
    length = _HINGE_Y - y[lower].min()
    swing = _jaw_share(welded, upper, lower)[:, None] * np.column_stack([0 * x, -z, y - _HINGE_Y]) / length
    at_corner = bell(np.linalg.norm(np.abs(welded.points) - (HALF_WIDTH, 0, 0), axis=1), 20)
    on_lips = bell(z, 22) * ease(y, 35, 0) * ease(np.abs(x), 60, 30) * (y > -_LONGEST)
    wide = np.column_stack([0.6 * on_lips * np.clip(x / HALF_WIDTH, -1, 1), at_corner, 0 * x])
    gap, shapes = _gap(welded, upper, lower), {}
    for name, pose in POSES.items():
        drop = pose.jaw + 0.7 * (pose.upper + pose.lower)
        drop -= (gap + 0.5) * max(pose.press, pose.bite) or min(gap, drop) / 2  # as it may be modelled open
        offsets = drop * swing + pose.wide * wide + np.outer(pose.smile * at_corner, (0, 0, 1))
        shapes[name] = np.where(np.abs(offsets) > 1e-3, offsets, 0)[twin]
    return shapes


def _jaws(surface: Surface) -> tuple[np.ndarray, np.ndarray] | None:
    """Masks of the upper and the lower jaw: the pieces that fall off when the muzzle is sawn through."""
    x, y, z = surface.points.T
    is_near = (np.abs(x) < 50) & (np.abs(z) < 70) & (y > -_LONGEST) & surface.used
    tip = y[is_near & (np.abs(z) < 30)].min()
    for saw in np.linspace(-3, 0.6 * tip, 12):
        ahead = Surface(
            surface.points, surface.triangles[(is_near & (y < saw))[surface.triangles].all(axis=1)]
        )
        island = ahead.islands[ahead.triangles[:, 0]]
        areas, moments = (np.bincount(island, ahead.areas * each, 1) for each in (1, ahead.centres[:, 2]))
        large = np.flatnonzero(areas > max(_SMALLEST_JAW, 0.04 * areas.max()))  # each jaw may be in halves
        heights = moments[large] / areas[large]
        if len(large) > 1 and np.ptp(heights) > 8 and heights.min() < 0:
            is_lower = heights < heights.min() + 0.35 * np.ptp(heights)
            upper, lower = (np.isin(ahead.islands, large[each]) for each in (~is_lower, is_lower))
            if min(x[lower].max(), -x[lower].min()) > 0.4 * np.abs(x[lower]).max():
                return upper, lower
    return None


def _jaw_share(surface: Surface, upper: np.ndarray, lower: np.ndarray) -> np.ndarray:
    """It fades across the cheeks and the throat. A tooth or a tongue goes whole with the nearer skin."""
    x, y, z = surface.points.T
    is_skin = np.isin(surface.islands, surface.islands[upper | lower])
    is_near = (np.abs(x) < 60) & (y < 45) & (y > -_LONGEST) & (z < 12) & (z > z[lower].min() - 25)
    share = spreading.harmonic(surface, lower * 1.0, is_skin & is_near & ~upper & ~lower)
    skin = np.flatnonzero(is_skin & (is_near | upper))
    skin = skin[:: len(skin) // 5000 + 1]
    for label in np.unique(surface.islands[surface.used & ~is_skin & is_near]):
        island = np.flatnonzero(surface.islands == label)
        if is_near[island].mean() > 0.9:
            samples = surface.points[island[:: len(island) // 30 + 1], None]
            nearest = skin[np.linalg.norm(samples - surface.points[skin], axis=2).argmin(axis=1)]
            share[island] = share[nearest].mean() > 0.5
    return share


def _gap(surface: Surface, upper: np.ndarray, lower: np.ndarray) -> float:
    """How far the lower jaw's tip has to rise until the jaws meet."""
    from_below, tip = surface.points[:, [0, 2, 1]], surface.points[lower, 1].min()
    xs, ys = steps(-24, 24, 2), np.linspace(tip, tip / 2, 12)
    roof = FrontView.of(surface.touching(upper).at(from_below), xs, ys).depth
    floor = -FrontView.of(surface.touching(lower).at(from_below * (1, -1, 1)), xs, ys).depth
    gaps = (roof - floor) * (_HINGE_Y - tip) / (_HINGE_Y - ys[:, None])
    gaps = gaps[~np.isnan(gaps)]
    return float(max(np.percentile(gaps, 15), 0)) if len(gaps) else 0
