"""Where F-curves live: actions with slots (Blender 4.4 and later) and without."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import bpy
from bpy.types import Action, FCurve

Owner = Any  # a data-block that can be animated, such as an armature or a mesh's shape keys
Player = Any  # what plays an action: an owner's animation data, or an NLA strip

NAME = "Lip Sync"
NO_SLOT = 0
_OURS = "lipsync"  # a custom property on the actions that we made
_ALONG = "Lip Sync export"  # the name of the strip of `export_along`
_HAS_SLOTS = bpy.app.version >= (4, 4)


def fcurves(player: Player) -> Any:
    """The F-curves that it plays; () if there are none."""
    if not player or not player.action:
        return ()
    if not _HAS_SLOTS:
        return player.action.fcurves
    return _slot_fcurves(player.action, player.action_slot) if player.action_slot else ()


def fcurves_by_slot(action: Action) -> dict[int, Any]:
    """All the F-curves of an action, by `slot_handle`."""
    if not _HAS_SLOTS:
        return {NO_SLOT: action.fcurves}  # type: ignore[attr-defined]
    return {slot.handle: _slot_fcurves(action, slot) for slot in action.slots}


def slot_handle(player: Player) -> int:
    """The number of the slot that it plays, which outlives renaming and copying."""
    return getattr(player, "action_slot_handle", NO_SLOT)


def nla_strips(owner: Owner) -> list[Player]:
    """The NLA strips that play."""
    animation = owner.animation_data
    tracks = animation.nla_tracks if animation and animation.use_nla else ()
    return [strip for track in tracks if not track.mute for strip in track.strips if not strip.mute]


def is_editable(action: Action) -> bool:
    return not action.library and not action.override_library


def new_fcurve(owner: Owner, data_path: str, index: int, group: str) -> FCurve:
    action = owner.animation_data.action
    if not _HAS_SLOTS:
        return action.fcurves.new(data_path, index=index, action_group=group)
    fcurve = action.fcurve_ensure_for_datablock(owner, data_path, index=index)
    bag = action.layers[0].strips[0].channelbag(owner.animation_data.action_slot)
    fcurve.group = bag.groups.get(group) or bag.groups.new(group)
    return fcurve


def has_action(owner: Owner) -> bool:
    animation = owner.animation_data
    return bool(animation and animation.action and (not _HAS_SLOTS or animation.action_slot))


def is_ours(owner: Owner) -> bool:
    """Whether an owner's active action (or slot) is there for us, or has yet to be made."""
    if not has_action(owner):
        return True
    animation = owner.animation_data
    if _HAS_SLOTS and animation.action_slot.name_display.startswith(NAME):
        return True
    # Blender names the slot that it gives to an older file's action. It also lends our actions to animators.
    return _OURS in animation.action and (
        not _HAS_SLOTS or animation.action_slot == animation.action.slots[0]
    )


def is_made_by_us(action: Action) -> bool:
    return bool(action.get(_OURS))


def set_aside(owner: Owner, undo: ExitStack) -> None:
    """Stop playing the active action."""
    animation = owner.animation_data
    if slot := getattr(animation, "action_slot", None):
        undo.callback(setattr, animation, "action_slot", slot)
    undo.callback(setattr, animation, "action", animation.action)
    animation.action = None


def play_a_copy(owner: Owner) -> None:
    """So that the active action itself stays as it is."""
    _give_copy(owner, ExitStack())


def new_pose(name: str, values: dict[tuple[str, int], float]) -> Action:
    """An action for an object, with one keyframe for each data path and index."""
    action: Any = bpy.data.actions.new(name)
    action.use_fake_user = True
    if _HAS_SLOTS:
        strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
        curves = strip.channelbags.new(action.slots.new("OBJECT", name)).fcurves
    else:
        curves = action.fcurves
    for (data_path, index), value in values.items():
        curves.new(data_path, index=index).keyframe_points.insert(1, value)
    return action


def prepare(owner: Owner, siblings: list[Owner], name: str, undo: ExitStack) -> Action | None:
    """See that an owner has an active action that only it plays. Returns a user's that had to be copied."""
    if not owner.animation_data:
        owner.animation_data_create()
        undo.callback(owner.animation_data_clear)
    action = owner.animation_data.action
    if not has_action(owner):
        _give_action(owner, siblings, f"{name} {NAME}", undo)
    elif not is_editable(action) or _is_shared(owner):
        _give_copy(owner, undo)
        return None if _OURS in action else action
    return None


def tidy(owner: Owner) -> None:
    """Take away an action or slot of ours once it is empty."""
    animation = owner.animation_data
    if not has_action(owner) or not is_ours(owner) or len(fcurves(animation)):
        return
    action, slot = animation.action, getattr(animation, "action_slot", None)
    animation.action, animation.action_blend_type = None, "REPLACE"
    for track in [t for t in animation.nla_tracks if t.mute and [s.action for s in t.strips] == [action]]:
        animation.nla_tracks.remove(track)
    if slot:
        action.slots.remove(slot)
    if _OURS in action and not action.users:
        bpy.data.actions.remove(action)
    elif not action.users:
        action.use_fake_user = True  # or saving would lose the animator's action
    if not animation.nla_tracks and not animation.drivers:
        owner.animation_data_clear()


