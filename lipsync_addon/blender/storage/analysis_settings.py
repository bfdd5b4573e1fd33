"""Whom a line listens to and how its transcript is read: language, speaker, channel and pronunciations."""

from __future__ import annotations

from contextlib import ExitStack
from functools import lru_cache

import bpy
from bpy.types import Scene

from ...analysis import AnalysisSettings
from ...errors import LipSyncError
from ...files import read_text
from .. import paths
from ..transaction import assign
from . import lines
from .schema import Line


def of_line(line: Line, transcript: str | None) -> AnalysisSettings:
    """Raises `LipSyncError` if the scene's pronunciations cannot be read."""
    if transcript is None:
        return AnalysisSettings(speaker=line.speaker.strip(), channel=line.channel.strip())
    entries = _entries_for(*_pronunciations(line.id_data), transcript)
    return AnalysisSettings(
        transcript, line.language.strip(), line.speaker.strip(), line.channel.strip(), entries
    )


def adopt(line: Line, settings: AnalysisSettings, undo: ExitStack) -> None:
    """Store what an analysis was made with, so that the line can be analysed again."""
    line.transcript, line.language = settings.transcript or "", settings.language
    line.speaker, line.channel = settings.speaker, settings.channel
    store = lines.store(line.id_data)
    if settings.pronunciations and not (store.pronunciations or store.pronunciations_file):
        block = bpy.data.texts.new("Pronunciations")
        undo.callback(bpy.data.texts.remove, block)
        block.from_string(settings.pronunciations)
        assign(store, "pronunciations", block, undo)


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
