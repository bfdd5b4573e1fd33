"""Alignment confidence: which of the aligned words the audio bears out.

Any text can be forced onto any sound, but a wrong one fits worse. A misfit is measured against that of a
phone picked at random, so the same limits hold for each model, in quiet and in noise.
"""

from __future__ import annotations

from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from ..phones import INDEX, SILENCE
from .alignment import Alignment, align
from .script import ScriptWord

# As shares of a random phone's misfit:
CHANCE = 0.24  # right words mostly fit better than this, and wrong words worse
DOUBTFUL = 0.36  # a word that fits worse is marked
UNEXPLAINED = 0.5  # what a phone that is not heard counts as, and speech that has no word
EXACT_GAP = 0.7  # the aligner's cost for such speech, if the text should have all of it
LOOSE_GAP = 0.35  # and if it need not
SKIPPED_PHONE = 1.0  # its cost for each phone of a word that it skips, in frames
# How much better an optional word must fit than its absence, in frames. On training speech, 1 was the
# least at which no speaker's name was heard by mistake.
ASIDE_DOUBT, LABEL_DOUBT = 4.0, 1.0
FRAMES_PER_PHONE = 8
HEAD_START = 0.35  # the evidence that a text has for being given, which a short line needs
LONE_WORD_HEAD_START = 0.6  # one word is heard with no context, and so heard worst
BENEFIT_OF_DOUBT = 2.5  # a text that fits as a whole is believed whole, unless its parts fit this much better
CHANGE_COST = 2.5  # the evidence that it takes to say that the sound leaves the text, or returns to it


class Sound(NamedTuple):
    """What a text is held against."""

    scores: np.ndarray  # of `decoding.scores_of`
    speech: np.ndarray  # whether each frame is speech
    random_misfit: float

    @classmethod
    def of(cls, scores: np.ndarray) -> Sound:
        speech = scores[:, INDEX[SILENCE]] < 0
        return cls(scores, speech, -float(scores.mean(axis=1)[speech].mean()) if speech.any() else 1.0)


class Match(NamedTuple):
    """A text on a sound. The arrays have an entry for each word."""

    words: Sequence[ScriptWord]
    alignment: Alignment
    believed: np.ndarray  # also true of a word that was not heard, among words that were
    doubtful: np.ndarray
    frames: np.ndarray  # those of the words that are heard and believed
    evidence: float  # how much better than chance the believed words fit; above 0 if there are any
    covered: float  # the share of the speech that they explain


def match(
    words: Sequence[ScriptWord], sound: Sound, gap: float, windows: np.ndarray | None = None
) -> Generator[float, None, Match]:
    """Yields the share done. `gap` is EXACT_GAP or LOOSE_GAP."""
    required = np.array([0 if word.is_optional else len(word.sounds) for word in words])
    reluctance = np.array([LABEL_DOUBT if word.is_unsure_label else ASIDE_DOUBT for word in words])
    skip_costs = np.where(required > 0, required * SKIPPED_PHONE, -reluctance) * sound.random_misfit
    sounds = [word.sounds for word in words]
    alignment = yield from align(sounds, sound.scores, gap * sound.random_misfit, skip_costs, windows)

    weights, misfits = _word_misfits(alignment, sound, required)
    unexplained = _unexplained_before(alignment, sound, len(words))
    evidence = np.empty(2 * len(words) + 1)  # gap, word, gap, ..., gap
    evidence[0::2] = unexplained / FRAMES_PER_PHONE * 2 * (CHANCE - UNEXPLAINED)
    evidence[1::2] = weights * (CHANCE - misfits)
    head_start = LONE_WORD_HEAD_START if len(words) == 1 else HEAD_START
    on_text, total = _best_segments(evidence, head_start)
    whole = head_start + float(evidence.sum())
    if whole > max(0, total - BENEFIT_OF_DOUBT):
        on_text[:] = True
    believed = on_text[1::2]
    frames = np.flatnonzero((alignment.words >= 0) & believed[alignment.words])
    covered = sound.speech[frames].sum() / max(1, sound.speech.sum())
    return Match(words, alignment, believed, misfits > DOUBTFUL, frames, total, float(covered))


def _word_misfits(alignment: Alignment, sound: Sound, required: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How much each word counts, and its mean misfit.

    Frames and phones count alike: by frames alone, a wrong phone would hide by being squeezed into a few.
    """
    frames = np.flatnonzero(alignment.words >= 0)
    words, phones = alignment.words[frames], alignment.phones[frames]
    is_new = (np.diff(words, prepend=-1) != 0) | (np.diff(phones, prepend=-1) != 0)
    segments = np.cumsum(is_new) - 1
    frame_weights = 1 / FRAMES_PER_PHONE + 1 / np.bincount(segments)[segments]
    frame_misfits = -sound.scores[frames, phones] / sound.random_misfit
    weights = np.bincount(words, frame_weights, len(required))
    totals = np.bincount(words, frame_weights * frame_misfits, len(required))
    is_heard = weights > 0
    misfits = np.where(is_heard, totals / np.maximum(weights, 1e-9), UNEXPLAINED)
    return np.where(is_heard, weights, required), misfits


def _unexplained_before(alignment: Alignment, sound: Sound, count: int) -> np.ndarray:
    """The frames of speech in each gap. A frame counts in part where silence fits it nearly as well."""
    in_gap = alignment.words < 0
    gap_numbers = np.maximum.accumulate(alignment.words) + 1
    clearness = np.minimum(1, -sound.scores[in_gap, INDEX[SILENCE]] / (EXACT_GAP * sound.random_misfit))
    return np.bincount(gap_numbers[in_gap], clearness, count + 1)


def _best_segments(evidence: np.ndarray, head_start: float) -> tuple[np.ndarray, float]:
    """The entries with the greatest sum, when each end of a segment costs, but at an end of the whole."""
    taken, left = head_start, 0.0  # the best sums so far, with the latest entry taken or left
    changes = []
    for value in evidence.tolist():
        changes.append((taken - CHANGE_COST > left, left - CHANGE_COST > taken))
        taken, left = max(taken, left - CHANGE_COST) + value, max(left, taken - CHANGE_COST)
    is_taken, path = taken > left, []
    for stopped, started in reversed(changes):
        path.append(is_taken)
        is_taken = not started if is_taken else stopped
    return np.array(path[::-1]), max(taken, left)
