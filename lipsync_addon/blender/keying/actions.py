"""Where curves live: actions with slots (Blender 4.4 and later) and without."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

import bpy
from bpy.types import Action, FCurve

from . import keys

Owner = Any  # a mesh's shape keys, or an armature

NAME = "Lip Sync"
_OURS = "lipsync"  # a custom property on the actions that we made
_HAS_SLOTS = bpy.app.version >= (4, 4)


class Channel(NamedTuple):
    """One number that can be animated."""

    owner: Owner
    path: str
    component: int = 0

    def curve(self) -> FCurve | None:
        """Its curve in the active action."""
        found = curves(self.owner.animation_data)
        return found.find(self.path, index=self.component) if found else None

    def is_driven(self) -> bool:
        animation = self.owner.animation_data
        driver = animation and animation.drivers.find(self.path, index=self.component)
        return bool(driver) and not driver.mute

    def nla_curves(self) -> list[FCurve]:
        """Its curves in the NLA strips that play."""
        animation = self.owner.animation_data
        tracks = animation.nla_tracks if animation and animation.use_nla else ()
        playing = [curves(s) for track in tracks if not track.mute for s in track.strips if not s.mute]
        found = [each.find(self.path, index=self.component) for each in playing if each]
        return [curve for curve in found if curve]

    def holder(self) -> Any:
        """Its shape key or its bone."""
        return self.owner.path_resolve(self.path.rpartition(".")[0])

    def name(self) -> str:
        return bpy.utils.unescape_identifier(self.path[self.path.index('["') + 2 : self.path.rindex('"]')])

    def value(self) -> float:
        value = self.owner.path_resolve(self.path)
        return value if isinstance(value, float) else value[self.component]

    def set_value(self, value: float) -> None:
        if self.path.endswith(".value"):
            self.holder().value = value
        else:
            self.owner.path_resolve(self.path)[self.component] = value


def curves(user: Any) -> Any:
    """The F-curves that animation data or an NLA strip plays; () if there are none."""
    if not user or not user.action:
        return ()
    if not _HAS_SLOTS:
        return user.action.fcurves
    layers = user.action.layers
    bag = (
        user.action_slot and layers and layers[0].strips and layers[0].strips[0].channelbag(user.action_slot)
    )
    return bag.fcurves if bag else ()


def keyed(owners: list[Owner]) -> Iterator[tuple[Channel, FCurve]]:
    """The curves that hold keys of ours."""
    for owner in owners:
        for curve in curves(owner.animation_data):
            if keys.has_ours(curve):
                yield Channel(owner, curve.data_path, curve.array_index), curve


def new_curve(channel: Channel) -> FCurve:
    action = channel.owner.animation_data.action
    if not _HAS_SLOTS:
        return action.fcurves.new(channel.path, index=channel.component, action_group=NAME)
    curve = action.fcurve_ensure_for_datablock(channel.owner, channel.path, index=channel.component)
    bag = action.layers[0].strips[0].channelbag(channel.owner.animation_data.action_slot)
    curve.group = bag.groups.get(NAME) or bag.groups.new(NAME)
    return curve


def has_action(owner: Owner) -> bool:
    animation = owner.animation_data
    return bool(animation and animation.action and (not _HAS_SLOTS or animation.action_slot))


def is_ours(owner: Owner) -> bool:
    """Whether an owner's active action (or slot) is there for us, or has yet to be made."""
    if not has_action(owner):
        return True
    animation = owner.animation_data
    return animation.action_slot.name_display.startswith(NAME) if _HAS_SLOTS else _OURS in animation.action


def prepare(owner: Owner, siblings: list[Owner], name: str, undo: ExitStack) -> Action | None:
    """See that an owner has an active action that only it plays. Returns the one that had to be copied.

    An avatar's meshes share one action where they can, which glTF exports as one animation.
    """
    if not owner.animation_data:
        owner.animation_data_create()
        undo.callback(owner.animation_data_clear)
    animation = owner.animation_data
    before, slot = animation.action, getattr(animation, "action_slot", None)
    if has_action(owner):
        if not before.library and not before.override_library and not _is_shared(owner):
            return None
        action = before.copy()
        undo.callback(bpy.data.actions.remove, action)
        undo.callback(_activate, owner, before, slot)
        _activate(owner, action, action.slots[slot.identifier] if slot else None)
        return None if _OURS in before else before
    faces = [s.animation_data.action for s in siblings if s.id_type == "KEY" and has_action(s)]
    action = next((a for a in (before, *faces) if a and _HAS_SLOTS and not a.library), None)
    if not action:
        action = bpy.data.actions.new(f"{name} {NAME}")
        action[_OURS] = True
        undo.callback(bpy.data.actions.remove, action)
    undo.callback(setattr, animation, "action", before)
    _activate(owner, action)
    if _HAS_SLOTS:
        undo.callback(action.slots.remove, animation.action_slot)
    else:
        _stash(animation, f"{name} {NAME}", undo)
    return None


def tidy(owner: Owner) -> None:
    """Take away an action or slot of ours once it is empty."""
    animation = owner.animation_data
    if not has_action(owner) or not is_ours(owner) or len(curves(animation)):
        return
    action, slot = animation.action, getattr(animation, "action_slot", None)
    animation.action, animation.action_blend_type = None, "REPLACE"
    if slot:
        action.slots.remove(slot)
    else:
        for track in [t for t in animation.nla_tracks if [s.action for s in t.strips] == [action]]:
            animation.nla_tracks.remove(track)
    if _OURS in action and not action.users:
        bpy.data.actions.remove(action)
    elif not action.users:
        action.use_fake_user = True  # or saving would lose the animator's action
    if not animation.nla_tracks and not animation.drivers:
        owner.animation_data_clear()


def _activate(owner: Owner, action: Action, slot: Any = None) -> None:
    owner.animation_data.action = action
    if _HAS_SLOTS:
        name = f"{NAME} {(owner.user if owner.id_type == 'KEY' else owner).name}"
        owner.animation_data.action_slot = slot or action.slots.new(owner.id_type, name)


def _stash(animation: Any, name: str, undo: ExitStack) -> None:
    """Without slots, glTF joins actions into one animation when they lie on NLA tracks of one name."""
    track = animation.nla_tracks.new()
    undo.callback(animation.nla_tracks.remove, track)
    track.name, track.mute = name, True
    track.strips.new(name, 1, animation.action)


def _is_shared(owner: Owner) -> bool:
    def source(user: Any) -> tuple[Action, int]:
        return user.action, getattr(user, "action_slot_handle", 0)

    others = [o.animation_data for o in (*bpy.data.shape_keys, *bpy.data.objects) if o != owner]
    return any(
        source(user) == source(owner.animation_data)
        for animation in filter(None, others)
        for user in (animation, *(s for t in animation.nla_tracks if not t.mute for s in t.strips))
    )
