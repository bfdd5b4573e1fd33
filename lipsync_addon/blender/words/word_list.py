"""A line's words as the animator sees and retimes them: on scene frames."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from ...analysis import Turn, Word
from ...dialog import retiming
from ..storage import analysis_cache, bake_record
from ..storage.bake_record import BakeRecord
from ..storage.schema import Line


@dataclass(frozen=True)
class WordList:
    """An index counts all of the line's words, also those that its strip has trimmed away."""

    record: BakeRecord
    words: tuple[Word, ...]
    heard: range
    doubtful: tuple[int, ...]  # among those that are heard
    starts: list[int]  # each word has a frame to itself, so that the playhead can choose it
    ends: list[int]
    turns: tuple[Turn, ...] = ()

    def index_at(self, frame: int) -> int:
        """The word that is said on a frame, or else the one before it."""
        return min(max(bisect_right(self.starts, frame) - 1, self.heard.start), self.heard.stop - 1)

    def frame(self, second: float) -> int:
        return int(_frames(self.record, [second])[0])

    def second(self, frame: float) -> float:
        return float(self.record.placement.seconds(np.array([frame]), self.record.fps)[0])


_latest: dict[tuple[str, str, str], WordList | None] = {}  # the panel asks on every redraw


def of_line(line: Line) -> WordList | None:
    """None unless the line is baked, and some of its words are heard."""
    key = (line.analysis, line.word_starts, line.baked)
    if key not in _latest:
        _latest.clear()
        _latest[key] = _listed(line)
    return _latest[key]


def move(line: Line, index: int, start: float) -> None:
    """Start a word at another second of its sound."""
    analysis = analysis_cache.analysis(line)
    _retime(line, retiming.with_edit(analysis_cache.word_starts(line), analysis, index, start))


def reset(line: Line) -> None:
    _retime(line, [])


def _retime(line: Line, edits: list[retiming.WordStart]) -> None:
    """Edited cues move along, or they would hold the mouth to the old times."""
    edited, line.cues = analysis_cache.cues(line), ""
    before = analysis_cache.track(line)
    analysis_cache.set_word_starts(line, edits)
    analysis_cache.set_cues(line, retiming.carried_cues(edited, before, analysis_cache.track(line)))


def _listed(line: Line) -> WordList | None:
    record = bake_record.read(line)
    if not record or not (analysis := analysis_cache.analysis(line)).words:
        return None
    starts = _frames(record, [word.start for word in analysis.words])
    ends = _frames(record, [word.end for word in analysis.words])
    middles = (starts + ends) / 2
    inside = np.flatnonzero((middles >= record.timing.first) & (middles < record.timing.last))
    if not len(inside):
        return None
    heard, numbers = range(inside[0], inside[-1] + 1), np.arange(len(starts))
    starts[heard.start] = max(starts[heard.start], record.timing.first)
    starts = np.maximum.accumulate(starts - numbers) + numbers
    ends = np.maximum(np.minimum(ends, record.timing.last).astype(int), starts + 1)
    doubtful = tuple(index for index in analysis.doubtful if index in heard)
    return WordList(record, analysis.words, heard, doubtful, starts.tolist(), ends.tolist(), analysis.turns)


def _frames(record: BakeRecord, seconds: list[float]) -> np.ndarray:
    return np.rint(record.placement.frames(np.array(seconds), record.fps)).astype(int)
