"""A line's edited keyframes and cues, retimed words and directions find their words in a new analysis."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import numpy as np

from ...dialog import retiming
from ...dialog.retiming import WordMatch
from ...notices import Notice
from ..avatars import Avatar
from ..storage import analysis_cache, bake_record, face_properties, line_directions
from ..storage.schema import Line
from ..storage.timeline import Timeline
from ..transaction import assign
from .face import record as face_record
from .hand_edits import HandKeys, HandKeysInTheWay


@contextmanager
def carried(line: Line, hand_keys: HandKeys, undo: ExitStack) -> Iterator[None]:
    """Around a block that may give the line another analysis. Directions stay whatever `hand_keys` says."""
    earlier = line.analysis
    with _cues_carried(line, hand_keys):
        yield
    if line.analysis != earlier and (record := bake_record.read(line)):
        match = WordMatch.between(analysis_cache.as_heard(line, earlier), analysis_cache.as_heard(line))
        if not np.array_equal(*match.anchors):
            bake_record.write(line, replace(record, retiming=_retiming(record.timeline, match)))
            _retime_faces(line, match, undo)


def _retiming(baked: Timeline, match: WordMatch) -> tuple[tuple[float, float], ...]:
    """The moment of the new audio that the old keyframes say on each frame.

    With it the line looks as if its strip had been retimed, so the next splice moves the hand edits.
    """
    bends = [(second, match.moment(second)) for _, second in baked.placement.retiming]
    old, new = np.transpose(sorted({*bends, *map(tuple, match.anchors.T.tolist())}))
    return tuple(zip(baked.placement.frames(old, baked.fps).tolist(), new.tolist(), strict=True))


def _retime_faces(line: Line, match: WordMatch, undo: ExitStack) -> None:
    """The speaker's, and those of the listeners."""
    for root in face_properties.actors(line.id_data):
        last = face_record.read(Avatar(root, ()))
        if last and (heard := last.lines.get(line.number)):
            placement = replace(heard.timeline.placement, retiming=_retiming(heard.timeline, match))
            retimed = {line.number: heard._replace(timeline=heard.timeline._replace(placement=placement))}
            assign(
                root.lipsync,
                "face_baked",
                face_record.as_text(last._replace(lines=last.lines | retimed)),
                undo,
            )


@contextmanager
def _cues_carried(line: Line, hand_keys: HandKeys) -> Iterator[None]:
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
