"""Putting new keyframes among those that an F-curve already has. Nothing here changes the scene.

docs/architecture.md has a worked example.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..animation import keyframes
from ..animation.keyframes import Keyframes
from ..spans import within
from ..storage.entries import NOTHING_PARKED, Entries, Lifted
from ..storage.ledger import Listing
from ..storage.timeline import Timeline
from ..targets.target import Target
from . import excerpts, new_keyframes
from .excerpts import Excerpt
from .hand_edits import edits, following, gaps, held_spans
from .hand_edits.edits import ANIMATOR, History
from .hand_edits.following import NO_LINE, HandEdits
from .hand_edits.gaps import Gap
from .rewrite import Rewrite

_STEP_ASIDE = 0.25  # frames


class Spliced(NamedTuple):
    before: Excerpt
    after: History  # what takes its place
    in_the_way: History  # the hand edits that the user has to keep or replace
    rest: float
    parked: Lifted = NOTHING_PARKED  # hand edits whose moment of the sound is not heard
    has_parked_more: bool = False


class _Kept(NamedTuple):
    """What is left of a history before new keyframes come."""

    in_place: History
    moved: History  # hand edits that have followed their sound
    left_open: list[Gap]
    in_the_way: History
    parked: Lifted = NOTHING_PARKED
    has_parked_more: bool = False


def splice(target: Target, listing: Listing, rewrite: Rewrite) -> Spliced:
    """What the target's F-curve becomes, given what the ledger says of it."""
    before, rest = excerpts.read(target, listing, rewrite), _rest_value(target, rewrite)
    entries, timelines = _recognise_slides_by_hand(before.found, before.entries, rewrite)
    old = _without_what_gives_way(target, edits.history(before.found, entries), rest, rewrite)
    if target in rewrite.held or len(listing.parked) or not edits.untouched(old).all():
        kept = _keep_hand_work(target, old, listing.parked, rest, timelines, rewrite)
    else:
        outside = edits.picked(old, ~within(keyframes.frames(old), rewrite.cleared))
        kept = _Kept(outside, old[:0], [], old[:0])
    new = new_keyframes.around(target, old, kept.in_place, rest, kept.left_open, rewrite, len(kept.moved) > 0)
    after = _joined(_joined(_beside(kept.moved, kept.in_place), kept.in_place, rewrite), new, rewrite)
    return Spliced(before, after, kept.in_the_way, rest, kept.parked, kept.has_parked_more)


def only_holds_rest(target: Target, old: History, rest: float) -> bool:
    """Imported clips and keyed poses hold at rest each channel that they do not move."""
    is_lone = len(old) == 1 and not target.is_keyed_on_purpose
    is_flat = (is_lone or keyframes.is_flat(old)) and abs(keyframes.values(old)[0] - rest) < 1e-4
    is_meant = (old["author"] != ANIMATOR).any() or (target.is_keyed_on_purpose and keyframes.is_curved(old))
    return is_flat and not is_meant


def _keep_hand_work(
    target: Target,
    old: History,
    parked: Lifted,
    rest: float,
    timelines: dict[int, Timeline],
    rewrite: Rewrite,
) -> _Kept:
    held = rewrite.held.get(target, [])
    edited, holders = ~edits.untouched(old), held_spans.index_of(old, held)
    is_held, is_cleared = holders >= 0, within(keyframes.frames(old), rewrite.cleared)
    lines = following.lines_of(old, edited & ~is_held, timelines)
    lines[is_held] = np.array([each.line for each in held], int)[holders[is_held]]
    is_reached = edited & _is_reached(old, lines, is_cleared, rewrite)
    is_shaping = edited & ~(is_reached & rewrite.replaces_hand_work) & ~is_held

    way_ends = gaps.next_hand_made(old, is_shaping & (is_cleared | (lines != NO_LINE)), lines)
    way_ends = np.fmax(way_ends, gaps.next_hand_made(old, is_held, holders))  # so that it is parked whole
    hand = HandEdits(
        old, np.where(is_shaping | is_held, lines, NO_LINE), gaps.around_vacated(old, is_shaping), way_ends
    )
    followed = following.follow(hand, _still_parked(parked, rewrite), rewrite.slides, timelines, rest)

    stays = is_shaping | is_held | (~edited & ~is_cleared)
    stays = (stays | _rests_around_kept_keyframes(old, is_shaping, rest, rewrite)) & ~followed.taken
    left_open = gaps.of_rows(old[stays], hand.sides[stays], way_ends[stays]) + followed.gaps
    left_open += [Gap(gaps.ANY_AUTHOR, *frames) for each in held for frames in each.left_open]
    return _Kept(
        old[stays],
        followed.placed,
        left_open,
        old[is_reached & (is_shaping | is_held)],
        followed.parked,
        len(followed.placed) < followed.taken.sum(),
    )


