"""How a pose moves each vertex. Every motion is a smooth function of place, whatever the mesh's density."""

from __future__ import annotations

import numpy as np

from .followers import Role
from .front_view import FrontView, steps
from .lips import XS, Lips
from .poses import POSES, Pose
from .space import HALF_WIDTH, bell, ease

_HINGE_Y, _HINGE_Z = 95.0, 12.0  # of the jaw. It lies lower than a real one, which also slides forward
_CORNER_SHARE = 0.42  # of the jaw's drop, which the mouth's corners follow
_FULL_PRESS = 0.8  # a closure is keyframed short of 1, and must still shut lips that are modelled apart
_UNSEEN = 1e-3


def shape_offsets(points: np.ndarray, roles: np.ndarray, lips: Lips) -> dict[str, np.ndarray]:
    """How each shape key moves these points. Those with the role of skin have the indices of `lips.skin`."""
    moved = np.flatnonzero(roles != Role.STILL)
    side = _sides(points, roles, lips)[moved]
    purses = {pose.purse for pose in POSES.values()}
    all_fields = {purse: _fields(points[moved], roles[moved], side, lips, purse) for purse in purses}
    shapes = {}
    for name, pose in POSES.items():
        fields = all_fields[pose.purse]
        offsets = sum(amount * fields[part] for part, amount in _amounts(pose).items())
        shapes[name] = np.zeros(points.shape, np.float32)
        shapes[name][moved] = np.where(np.abs(offsets) > _UNSEEN, offsets, 0)
    return shapes


def opens(lips: Lips, offsets: np.ndarray) -> bool:
    """Whether the skin, so moved, shows a hole between the lips. Skin that only stretches does not."""
    view = FrontView.of(lips.skin.at(lips.skin.points + offsets), steps(-6, 6, 3), steps(-20, 10, 1))
    return bool((~(view.depth < lips.front(view.xs) + 14)).any(axis=0).all())


def _amounts(pose: Pose) -> dict[str, float]:
    """Narrowing is not the reverse of widening: the lips have to stay in front of the teeth."""
    amounts = pose._asdict() | {"wide": max(pose.wide, 0), "narrow": max(-pose.wide, 0)}
    amounts["shut"] = 0.5 * (pose.lower > 0)  # or lips that are modelled apart would gape
    return {part: amount for part, amount in amounts.items() if part != "purse"}


def _sides(points: np.ndarray, roles: np.ndarray, lips: Lips) -> np.ndarray:
    side = np.clip(
        lips.above(points) / np.select([roles == Role.LINING, roles == Role.THROAT], [0.5, 10], 0.01), -1, 1
    )
    skin = np.flatnonzero(roles == Role.SKIN)
    side[skin] = lips.sharp_side(skin)
    side[roles == Role.MOUSTACHE] = 1
    return side


def _fields(
    points: np.ndarray, roles: np.ndarray, side: np.ndarray, lips: Lips, purse: float
) -> dict[str, np.ndarray]:
    """The offsets for one unit of each part of a pose."""
    is_rigid = roles >= Role.JAW
    gap = np.interp(points[:, 0], XS, lips.gap)
    away = np.maximum(np.abs(lips.above(points)) - gap / 2, 0)  # from the edge of its own lip
    flesh = (roles < Role.THROAT) * ease(lips.behind(points), 45, 10) * ease(points[:, 1], 75, 45)
    lens = _lens(points[:, 0], away, purse)
    jaw = np.where(is_rigid, 1, _jaw_share(lens, side, away) * _under_the_ears(points, roles, lips.chin))
    swing = _vectors(0, (_HINGE_Z - points[:, 2]) * 0.8, points[:, 1] - _HINGE_Y) / (
        _HINGE_Y - lips.front(np.zeros(1))
    )
    on_face = _lip_fields(points[:, 0], lens, side, away, gap) | _corner_fields(points[:, 0], away, lips)
    return {
        "jaw": jaw[:, None] * swing,
        **{part: flesh[:, None] * field for part, field in on_face.items()},
        **_tongue_fields(points, roles == Role.TONGUE, lips),
    }


