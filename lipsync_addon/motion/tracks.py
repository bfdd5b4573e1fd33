"""Each way to make a `Track`. Whatever it is made from, all its fields are filled."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..analysis import Analysis
from ..track import RATE, SILENT_DB, VISEMES, Cue, Phone, Track
from . import cues as cueing
from . import natural, opening, segments, viseme_table
from .signals import away_from, runs
from .voice import Signals
from .vowels import lawful_vowels

SPEAKING_DB = -20.0  # stands in for the loudness where there was no sound to measure
EDIT_MARGIN, EDIT_FADE = 3, 6  # rows around an edited cue: wholly new, then fading to the old motion

_VOWEL_SHAPES = ("D", "B", "F", "C", "E")  # in the order of VOWELS
_VISEME_SHAPES = dict(zip(VISEMES[1:], "AGHBBBBBEDCBEF", strict=True))


def from_analysis(analysis: Analysis) -> Track:
    """The track that today's motion model gives for this evidence."""
    signals = analysis.signals
    if analysis.origin == "sound":
        track = from_phones(analysis.phones, signals["loudness"], analysis.duration, signals)
    elif analysis.origin == "cues":
        track = from_cues(analysis.cues, analysis.duration)
    else:
        track = from_vowels(signals["vowels"], signals["tongue"], signals["loudness"])
    return replace(
        track,
        duration=analysis.duration,
        sound_file=analysis.sound_file,
        confidence=analysis.confidence,
        warnings=analysis.warnings,
        analysis=analysis,
        words=analysis.words,
    )


def analysis_of(track: Track) -> Analysis:
    """The evidence from which `from_analysis` gives this track again."""
    signals = {"loudness": track.loudness}
    if track.analysis:
        evidence = track.analysis
    elif track.origin == "sound":
        evidence = Analysis("sound", track.duration, signals, phones=track.phones, words=track.words)
    elif track.origin == "cues":
        evidence = Analysis("cues", track.duration, signals, cues=track.cues)
    else:
        evidence = Analysis(
            "vowels", track.duration, signals | {"vowels": track.vowels, "tongue": track.tongue}
        )
    return replace(
        evidence, sound_file=track.sound_file, confidence=track.confidence, warnings=track.warnings
    )


def from_phones(
    phones: Sequence[Phone], loudness: np.ndarray, duration: float, signals: Signals | None = None
) -> Track:
    """The track of a sound, from its gap-free phones, its loudness in dB on each row, and other signals."""
    rows = _rows_in(duration)
    line = segments.of_phones(phones, rows)
    loudness = _fitted(loudness, rows, SILENT_DB)
    heard = {name: _fitted(values, rows, 0) for name, values in (signals or {}).items()}
    curves, jaw = opening.opened(natural.curves(line), line, heard | {"loudness": loudness})
    cues = cueing.of_sounds(line, duration)
    return Track("sound", duration, cues, *curves, loudness, tuple(phones), jaw=jaw)


def from_cues(cues: Iterable[Cue], duration: float) -> Track:
    """The track of Rhubarb cues, which it keeps as they are, made `gap_free`."""
    cues = cueing.gap_free(cues, duration)
    duration = cues[-1].end
    line = segments.of_cues(cues, _rows_in(duration))
    curves = natural.curves(line)
    return Track("cues", duration, cues, *curves, _nominal_loudness(curves.visemes))


def from_vowels(vowels: np.ndarray, tongue: np.ndarray, loudness: np.ndarray) -> Track:
    """The track of an .adxlip's columns, 100 rows a second. They are motion already, and stay as they are."""
    rows, duration = max(len(vowels), 1), len(vowels) / RATE
    vowels = _fitted(vowels, rows, 0)
    visemes = np.zeros((rows, len(VISEMES)), np.float32)
    visemes[:, viseme_table.VOWEL_COLUMNS] = vowels
    cues = cueing.of_weights(vowels, _VOWEL_SHAPES, duration)
    return Track(
        "vowels",
        duration,
        cues,
        visemes,
        vowels,
        _fitted(tongue, rows, 0),
        _fitted(loudness, rows, SILENT_DB),
    )


