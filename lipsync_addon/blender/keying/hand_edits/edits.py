"""Comparing an F-curve with the ledger, to tell whose each keyframe is and what was done to it by hand."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from ...animation import actions, keyframes
from ...animation.keyframes import KEYFRAME, Keyframes
from ...storage import ledger
from ...storage.entries import ENTRY, NO_ENTRIES, Entries
from ...storage.ledger import Listing
from ...targets import kinds
from ...targets.target import Target

# A curve's history has a row for each keyframe, joined with its ledger entry, and one for each entry whose
# keyframe was deleted. A keyframe that an animator inserted has the author `ANIMATOR`.
History = np.ndarray
HISTORY = np.dtype([*KEYFRAME.descr, *ENTRY.descr, ("deleted", bool)])
ANIMATOR = 0
_ROW = np.dtype((np.void, HISTORY.itemsize))

_FEWEST_SLID = 2  # one keyframe may match by chance
_FARTHEST_DRAG = 12  # frames; a keyframe that differs more from ours, and in value too, is the animator's


def listings(owners: Iterable[actions.Owner]) -> dict[Target, Listing]:
    """What the ledgers of the active actions say of each target."""
    return {target: listing for owner in owners for target, listing in _listings_of(owner).items()}


def history(found: Keyframes, entries: Entries = NO_ENTRIES) -> History:
    """In the order of time."""
    if np.array_equal(found["co"], entries["written"]):  # as it nearly always is
        return _side_by_side(found, entries)
    entry_of = _paired(found, entries)
    is_ours = entry_of >= 0
    deleted = np.delete(entries, entry_of[is_ours])
    rows = np.zeros(len(found) + len(deleted), HISTORY)
    present, gone = rows[: len(found)], rows[len(found) :]
    for name in keyframes.ALL_FIELDS:
        present[name] = found[name]
    for name in ENTRY.names or ():
        present[name][is_ours], gone[name] = entries[name][entry_of[is_ours]], deleted[name]
    gone["co"], gone["deleted"] = deleted["written"], True
    return in_order(rows) if len(deleted) else rows


def brief_history(target: Target, listing: Listing | None) -> History:
    """Without handles and easing, which makes it quicker to read."""
    found = keyframes.read(target.fcurve(), keyframes.MAIN_FIELDS)
    return history(found, listing.entries if listing else NO_ENTRIES)


def as_written(found: Keyframes, authors: np.ndarray) -> History:
    """The history of keyframes that we are about to write."""
    entries = np.empty(len(found), ENTRY)
    entries["written"], entries["author"] = found["co"], authors
    entries["held"] = found["interpolation"] == keyframes.CONSTANT
    return _side_by_side(found, entries)


def in_order(rows: History) -> History:
    frames = keyframes.frames(rows)
    return rows if (frames[1:] >= frames[:-1]).all() else picked(rows, np.argsort(frames, kind="stable"))


def picked(rows: History, which: np.ndarray) -> History:
    """`rows[which]`. numpy copies rows that have fields one field at a time, and plain bytes at once."""
    return rows.view(_ROW)[which].view(HISTORY)


def joined(pieces: list[History]) -> History:
    return np.concatenate([rows.view(_ROW) for rows in pieces]).view(HISTORY)


def present(rows: History) -> Keyframes:
    return picked(rows, ~rows["deleted"]) if rows["deleted"].any() else rows


def entries_of(rows: History) -> Entries:
    ours = picked(rows, rows["author"] != ANIMATOR)
    entries = np.zeros(len(ours), ENTRY)
    for name in ENTRY.names or ():
        entries[name] = ours[name]
    return entries


def untouched(rows: History) -> np.ndarray:
    """Which rows are keyframes of ours that are still as we wrote them."""
    in_place = (rows["co"] == rows["written"]).all(axis=1) & ~rows["deleted"]
    same_kind = (rows["type"] == keyframes.GENERATED) & (
        rows["interpolation"] == keyframes.interpolations(rows["held"])
    )
    return (rows["author"] != ANIMATOR) & in_place & same_kind


def count_in_place(found: Keyframes, entries: Entries) -> int:
    return len(_exact_pairs(found, entries)[0])


def slid(found: Keyframes, entries: Entries, frames: float) -> Entries:
    """Move along the entries whose keyframes are now so many frames later. With none, the same array."""
    moved = entries.copy()
    moved["written"][:, 0] += frames
    fits_moved = np.isin(np.arange(len(entries)), _exact_pairs(found, moved)[1])
    followed = np.setdiff1d(np.flatnonzero(fits_moved), _exact_pairs(found, entries)[1])
    if len(followed) < _FEWEST_SLID:
        return entries
    # Keyframes at rest fit in both places by chance, so the slide runs on for as long as they fit it.
    misfits = np.flatnonzero(~fits_moved)
    first = misfits[misfits < followed[0]].max(initial=-1) + 1
    stop = misfits[misfits > followed[-1]].min(initial=len(entries))
    moved[:first], moved[stop:] = entries[:first], entries[stop:]
    return moved[np.argsort(moved["written"][:, 0], kind="stable")]


def _side_by_side(found: Keyframes, entries: Entries) -> History:
    """A history in which each keyframe has the entry of the same index."""
    rows = np.zeros((len(found), HISTORY.itemsize), np.uint8)
    entry_start = KEYFRAME.itemsize
    rows[:, :entry_start] = _bytes(found, KEYFRAME)
    rows[:, entry_start : entry_start + ENTRY.itemsize] = _bytes(entries, ENTRY)
    return rows.view(HISTORY).ravel()


def _bytes(rows: np.ndarray, layout: np.dtype) -> np.ndarray:
    return np.ascontiguousarray(rows, layout).view(np.uint8).reshape(-1, layout.itemsize)


def _listings_of(owner: actions.Owner) -> dict[Target, Listing]:
    """Renaming a shape key or a bone changes its F-curve's path. It is then found by its keyframes."""
    page = ledger.read(owner.animation_data)
    listed = {kinds.target_at(owner, *address): listing for address, listing in page.items()}
    for lost in [target for target in listed if not target.fcurve() and not target.exists()]:
        listing = listed.pop(lost)
        if renamed := _renamed(lost, listing.entries, listed):
            listed[renamed] = listing
    return listed


