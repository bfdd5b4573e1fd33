"""Why keys would not move a mouth. No bake may succeed in silence with a still face."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from bpy.types import Object

from ...errors import LipSyncError
from ..avatars import Avatar, shape_keys
from ..messages import few, refusal, say
from . import keys
from .actions import Channel

_OVERRULING = ("COPY_ROTATION", "COPY_TRANSFORMS")
_CANCELLING = ("MULTIPLY", "SUBTRACT")


def require_editable(avatar: Avatar) -> None:
    if avatar.root.library:
        raise refusal(
            "{} is linked from another file. Select it and use Object > Library Override > Make", avatar.name
        )
    for owner in avatar.owners:
        if owner.animation_data and owner.animation_data.use_tweak_mode:
            raise refusal("An NLA strip of {} is being tweaked. Press Tab in the NLA editor", avatar.name)


def blocked(
    avatar: Avatar, face: Object, channels: Collection[Channel], lines: list[int]
) -> tuple[list[Channel], list[str]]:
    """The channels that cannot be keyed, and warnings that say why. Raises if that is all of the face."""
    below = (keys.read(curve, stamps_only=True) for channel in channels for curve in channel.nla_curves())
    if any(np.isin(keys.lines(found), lines).any() for found in below):
        raise refusal("This line's keys were pushed down to an NLA strip. Mute or delete that strip first")
    holders = {shape_keys(mesh): mesh for mesh in avatar.meshes} | {avatar.root: avatar.root}
    whole = {owner: _of_object(avatar, holders[owner]) for owner in {channel.owner for channel in channels}}
    free, reasons = [], dict[tuple[Object, str], list[str]]()
    for channel in channels:
        holder = holders[channel.owner]
        if reason := whole[channel.owner] or _of_channel(channel):
            reasons.setdefault((holder, reason), []).append(channel.name())
        else:
            free.append(channel)
    messages = {
        (holder, reason): say(reason, holder.name, few(names)) for (holder, reason), names in reasons.items()
    }
    if channels and not any(holders[channel.owner] == face for channel in free):
        raise LipSyncError(". ".join(message for (holder, _), message in messages.items() if holder == face))
    return [channel for channel in channels if channel not in free], list(messages.values())


def _of_object(avatar: Avatar, holder: Object) -> str:
    """The template of a message, if nothing of a mesh or an armature can be keyed."""
    owner = shape_keys(holder) if holder.type == "MESH" else holder
    if holder.type == "MESH":
        if holder.data.library:  # type: ignore[union-attr]
            return "The mesh data of {0} is linked. Shift-click the chain icon in its Data tab to override it"
        if holder.show_only_shape_key:
            return "{0} is pinned to one shape key. Turn off the pin below its list of shape keys"
        if not shape_keys(holder).use_relative:
            return "The shape keys of {0} are absolute. Turn on Relative below their list"
        others = (other for scene in holder.users_scene for other in scene.objects)
        if any(other.data == holder.data and other not in avatar.meshes for other in others):
            return (
                "{0} shares its mesh with another object, which would speak too. "
                "Use Object > Relations > Make Single User > Object & Data"
            )
    elif holder.data.pose_position == "REST":  # type: ignore[union-attr]
        return "{0} is in its rest position, so the jaw cannot move. Choose Pose Position in its Data tab"
    data = holder.data if holder.type == "MESH" else holder
    if data and data.override_library and data.override_library.is_system_override:
        return "The override of {0} is not editable. In the Outliner, use Library Override > Make on it"
    if animation := owner.animation_data:
        if animation.use_nla and any(track.is_solo for track in animation.nla_tracks):
            return "An NLA track of {0} plays solo. Turn off its star in the NLA editor"
        if animation.use_nla and animation.nla_tracks and animation.action_blend_type in _CANCELLING:
            return (
                "The action of {0} multiplies or subtracts. Change its Blending in the NLA editor's sidebar"
            )
        if animation.action_influence == 0:
            return "The action of {0} has no influence. Raise it in the NLA editor's sidebar"
    return ""


def _of_channel(channel: Channel) -> str:
    if channel.is_driven():
        return "{0}: a driver controls {1}. Delete the driver, or map other keys"
    if channel.path.startswith("key_blocks"):
        block = channel.holder()
        if block.mute:
            return "{0}: {1} is muted. Tick it in the list of shape keys"
        if block.slider_max <= 0.01:
            return "{0}: the range of {1} ends at 0. Raise its maximum below the list of shape keys"
    elif any(c.type in _OVERRULING and c.enabled and c.influence == 1 for c in channel.holder().constraints):
        return "{0}: a constraint turns {1}. Map the bone that controls it as the jaw"
    if curve := channel.curve():
        if curve.mute or curve.lock or (curve.group and (curve.group.mute or curve.group.lock)):
            return "{0}: the curve of {1} is muted or locked. Free it in the Graph Editor"
        repeats = any(modifier.type == "CYCLES" and not modifier.mute for modifier in curve.modifiers)
        if curve.sampled_points or (repeats and not keys.is_flat(keys.read(curve, stamps_only=True))):
            return "{0}: the curve of {1} is cyclic or sampled. Make it plain keys in the Graph Editor"
    return ""
