"""Writing spliced keyframes and their ledger entries to the scene, each step with its way back."""

from __future__ import annotations

import json
from collections.abc import Generator, Iterable
from contextlib import ExitStack

import numpy as np

from ...motion import Layer
from ...notices import Notice
from ..animation import actions, keyframes
from ..animation.actions import Owner
from ..avatars import Avatar
from ..storage import ledger, stamps
from ..storage.entries import NO_ENTRIES, NOTHING_PARKED
from ..storage.ledger import Listing
from ..targets import kinds
from ..targets.target import Target
from ..transaction import assign
from .hand_edits import edits
from .splice import Spliced


def commit(
    avatar: Avatar, layer: Layer, spliced: dict[Target, Spliced], undo: ExitStack
) -> Generator[float, None, list[Notice]]:
    """Yields the share done, and returns warnings. F-curves that are now empty stay until `tidy`."""
    listed = edits.listings({target.owner for target in spliced})
    changed = {target: each for target, each in spliced.items() if _differs(each, listed.get(target))}
    warnings, sliders = [], json.loads(avatar.settings.sliders)
    written = 0
    for owner in dict.fromkeys(target.owner for target in changed):
        own = {target: each for target, each in changed.items() if target.owner == owner}
        warnings += _prepare_action(avatar, owner, list(own), undo)
        for target, each in own.items():
            _write_fcurve(target, each, sliders, undo)
            listed[target] = Listing(layer, edits.entries_of(each.after), each.parked)
            yield (written := written + 1) / len(changed)
        _write_ledger(owner, listed, undo)
    assign(avatar.settings, "sliders", json.dumps(sliders), undo)
    return warnings


def tidy(avatar: Avatar, spliced: dict[Target, Spliced]) -> None:
    """Take away what was emptied, and put its sliders back where the animator had them. It has no undo."""
    sliders = json.loads(avatar.settings.sliders)
    for target, each in spliced.items():
        if len(each.before) and (fcurve := target.fcurve()) and not len(fcurve.keyframe_points):
            actions.fcurves(target.owner.animation_data).remove(fcurve)
            value = sliders.pop(_slider_name(target), each.rest)
            if target.exists():
                target.set_value(value)
    avatar.settings.sliders = json.dumps(sliders)
    for owner in {target.owner for target in spliced}:
        if not ledger.read(owner.animation_data):  # it may still list what was deleted by hand
            actions.tidy(owner)


def unkeyed_value(avatar: Avatar, target: Target) -> float:
    """Where the animator left a shape key's slider before it had an F-curve."""
    return (
        json.loads(avatar.settings.sliders).get(_slider_name(target), 0)
        if target.fcurve()
        else target.value()
    )


def off_rest(avatar: Avatar, targets: Iterable[Target]) -> set[Target]:
    """Those that were not at rest before they got F-curves, and would go back there without any."""
    sliders = json.loads(avatar.settings.sliders)
    return {target for target in targets if _slider_name(target) in sliders} if sliders else set()


def hides_nla(target: Target, rest: float) -> bool:
    """Whether a first F-curve in the animator's own action would cover motion in an NLA strip below."""
    if target.fcurve() or actions.is_ours(target.owner):
        return False
    below = (keyframes.values(keyframes.read(fcurve, ("co",))) for fcurve in target.nla_fcurves())
    covers = target.owner.animation_data.action_blend_type == "REPLACE"
    return covers and any((np.abs(values - rest) > 1e-4).any() for values in below)


def _differs(spliced: Spliced, listing: Listing | None) -> bool:
    entries, parked = (listing.entries, listing.parked) if listing else (NO_ENTRIES, NOTHING_PARKED)
    return (
        entries.tobytes() != edits.entries_of(spliced.after).tobytes()
        or parked.tobytes() != spliced.parked.tobytes()
        or not keyframes.are_equal(spliced.before, edits.present(spliced.after))
    )


def _prepare_action(avatar: Avatar, owner: Owner, targets: list[Target], undo: ExitStack) -> list[Notice]:
    copied = actions.prepare(owner, kinds.owners_of(avatar), avatar.name, undo)
    if actions.is_ours(owner) and any(target.nla_fcurves() for target in targets):
        assign(owner.animation_data, "action_blend_type", "COMBINE", undo)  # so that they show through
    owner.animation_data.action.update_tag()
    if not copied:
        return []
    return [
        Notice(
            "action-copied",
            "The action {action} is linked or shared, so {avatar} now plays a copy of it",
            action=copied.name,
            avatar=avatar.name,
        )
    ]


def _write_fcurve(target: Target, spliced: Spliced, sliders: dict[str, float], undo: ExitStack) -> None:
    after = edits.present(spliced.after)
    if fcurve := target.fcurve():
        undo.callback(keyframes.write, fcurve, spliced.before)
        for modifier in (modifier for modifier in fcurve.modifiers if modifier.type == "CYCLES"):
            assign(modifier, "mute", True, undo)  # of a flat curve: preflight stops any other
        keyframes.write(fcurve, after)
    elif len(after):
        if target.value() != spliced.rest:
            sliders[_slider_name(target)] = target.value()
        undo.callback(target.set_value, target.value())
        fcurve = actions.new_fcurve(*target)
        undo.callback(actions.fcurves(target.owner.animation_data).remove, fcurve)
        keyframes.write(fcurve, after)


def _write_ledger(owner: Owner, listed: dict[Target, Listing], undo: ExitStack) -> None:
    animation = owner.animation_data
    action, slot = animation.action, actions.slot_handle(animation)
    had_page = ledger.has_page(action, slot)
    undo.callback(ledger.write, action, slot, ledger.read(animation) if had_page else {})
    if not had_page:  # it may be the copy of a linked action of version 1
        for fcurve in actions.fcurves(animation):
            stamps.erase(fcurve)
    page = {(t.data_path, t.array_index): listing for t, listing in listed.items() if t.owner == owner}
    ledger.write(action, slot, page)


def _slider_name(target: Target) -> str:
    return f"{target.owner.name}.{target.data_path}[{target.array_index}]"
