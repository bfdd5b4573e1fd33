"""Finding what the animator has done to a layer of the face, and where it is after the bake."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ....motion import Layer, Span
from ...animation import keyframes
from ...keying import excerpts
from ...keying.hand_edits import edits, following, held_spans
from ...keying.hand_edits.edits import ANIMATOR, History
from ...keying.hand_edits.following import NO_LINE, Slide
from ...keying.hand_edits.held_spans import Frames, Held
from ...keying.splice import only_holds_rest
from ...spans import ALL_FRAMES, merged, within
from ...storage.entries import Lifted
from ...storage.ledger import Listing
from ...storage.timeline import Timeline
from ...targets.target import Target

NEAR_S = 1.0  # work that is so near to a line belongs to it
OVERHANG_S = 4.0  # unless it reaches farther than this out of the line


@dataclass(frozen=True)
class Moves:
    """The lines that a face was keyed to, and what has become of them."""

    fps: float
    before: dict[int, Timeline]
    own: Collection[int]
    slides: list[Slide]

    def line_of(self, frames: Frames, fps: float, is_own_work: bool) -> int:
        """The character's own lines come first. The animator's own keyframes move only with those."""
        middle, overhang = sum(frames) / 2, (NEAR_S if is_own_work else OVERHANG_S) * fps
        near = [
            (number not in self.own, max(first - middle, middle - last), number)
            for number, timeline in self.before.items()
            for first, last in [timeline.span]
            if first - NEAR_S * fps <= middle <= last + NEAR_S * fps
            if first - overhang <= frames[0] and frames[1] <= last + overhang
            if number in self.own or not is_own_work
        ]
        return min(near)[2] if near else NO_LINE

    def held(self, frames: Frames, keeps_ours: bool, fps: float) -> Held:
        line = self.line_of(frames, fps, is_own_work=not keeps_ours)
        slides = [slide for slide in self.slides if slide.source == line]
        places = [] if any(slide.author == line for slide in slides) else [frames]
        for to in (slide.to for slide in slides if slide.to):
            seconds = self.before[line].seconds(np.array(frames))
            (start, end), (was_start, was_end) = to.heard_seconds(), self.before[line].heard_seconds()
            if start <= np.clip(seconds.mean(), was_start, was_end) + 1e-3 <= end + 2e-3:
                first, last = np.round(to.frames(seconds), 3).tolist()
                places.append((first, last))
        return Held(frames, keeps_ours, line, tuple(held_spans.with_ease(each, self.fps) for each in places))

    def returning(self, parked: Lifted) -> list[Held]:
        """Gestures that come back with their audio. They are on no frames yet, but need room."""
        return [
            Held((np.nan, np.nan), True, slide.source, (held_spans.with_ease(frames, self.fps),))
            for slide in (self.slides if len(parked) else ())
            for frames in following.returning(parked, slide)
        ]


class HandWork:
    """On the F-curves of one layer."""

    def __init__(
        self, layer: Layer, listed: dict[Target, Listing], moves: Moves, fps: float, near: Span = ALL_FRAMES
    ) -> None:
        """`fps` is the frame rate at which they were keyed. Edits outside `near` may go unnoticed."""
        self._moves, self._fps, self._near = moves, fps, near
        self.listed = {target: listing for target, listing in listed.items() if listing.layer is layer}
        self.was_slid_by_hand = False
        self._histories = {target: self._history(target) for target in self.listed}
        self.deleted_curves = [t for t, old in self._histories.items() if len(old) and old["deleted"].all()]

    @property
    def is_wholly_deleted(self) -> bool:
        """That is no edit to be kept: the layer is simply not baked."""
        return len(self.deleted_curves) == len(self.listed)

    def holds(self, rests: dict[Target, float], given_up: Collection[int] = ()) -> dict[Target, list[Held]]:
        """For each of these targets, whose rest is given. Edits in the lines `given_up` hold nothing."""
        histories = {t: self._histories.get(t, None) for t in rests if t not in self.deleted_curves}
        worked_on = {t: edits.brief_history(t, None) if old is None else old for t, old in histories.items()}
        touched = [t for t, old in worked_on.items() if not edits.untouched(old).all()]
        edited = {
            target: held_spans.of_edits(worked_on[target], rests[target], self._fps) for target in touched
        }
        gestures = [
            self._moves.held(frames, True, self._fps)
            for frames in merged(frames for each in edited.values() for frames in each)
        ]
        found = {}
        for target, old in worked_on.items():
            held = [
                g for g in gestures if g.line not in given_up and _takes_part(old, g.frames, rests[target])
            ]
            if target in touched and not only_holds_rest(target, old, rests[target]):
                moves = held_spans.of_own_keyframes(old, rests[target], self._fps)
                held += [self._moves.held(frames, False, self._fps) for frames in moves]
            if listing := self.listed.get(target):
                held += [each for each in self._moves.returning(listing.parked) if each.line not in given_up]
            found[target] = held
        return {target: held for target, held in found.items() if held}

    def _history(self, target: Target) -> History:
        """Keyframes that the animator moved along with their strip are no edit."""
        listing = self.listed[target]
        if part := excerpts.untouched(target, listing.entries, self._near):
            return edits.history(part.found, part.entries)
        found = keyframes.read(target.fcurve(), keyframes.MAIN_FIELDS)
        if not np.array_equal(found["co"], listing.entries["written"]):
            for slide in self._moves.slides:
                if slide.to and (old := self._moves.before.get(slide.author)):
                    entries = edits.slid(
                        found, listing.entries, slide.to.placement.origin - old.placement.origin
                    )
                    self.was_slid_by_hand |= entries is not listing.entries
                    listing = self.listed[target] = listing._replace(entries=entries)
        return edits.history(found, listing.entries)


def _takes_part(old: History, frames: Frames, rest: float) -> bool:
    """Whether a curve moves in a gesture, or was edited there."""
    inside = old[within(keyframes.frames(old), [frames]) & (old["author"] != ANIMATOR)]
    return bool((np.abs(keyframes.values(inside) - rest) > 1e-6).any() or not edits.untouched(inside).all())
