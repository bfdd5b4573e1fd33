"""Each way to make a `Track`. Whatever it is made from, all its fields are filled.

Frames here are a track's, of 10 ms each.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..analysis import Analysis
from ..edited_cues import EditedCue, in_full, plain
from ..track import RATE, SILENT_DB, VISEMES, VOWELS, Phone, Track
from . import cues as cueing
from . import natural, opening, segments, viseme_table
from .signals import away_from, runs, smooth
from .voice import Signals
from .vowels import lawful_vowels

SPEAKING_DB = -20.0  # stands in for the loudness where there was no sound to measure
EDIT_MARGIN, EDIT_FADE = 3, 6  # frames around an edited cue: wholly new, then fading to the old motion

# The Rhubarb shape that is nearest to each viseme.
VISEME_SHAPES = {
    "sil": "X",
    "PP": "A",
    "FF": "G",
    "TH": "H",
    "DD": "B",
    "kk": "B",
    "CH": "B",
    "SS": "B",
    "nn": "B",
    "RR": "E",
    "aa": "D",
    "E": "C",
    "I": "B",
    "O": "E",
    "U": "F",
}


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
    """The track of a sound, from its gap-free phones, its loudness in dB on each frame, and other signals."""
    frames = _frames_in(duration)
    line = segments.of_phones(phones, frames)
    loudness = _fitted(loudness, frames, SILENT_DB)
    heard = {name: _fitted(values, frames, 0) for name, values in (signals or {}).items()}
    curves, jaw = opening.opened(natural.curves(line), line, heard | {"loudness": loudness})
    cues = cueing.of_sounds(line, duration)
    return Track("sound", duration, cues, *curves, loudness, tuple(phones), jaw=jaw)


def from_cues(cues: Iterable[EditedCue], duration: float) -> Track:
    """The track of Rhubarb cues, which it keeps as they are, made `gap_free`."""
    cues = cueing.gap_free(cues, duration)
    duration = cues[-1].end
    line = segments.of_cues(cues, _frames_in(duration))
    curves = _with_pure_consonants(natural.curves(line), cues)
    if (amounts := _amounts(cues, len(curves.visemes))) is not None:
        curves = _at_amounts(curves, amounts)
    return Track(
        "cues",
        duration,
        tuple(map(plain, cues)),
        *curves,
        _nominal_loudness(curves.visemes),
        cue_amounts=amounts,
    )


def from_vowels(vowels: np.ndarray, tongue: np.ndarray, loudness: np.ndarray) -> Track:
    """The track of an .adxlip's columns. They are motion already, and stay as they are."""
    frames, duration = max(len(vowels), 1), len(vowels) / RATE
    vowels = _fitted(vowels, frames, 0)
    visemes = np.zeros((frames, len(VISEMES)), np.float32)
    visemes[:, viseme_table.VOWEL_COLUMNS] = vowels
    cues = cueing.of_weights(vowels, [VISEME_SHAPES[vowel] for vowel in VOWELS], duration)
    return Track(
        "vowels",
        duration,
        cues,
        visemes,
        vowels,
        _fitted(tongue, frames, 0),
        _fitted(loudness, frames, SILENT_DB),
    )


def from_visemes(frames: np.ndarray, like: Track | None = None, style: str = "natural") -> Track:
    """The track of curves edited by hand, 100 frames a second. What they do not show is taken from `like`.

    `style` is the one they were baked in: the classic style shows shape C with `I`, the natural one B.
    """
    visemes = np.clip(_fitted(frames, max(len(frames), 1), 0), 0, 1)
    count, duration = len(visemes), len(frames) / RATE
    if like and _frames_in(like.duration) == count:
        duration = like.duration
    shapes = VISEME_SHAPES | ({"I": "C"} if style == "classic" else {})
    cues = cueing.of_weights(visemes[:, 1:], [shapes[name] for name in VISEMES[1:]], duration)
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


