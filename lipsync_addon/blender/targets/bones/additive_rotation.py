"""Turning a bone on top of whatever else moves it.

A constraint adds the rotation of an empty, which is keyed. The bone's own channels stay the animator's, so
their keyframes and body clips can come and go before or after a bake. A lip bone takes its empty's location
too, for a smile. A face bone that does not hang from the head has a constraint that takes it along.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Euler, Quaternion

from ...animation import actions
from ...avatars import TURNS
from ...transaction import assign
from ..target import Curve, Target
from . import channels

_PER_RADIAN = 20.0  # a turn shows so much more than a shape key's value, so thinning keeps within 0.07°
_SHIFT_IN_BONES = 0.5  # a shift of this share of a lip bone's length shows as much as a shape key at 1
_ALONG = f"{actions.NAME} along"  # heads the name of a constraint that adds another bone's turn
_AIMING = ("TRACK_TO", "DAMPED_TRACK", "LOCKED_TRACK", "IK")


def empties_of(root: Object) -> list[Object]:
    return [child for child in root.children if child.get(TURNS)]


def constraint_of(bone: Any) -> Any:
    return bone.constraints.get(actions.NAME)


def constraints_of(armature: Object) -> list[Any]:
    bones = armature.pose.bones if armature.pose else ()
    return [each for bone in bones for each in bone.constraints if _is_ours(each)]


def other_constraints(posable: Any) -> list[Any]:
    """Those of the rig and of the animator."""
    return [each for each in posable.constraints if not _is_ours(each)]


def shifts(turns: np.ndarray) -> bool:
    """Whether each rotation vector has a shift beside it."""
    return turns.shape[1] > 3


def empty_of(bone: Any) -> Object | None:
    """A duplicate of an armature may still follow the original's empty, which is not its own."""
    empty = (constraint := constraint_of(bone)) and constraint.target
    return empty if empty and empty.parent == bone.id_data else None


def is_idle(owner: Any) -> bool:
    """Whether it is an empty of ours whose constraint was deleted."""
    if not owner.get(TURNS):
        return False
    return all(each.target != owner for each in constraints_of(owner.parent) if each.name == actions.NAME)


def is_aimed(bone: Any) -> bool:
    """Whether the rig points it at a target: by a constraint of its own, or of a bone that it follows."""
    bones = bone.id_data.pose.bones
    followed = [bones.get(getattr(each, "subtarget", "")) for each in bone.constraints if each.enabled]
    constraints = [each for one in (bone, bone.parent, *followed) if one for each in one.constraints]
    return any(each.type in _AIMING and each.enabled and each.influence for each in constraints)


def connected_curves(
    bone: Any, turns: np.ndarray, followers: Sequence[Any], undo: ExitStack
) -> dict[Target, Curve]:
    """The curves of the bone's empty, which is made if need be.

    `turns` are rotation vectors in the bone's own space: along the axis, and as long as the angle.
    """
    empty = _turner(bone, shifts(turns), undo)
    for follower in followers:
        _take_along(follower, bone, empty, undo)
    angles = np.array([Quaternion(turn).to_euler()[:] for turn in turns[:, :3].tolist()])
    found = {t: Curve(each, 0, _PER_RADIAN) for t, each in zip(_angles(empty), angles.T, strict=True)}
    if shifts(turns):
        precision = 1 / max(_SHIFT_IN_BONES * bone.bone.length, 1e-9)
        places = zip(channels.channels(empty, "location"), turns[:, 3:].T, strict=True)
        found |= {target: Curve(each, 0, precision) for target, each in places}
    return found


