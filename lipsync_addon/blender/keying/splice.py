"""Putting new keyframes among those that an F-curve already has. Nothing here changes the scene."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..animation import keyframes
from ..animation.keyframes import Keyframes
from ..spans import within
from ..storage.entries import NOTHING_PARKED, Entries, Lifted
from ..targets.target import Target
from . import new_keyframes
from .hand_edits import edits, following, gaps
from .hand_edits.edits import ANIMATOR, History
from .hand_edits.following import HandEdits
from .rewrite import Rewrite
from .timeline import Timeline

_STEP_ASIDE = 0.25  # frames


class Spliced(NamedTuple):
    before: Keyframes
    after: History
    in_the_way: History  # the hand edits that the user has to keep or replace
    rest: float
    parked: Lifted = NOTHING_PARKED  # hand edits whose moment of the sound is not heard
    has_parked_more: bool = False


def splice(target: Target, entries: Entries, rewrite: Rewrite, parked: Lifted = NOTHING_PARKED) -> Spliced:
    """What the target's F-curve becomes, given its entries in the ledger."""
    before = keyframes.read(target.fcurve())
    rest = _rest_value(target, before, rewrite)
    entries, timelines = _recognise_slides_by_hand(before, entries, rewrite)
    old = _without_idle_keyframes(target, edits.history(before, entries), rest, rewrite)
    old = _without_released_deletions(old, rewrite)
    edited, is_cleared = ~edits.untouched(old), within(keyframes.frames(old), rewrite.cleared)
    if not edited.any() and not len(parked):
        kept = edits.picked(old, ~is_cleared)
        new = new_keyframes.around(target, old, kept, rest, [], rewrite)
        return Spliced(before, _joined(kept, new, rewrite), old[:0], rest)

    lines = following.lines_of(old, edited, timelines)
    in_the_way = edited & _is_reached(old, lines, is_cleared, rewrite)
    stays = (edited & ~in_the_way if rewrite.replaces_hand_work else edited) | (~edited & ~is_cleared)
    stays |= _rests_around_kept_keyframes(old, edited & stays, rest, rewrite)

    is_shaping = edited & stays
    way_ends = gaps.next_hand_made(old, is_shaping & (is_cleared | (lines != following.NO_LINE)), lines)
    hand = HandEdits(old, lines, gaps.around_vacated(old, is_shaping), way_ends)
    slides = [] if rewrite.replaces_hand_work else rewrite.slides
    followed = following.follow(hand, _still_parked(parked, rewrite), slides, timelines, rest)
    stays &= ~followed.taken

    left_open = gaps.of_rows(old[stays], hand.sides[stays], way_ends[stays]) + followed.gaps
    new = new_keyframes.around(target, old, old[stays], rest, left_open, rewrite, len(followed.placed) > 0)
    kept = _joined(_beside(followed.placed, old[stays]), old[stays], rewrite)
    has_lost_some = len(followed.placed) < followed.taken.sum()
    return Spliced(before, _joined(kept, new, rewrite), old[in_the_way], rest, followed.parked, has_lost_some)


def _rest_value(target: Target, before: Keyframes, rewrite: Rewrite) -> float:
    """Where nothing new is keyed, the first keyframe tells: each line starts at rest."""
    for curves in (each.curves for each in rewrite.ranges if target in each.curves):
        return curves[target].rest
    return float(keyframes.values(before)[0]) if len(before) else 0.0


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


def _without_idle_keyframes(target: Target, old: History, rest: float, rewrite: Rewrite) -> History:
    """Imported clips and keyed poses hold at rest each channel that they do not move. Those give way."""
    fcurve = target.fcurve()
    if not fcurve or not any(target in each.curves for each in rewrite.ranges):
        return old
    is_lone = len(old) == 1 and not target.is_keyed_on_purpose
    only_holds_rest = (is_lone or keyframes.is_flat(old)) and abs(keyframes.values(old)[0] - rest) < 1e-4
    is_meant = (old["author"] != ANIMATOR).any() or (target.is_keyed_on_purpose and keyframes.is_curved(old))
    reaches_the_bake = within(keyframes.frames(old), rewrite.cleared).any() or len(fcurve.modifiers) > 0
    return old[:0] if only_holds_rest and reaches_the_bake and not is_meant else old


def _without_released_deletions(old: History, rewrite: Rewrite) -> History:
    if not old["deleted"].any():
        return old
    return old[~(old["deleted"] & np.isin(old["author"], rewrite.released))]


def _is_reached(old: History, lines: np.ndarray, is_cleared: np.ndarray, rewrite: Rewrite) -> np.ndarray:
    """Rows of the changing lines, wherever they lie, and others that are not a staying neighbour's."""
    owners = np.where(old["author"] == ANIMATOR, lines, old["author"])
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
    values = dict(edits.present(staying)["co"].tolist())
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