def with_cues(track: Track, cues: Iterable[EditedCue]) -> Track:
    """The track with an edited cue list. Away from the edits, its finer motion stays."""
    cues = cueing.gap_free(cues, track.duration)
    edited = from_cues(cues, track.duration)
    count = len(edited.visemes)
    first, last = runs(_changed_frames(track.cues, cues, count))
    old = away_from(np.maximum(first - EDIT_MARGIN, 0), last + EDIT_MARGIN, count, EDIT_FADE, EDIT_FADE)

    def mixed(before: np.ndarray, after: np.ndarray) -> np.ndarray:
        return (_fitted(before, count, 0).T * old + after.T * (1 - old)).T

    vowels = mixed(track.vowels, edited.vowels)
    vowels[old < 1] = lawful_vowels(vowels[old < 1])
    return replace(
        track,
        duration=edited.duration,
        cues=edited.cues,
        visemes=mixed(track.visemes, edited.visemes),
        vowels=vowels,
        tongue=mixed(track.tongue, edited.tongue),
        cue_amounts=edited.cue_amounts,
        jaw=None if track.jaw is None else mixed(track.jaw, np.zeros(count, np.float32)),
        loudness=edited.loudness if track.origin == "cues" else _fitted(track.loudness, count, SILENT_DB),
    )


def _changed_frames(before: Iterable[EditedCue], after: Iterable[EditedCue], count: int) -> np.ndarray:
    def on_frames(cues: Iterable[EditedCue]) -> set[tuple[int, int, object]]:
        return {(round(cue.start * RATE), round(cue.end * RATE), cue[2:]) for cue in cues}

    changed = np.zeros(count, bool)
    for start, end, _ in on_frames(after) - on_frames(before):
        changed[min(start, count - 1) : max(end, start + 1)] = True
    return changed


def _amounts(cues: Sequence[EditedCue], count: int) -> np.ndarray | None:
    """The cues' amounts on each frame. None if all are 1."""
    amounts = np.array([in_full(cue).amount for cue in cues], np.float32)
    if (amounts == 1).all():
        return None
    return _overlapping(amounts, cues, count)


def _with_pure_consonants(curves: natural.Curves, cues: Sequence[EditedCue]) -> natural.Curves:
    """In speech the next vowel shows through a consonant. One that an animator chose is shown as it is."""
    names = [in_full(cue).viseme for cue in cues]
    entries = [viseme_table.NUMBER[segments.VISEME_ENTRIES.get(name, "X")] for name in names]
    weights = viseme_table.WEIGHTS[entries] * ~np.isin(names, VOWELS)[:, None]
    if not weights.any():
        return curves
    visemes, speech = curves.visemes.copy(), slice(viseme_table.FF + 1, None)  # all but rest, press and bite
    lips = visemes[:, : speech.start] / (1, viseme_table.PRESS, viseme_table.BITE)
    is_free = np.maximum(1 - lips.sum(axis=1, keepdims=True), 0)
    share = _overlapping(np.array(weights.any(axis=1, keepdims=True), np.float32), cues, len(visemes))
    visemes[:, speech] *= 1 - share
    visemes[:, speech] += _overlapping(weights[:, speech], cues, len(visemes)) * is_free
    return curves._replace(visemes=visemes)


def _overlapping(values: np.ndarray, cues: Sequence[EditedCue], count: int) -> np.ndarray:
    """Each cue's value on each of its frames, reaching into its neighbours as its shape does."""
    starts = np.rint(np.array([cue.start for cue in cues]) * RATE)
    return smooth(values[np.searchsorted(starts, np.arange(count), side="right") - 1], natural.OVERLAP)


def _at_amounts(curves: natural.Curves, amounts: np.ndarray) -> natural.Curves:
    """Only what parts the lips has a size: they still meet for a p, b or m."""
    visemes = curves.visemes.copy()
    visemes[:, viseme_table.PARTING] *= amounts[:, None]
    vowels = lawful_vowels(np.minimum(curves.vowels * amounts[:, None], 1)).astype(np.float32)
    return curves._replace(visemes=np.minimum(visemes, 1), vowels=vowels)


def _frames_in(duration: float) -> int:
    return max(1, math.ceil(round(duration * RATE, 3)))


def _fitted(values: np.ndarray, frames: int, filler: float) -> np.ndarray:
    """A copy that is cut, or filled up, to `frames`."""
    fitted = np.full((frames, *np.shape(values)[1:]), filler, np.float32)
    fitted[: len(values)] = values[:frames]
    return fitted


def _nominal_loudness(visemes: np.ndarray) -> np.ndarray:
    speaking = visemes[:, viseme_table.SIL + 1 :].any(axis=1)
    return np.where(speaking, np.float32(SPEAKING_DB), np.float32(SILENT_DB))
