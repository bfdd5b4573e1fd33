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

from ... import edited_cues, motion
from ...analysis import Analysis, Cue, Phone, Turn, Word
from ...dialog import retiming
from ...directions import Direction
from ...edited_cues import EditedCue
from ...notices import Notice
from ...rigs.captured import with_capture
from ...track import Track
from . import captures
from .schema import Line

_RECORDS = {"phones": Phone, "words": Word, "cues": Cue, "turns": Turn, "directions": Direction}
_TRACKS_KEPT, _SCRIPTS_KEPT = 8, 4096

_recent: dict[str, Track] = {}  # by hash; the cue list asks on every redraw
_scripts: dict[str, tuple[tuple[Word, ...], tuple[Direction, ...]]] = {}


def keep(line: Line, analysis: Analysis) -> None:
    """Make an analysis the line's."""
    packed = _packed(analysis)
    line.analysis = hashlib.sha256(packed).hexdigest()[:32]
    line.analyser_version, line.quality = analysis.analyser_version, analysis.quality
    if line.analysis not in _stored(line):
        stored = _stored(line).add()
        stored.name, stored.data = line.analysis, base64.b64encode(packed).decode()


def as_heard(line: Line, earlier: str = "") -> Analysis:
    """Without its retimed words. `earlier` names one that the line had when this job began."""
    return _unpacked(base64.b64decode(_stored(line)[earlier or line.analysis].data))


def analysis(line: Line) -> Analysis:
    return motion.analysis_of(_unedited_track(line))


def track(line: Line) -> Track:
    """What today's motion makes of the line's analysis, with its edited cues if it has any."""
    edited = motion.with_cues(_unedited_track(line), cues(line)) if line.cues else _unedited_track(line)
    return with_capture(edited, captures.of_line(line)) if line.capture else edited


def tags(line: Line) -> tuple[Direction, ...]:
    """The directions in its transcript."""
    return _script(line)[1]


def words(line: Line) -> tuple[Word, ...]:
    """As they were heard, before any was retimed."""
    return _script(line)[0]


def spoken_text(line: Line) -> str:
    return " ".join(word.text for word in words(line))


def identity(line: Line) -> tuple[str, ...]:
    """Lines that agree in this have the same `track`."""
    return line.analysis, line.cues, line.word_starts, captures.identity(line)


def cues(line: Line) -> tuple[EditedCue, ...]:
    return _edited_cues(line.cues) if line.cues else _unedited_track(line).cues


def cue_edits(line: Line) -> list[EditedCue]:
    return sorted(set(cues(line)) - set(_unedited_track(line).cues)) if line.cues else []


def set_cues(line: Line, cues: Sequence[EditedCue]) -> None:
    line.cues = "" if tuple(cues) == _unedited_track(line).cues else json.dumps(cues)


def word_starts(line: Line) -> list[retiming.WordStart]:
    return [retiming.WordStart(*edit) for edit in json.loads(line.word_starts or "[]")]


def set_word_starts(line: Line, edits: Sequence[retiming.WordStart]) -> None:
    line.word_starts = json.dumps(edits) if edits else ""


def discard_unused(store: Any) -> None:
    for name in set(store.analyses.keys()) - {line.analysis for line in store.lines}:
        store.analyses.remove(store.analyses.find(name))


def _stored(line: Line) -> Any:
    return line.id_data.lipsync.analyses  # type: ignore[attr-defined]


def _script(line: Line) -> tuple[tuple[Word, ...], tuple[Direction, ...]]:
    """Kept apart from the tracks, since every line of a scene is asked for it on each bake."""
    if not line.analysis:
        return (), ()
    if line.analysis not in _scripts:
        if len(_scripts) >= _SCRIPTS_KEPT:
            del _scripts[next(iter(_scripts))]
        stored = as_heard(line)
        _scripts[line.analysis] = stored.words, stored.directions
    return _scripts[line.analysis]


@lru_cache(maxsize=2)
def _edited_cues(text: str) -> tuple[EditedCue, ...]:
    return tuple(edited_cues.of_fields(*cue) for cue in json.loads(text))


def _unedited_track(line: Line) -> Track:
    """With its retimed words, but without its edited cues."""
    key = line.analysis + line.word_starts
    if key not in _recent:
        if len(_recent) >= _TRACKS_KEPT:
            del _recent[next(iter(_recent))]
        _recent[key] = motion.from_analysis(retiming.edited(as_heard(line), word_starts(line)))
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
    plain |= {name: tuple(kind(*item) for item in plain.get(name, ())) for name, kind in _RECORDS.items()}
    plain["doubtful"] = tuple(plain.get("doubtful", ()))
    plain["warnings"] = tuple(map(Notice.from_json, plain["warnings"]))
    return Analysis(signals=signals, **plain)
