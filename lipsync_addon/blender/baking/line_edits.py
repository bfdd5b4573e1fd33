"""A line's edited cues, retimed words and directions find their words again in a new analysis."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ...dialog import retiming
from ...dialog.retiming import WordMatch
from ...notices import Notice
from ..storage import analysis_cache, line_directions
from ..storage.schema import Line
from .hand_edits import HandKeys, HandKeysInTheWay


@contextmanager
def carried(line: Line, hand_keys: HandKeys) -> Iterator[None]:
    """Around a block that may give the line another analysis. Directions stay whatever `hand_keys` says."""
    if not (line.analysis and (line.cues or line.word_starts or line.directions)):
        yield
        return
    earlier, cue_edits = line.analysis, analysis_cache.cue_edits(line)
    as_heard, as_shown = analysis_cache.as_heard(line), analysis_cache.analysis(line)
    yield
    if line.analysis == earlier:
        return
    if hand_keys == "ASK" and (line.cues or line.word_starts):
        raise HandKeysInTheWay(
            Notice("cues-in-the-way", "{line} has changed since its cues were edited by hand", line=line.name)
        )
    word_starts = analysis_cache.word_starts(line) if hand_keys != "REPLACE" else []
    word_starts = WordMatch.between(as_heard, analysis_cache.as_heard(line)).word_starts(word_starts)
    analysis_cache.set_word_starts(line, word_starts)
    match, line.cues = WordMatch.between(as_shown, analysis_cache.analysis(line)), ""
    line_directions.set_given(line, match.directions(line_directions.given(line)))
    if hand_keys != "REPLACE":
        analysis_cache.set_cues(line, retiming.laid_over(analysis_cache.cues(line), match.cues(cue_edits)))
