"""The part of an F-curve that a bake has to look at, so that an edit among many lines stays quick."""

from __future__ import annotations

from contextlib import ExitStack
from typing import NamedTuple

import numpy as np
from bpy.types import FCurve

from ...motion import Span
from ..animation import keyframes
from ..animation.keyframes import Keyframes
from ..spans import merged
from ..storage.entries import NO_ENTRIES, Entries
from ..storage.ledger import Listing
from ..targets.target import Target
from .rewrite import Rewrite

# A longer run is quicker to read and write with the whole curve, as one array.
_MOST_KEYFRAMES, _MOST_NEW_FRAMES = 500, 3000


class Excerpt(NamedTuple):
    """Keyframes and their ledger entries. It is the whole curve, unless there are entries beside it."""

    found: Keyframes
    entries: Entries = NO_ENTRIES
    earlier: Entries = NO_ENTRIES
    later: Entries = NO_ENTRIES

    @property
    def is_whole(self) -> bool:
        return not (len(self.earlier) or len(self.later))

    def entries_around(self, new: Entries) -> Entries:
        return np.concatenate([self.earlier, new, self.later])

    def write(self, fcurve: FCurve, new: Keyframes, undo: ExitStack) -> None:
        if self.is_whole:
            undo.callback(keyframes.write, fcurve, self.found)
            keyframes.write(fcurve, new)
        else:
            counts = len(self.earlier), len(self.later)
            undo.callback(keyframes.exchange, fcurve, self.found, *counts)
            keyframes.exchange(fcurve, new, *counts)


def read(target: Target, listing: Listing, rewrite: Rewrite) -> Excerpt:
    """Hand-made work can reach far, so a curve that may have some in the way is read whole."""
    has_hand_work = target in rewrite.held or len(listing.parked) > 0
    is_short = sum(len(each.frames) for each in rewrite.ranges) <= _MOST_NEW_FRAMES
    part = None
    if rewrite.cleared and is_short and not has_hand_work:
        # A piece of a split strip reaches for the edits of the line that it comes from.
        sources = {slide.source for slide in rewrite.slides} & rewrite.timelines.keys()
        reach = merged([*rewrite.cleared, *(rewrite.timelines[source].span for source in sources)])
        part = untouched(target, listing.entries, (reach[0][0], reach[-1][1]))
    return part or Excerpt(keyframes.read(target.fcurve()), listing.entries)


def untouched(target: Target, entries: Entries, span: Span) -> Excerpt | None:
    """The keyframes on these frames and their two neighbours, if they are few and just as we wrote them."""
    fcurve, frames = target.fcurve(), entries["written"][:, 0]
    start = max(int(np.searchsorted(frames, span[0])) - 1, 0)
    stop = int(np.searchsorted(frames, span[1], side="right")) + 1
    inside = entries[start:stop]
    is_few = len(inside) < min(len(entries), _MOST_KEYFRAMES)
    if not (is_few and fcurve and len(fcurve.keyframe_points) == len(entries)):
        return None
    written = keyframes.generated(inside["written"][:, 0], inside["written"][:, 1], inside["held"])
    is_untouched = keyframes.are_generated(fcurve, start, written)
    return Excerpt(written, inside, entries[:start], entries[stop:]) if is_untouched else None
