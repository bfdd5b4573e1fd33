"""Moving the start of a word with all that the mouth does there, and carrying edits to a new analysis."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from ..analysis import Analysis, Phone, Word
from ..directions import Direction
from ..edited_cues import EditedCue
from ..track import RATE, SILENT_DB, Track

SHORTEST_WORD_S = 0.03
SAME_WORD_S = 0.3  # how far a new analysis may have moved a word that is still the same
_SAME_LOUDNESS_DB = 0.1  # more than storing an analysis rounds off
_MANY_PHONES = 1000


class WordStart(NamedTuple):
    """An edit. It names its word by spelling and time, so that it outlives a correction of the transcript."""

    text: str
    was: float
    start: float


def edited(analysis: Analysis, edits: Sequence[WordStart]) -> Analysis:
    """An edit whose word is gone does nothing."""
    for edit in edits:
        if (index := _edited_word(analysis, edit)) is not None:
            analysis = with_word_start(analysis, index, edit.start)
    return analysis


def with_edit(edits: Sequence[WordStart], analysis: Analysis, index: int, start: float) -> list[WordStart]:
    """The edits that made `analysis`, and one more. Moves of one word in a row count as one."""
    word = analysis.words[index]
    edit = WordStart(word.text, word.start, with_word_start(analysis, index, start).words[index].start)
    if edits and (edits[-1].text, edits[-1].start) == (word.text, word.start):
        return [*edits[:-1], edit._replace(was=edits[-1].was)]
    return [*edits, edit]


def carried_cues(cues: Sequence[EditedCue], before: Track, after: Track) -> list[EditedCue]:
    """The cues of a retimed track, with those of `cues` that were edited by hand laid over them."""
    old, new = (
        [0, *(time for start, end, _ in track.words for time in (start, end)), track.duration]
        for track in (before, after)
    )
    edits = sorted(set(cues) - set(before.cues), key=lambda cue: cue.start)
    return laid_over(after.cues, [_moved_cue(cue, *np.interp(cue[:2], old, new)) for cue in edits])


def laid_over(cues: Sequence[EditedCue], edits: Sequence[EditedCue]) -> list[EditedCue]:
    laid, duration = list(cues), cues[-1].end
    for edit in edits:
        if (start := edit.start) < (end := min(edit.end, duration)):
            earlier = [each._replace(end=min(each.end, start)) for each in laid if each.start < start]
            later = [each._replace(start=max(each.start, end)) for each in laid if each.end > end]
            laid = [*earlier, edit._replace(end=end), *later]
    return laid


class WordMatch(NamedTuple):
    """Which words and moments of an old analysis are which of a new one: a new recording, or a new text."""

    old: Analysis
    new: Analysis
    pairs: dict[int, int]  # the new index of each old word that is still there
    anchors: np.ndarray  # 2 x n: old moments, and the same moments in the new audio

    @classmethod
    def between(cls, old: Analysis, new: Analysis) -> WordMatch:
        pairs = _matched_words(old.words, new.words)
        spans: list[tuple[Word | Phone, Word | Phone]] = []
        if not _is_same_audio(old, new):
            spans += [(old.words[a], new.words[b]) for a, b in pairs.items()]
            spans = spans or list(_matched_phones(old.phones, new.phones))
        moments = [(was[edge], now[edge]) for was, now in spans for edge in (0, 1)]
        return cls(old, new, pairs, np.array(moments or [(0.0, 0.0)], float).T)

    def word(self, index: int) -> int | None:
        """None if the word is gone."""
        return self.pairs.get(index)

    def moment(self, seconds: float) -> float:
        """Time stretches between the words. Before the first and after the last, it only shifts."""
        old, new = self.anchors
        return round(seconds + float(np.interp(seconds, old, new - old)), 4)

    def cues(self, edits: Sequence[EditedCue]) -> list[EditedCue]:
        """Edited cues at their new times, for `laid_over`."""
        moved = (_moved_cue(cue, max(0, self.moment(cue.start)), self.moment(cue.end)) for cue in edits)
        return [cue for cue in moved if cue.start < cue.end]

    def directions(self, directions: Sequence[Direction]) -> list[Direction]:
        """One for each. A direction whose word is gone goes to the word that is spoken in its place."""
        return [self._direction(direction) for direction in directions]

    def word_starts(self, edits: Sequence[WordStart]) -> list[WordStart]:
        """For a match of analyses without these edits. Each word that is still there moves as it did."""
        old, new, carried = self.old, self.new, []
        is_same_audio = _is_same_audio(old, new)
        for edit in edits:
            if (index := _edited_word(old, edit)) is None:
                continue
            old = with_word_start(old, index, edit.start)
            if (new_index := self.word(index)) is not None:
                was, _, text = new.words[new_index]
                new = with_word_start(new, new_index, edit.start + (0 if is_same_audio else was - edit.was))
                carried.append(WordStart(text, was, new.words[new_index].start))
        return carried

    def _direction(self, direction: Direction) -> Direction:
        if direction.word is None or not (self.old.words and self.new.words):
            start, end = direction.span(self.old.words)
            length = None if end is None else round(self.moment(end) - self.moment(start), 4)
            offset = self.moment(start) if direction.word is not None or start else 0.0
            return direction._replace(word=None, offset=offset, last_word=None, length=length)
        word = self._nearest_word(direction.word)
        if direction.last_word is None:
            return direction._replace(word=word)
        return direction._replace(word=word, last_word=max(word, self._nearest_word(direction.last_word)))

    def _nearest_word(self, index: int) -> int:
        if index >= len(self.old.words):
            return len(self.new.words)
        if index in self.pairs:
            return self.pairs[index]
        start, end, _ = self.old.words[index]
        middle = self.moment((start + end) / 2)
        return int(np.argmin([max(word.start - middle, middle - word.end) for word in self.new.words]))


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
        signals={name: _stretched_signal(signal, old, new) for name, signal in analysis.signals.items()},
    )


def _edited_word(analysis: Analysis, edit: WordStart) -> int | None:
    alike = [
        (abs(word.start - edit.was), index)
        for index, word in enumerate(analysis.words)
        if word.text == edit.text
    ]
    return min(alike)[1] if alike and min(alike)[0] <= SAME_WORD_S else None


def _moved_cue(cue: EditedCue, start: float, end: float) -> EditedCue:
    return cue._replace(start=round(float(start), 2), end=round(float(end), 2))


def _is_same_audio(old: Analysis, new: Analysis) -> bool:
    """A dubbed line has the length and often the name of the old one, so only its loudness tells."""
    before, after = (analysis.signals.get("loudness", np.zeros(0)) for analysis in (old, new))
    if len(before) != len(after):
        return False
    audible = (before > SILENT_DB) & (after > SILENT_DB)
    return bool(audible.any() and np.median(np.abs(before - after)[audible]) < _SAME_LOUDNESS_DB)


def _matched_words(old: Sequence[Word], new: Sequence[Word]) -> dict[int, int]:
    """Those that are spelt alike, and those that replace each other one for one, as a correction does."""
    before, after = (
        ["".join(filter(str.isalnum, word.text.casefold())) for word in each] for each in (old, new)
    )
    return {
        a + step: b + step
        for _, a, a_stop, b, b_stop in SequenceMatcher(None, before, after).get_opcodes()
        if a_stop - a == b_stop - b
        for step in range(a_stop - a)
    }


def _matched_phones(old: Sequence[Phone], new: Sequence[Phone]) -> Iterator[tuple[Phone, Phone]]:
    old, new = ([phone for phone in each if phone.name != "sil"] for each in (old, new))
    # There are few phones, so single ones would take quadratic time on long audio.
    run = 1 if len(old) < _MANY_PHONES else 4
    before, after = (
        [tuple(phone.name for phone in each[first : first + run]) for first in range(len(each))]
        for each in (old, new)
    )
    for a, b, size in SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks():
        yield from zip(old[a : a + size], new[b : b + size], strict=True)


def _stretched_phones(phones: tuple[Phone, ...], old: list[float], new: list[float]) -> tuple[Phone, ...]:
    def moved(time: float) -> float:
        return round(float(np.interp(time, old, new)), 4) if old[0] <= time <= old[-1] else time

    stretched = [Phone(moved(start), moved(end), name) for start, end, name in phones]
    if stretched and stretched[0].start > 0:  # a word that began the line now begins later
        stretched.insert(0, Phone(0.0, stretched[0].start, "sil"))
    return tuple(phone for phone in stretched if phone.start < phone.end)


def _stretched_signal(signal: np.ndarray, old: list[float], new: list[float]) -> np.ndarray:
    inside = np.arange(round(new[0] * RATE), min(round(new[-1] * RATE), len(signal)))
    stretched = signal.copy()
    stretched[inside] = signal.take(
        np.rint(np.interp(inside / RATE, new, old) * RATE).astype(int), 0, mode="clip"
    )
    return stretched
