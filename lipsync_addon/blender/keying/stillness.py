"""Curves that can be keyed and played, and still move nothing."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from bpy.types import Bone, Object, ShapeKey

from ..avatars import Avatar, points, shape_keys
from ..messages import say
from .actions import Channel
from .splice import Stretch


def explain(avatar: Avatar, face: Object, stretches: Sequence[Stretch]) -> list[str]:
    """Warnings for speech that would not show on the face or the jaw."""
    owners = [avatar.armature, shape_keys(face) if face.type == "MESH" else None]
    curves = [(c, curve) for s in stretches for c, curve in s.curves.items() if c.owner in owners]
    moving = {channel for channel, curve in curves if _varies(channel, curve.values)}
    if not moving:
        return [say("The mapping moves nothing of {} in this speech. Mend it in the Rig panel", avatar.name)]
    warnings = []
    bones = {channel.holder().bone for channel in moving if channel.owner == avatar.armature}
    for bone in (bone for bone in bones if not _may_carry(avatar.root, bone)):
        warnings.append(say("The jaw bone {} moves no vertex. Give it weights, or map shape keys", bone.name))
    blocks = [channel.holder() for channel in moving if channel.owner != avatar.armature]
    if blocks and not any(_deforms(face, block) for block in blocks):
        template = "The mouth keys of {} move no vertex. Sculpt them, check their vertex group, or map others"
        warnings.append(say(template, face.name))
    return warnings


def _varies(channel: Channel, values: np.ndarray) -> bool:
    holder = channel.holder()
    if isinstance(holder, ShapeKey):
        values = np.clip(values, holder.slider_min, holder.slider_max)
    return bool(np.ptp(values) > 0)


def _deforms(mesh: Object, block: ShapeKey) -> bool:
    moved = np.flatnonzero((points(block) != points(block.relative_key)).any(axis=1)).tolist()
    if not (mask := mesh.vertex_groups.get(block.vertex_group)):
        return bool(moved)
    vertices = mesh.data.vertices
    return any(member.group == mask.index and member.weight for i in moved for member in vertices[i].groups)


def _may_carry(armature: Object, jaw: Bone) -> bool:
    """A bone that does not deform is a control, which may turn others in ways that are not followed here."""
    bones = [jaw, *jaw.children_recursive]
    parts = {part for scene in armature.users_scene for part in scene.objects}
    skins = [part for part in parts if part.find_armature() == armature]
    return not jaw.use_deform or any(
        any(bone.name in skin.vertex_groups for skin in skins)
        or any(child.parent_bone == bone.name for child in armature.children)
        for bone in bones
    )
