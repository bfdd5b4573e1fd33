"""From an audio file to an `Analysis` or a `Track`.

Each function works in short slices and yields the share done, so that a window can stay alive.
"""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import replace
from pathlib import Path
from typing import TypedDict, Unpack

from . import motion
from .analysis import Analysis, AnalysisSettings
from .speech import passes
from .speech.recording import Decoder, Recording, Unpacker
from .steps import finish
from .track import Track

__all__ = ["Decoder", "Source", "analysis", "track", "transcribed"]


class Source(TypedDict, total=False):
    """How to get at audio that is not a plain file. See `Recording`."""

    decode: Decoder | None
    unpack: Unpacker | None
    content_hash: str


def analysis(
    path: Path, settings: AnalysisSettings, **source: Unpack[Source]
) -> Generator[float, None, Analysis]:
    """Raises `LipSyncError` if the audio cannot be read, or a setting is wrong."""
    with Recording(path, settings.channel, **source) as recording:
        return (yield from passes.analysis(recording, settings))


def transcribed(
    path: Path, settings: AnalysisSettings, **source: Unpack[Source]
) -> Generator[float, None, AnalysisSettings]:
    """If the settings ask to transcribe, they get the words as their transcript."""
    with Recording(path, settings.channel, **source) as recording:
        return (yield from passes.transcribed(recording, settings))


def track(
    path: Path, settings: AnalysisSettings, decode: Decoder | None = None
) -> Generator[float, None, Track]:
    """The motion of the `analysis`. Its settings hold the words and turns found, for a scene to keep."""
    result = yield from analysis(path, settings, decode=decode)
    settings = finish(transcribed(path, settings, decode=decode))  # from the cache
    if settings.speakers is not None:
        settings = settings._replace(speakers=None, turns=result.turns)
    return replace(motion.from_analysis(result), settings=settings)
