"""The moods, laughs and shouts that a voice shows. A wrong mood is worse than none, so each must be sure.

The thresholds were chosen on training speech, cut short and played at other speeds. `python -m
scripts.acting.moods` prints how often each mood is then shown, rightly and wrongly.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...track import RATE
from .. import voice
from .beats import Beat

# The mean evidence over a sentence at which a mood is shown, and at which it is shown fully.
EVIDENCE = {"happy": (0.5, 0.65), "sad": (0.6, 0.9), "angry": (0.5, 0.8)}
# Joy has energy and no sadness. No plain voice that was taken for happy, by being high, had so much effort.
JOY_EFFORT, JOY_SADNESS = 0.45, 0.15
MILDEST, CAUTION = 0.5, 0.75  # a mood that was only heard is played more mildly than one that was asked for
SHORTEST_SENTENCE_S, LONGEST_SENTENCE_S = 0.6, 5.0  # less says too little, and more is judged in pieces
LAUGHING, LONGEST_LAUGH_S = 0.3, 2.0
RAISED, SHOUTING, SHORTEST_SHOUT_S = 0.35, 0.75, 0.3  # a shout lasts while the effort passes the first


def heard_beats(heard: voice.Signals, speaking: np.ndarray) -> Iterator[Beat]:
    if not heard.keys() >= {"effort", "laugh", *EVIDENCE}:
        return
    joyful = np.zeros(len(speaking), bool)
    for first, after in _pieces(voice.stretches(speaking, voice.SENTENCE_BREAK), LONGEST_SENTENCE_S):
        spoken = first + np.flatnonzero(speaking[first:after])
        if len(spoken) >= SHORTEST_SENTENCE_S * RATE:
            mood, amount = _mood({name: float(heard[name][spoken].mean()) for name in ("effort", *EVIDENCE)})
            joyful[first:after] = mood == "happy"
            if amount:
                yield Beat.of(mood, first / RATE, amount, after / RATE)

    laughter, effort = voice.laughter(heard, speaking), voice.effort(heard, speaking)
    for first, after in _pieces(voice.stretches(laughter > LAUGHING, voice.SENTENCE_BREAK), LONGEST_LAUGH_S):
        yield Beat.of("laugh", first / RATE, laughter[first:after].max(), after / RATE)
    for first, after in voice.stretches((effort > RAISED) & ~joyful, voice.SENTENCE_BREAK):
        if np.count_nonzero(effort[first:after] > SHOUTING) >= SHORTEST_SHOUT_S * RATE:
            yield Beat.of("shout", first / RATE, effort[first:after].mean(), after / RATE)


def _mood(evidence: dict[str, float]) -> tuple[str, float]:
    """The likeliest mood, and how much of it to show."""
    mood = max(EVIDENCE, key=evidence.__getitem__)
    least, full = EVIDENCE[mood]
    is_doubtful = mood == "happy" and (evidence["effort"] < JOY_EFFORT or evidence["sad"] > JOY_SADNESS)
    if is_doubtful or evidence[mood] < least:
        return mood, 0
    return mood, float(np.interp(evidence[mood], (least, full), (MILDEST, CAUTION)))


def _pieces(stretches: np.ndarray, longest_s: float) -> Iterator[tuple[int, int]]:
    for first, after in stretches:
        count = int(np.ceil((after - first) / (longest_s * RATE)))
        edges = np.linspace(first, after, count + 1).astype(int).tolist()
        yield from zip(edges, edges[1:], strict=False)
