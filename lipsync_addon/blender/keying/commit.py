"""Writing spliced keys to the scene, each step with its way back."""

from __future__ import annotations

import json
from contextlib import ExitStack, suppress

import numpy as np

from ..avatars import Avatar
from ..messages import say
from ..transaction import assign
from . import actions, keys
from .actions import Channel
from .splice import Spliced


def commit(avatar: Avatar, spliced: dict[Channel, Spliced], undo: ExitStack) -> list[str]:
    """Returns warnings. Curves that are now empty stay until `tidy`."""
    warnings = []
    changed = {channel: s for channel, s in spliced.items() if not np.array_equal(s.before, s.after)}
    for owner in dict.fromkeys(channel.owner for channel in changed):
        if copied := actions.prepare(owner, avatar.owners, avatar.name, undo):
            template = "The action {} is linked or shared, so {} now plays a copy of it"
            warnings.append(say(template, copied.name, avatar.name))
        if actions.is_ours(owner) and any(c.owner == owner and c.nla_curves() for c in changed):
            assign(owner.animation_data, "action_blend_type", "COMBINE", undo)  # so that they show through
        owner.animation_data.action.update_tag()
    sliders = json.loads(avatar.settings.sliders)
    for channel, (before, after, _, _) in changed.items():
        if curve := channel.curve():
            undo.callback(keys.write, curve, before)
            for modifier in (modifier for modifier in curve.modifiers if modifier.type == "CYCLES"):
                assign(modifier, "mute", True, undo)  # of a flat curve: any other was an obstacle
        else:
            sliders |= {_name(channel): channel.value()} if channel.value() else {}
            curve = actions.new_curve(channel)
            undo.callback(channel.set_value, channel.value())
            undo.callback(actions.curves(channel.owner.animation_data).remove, curve)
        keys.write(curve, after)
    assign(avatar.settings, "sliders", json.dumps(sliders), undo)
    return warnings


def tidy(avatar: Avatar, spliced: dict[Channel, Spliced]) -> None:
    """Take away what was emptied, and put its sliders back where the animator had them."""
    sliders = json.loads(avatar.settings.sliders)
    for channel, (before, after, _, rest) in spliced.items():
        if len(before) and not len(after):
            actions.curves(channel.owner.animation_data).remove(channel.curve())
            with suppress(ValueError):  # its bone may have been deleted
                channel.set_value(sliders.pop(_name(channel), rest))
    avatar.settings.sliders = json.dumps(sliders)
    for owner in {channel.owner for channel in spliced}:
        actions.tidy(owner)


def hides_nla(channel: Channel, rest: float) -> bool:
    """Whether a first curve in the animator's own action would cover motion in an NLA strip below."""
    if channel.curve() or actions.is_ours(channel.owner):
        return False
    below = (keys.values(keys.read(curve, stamps_only=True)) for curve in channel.nla_curves())
    covers = channel.owner.animation_data.action_blend_type == "REPLACE"
    return covers and any((np.abs(values - rest) > 1e-4).any() for values in below)


def _name(channel: Channel) -> str:
    return f"{channel.owner.name}.{channel.path}[{channel.component}]"
