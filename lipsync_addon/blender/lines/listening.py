"""Giving a line the take of its strip's sound and its transcript."""

from __future__ import annotations

import zlib
from collections.abc import Generator
from pathlib import Path

import bpy

from ...errors import LipSyncError
from ...files import read_text
from ..messages import refusal, say, translated
from ..sequencer import sounds
from ..sequencer.strips import Strip
from . import store, takes
from .properties import Line


def listen(line: Line, strip: Strip) -> Generator[float, None, list[str]]:
    """Analyse the sound, unless that has been done for this line or another. Returns warnings."""
    if not strip.sound:
        raise refusal("The strip {} has no sound. Choose one in its Source panel", strip.name)
    dialog, path = transcript(line), sounds.path_of(strip.sound)
    prints = sounds.fingerprint(strip.sound), _text_print(dialog)
    if not prints[0]:
        if line.take and (line.sound_name, line.text_print) == (path.name, prints[1]):
            return [say("{} is missing, so its stored analysis was used", path)]
        raise refusal("{}: the sound is missing. Use File > External Data > Find Missing Files", path)
    for other in (line, *store.of(line.id_data).lines):
        if other.take and (other.sound_print, other.text_print) == prints:
            for name in store.ANALYSIS:
                setattr(line, name, getattr(other, name))
            break
    else:
        takes.keep(line, (yield from sounds.analysis(strip.sound, dialog)))
    note_source(line, strip)
    return [f"{strip.name}: {translated(note)}" for note in line.notes.splitlines()]


def note_source(line: Line, strip: Strip) -> None:
    """Record that the line's take was made from the strip's sound and the line's transcript."""
    line.sound_name, line.sound_print = sounds.path_of(strip.sound).name, sounds.fingerprint(strip.sound)
    line.text_print = _text_print(transcript(line))


def has_new_sound(line: Line, strip: Strip) -> bool:
    if not strip.sound:
        return True
    found = sounds.fingerprint(strip.sound)
    return found != line.sound_print if found else sounds.path_of(strip.sound).name != line.sound_name


def has_new_transcript(line: Line) -> bool:
    try:
        return _text_print(transcript(line)) != line.text_print
    except LipSyncError:
        return True


def transcript(line: Line) -> str | None:
    if line.text:
        return line.text.as_string()
    return read_text(Path(bpy.path.abspath(line.text_file))) if line.text_file else None


def _text_print(dialog: str | None) -> str:
    return "" if dialog is None else f"{zlib.crc32(dialog.encode()):x}"
