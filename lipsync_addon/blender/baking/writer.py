"""The one writer, for the mouth and the face: splice, settle hand edits, commit."""

from __future__ import annotations

from collections.abc import Generator, Iterable
from contextlib import ExitStack
from dataclasses import replace

from ... import steps
from ...notices import Notice
from ..avatars import Avatar
from ..keying import commit
from ..keying.rewrite import Rewrite
from ..keying.splice import Spliced, splice
from ..spans import ALL_FRAMES
from ..storage.entries import NO_ENTRIES
from ..storage.ledger import Listing
from ..targets.target import Target
from ..transaction import afterwards
from . import hand_edits
from .hand_edits import HandKeys


def targets_of(rewrite: Rewrite, listed: dict[Target, Listing]) -> list[Target]:
    """Those that get new keyframes, or have ours of the same layer."""
    new = (target for each in rewrite.ranges for target in each.curves)
    return list(
        dict.fromkeys([*new, *(t for t, listing in listed.items() if listing.layer is rewrite.layer)])
    )


def write(
    avatar: Avatar,
    rewrite: Rewrite,
    targets: Iterable[Target],
    listed: dict[Target, Listing],
    hand_keys: HandKeys,
    undo: ExitStack,
) -> Generator[float, None, tuple[dict[Target, Spliced], list[Notice]]]:
    """Yields the share done. Returns what each F-curve has become, and warnings."""
    spliced, targets = {}, list(targets)
    for done, target in enumerate(targets):
        listing = listed.get(target, Listing(rewrite.layer, NO_ENTRIES))
        # An F-curve has one layer. One that passes to another keeps none of the former's keyframes.
        plan = rewrite if listing.layer is rewrite.layer else replace(rewrite, cleared=[ALL_FRAMES])
        spliced[target] = splice(target, listing, plan)
        yield 0.6 * done / len(targets)
    warnings = hand_edits.settle(avatar, spliced, hand_keys)
    warnings += yield from steps.scaled(commit.commit(avatar, rewrite.layer, spliced, undo), 0.6, 0.4)
    afterwards(undo, commit.tidy, spliced)
    return spliced, warnings
