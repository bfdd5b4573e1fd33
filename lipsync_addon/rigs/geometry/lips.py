"""Finding the lips from how a mesh moves as its mouth opens, and describing what any movement does to them.

Seen from the front, the skin's drop jumps at the line between the lips, from little above to much below.
That holds for a person, a fox and a robot, whatever moves them.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .surface import FORWARD, LEFT, UP, Profile, Spots, Surface, facings

WIDTH_MM = 47.5  # of Ready Player Me's mouth. Lengths on any face are millimetres on a mouth of this width
SHUT_MM = 1.5  # lips that are no farther apart look shut

UPPER, LOWER, LEFT_CORNER, RIGHT_CORNER, CHIN = range(5)  # the spots of `Lips`

# As shares of the breadth of what moves, which is all that is known of the mouth's size at first:
_RAY_SPACING = 1 / 250
_SCAN_STEP = 1 / 20
_SOFTEST_JUMP = 20  # rays; skin that stretches over more is no lip
_FAINTEST_JUMP = 0.2  # of the farthest that any vertex moves
_CUT_JUMP = 0.75  # of the jump, between two rays: the lips are apart, or fold in between
_CORNER_JUMP = 0.1  # of the jump in the middle
_STAIRS = 4  # with more steps of about its size beside it, a jump is only one of a staircase
# In mouth widths:
_RIM_DEPTH = 0.08  # a lip is no farther behind the front of the mouth
_HOLE_DEPTH = 0.15  # and the inside of the mouth is at least so far behind it
_ON_THE_LIP = 0.03  # from its edge
_CHIN_BELOW = 0.55

_MIDLINE_RAYS = 3000  # 0.6 mm apart on a whole person

MovesOf = Callable[[np.ndarray], np.ndarray]  # from vertices to their moves


class LipShape(NamedTuple):
    """What a movement does to the lips, in millimetres."""

    gap: float = 0.0
    width: float = 0.0
    pout: float = 0.0
    smile: float = 0.0  # the corners' rise
    bite: float = 0.0  # how far the lower lip goes behind the upper
    sneer: float = 0.0  # the upper lip's rise
    chin: float = 0.0  # its drop
    skew: float = 0.0  # the mouth's shift to the left
    tilt: float = 0.0  # of the left corner above the right
    lean: float = 0.0  # how much more the left half moves than the right

    @property
    def unevenness(self) -> float:
        return abs(self.skew) + abs(self.tilt) + abs(self.lean)


@dataclass(frozen=True)
class Lips:
    axes: np.ndarray  # rows: forward, left and up
    middle: np.ndarray  # of the line between the lips, along those axes
    width: float
    spots: Spots
    rest_gap: float  # in millimetres; more than 0 on a mouth that is modelled open
    is_sealed: bool  # whether the skin only stretches where it should part

    def shape(self, moves: np.ndarray) -> LipShape:
        """`moves` are those of `spots`, in the mesh's space."""
        upper, lower, left, right, chin = moves @ self.axes.T * (WIDTH_MM / self.width)
        return LipShape(
            gap=upper[UP] - lower[UP],
            width=left[LEFT] - right[LEFT],
            pout=(upper[FORWARD] + lower[FORWARD]) / 2,
            smile=(left[UP] + right[UP]) / 2,
            bite=upper[FORWARD] - lower[FORWARD],
            sneer=upper[UP],
            chin=-chin[UP],
            skew=(left[LEFT] + right[LEFT] + lower[LEFT]) / 3,
            tilt=left[UP] - right[UP],
        )


class Jump(NamedTuple):
    below: int  # the index in a profile of the last ray beneath it
    size: float
    is_sharp: bool  # whether it lies between two rays, as it does where lips are not joined


def find_lips(
    surface: Surface, opening: np.ndarray, up: np.ndarray, exact: MovesOf | None = None
) -> Lips | None:
    """`opening` is how each vertex moves as the mouth opens. None if that parts nothing.

    With `exact`, it need only have the moves of a sample, and 0 for the other vertices.
    """
    travel = np.sqrt(np.einsum("vi,vi->v", opening, opening))
    if not len(surface.starts) or travel.max() <= 0:
        return None
    moving = surface.points[travel > 0.3 * travel.max()]
    for axes in _likely_facings(surface.points, moving, up):
        search = _Search(surface, opening, moving, axes, exact)
        if lips := search.lips(_FAINTEST_JUMP * travel.max()):
            return lips
    return None


