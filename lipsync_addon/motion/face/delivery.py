"""How a line is delivered: its phrases, accents, melody and feeling."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...directions import EMOTIONS
from ...track import RATE, VISEMES, Track
from .. import viseme_table, voice
from ..signals import ease, runs, smooth

SHORTEST_BREAK = 25  # rows of rest that end a phrase
ACCENT_REACH = 32  # rows; an accent stands out from all that is this near
KEY_REACH = 150  # rows on each side that tell a voice's usual pitch and level
MELODY_SEMITONES, MELODY_DB = 5.0, 10.0  # so far above the usual counts as 1
# The voice's evidence for an emotion, over a sentence, at which the face begins to show it and shows it
# fully. A wrong smile is worse than none, so `scripts.acting` prints how often each is passed wrongly.
EVIDENCE = {"happy": (0.38, 0.6), "sad": (0.6, 0.9), "angry": (0.4, 0.8)}
CAUTION = 0.75  # an emotion that was only heard is played more mildly than one that was asked for


class Delivery(NamedTuple):
    """Times are the line's own seconds, and curves have 100 rows a second."""

    phrases: np.ndarray  # each one's start and end
    closures: np.ndarray  # each p, b and m's start and end
    accents: np.ndarray  # each one's moment, and its size from 0 to 1
    melody: np.ndarray  # -1 to 1, against the voice's usual pitch
    effort: np.ndarray
    laughter: np.ndarray  # 0 to 1
    emotions: np.ndarray  # rows x EMOTIONS, 0 to 1

    @classmethod
    def of(cls, track: Track) -> Delivery:
        rows = len(track.visemes)
        signals = track.analysis.signals if track.analysis else {}
        heard = {name: np.resize(signals[name], rows).astype(np.float32) for name in signals.keys() & _HEARD}
        vowel = track.visemes[:, VISEMES.index("aa") :].sum(axis=1)
        speaking = voice.speaking(track.visemes)
        voiced = (vowel > 0.2) & speaking

        melody = np.zeros(rows, np.float32)
        if "pitch" in heard:
            melody = _above_usual(heard["pitch"], voiced) / MELODY_SEMITONES
        stress = melody + _above_usual(track.loudness, voiced) / MELODY_DB + smooth(vowel, 5)
        laughter = voice.laughter(heard, speaking)
        return cls(
            voice.stretches(speaking, SHORTEST_BREAK) / RATE,
            np.column_stack(runs(track.visemes[:, viseme_table.PP] > viseme_table.PRESS / 2)) / RATE,
            _accents(np.where(voiced, smooth(stress, 3), -np.inf)),
            np.clip(melody, -1, 1),
            voice.effort(heard, speaking),
            laughter,
            _emotions(heard, speaking) * (1 - laughter[:, None]),
        )


_HEARD = {"pitch", "effort", "laugh", *EVIDENCE}


def _above_usual(values: np.ndarray, voiced: np.ndarray) -> np.ndarray:
    syllable, usual = (voice.mean_while(values, voiced, reach) for reach in (6, KEY_REACH))
    return np.where(voiced, syllable - usual, 0).astype(np.float32)


def _accents(stress: np.ndarray) -> np.ndarray:
    around = sliding_window_view(np.pad(stress, ACCENT_REACH, constant_values=-np.inf), 2 * ACCENT_REACH + 1)
    peaks = np.flatnonzero((around.argmax(axis=1) == ACCENT_REACH) & (stress > 0.3))
    return np.column_stack([peaks / RATE, np.clip(stress[peaks] / 2, 0, 1)])


def _emotions(heard: dict[str, np.ndarray], speaking: np.ndarray) -> np.ndarray:
    emotions = np.zeros((len(speaking), len(EMOTIONS)), np.float32)
    for name in EVIDENCE.keys() & heard.keys():
        least, full = EVIDENCE[name]
        evidence = voice.over_sentences(heard[name], speaking)
        emotions[:, EMOTIONS.index(name)] = CAUTION * ease((evidence - least) / (full - least)) ** 0.5
    strongest = emotions == emotions.max(axis=1, keepdims=True)
    return emotions * strongest
