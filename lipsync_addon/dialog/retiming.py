"""Moving the start of a word, and with it all that the mouth does there."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..analysis import Analysis, Cue, Phone, Word
from ..track import RATE, Track

SHORTEST_WORD_S = 0.03
SAME_WORD_S = 0.3  # how far a new analysis may have moved a word that is still the same


class WordStart(NamedTuple):
    """An edit. It names its word by spelling and time, so that it outlives a correction of the transcript."""

    text: str
    was: float
    start: float


def edited(analysis: Analysis, edits: Sequence[WordStart]) -> Analysis:
    """An edit whose word is gone does nothing."""
    for text, was, start in edits:
        alike = [
            (abs(word.start - was), index) for index, word in enumerate(analysis.words) if word.text == text
        ]
        if alike and min(alike)[0] <= SAME_WORD_S:
            analysis = with_word_start(analysis, min(alike)[1], start)
    return analysis


def with_edit(edits: Sequence[WordStart], analysis: Analysis, index: int, start: float) -> list[WordStart]:
    """The edits that made `analysis`, and one more. Moves of one word in a row count as one."""
    word = analysis.words[index]
    edit = WordStart(word.text, word.start, with_word_start(analysis, index, start).words[index].start)
    if edits and (edits[-1].text, edits[-1].start) == (word.text, word.start):
        return [*edits[:-1], edit._replace(was=edits[-1].was)]
    return [*edits, edit]


def carried_cues(cues: Sequence[Cue], before: Track, after: Track) -> list[Cue]:
    """The cues of a retimed track, with those of `cues` that were edited by hand laid over them."""
    old, new = (
        [0, *(time for start, end, _ in track.words for time in (start, end)), track.duration]
        for track in (before, after)
    )
    edits = sorted(set(cues) - set(before.cues))
    times = (np.round(np.interp(cue[:2], old, new), 2).tolist() for cue in edits)
    return laid_over(
        after.cues, [Cue(start, end, cue.shape) for (start, end), cue in zip(times, edits, strict=True)]
    )


def laid_over(cues: Sequence[Cue], edits: Sequence[Cue]) -> list[Cue]:
    laid, duration = list(cues), cues[-1].end
    for start, end, shape in edits:
        if start < (end := min(end, duration)):
            earlier = [each._replace(end=min(each.end, start)) for each in laid if each.start < start]
            later = [each._replace(start=max(each.start, end)) for each in laid if each.end > end]
            laid = [*earlier, Cue(start, end, shape), *later]
    return laid


def with_word_start(analysis: Analysis, index: int, start: float) -> Analysis:
    """The word keeps its end. A pause before it gives way first, and then the word before.

    `start` is limited so that both words are left some time. The word is no longer doubtful.
    """
    words = list(analysis.words)
    word, before = words[index], words[index - 1] if index else None
    earliest = before.start + SHORTEST_WORD_S if before else 0.0
    start = min(
        max(round(start * RATE) / RATE, min(earliest, word.start)),
        max(word.end - SHORTEST_WORD_S, word.start),
    )

    # Time is stretched between these moments: where each was, and where it is to be.
    old, new = [word.start, word.end], [start, word.end]
    if before is None:
        old, new = [0.0, *old], [0.0, *new]
    else:
        has_pause = before.end < word.start
        end = min(before.end, start) if has_pause else start
        old, new = [before.start, before.end, *old], [before.start, end, *new]
        words[index - 1] = before._replace(end=end)
    words[index] = Word(start, word.end, word.text)
    return replace(
        analysis,
        words=tuple(words),
        doubtful=tuple(number for number in analysis.doubtful if number != index),
        phones=_stretched_phones(analysis.phones, old, new),
        signals={name: _stretched_rows(rows, old, new) for name, rows in analysis.signals.items()},
    )


def _stretched_phones(phones: tuple[Phone, ...], old: list[float], new: list[float]) -> tuple[Phone, ...]:
    def moved(time: float) -> float:
        return round(float(np.interp(time, old, new)), 4) if old[0] <= time <= old[-1] else time

    stretched = [Phone(moved(start), moved(end), name) for start, end, name in phones]
    if stretched and stretched[0].start > 0:  # a word that began the line now begins later
        stretched.insert(0, Phone(0.0, stretched[0].start, "sil"))
    return tuple(phone for phone in stretched if phone.start < phone.end)


def _stretched_rows(rows: np.ndarray, old: list[float], new: list[float]) -> np.ndarray:
    inside = np.arange(round(new[0] * RATE), min(round(new[-1] * RATE), len(rows)))
    stretched = rows.copy()
    stretched[inside] = rows.take(
        np.rint(np.interp(inside / RATE, new, old) * RATE).astype(int), 0, mode="clip"
    )
    return stretched
