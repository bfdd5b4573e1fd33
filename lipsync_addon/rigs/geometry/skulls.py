"""Finding the head among bones by their weights: it holds the skull."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .skin import Skin

# As shares of the distance between the eyes, and measured from between them:
_HEAD_REACH = 3.5
_CHIN_BELOW = 2.3


class Skull(NamedTuple):
    head: str
    neck: str  # empty if the head's parent is none
    loose: tuple[
        str, ...
    ]  # bones of the face or the hair that do not hang from the head, as in Rigify's exports


def find_skull(skin: Skin, points: np.ndarray, eyes: np.ndarray, size: float, up: np.ndarray) -> Skull | None:
    """`eyes` is the place between them, and `size` how far apart they are."""

    def is_in_the_head(places: np.ndarray, lowest: float) -> np.ndarray:
        return (np.linalg.norm(places - eyes, axis=1) < _HEAD_REACH * size) & (places @ up > lowest)

    # Lids and ears have more vertices than a skull, but none of their bones holds skin so far apart.
    is_held = is_in_the_head(points[skin.vertices], eyes @ up) & (skin.weights > 0.5)
    spreads = np.zeros(len(skin.names))
    for bone in np.unique(skin.bones[is_held]).tolist():
        spreads[bone] = points[skin.vertices[is_held & (skin.bones == bone)]].var(axis=0).sum()
    head = int((spreads >= spreads.max() / 2).argmax())  # a parent comes before its hair
    if not spreads.any() or (neck := skin.parents[head]) < 0:
        return None
    lowest = max(eyes @ up - _CHIN_BELOW * size, skin.pivots[neck] @ up + size / 100)
    is_loose = is_in_the_head(skin.centres(points), lowest) & ~skin.carries[head] & ~skin.carries[:, head]
    is_loose &= skin.carries[is_loose].sum(axis=0) == 1  # their children come along
    is_neck = skin.parents.count(neck) == 1 and skin.parents[neck] >= 0
    is_neck &= bool(np.linalg.norm(skin.pivots[head] - skin.pivots[neck]) < _HEAD_REACH * size)
    loose = tuple(skin.names[bone] for bone in np.flatnonzero(is_loose))
    return Skull(skin.names[head], skin.names[neck] if is_neck else "", loose)
