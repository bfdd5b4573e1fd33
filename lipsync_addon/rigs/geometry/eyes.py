"""The eyes on a mesh: how far they can turn, and where their lids are."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

import numpy as np

from ..mapping import Mix
from .lips import Lips
from .skin import Skin
from .surface import FORWARD, LEFT, UP, Spots, Surface

HUMAN_REACH = (18.0, 30.0)  # degrees up or down, and sideways, before a person would turn the head

# As shares of the distance between the irises:
_IRIS_TRAVEL = (0.1, 0.15)  # up or down, and sideways, before the lids hide most of an iris
_EYEBALL_RADIUS = 0.2
_LID_DEPTH = 0.1  # a lid is no farther behind the iris
_BROW_MOVES = 0.025  # a control that raises a brow less is not for the brows

_SMALLEST_EYE = 0.08  # its opening, in mouth widths
_SIDES = ("Left", "Right")


class Eye(NamedTuple):
    """Places are along the face's axes."""

    pivot: np.ndarray
    iris: np.ndarray
    size: float  # the distance to the other eye


class Lids(NamedTuple):
    spots: Spots  # on the edge of the upper lid, and of the lower one
    opening: float


def eyes_of(pivots: np.ndarray, eyeballs: list[np.ndarray]) -> list[Eye]:
    """`eyeballs` are the points that each eye's bone turns, which may be none."""
    apart = float(np.linalg.norm(pivots[0] - pivots[1]))
    irises = [
        _foremost(points) if len(points) else pivot + (_EYEBALL_RADIUS * apart, 0, 0)
        for pivot, points in zip(pivots, eyeballs, strict=True)
    ]
    size = float(np.linalg.norm(irises[0] - irises[1]))
    return [Eye(pivot, iris, size) for pivot, iris in zip(pivots, irises, strict=True)]


def reach(eye: Eye) -> tuple[float, float]:
    """A large flat eye turns about a point deep in the head, so its iris travels far for each degree."""
    lever = max(float(np.linalg.norm(eye.iris - eye.pivot)), 1e-9)
    degrees = np.degrees(np.arcsin(np.minimum(np.multiply(_IRIS_TRAVEL, eye.size / lever), 1)))
    upwards, sideways = np.minimum(degrees, HUMAN_REACH).tolist()
    return upwards, sideways


def find_lids(skin: Surface, eye: Eye) -> Lids | None:
    """`skin` is the face along its axes, without the eyeballs. None if it has no opening for this eye."""
    heights = eye.iris[UP] + np.linspace(-0.35, 0.35, 141) * eye.size
    profile = skin.profile(eye.iris[LEFT], heights)
    is_lid = profile.fronts > eye.iris[FORWARD] - _LID_DEPTH * eye.size
    above, below = (np.flatnonzero(is_lid & (way * (profile.heights - eye.iris[UP]) > 0)) for way in (1, -1))
    if not (len(above) > 2 and len(below) > 2):
        return None
    opening = float(profile.heights[above[0]] - profile.heights[below[-1]])
    return Lids(profile.spots.picked([above[2], below[-3]]), opening) if opening > 0.03 * eye.size else None


def under_lid(
    skin: Surface, drops: np.ndarray, place: np.ndarray, lips: Lips
) -> tuple[list[Eye], list[Lids]] | None:
    """Both eyes, if these `drops` of the vertices shut the left one near a `place`.

    A lid ends at an edge, below which nothing follows it. A brow takes the skin beneath it along.
    """
    heights = place[UP] + np.linspace(-0.7, 0.3, 201) * lips.width
    profile = skin.profile(place[LEFT], heights)
    seen = profile.spots.of(drops)
    if len(seen) < 20 or (opening := float(seen.max())) < _SMALLEST_EYE * lips.width:
        return None
    edge = int((seen > 0.6 * opening).argmax())
    if edge < 3 or seen[max(edge - 6, 0)] > 0.4 * opening:
        return None
    top, apart = profile.heights[edge], place[LEFT] - lips.middle[LEFT]
    irises = [
        np.array([profile.fronts[edge], lips.middle[LEFT] + way * apart, top - opening / 2])
        for way in (1, -1)
    ]
    rims = [skin.profile(iris[LEFT], heights) for iris in irises]
    if not all(len(rim.heights) for rim in rims):
        return None
    rim_heights = top + opening / 8, top - 1.1 * opening
    lids = [Lids(rim.spots.picked(list(map(rim.nearest, rim_heights))), opening) for rim in rims]
    return [Eye(iris, iris, 2 * apart) for iris in irises], lids


