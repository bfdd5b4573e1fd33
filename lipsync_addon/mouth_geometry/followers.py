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
    JAW = 5  # lower teeth and gums
    TONGUE = 6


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
    (_, _, bottom), (side, back, top) = (
        places.min(axis=0),
        np.abs(places).max(axis=0)[:2].tolist() + [places[:, 2].max()],
    )
    on_lower_face = chin < top < 75 and bottom < 35 and side < 95 and back < 110 and places[:, 1].min() < 50
    if not (on_lower_face or is_named_beard):
        return Role.STILL
    return Role.MOUSTACHE if top > -bottom and bottom > -14 else Role.BEARD


def _inner_roles(islands: list[np.ndarray]) -> list[np.ndarray | Role]:
    """Rows of teeth are told apart at their front, since they may rise or fall toward the throat."""
    fronts = [each[each[:, 1] < each[:, 1].min() + 8] for each in islands]
    heights = np.array([(front[:, 2].min() + front[:, 2].max()) / 2 for front in fronts])
    centres = np.array([each.mean(axis=0) for each in islands])
    is_arch = np.array([np.ptp(each[:, 0]) > _ARCH_WIDTH for each in islands])
    found: list[np.ndarray | Role] = []
    for index, (places, front) in enumerate(zip(islands, fronts, strict=True)):
        rivals = (
            is_arch
            if is_arch[index]
            else ~is_arch & (np.linalg.norm((centres - centres[index])[:, :2], axis=1) < 10)
        )
        if _is_tongue(places):
            found.append(Role.TONGUE)
        elif (
            min(places[:, 2].max(), -places[:, 2].min()) > 7 and abs(heights[index]) < 3.5 and is_arch[index]
        ):
            is_lining = (
                np.ptp(places[np.abs(places[:, 0]) < 8, 1]) > 20
                if (np.abs(places[:, 0]) < 8).any()
                else False
            )
            found.append(
                Role.LINING if is_lining else np.where(places[:, 2] < heights[index], Role.JAW, Role.STILL)
            )
        else:
            bite = (heights[rivals].min() + heights[rivals].max()) / 2 if np.ptp(heights[rivals]) > 4 else -1
            found.append(Role.JAW if heights[index] < bite else Role.STILL)
    return found


def _is_tongue(places: np.ndarray) -> bool:
    """Flat, and long down the middle, where a row of teeth is thin. It lies behind them, and below the palate."""
    middle = places[np.abs(places[:, 0]) < 0.2 * np.ptp(places[:, 0])]
    if not len(middle) or np.ptp(middle[:, 1]) < max(15, 0.6 * np.ptp(places[:, 1])):
        return False
    tip = middle[middle[:, 1].argmin()]
    return bool(np.ptp(places[:, 0]) < 46 and tip[1] > 12 and tip[2] < 5 and places[:, 2].max() < 15)
