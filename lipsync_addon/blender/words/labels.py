"""What markers and subtitles share: the texts to show, and the tag by which we know our own."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from ...dialog import phrases
from ...formats.timed_words import printable
from ..sequencer import stretching
from ..storage.schema import Line
from . import word_list
from .word_list import WordList

Unit = Literal["WORDS", "PHRASES", "DOUBTFUL"]


class Label(NamedTuple):
    first: int  # it shows for first <= frame < stop
    stop: int
    text: str
    line: int
    unit: str


class Tagged(NamedTuple):
    """A marker or a strip of ours."""

    item: Any
    line: int
    unit: str


def of_line(line: Line, unit: str) -> list[Label]:
    """In order, with no two on one frame."""
    listed = word_list.of_line(line)
    on_scene = partial(stretching.scene_frame, line.id_data)
    shown = _shown(listed, unit) if listed else ()
    labels = [Label(on_scene(first), on_scene(stop), text, line.number, unit) for first, stop, text in shown]
    cut = [label._replace(stop=min(label.stop, after.first)) for label, after in pairwise(labels)]
    return [label for label in cut + labels[-1:] if label.first < label.stop]


def tag(label: Label, text: str) -> str:
    """`text` is what Blender has kept of the label's."""
    return f"{label.line} {label.unit} {_checksum(text)}"


def tagged(item: Any, its_tag: str, text: str) -> Tagged | None:
    """None for what the animator has made, or has made their own by changing its text."""
    parts = its_tag.split()
    return Tagged(item, int(parts[0]), parts[1]) if parts[2:] == [_checksum(text)] else None


def _shown(listed: WordList, unit: str) -> Iterator[tuple[int, int, str]]:
    if unit != "PHRASES":
        for index in listed.doubtful if unit == "DOUBTFUL" else listed.heard:
            for word in printable([listed.words[index]]):
                yield listed.starts[index], listed.ends[index], word.text
        return
    words, timing = printable(listed.words[listed.heard.start : listed.heard.stop]), listed.record.timing
    duration = listed.second(listed.ends[-1]) + phrases.SHORTEST_S
    for start, end, text, _ in phrases.phrases(words, duration, listed.turns):
        yield int(max(listed.frame(start), timing.first)), int(min(listed.frame(end), timing.last)), text


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):x}"
