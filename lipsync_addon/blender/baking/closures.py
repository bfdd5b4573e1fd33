"""Keeping the lips shut for p, b and m where something of the animator's, a smile say, parts them."""

from __future__ import annotations

from collections.abc import Collection, Iterator

import numpy as np
from bpy.types import Scene

from ...motion import Performance
from ...notices import Notice, few
from ...rigs import Weights
from ...rigs.closing import UNSEEN_MM
from ...rigs.geometry.lips import SHUT_MM
from ..targets.bones.channels import channels, rotation_path
from ..targets.driven import drivers
from ..targets.kinds.shape_keys import MeshShapeKeys
from ..targets.rig import Rig
from ..targets.sampling import sample
from ..targets.target import Part, Target
from .animators_values import is_in_use

_BONE_STEP = 0.05  # radians, or mouth widths: how far a bone is moved to learn what it does
_LIP_BONES = 1.0  # mouth widths from the lips, beyond which only a jaw moves them


def guard(scene: Scene, rig: Rig, mouth: Performance, weights: dict[Part, Weights]) -> list[Notice]:
    """Press the lips harder on closures, by adding to `weights`. Returns a warning if that is not enough."""
    closed = mouth["closed"]
    if rig.is_switched or not closed.any() or not rig.measured.lips:
        return []
    ours = {target for part, own in weights.items() for target in part.curves_at_rest(own)}
    if not (parting := _parting(rig, mouth, ours)):
        return []
    gap = np.zeros(len(closed))
    for target, values in zip(parting, sample(scene, list(parting), mouth.frames[closed]), strict=True):
        gap[closed] += parting[target] * (values - target.unposed_value())
    pressed = np.where(closed, rig.closers.gap_of(weights) + rig.measured.rest_gap, 0)
    left = rig.closers.close(weights, gap, is_free=lambda t: t in ours or not is_in_use(t, mouth.span))
    if (left + np.minimum(pressed, 0)).max() <= SHUT_MM:
        return []
    return [
        Notice(
            "lips-stay-parted",
            "{names} parts the lips farther than the rig can close them for p, b and m. Lower it there",
            names=few(target.name() for target in parting),
        )
    ]


def _parting(rig: Rig, mouth: Performance, ours: Collection[Target]) -> dict[Target, float]:
    """The animator's targets that part the lips on these frames, with the gap for each unit of value."""
    keys = [key for key in _shape_keys(rig) if key not in ours and is_in_use(key, mouth.span)]
    behind = {key: drivers.controls_behind(key) for key in keys}
    keys = [key for key in keys if not any(control in ours for control in behind[key])]
    counted = {*ours, *(control for key in keys for control in behind[key])}
    steps = dict.fromkeys(keys, 1.0) | {
        channel: step
        for channel, step in _bone_channels(rig)
        if channel not in counted and not channel.is_driven() and is_in_use(channel, mouth.span)
    }
    changes = [{t: (t.unposed_value(), t.unposed_value() + step)} for t, step in steps.items()]
    gaps = dict(zip(steps, rig.measured.gaps_of(changes), strict=True))
    # A bone may part the lips by moving either way.
    return {t: gap / steps[t] for t, gap in gaps.items() if (gap if t in keys else 5 * abs(gap)) > UNSEEN_MM}


def _shape_keys(rig: Rig) -> Iterator[Target]:
    for part in rig.parts.values():
        if isinstance(part, MeshShapeKeys) and part.holder.name in rig.measured.meshes:
            yield from part.targets(rig.measured.expressions_of(part))


def _bone_channels(rig: Rig) -> Iterator[tuple[Target, float]]:
    """Those of the bones at the lips, each with a step to try."""
    lips, armature = rig.measured.lips, rig.avatar.armature
    if not (lips and armature and armature.pose):
        return
    for bone in armature.pose.bones:
        place = lips.axes @ np.array(bone.bone.head_local) - lips.middle
        if np.linalg.norm(place) < _LIP_BONES * lips.width and not bone.name.startswith(("MCH", "ORG")):
            yield from ((each, _BONE_STEP * lips.width) for each in channels(bone, "location"))
            yield from ((each, _BONE_STEP) for each in channels(bone, rotation_path(bone))[-3:])
