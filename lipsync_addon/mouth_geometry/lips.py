"""Measuring the lips: the line between them, its corners, and which lip each vertex belongs to."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from . import creases, spreading
from .front_view import FrontView, blurred, steps
from .space import HALF_WIDTH, MouthSpace
from .surface import Surface

XS = steps(-45, 45, 0.5)
WELD = 1e-3
SHALLOWEST_INSIDE = 16.0  # lips that join nearer to their front than this are sealed
_ZS = steps(-24, 24, 0.25)
_LIP_FRONT = 5.0  # the lips' foremost skin is within this of their edge
_CLEAR = 2.5  # visible skin that is this far from a lip's edge belongs to that lip
_FIRST_GAP = 12.0  # the doubt about where the lips meet, before they are measured
_CORNER_DEPTH = 4.0  # where the lips join deeper than this, the slit goes on as a crease
_HIGHEST_SLIT = 18.0  # above or below a first guess
_SKIN_COVERS = 0.6  # of the area around the mouth, at least


@dataclass(frozen=True)
class Lips:
    skin: Surface  # the welded island that they are part of, with the indices of the whole character
    view: FrontView  # of the skin
    line: np.ndarray  # at each of XS: the height at which they meet
    gap: np.ndarray  # and how far apart they are modelled
    side: np.ndarray  # for each vertex: above 0 on the upper lip's side, and more so farther along the skin
    are_parted: bool = False

    def above(self, points: np.ndarray) -> np.ndarray:
        """How far each point is above the line."""
        return points[:, 2] - np.interp(points[:, 0], XS, self.line)

    def front(self, x: np.ndarray) -> np.ndarray:
        """The y of the lips' foremost skin."""
        return np.interp(x, XS, self._front)

    @cached_property
    def _front(self) -> np.ndarray:
        near_line = np.abs(_ZS[:, None] - self.line) < _LIP_FRONT + self.gap / 2
        return blurred(np.fmin.reduce(np.where(near_line, self.view.depth, np.nan))[None], 6)[0]

    @cached_property
    def chin(self) -> float:
        """The z at which the face falls away to the neck."""
        profile = FrontView.of(self.skin, np.array([0.1, 1.1]), steps(-65, -20, 1))
        fallen = ~(profile.depth[:, 0] < self.front(profile.xs)[0] + 32)
        return float(profile.zs[fallen].max(initial=profile.zs[0]))

    def behind(self, points: np.ndarray) -> np.ndarray:
        """How far each point is behind the lips' front."""
        return points[:, 1] - self.front(points[:, 0])

    def is_visible(self, points: np.ndarray) -> np.ndarray:
        """Whether each point is on the outer skin, as seen from the front."""
        depth = self.view.sample(self.view.depth, points[:, 0], points[:, 2])
        return (points[:, 1] < depth + 0.7) & (self.behind(points) < SHALLOWEST_INSIDE)

    def sharp_side(self, vertices: np.ndarray) -> np.ndarray:
        """1 on the upper lip and -1 on the lower. It is between only where they join."""
        return np.clip(self.side[vertices] / 1.5, -1, 1)

    def nearest_vertex(self) -> int:
        return int(np.where(self.skin.used, np.linalg.norm(self.skin.points, axis=1), np.inf).argmin())

    def joins(self) -> np.ndarray:
        """Points along the curves on which the upper side meets the lower."""
        starts = self.skin.triangles[np.ptp((self.side > 0)[self.skin.triangles] * 1, axis=1) > 0]
        ends = np.roll(starts, 1, axis=1)
        crosses = (self.side[starts] > 0) != (self.side[ends] > 0)
        a, b = starts[crosses], ends[crosses]
        share = (self.side[a] / (self.side[a] - self.side[b]))[:, None]
        crossings = self.skin.points[a] * (1 - share) + self.skin.points[b] * share
        return np.linspace(crossings[::2], crossings[1::2], 33).reshape(-1, 3)  # two to a triangle

    @property
    def is_like_a_mouth(self) -> bool:
        """Level and thin, with skin all around, unlike a collar or a visor."""
        left, right = np.interp([HALF_WIDTH, -HALF_WIDTH], XS, self.line)
        has_corners = max(np.abs(_ends_of_slit(self))) < 1.2 * HALF_WIDTH
        return bool(
            has_corners
            and abs(left - right) < 5
            and self.gap.max() < 20
            and np.isnan(self.view.depth).mean() < 0.25
        )


