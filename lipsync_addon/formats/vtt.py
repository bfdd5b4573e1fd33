"""WebVTT subtitles."""

from __future__ import annotations

import html
from collections.abc import Iterator

from ..track import Track
from . import subtitles
from .options import FileOptions


def encode(track: Track, options: FileOptions) -> Iterator[bytes]:
    cues = (f"\n{timing}\n{html.escape(text, quote=False)}\n" for timing, text in subtitles.cues(track, "."))
    return iter([("WEBVTT\n" + "".join(cues)).encode()])