def _turner(bone: Any, also_shifts: bool, undo: ExitStack) -> Object:
    if empty := empty_of(bone):
        return empty
    armature = bone.id_data
    unconnected = (each for each in empties_of(armature) if each[TURNS] == bone.name)
    empty = next(unconnected, None) or _new_empty(bone, undo)
    if not (constraint := constraint_of(bone)):
        constraint = bone.constraints.new("COPY_TRANSFORMS" if also_shifts else "COPY_ROTATION")
        undo.callback(bone.constraints.remove, constraint)
        constraint.name, constraint.mix_mode = actions.NAME, "AFTER_FULL" if also_shifts else "AFTER"
        constraint.owner_space = constraint.target_space = "LOCAL"
    assign(constraint, "target", empty, undo)
    return empty


def _take_along(follower: Any, bone: Any, empty: Object, undo: ExitStack) -> None:
    """It gets only our turn, in the bone's posed space, since a body clip has keyframes on it already."""
    constraints = follower.constraints
    constraint = next((c for c in constraints if _is_along(c) and c.space_subtarget == bone.name), None)
    if not constraint:
        constraint = constraints.new("COPY_TRANSFORMS")
        undo.callback(constraints.remove, constraint)
        constraint.name, constraint.mix_mode = _ALONG, "BEFORE_FULL"
        constraint.owner_space, constraint.target_space = "CUSTOM", "LOCAL"
        constraint.space_object, constraint.space_subtarget = bone.id_data, bone.name
        below = {child.name for child in bone.children_recursive}
        later = [index for index, c in enumerate(constraints) if _is_along(c) and c.space_subtarget in below]
        if later:  # the neck's turn comes before the head's
            constraints.move(len(constraints) - 1, later[0])
    if constraint.target != empty:
        assign(constraint, "target", empty, undo)


def _is_along(constraint: Any) -> bool:
    return constraint.name.startswith(_ALONG)


def _is_ours(constraint: Any) -> bool:
    return constraint.name == actions.NAME or _is_along(constraint)


def tidy(root: Object) -> None:
    """Remove the empties that have no keyframes, with their constraints. It has no undo."""
    if not root.pose:
        return
    for empty in empties_of(root):
        if not empty.animation_data:
            bpy.data.objects.remove(empty)
    for bone in root.pose.bones:
        for constraint in list(filter(_is_ours, bone.constraints)):
            turned = root.pose.bones.get(constraint.space_subtarget) if _is_along(constraint) else bone
            if not (turned and empty_of(turned)):
                bone.constraints.remove(constraint)
    actions.export_along(root, empties_of(root))


def keyed_turns(empty: Object, frames: np.ndarray) -> np.ndarray:
    """The rotation vectors that the empty's active action gives on these frames."""
    columns = [
        [fcurve.evaluate(frame) for frame in frames.tolist()]
        if (fcurve := target.fcurve()) and not fcurve.mute
        else [0.0] * len(frames)
        for target in _angles(empty)
    ]
    return np.array(
        [Euler(row).to_quaternion().to_exponential_map()[:] for row in zip(*columns, strict=True)]
    )


def matrices(turns: np.ndarray) -> np.ndarray:
    """Rotation vectors as 3 x 3 matrices, by Rodrigues' formula."""
    angles = np.linalg.norm(turns, axis=1)[:, None, None]
    crossing = np.cross(np.eye(3), turns[:, None]) / np.maximum(angles, 1e-12)
    return np.eye(3) + np.sin(angles) * crossing + (1 - np.cos(angles)) * (crossing @ crossing)


def _angles(empty: Object) -> list[Target]:
    return channels.channels(empty, channels.EULER_PATH)


def _new_empty(bone: Any, undo: ExitStack) -> Object:
    armature = bone.id_data
    empty = bpy.data.objects.new(f"{armature.name} {bone.name} {actions.NAME}", None)
    undo.callback(bpy.data.objects.remove, empty)
    empty[TURNS], empty.parent, empty.empty_display_size = bone.name, armature, 0.001
    editable = [each for each in armature.users_collection if not (each.library or each.override_library)]
    for collection in editable or [scene.collection for scene in armature.users_scene]:
        collection.objects.link(empty)
    return empty
