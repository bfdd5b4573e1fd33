"""From an input file to a `Track`."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

from . import motion
from .speech.hearing import hear
from .track import Track


def analysis(sound: Path, dialog: str | None = None) -> Generator[float, None, Track]:
    """Analyse a sound in short slices, yielding the share done, so that a window can stay alive."""
    heard = yield from hear(sound, dialog)
    track = motion.from_phones(heard.phones, heard.loudness, heard.duration)
    return replace(track, sound_file=sound.name, confidence=heard.confidence, warnings=heard.warnings)
