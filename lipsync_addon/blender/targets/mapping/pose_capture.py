"""For the mapping editor: showing one mouth shape, and taking what shows now as one."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Context

from .... import rigs
from ....errors import refusal
from ....rigs.known import OPENING, VISEME_OF_SHAPE
from ....rigs.mapping import EXPRESSIONS, Mix
from ....rigs.switching import VISEMES_OF_SHAPE
from ...animation import actions
from ..bones.channels import channels, default_of, rotation_path
from ..kinds.poses import Poses
from ..kinds.properties import custom_properties, property_target
from ..rig import Rig
from ..target import Part, Target

TAKEN = "lipsync_shape"  # a custom property of the poses that the editor made


def show(rig: Rig, kind: str, shape: str) -> None:
    """Give the face one viseme, shape or expression. Animation takes it back on the next change of frame."""
    if kind == "face":
        for part in (part for part in rig.parts.values() if not part.switched):
            own = (name for name in EXPRESSIONS if name in rig.controls[part.label])
            _pose(part, {name: float(name == shape) for name in own})
        return
    mapping = rig.mapping
    mix = dict((mapping.shapes if kind == "shape" else mapping.visemes).get(shape, ()))
    for label in rigs.face_parts(mapping, rig.speaking):
        part = rig.parts[label]
        weights = {name: min(mix.get(name, 0), 1) for name in mapping.matched if name in rig.controls[label]}
        if part.switched and not any(weights.values()):
            shapes = (each for each, visemes in VISEMES_OF_SHAPE.items() if shape in visemes)
            stand_in = rig.drawings(part).of_shape(shape if kind == "shape" else next(shapes, "B"))
            weights |= dict(stand_in)
        _pose(part, weights)
    if rig.jaw:
        viseme = VISEME_OF_SHAPE[shape] if kind == "shape" else shape
        _pose(rig.jaw, {mapping.jaw_bone: OPENING.get(viseme, 0) * math.radians(mapping.jaw_degrees)})


def _pose(part: Part, weights: dict[str, float]) -> None:
    curves = part.curves({name: np.array([each]) for name, each in weights.items()}) if weights else {}
    for target, curve in curves.items():
        target.set_value(float(curve.values[0]))
        target.owner.update_tag()


def take(context: Context, rig: Rig, shape: str, is_rest: bool, undo: ExitStack) -> Mix:
    """The drawing, the shape keys or the pose that shows now. A pose is kept as a new action."""
    for part in _likely_parts(context, rig):
        mix = _keep_pose(context, rig, shape, undo) if isinstance(part, Poses) else part.present()
        if mix or (is_rest and part == rig.face):
            return mix
    if is_rest:
        return ()
    raise refusal(
        "nothing-to-take",
        "{avatar} shows no mouth to take. Pose its bones, raise its shape keys, or choose a drawing first",
        avatar=rig.avatar.name,
    )


def _likely_parts(context: Context, rig: Rig) -> list[Part]:
    """First what the user is working on, then the kind of mouth that is mapped, then what was clicked."""
    active = context.view_layer.objects.active  # type: ignore[union-attr]
    has_mouth = rig.mapping.has_lips and rig.face

    def rank(part: Part) -> tuple[bool, ...]:
        is_posing = isinstance(part, Poses) and context.mode == "POSE" and not rig.is_switched
        is_clicked = part.holder == active or (
            active and active.name in rig.controls[part.label] and part.switched
        )
        is_guess = isinstance(part, Poses) or part.kind == "Integer property"
        return (
            is_posing,
            bool(has_mouth) and part == rig.face,
            bool(is_clicked) and not is_guess,
            not is_guess,
        )

    return sorted(rig.parts.values(), key=rank, reverse=True)


def _keep_pose(context: Context, rig: Rig, shape: str, undo: ExitStack) -> Mix:
    """It takes the place of one that was taken before, and never of an animator's own action."""
    values = {(target.data_path, target.array_index): target.value() for target in _posed(context, rig)}
    if not any(abs(value - default_of(*address)) > 1e-5 for address, value in values.items()):
        return ()
    name = f"{rig.avatar.name} {shape}"
    pose = actions.new_pose(name, values)
    undo.callback(bpy.data.actions.remove, pose)
    earlier = bpy.data.actions.get(name)
    if earlier and earlier != pose and TAKEN in earlier and earlier.users <= 1:
        bpy.data.actions.remove(earlier)
        pose.name = name
    pose[TAKEN] = shape
    return ((pose.name, 1.0),)


def _posed(context: Context, rig: Rig) -> Iterator[Target]:
    """Of the selected bones or, if none is, of all that are posed and that the body's clip does not move."""
    avatar = rig.avatar
    selected = [bone for bone in context.selected_pose_bones or () if bone.id_data == avatar.root]
    animation = avatar.root.animation_data
    theirs = {f.data_path for f in actions.fcurves(animation) if not f.group or f.group.name != actions.NAME}
    bones: Any = selected or (avatar.root.pose.bones if avatar.armature and avatar.root.pose else ())
    for bone in bones:
        for group in (channels(bone, path) for path in ("location", rotation_path(bone), "scale")):
            is_posed = any(abs(each.value() - default_of(*each[1:])) > 1e-5 for each in group)
            if is_posed and not group[0].is_driven() and (selected or group[0].data_path not in theirs):
                yield from group
    for struct, name in custom_properties(avatar, float):
        target = property_target(struct, name)
        if target.owner == avatar.root and not target.is_driven() and (not selected or struct in selected):
            yield target


def mapping_with(rig: Rig, kind: str, shape: str, mix: Mix) -> rigs.Mapping:
    """The rig's mapping with one shape changed. A jaw that was only a last resort gives way."""
    if kind == "face":
        return replace(rig.mapping, face=rig.mapping.face | {shape: mix})
    mapping = rig.mapping if rig.mapping.has_lips else rigs.Mapping()
    rows = mapping.rows
    rows[kind] = [row for row in rows[kind] if row[0] != shape] + [(shape, *each) for each in mix]
    changed = rigs.Mapping.of_rows(rows["viseme"], rows["shape"], mapping.jaw_bone, mapping.jaw_degrees)
    return replace(changed, switched=mapping.switched, face=rig.mapping.face)
