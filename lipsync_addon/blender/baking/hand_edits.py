"""What becomes of other work when a bake meets it: an animator's, or another scene's. The user decides."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from ...errors import LipSyncError
from ...notices import Notice, few
from ..animation import keyframes
from ..avatars import Avatar
from ..keying import commit
from ..keying.hand_edits import edits
from ..keying.splice import Spliced
from ..storage.schema import Line
from ..targets.target import Target

HandKeys = Literal["ASK", "KEEP", "REPLACE"]


class HandKeysInTheWay(LipSyncError):
    """The user has to say whether hand-made work is kept or replaced."""


def settle(avatar: Avatar, spliced: dict[Target, Spliced], hand_keys: HandKeys) -> list[Notice]:
    """Returns warnings, or raises `HandKeysInTheWay` if the user has to be asked."""
    kinds = (_settle_nla, _settle_keyframes, _settle_deletions)
    return [notice for each in kinds for notice in each(avatar, spliced, hand_keys)] + _warn_of_parked(
        spliced
    )


def _settle_nla(avatar: Avatar, spliced: dict[Target, Spliced], hand_keys: HandKeys) -> list[Notice]:
    """Targets that are to be left to the NLA leave `spliced`."""
    covering = [t for t, each in spliced.items() if len(each.after) and commit.hides_nla(t, each.rest)]
    if hand_keys == "REPLACE" or not covering:
        return []
    if hand_keys == "ASK":
        raise HandKeysInTheWay(
            Notice(
                "nla-in-the-way",
                "{avatar} has NLA strips that move {names}, and new keyframes would cover them",
                avatar=avatar.name,
                names=_names(covering),
            )
        )
    for target in covering:
        del spliced[target]
    return [_kept(covering)]


def _settle_keyframes(avatar: Avatar, spliced: dict[Target, Spliced], hand_keys: HandKeys) -> list[Notice]:
    """Inserted and changed keyframes."""
    hand_made = {target: edits.present(each.in_the_way) for target, each in spliced.items()}
    starts = {target: keyframes.frames(found).min() for target, found in hand_made.items() if len(found)}
    if hand_keys == "REPLACE" or not starts:
        return []
    if hand_keys == "ASK":
        raise HandKeysInTheWay(
            Notice(
                "hand-keys-in-the-way",
                "{avatar} has hand-made keyframes on {names}, starting at frame {frame:g}",
                avatar=avatar.name,
                names=_names(starts),
                frame=min(starts.values()),
            )
        )
    return [_kept(starts)]


def _settle_deletions(avatar: Avatar, spliced: dict[Target, Spliced], hand_keys: HandKeys) -> list[Notice]:
    thinned = [target for target, each in spliced.items() if each.in_the_way["deleted"].any()]
    if hand_keys == "REPLACE" or not thinned:
        return []
    if hand_keys == "ASK":
        raise HandKeysInTheWay(
            Notice(
                "deletions-in-the-way",
                "{avatar} has keyframes on {names} that were deleted by hand",
                avatar=avatar.name,
                names=_names(thinned),
            )
        )
    return [
        Notice("deletions-kept", "Keyframes deleted by hand from {names} stay deleted", names=_names(thinned))
    ]


def _warn_of_parked(spliced: dict[Target, Spliced]) -> list[Notice]:
    """Tell of hand-made keyframes that have just left their F-curves."""
    fewer = [target for target, each in spliced.items() if each.has_parked_more]
    if not fewer:
        return []
    return [
        Notice(
            "hand-keys-parked",
            "Hand-made keyframes on {names} belong to audio that is not heard now. They come back when it is",
            names=_names(fewer),
        )
    ]


def settle_unlisted_deletions(line: Line, hand_keys: HandKeys) -> list[Notice]:
    """Version 1 did not note which keyframes were deleted, so that one edit cannot be kept."""
    if hand_keys == "REPLACE" or not line.has_unlisted_deletions:
        return []
    if hand_keys == "ASK":
        raise HandKeysInTheWay(
            Notice(
                "old-deletions-in-the-way",
                "Keyframes of {line} were deleted by hand, and would come back",
                line=line.name,
            )
        )
    return [
        Notice(
            "old-deletions-lost",
            "Keyframes of {line} that were deleted by hand have come back",
            line=line.name,
        )
    ]


def settle_other_scene(line: Line, other: Line, hand_keys: HandKeys) -> Notice:
    """A line falls on one of another scene. With Keep it is left out; with Replace the other is."""
    clash = Notice(
        "other-scene-in-the-way",
        "{line} falls on the keyframes of {other}, which {avatar} says in the scene {scene}",
        line=line.name,
        other=other.name,
        avatar=line.avatar.name,
        scene=other.id_data.name,
    )
    if hand_keys == "ASK":
        raise HandKeysInTheWay(clash)
    if hand_keys == "KEEP":
        return Notice("other-scene-kept", "{clash}, so it has no keyframes", clash=clash)
    return Notice("other-scene-replaced", "{clash}. Those keyframes were replaced", clash=clash)


def _kept(targets: Iterable[Target]) -> Notice:
    return Notice("hand-keys-kept", "Hand-made keyframes on {names} were kept", names=_names(targets))


def _names(targets: Iterable[Target]) -> str:
    return few(target.name() for target in targets)
