"""Moving the start of a word, and with it all that the mouth does there."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..analysis import Analysis, Phone, Word
from ..track import RATE

SHORTEST_WORD_S = 0.03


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
