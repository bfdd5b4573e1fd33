"""WebVTT subtitles."""

from __future__ import annotations

import html
from collections.abc import Iterator

from ..dialog.subtitles import voice_tag
from ..track import Track
from . import subtitles
from .options import FileOptions


def encode(track: Track, options: FileOptions) -> Iterator[bytes]:
    cues = (
        f"\n{timing}\n{voice_tag(phrase.speaker)}{html.escape(phrase.text, quote=False)}\n"
        for timing, phrase in subtitles.cues(track, ".")
    )
    return iter([("WEBVTT\n" + "".join(cues)).encode()])
