"""The moods: how each changes a character's manner, and how much of each shows at a moment.

What a mood does to the face itself depends on the rig, and is in rigs/expressions.py.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...directions import MOODS
from ..signals import ease, sample, softened
from .beats import Beat

RISE_S, EARLY_S, FADE_S = 0.55, 0.2, 3.2  # a mood begins a little before its word, and outlasts its line
AUTO = MOODS.index("auto")
FEELINGS = slice(MOODS.index("neutral") + 1, None)  # the columns of MOODS that are EMOTIONS
_STRONGEST_MANNER = 1.25  # a stronger mood shows more in the face, but would make blinks and pace absurd


class Manner(NamedTuple):
    """The defaults are those of a neutral face. The rows were set by eye, on rendered scenes."""

    blinks: float = 1.0  # how often
    lids: float = 0.0  # how far they hang
    glances: float = 1.0  # how often the eyes look away
    downcast: float = 0.25  # the odds that a glance goes down; above 1, a mild mood is enough
    meets_eyes: float = 1.0  # the odds of looking at the other as a turn starts or ends
    darts: float = 0.0  # degrees of quick, nervous darts
    pace: float = 1.0  # of gestures, blinks and turns
    vigour: float = 1.0  # the size of the head's motion
    chin: float = 0.0  # degrees up
    tilt: float = 0.0  # degrees
    lean: float = 0.0  # degrees by which the chest comes forward
    breath: float = 1.0  # its depth
    brows: float = 1.0  # how far they rise on accents
    agrees: float = 1.0  # how often a listener nods
    laughs: float = 0.0  # 1 if a laugh that is heard in the voice shows
    unspread: float = 0.0  # the share of the spread visemes that gives way, since they look like a grin
    level: float = 0.85  # how much of what they still lift the mouth's corners is pulled back down
    lips: float = 0.0  # in silence: above 0 parted, and below 0 pressed


MANNERS = {
    "auto": Manner(laughs=1),
    "neutral": Manner(),
    "happy": Manner(
        pace=1.1, vigour=1.25, chin=1.5, tilt=2, downcast=0.15, agrees=1.4, laughs=1, unspread=0.3, level=0,
    ),
    "sad": Manner(
        blinks=0.85, lids=0.14, glances=1.9, downcast=2, meets_eyes=0.35, pace=0.7, vigour=0.6, chin=-6,
        tilt=2.5, lean=2.5, brows=0.4, agrees=0.5, unspread=0.65, lips=-0.35,
    ),
    "angry": Manner(
        blinks=0.45, glances=0, pace=1.25, vigour=1.25, chin=-4, lean=2.5, breath=1.7, brows=0.2, agrees=0,
        unspread=0.65, level=1, lips=-0.5,
    ),
    "afraid": Manner(
        blinks=1.4, glances=1.4, downcast=0.1, darts=5, pace=1.35, vigour=0.8, chin=-1.5, lean=-3, breath=1.8,
        brows=0.5, agrees=0.3, unspread=0.5, lips=0.6,
    ),
    "surprised": Manner(
        blinks=0.5, glances=0.15, pace=1.15, vigour=0.8, chin=2, lean=-2, brows=0.4, agrees=0.2,
        unspread=0.55, lips=1,
    ),
    "disgusted": Manner(
        lids=0.1, glances=1.3, downcast=0.15, chin=2.5, tilt=-3, lean=-2.5, brows=0.3, agrees=0, unspread=0.6,
        level=1,
    ),
    "worried": Manner(
        blinks=1.3, glances=1.2, downcast=0.6, darts=2, vigour=0.8, chin=-2, breath=1.3, brows=0.6,
        agrees=0.4, unspread=0.55, lips=-0.3,
    ),
    "confused": Manner(
        blinks=1.2, glances=1.3, downcast=0.1, darts=2, pace=0.9, vigour=0.8, tilt=6, lean=-1, brows=0.5,
        agrees=0, unspread=0.5, lips=0.35,
    ),
    "bored": Manner(
        blinks=0.75, lids=0.32, glances=1.9, downcast=0.2, meets_eyes=0.4, pace=0.65, vigour=0.55, chin=1,
        tilt=4.5, lean=-1.5, brows=0.35, agrees=0.3, unspread=0.55,
    ),
}  # fmt: skip

# What a speaker's mood stirs in a listener whose own mood is Auto, and how strongly.
SYMPATHIES = {
    "happy": ("happy", 0.5),
    "sad": ("worried", 0.55),
    "angry": ("worried", 0.6),
    "afraid": ("worried", 0.6),
    "worried": ("worried", 0.35),
    "surprised": ("surprised", 0.3),
    "shout": ("worried", 0.75),
}

SLOWEST_PACE = min(manner.pace for manner in MANNERS.values())
_PLAIN = np.array(Manner())
_CHANGES = np.array([MANNERS[name] for name in MOODS]) - _PLAIN


class UsualMood:
    """The character's own mood, which may be keyed, as a weight for each of MOODS."""

    def __init__(
        self, moods: np.ndarray, strengths: np.ndarray, first_second: float = 0, fps: float = 1
    ) -> None:
        """`moods` has an index in MOODS for each frame, or just one."""
        weights = (moods[:, None] == np.arange(len(MOODS))) * strengths[:, None].astype(float)
        self._weights = softened(weights, RISE_S, fps) if np.ptp(weights, axis=0).any() else weights[:1]
        self._first_second, self._fps = first_second, fps

    def at(self, seconds: np.ndarray) -> np.ndarray:
        if len(self._weights) == 1:
            return np.repeat(self._weights, len(seconds), axis=0)
        return sample(self._weights, (seconds - self._first_second) * self._fps).astype(float)


