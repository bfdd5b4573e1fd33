"""Rhubarb Lip Sync's TSV: a start time and a shape on each row."""

from __future__ import annotations

from collections.abc import Iterator

from ..notices import Notice
from ..track import Track
from . import cue_list
from .options import FileOptions

_TIME = Notice("field-time", "the time")


def encode(track: Track, options: FileOptions) -> Iterator[bytes]:
    cues = cue_list.rounded(track)
    yield "".join(f"{start:.2f}\t{shape}\n" for start, end, shape in cues if start < end).encode()
    yield f"{cues[-1][1]:.2f}\t{options.rest}\n".encode()


def parse(text: str, options: FileOptions) -> Track:
    warnings: list[Notice] = []
    changes = [
        cue_list.ShapeChange(place, cue_list.seconds(start, _TIME.about(place)), cue_list.shape(shape, place))
        for place, start, shape in cue_list.two_columns(text, warnings)
    ]
    return cue_list.track_of_changes(changes, warnings)
