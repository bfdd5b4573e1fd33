"""Finding the jaw among bones by their weights: it holds the lower lip, and not the upper."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .. import face_bones
from .lips import LOWER, UPPER, Lips, find_lips, largest_jump, midlines
from .skin import Skin
from .surface import FORWARD, UP, Surface

_LEAST_HOLD = 0.4  # how much more of the lower lip than of the upper a jaw holds
_MOST_TRIED = 6


class Jaw(NamedTuple):
    bone: int
    lips: Lips
    holds_the_lip: bool  # if not, the bones of the lower face have lost their parent, as in Rigify's exports


def find_jaw(skin: Skin, surface: Surface, up: np.ndarray, named: str) -> Jaw | None:
    """`named` is the bone that names suggest, if any. It is tried first."""
    first = [skin.names.index(named)] if named else []
    # In Rigify's exports the jaw holds only the chin, whose edge would pass for the line between the lips.
    lower_lips = skin.carries[list(map(face_bones.is_lower_lip, skin.names))].any(axis=0) & (skin.masses > 0)
    are_adrift = bool(first) and lower_lips.any() and not (lower_lips & skin.carries[first[0]]).any()
    if are_adrift and (lips := _lips(skin, surface, up, lower_lips)):
        return Jaw(first[0], lips, holds_the_lip=_hold(skin, lips, first[0]) >= _LEAST_HOLD)
    for bone in (each for group in (first, _candidates(skin, surface, up)) for each in group):
        lips = _lips(skin, surface, up, skin.carries[bone])
        if (
            lips
            and (bone in first or not lips.is_sealed)
            and _hold(skin, lips, bone) >= _LEAST_HOLD
            and _is_hinged_behind(skin, lips, bone)
        ):
            return Jaw(bone, lips, holds_the_lip=True)
    lower_face = skin.carries[list(map(face_bones.is_lower_face, skin.names))].sum(axis=0) > 0
    if first and (lips := _lips(skin, surface, up, lower_face)):
        return Jaw(first[0], lips, holds_the_lip=_hold(skin, lips, first[0]) >= _LEAST_HOLD)
    return None


def _lips(skin: Skin, surface: Surface, up: np.ndarray, bones: np.ndarray) -> Lips | None:
    def drops(vertices: np.ndarray) -> np.ndarray:
        return -skin.share_of(vertices, bones)[..., None] * up

    sampled = -skin.share(bones).astype(np.float32)[:, None] * up.astype(np.float32)
    return find_lips(surface, sampled, up, drops if skin.read else None)


def _hold(skin: Skin, lips: Lips, bone: int) -> float:
    shares = skin.share_at(lips.spots, skin.carries[bone])
    return float(shares[LOWER] - shares[UPPER])


def _is_hinged_behind(skin: Skin, lips: Lips, bone: int) -> bool:
    """A bone in the lip itself would only curl it."""
    behind = (lips.middle - lips.axes @ skin.pivots[bone]) / lips.width
    return bool(behind[FORWARD] > 0.3 and abs(behind[UP]) < 3)


def _candidates(skin: Skin, surface: Surface, up: np.ndarray) -> Iterator[int]:
    """Bones whose hold on the skin begins at a line across the face, those that hold the most first."""
    head = face_bones.head_bone(skin.names)
    is_possible = skin.can_turn & (np.array(skin.parents) >= 0)
    if head:
        is_possible &= skin.carries[skin.names.index(head)] & (np.array(skin.names) != head)
    found = set()
    # With no head to go by, a tail or a belt could pass for a jaw. So only the front's upper half counts.
    for _, profile in midlines(surface, up)[: 2 if head else 1] if is_possible.any() else ():
        own = skin.table_at(profile.spots)
        held = own[0 if head else len(own) // 2 :] @ skin.carries.T.astype(own.dtype)
        for bone in np.flatnonzero(is_possible & held.any(axis=0)).tolist():
            # Inside a mouth that is modelled open, the hold may fade slowly.
            if largest_jump(held[:, bone], len(held) // 10).size >= _LEAST_HOLD:
                found.add(bone)
    yield from sorted(found, key=lambda bone: (-round(skin.carries[bone] @ skin.masses, 3), bone))[
        :_MOST_TRIED
    ]
