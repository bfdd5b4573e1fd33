"""The ledger: each keyframe that we wrote, as we wrote it. Edits and deletions are found by comparing.

It is stored on the action, a page for each slot, so it goes wherever the keyframes go: into a duplicate,
another file or an NLA strip.
"""

from __future__ import annotations

import base64
import json
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
from bpy.types import Action

from ...motion import Layer
from ..animation import actions
from . import schema
from .entries import ENTRY, LIFTED, NOTHING_PARKED, Entries, Lifted, count_authors


class Listing(NamedTuple):
    """What we wrote on one F-curve."""

    layer: Layer
    entries: Entries
    parked: Lifted = NOTHING_PARKED  # hand edits whose moment of the sound is not heard now


Page = dict[tuple[str, int], Listing]  # by data path and array index

_PAGES_KEPT = 64
_recent: dict[str, Page] = {}  # by revision


def read(player: actions.Player) -> Page:
    """The page for the F-curves that animation data or an NLA strip plays."""
    if not player or not player.action:
        return {}
    if stored := _stored_page(player.action, actions.slot_handle(player)):
        schema.require_known(stored.version)
        return dict(_recent.get(stored.revision) or _remember(stored.revision, _decoded(stored.data)))
    return {}


def count(owners: Iterable[actions.Owner]) -> Counter[int]:
    """How many entries each author has in what these owners play, their NLA strips included."""
    players = [player for owner in owners for player in (owner.animation_data, *actions.nla_strips(owner))]
    return count_in(players)


def count_in(players: Iterable[actions.Player]) -> Counter[int]:
    # A strip that repeats an action, or plays the active one, adds no entries.
    distinct = {(player.action, actions.slot_handle(player)): player for player in players if player}
    return count_authors(listing.entries for player in distinct.values() for listing in read(player).values())


def lines_with_parked_edits(players: Iterable[actions.Player]) -> set[int]:
    listings = (listing for player in players for listing in read(player).values())
    return {number for listing in listings for number in listing.parked["line"].tolist()}


def has_page(action: Action, slot: int) -> bool:
    return _stored_page(action, slot) is not None


def write(action: Action, slot: int, page: Page) -> None:
    pages, stored = _pages(action), _stored_page(action, slot)
    if page := {at: listing for at, listing in page.items() if len(listing.entries) or len(listing.parked)}:
        stored = stored or pages.add()
        stored.version, stored.slot, stored.revision = schema.VERSION, slot, uuid4().hex
        stored.data = f"[{', '.join(_row(*each) for each in _remember(stored.revision, page).items())}]"
    elif stored:
        pages.remove(list(pages).index(stored))


def _pages(action: Action) -> Any:
    return action.lipsync_ledger  # type: ignore[attr-defined]


def _stored_page(action: Action, slot: int) -> Any:
    """Blender 4.4 gives an older action its first slot, and an older Blender plays the first slot alone."""
    pages = {page.slot: page for page in _pages(action)}
    if slot in pages or not pages:
        return pages.get(slot)
    if not hasattr(action, "slots"):
        return pages[min(pages)]
    return pages.get(actions.NO_SLOT) if action.slots and action.slots[0].handle == slot else None


def _remember(revision: str, page: Page) -> Page:
    if revision:
        _recent[revision] = page
    if len(_recent) > _PAGES_KEPT:
        del _recent[next(iter(_recent))]
    return page


def _row(address: tuple[str, int], listing: Listing) -> str:
    """A JSON list. Base64 needs no escapes, and looking for them in megabytes takes long."""
    head = json.dumps([*address, listing.layer])
    return f'{head[:-1]}, "{_encoded(listing.entries)}", "{_encoded(listing.parked)}"]'


def _decoded(data: str) -> Page:
    return {
        (path, index): Listing(Layer(layer), _array(entries, ENTRY), _array(parked, LIFTED))
        for path, index, layer, entries, parked in json.loads(data)
    }


def _encoded(rows: np.ndarray) -> str:
    return base64.b64encode(rows.tobytes()).decode()


def _array(text: str, layout: np.dtype) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text), layout)