def largest_jump(drops: np.ndarray, rays: int = _SOFTEST_JUMP) -> Jump:
    """Where the drop along a profile grows most, going down, within so many rays."""
    rays = min(rays, len(drops) - 1)
    if rays < 1:
        return Jump(0, 0.0, False)
    steps, spans = -np.diff(drops), drops[:-rays] - drops[rays:]
    first = int(spans.argmax())
    if steps.max() > spans[first] / 3:
        return Jump(int(steps.argmax()), float(max(steps.max(), spans[first])), True)
    passed = steps[first : first + rays].cumsum()
    return Jump(first + int((passed >= spans[first] / 2).argmax()), float(spans[first]), False)


def _is_a_stair(drops: np.ndarray, jump: Jump) -> bool:
    """On a dense mesh, weights of a few levels make sharp steps all over the cheek."""
    is_step = drops[:-2] - drops[2:] > 0.45 * jump.size
    return int((is_step[1:] & ~is_step[:-1]).sum()) > _STAIRS


def _likely_facings(points: np.ndarray, moving: np.ndarray, up: np.ndarray) -> list[np.ndarray]:
    """A mouth is at the front of what lies around it."""
    centre, size = np.median(moving, axis=0), np.ptp(moving, axis=0).max()
    reach = np.where(up == 0, 3 * size, size / 2)
    around = points[(np.abs(points - centre) <= reach).all(axis=1)]
    ahead = centre - (around.min(axis=0) + around.max(axis=0)) / 2 if len(around) else np.zeros(3)
    return sorted(facings(up), key=lambda axes: -round(4 * float(axes[FORWARD] @ ahead) / max(size, 1e-9)))


