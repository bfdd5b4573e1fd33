"""Keeping the lips shut for p, b and m where the animator's own keys, a smile say, part them."""

from __future__ import annotations

import re

import numpy as np
from bpy.types import Object, Scene
from mathutils.kdtree import KDTree

from ...motion import Poses
from ...track import VISEMES
from ..avatars import points, shape_keys
from ..messages import few, say
from . import keys
from .actions import Channel
from .curves import Curve, shape_key
from .sampling import sample

_CLOSERS = re.compile("mouth.?close|mth.?close|shrug.?lower", re.IGNORECASE)
_UNSEEN = 0.03  # of the gap that a wide vowel makes


def hold(scene: Scene, face: Object, poses: Poses, curves: dict[Channel, Curve]) -> list[str]:
    """Press the lips harder on closures, by adding to `curves`. Returns a warning if that is not enough."""
    channels = {name: shape_key(face, name) for name in shape_keys(face).key_blocks.keys()[1:]}
    ours = {name: curves[channel].values for name, channel in channels.items() if channel in curves}
    theirs = [name for name, channel in channels.items() if name not in ours and _is_in_use(channel)]
    if not theirs or not poses.closed.any():
        return []
    widest = poses.visemes[:, VISEMES.index("aa") :].sum(axis=1).argmax()
    gaps = _gaps(face, {name: values[widest] for name, values in ours.items()})
    parting = [name for name in theirs if gaps[name] > _UNSEEN]
    if not parting:
        return []
    played = sample(scene, [channels[name] for name in parting], poses.frames[poses.closed])
    gap = np.zeros(len(poses.closed))
    gap[poses.closed] = sum(gaps[name] * values for name, values in zip(parting, played, strict=True))
    press = sum(gaps[name] * values for name, values in ours.items()) * poses.closed

    closers = [name for name in channels if name in ours or (_CLOSERS.search(name) and name not in theirs)]
    for name in sorted(closers, key=gaps.__getitem__):
        if gap.max() <= _UNSEEN or gaps[name] > -_UNSEEN:
            break
        values = ours.get(name, np.zeros(len(gap)))
        more = np.clip(gap / -gaps[name], 0, 1 - values)
        curves[channels[name]] = Curve(values + more)
        gap += more * gaps[name]
    if (gap + press).max() > 2 * _UNSEEN:
        return [say("{} parts the lips farther than any key can close them for p, b and m", few(parting))]
    return []


def _is_in_use(channel: Channel) -> bool:
    """Whether anything but our own keys gives it a value."""
    if channel.holder().mute:
        return False
    if channel.is_driven() or channel.nla_curves():
        return True
    found = keys.read(channel.curve(), stamps_only=True)
    return bool(keys.values(found)[keys.lines(found) == 0].any() if len(found) else channel.value())


def _gaps(face: Object, open_mouth: dict[str, float]) -> dict[str, float]:
    """How far each key parts the lips, where the given values of keys part them by 1."""
    blocks = shape_keys(face).key_blocks

    rest = points(blocks[0])
    moves = np.zeros_like(rest)
    for name, value in open_mouth.items():
        moves += (points(blocks[name]) - points(blocks[name].relative_key)) * value if value else 0
    upper, lower = _lips(rest, moves)
    apart = moves[lower] - moves[upper]
    apart /= max(float(apart @ apart), 1e-20)

    def gap(name: str) -> float:
        return float(np.array(blocks[name].points[lower].co - blocks[name].points[upper].co) @ apart)

    return {block.name: gap(block.name) - gap(block.relative_key.name) for block in blocks}


def _lips(rest: np.ndarray, moves: np.ndarray) -> tuple[int, int]:
    """Of the vertices that touch at rest, the two that an open mouth takes farthest apart."""
    distances = np.linalg.norm(moves, axis=1)
    tree = KDTree(len(rest))
    for index, point in enumerate(rest.tolist()):
        tree.insert(point, index)
    tree.balance()
    pairs = [
        (near, int(moved))
        for moved in np.flatnonzero(distances > distances.max() / 2)
        for _, near, _ in tree.find_range(rest[moved], distances.max() / 4)
    ]
    if not pairs:
        return 0, 0
    upper, lower = np.transpose(pairs)
    best = np.linalg.norm(moves[lower] - moves[upper], axis=1).argmax()
    return int(upper[best]), int(lower[best])
