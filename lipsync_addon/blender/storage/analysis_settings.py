"""Whom a line listens to and how its transcript is read: language, speaker, turns, channel and so on."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import ExitStack
from functools import lru_cache
from typing import Any

import bpy
from bpy.types import Scene

from ...analysis import AnalysisSettings, Turn, Word
from ...errors import LipSyncError
from ...files import read_text
from .. import paths
from ..transaction import assign
from . import lines
from .schema import Line


def of_line(line: Line, transcript: str | None) -> AnalysisSettings:
    """Raises `LipSyncError` if the scene's pronunciations cannot be read."""
    settings = AnalysisSettings(
        speaker=line.speaker.strip(), channel=line.channel.strip(), turns=turns_of(line)
    )
    if transcript is None:
        return settings
    return settings._replace(
        transcript=transcript,
        language=line.language.strip(),
        pronunciations=_entries_for(*_pronunciations(line.id_data), transcript),
        doubts=_parsed(Word, line.doubts),
    )


def turns_of(line: Line) -> tuple[Turn, ...]:
    return _parsed(Turn, line.turns)


def set_turns(line: Line, turns: Sequence[Turn]) -> None:
    line.turns = json.dumps(turns) if turns else ""


def set_doubts(line: Line, doubts: Sequence[Word]) -> None:
    line.doubts = json.dumps(doubts) if doubts else ""


def sharing(line: Line) -> list[Line]:
    """The lines on the same channel of the same strip, or with the same turns, as its pieces have."""
    source, turns = (line.strip_id, line.channel), line.turns
    return [
        each
        for each in lines.store(line.id_data).lines
        if (each.strip_id, each.channel) == source or (turns and each.turns == turns)
    ]


def share(source: Line, line: Line) -> None:
    """Give a line the turns of another, and its transcript unless it has its own."""
    line.turns, line.turns_sound_hash, line.channel = source.turns, source.turns_sound_hash, source.channel
    if not (line.transcript or line.text or line.text_file):
        for name in ("transcript", "text", "text_file", "language", "doubts"):
            setattr(line, name, getattr(source, name))


def adopt(line: Line, settings: AnalysisSettings, undo: ExitStack) -> None:
    """Store what an analysis was made with, so that the line can be analysed again."""
    line.transcript, line.language = settings.transcript or "", settings.language
    line.speaker, line.channel, line.turns_sound_hash = settings.speaker, settings.channel, ""
    set_turns(line, settings.turns)
    set_doubts(line, settings.doubts)
    store = lines.store(line.id_data)
    if settings.pronunciations and not (store.pronunciations or store.pronunciations_file):
        block = bpy.data.texts.new("Pronunciations")
        undo.callback(bpy.data.texts.remove, block)
        block.from_string(settings.pronunciations)
        assign(store, "pronunciations", block, undo)


@lru_cache(maxsize=64)  # panels ask on every redraw
def _parsed(kind: type[Turn | Word], text: str) -> tuple[Any, ...]:
    return tuple(kind(*each) for each in json.loads(text or "[]"))


def _pronunciations(scene: Scene) -> tuple[str, str]:
    """The name and the text of the scene's list."""
    store = lines.store(scene)
    if store.pronunciations:
        return store.pronunciations.name, store.pronunciations.as_string()
    if not store.pronunciations_file:
        return "", ""
    path = paths.absolute(store.pronunciations_file)
    return path.name, read_text(path, largest_mb=1)


@lru_cache(maxsize=4096)
def _entries_for(name: str, pronunciations: str, transcript: str) -> str:
    """Only these count, so that a new entry does not put every line out of date."""
    if not pronunciations:
        return ""
    from ...speech.transcript import corrections

    try:
        return corrections.used_by(transcript, pronunciations)
    except LipSyncError as error:
        raise LipSyncError(error.notice.about(name)) from None
