"""Tracks kept in the .blend file, so that only a new sound needs a new analysis."""

from __future__ import annotations

import base64
import hashlib
import io
import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from ... import motion
from ...track import Cue, Phone, Track
from .properties import Line

_ARRAYS = ("visemes", "vowels", "tongue", "loudness")
_PLAIN = ("origin", "duration", "cues", "phones", "sound_file", "confidence", "warnings")


def keep(line: Line, track: Track) -> None:
    """Make a track the line's take."""
    packed = io.BytesIO()
    plain = json.dumps({name: getattr(track, name) for name in _PLAIN}, default=float)
    np.savez_compressed(
        packed, plain=np.frombuffer(plain.encode(), np.uint8), **{n: getattr(track, n) for n in _ARRAYS}
    )
    line.take, line.notes = hashlib.sha256(packed.getvalue()).hexdigest()[:32], "\n".join(track.warnings)
    if line.take not in _takes(line):
        take = _takes(line).add()
        take.name, take.data = line.take, base64.b64encode(packed.getvalue()).decode()


def track(line: Line) -> Track:
    """The line's take, with its edited cues if it has any."""
    take = _take(line.id_data, line.take)
    return motion.with_cues(take, cues(line)) if line.cues else take


def cues(line: Line) -> tuple[Cue, ...]:
    return _edited(line.cues) if line.cues else _take(line.id_data, line.take).cues


def set_cues(line: Line, cues: Sequence[Cue]) -> None:
    line.cues = "" if tuple(cues) == _take(line.id_data, line.take).cues else json.dumps(cues)


def discard_unused(store: Any) -> None:
    used = {line.take for line in store.lines}
    for name in set(store.takes.keys()) - used:
        store.takes.remove(store.takes.find(name))


def _takes(line: Line) -> Any:
    return line.id_data.lipsync.takes


@lru_cache(maxsize=2)
def _edited(text: str) -> tuple[Cue, ...]:
    return tuple(Cue(*cue) for cue in json.loads(text))


_recent: dict[str, Track] = {}  # the cue list asks on every redraw


def _take(scene: Any, name: str) -> Track:
    if name not in _recent:
        with np.load(io.BytesIO(base64.b64decode(scene.lipsync.takes[name].data))) as packed:
            values = json.loads(packed["plain"].tobytes()) | {field: packed[field] for field in _ARRAYS}
        values["cues"] = tuple(Cue(*cue) for cue in values["cues"])
        values["phones"] = tuple(Phone(*phone) for phone in values["phones"])
        _recent.clear()
        _recent[name] = Track(**values | {"warnings": tuple(values["warnings"])})
    return _recent[name]