class Located(NamedTuple):
    space: MouthSpace
    lips: Lips
    welded: Surface  # the whole character, in that space
    twin: np.ndarray  # for each vertex, the one that stands for it there


def locate(surface: Surface, space: MouthSpace, corners_are_known: bool) -> Located | None:
    """Lips near a rough guess of their space, and that space made exact. None if there is no skin."""
    welded, twin = surface.at(space.from_world(surface.points)).welded(WELD)
    if (skin := _skin(welded)) is None:
        return None
    triangles = skin.triangles
    view = FrontView.of(skin, XS, _ZS)
    lips = _measured(skin, view, creases.trace(view, corners_are_known))
    for _ in range(3 if lips.are_parted else 1):  # a slit may run on beyond the view
        if lips.are_parted:
            reach = _ends_of_slit(lips)
        else:
            reach = (HALF_WIDTH, -HALF_WIDTH) if corners_are_known else creases.ends(view, lips.line)
        x = np.array(reach)
        left, right = np.column_stack([x, lips.front(x), np.interp(x, XS, lips.line)])
        former, space = space, space.between(left, right)
        line = space.from_world(former.to_world(np.column_stack([XS, 0 * XS, lips.line])))
        skin = Surface(space.from_world(surface.points), triangles)
        lips = _measured(skin, FrontView.of(skin, XS, _ZS), np.interp(XS, line[:, 0], line[:, 2]))
        if np.abs(np.abs(x) - HALF_WIDTH).max() < 4 or not lips.are_parted:
            break
    return Located(space, lips, welded.at(lips.skin.points), twin)


def after_editing(surface: Surface, former: Located) -> Located:
    """The same lips on a mesh that has been refined or cut."""
    space = former.space
    welded, twin = surface.at(space.from_world(surface.points)).welded(WELD)
    skin = _skin(welded) or welded
    lips = replace(former.lips, skin=skin)
    return Located(space, replace(lips, side=_sides(lips)), welded, twin)


def _skin(surface: Surface) -> Surface | None:
    """The foremost of the islands that cover the mouth's surroundings. A beard or the teeth do not."""
    xs, zs = steps(-32, 32, 2), steps(-20, 20, 2)
    corners = surface.points[surface.triangles]
    near = ((corners.min(axis=1) < (32, 40, 20)) & (corners.max(axis=1) > (-32, -40, -20))).all(axis=1)
    island = surface.islands[surface.triangles[:, 0]]
    areas = np.bincount(island[near], surface.areas[near], 1)
    scores = {}
    for label in np.argsort(-areas)[:8]:
        depth = FrontView.of(
            Surface(surface.points, surface.triangles[near & (island == label)]), xs, zs
        ).depth
        if (covered := (np.abs(depth) < 40).mean()) > _SKIN_COVERS:
            scores[label] = (
                covered - np.nanmedian(depth) / 40 + 0.1 * np.log(surface.areas[island == label].sum())
            )
    if not scores:
        return None
    return Surface(surface.points, surface.triangles[island == max(scores, key=scores.__getitem__)])


