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
from .track import Track

__all__ = ["Decoder", "Source", "analysis", "track"]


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


def track(
    path: Path, settings: AnalysisSettings, decode: Decoder | None = None
) -> Generator[float, None, Track]:
    """The motion of the `analysis`, with the settings that would give it again."""
    result = yield from analysis(path, settings, decode=decode)
    return replace(motion.from_analysis(result), settings=settings)