def mood_weights(usual: np.ndarray, beats: Sequence[Beat], seconds: np.ndarray) -> np.ndarray:
    """Seconds x MOODS. A directed mood replaces the usual one. A proposed one shows only in Auto."""
    weights = _laid_over(usual, [beat for beat in beats if beat.directed], seconds)
    if proposed := [beat for beat in beats if not beat.directed]:
        weights += _laid_over(np.zeros_like(usual), proposed, seconds) * weights[:, AUTO, None]
    return weights


def manners(weights: np.ndarray) -> np.ndarray:
    """A row of `Manner` for each row of mood weights."""
    felt = weights[:, FEELINGS].sum(axis=1, keepdims=True)
    shares = weights * (_STRONGEST_MANNER / np.maximum(felt, _STRONGEST_MANNER))
    shares[:, AUTO] = np.minimum(weights[:, AUTO], np.maximum(1 - felt[:, 0], 0))
    return _PLAIN + np.einsum("fm,mc->fc", shares, _CHANGES)


def _rise_s(mood: Beat) -> float:
    """Anger flares, and sadness sinks in."""
    return RISE_S / (mood.pace * MANNERS[mood.kind].pace)


def _laid_over(under: np.ndarray, beats: Sequence[Beat], seconds: np.ndarray) -> np.ndarray:
    weights, beats = under.copy(), sorted(beats, key=lambda beat: beat.start + beat.delay)
    for beat, following in zip(beats, [*beats[1:], None], strict=False):
        begin = beat.start + beat.delay - EARLY_S
        near = slice(*np.searchsorted(seconds, [begin, beat.end + FADE_S]))
        cover = ease((seconds[near] - begin) / _rise_s(beat)) * ease(1 - (seconds[near] - beat.end) / FADE_S)
        if following and following.start > beat.end - RISE_S:  # or it would come back as the next one fades
            cover *= ease(1 - (seconds[near] - following.start) / _rise_s(following))
        weights[near] *= 1 - cover[:, None]
        weights[near, MOODS.index(beat.kind)] += cover * beat.amount
    return weights
