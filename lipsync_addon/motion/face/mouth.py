"""What directions and moods do to the mouth itself."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...directions import MOODS, Direction
from ...track import RATE, VISEMES, Track
from ..performing import Placement
from ..signals import ease
from ..viseme_table import AA, FF, GAP_MM
from .acting import Acting
from .beats import Beat
from .conversation import Utterance
from .delivery import Delivery
from .directed import directed_beats
from .drawing import drawn
from .lines import Line
from .moods import Manner, UsualMood, manners, mood_weights
from .reading import Reading

# The share of the opening that each adds or takes away. Acted anger opens about 1.7 times as wide as calm.
SIZES = {"shout": 0.7, "stress": 0.3, "whisper": -0.4, "mumble": -0.55}
SMALLEST, LARGEST = 0.2, 2.2
CHANGE_S = 0.1
# What takes the place of a spread viseme: others that open the lips as far, and lift the corners less.
UNSPREAD = {"I": {"kk": 0.6, "aa": 0.4}, "E": {"kk": 0.35, "aa": 0.65}}
_SHAPED = slice(FF + 1, None)  # all but rest, press and bite, which have no size


def directed_mouth(track: Track, directions: Sequence[Direction], mood: str, mood_strength: float) -> Track:
    """With no `mood` the face is off, and only the directions of the mouth's size act."""
    if track.capture and track.capture.with_mouth:
        return track
    if not mood and not any(direction.action in SIZES for direction in directions):
        return track
    line = Line(Utterance(Delivery.of(track), Placement(0), directions=tuple(directions)), True, RATE)
    seconds, beats = np.arange(len(track.visemes)) / RATE, directed_beats(line, directions)
    if any(beat.kind in SIZES for beat in beats):
        track = _resized(track, _size(line, beats, seconds))
    if mood and track.origin != "vowels":  # an .adxlip's vowels are played as they are
        usual = UsualMood(np.array([MOODS.index(mood)]), np.array([mood_strength]))
        moods = Reading(line, Acting(), usual, 0, 0).moods
        unspread = Manner(*manners(mood_weights(usual.at(seconds), moods, seconds)).T).unspread
        gestures = drawn([beat for beat in beats if beat.kind in ("smile", "laugh", "frown")], seconds, RATE)
        unspread = (
            unspread * (1 - np.minimum(gestures["smile"] + gestures["laughter"], 1)) + 0.3 * gestures["frown"]
        )
        if unspread.any():
            track = replace(track, visemes=_unspread(track.visemes, np.clip(unspread, 0, 0.8)))
    return track


def _size(line: Line, beats: Sequence[Beat], seconds: np.ndarray) -> np.ndarray:
    def during(start: float, end: float) -> np.ndarray:
        return ease((seconds - start) / CHANGE_S + 1) * ease((end - seconds) / CHANGE_S + 1)

    size, shouted = np.ones(len(seconds)), np.zeros(len(seconds))
    for beat in (beat for beat in line.delivery.heard if beat.kind == "shout"):
        shouted = np.maximum(shouted, beat.amount * during(beat.start, beat.end))
    for beat in (beat for beat in beats if beat.kind in SIZES):
        start = beat.start + beat.delay
        end = start + 0.3 if beat.kind == "stress" else beat.end
        change = SIZES[beat.kind] * beat.amount * during(start, end)
        size *= np.maximum(
            1 + np.where(change > 0, change * (1 - 0.8 * shouted), change), 0
        )  # it is wide already
    return np.clip(size, SMALLEST, LARGEST).astype(np.float32)


def _resized(track: Track, size: np.ndarray) -> Track:
    """The lips grow less than the opening does, or they would grimace. The jaw makes up the rest."""
    visemes, gap = track.visemes.copy(), track.visemes[:, _SHAPED] @ GAP_MM[_SHAPED]
    lips = np.minimum(size, np.sqrt(size))[:, None]
    visemes[:, _SHAPED] = np.minimum(visemes[:, _SHAPED] * lips, 1)
    is_open = np.minimum(track.visemes[:, AA:].sum(axis=1) * 2, 1)  # the teeth still meet on an s
    lacking = np.maximum(gap * size - visemes[:, _SHAPED] @ GAP_MM[_SHAPED], 0) * is_open
    jaw = lacking / GAP_MM[AA] + (0 if track.jaw is None else track.jaw * size)
    vowels = track.vowels * lips
    vowels /= np.maximum(vowels.sum(axis=1, keepdims=True), 1)
    return replace(track, visemes=visemes, vowels=vowels, jaw=jaw.astype(np.float32))


def _unspread(visemes: np.ndarray, share: np.ndarray) -> np.ndarray:
    visemes = visemes.copy()
    for spread, instead in UNSPREAD.items():
        column = VISEMES.index(spread)
        given = visemes[:, column] * share
        visemes[:, column] -= given
        for name, part in instead.items():
            other = VISEMES.index(name)
            visemes[:, other] += part * given * GAP_MM[column] / GAP_MM[other]
    return np.minimum(visemes, 1)
