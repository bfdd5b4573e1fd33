"""Writing spliced keyframes and their ledger entries to the scene, each step with its way back."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import ExitStack

import numpy as np

from ...motion import Layer
from ...notices import Notice
from ..animation import actions, keyframes
from ..animation.actions import Owner
from ..avatars import Avatar
from ..storage import ledger
from ..storage.entries import NO_ENTRIES
from ..storage.ledger import Listing
from ..targets import kinds
from ..targets.target import Target
from ..transaction import assign
from . import rest_values
from .hand_edits import edits
from .splice import Spliced


def commit(
    avatar: Avatar, layer: Layer, spliced: dict[Target, Spliced], undo: ExitStack
) -> Generator[float, None, list[Notice]]:
    """Yields the share done, and returns warnings. F-curves that are now empty stay until `tidy`."""
    listed = edits.listings({target.owner for target in spliced})
    wanted = {
        target: Listing(layer, each.before.entries_around(edits.entries_of(each.after)), each.parked)
        for target, each in spliced.items()
    }
    changed = [t for t in spliced if _differs(spliced[t], wanted[t], listed.get(t))]
    warnings, written = [], 0
    for owner in dict.fromkeys(target.owner for target in changed):
        own = [target for target in changed if target.owner == owner]
        warnings += _prepare_action(avatar, owner, own, undo)
        rest_values.note(owner, {t: _unkeyed_value(t, spliced[t]) for t in own if t not in listed}, undo)
        for target in own:
            _write_fcurve(target, spliced[target], layer, undo)
            listed[target] = wanted[target]
            yield (written := written + 1) / len(changed)
        _write_ledger(owner, listed, undo)
    return warnings


def tidy(spliced: dict[Target, Spliced]) -> None:
    """Take away what was emptied, and put its sliders back where the animator had them. It has no undo."""
    for target, each in spliced.items():
        if len(each.before.found) and (fcurve := target.fcurve()) and not len(fcurve.keyframe_points):
            actions.fcurves(target.owner.animation_data).remove(fcurve)
            if target.exists():
                noted = rest_values.of_target(target)
                target.set_value(each.rest if noted is None else noted)
    for owner in {target.owner for target in spliced}:
        page = ledger.read(owner.animation_data)  # it may still list what was deleted by hand
        if unlisted := [t for t in spliced if t.owner == owner and (t.data_path, t.array_index) not in page]:
            rest_values.forget(owner, unlisted)
        if not page:
            actions.tidy(owner)


def hides_nla(target: Target, rest: float) -> bool:
    """Whether a first F-curve in the animator's own action would cover motion in an NLA strip below."""
    if target.fcurve() or actions.is_ours(target.owner):
        return False
    below = (keyframes.values(keyframes.read(fcurve, ("co",))) for fcurve in target.nla_fcurves())
    covers = target.owner.animation_data.action_blend_type == "REPLACE"
    return covers and any((np.abs(values - rest) > 1e-4).any() for values in below)


def _differs(spliced: Spliced, wanted: Listing, listing: Listing | None) -> bool:
    listing = listing or Listing(wanted.layer, NO_ENTRIES)
    return (
        listing.layer is not wanted.layer
        or listing.entries.tobytes() != wanted.entries.tobytes()
        or listing.parked.tobytes() != wanted.parked.tobytes()
        or not keyframes.are_equal(spliced.before.found, edits.present(spliced.after))
    )


def _unkeyed_value(target: Target, spliced: Spliced) -> float:
    """The value of an animated one is only that of the playhead's frame."""
    return spliced.rest if len(spliced.before.found) or target.nla_fcurves() else target.value()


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


def _write_fcurve(target: Target, spliced: Spliced, layer: Layer, undo: ExitStack) -> None:
    excerpt, after = spliced.before, edits.present(spliced.after)
    if fcurve := target.fcurve():
        for modifier in (modifier for modifier in fcurve.modifiers if modifier.type == "CYCLES"):
            assign(modifier, "mute", True, undo)  # of a flat curve: preflight stops any other
        excerpt.write(fcurve, after, undo)
    elif len(after):
        undo.callback(target.set_value, target.value())
        fcurve = actions.new_fcurve(*target, group=layer.title())
        undo.callback(actions.fcurves(target.owner.animation_data).remove, fcurve)
        keyframes.write(fcurve, after)


def _write_ledger(owner: Owner, listed: dict[Target, Listing], undo: ExitStack) -> None:
    animation = owner.animation_data
    action, slot = animation.action, actions.slot_handle(animation)
    undo.callback(ledger.write, action, slot, ledger.read(animation))
    page = {(t.data_path, t.array_index): listing for t, listing in listed.items() if t.owner == owner}
    ledger.write(action, slot, page)
