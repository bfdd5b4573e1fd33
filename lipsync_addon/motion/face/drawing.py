"""From beats to curves, one for each channel of kinds.py."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..signals import ease, eased
from .beats import Beat
from .kinds import KINDS, LOOKS_AWAY, SIDED, Envelope, Kind

JUMP_S = 0.06  # of the eyes, from one point to another
ASIDE_DEGREES = 15  # with a target so far to one side, eyes look away toward the front


def _softly_larger(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """With no corner where one takes over, which would show as a twitch."""
    return np.cbrt(one**3 + other**3)


# Where two beats move one of these channels, they do not add up.
_COMBINED = dict.fromkeys(("lids", "wink", "still"), np.maximum) | dict.fromkeys(
    ("raised", "parted", "smile", "laughter"), _softly_larger
)

Channels = defaultdict[str, np.ndarray]


def drawn(beats: Sequence[Beat], seconds: np.ndarray, fps: float) -> Channels:
    channels: Channels = defaultdict(lambda: np.zeros(len(seconds)))
    for beat in beats:
        if beat.kind == "laugh":
            _draw(channels, beat._replace(kind="chuckle", held=True), seconds, fps)
        _draw(channels, beat, seconds, fps)
    return channels


def looks_away(beats: Sequence[Beat], seconds: np.ndarray, aim: np.ndarray) -> np.ndarray:
    """Degrees up and left of the target. The eyes hold, and then jump."""
    away = np.zeros((len(seconds), 2))
    for beat in sorted((beat for beat in beats if beat.kind == "look"), key=lambda beat: beat.start):
        near = slice(*np.searchsorted(seconds, [beat.start - JUMP_S, beat.end + JUMP_S]))
        there = ease((seconds[near] - beat.start) / JUMP_S + 1) * ease(
            (beat.end - seconds[near]) / JUMP_S + 1
        )
        up, aside = LOOKS_AWAY.get(beat.target, (0, 0))
        side = np.where(np.abs(aim[near, 1]) > ASIDE_DEGREES, -np.sign(aim[near, 1]), beat.side)
        offset = beat.amount * np.column_stack([np.full(len(side), up), aside * side])
        away[near] += (offset - away[near]) * there[:, None]
    return away


def _draw(channels: Channels, beat: Beat, seconds: np.ndarray, fps: float) -> None:
    kind, start = KINDS[beat.kind], beat.start + beat.delay
    if beat.kind == "blink":
        start = np.floor(start * fps + 0.501) / fps  # on a frame, so that the eyes are seen shut
    repeats = max(round(beat.length / kind.length), 1) if kind.repeats and beat.held else 1
    for channel, (size, envelope) in kind.moves.items():
        curve = channels[f"own:{beat.target}" if channel == "own" else channel]
        size *= beat.amount * (beat.side if channel in SIDED else 1)
        times, values = _timed(envelope, kind, beat), [size * value for _, value in envelope]
        for repeat in range(repeats):
            at, dying = start + repeat * kind.length, 1 - 0.4 * repeat / repeats
            near = slice(*seconds.searchsorted((at + times[0], at + times[-1])))
            if near.start < near.stop:
                combine = _COMBINED.get(channel, np.add)
                curve[near] = combine(curve[near], dying * eased(seconds[near] - at, times, values))


def _timed(envelope: Envelope, kind: Kind, beat: Beat) -> list[float]:
    if kind.repeats or not beat.held:
        return [time / beat.pace for time, _ in envelope]
    arrival = max(time for time, _ in envelope if time < kind.length)
    wait = max(beat.length, arrival + 0.01) - kind.length
    return [time if time < kind.length else time + wait for time, _ in envelope]