def _lens(x: np.ndarray, away: np.ndarray, purse: float) -> np.ndarray:
    """The outline of parted lips: 1 in the middle and 0 at the corners. It softens away from their edge."""
    across = np.minimum(np.abs(x) / (HALF_WIDTH + 0.5 + 1.2 * away), 1)
    lens = (1 - across**2.4) ** (0.75 + 1.25 * ease(away, 0, 9))
    # Pursed lips stay a hair apart, so that they do not cross, and the ring is eased, so that it has no kink.
    ring = np.abs(x) / (HALF_WIDTH * (1 - purse) + 1.1 * away)
    return lens * (0.03 + 0.97 * ease(ring, 1.15, 0.35) ** 0.8) if purse else lens


def _jaw_share(lens: np.ndarray, side: np.ndarray, away: np.ndarray) -> np.ndarray:
    """It jumps from 0 to 1 between the lips, and changes gradually across the cheeks."""
    apart = side * (lens + (1 - lens) * ease(away, 0, 26))
    return _CORNER_SHARE - apart * np.where(apart > 0, _CORNER_SHARE, 1 - _CORNER_SHARE)


def _under_the_ears(points: np.ndarray, roles: np.ndarray, chin: float) -> np.ndarray:
    """1 on the jaw, fading down the neck and toward the nape. A beard hangs from the chin, however long."""
    x, y, z = points.T
    below_jaw = chin + 0.35 * np.maximum(y - 20, 0) - np.where(roles == Role.BEARD, np.maximum(z, chin), z)
    return ease(below_jaw, 32, 0) * ease(y, 110, 50) * ease(np.abs(x), 120, 65)


def _lip_fields(
    x: np.ndarray, lens: np.ndarray, side: np.ndarray, away: np.ndarray, gap: np.ndarray
) -> dict[str, np.ndarray]:
    upper, lower = lens * np.maximum(side, 0), lens * np.maximum(-side, 0)
    # Each lip keeps its thickness, and the skin beyond it takes up the motion.
    lip, roll = ease(away, 24, 1), side * lens * away * bell(away, 9)
    closing = -side * (gap / 2 / _FULL_PRESS + 0.25 * lens) * lip
    return {
        "upper": _vectors(0, -0.2, 1) * (upper * lip)[:, None],
        "lower": _vectors(0, -0.25, -1) * (lower * ease(away, 30, 3))[:, None],
        "pout": _vectors(0, -bell(away, 17) * bell(x, 36), 0.05 * roll),
        "shut": _vectors(0, 0, -side * gap / 2 * lip),
        "press": _vectors(0, 1.6 * lens * bell(away, 7), closing - 0.35 * roll),
        "bite": _vectors(
            0, 5 * lower * bell(away, 11), lower * lip * (0.5 + gap) - 0.3 * np.minimum(roll, 0)
        ),
    }


def _corner_fields(x: np.ndarray, away: np.ndarray, lips: Lips) -> dict[str, np.ndarray]:
    across = x / HALF_WIDTH
    pulled = (
        across
        * (0.75 + 0.45 * across**2)
        / (1 + np.abs(across / 1.3) ** 6)
        * bell(away, 22)
        * ease(np.abs(x), 85, 50)
    )
    lifted = 1.45 * across**2 / (1 + np.abs(across / 1.2) ** 4.5) * bell(away, 21) * ease(np.abs(x), 75, 35)
    # The corners slide along the face, whose slope there is about twice that of the chord from the middle.
    middle, left, right = lips.front(np.array([0, HALF_WIDTH, -HALF_WIDTH]))
    slope = np.clip((left + right - 2 * middle) / HALF_WIDTH, 0, 0.9) * np.clip(across, -1, 1)
    return {
        "wide": _vectors(pulled, 0.6 * slope * pulled, 0),
        "narrow": _vectors(-pulled, -0.8 * slope * pulled, 0),
        "smile": _vectors(0, 0, lifted),
    }


def _tongue_fields(points: np.ndarray, is_tongue: np.ndarray, lips: Lips) -> dict[str, np.ndarray]:
    """A tongue that lies high already is lifted less, so that it stays under the palate."""
    if not is_tongue.any():
        return dict.fromkeys(("tongue_up", "tongue_out"), np.zeros(points.shape))
    tip = points[is_tongue][points[is_tongue, 1].argmin()][None]
    share = is_tongue * ease(points[:, 1] - tip[0, 1], 35, 0)
    room = np.clip((1 - lips.above(tip)) / 7, 0.3, 1.3)
    return {"tongue_up": _vectors(0, 0, share * room), "tongue_out": _vectors(0, -share, 0)}


def _vectors(*parts: np.ndarray | float) -> np.ndarray:
    return np.column_stack(np.broadcast_arrays(*map(np.atleast_1d, parts)))
