"""From a sound file to a `Track`."""

from __future__ import annotations

from collections.abc import Generator
from pathlib import Path

from . import motion
from .dialog import Dialog
from .speech.hearing import hear
from .track import Track


def analysis(
    sound: Path,
    dialog: Dialog | str | None = None,
    *,
    quality: str | None = None,
    channel: int | str | None = None,
) -> Generator[float, None, Track]:
    """Analyse a sound in short slices, yielding the share done, so that a window can stay alive."""
    return motion.from_analysis((yield from hear(sound, dialog, quality=quality, channel=channel)))
