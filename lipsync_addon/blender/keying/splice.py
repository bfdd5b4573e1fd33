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
    cleared = keys.within(old, change.cleared)
    in_the_way = curve and (cleared.any() or len(curve.modifiers))
    if stretches and in_the_way and keys.is_flat(old) and abs(keys.values(old)[0] - rest) < 1e-4:
        old, cleared = keys.NONE, cleared[:0]

    lines, untouched = keys.lines(old), keys.untouched(old)
    contested = ~untouched & (np.isin(lines, change.changing) | cleared & ~np.isin(lines, change.staying))
    dropped = (untouched & cleared) | (contested & replace_hand_keys)
    kept = old[~dropped]

    # A curve that would only lie at rest is left out, unless something else would move it there.
    disturbed = (~keys.untouched(kept)).any() if len(old) else abs(channel.value() - rest) > 1e-6
    outside = curve if len(kept) else None
    parts = [_keys_of(s, channel, outside, change.occupied, disturbed) for s in stretches]
    new = np.concatenate([keys.NONE, *parts])
    new = new[~np.isin(keys.frames(new), keys.frames(kept))]
    hand_made = contested & ~dropped & cleared
    for index in np.flatnonzero(hand_made[:-1] & hand_made[1:]):  # the way between two of them stays too
        new = new[~keys.within(new, [keys.frames(old)[index : index + 2]])]
    after = np.concatenate([kept, new])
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


def _keys_of(
    stretch: Stretch, channel: Channel, outside: FCurve | None, occupied: list[Span], disturbed: bool
) -> Keys:
    """A stretch's keys. Its two ends meet the curve outside it, which therefore plays as before."""
    curve = stretch.curves[channel]
    values = curve.values.astype(np.float32)
    if outside:
        for end, cut in zip((0, -1), stretch.cut, strict=True):
            frame = int(stretch.frames[end])
            values[end] = outside.evaluate(frame) if cut else _between_lines(outside, frame, occupied)
    if (values == curve.rest).all() and not disturbed and not (outside and any(stretch.cut)):
        return keys.NONE
    stepped = bool(stretch.stepped.all())
    at = curve._replace(values=values).needs_keys_at(stretch.exact, stepped)
    held = np.append(np.full(len(at) - 1, stepped), stretch.stepped[-1])
    return keys.stamped(stretch.frames[at], values[at], stretch.lines[at], held)


def _between_lines(curve: FCurve, frame: int, occupied: list[Span]) -> float:
    """What a curve would be with no speech in it."""
    for span in occupied:
        if span[0] < frame < span[1]:
            return float(np.interp(frame, span, [curve.evaluate(end) for end in span]))
    return curve.evaluate(frame)
