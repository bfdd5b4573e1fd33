"""Turning a bone on top of whatever else moves it.

A bone that nothing else moves is keyed itself. Otherwise a constraint adds the rotation of an empty, which
is keyed, so that the body's clip is not touched and can be swapped for another.
"""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Euler, Quaternion

from ...animation import actions
from ...transaction import assign
from ..target import Curve, Target
from . import channels as transform

TURNS = "lipsync_turns"  # a custom property of an empty of ours: the name of its bone
_PER_RADIAN = 20.0  # a turn shows so much more than a shape key's value, so thinning keeps within 0.07°

Turner = Any  # a pose bone, or an empty


def empties_of(root: Object) -> list[Object]:
    return [child for child in root.children if child.get(TURNS)]


def constraint_of(bone: Any) -> Any:
    return next((each for each in bone.constraints if each.name == actions.NAME), None)


def empty_of(bone: Any) -> Object | None:
    """A duplicate of an armature still follows the original's empty, which is not its own."""
    empty = (constraint := constraint_of(bone)) and constraint.target
    return empty if empty and empty.parent == bone.id_data else None


def add_empty(bone: Any, undo: ExitStack) -> Object:
    armature = bone.id_data
    empty = bpy.data.objects.new(f"{armature.name} {bone.name} {actions.NAME}", None)
    undo.callback(bpy.data.objects.remove, empty)
    empty[TURNS], empty.parent, empty.empty_display_size = bone.name, armature, 0.001
    editable = [each for each in armature.users_collection if not (each.library or each.override_library)]
    for collection in editable or [scene.collection for scene in armature.users_scene]:
        collection.objects.link(empty)
    if not (constraint := constraint_of(bone)):
        constraint = bone.constraints.new("COPY_ROTATION")
        undo.callback(bone.constraints.remove, constraint)
        constraint.name, constraint.mix_mode = actions.NAME, "AFTER"
        constraint.owner_space = constraint.target_space = "LOCAL"
    assign(constraint, "target", empty, undo)
    return empty


def remove_idle_empties(armature: Object) -> None:
    """Those that no longer have keyframes, with their constraints. It has no undo."""
    for empty in empties_of(armature):
        if not empty.animation_data:
            bpy.data.objects.remove(empty)
    for bone in armature.pose.bones if armature.pose else ():
        if (constraint := constraint_of(bone)) and not empty_of(bone):
            bone.constraints.remove(constraint)


def channels(turner: Turner) -> list[Target]:
    return transform.channels(turner, transform.rotation_path(turner))


def rest_value(target: Target) -> float:
    return transform.default_of(target.data_path, target.array_index)


def is_at_rest(turner: Turner) -> bool:
    values = np.array([[target.value() for target in channels(turner)]])
    return bool(np.abs(_vectors(values, turner.rotation_mode)).max() < 1e-4)


def curves(turner: Turner, turns: np.ndarray) -> dict[Target, Curve]:
    """`turns` are rotation vectors in the bone's own space: along the axis, and as long as the angle."""
    angles = np.linalg.norm(turns, axis=1, keepdims=True)
    axes = np.where(angles > 0, turns / np.maximum(angles, 1e-12), (0, 1, 0))
    mode, precision = turner.rotation_mode, _PER_RADIAN
    if mode == "QUATERNION":
        values, precision = np.hstack([np.cos(angles / 2), axes * np.sin(angles / 2)]), 2 * _PER_RADIAN
    elif mode == "AXIS_ANGLE":
        values = np.hstack([angles, axes])
    else:
        values = np.array([Quaternion(turn).to_euler(mode)[:] for turn in turns.tolist()])
    return {
        target: Curve(column, rest_value(target), precision)
        for target, column in zip(channels(turner), values.T, strict=True)
    }


def keyed_turns(turner: Turner, frames: np.ndarray) -> np.ndarray:
    """The rotation vectors that the turner's active action gives on these frames."""
    columns = [
        [fcurve.evaluate(frame) for frame in frames.tolist()]
        if (fcurve := target.fcurve()) and not fcurve.mute
        else [target.value()] * len(frames)
        for target in channels(turner)
    ]
    return _vectors(np.transpose(columns), turner.rotation_mode)


def matrices(turns: np.ndarray) -> np.ndarray:
    """Rotation vectors as 3 x 3 matrices, by Rodrigues' formula."""
    angles = np.linalg.norm(turns, axis=1)[:, None, None]
    crossing = np.cross(np.eye(3), turns[:, None]) / np.maximum(angles, 1e-12)
    return np.eye(3) + np.sin(angles) * crossing + (1 - np.cos(angles)) * (crossing @ crossing)


def _vectors(values: np.ndarray, mode: Any) -> np.ndarray:
    if mode not in transform.ROTATION_PATHS:
        return np.array([Euler(row, mode).to_quaternion().to_exponential_map()[:] for row in values.tolist()])
    lengths = np.linalg.norm(values[:, 1:], axis=1, keepdims=True)
    angles = values[:, :1] if mode == "AXIS_ANGLE" else 2 * np.arctan2(lengths, values[:, :1])
    return values[:, 1:] / np.maximum(lengths, 1e-12) * angles
