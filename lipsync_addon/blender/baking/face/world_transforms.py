"""Where things are in the world on each frame, without playing the whole scene."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ....motion import Layer
from ...animation import actions
from ...keying.hand_edits import edits
from ...storage import ledger
from ...targets.bones import additive_rotation
from ...targets.measuring.head_bones import HeadRig

_FRAMES_AT_ONCE = 240

Sampling = Generator[float, None, np.ndarray]  # it yields to let the window breathe


def of_object(thing: Object, frames: np.ndarray, bone: str = "") -> Sampling:
    """A 4 x 4 matrix for each frame."""
    sampled = frames if _may_move(thing) else frames[:1]
    pieces = []
    for first in range(0, len(sampled), _FRAMES_AT_ONCE):
        pieces += _evaluated(thing, bone, sampled[first : first + _FRAMES_AT_ONCE])
        yield 0
    return np.broadcast_to(np.array(pieces), (len(frames), 4, 4))


def of_unturned_head(root: Object, head_rig: HeadRig, frames: np.ndarray) -> Sampling:
    """From the root's space at rest to the world, as the body carries the head without our keyframes."""
    if not head_rig.head:
        return (yield from of_object(root, frames))
    posed = (yield from of_object(root, frames, head_rig.head.name)).copy()
    if turner := keyed_turner(head_rig.head):
        ours = additive_rotation.keyed_turns(turner, frames if _may_move(root) else frames[:1])
        posed[:, :3, :3] = posed[:, :3, :3] @ additive_rotation.matrices(-ours)
    return posed @ np.array(head_rig.head.bone.matrix_local.inverted())


def keyed_turner(bone: Any) -> additive_rotation.Turner | None:
    """What holds our keyframes for this bone now."""
    if (constraint := additive_rotation.constraint_of(bone)) and constraint.target:
        return constraint.target
    listed = edits.listings([bone.id_data])
    is_ours = any(
        t in listed and listed[t].layer is not Layer.MOUTH for t in additive_rotation.channels(bone)
    )
    return bone if is_ours else None


def has_other_animation(thing: Object) -> bool:
    """Whether anything but our own keyframes and settings is animated on it."""
    animation = thing.animation_data
    if not animation:
        return False
    ours = ledger.read(animation)
    return bool(actions.nla_strips(thing)) or any(
        (each.data_path, each.array_index) not in ours and not each.data_path.startswith("lipsync.")
        for each in actions.fcurves(animation)
    )


def _may_move(thing: Object | None) -> bool:
    if thing is None:
        return False
    bones = thing.pose.bones if thing.pose else ()
    followed = (getattr(each, "target", None) for bone in bones for each in bone.constraints)
    return (
        has_other_animation(thing)
        or bool(
            thing.constraints or thing.rigid_body or (thing.animation_data and thing.animation_data.drivers)
        )
        or any(other and other != thing and not other.get(additive_rotation.TURNS) for other in followed)
        or _may_move(thing.parent)
    )


def _evaluated(thing: Object, bone: str, frames: np.ndarray) -> list[np.ndarray]:
    """In a scene of its own, Blender evaluates only what the thing depends on: no skin, and no set."""
    alone: Any = bpy.data.scenes.new(actions.NAME)
    try:
        alone.collection.objects.link(thing)
        found = []
        for frame in frames.tolist():
            alone.frame_set(frame)
            shown: Any = thing.evaluated_get(alone.view_layers[0].depsgraph)
            found.append(
                np.array(shown.matrix_world @ shown.pose.bones[bone].matrix if bone else shown.matrix_world)
            )
        return found
    finally:
        bpy.data.scenes.remove(alone)