def from_visemes(rows: np.ndarray, like: Track | None = None, style: str = "natural") -> Track:
    """The track of curves edited by hand, 100 rows a second. What they do not show is taken from `like`.

    `style` is the one they were baked in: the classic style shows shape C with `I`, the natural one B.
    """
    visemes = np.clip(_fitted(rows, max(len(rows), 1), 0), 0, 1)
    count, duration = len(visemes), len(rows) / RATE
    if like and _rows_in(like.duration) == count:
        duration = like.duration
    shapes = _VISEME_SHAPES | ({"I": "C"} if style == "classic" else {})
    cues = cueing.of_weights(visemes[:, 1:], list(shapes.values()), duration)
    vowels = lawful_vowels(visemes[:, viseme_table.VOWEL_COLUMNS]).astype(np.float32)
    if like:
        tongue, loudness = _fitted(like.tongue, count, 0), _fitted(like.loudness, count, SILENT_DB)
        return replace(
            like,
            duration=duration,
            cues=cues,
            visemes=visemes,
            vowels=vowels,
            tongue=tongue,
            loudness=loudness,
            jaw=None if like.jaw is None else _fitted(like.jaw, count, 0),
        )
    tongue = np.zeros(count, np.float32)
    return Track("cues", duration, cues, visemes, vowels, tongue, _nominal_loudness(visemes))


def with_cues(track: Track, cues: Iterable[Cue]) -> Track:
    """The track with an edited cue list. Away from the edits, its finer motion stays."""
    edited = from_cues(cues, track.duration)
    rows = len(edited.visemes)
    changed = _changed_rows(track.cues, edited.cues, rows)
    first, last = runs(changed)
    old = away_from(np.maximum(first - EDIT_MARGIN, 0), last + EDIT_MARGIN, rows, EDIT_FADE, EDIT_FADE)

    def mixed(before: np.ndarray, after: np.ndarray) -> np.ndarray:
        return (_fitted(before, rows, 0).T * old + after.T * (1 - old)).T

    vowels = mixed(track.vowels, edited.vowels)
    vowels[old < 1] = lawful_vowels(vowels[old < 1])
    return replace(
        track,
        duration=edited.duration,
        cues=edited.cues,
        visemes=mixed(track.visemes, edited.visemes),
        vowels=vowels,
        tongue=mixed(track.tongue, edited.tongue),
        jaw=None if track.jaw is None else mixed(track.jaw, np.zeros(rows, np.float32)),
        loudness=edited.loudness if track.origin == "cues" else _fitted(track.loudness, rows, SILENT_DB),
    )


def _changed_rows(before: Iterable[Cue], after: Iterable[Cue], rows: int) -> np.ndarray:
    def on_rows(cues: Iterable[Cue]) -> set[tuple[int, int, str]]:
        return {(round(start * RATE), round(end * RATE), shape) for start, end, shape in cues}

    changed = np.zeros(rows, bool)
    for start, end, _ in on_rows(after) - on_rows(before):
        changed[min(start, rows - 1) : max(end, start + 1)] = True
    return changed


def _rows_in(duration: float) -> int:
    return max(1, math.ceil(round(duration * RATE, 3)))


def _fitted(values: np.ndarray, rows: int, filler: float) -> np.ndarray:
    """A copy that is cut, or filled up, to `rows`."""
    fitted = np.full((rows, *np.shape(values)[1:]), filler, np.float32)
    fitted[: len(values)] = values[:rows]
    return fitted


def _nominal_loudness(visemes: np.ndarray) -> np.ndarray:
    speaking = visemes[:, viseme_table.SIL + 1 :].any(axis=1)
    return np.where(speaking, np.float32(SPEAKING_DB), np.float32(SILENT_DB))