def export_along(armature: Owner, others: list[Owner]) -> None:
    """Have glTF sample an armature in the animation of these others, whatever its own action. It has no undo.

    The exporter takes each action that lies on a muted NLA track, so an empty one is put there.
    """
    animation, keyed = armature.animation_data, [other for other in others if has_action(other)]
    tracks = [t for t in animation.nla_tracks if [s.name for s in t.strips] == [_ALONG]] if animation else []
    is_wanted = keyed and not (has_action(armature) and _is_joined(animation.action, armature, keyed[0]))
    if is_wanted and tracks and _HAS_SLOTS and tracks[0].strips[0].action == keyed[0].animation_data.action:
        return
    for track in tracks:
        _remove_track(armature, track)
    if is_wanted:
        _add_empty_track(armature, keyed[0])


def is_exported_with(action: Action, others: list[Owner]) -> bool:
    """Whether an armature's action is part of the glTF animation of these others."""
    shared = any(has_action(other) and other.animation_data.action == action for other in others)
    return shared or is_made_by_us(action)


def _is_joined(action: Action, armature: Owner, other: Owner) -> bool:
    return action == other.animation_data.action if _HAS_SLOTS else is_ours(armature)


def _add_empty_track(armature: Owner, other: Owner) -> None:
    theirs = other.animation_data
    action, track = theirs.action, armature.animation_data_create().nla_tracks.new()
    if not _HAS_SLOTS:
        action = bpy.data.actions.new(_name_for(armature))
        action[_OURS], action.use_frame_range = True, True
        action.frame_start, action.frame_end = theirs.action.frame_range
    track.name, track.mute = next((each.name for each in theirs.nla_tracks), NAME), True
    strip = track.strips.new(_ALONG, 1, action)
    strip.name = _ALONG
    if _HAS_SLOTS:
        strip.action_slot = action.slots.new("OBJECT", _name_for(armature))


def _remove_track(armature: Owner, track: Any) -> None:
    animation, action = armature.animation_data, track.strips[0].action
    slot = getattr(track.strips[0], "action_slot", None)
    animation.nla_tracks.remove(track)
    if slot and not slot.users() and not _slot_fcurves(action, slot):
        action.slots.remove(slot)
    if action and not action.users:
        if _OURS in action:
            bpy.data.actions.remove(action)
        else:
            action.use_fake_user = True  # or saving would lose the animator's action
    if not (animation.action or animation.nla_tracks or animation.drivers):
        armature.animation_data_clear()


def _give_action(owner: Owner, siblings: list[Owner], name: str, undo: ExitStack) -> None:
    """An avatar's meshes share one action where they can, which glTF exports as one animation."""
    animation = owner.animation_data
    playing = [(other, other.animation_data.action) for other in siblings if has_action(other)]
    shared = [action for other, action in playing if other.id_type == "KEY" or _OURS in action]
    candidates = (animation.action, *shared) if _HAS_SLOTS else ()
    action = next((action for action in candidates if action and is_editable(action)), None)
    if not action:
        action = bpy.data.actions.new(name if _HAS_SLOTS else _name_for(owner))
        action[_OURS] = True
        undo.callback(bpy.data.actions.remove, action)
    undo.callback(setattr, animation, "action", animation.action)
    _activate(owner, action)
    if _HAS_SLOTS:
        undo.callback(action.slots.remove, animation.action_slot)
    else:
        _stash(animation, name, undo)


def _give_copy(owner: Owner, undo: ExitStack) -> None:
    original, slot = owner.animation_data.action, getattr(owner.animation_data, "action_slot", None)
    copy = original.copy()
    undo.callback(bpy.data.actions.remove, copy)
    undo.callback(_activate, owner, original, slot)
    _activate(owner, copy, copy.slots[slot.identifier] if slot else None)


def _slot_fcurves(action: Action, slot: Any) -> Any:
    strips: Any = action.layers[0].strips if action.layers else ()
    bag = strips[0].channelbag(slot) if strips else None
    return bag.fcurves if bag else ()


def _activate(owner: Owner, action: Action, slot: Any = None) -> None:
    owner.animation_data.action = action
    if _HAS_SLOTS:
        owner.animation_data.action_slot = slot or action.slots.new(owner.id_type, _name_for(owner))


def _name_for(owner: Owner) -> str:
    return f"{NAME} {(owner.user if owner.id_type == 'KEY' else owner).name.removesuffix(f' {NAME}')}"


def _stash(animation: Any, name: str, undo: ExitStack) -> None:
    """Without slots, glTF joins actions into one animation when they lie on NLA tracks of one name."""
    track = animation.nla_tracks.new()
    undo.callback(animation.nla_tracks.remove, track)
    track.name, track.mute = name, True
    track.strips.new(name, 1, animation.action)


def _is_shared(owner: Owner) -> bool:
    own = owner.animation_data
    others = [other.animation_data for other in (*bpy.data.shape_keys, *bpy.data.objects) if other != owner]
    return any(
        player.action == own.action and slot_handle(player) == slot_handle(own)
        for animation in filter(None, others)
        for player in (animation, *(s for t in animation.nla_tracks if not t.mute for s in t.strips))
    )