def _rest_value(target: Target, rewrite: Rewrite) -> float:
    """Where nothing else tells, the first keyframe does: each line's mouth starts at rest."""
    for curves in (each.curves for each in rewrite.ranges if target in each.curves):
        return curves[target].rest
    fcurve = target.fcurve()
    return rewrite.rests.get(
        target, fcurve.keyframe_points[0].co.y if fcurve and fcurve.keyframe_points else 0
    )


def _recognise_slides_by_hand(
    before: Keyframes, entries: Entries, rewrite: Rewrite
) -> tuple[Entries, dict[int, Timeline]]:
    """Keyframes that the animator moved along with their strip are no edit, and must not be moved twice."""
    if not rewrite.slides or np.array_equal(before["co"], entries["written"]):
        return entries, rewrite.timelines
    entries, timelines = entries.copy(), dict(rewrite.timelines)
    for slide in rewrite.slides:
        if not slide.to or not (old := timelines.get(slide.author)):
            continue
        frames, own = slide.to.placement.origin - old.placement.origin, entries["author"] == slide.author
        nearby = before[within(keyframes.frames(before), [old.span, old.shifted(frames).span])]
        slid = entries[own]
        slid["written"][:, 0] += frames
        if edits.count_in_place(nearby, slid) > edits.count_in_place(nearby, entries[own]):
            entries[own], timelines[slide.author] = slid, old.shifted(frames)
    return entries, timelines


def _without_what_gives_way(target: Target, old: History, rest: float, rewrite: Rewrite) -> History:
    """A curve that only holds the rest, and the deletions of an author that starts afresh."""
    if (fcurve := target.fcurve()) and any(target in each.curves for each in rewrite.ranges):
        reaches_the_bake = within(keyframes.frames(old), rewrite.cleared).any() or len(fcurve.modifiers) > 0
        if reaches_the_bake and only_holds_rest(target, old, rest):
            return old[:0]
    return old[~(old["deleted"] & np.isin(old["author"], rewrite.released))] if old["deleted"].any() else old


def _is_reached(old: History, lines: np.ndarray, is_cleared: np.ndarray, rewrite: Rewrite) -> np.ndarray:
    """Rows of the changing lines, wherever they lie, and others that are not a staying neighbour's."""
    owners = np.where(old["author"] > 0, old["author"], lines)
    return np.isin(owners, rewrite.changing) | (is_cleared & ~np.isin(owners, rewrite.staying))


def _rests_around_kept_keyframes(old: History, kept: np.ndarray, rest: float, rewrite: Rewrite) -> np.ndarray:
    """A keyframe that outlasts its line would hold the mouth open, so the line's nearest rests stay too."""
    is_at_rest = ~old["deleted"] & (np.abs(keyframes.values(old) - rest) < 1e-6)
    rests = np.flatnonzero(is_at_rest)
    following_rest = np.searchsorted(rests, np.flatnonzero(kept & ~old["deleted"] & ~is_at_rest))
    is_between = (following_rest > 0) & (following_rest < len(rests))
    stays = np.zeros(len(old), bool)
    for side in (following_rest[is_between] - 1, following_rest[is_between]):
        stays[rests[side]] = True
    return stays & np.isin(old["author"], rewrite.removed) & (not rewrite.replaces_hand_work)


def _still_parked(parked: Lifted, rewrite: Rewrite) -> Lifted:
    given_up = [*rewrite.removed, *(rewrite.changing if rewrite.replaces_hand_work else ())]
    return parked[~np.isin(parked["line"], given_up)]


def _beside(placed: History, staying: History) -> History:
    """An edit that lands on another hand-made keyframe steps aside, so that neither is lost."""
    values = dict(edits.present(staying)["co"].tolist()) if len(placed) else {}
    for index in np.flatnonzero(~placed["deleted"]).tolist():
        frame, value = placed["co"][index].tolist()
        if values.setdefault(frame, value) != value:
            for name in ("co", "handle_left", "handle_right"):
                placed[name][index, 0] += _STEP_ASIDE
    return placed


def _joined(kept: History, new: History, rewrite: Rewrite) -> History:
    """On a frame that both want, the first one's keyframe wins."""
    if not len(kept):
        return edits.in_order(new)
    kept["author"][np.isin(kept["author"], rewrite.released)] = ANIMATOR
    new = edits.picked(new, ~np.isin(keyframes.frames(new), keyframes.frames(kept)[~kept["deleted"]]))
    overwritten = kept["deleted"] & np.isin(keyframes.frames(kept), keyframes.frames(new))
    return edits.in_order(edits.joined([edits.picked(kept, ~overwritten), new]))
