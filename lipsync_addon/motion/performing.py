"""The one place where seconds become frames."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..track import RATE, SHAPES, Track
from . import classic, looks, natural, segments
from .direction import Direction
from .emphasis import emphasis
from .poses import SHUT, Poses
from .signals import away_from, ease, runs, sample, smooth
from .vowels import lawful_vowels

EASE_S = 0.1  # the way from and to rest, just outside the part that is heard
BLUR = 6  # rows on each side, at full smoothness
FULL_PRESS = 0.25  # from this strength up, closures press at least as hard as at strength 1
UNSEEN = 0.028  # a smaller weight is not worth a key


@dataclass(frozen=True)
class Placement:
    """Where a line lies in a scene. It is heard for first <= frame < last, as far as it reaches."""

    origin: float  # the frame on which second 0 plays
    first: float = -math.inf
    last: float = math.inf
    retiming: tuple[tuple[float, float], ...] = ()  # rising (frame, second) points, in place of `origin`

    def seconds(self, frames: np.ndarray, fps: float) -> np.ndarray:
        """The moment of the line that plays on each frame."""
        known_frames, known_seconds = self._points()
        return _along(frames, known_frames, known_seconds, 1 / fps)

    def frames(self, seconds: np.ndarray, fps: float) -> np.ndarray:
        """The frame, with its fraction, on which each moment of the line plays."""
        known_frames, known_seconds = self._points()
        return _along(seconds, known_seconds, known_frames, fps)

    def _points(self) -> np.ndarray:
        return np.array(self.retiming or [(self.origin, 0.0)], float).T


def perform(track: Track, placement: Placement, fps: float, direction: Direction) -> Poses:
    """The mouth on each frame of a line, with a few frames on each side that lead from and to rest."""
    early = direction.lead * fps
    begin, end = placement.frames(np.array([0, track.duration]), fps)
    begin = max(begin, placement.first) - early
    end = max(min(end, placement.last) - early, begin)
    hold = 2 if direction.stepped else 1
    frames = _frames(begin - EASE_S * fps, end + EASE_S * fps, hold)
    moments = frames + (hold - 1) / 2
    seconds = placement.seconds(moments + early, fps)
    outside = np.maximum(begin - moments, moments - end) / (EASE_S * fps)
    presence = ease(1 - outside) * (end > begin)

    closed = np.zeros(len(frames), bool)
    if direction.style == "classic" and track.origin != "vowels":
        shapes = classic.played(track.cues, seconds)
        visemes, vowels = shapes @ classic.TO_VISEMES, shapes @ classic.TO_VOWELS
    else:
        visemes, shapes, vowels = (sample(rows, seconds * RATE) for rows in _directed(track, direction))
        # A closure may fall between two frames, so each also takes the pose nearest to its middle.
        first, last = (placement.frames(rows / RATE, fps) - early for rows in runs(_pressed(track.visemes)))
        heard = (last >= begin) & (first < end) & (end > begin)
        middles = (np.maximum(first, begin) + np.minimum(last, end))[heard] / 2
        closed[np.rint((middles - moments[0]) / hold).astype(np.intp)] = True
        closed |= (presence == 1) & _pressed(visemes)

    verbatim = direction.style == "classic" or track.origin == "vowels"
    if not verbatim:
        visemes[visemes * (presence * direction.strength)[:, None] < UNSEEN] = 0
    forms = _at_strength([visemes, shapes, vowels], presence, closed, direction.strength)
    visemes, shapes, vowels, closed = (np.repeat(form, hold, axis=0) for form in (*forms, closed))
    return Poses(int(frames[0]), visemes, shapes, vowels, closed, verbatim)


def _at_strength(
    forms: list[np.ndarray], presence: np.ndarray, closed: np.ndarray, strength: float
) -> list[np.ndarray]:
    """Visemes, shapes and vowels at their final size, with nothing but the press on closed frames."""
    scale = (presence * strength * ~closed)[:, None]
    visemes, shapes, vowels = (np.minimum(form * scale, 1) for form in forms)
    press = max(strength, min(strength / FULL_PRESS, 1))
    visemes[closed, SHUT] = min(press * looks.PRESS, 1)
    shapes[closed, SHUT] = min(press, 1)
    return [visemes, shapes, lawful_vowels(vowels).astype(np.float32)]


def _frames(begin: float, end: float, hold: int) -> np.ndarray:
    """The first frame of each pose, with one to spare at each end. Twos start on odd frames in any line."""
    first = (math.floor(begin) - hold) // hold * hold + 1 - hold
    return np.arange(first, math.ceil(end) + 2 * hold, hold)


def _along(values: np.ndarray, known: np.ndarray, results: np.ndarray, slope: float) -> np.ndarray:
    """Interpolate between known points, and go on beyond them at `slope`."""
    return np.interp(values, known, results) + (values - np.clip(values, known[0], known[-1])) * slope


def _pressed(visemes: np.ndarray) -> np.ndarray:
    return (visemes[:, SHUT] > looks.PRESS / 2) & ~visemes[:, looks.PARTING].any(axis=1)


def _directed(track: Track, direction: Direction) -> list[np.ndarray]:
    """The track's visemes, shapes and vowels, with the direction's loudness and smoothness."""
    rows = len(track.visemes)
    forms = [track.visemes, _shape_rows(track), track.vowels]
    more = direction.loudness - Direction.loudness
    # Only a sound's track has emphasis to take away, and cues have no loudness to add it from.
    if (track.origin == "sound" and more) or (track.origin == "vowels" and more > 0):
        factor = emphasis(track.loudness, more)[:, None]
        forms = [form * factor for form in forms]
        forms[0][:, : looks.FF + 1] = track.visemes[:, : looks.FF + 1]  # rest, press and bite have no size
    if direction.smoothness != Direction.smoothness:
        # Blurring spares the moments when the lips are shut. A negative amount sharpens.
        shut = runs(track.visemes[:, looks.PARTING].sum(axis=1) == 0)
        amount = away_from(*shut, rows, natural.LIP_TRAVEL, natural.LIP_TRAVEL)[:, None]
        amount *= 2 * (direction.smoothness - Direction.smoothness)
        forms = [np.maximum(form + (smooth(form, BLUR) - form) * amount, 0) for form in forms]
    return forms


def _shape_rows(track: Track) -> np.ndarray:
    """The cues as overlapping weights, for mappings that give keys to Rhubarb's shapes."""
    line = segments.of_cues(track.cues, len(track.visemes))
    shown = (looks.SHAPE[line.looks, None] == np.array(SHAPES)).astype(np.float32)
    return smooth(line.spread(shown), natural.VOWEL_OVERLAP)
