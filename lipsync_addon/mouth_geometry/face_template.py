"""Recognising a human-like face by its relief: a nose above two lips above a chin."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

import numpy as np

from .front_view import FrontView, blurred, steps
from .space import MouthSpace, axes_of, bell, ease
from .surface import Surface

_PIXEL = 4.0
_XS, _ZS = steps(-48, 48, _PIXEL), steps(-56, 80, _PIXEL)
_SEARCHED_WIDTH, _SEARCHED_HEIGHT = 256.0, 448.0  # down from the top, with room for a hat
# A mouth is at least a 60th of a whole figure, and at most a third of a bare mask.
_SMALLEST_MOUTH, _SIZES_A_VIEW, _VIEWS, _SIZE_STEP = 1 / 60, 7, 3, 1.16

# Bumps on an egg: x, z, half width, half height, and how far each stands out.
_FEATURES = (
    (0, 30, 14, 9, 15),  # the nose's tip
    (0, 48, 9, 22, 12),  # its bridge
    (0, 5.5, 21, 6, 4),  # the upper lip
    (0, -6, 18, 5, 4.5),  # the lower lip
    (0, 0, 28, 2.5, -2),  # the line between them
    (0, -16, 18, 6, -1.5),  # the hollow above the chin
    (0, -33, 18, 10, 4),  # the chin
    (24, 66, 16, 13, -7),  # the eyes' sockets
    (-24, 66, 16, 13, -7),
)


class Match(NamedTuple):
    score: float  # a correlation, less what a face would not have: asymmetry, and empty space
    space: MouthSpace


def search(surface: Surface, axes: np.ndarray) -> Match:
    """The best place and size for a face that looks along these axes."""
    points = surface.points @ axes.T
    extent, top = np.ptp(points, axis=0).max(), points[:, 2].max()
    matches = []
    for zoom in range(_VIEWS):
        sizes = (
            extent * _SMALLEST_MOUTH / 50 * _SIZE_STEP ** (zoom * _SIZES_A_VIEW + np.arange(_SIZES_A_VIEW))
        )
        wide, tall = np.minimum(np.array([_SEARCHED_WIDTH, _SEARCHED_HEIGHT]) * sizes[-1], 1.1 * extent)
        middle, pixel = np.median(points[points[:, 2] > top - tall / 2, 0]), _PIXEL * sizes[0]
        xs, zs = middle + steps(-wide / 2, wide / 2, pixel), steps(top - tall, top, pixel)
        view = FrontView.of(surface.at(points), xs, zs)
        matches += [_slide(view, axes, size) for size in sizes]
    return max(matches, key=lambda match: match.score)


def refine(surface: Surface, match: Match) -> Match:
    """Turn, move and scale the template for as long as it fits better."""
    near = np.linalg.norm(match.space.from_world(surface.points), axis=1) < 150
    surface = surface.touching(near).coarsened(2.5 * match.space.millimetre)
    best = _fit(surface, match.space)
    for stride in (1, 1, 1, 0.5, 0.5, 0.25):
        for change, sign in product(np.eye(6), (1, -1)):
            tried = _fit(surface, _changed(best.space, change * sign * stride))
            best = max(best, tried, key=lambda each: each.score)
    return best


def _changed(space: MouthSpace, change: np.ndarray) -> MouthSpace:
    x, z, size, yaw, pitch, roll = change * (3, 3, 0.08, 0.14, 0.14, 0.1)
    left, back, up = space.axes
    axes = axes_of(left + yaw * back + roll * up, up + pitch * back)
    return MouthSpace(space.to_world(np.array([x, 0, z])), axes, space.millimetre * (1 + size))


def _fit(surface: Surface, space: MouthSpace) -> Match:
    depth = FrontView.of(surface.at(space.from_world(surface.points)), _XS, _ZS).depth
    relief = _relief(depth)
    relief = (relief - np.average(relief, weights=_WINDOW)) * _WINDOW**0.5
    relief /= np.linalg.norm(relief) + _FLAT
    lopsided = ((relief - relief[:, ::-1]) ** 2).sum() / 2
    empty = np.average(np.isnan(depth), weights=_WINDOW)
    return Match(float((relief * _TEMPLATE).sum() - 0.2 * lopsided - empty), space)


def _slide(view: FrontView, axes: np.ndarray, size: float) -> Match:
    """Normalised cross-correlation with the template, at one size."""
    middle, top = view.xs.mean(), view.zs[-1]
    xs = middle + size * np.arange(-_SEARCHED_WIDTH / 2, _SEARCHED_WIDTH / 2, _PIXEL)
    zs = top + size * np.arange(-_SEARCHED_HEIGHT, 0, _PIXEL)
    depth = view.sample(view.depth, *np.meshgrid(xs, zs)) / size
    relief = _relief(depth)

    def under(picture: np.ndarray, kernel: np.ndarray) -> np.ndarray:
        spectrum = np.fft.rfft2(picture) * np.fft.rfft2(kernel, picture.shape).conj()
        return np.fft.irfft2(spectrum, picture.shape)[: 1 - len(_ZS), : 1 - len(_XS)]

    spread = under(relief**2, _WINDOW) - under(relief, _WINDOW) ** 2 / _WINDOW.sum()
    scores = under(relief, _TEMPLATE * _WINDOW**0.5) / (np.sqrt(np.maximum(spread, 0)) + _FLAT)
    at_mouth = depth[np.abs(_ZS).argmin() :, np.abs(_XS).argmin() :][: len(scores), : scores.shape[1]]
    scores[np.isnan(at_mouth)] = -1
    row, column = np.unravel_index(scores.argmax(), scores.shape)
    place = np.array(
        [xs[column] / size - _XS[0], np.nan_to_num(at_mouth[row, column]), zs[row] / size - _ZS[0]]
    )
    return Match(float(scores[row, column]), MouthSpace(place * size @ axes, axes, size))


def _relief(depth: np.ndarray) -> np.ndarray:
    """How far each pixel stands out, at two scales. Steps saturate, so that an outline outweighs no nose."""
    behind = np.nanmax(depth, initial=-1e9) + 50
    depth = np.where(np.isnan(depth), behind, depth)
    across, down = (np.tanh(np.diff(depth, axis=axis) / 8) * 8 for axis in (1, 0))
    curvature = np.pad(np.diff(across, axis=1), ((0, 0), (1, 1))) + np.pad(
        np.diff(down, axis=0), ((1, 1), (0, 0))
    )
    return np.tanh(blurred(curvature, 0.8) / 1.5)


def _template() -> tuple[np.ndarray, np.ndarray]:
    x, z = np.meshgrid(_XS, _ZS)
    depth = x**2 / 75 + np.minimum(z, 0) ** 2 / 260 - 0.1 * z + 40 * ease(z + 44 - x**2 / 75, 5, -8)
    for across, up, width, height, out in _FEATURES:
        depth -= out * bell(x - across, width) * bell(z - up, height)
    window = ease(np.hypot(x / 48, (z - 10) / 70), 1, 0.6)
    relief = _relief(depth)
    relief = (relief - np.average(relief, weights=window)) * window**0.5
    return relief / np.linalg.norm(relief), window


_TEMPLATE, _WINDOW = _template()
_FLAT = 0.5  # keeps the faint ripples of a smooth surface from correlating
