"""Where the mouth is, and which way it faces: from the head's shape, or from two given corners."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from . import face_template, slits
from .front_view import FrontView, steps
from .space import HALF_WIDTH, MouthSpace, axes_of, unit
from .surface import Surface

# Human heads score 0.57 to 0.85 against the template, and other things up to about 0.5.
_WORTH_REFINING, _A_FACE = 0.44, 0.55
# Nearer than this to straight and upright, a head is taken to be so.
_LEVEL_HEAD = np.cos(np.radians([6, 16]))
_UNSTEADY_HAND = np.sin(np.radians(4))  # clicks that lean less were meant to be level
_UPRIGHT_SURFACE = np.cos(np.radians(25))


def find(surface: Surface, frames: Sequence[np.ndarray]) -> MouthSpace | None:
    """Roughly the space of a human-like mouth. The character may be aligned with any of `frames`."""
    extent = np.ptp(surface.points[surface.used], axis=0).max()
    surface = surface.welded(extent * 1e-6)[0]
    light = surface.coarsened(extent / (600 if len(surface.triangles) < 100_000 else 200))
    upright = _distinct([*(view for frame in frames for view in _turns(frame)), *_turns(_level_axes(light))])
    views = _distinct([*upright, *_tilted_views(light, frames)])
    for stage in (views[:1], views[1 : len(upright)], views[len(upright) :]):
        matches = sorted(
            (face_template.search(light, view) for view in stage), key=lambda match: -match.score
        )
        for match in matches[:3]:
            if (
                match.score > _WORTH_REFINING
                and (best := face_template.refine(surface, match)).score > _A_FACE
            ):
                return _levelled(best.space, views)
        for view in stage:  # seen from an odd side, too many folds look like slits
            if any(view is each for each in upright) and (found := slits.find(surface, view)):
                return found
    return None


def between(
    surface: Surface, left: np.ndarray, right: np.ndarray, frames: Sequence[np.ndarray]
) -> MouthSpace | None:
    """The space of a mouth with these corners, facing out of the surface. None if they are not on it."""
    across, origin = unit(left - right), (left + right) / 2
    millimetre = float(np.linalg.norm(left - right)) / (2 * HALF_WIDTH)
    any_up = np.eye(3)[np.abs(across).argmin()]
    around = [MouthSpace(origin, axes_of(across, up), millimetre) for up in _circle(across, any_up, 16)]
    space = max(around, key=lambda each: _facing(surface, each))
    if _facing(surface, space) <= 0:
        return None
    for _ in range(2):
        space = MouthSpace(
            origin, axes_of(across, space.axes[2] + _slope(surface, space) * space.axes[1]), millimetre
        )
    axes, ups = space.axes, [frame[2] for frame in frames]
    if all(axes[2] @ up < 0.1 for up in ups) and axes[2] @ ups[0] < -0.5:  # the corners were swapped
        axes = axes_of(-across, -axes[2])
    up = next((up for up in ups if up @ axes[2] > _UPRIGHT_SURFACE), axes[2])
    lean = next((each * (each @ axes[0]) for each in ups if abs(each @ axes[0]) < _UNSTEADY_HAND), 0)
    return MouthSpace(origin, axes_of(axes[0] - lean, up), millimetre)


def _patch(surface: Surface, space: MouthSpace) -> FrontView:
    return FrontView.of(surface.at(space.from_world(surface.points)), steps(-25, 25, 5), steps(-24, 24, 4))


def _facing(surface: Surface, space: MouthSpace) -> float:
    """How much of the skin around the mouth is seen from this side, and is about as near as the corners."""
    points = space.from_world(surface.points)
    view = _patch(surface, space)
    a, b, c = np.moveaxis(points[view.corners], 2, 0)
    outward = np.cross(b - a, c - a)[..., 1] < 0  # only decides for a flat card, since normals may be flipped
    nearness = np.nan_to_num(np.maximum(1 - np.abs(view.depth + 5) / 35, 0))
    return float((nearness * (1 + 0.02 * outward)).mean() - 0.25)


def _slope(surface: Surface, space: MouthSpace) -> float:
    """Of the skin, from below the mouth to above it."""
    depth = _patch(surface, space).depth
    rises = (depth[8:] - depth[:5]).ravel() / 32
    rises = rises[~np.isnan(rises)]
    return float(np.clip(np.median(rises), -1, 1)) if len(rises) else 0


def _moments(surface: Surface) -> tuple[np.ndarray, np.ndarray]:
    """The triangles' centres, and their scatter matrix. A plane of symmetry is normal to one of its axes."""
    centres = surface.centres - np.average(surface.centres, axis=0, weights=surface.areas)
    return centres, (centres * surface.areas[:, None]).T @ centres


def _level_axes(surface: Surface) -> np.ndarray:
    """For a character that was turned on the spot before its transform was applied."""
    return axes_of(np.r_[np.linalg.eigh(_moments(surface)[1][:2, :2])[1][:, 0], 0], np.array([0, 0, 1]))


def _tilted_views(surface: Surface, frames: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    """For one that leans or lies: all the way round its plane of symmetry."""
    centres, moments = _moments(surface)
    candidates = [*(axis for frame in frames for axis in frame), *np.linalg.eigh(moments)[1].T]
    across = max(candidates, key=lambda axis: round(_symmetry(centres, axis), 2))
    any_up = frames[0][np.abs(frames[0] @ across).argmin()]
    yield from (axes_of(side * across, up) for side in (1, -1) for up in _circle(across, any_up, 12))


def _symmetry(points: np.ndarray, across: np.ndarray) -> float:
    """The share of occupied cells whose mirror image is occupied too."""
    axes, reach = axes_of(across, np.eye(3)[np.abs(across).argmin()]), np.linalg.norm(points, axis=1).max()
    occupied = np.histogramdd(points @ axes.T, 31, [(-reach, reach)] * 3)[0] > 0
    return float((occupied & occupied[::-1]).sum() / occupied.sum())


def _turns(frame: np.ndarray) -> list[np.ndarray]:
    return [axes_of(left, frame[2]) for left in (frame[0], -frame[0], frame[1], -frame[1])]


def _circle(axis: np.ndarray, start: np.ndarray, count: int) -> list[np.ndarray]:
    _, back, up = axes_of(axis, start)
    return [np.cos(angle) * up + np.sin(angle) * back for angle in np.arange(count) * 2 * np.pi / count]


def _distinct(views: list[np.ndarray]) -> list[np.ndarray]:
    kept: list[np.ndarray] = []
    for view in views:
        if not any(np.allclose(view, other, atol=0.05) for other in kept):
            kept.append(view)
    return kept


def _levelled(space: MouthSpace, views: list[np.ndarray]) -> MouthSpace:
    """A modeller's own axes are more exact than the template's."""
    for view in views:
        if ((view * space.axes).sum(axis=1)[::2] > _LEVEL_HEAD).all():
            return MouthSpace(space.origin, view, space.millimetre)
    return space
