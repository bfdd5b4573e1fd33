"""What the band shows of one line, on frames. It is worked out once, and again when the line changes."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from bpy.app import translations

from ....edited_cues import in_full
from ....motion.face import Acting
from ... import avatars
from ...baking import face
from ...storage import analysis_cache, bake_record
from ...storage.bake_record import BakeRecord
from ...storage.schema import Line
from ...words import word_list
from .. import cue_names, direction_names

LANE_COUNT = 7

_LINES_KEPT = 256
_SHORTEST_BEAT_S = 0.33  # as drawn, so that a blink can be read and gripped
_QUIETEST_PEAK = 0.03  # about -30 dB. A line's waveform fills its lane, unless the line is only noise


class Lane(IntEnum):
    """From the bottom up. Beats that overlap go on in further lanes, up to `LANE_COUNT`."""

    CUES = 0
    WORDS = 1
    BEATS = 2


class Look(IntEnum):
    REST = 0
    CLOSED = 1
    CONSONANT = 2
    OPEN = 3
    ROUND = 4
    WORD = 5
    DOUBTFUL = 6
    PROPOSED = 7
    DIRECTED = 8


_LOOK_OF_SHAPE = {
    "X": Look.REST,
    "A": Look.CLOSED,
    "B": Look.CONSONANT,
    "C": Look.OPEN,
    "D": Look.OPEN,
    "E": Look.ROUND,
    "F": Look.ROUND,
    "G": Look.CLOSED,
    "H": Look.CONSONANT,
}


class Item(NamedTuple):
    """A word, a cue or a beat. Its frames are those of the F-curves."""

    line: int  # its number
    lane: int
    place: int  # the index among the line's words, cues or beats
    start: float
    end: float
    look: Look
    label: str


# The numbers of many items at once. An item's label may reach to `room`, where the next of its lane starts.
TABLE = np.dtype([("lane", int), ("look", int), ("start", float), ("end", float), ("room", float)])


@dataclass(frozen=True)
class Contents:
    record: BakeRecord
    items: list[Item]  # lane by lane, in the order of time
    table: np.ndarray  # a row for each item
    waveform: np.ndarray  # the sound's amplitude every 10 ms, up to 1. Empty for a file of cues


_kept: dict[int, tuple[object, Contents]] = {}  # by the line's number, with what it was made from


def is_ready(line: Line, acting: Acting | None) -> bool:
    """`acting` is that of the line's avatar, or None for contents without beats."""
    return line.number in _kept and _kept[line.number][0] == _sources(line, acting)


def latest(line: Line) -> Contents | None:
    """It may be from before an edit."""
    return _kept[line.number][1] if line.number in _kept else None


def work_out(line: Line, acting: Acting | None) -> None:
    """For a baked line."""
    record = bake_record.read(line)
    items = sorted(
        (*_cues(line, record), *_words(line), *(_beats(line, record) if acting else ())),
        key=lambda item: (item.lane, item.start, -item.end),
    )
    items = [trimmed for item in items if (trimmed := _as_heard(item, record))]
    _kept.pop(line.number, None)
    if len(_kept) >= _LINES_KEPT:
        del _kept[next(iter(_kept))]
    _kept[line.number] = _sources(line, acting), Contents(record, items, _table(items), _waveform(line))


def _sources(line: Line, acting: Acting | None) -> object:
    directed = line.directions, line.seed, line.mood, line.mood_strength
    return analysis_cache.identity(line), line.baked, directed, acting, translations.locale


def _cues(line: Line, record: BakeRecord) -> list[Item]:
    cues = [in_full(cue) for cue in analysis_cache.cues(line)]
    edges = _frames(record, [*(cue.start for cue in cues), cues[-1].end])
    items, phones = [], analysis_cache.analysis(line).phones
    for index, cue in enumerate(cues):
        label = cue_names.of_cue(cue, phones).sound + (f" {cue.amount:.0%}" if cue.amount != 1 else "")
        look = _LOOK_OF_SHAPE[cue.shape]
        items.append(Item(line.number, Lane.CUES, index, edges[index], edges[index + 1], look, label))
    return items


def _words(line: Line) -> list[Item]:
    if not (words := word_list.of_line(line)):
        return []
    items, doubtful = [], set(words.doubtful)
    for index in words.heard:
        look, text = Look.DOUBTFUL if index in doubtful else Look.WORD, words.words[index].text
        items.append(Item(line.number, Lane.WORDS, index, words.starts[index], words.ends[index], look, text))
    return items


def _beats(line: Line, record: BakeRecord) -> list[Item]:
    """Each in the lowest lane that is free. Directions come first, so that a low editor shows them."""
    beats, items = face.beats(line.id_data, avatars.find(line.avatar), line), []
    edges = np.array([(beat.start, beat.start + max(beat.length, _SHORTEST_BEAT_S)) for beat in beats])
    lanes = np.zeros(len(beats), int)
    for index, beat in sorted(enumerate(beats), key=lambda each: (not each[1].directed, each[1].start)):
        taken = set(lanes[(edges[:, 0] < edges[index, 1]) & (edges[index, 0] < edges[:, 1])].tolist())
        lanes[index] = lane = min(set(range(Lane.BEATS, LANE_COUNT)) - taken, default=LANE_COUNT - 1)
        start, end = _frames(record, edges[index].tolist())
        look = Look.DIRECTED if beat.directed else Look.PROPOSED
        items.append(Item(line.number, lane, index, start, end, look, direction_names.of_beat(beat)))
    return items


def _as_heard(item: Item, record: BakeRecord) -> Item | None:
    """Without what the strip's trims cut off. A beat may come just before its line, or just after."""
    first, last = record.timing.first, record.timing.last
    if item.lane > Lane.WORDS:
        end = max(last, item.start + _SHORTEST_BEAT_S * record.fps)  # so that it leaves the next line free
        is_near = first - record.fps < item.start < last + record.fps
        return item._replace(end=min(item.end, end)) if is_near else None
    start, end = max(item.start, first), min(item.end, last)
    return item._replace(start=start, end=end) if start < end else None


def _table(items: list[Item]) -> np.ndarray:
    table = np.array([(item.lane, item.look, item.start, item.end, np.inf) for item in items], TABLE)
    has_next = np.flatnonzero(table["lane"][:-1] == table["lane"][1:])
    table["room"][has_next] = table["start"][has_next + 1]
    return table


def _waveform(line: Line) -> np.ndarray:
    """From the stored loudness, so that no sound file is read for it."""
    track = analysis_cache.track(line)
    if track.origin == "cues":
        return np.zeros(0)
    amplitude = 10 ** (track.loudness / 20)
    return amplitude / max(amplitude.max(), _QUIETEST_PEAK)


def _frames(record: BakeRecord, seconds: list[float]) -> list[float]:
    return record.placement.frames(np.array(seconds), record.fps).tolist()