def _renamed(lost: Target, entries: Entries, taken: Iterable[Target]) -> Target | None:
    matches = {}
    for fcurve in actions.fcurves(lost.owner.animation_data):
        target = kinds.target_at(lost.owner, fcurve.data_path, fcurve.array_index)
        if target not in taken and target.array_index == lost.array_index:
            found = keyframes.read(fcurve, keyframes.MAIN_FIELDS)
            matches[target] = count_in_place(found[found["type"] == keyframes.GENERATED], entries)
    return max(matches, key=matches.__getitem__) if any(matches.values()) else None


def _paired(found: Keyframes, entries: Entries) -> np.ndarray:
    """For each keyframe, the index of the entry that it began as, or -1."""
    entry_of = np.full(len(found), -1)
    in_place, their_entries = _exact_pairs(found, entries)
    entry_of[in_place] = their_entries
    for pair in (_pair_by_frame, _pair_by_value, _pair_by_distance):
        loose, missing = (
            np.flatnonzero(entry_of < 0),
            np.delete(np.arange(len(entries)), entry_of[entry_of >= 0]),
        )
        if not len(loose) or not len(missing):
            break
        for keyframe, entry in pair(found[loose], entries["written"][missing]):
            entry_of[loose[keyframe]] = missing[entry]
    return entry_of


def _exact_pairs(found: Keyframes, entries: Entries) -> tuple[np.ndarray, np.ndarray]:
    # A frame and a value, read as one 64-bit number, are compared in one step.
    now, then = (
        np.ascontiguousarray(points).view(np.uint64).ravel() for points in (found["co"], entries["written"])
    )
    if np.array_equal(now, then):
        return np.arange(len(now)), np.arange(len(now))
    _, in_found, in_entries = np.intersect1d(now, then, return_indices=True)
    return in_found, in_entries


def _pair_by_frame(loose: Keyframes, missing: np.ndarray) -> Iterable[tuple[int, int]]:
    """Keyframes that were given another value."""
    _, in_loose, in_missing = np.intersect1d(keyframes.frames(loose), missing[:, 0], return_indices=True)
    return zip(in_loose.tolist(), in_missing.tolist(), strict=True)


def _pair_by_value(loose: Keyframes, missing: np.ndarray) -> Iterable[tuple[int, int]]:
    """Keyframes that were moved in time, which keeps their order and their type."""
    waiting: dict[float, list[int]] = defaultdict(list)
    for entry in np.argsort(-missing[:, 0]).tolist():
        waiting[missing[entry, 1]].append(entry)
    for keyframe in np.flatnonzero(loose["type"] == keyframes.GENERATED).tolist():
        if candidates := waiting.get(keyframes.values(loose)[keyframe]):
            yield keyframe, candidates.pop()


def _pair_by_distance(loose: Keyframes, missing: np.ndarray) -> Iterable[tuple[int, int]]:
    """Keyframes that were dragged both ways."""
    frames = missing[:, 0].copy()
    for keyframe in np.flatnonzero(loose["type"] == keyframes.GENERATED).tolist():
        distances = np.abs(frames - keyframes.frames(loose)[keyframe])
        if distances[entry := int(distances.argmin())] <= _FARTHEST_DRAG:
            frames[entry] = np.inf
            yield keyframe, entry