def eyeball_bones(skin: Skin, points: np.ndarray, lips: Lips) -> tuple[str, ...]:
    """The left and the right bone that each turn a ball above the mouth, or none."""
    places = (skin.pivots @ lips.axes.T - lips.middle) / lips.width
    forward, across, up = places.T
    is_placed = (forward > -2) & (np.abs(across) > 0.2) & (np.abs(across) < 1.8) & (up > 0.5) & (up < 3)
    radii = np.linalg.norm(points[skin.vertices] - skin.pivots[skin.bones], axis=1)
    counts = np.maximum(np.bincount(skin.bones, minlength=len(places)), 1)
    mean, square = (np.bincount(skin.bones, radii**power, len(places)) / counts for power in (1, 2))
    is_ball = (skin.masses / counts > 0.9) & (square - mean**2 < (mean / 3) ** 2)
    balls = np.flatnonzero(is_placed & is_ball).tolist()
    for left, right in product(balls, repeat=2):
        if across[left] > 0 and np.linalg.norm(places[left] * (1, -1, 1) - places[right]) < 0.15:
            return skin.names[left], skin.names[right]
    return ()


def brow_spots(skin: Surface, eye: Eye, outwards: int) -> Spots | None:
    """The inner end of the brow and the outer one. `outwards` is 1 for the left eye, and -1 for the right."""
    height = np.array([eye.iris[UP] + 0.3 * eye.size])
    found = [skin.profile(eye.iris[LEFT] + outwards * way * eye.size, height).spots for way in (-0.25, 0.2)]
    return Spots.joined(found) if all(len(each.vertices) for each in found) else None


def _foremost(points: np.ndarray) -> np.ndarray:
    """The middle of an eyeball as seen from the front, at its very front."""
    return np.array([points[:, FORWARD].max(), *(points.min(axis=0) + points.max(axis=0))[1:] / 2])


class EyeShape(NamedTuple):
    """What a control does around the left eye and the right."""

    shut_left: float  # as shares of the eye's opening
    shut_right: float
    squint_left: float  # the lower lid's rise
    squint_right: float
    inner_left: float  # the brows' rise, as shares of the distance between the eyes
    outer_left: float
    inner_right: float
    outer_right: float


def expression_mixes(shapes: dict[str, EyeShape]) -> dict[str, Mix]:
    """The controls that blink and move the brows, under ARKit's names. None serves for both."""
    if not shapes:
        return {}
    names, table = np.array(list(shapes)), np.array(list(shapes.values()))
    shut, squint, brows = table[:, :2], table[:, 2:4], table[:, 4:].reshape(-1, 2, 2)
    mixes: dict[str, dict[str, float]] = {}

    def choose(control: str, side: int, scores: np.ndarray, least: float) -> None:
        best = int(scores[:, side].argmax())
        if scores[best, side] > least:
            mixes.setdefault(control, {})[str(names[best])] = 1.0

    blinks = np.minimum(shut, 1) - np.abs(squint) / 2 - 3 * np.abs(brows).max(axis=2)
    is_brow = np.abs(shut).max(axis=1, keepdims=True) < 0.35
    for side, ending in enumerate(_SIDES):
        choose(f"eyeBlink{ending}", side, blinks - 0.1 * np.abs(shut[:, ::-1]), 0.45)
        choose("browInnerUp", side, brows[:, :, 0] * is_brow, _BROW_MOVES)
        choose(f"browOuterUp{ending}", side, brows[:, :, 1] * is_brow, _BROW_MOVES)
        choose(f"browDown{ending}", side, -brows.mean(axis=2) * is_brow, _BROW_MOVES / 2)
    # One side alone would wink, or look lopsided.
    paired = (
        name
        for name in mixes
        if name.replace("Left", "Right") in mixes and name.replace("Right", "Left") in mixes
    )
    return {name: tuple(mixes[name].items()) for name in paired}
