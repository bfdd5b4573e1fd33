"""The one place where seconds become frames."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..track import RATE, SHAPES, Track
from . import classic, cued, natural, segments, viseme_table
from .emphasis import emphasis
from .mouth_settings import LIMITS, MouthSettings
from .performance import SHUT, Layer, Performance
from .signals import along, away_from, ease, runs, sample, smooth
from .vowels import lawful_vowels

EASE_S = 0.1  # the way from and to rest, just outside the part that is heard
BLUR = 6  # frames of 10 ms on each side, at full smoothness
FULL_PRESS = 0.25  # from this strength up, closures press at least as hard as at strength 1
UNSEEN = 0.028  # a weight that parts the lips by under half a millimetre (of 17) is not worth a keyframe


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
        return along(frames, known_frames, known_seconds, 1 / fps)

    def frames(self, seconds: np.ndarray, fps: float) -> np.ndarray:
        """The frame, with its fraction, on which each moment of the line plays."""
        known_frames, known_seconds = self._points()
        return along(seconds, known_seconds, known_frames, fps)

    def _points(self) -> np.ndarray:
        return np.array(self.retiming or [(self.origin, 0.0)], float).T


def perform(
    track: Track,
    placement: Placement,
    fps: float,
    mouth_settings: MouthSettings,
    strengths: Callable[[np.ndarray], np.ndarray | None] | None = None,
) -> Performance:
    """The mouth on each frame of a line, with a few frames on each side that lead from and to rest.

    `strengths` gives the strength on some frames, if it is keyed.
    """
    clock = _Clock.of(track, placement, fps, mouth_settings)
    if mouth_settings.style == "classic" and track.origin != "vowels":
        shapes = _at_cue_amounts(classic.played(track.cues, clock.seconds), track, clock.seconds * RATE)
        curves = {
            "visemes": shapes @ classic.TO_VISEMES,
            "shapes": shapes,
            "vowels": shapes @ classic.TO_VOWELS,
            "jaw": np.zeros((len(shapes), 1), np.float32),
        }
        closed = np.zeros(len(clock.frames), bool)
    else:
        adjusted = _adjusted(track, mouth_settings)
        curves = {name: sample(values, clock.seconds * RATE) for name, values in adjusted.items()}
        closed = _closures(track, clock) | ((clock.presence == 1) & _pressed(curves["visemes"]))

    verbatim = mouth_settings.style == "classic" or track.origin == "vowels"
    keyed = strengths(clock.frames) if strengths else None
    strength = (
        np.full(len(closed), mouth_settings.strength)
        if keyed is None
        else np.clip(keyed, *LIMITS["strength"])
    )
    if not verbatim:
        for values in (curves["visemes"], curves["jaw"]):
            values[values * (clock.presence * strength)[:, None] < UNSEEN] = 0
    curves = _at_strength(curves, clock.presence, closed, strength) | {"closed": closed}
    curves["cued"] = _cued(track, clock) * (strength > 0)[:, None]
    held = {name: np.repeat(values, clock.hold, axis=0) for name, values in curves.items()}
    return Performance(Layer.MOUTH, int(clock.frames[0]), held, verbatim)


class _Clock(NamedTuple):
    """When each pose of a line is shown. Its arrays have a row for each pose."""

    placement: Placement
    fps: float
    lead_frames: float
    begin: float  # the frames between which the line is performed
    end: float
    hold: int  # frames for each pose
    frames: np.ndarray  # the first of each pose
    seconds: np.ndarray  # the moment of the line that it shows
    presence: np.ndarray  # 1 while the line is performed, easing to 0 outside

    @classmethod
    def of(cls, track: Track, placement: Placement, fps: float, mouth_settings: MouthSettings) -> _Clock:
        lead_frames = mouth_settings.lead * fps
        begin, end = placement.frames(np.array([0, track.duration]), fps)
        begin = max(begin, placement.first) - lead_frames
        end = max(min(end, placement.last) - lead_frames, begin)
        hold = 2 if mouth_settings.stepped else 1
        frames = _frames(begin - EASE_S * fps, end + EASE_S * fps, hold)
        middles = frames + (hold - 1) / 2
        outside = np.maximum(begin - middles, middles - end) / (EASE_S * fps)
        presence = ease(1 - outside) if end > begin else np.zeros(len(frames), np.float32)
        seconds = placement.seconds(middles + lead_frames, fps)
        return cls(placement, fps, lead_frames, begin, end, hold, frames, seconds, presence)

    def frames_of(self, track_frames: np.ndarray) -> np.ndarray:
        return self.placement.frames(track_frames / RATE, self.fps) - self.lead_frames

    def nearest_poses(self, frames: np.ndarray) -> np.ndarray:
        return np.rint((frames - (self.frames[0] + (self.hold - 1) / 2)) / self.hold).astype(np.intp)


def _closures(track: Track, clock: _Clock) -> np.ndarray:
    """A closure may fall between two frames, so each takes the pose nearest to its middle."""
    first, last = map(clock.frames_of, runs(_pressed(track.visemes)))
    heard = (last >= clock.begin) & (first < clock.end) & (clock.end > clock.begin)
    middles = (np.maximum(first, clock.begin) + np.minimum(last, clock.end))[heard] / 2
    closed = np.zeros(len(clock.frames), bool)
    closed[clock.nearest_poses(middles)] = True
    return closed


def _cued(track: Track, clock: _Clock) -> np.ndarray:
    """A drawing stays for the whole of its pose, so all that is heard until the next one counts."""
    edges = np.clip(np.append(clock.frames, clock.frames[-1] + clock.hold), clock.begin, clock.end)
    seconds = clock.placement.seconds(edges + clock.lead_frames, clock.fps)
    heard = (np.diff(edges) / clock.hold).astype(np.float32)
    return cued.shares(track.cues, seconds[:-1], seconds[1:]) * heard[:, None]


def _at_strength(
    curves: dict[str, np.ndarray], presence: np.ndarray, closed: np.ndarray, strength: np.ndarray
) -> dict[str, np.ndarray]:
    """The curves at their final size, with nothing but the press on closed frames."""
    scale = np.where(closed, 0, presence * strength).astype(np.float32)[:, None]
    scaled = {name: np.minimum(values * scale, 1) for name, values in curves.items()}
    press = np.maximum(strength, np.minimum(strength / FULL_PRESS, 1))[closed]
    scaled["visemes"][closed, SHUT] = np.minimum(press * viseme_table.PRESS, 1)
    scaled["shapes"][closed, SHUT] = np.minimum(press, 1)
    return scaled | {"vowels": lawful_vowels(scaled["vowels"]).astype(np.float32), "jaw": scaled["jaw"][:, 0]}


def _frames(begin: float, end: float, hold: int) -> np.ndarray:
    """The first frame of each pose, with one to spare at each end. Twos start on odd frames in any line."""
    first = (math.floor(begin) - hold) // hold * hold + 1 - hold
    return np.arange(first, math.ceil(end) + 2 * hold, hold)


def _pressed(visemes: np.ndarray) -> np.ndarray:
    return (visemes[:, SHUT] > viseme_table.PRESS / 2) & ~visemes[:, viseme_table.PARTING].any(axis=1)


def _adjusted(track: Track, mouth_settings: MouthSettings) -> dict[str, np.ndarray]:
    """The track's curves, with the settings' loudness and smoothness."""
    curves = {"visemes": track.visemes, "shapes": _overlapping_shapes(track), "vowels": track.vowels}
    curves["jaw"] = np.zeros((len(track.visemes), 1), np.float32) if track.jaw is None else track.jaw[:, None]
    more_emphasis = mouth_settings.loudness - MouthSettings.loudness
    # Only a sound's track has emphasis to take away, and cues have no loudness to add it from.
    if (track.origin == "sound" and more_emphasis) or (track.origin == "vowels" and more_emphasis > 0):
        factor = emphasis(track.loudness, more_emphasis)[:, None]
        curves = {name: values * factor for name, values in curves.items()}
        sizeless = slice(viseme_table.FF + 1)  # rest, press and bite
        curves["visemes"][:, sizeless] = track.visemes[:, sizeless]
        beyond = np.maximum(curves["visemes"] - 1, 0)  # what a viseme cannot show, the jaw opens
        curves["visemes"] -= beyond
        curves["visemes"][:, viseme_table.AA] += (
            beyond @ viseme_table.GAP_MM / viseme_table.GAP_MM[viseme_table.AA]
        )
    if mouth_settings.smoothness != MouthSettings.smoothness:
        # Blurring spares the moments when the lips are shut. A negative amount sharpens.
        shut = runs(track.visemes[:, viseme_table.PARTING].sum(axis=1) == 0)
        amount = away_from(*shut, len(track.visemes), natural.LIP_TRAVEL, natural.LIP_TRAVEL)[:, None]
        amount *= 2 * (mouth_settings.smoothness - MouthSettings.smoothness)
        curves = {
            name: np.maximum(old + (smooth(old, BLUR) - old) * amount, 0) for name, old in curves.items()
        }
    return curves


def _overlapping_shapes(track: Track) -> np.ndarray:
    """The cues as overlapping weights, for mappings that give keys to Rhubarb's shapes."""
    line = segments.of_cues(track.cues, len(track.visemes))
    shown = (viseme_table.SHAPE[line.entries, None] == np.array(SHAPES)).astype(np.float32)
    shapes = smooth(line.spread(shown), natural.VOWEL_OVERLAP)
    return _at_cue_amounts(shapes, track, np.arange(len(shapes)))


def _at_cue_amounts(shapes: np.ndarray, track: Track, frames: np.ndarray) -> np.ndarray:
    """Rest and shut lips have no size. `frames` are the track's own, for each of `shapes`."""
    if track.cue_amounts is None:
        return shapes
    amounts = sample(track.cue_amounts[:, None], frames)
    return np.hstack([shapes[:, : SHUT + 1], shapes[:, SHUT + 1 :] * amounts])
