"""Analyses kept in the .blend file, so that only a new sound needs a new one."""

from __future__ import annotations

import base64
import hashlib
import io
import json
from collections.abc import Sequence
from dataclasses import fields
from functools import lru_cache
from typing import Any

import numpy as np

from ... import motion
from ...analysis import Analysis, Cue, Phone, Word
from ...dialog import retiming
from ...directions import Direction
from ...notices import Notice
from ...track import Track
from .schema import Line

_TIMED = {"phones": Phone, "words": Word, "cues": Cue}
_TRACKS_KEPT = 4

_recent: dict[str, Track] = {}  # by hash; the cue list asks on every redraw


def keep(line: Line, analysis: Analysis) -> None:
    """Make an analysis the line's."""
    packed = _packed(analysis)
    line.analysis = hashlib.sha256(packed).hexdigest()[:32]
    line.analyser_version, line.quality = analysis.analyser_version, analysis.quality
    if line.analysis not in _stored(line):
        stored = _stored(line).add()
        stored.name, stored.data = line.analysis, base64.b64encode(packed).decode()


def analysis(line: Line) -> Analysis:
    return motion.analysis_of(_unedited_track(line))


def track(line: Line) -> Track:
    """What today's motion makes of the line's analysis, with its edited cues if it has any."""
    return motion.with_cues(_unedited_track(line), cues(line)) if line.cues else _unedited_track(line)


def identity(line: Line) -> tuple[str, ...]:
    """Lines that agree in this have the same `track`."""
    return line.analysis, line.cues, line.word_starts


def cues(line: Line) -> tuple[Cue, ...]:
    return _edited_cues(line.cues) if line.cues else _unedited_track(line).cues


def cue_edits(line: Line) -> list[Cue]:
    return sorted(set(cues(line)) - set(_unedited_track(line).cues)) if line.cues else []


def set_cues(line: Line, cues: Sequence[Cue]) -> None:
    line.cues = "" if tuple(cues) == _unedited_track(line).cues else json.dumps(cues)


def word_starts(line: Line) -> list[retiming.WordStart]:
    return [retiming.WordStart(*edit) for edit in json.loads(line.word_starts or "[]")]


def set_word_starts(line: Line, edits: Sequence[retiming.WordStart]) -> None:
    line.word_starts = json.dumps(edits) if edits else ""


def discard_unused(store: Any) -> None:
    for name in set(store.analyses.keys()) - {line.analysis for line in store.lines}:
        store.analyses.remove(store.analyses.find(name))


def _stored(line: Line) -> Any:
    return line.id_data.lipsync.analyses


@lru_cache(maxsize=2)
def _edited_cues(text: str) -> tuple[Cue, ...]:
    return tuple(Cue(*cue) for cue in json.loads(text))


def _unedited_track(line: Line) -> Track:
    """With its retimed words, but without its edited cues."""
    key = line.analysis + line.word_starts
    if key not in _recent:
        if len(_recent) >= _TRACKS_KEPT:
            del _recent[next(iter(_recent))]
        packed = base64.b64decode(_stored(line)[line.analysis].data)
        _recent[key] = motion.from_analysis(retiming.edited(_unpacked(packed), word_starts(line)))
    return _recent[key]


def _packed(analysis: Analysis) -> bytes:
    """An .npz of the signals, with all else as JSON under the name `fields`."""
    plain = {field.name: getattr(analysis, field.name) for field in fields(Analysis)}
    signals = plain.pop("signals")
    plain["warnings"] = [warning.to_json() for warning in analysis.warnings]
    packed, text = io.BytesIO(), json.dumps(plain, default=lambda number: number.item())
    np.savez_compressed(packed, fields=np.frombuffer(text.encode(), np.uint8), **signals)
    return packed.getvalue()


def _unpacked(packed: bytes) -> Analysis:
    with np.load(io.BytesIO(packed)) as arrays:
        signals = dict(arrays)
    plain = json.loads(signals.pop("fields").tobytes())
    plain |= {name: tuple(kind(*item) for item in plain[name]) for name, kind in _TIMED.items()}
    plain["directions"] = tuple(Direction(*each) for each in plain.get("directions", ()))
    plain["doubtful"] = tuple(plain.get("doubtful", ()))
    plain["warnings"] = tuple(map(Notice.from_json, plain["warnings"]))
    return Analysis(signals=signals, **plain)
