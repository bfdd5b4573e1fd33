"""Putting new keys among the ones that a curve already has. Nothing here changes the scene."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from bpy.types import FCurve

from . import keys
from .actions import Channel
from .curves import Curve
from .keys import Keys

Span = tuple[int, int]  # the first and the last frame


@dataclass(frozen=True)
class Stretch:
    """Speech to be keyed without a break. Each array has a row for each frame."""

    frames: np.ndarray
    curves: dict[Channel, Curve]
    exact: np.ndarray
    lines: np.ndarray  # the number of the line that the frame belongs to
    stepped: np.ndarray
    cut: tuple[bool, bool]  # whether it starts, and ends, in the middle of a neighbour that is to stay


@dataclass(frozen=True)
class Change:
    """What happens to all curves of one avatar."""

    stretches: list[Stretch]
    cleared: list[Span]  # where our keys go: the old and new places of the lines that change
    occupied: list[Span]  # where any line was before
    changing: list[int]  # line numbers
    staying: list[int]
    moves: list[tuple[Span, float]]  # hand edits that are kept slide with their line, by so many frames


class Spliced(NamedTuple):
    before: Keys
    after: Keys
    contested: np.ndarray  # the frames of hand-made keys that were in the way
    rest: float


def splice(channel: Channel, change: Change, replace_hand_keys: bool) -> Spliced:
    curve = channel.curve()
    before = old = keys.read(curve)
    stretches = [stretch for stretch in change.stretches if channel in stretch.curves]
    rest = stretches[0].curves[channel].rest if stretches else float(keys.values(old)[:1].sum())
    in_the_way = curve and (keys.within(old, change.cleared).any() or len(curve.modifiers))
    # Clips key all that they leave alone, and a pose keys every bone. A shape key is keyed on purpose.
    incidental = keys.is_flat(old) and not (channel.owner.id_type == "KEY" and keys.is_curved(old))
    if stretches and in_the_way and incidental and abs(keys.values(old)[0] - rest) < 1e-4:
        old = keys.NONE

    lines, untouched, cleared = keys.lines(old), keys.untouched(old), keys.within(old, change.cleared)
    contested = ~untouched & (np.isin(lines, change.changing) | cleared & ~np.isin(lines, change.staying))
    keeps = ~(untouched & cleared) & ~(contested & replace_hand_keys)
    slides = (keys.slid(old, contested & keys.within(old, [span]), by) for span, by in change.moves)
    placed = keys.shifted(old, sum(slides, np.zeros(len(old))))
    kept = placed[keeps]

    # A curve that would only lie at rest is left out, unless something else would move it there.
    disturbed = bool((~untouched & keeps).any() if len(old) else abs(channel.value() - rest) > 1e-6)
    animated = bool(((lines == 0) & keeps & ~keys.within(old, change.occupied)).any())
    new = keys.NONE
    for stretch in stretches:
        values = stretch.curves[channel].values.astype(np.float32)
        if curve and len(kept):  # the ends meet the curve outside, which therefore plays as before
            for end, cut in zip((0, -1), stretch.cut, strict=True):
                if cut or animated:
                    values[end] = _outside(curve, stretch.frames[end], [] if cut else change.occupied)
        if disturbed or (values != rest).any() or (len(kept) and any(stretch.cut)):
            new = np.concatenate([new, _keys_of(stretch, stretch.curves[channel]._replace(values=values))])

    hand_made = contested & keeps & cleared
    pairs = np.flatnonzero(hand_made[:-1] & hand_made[1:])  # the way between two of them stays too
    taken = keys.within(new, [(keys.frames(placed)[i], keys.frames(placed)[i + 1]) for i in pairs])
    after = np.concatenate([kept, new[~taken & ~np.isin(keys.frames(new), keys.frames(kept))]])
    return Spliced(before, after[np.argsort(keys.frames(after))], keys.frames(old)[contested], rest)


def merged(spans: list[Span]) -> list[Span]:
    """The same frames, as spans in order that do not overlap."""
    result: list[Span] = []
    for first, last in sorted(spans):
        if result and first <= result[-1][1]:
            result[-1] = (result[-1][0], max(last, result[-1][1]))
        else:
            result.append((first, last))
    return result


def _keys_of(stretch: Stretch, curve: Curve) -> Keys:
    stepped = bool(stretch.stepped.all())
    at = curve.needs_keys_at(stretch.exact, stepped)
    held = np.append(np.full(len(at) - 1, stepped), stretch.stepped[-1])
    return keys.stamped(stretch.frames[at], curve.values[at], stretch.lines[at], held)


def _outside(curve: FCurve, frame: int, speech: list[Span]) -> float:
    """What a curve would be without the speech in these spans."""
    for span in speech:
        if span[0] < frame < span[1]:
            return float(np.interp(frame, span, [curve.evaluate(end) for end in span]))
    return curve.evaluate(frame)