class _Search:
    """For a face that looks one way. Points and moves are along its axes."""

    def __init__(
        self,
        surface: Surface,
        opening: np.ndarray,
        moving: np.ndarray,
        axes: np.ndarray,
        exact: MovesOf | None,
    ) -> None:
        self.axes, self._exact = axes, exact
        surface, opening, moving = (
            surface.along(axes),
            opening @ axes.T.astype(opening.dtype),
            moving @ axes.T,
        )
        right, left = np.percentile(moving[:, LEFT], (1, 99))
        self.breadth = float(left - right)
        self.across = float(left + right) / 2 + self.breadth / 400  # beside the seam of a mirrored mesh
        low, high = moving[:, UP].min() - self.breadth / 2, moving[:, UP].max() + self.breadth / 2
        self.surface, self.opening = surface.between(low, high), opening
        self.band = self.surface  # the part of it around the lips, once those are known
        self.heights = np.arange(low, high, max(self.breadth * _RAY_SPACING, (high - low) / 4000, 1e-9))

    def lips(self, faintest: float) -> Lips | None:
        profile = self.surface.profile(self.across, self.heights)
        jump = largest_jump(self._drops(profile))
        if jump.size < faintest or self.breadth <= 0:
            return None
        line = float(profile.heights[jump.below])
        self.band = self.surface.between(line - self.breadth / 2, line + self.breadth / 2)
        (left, left_height), (right, right_height) = (self._corner(way, line, jump) for way in (1, -1))
        width = left - right
        if abs(left_height - right_height) > 0.02 * width:  # a mouth is level, so one scan has strayed
            left_height = right_height = max(left_height, right_height)
        upper, lower, rest_gap = self._rims(profile, jump, width)
        on_profile = (upper + _ON_THE_LIP * width, lower - _ON_THE_LIP * width, lower - _CHIN_BELOW * width)
        found = [profile.nearest(height) for height in on_profile]
        corners = [
            self._corner_spot(left - 0.06 * width, left_height, width),
            self._corner_spot(right + 0.06 * width, right_height, width),
        ]
        spots = Spots.joined([profile.spots.picked(found[:2]), *corners, profile.spots.picked(found[2:])])
        middle = np.array([profile.fronts[found[:2]].mean(), (left + right) / 2, (upper + lower) / 2])
        is_cut = -np.diff(self._drops(profile))[jump.below] > _CUT_JUMP * jump.size
        is_sealed = not is_cut and self._only_stretches(spots, width, profile.materials[found[:2]])
        left, right = self._moves(spots)[[LEFT_CORNER, RIGHT_CORNER], LEFT]
        if left - right > width / 4:  # an anime mouth is a short line until it opens
            width += float(left - right)
        return Lips(self.axes, middle, width, spots, rest_gap * WIDTH_MM / width, is_sealed)

    def _drops(self, profile: Profile) -> np.ndarray:
        return -self._moves(profile.spots)[:, UP]

    def _moves(self, spots: Spots) -> np.ndarray:
        self._complete(spots.vertices)
        return spots.of(self.opening)

    def _complete(self, vertices: np.ndarray) -> None:
        if self._exact:
            self.opening[vertices] = self._exact(vertices) @ self.axes.T

    def _corner_spot(self, across: float, height: float, width: float) -> Spots:
        """Just above the line, unless the mouth is a patch that moves over still skin, as in anime."""
        profile = self.band.profile(across, self.heights)
        profile = profile if len(profile.heights) else self.surface.profile(self.across, self.heights)
        nearest_first = np.abs(profile.heights - height - 0.04 * width).argsort()
        does_move = np.abs(self._moves(profile.spots)).sum(axis=1)[nearest_first] > 0
        return profile.spots.picked([nearest_first[does_move.argmax()]])

    def _corner(self, way: int, line: float, middle: Jump) -> tuple[float, float]:
        """Follow the line between the lips sideways until it ends. Returns how far across, and how high."""
        rays, least = (2, _CORNER_JUMP) if middle.is_sharp else (_SOFTEST_JUMP, 0.5)
        across, step = self.across, way * self.breadth * _SCAN_STEP
        while abs(step) > self.breadth * _SCAN_STEP / 8 and abs(across - self.across) < self.breadth:
            profile = self.band.profile(
                across + step, self.heights[abs(self.heights - line) < self.breadth / 4]
            )
            drops = self._drops(profile)
            jump = largest_jump(drops, rays)
            if jump.size >= least * middle.size and not (middle.is_sharp and _is_a_stair(drops, jump)):
                across, line = across + step, float(profile.heights[jump.below])
            else:
                step /= 2
        return across + step, line

    def _rims(self, profile: Profile, jump: Jump, width: float) -> tuple[float, float, float]:
        """The heights of the upper lip's edge and of the lower one's, and the hole between them at rest."""
        heights, fronts, drops = profile.heights, profile.fronts, self._drops(profile)
        rays = np.arange(len(heights))
        above = (rays > jump.below) & (heights < heights[jump.below + 1] + 0.6 * width)
        below = (rays <= jump.below) & (heights > heights[jump.below] - 0.6 * width)
        below &= drops >= min(drops[jump.below], drops[below].max() / 2)  # the jaw, and not the chest
        front = min(fronts[above].max(), fronts[below].max())
        is_lip = fronts >= front - _RIM_DEPTH * width
        upper, lower = rays[above & is_lip][0], rays[below & is_lip][-1]
        inside = fronts[lower + 1 : upper]
        if len(inside) and np.median(inside) > front - _HOLE_DEPTH * width:  # the crease of shut lips
            return float(heights[jump.below + 1]), float(heights[jump.below]), 0.0
        gap = heights[upper] - heights[lower] - (self.heights[1] - self.heights[0])
        return float(heights[upper]), float(heights[lower]), float(gap)

    def _only_stretches(self, spots: Spots, width: float, skins: np.ndarray) -> bool:
        """Whether there is only more of the same skin between the open lips."""
        upper, lower = self._moves(spots)[[UPPER, LOWER], UP]
        if upper <= lower:
            return True
        cut = self.surface.edges_across(self.across)
        self._complete(np.append(self.surface.starts[cut], self.surface.ends[cut]))
        opened = self.surface.moved(self.opening * np.float32(0.3 * width / (upper - lower)))
        lips = spots.of(opened.points)[[UPPER, LOWER]]
        heights = np.linspace(lips[:, UP].min(), lips[:, UP].max(), 40)
        inside = opened.profile(self.across, heights)
        return bool(
            len(inside.heights) >= len(heights) - 2
            and inside.fronts.min() > lips[:, FORWARD].min() - 2 * _HOLE_DEPTH * width
            and np.isin(inside.materials, skins).all()
            and np.abs(np.diff(self._drops(inside))).max() < (upper - lower) / 4
        )


def midlines(surface: Surface, up: np.ndarray) -> list[tuple[np.ndarray, Profile]]:
    """The axes and the profile for each way that a symmetrical character may face."""
    if not len(surface.starts):
        return []
    points = surface.points[surface.starts[:: 1 + len(surface.starts) // 20000]]
    heights = points @ up
    head = points[heights >= np.percentile(heights, 80)]

    def lopsidedness(axes: np.ndarray) -> float:
        across = np.percentile(head @ axes[LEFT], np.linspace(2, 98, 25))
        return round(float(np.ptp(across + across[::-1]) / max(np.ptp(across), 1e-9)), 1)

    usual, opposite, *sideways = facings(up)
    ways = sideways if lopsidedness(sideways[0]) < lopsidedness(usual) else [usual, opposite]
    rays = np.linspace(heights.min(), heights.max(), _MIDLINE_RAYS)
    beside = np.ptp(head @ ways[0][LEFT]) / 500
    return [(axes, surface.along(axes).profile(np.median(head @ axes[LEFT]) + beside, rays)) for axes in ways]
