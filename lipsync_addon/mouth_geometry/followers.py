"""Telling apart the islands that move with the skin: teeth, a tongue, a lining and a beard."""

from __future__ import annotations

from enum import IntEnum

import numpy as np

from .lips import XS, Lips
from .surface import Surface

_ARCH_WIDTH = 22.0  # an island inside the mouth that is narrower is a single tooth


class Role(IntEnum):
    STILL = 0  # upper teeth too
    SKIN = 1
    LINING = 2  # an inside that is not joined to the lips
    BEARD = 3  # or whatever else lies on the lower face
    MOUSTACHE = 4  # stays with the upper lip, even where it hangs below it
    THROAT = 5  # stretches between the jaws
    JAW = 6  # lower teeth and gums
    TONGUE = 7


def roles(welded: Surface, lips: Lips, named_beard: np.ndarray) -> tuple[np.ndarray, bool]:
    """The role of each vertex, and whether the mouth has teeth. `named_beard` is a mask of vertices."""
    found = np.where(lips.skin.used, Role.SKIN, Role.STILL)
    others = np.flatnonzero(welded.used & ~lips.skin.used)
    others = others[np.argsort(welded.islands[others], kind="stable")]
    # Heights are taken from the line between the lips, and depths from their front.
    places = np.column_stack([welded.points[:, 0], lips.behind(welded.points), lips.above(welded.points)])
    hidden = _is_hidden(lips, welded.points)
    inside = []
    for island in (
        np.split(others, np.flatnonzero(np.diff(welded.islands[others])) + 1) if len(others) else ()
    ):
        if hidden[island].mean() > 0.8 and (np.abs(places[island].mean(axis=0)) < (38, 80, 26)).all():
            inside.append(island)
        else:
            found[island] = _outer_role(places[island], lips.chin, named_beard[island[0]])
    places[:, 1] = welded.points[:, 1] - lips.front(np.zeros(1))
    inner = _inner_roles([places[island] for island in inside])
    for island, role in zip(inside, inner, strict=True):
        found[island] = role
    return found, any(not np.isin(role, (Role.LINING, Role.TONGUE)).all() for role in inner)


def _is_hidden(lips: Lips, points: np.ndarray) -> np.ndarray:
    skin = lips.view.sample(lips.view.depth, points[:, 0], points[:, 2])
    in_reach = (np.abs(points[:, 0]) < XS[-1] + 5) & (np.abs(points[:, 2]) < 50) & (points[:, 1] < 120)
    in_the_gap = np.abs(lips.above(points)) < np.interp(points[:, 0], XS, lips.gap) / 2 + 1
    return in_reach & np.where(in_the_gap, lips.behind(points) > 0, ~(points[:, 1] < skin))


def _outer_role(places: np.ndarray, chin: float, is_named_beard: bool) -> Role:
    """Hair starts higher than a beard, a collar lower, and a scarf goes farther back."""
    (_, front, bottom), (_, back, top) = places.min(axis=0), places.max(axis=0)
    is_low = chin < top < 75 and bottom < 22
    is_in_front = front < 50 and back < 110 and np.abs(places[:, 0]).max() < 95
    if not (is_named_beard or (is_low and is_in_front)):
        return Role.STILL
    return Role.MOUSTACHE if top > -bottom and bottom > -14 else Role.BEARD


def _inner_roles(islands: list[np.ndarray]) -> list[np.ndarray | Role]:
    """A row of teeth is compared with the other rows, and a single tooth with those above and below it."""
    heights = np.array([_height_of_front(each) for each in islands])
    centres = np.array([each.mean(axis=0)[:2] for each in islands])
    is_tongue = np.array([_is_tongue(each) for each in islands], bool)
    is_tooth = np.array([np.ptp(each[:, 0]) < _ARCH_WIDTH for each in islands], bool)
    found: list[np.ndarray | Role] = []
    for index, (places, height) in enumerate(zip(islands, heights, strict=True)):
        is_near = np.linalg.norm(centres - centres[index], axis=1) < 10
        peers = heights[~is_tongue & (is_tooth & is_near if is_tooth[index] else ~is_tooth)]
        is_in_both_jaws = min(places[:, 2].max(), -places[:, 2].min()) > 7 and abs(height) < 3.5
        if is_tongue[index]:
            found.append(Role.TONGUE)
        elif is_in_both_jaws and not is_tooth[index]:
            by_height = np.where(places[:, 2] < height, Role.JAW, Role.STILL)
            found.append(Role.LINING if np.ptp(_middle(places)[:, 1]) > 20 else by_height)
        else:
            bite = (peers.min() + peers.max()) / 2 if np.ptp(peers) > 4 else -1
            found.append(Role.JAW if height < bite else Role.STILL)
    return found


def _height_of_front(places: np.ndarray) -> float:
    """Rows of teeth may rise or fall toward the throat."""
    front = places[places[:, 1] < places[:, 1].min() + 8, 2]
    return (front.min() + front.max()) / 2


def _middle(places: np.ndarray) -> np.ndarray:
    across = np.abs(places[:, 0])
    return places[across <= across.min() + 0.2 * np.ptp(places[:, 0])]


def _is_tongue(places: np.ndarray) -> bool:
    """Long down the middle, where a row of teeth is thin. It lies behind them, and below the palate."""
    middle = _middle(places)
    across, depth, height = middle[middle[:, 1].argmin()]
    is_long = np.ptp(middle[:, 1]) > max(15, 0.6 * np.ptp(places[:, 1])) and np.ptp(places[:, 0]) < 46
    return bool(is_long and abs(across) < 10 and depth > 12 and height < 5 and places[:, 2].max() < 15)
