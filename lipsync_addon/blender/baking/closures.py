"""Keeping the lips shut for p, b and m where other shape keys, a smile say, part them."""

from __future__ import annotations

import re

import numpy as np
from bpy.types import Scene

from ...motion import Performance
from ...notices import Notice, few
from ...track import VISEMES
from ..animation import keyframes
from ..keying.hand_edits import edits
from ..storage.ledger import Listing
from ..targets.kinds.shape_keys import MeshShapeKeys
from ..targets.measuring import lips
from ..targets.sampling import sample
from ..targets.target import Curve, Target

_CLOSERS = re.compile("mouth.?close|mth.?close|shrug.?lower", re.IGNORECASE)
_UNSEEN = 0.03  # of the gap that a wide vowel makes


def hold(scene: Scene, face: MeshShapeKeys, mouth: Performance, curves: dict[Target, Curve]) -> list[Notice]:
    """Press the lips harder on closures, by adding to `curves`. Returns a warning if that is not enough."""
    closed, listed = mouth["closed"], edits.listings(face.owners)
    targets = {name: face.target(name) for name in face.controls()}
    ours = {name: curves[target].values for name, target in targets.items() if target in curves}
    theirs = [name for name, t in targets.items() if name not in ours and is_in_use(t, listed.get(t))]
    if not theirs or not closed.any():
        return []
    widest = mouth["visemes"][:, VISEMES.index("aa") :].sum(axis=1).argmax()
    gaps = lips.gaps(face, {name: values[widest] for name, values in ours.items()})
    parting = [name for name in theirs if gaps[name] > _UNSEEN]
    if not parting:
        return []
    played = sample(scene, [targets[name] for name in parting], mouth.frames[closed])
    gap = np.zeros(len(closed))
    gap[closed] = sum(gaps[name] * values for name, values in zip(parting, played, strict=True))
    press = np.where(closed, sum(gaps[name] * values for name, values in ours.items()), 0)

    closers = [name for name in targets if name in ours or (_CLOSERS.search(name) and name not in theirs)]
    for name in sorted(closers, key=gaps.__getitem__):
        if gap.max() <= _UNSEEN or gaps[name] > -_UNSEEN:
            break
        values = ours.get(name, np.zeros(len(gap)))
        more = np.clip(gap / -gaps[name], 0, 1 - values)
        curves[targets[name]] = Curve(values + more)
        gap += more * gaps[name]
    if (gap + press).max() <= 2 * _UNSEEN:
        return []
    return [
        Notice(
            "lips-stay-parted",
            "{names} parts the lips farther than any key can close them for p, b and m",
            names=few(parting),
        )
    ]


def is_in_use(target: Target, listing: Listing | None) -> bool:
    """Whether anything but our own keyframes gives it a value."""
    if target.struct().mute:
        return False
    if target.is_driven() or target.nla_fcurves():
        return True
    found = edits.present(edits.brief_history(target, listing))
    return bool(
        keyframes.values(found)[found["author"] == edits.ANIMATOR].any() if len(found) else target.value()
    )