def _measured(skin: Surface, view: FrontView, crease: np.ndarray) -> Lips:
    """Parted lips are followed along their slit. Sealed ones follow `crease`."""
    lips = Lips(
        skin, view, _arc_of_slit(skin, view), np.full(len(XS), _FIRST_GAP), np.zeros(0), are_parted=True
    )
    for _ in range(2):
        lips = _along_the_slit(replace(lips, side=_sides(lips)))
    lips = replace(lips, side=_sides(lips))
    joins = lips.joins()
    joins = joins[np.abs(lips.above(joins)) < 10]
    least_depth = np.interp(np.abs(joins[:, 0]), [5, 14, 17, 18], [SHALLOWEST_INSIDE, 6, 3, -1e3])
    if (lips.behind(joins) > least_depth).all():
        return lips
    return Lips(skin, view, crease, np.zeros(len(XS)), lips.side)


def _arc_of_slit(skin: Surface, view: FrontView) -> np.ndarray:
    """Roughly, smiling or not: where pixels that are one above the other lie far apart along the skin."""
    flat = Lips(skin, view, np.zeros(len(XS)), np.full(len(XS), 2 * (_HIGHEST_SLIT - _CLEAR)), np.zeros(0))
    jumps = np.nan_to_num(np.diff(view.shown(_sides(flat)), axis=0))
    rows, columns = np.nonzero((jumps > 2) & (np.abs(_ZS[1:, None]) < _HIGHEST_SLIT - 2))
    if len(np.unique(columns)) < 20:
        return flat.line
    arc = np.polyfit(XS[columns], _ZS[rows], 2, w=np.sqrt(jumps[rows, columns]))
    return np.polyval(arc, np.clip(XS, XS[columns].min() - 4, XS[columns].max() + 4))


def _sides(lips: Lips) -> np.ndarray:
    """A vertex belongs to the lip whose outside is nearer along the skin, wherever it lies in space."""
    points = lips.skin.points
    above, behind = lips.above(points), lips.behind(points)
    is_clear = np.abs(above) > _CLEAR + np.interp(points[:, 0], XS, lips.gap) / 2
    is_outside = np.where(np.abs(points[:, 2]) < _ZS[-1], lips.is_visible(points), behind < 0)
    is_far = (np.abs(points[:, 0]) > XS[-1]) | (np.abs(above) > 50) | (behind > 130)
    is_sure = is_far | (is_clear & is_outside) | ~lips.skin.used
    to_upper, to_lower = (
        spreading.distances(
            lips.skin, np.where(is_sure & (sign * above > 0), -np.abs(above), np.inf), ~is_sure
        )
        for sign in (1, -1)
    )
    return np.where(is_sure, above, (np.minimum(to_lower, 1e3) - np.minimum(to_upper, 1e3)) / 2)


def _along_the_slit(lips: Lips) -> Lips:
    """With the line where the visible skin changes from one lip to the other."""
    side = lips.view.shown(lips.side)
    on_a_lip = lips.view.depth < lips.front(XS) + 12
    zs = np.broadcast_to(_ZS[:, None], side.shape)
    bottom_of_upper = np.where(on_a_lip & (side > 0), zs, np.inf).min(axis=0)
    top_of_lower = np.where(on_a_lip & (side < 0), zs, -np.inf).max(axis=0)
    unknown = np.isinf(bottom_of_upper) | np.isinf(top_of_lower)
    upper, lower = (np.where(unknown, lips.line, edge) for edge in (bottom_of_upper, top_of_lower))
    gap = np.maximum(upper - lower - (_ZS[1] - _ZS[0]), 0)
    return replace(lips, line=blurred((upper + lower)[None] / 2, 2)[0], gap=blurred(gap[None], 3)[0])


def _ends_of_slit(lips: Lips) -> tuple[float, float]:
    """The x of the left corner and of the right: where the lips first join near their front."""
    joins = lips.joins()
    x = joins[(lips.behind(joins) < _CORNER_DEPTH) & (np.abs(lips.above(joins)) < 8), 0]
    return x[x > 0].min(initial=XS[-1]), x[x < 0].max(initial=XS[0])
