"""Putting new keyframes among those that an F-curve already has. Nothing here changes the scene."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..animation import keyframes
from ..animation.keyframes import Keyframes
from ..spans import within
from ..storage.entries import Entries
from ..targets.target import Target
from . import edits, gaps, new_keyframes
from .edits import ANIMATOR, History
from .rewrite import Rewrite, Slide


class Spliced(NamedTuple):
    before: Keyframes
    after: History
    in_the_way: History  # the hand edits that the user has to keep or replace
    rest: float


def splice(target: Target, entries: Entries, rewrite: Rewrite) -> Spliced:
    """What the target's F-curve becomes, given its entries in the ledger."""
    before = keyframes.read(target.fcurve())
    rest = _rest_value(target, before, rewrite)
    entries, slides = _recognise_slides_by_hand(before, entries, rewrite.slides)
    old = _without_idle_keyframes(target, edits.history(before, entries), rest, rewrite)
    old = _without_released_deletions(old, rewrite)

    in_the_way = _hand_work_in_the_way(old, rewrite)
    stays = _staying_rows(old, in_the_way, rewrite)
    shifts = _shifts(old, in_the_way, slides)
    placed = _shifted(old, shifts)

    left_open = gaps.left_by_hand(old, stays, shifts)
    new = new_keyframes.around(target, old, stays, rest, left_open, rewrite)
    new = _clear_of_hand_work(
        new, placed, in_the_way & stays & within(keyframes.frames(old), rewrite.cleared)
    )
    return Spliced(before, _joined(placed[stays], new, rewrite), old[in_the_way], rest)


def _rest_value(target: Target, before: Keyframes, rewrite: Rewrite) -> float:
    """Where nothing new is keyed, the first keyframe tells: each line starts at rest."""
    for curves in (each.curves for each in rewrite.ranges if target in each.curves):
        return curves[target].rest
    return float(keyframes.values(before)[0]) if len(before) else 0.0


def _recognise_slides_by_hand(
    before: Keyframes, entries: Entries, slides: list[Slide]
) -> tuple[Entries, list[Slide]]:
    """Keyframes that the animator moved along with their strip are no edit, and must not be moved twice."""
    entries, still_to_do = entries.copy(), []
    for slide in slides:
        own = entries["author"] == slide.author
        first, last = slide.old_span
        places = [(first, last), (first + slide.frames, last + slide.frames)]
        nearby = before[within(keyframes.frames(before), places)]
        slid = entries[own]
        slid["written"][:, 0] += slide.frames
        if edits.count_in_place(nearby, slid) > edits.count_in_place(nearby, entries[own]):
            entries[own] = slid
        else:
            still_to_do.append(slide)
    return entries, still_to_do


def _without_idle_keyframes(target: Target, old: History, rest: float, rewrite: Rewrite) -> History:
    """Imported clips and keyed poses hold at rest each channel that they do not move. Those give way."""
    fcurve = target.fcurve()
    if not fcurve or not any(target in each.curves for each in rewrite.ranges):
        return old
    only_holds_rest = keyframes.is_flat(old) and abs(keyframes.values(old)[0] - rest) < 1e-4
    is_meant = (old["author"] != ANIMATOR).any() or (target.is_keyed_on_purpose and keyframes.is_curved(old))
    reaches_the_bake = within(keyframes.frames(old), rewrite.cleared).any() or len(fcurve.modifiers) > 0
    return old[:0] if only_holds_rest and reaches_the_bake and not is_meant else old


def _without_released_deletions(old: History, rewrite: Rewrite) -> History:
    return old[~(old["deleted"] & np.isin(old["author"], rewrite.released))]


def _hand_work_in_the_way(old: History, rewrite: Rewrite) -> np.ndarray:
    """Edits to the changing lines, wherever they lie, and others that are not a staying neighbour's."""
    of_changing_lines = np.isin(old["author"], rewrite.changing)
    in_cleared_frames = within(keyframes.frames(old), rewrite.cleared) & ~np.isin(
        old["author"], rewrite.staying
    )
    return ~edits.untouched(old) & (of_changing_lines | in_cleared_frames)


def _staying_rows(old: History, in_the_way: np.ndarray, rewrite: Rewrite) -> np.ndarray:
    superseded = edits.untouched(old) & within(keyframes.frames(old), rewrite.cleared)
    return ~(superseded | in_the_way) if rewrite.replaces_hand_work else ~superseded


def _shifts(old: History, in_the_way: np.ndarray, slides: list[Slide]) -> np.ndarray:
    """By how many frames each row follows its line. An inserted keyframe goes with the line around it."""
    shifts = np.zeros(len(old))
    for slide in slides if in_the_way.any() else ():
        belongs = np.isin(old["author"], (slide.author, ANIMATOR))
        shifts[in_the_way & belongs & within(keyframes.frames(old), [slide.old_span])] = slide.frames
    return shifts


def _shifted(rows: History, shifts: np.ndarray) -> History:
    rows = rows.copy()
    for name in ("co", "handle_left", "handle_right", "written"):
        rows[name][:, 0] += shifts
    return rows


def _clear_of_hand_work(new: History, placed: History, kept: np.ndarray) -> History:
    """The way between two neighbouring hand-made keyframes stays as the animator made it."""
    frames, kept = keyframes.frames(edits.present(placed)), kept[~placed["deleted"]]
    starts = np.flatnonzero(kept[:-1] & kept[1:])
    ways = np.sort(np.column_stack([frames[starts], frames[starts + 1]]), axis=1)
    return new[~within(keyframes.frames(new), ways)]


def _joined(kept: History, new: History, rewrite: Rewrite) -> History:
    """On a frame that both want, the kept keyframe wins."""
    kept["author"][np.isin(kept["author"], rewrite.released)] = ANIMATOR
    new = new[~np.isin(keyframes.frames(new), keyframes.frames(edits.present(kept)))]
    overwritten = kept["deleted"] & np.isin(keyframes.frames(kept), keyframes.frames(new))
    return edits.in_order(np.concatenate([kept[~overwritten], new]))
