"""How a line is delivered: its phrases, accents, melody, wording and feeling."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...analysis import Word
from ...capture import Capture
from ...track import RATE, VISEMES, Track
from .. import viseme_table, voice
from ..signals import runs, smooth
from .beats import Beat
from .heard_moods import heard_beats
from .wording import Mark, marks_of

# In frames of 10 ms.
SHORTEST_BREAK = 25  # of rest, which ends a phrase
ACCENT_REACH = 32  # an accent stands out from all that is this near
SYLLABLE_REACH, USUAL_REACH = 6, 150  # on each side, for a syllable's pitch and level, and the voice's usual
MELODY_SEMITONES, MELODY_DB = 5.0, 10.0  # so far above the usual counts as 1
WEAKEST_ACCENT, STRONGEST_ACCENT = 0.3, 2.0  # as the sum of those two and the vowel's weight
POSE_S = 1.1  # the head keeps a pose for at least so long

_CORNERS = viseme_table.CORNER_MM / viseme_table.CORNER_MM[VISEMES.index("I")]


@dataclass(frozen=True, eq=False)
class Delivery:
    """Times are the line's own seconds, and curves have 100 frames a second."""

    duration: float
    phrases: np.ndarray  # each one's start and end
    accents: np.ndarray  # each one's moment, and its size from 0 to 1
    poses: np.ndarray  # the moments at which the head may take a new pose
    closures: np.ndarray  # each p, b and m's start and end
    melody: np.ndarray  # -1 to 1, against the voice's usual pitch
    corners: np.ndarray  # how far the visemes lift the mouth's corners, where a full I is 1
    words: tuple[Word, ...] = ()
    stressed: tuple[float, ...] = ()  # for each word, the moment of its strongest syllable
    marks: tuple[Mark, ...] = ()
    heard: tuple[Beat, ...] = ()  # the moods, laughs and shouts that are in the voice
    capture: Capture | None = None

    @classmethod
    def of(cls, track: Track) -> Delivery:
        count = len(track.visemes)
        signals = track.analysis.signals if track.analysis else {}
        heard = {name: np.resize(values, count).astype(np.float32) for name, values in signals.items()}
        vowel = track.visemes[:, VISEMES.index("aa") :].sum(axis=1)
        speaking = voice.speaking(track.visemes)
        voiced = (vowel > 0.2) & speaking

        melody = np.zeros(count, np.float32)
        if "pitch" in heard:
            melody = _above_usual(heard["pitch"], voiced) / MELODY_SEMITONES
        stress = melody + _above_usual(track.loudness, voiced) / MELODY_DB + smooth(vowel, 5)
        stress = np.where(voiced, smooth(stress, 3), -np.inf)
        phrases, accents = voice.stretches(speaking, SHORTEST_BREAK) / RATE, _accents(stress)
        is_closed = track.visemes[:, viseme_table.PP] > viseme_table.PRESS / 2
        return cls(
            track.duration,
            phrases,
            accents,
            np.array(list(_poses(phrases, accents))),
            np.column_stack(runs(is_closed)) / RATE,
            smooth(smooth(np.clip(melody, -1, 1), 12), 12),
            smooth(smooth(np.maximum(track.visemes @ _CORNERS, 0), 4), 4),
            track.words,
            tuple(_strongest_moment(stress, word) for word in track.words),
            tuple(marks_of(track.words)),
            tuple(heard_beats(heard, speaking)),
            track.capture,
        )

    @classmethod
    def of_phrases(cls, phrases: np.ndarray, duration: float) -> Delivery:
        """A line of which no more is known than when it is spoken."""
        no_spans, flat = np.zeros((0, 2)), np.zeros(1, np.float32)
        return cls(duration, phrases, no_spans, np.zeros(0), no_spans, flat, flat)


def _above_usual(values: np.ndarray, voiced: np.ndarray) -> np.ndarray:
    syllable, usual = (voice.mean_while(values, voiced, reach) for reach in (SYLLABLE_REACH, USUAL_REACH))
    return np.where(voiced, syllable - usual, 0).astype(np.float32)


def _accents(stress: np.ndarray) -> np.ndarray:
    around = sliding_window_view(np.pad(stress, ACCENT_REACH, constant_values=-np.inf), 2 * ACCENT_REACH + 1)
    peaks = np.flatnonzero((around.argmax(axis=1) == ACCENT_REACH) & (stress > WEAKEST_ACCENT))
    return np.column_stack([peaks / RATE, np.clip(stress[peaks] / STRONGEST_ACCENT, 0, 1)])


def _poses(phrases: np.ndarray, accents: np.ndarray) -> Iterator[float]:
    """Each phrase starts one, and a long phrase has more on its accents."""
    for start, end in phrases:
        yield (latest := start)
        for moment in accents[slice(*np.searchsorted(accents[:, 0], [start, end - POSE_S / 2])), 0]:
            if moment > latest + POSE_S:
                yield (latest := moment)


def _strongest_moment(stress: np.ndarray, word: Word) -> float:
    within = stress[round(word.start * RATE) : round(word.end * RATE)]
    return word.start + (int(within.argmax()) / RATE if len(within) else 0)
