"""The values that targets had before they got our keyframes, and go back to without them.

They are stored on each target's owner, and not in the ledger, since they are needed most when the action
has been swapped for another.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import ExitStack
from functools import lru_cache

from ..animation.actions import Owner
from ..targets import kinds
from ..targets.target import Target
from ..transaction import assign
from .hand_edits import edits

PROPERTY = "lipsync_rest_values"  # JSON rows of a data path, an array index and a value


def of_owner(owner: Owner) -> dict[Target, float]:
    return {kinds.target_at(owner, *address): value for address, value in _stored(owner).items()}


def of_target(target: Target) -> float | None:
    return _stored(target.owner).get((target.data_path, target.array_index))


def note(owner: Owner, values: dict[Target, float], undo: ExitStack) -> None:
    """A value that is noted already stays."""
    if any(of_target(target) is None for target in values):
        assign(owner, PROPERTY, as_text(values | of_owner(owner)), undo)


def forget(owner: Owner, targets: Iterable[Target]) -> None:
    gone = set(targets)
    if left := {target: value for target, value in of_owner(owner).items() if target not in gone}:
        setattr(owner, PROPERTY, as_text(left))
    else:
        owner.property_unset(PROPERTY)


def restore_abandoned(owners: Iterable[Owner], undo: ExitStack) -> None:
    """A target whose action no longer plays stays as the playhead left it, which is nobody's pose."""
    for owner in filter(_stored, owners):
        listed, noted = edits.listings([owner]), of_owner(owner)
        abandoned = [target for target in noted if target not in listed]
        for target in abandoned:
            if target.exists() and not target.fcurve() and not target.nla_fcurves():
                undo.callback(target.set_value, target.value())
                target.set_value(noted[target])
        if abandoned:
            undo.callback(setattr, owner, PROPERTY, getattr(owner, PROPERTY))
            forget(owner, (target for target in abandoned if not target.nla_fcurves()))


def as_text(values: dict[Target, float]) -> str:
    return json.dumps([[target.data_path, target.array_index, value] for target, value in values.items()])


def _stored(owner: Owner) -> dict[tuple[str, int], float]:
    return _parsed(getattr(owner, PROPERTY))


@lru_cache(maxsize=64)
def _parsed(text: str) -> dict[tuple[str, int], float]:
    return {(path, index): value for path, index, value in json.loads(text or "[]")}
