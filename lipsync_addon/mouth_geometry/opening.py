"""Where sealed lips are cut, and the lining that closes the head behind them."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from . import spreading
from .enclosure import Enclosure
from .front_view import FrontView, blurred, steps
from .lips import SHALLOWEST_INSIDE, XS, Lips
from .space import HALF_WIDTH
from .surface import Surface

PARTING = 0.005  # how far each cut lip is moved from the other, so that they are never welded again
_FINEST_EDGE, _FINE_REACH = 3.5, 38.0
_COARSE_EDGE = 8.0
_LIP_HEIGHT = 5.0  # lower rings are the lips themselves
_DEEPEST = 62.0
# Each ring of the lining: its depth behind the lips' edge, its height, and its share of the mouth's width.
_RINGS = ((2.5, 0.4, 1.0), (4.0, 4.0, 1.03), (6.0, 13.0, 1.1), (28.0, 15.0, 1.12), (48.0, 9.0, 0.8))


def is_too_long(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Which edges are too long to bend as lips do. Farther from the mouth, they may be longer."""
    lengths, distances = np.linalg.norm(ends - starts, axis=1), from_mouth((starts + ends) / 2)
    return (lengths > _FINEST_EDGE + 0.3 * distances) & (distances < _FINE_REACH + lengths / 2)


def is_coarse(lips: Lips) -> bool:
    """Whether the skin at the mouth is mostly large faces."""
    skin = lips.skin
    sides = skin.points[lips.view.corners[::8, ::8][~np.isnan(lips.view.depth[::8, ::8])]]
    shortest = np.linalg.norm(sides - np.roll(sides, 1, axis=1), axis=2).min(axis=1)
    return bool(np.median(shortest) > _COARSE_EDGE)


def from_mouth(points: np.ndarray) -> np.ndarray:
    """Distances from the flat box that the line between the lips lies in."""
    return np.linalg.norm(np.maximum(np.abs(points) - (HALF_WIDTH, 10, 3), 0), axis=1)


def cut_field(lips: Lips) -> np.ndarray:
    """A value for each vertex that is 0 on the cut: the visible line, or the bottom of a deep crease."""
    points = lips.skin.points
    above = lips.above(points)
    free = np.abs(above) < np.where(lips.is_visible(points), 1, 6)
    field = spreading.harmonic(lips.skin, above, free & (from_mouth(points) < 15) & lips.skin.used)
    return np.where(np.abs(field) < 1e-4, 1e-4, field)


def is_on_cut(lips: Lips, points: np.ndarray) -> np.ndarray:
    return (np.abs(points[:, 0]) < HALF_WIDTH + 0.5) & (lips.behind(points) < SHALLOWEST_INSIDE + 2)


def clutter_field(lips: Lips) -> np.ndarray:
    """Above 0 for hidden skin where the lining goes, such as what a remesh has left of a former inside.

    It is 0 on a smooth wall just behind the crease, so that trimming the lips there leaves a clean edge.
    """
    x, y, z = lips.skin.points.T
    near_line = np.abs(lips.view.zs[:, None] - lips.line) < 2
    crease = np.fmax.reduce(np.where(near_line, lips.view.depth, np.nan))
    wall = blurred(np.fmin(crease, lips.front(XS) + 10)[None], 4)[0]
    behind = y - np.maximum(np.interp(x, XS, wall), lips.view.sample(lips.view.depth, x, z)) - 1
    within = np.minimum.reduce([32 - np.abs(x), 18 - np.abs(lips.above(lips.skin.points)), room(lips) - y])
    covered = Enclosure(lips).cover(lips.skin.points) - 2
    return np.nan_to_num(np.minimum.reduce([behind, within, covered]), nan=-1) * lips.skin.used - 1e-4


def room(lips: Lips) -> float:
    """The y that the inside may reach without coming out at the back of the head."""
    from_behind = lips.skin.at(lips.skin.points * (1, -1, 1))
    back = -FrontView.of(from_behind, steps(-24, 24, 8), steps(-16, 16, 8)).depth
    back = back[back > 25]  # a mask has no back
    return float(min(0.8 * back.min(initial=np.inf), _DEEPEST))


def rim(lips: Lips) -> np.ndarray:
    """The open edges of the lips, if nothing lies behind them. Nostrils and throats may be open too."""
    edges, points = lips.skin.open_edges, lips.skin.points
    edges = edges[(from_mouth(points[edges[:, 0]]) < 30)]
    loops = Surface(points, edges[:, [0, 1, 1]]).islands[edges[:, 0]]
    chosen = np.zeros(len(edges), bool)
    for loop in np.unique(loops):
        vertices = edges[loops == loop, 0]
        has_both_lips = lips.side[vertices].min() < 0 < lips.side[vertices].max()
        is_shallow = lips.behind(points[vertices]).min() < SHALLOWEST_INSIDE + 4
        x = points[vertices, 0]
        if has_both_lips and is_shallow and np.ptp(x) > HALF_WIDTH and np.abs(x).max() < XS[-1]:
            chosen |= loops == loop
    return edges[chosen]


def lining(lips: Lips, vertices: np.ndarray) -> np.ndarray:
    """Rings x vertices x 3: where each vertex of the rim leads. The last ring is a single point."""
    points, deepest = lips.skin.points[vertices], room(lips)
    x, above = points[:, 0], lips.above(points)
    across = np.minimum(np.abs(x) / np.abs(x).max(), 1)
    outward = lips.sharp_side(vertices) * (1 - across**2) ** 0.4
    around = sliding_window_view(np.pad(blurred(lips.view.depth, 0.5), 5, "edge"), (11, 11))
    skin = around.max(axis=(2, 3))
    rings, y, enclosure = [], points[:, 1], Enclosure(lips)
    for depth, height, width in _RINGS:
        z = points[:, 2] + outward * np.maximum(height - np.abs(above), 0.2)
        behind_skin = np.minimum(lips.view.sample(skin, x * width, z), lips.front(x * width) + 18) + 1.5
        y = np.maximum.reduce([y + 0.3, points[:, 1] + depth * deepest / _DEEPEST, behind_skin])
        ring = np.column_stack([x * width, y, z])
        rings.append(enclosure.drawn_in(ring) if height > _LIP_HEIGHT else ring)
    return np.array([*rings, np.tile((0, max(deepest, y.max()), 0), (len(x), 1))])
