"""Lip Sync: speech to mouth animation. Importing this package needs no Blender.

Each function imports what it needs when called, so that Blender and the command line start quickly.
"""

from __future__ import annotations

from collections.abc import Callable
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import LipSyncError

if TYPE_CHECKING:
    from .track import Track

__all__ = ["LipSyncError", "analyze", "read", "register", "unregister", "write"]


def analyze(
    sound: str | PathLike[str],
    dialog: str | None = None,
    *,
    quality: str | None = None,
    language: str | None = None,
    channel: int | str | None = None,
    speaker: str | None = None,
    pronunciations: str | None = None,
    transcribe: bool = False,
    transcriber: str | PathLike[str] | None = None,
    speakers: int | str | None = None,
    progress: Callable[[float], object] | None = None,
) -> Track:
    """Work out the mouth for a sound file. Raises `LipSyncError` if it cannot be read.

    `dialog` is what is spoken, if known: plain text, or the content of an .srt, .vtt or .TextGrid file.
    `language` is its code, such as "es"; `speaker` is the one of its speakers whose lines count; and
    `pronunciations` has lines such as "Siobhan = shivawn". `channel` is "left", "right" or a number from 1.
    `quality` is "best" or "fast"; by default, the best that is installed.
    `transcribe` writes the words down if there is no `dialog`, with the `transcriber` "tiny", "base" or
    "small", or that of a folder. `speakers` tells so many voices apart, and "auto" finds their number.
    `progress` is called with the share done, 0 to 1.
    """
    from . import pipeline, steps
    from .analysis import AnalysisSettings

    settings = AnalysisSettings(
        transcript=dialog,
        language=language or "",
        speaker=speaker or "",
        channel="" if channel is None else str(channel),
        pronunciations=pronunciations or "",
        quality=quality,
        transcribe=transcribe,
        transcriber=fspath(transcriber or ""),
        speakers=speakers,
    )
    return steps.finish(pipeline.track(Path(sound), settings), progress)


def read(path: str | PathLike[str]) -> Track:
    """Read an .adxlip, Rhubarb, TextGrid or Papagayo file. Raises `LipSyncError` if it is not one."""
    from . import formats

    return formats.read(Path(path))


def write(track: Track, path: str | PathLike[str]) -> None:
    """Write a track in the format that the suffix names. Raises `LipSyncError` if it cannot."""
    from . import formats

    formats.write(track, Path(path))


def glTF2ExportUserExtension() -> object:
    """Blender's glTF exporter calls this, by this name."""
    from .blender.gltf_export import BodyClipsAlone

    return BodyClipsAlone()


def register() -> None:
    """Add the panels and operators to Blender."""
    from .blender import command, registration

    registration.register()
    command.register()


def unregister() -> None:
    """Take away all that `register` added."""
    from .blender import command, registration

    command.unregister()
    registration.unregister()
