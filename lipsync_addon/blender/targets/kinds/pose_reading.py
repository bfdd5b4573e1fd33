"""From actions to what each moves, and from where."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from bpy.types import Action, FCurve

from ...animation import actions
from ...animation.actions import Owner
from ..bones.channels import (
    EULER_PATH,
    ROTATION_PATHS,
    BoneChannel,
    components_of,
    default_of,
    rotation_path,
    turn_of,
)
from ..target import Target
from .mixing import Moves
from .shape_keys import ShapeKeyValue

Address = tuple[str, int]  # a data path and an array index
Values = dict[Address, float]

_POSED = ("pose.bones[", '["', "key_blocks[")
_MODES = {path: mode for mode, path in ROTATION_PATHS.items()} | {EULER_PATH: "XYZ"}
_JUDGED_CURVES = 16
_MOST_MOMENTS = 8  # at which a clip is looked at
_SAME = 1e-4


class Pose(NamedTuple):
    action: Action
    frame: int | None = None  # of its marker


def fits(action: Action, owners: Sequence[Owner]) -> bool:
    """Whether most of what it poses is the avatar's."""
    paths = [fcurve.data_path for fcurve in islice(_fcurves(action), _JUDGED_CURVES)]
    return 2 * sum(bool(_owners_of(path, owners)) for path in paths) > len(paths)


def moves(poses: Sequence[Pose], at_rest: Pose | None, owners: Sequence[Owner]) -> Moves:
    """How each pose differs from the pose at rest or, without one, from what they have in common."""
    clips = [[_in_own_modes(values, owners[0]) for values in _moments(pose)] for pose in poses]
    given = _in_own_modes(_moments(at_rest)[0], owners[0]) if at_rest else {}
    addresses = sorted({address for values in (given, *(clip[0] for clip in clips)) for address in values})
    rest = _rest(addresses, clips, given)
    rows = []
    for pose, clip in zip(poses, clips, strict=True):
        offsets = _offsets(addresses, rest, [given] if pose == at_rest else clip)
        rows.append(offsets[np.abs(offsets).sum(axis=1).argmax()])  # a clip may lead into its pose, and out
    found = {path: _owners_of(path, owners) for path, _ in addresses}
    columns = [(i, owner) for i, (path, _) in enumerate(addresses) for owner in found[path]]
    kept = [index for index, _ in columns]
    targets = [_target(owner, *addresses[index]) for index, owner in columns]
    return Moves(targets, rest[kept], np.array(rows).reshape(len(poses), len(addresses))[:, kept])


def _fcurves(action: Action) -> Iterator[FCurve]:
    for fcurves in actions.fcurves_by_slot(action).values():
        yield from (fcurve for fcurve in fcurves if fcurve.data_path.startswith(_POSED) and not fcurve.mute)


def _owners_of(path: str, owners: Sequence[Owner]) -> list[Owner]:
    return [owner for owner in owners if Target(owner, path).exists()]


def _target(owner: Owner, path: str, index: int) -> Target:
    kind = next((kind for kind in (BoneChannel, ShapeKeyValue) if kind.is_at(owner, path)), Target)
    return kind(owner, path, index)


def _moments(pose: Pose) -> list[Values]:
    """The values on each frame that may be the pose. An F-curve of one keyframe has its value on all."""
    fcurves = {(f.data_path, f.array_index): f for f in _fcurves(pose.action) if len(f.keyframe_points)}
    frames: list[float] = [pose.frame or 0]
    if pose.frame is None and fcurves:
        points = max((fcurve.keyframe_points for fcurve in fcurves.values()), key=len)
        chosen = np.unique(np.linspace(0, len(points) - 1, _MOST_MOMENTS).round().astype(int))
        frames = [points[index].co.x for index in chosen.tolist()]
    return [{address: fcurve.evaluate(frame) for address, fcurve in fcurves.items()} for frame in frames]


def _in_own_modes(values: Values, armature: Owner) -> Values:
    """With each bone's rotation in the mode that it has now, and an axis and angle as one vector."""
    values = dict(values)
    for path in {path for path, _ in values if path.rpartition(".")[2] in _MODES}:
        bone_path, _, keyed = path.rpartition(".")
        if not Target(armature, bone_path).exists():
            continue
        bone = armature.path_resolve(bone_path)
        own, size = rotation_path(bone), len(getattr(bone, keyed))
        if keyed == own and bone.rotation_mode != "AXIS_ANGLE":
            continue
        components = [values.pop((path, index), default_of(path, index)) for index in range(size)]
        if keyed != own and any((f"{bone_path}.{own}", index) in values for index in range(4)):
            continue  # it is keyed in both modes
        turn = turn_of(components, _MODES[keyed])
        if turn.w < 0:
            turn.negate()
        vector = turn.to_exponential_map()
        if bone.rotation_mode == "AXIS_ANGLE":
            converted = (0.0, *vector[:])
        else:
            converted = components_of(vector, vector.length, bone.rotation_mode)
        values |= {(f"{bone_path}.{own}", index): value for index, value in enumerate(converted)}
    return values


def _rest(addresses: list[Address], clips: list[list[Values]], given: Values) -> np.ndarray:
    """What all poses share is no part of the mouth. Clips that move start at rest, or most of them do."""
    starts = np.array([[clip[0].get(address, np.nan) for address in addresses] for clip in clips])
    defaults = np.array([0 if "axis_angle" in path else default_of(path, index) for path, index in addresses])
    starts = np.where(np.isnan(starts), defaults, starts).reshape(len(clips), len(addresses))
    usual = np.median(starts, axis=0)
    agreeing = (np.abs(starts - usual) < _SAME).mean(axis=0)
    all_move = all(clip[0] != clip[-1] or len(clip) > 2 for clip in clips)
    is_shared = (agreeing > 0.5 if all_move else agreeing == 1) & (all_move or len(clips) > 1)
    rest = np.where(is_shared, usual, defaults)
    return np.array([given.get(address, value) for address, value in zip(addresses, rest, strict=True)])


def _offsets(addresses: list[Address], rest: np.ndarray, moments: list[Values]) -> np.ndarray:
    """Moments x addresses. Each rotation goes the short way round."""
    values = np.array([[each.get(a, r) for a, r in zip(addresses, rest, strict=True)] for each in moments])
    values = values.reshape(len(moments), len(addresses))
    for first, (path, index) in enumerate(addresses):
        if path.endswith(EULER_PATH):
            values[:, first] -= 2 * np.pi * np.round((values[:, first] - rest[first]) / (2 * np.pi))
        elif path.endswith("quaternion") and addresses[first + 3 : first + 4] == [(path, index + 3)]:
            turns = values[:, first : first + 4]
            turns[turns @ rest[first : first + 4] < 0] *= -1
    return values - rest
