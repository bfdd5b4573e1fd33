"""Rhubarb Lip Sync's TSV: a start time and a shape on each row."""

from __future__ import annotations

from collections.abc import Iterator

from ..track import Track
from . import cue_list
from .options import Options


def encode(track: Track, options: Options) -> Iterator[bytes]:
    cues = cue_list.rounded(track)
    yield "".join(f"{start:.2f}\t{shape}\n" for start, end, shape in cues if start < end).encode()
    yield f"{cues[-1][1]:.2f}\t{options.rest}\n".encode()


def parse(text: str, options: Options) -> Track:
    warnings: list[str] = []
    changes = [
        cue_list.Change(place, cue_list.seconds(start, f"{place}: the time"), cue_list.shape(shape, place))
        for place, start, shape in cue_list.two_columns(text, warnings)
    ]
    return cue_list.track_of_changes(changes, warnings)
