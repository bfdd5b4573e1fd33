"""Mouth shapes that are actions or pose assets, on bones, custom properties and shape keys."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from contextlib import ExitStack
from functools import cached_property

import bpy
from bpy.types import Action

from .... import rigs
from ....notices import Notice
from ... import avatars
from ...animation import actions
from ...animation.actions import Owner
from ...avatars import Avatar
from ...transaction import assign
from ..bones.channels import why_at_rest_position
from ..target import Part, Target
from . import pose_reading
from .mixing import Mixer, Moves
from .pose_reading import Pose

_LONGEST_CLIP = 60  # frames; a longer action is animation, unless it is an asset


class Poses(Mixer):
    kind = "Poses"
    has_rest = True

    @classmethod
    def find(cls, avatar: Avatar) -> Iterable[Part]:
        return [cls(avatar, avatar.root)]

    @property
    def label(self) -> str:
        return "(poses)"

    @property
    def owners(self) -> list[Owner]:
        return [self.holder, *map(avatars.shape_keys, self.avatar.meshes)]

    def controls(self) -> list[str]:
        return list(self._poses)

    def targets(self, controls: Collection[str]) -> list[Target]:
        """None, which spares a panel reading every pose. The ledger knows the channels that were keyed."""
        return []

    def moves(self, controls: tuple[str, ...]) -> Moves:
        at_rest = next((name for name, _ in self.mapping.rest if name in self._poses), None)
        poses = [self._poses[name] for name in controls]
        return pose_reading.moves(poses, self._poses[at_rest] if at_rest else None, self.owners)

    def prepare(self, undo: ExitStack) -> None:
        """An importer leaves the first clip playing, and a bake would write into it. It stays in the file."""
        names = [name for name in self.mapping.matched if name in self._poses]
        names += rigs.unused(self.mapping, self.controls())
        clips = {self._poses[name].action for name in names}
        for clip in clips:
            if not clip.library:
                assign(clip, "use_fake_user", True, undo)
        for owner in (owner for owner in self.owners if owner.animation_data):
            strips = [strip for strip in actions.nla_strips(owner) if strip.action in clips]
            for strip in strips:
                assign(strip, "mute", True, undo)
            if is_active := owner.animation_data.action in clips:
                actions.set_aside(owner, undo)
            if strips or is_active:
                self._relax(tuple(names), undo)

    def why_blocked(self) -> Notice | None:
        return why_at_rest_position(self.avatar) or super().why_blocked()

    def _relax(self, controls: tuple[str, ...], undo: ExitStack) -> None:
        """Take away the pose that a clip has left."""
        for target, curve in self.curves_at_rest(controls).items():
            undo.callback(target.set_value, target.value())
            target.set_value(curve.rest)

    @cached_property
    def _poses(self) -> dict[str, Pose]:
        """An action is one pose. One with pose markers, as libraries were before Blender 3, has many."""
        poses, owners = dict[str, Pose](), self.owners
        for action in filter(_may_be_pose, bpy.data.actions):
            if pose_reading.fits(action, owners):
                marked = {marker.name: Pose(action, marker.frame) for marker in action.pose_markers}
                poses |= marked or {self._name_of(action): Pose(action)}
        return poses

    def _name_of(self, action: Action) -> str:
        """Blender 4.2's glTF importer adds the armature's name to a clip's. A mapping may have it already."""
        is_mapped = action.name in self.mapping.matched or action.asset_data
        return action.name if is_mapped else action.name.removesuffix(f"_{self.holder.name}")


def _may_be_pose(action: Action) -> bool:
    if actions.is_made_by_us(action) or len(getattr(action, "lipsync_ledger", ())):
        return False
    first, last = action.frame_range[:]
    return bool(last - first <= _LONGEST_CLIP or action.asset_data or action.pose_markers)
