"""SubRip subtitles."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..track import Track
from . import subtitles
from .options import FileOptions

# The format has no escapes. An invisible word joiner keeps players from taking text for a tag or a time.
_MARKUP = re.compile(r"<(?=[/a-zA-Z])|\{(?=\\|\w:)|--(?=>)|\\(?=[Nnh])|&(?=#?\w+;)")


def encode(track: Track, options: FileOptions) -> Iterator[bytes]:
    cues = [
        (timing, _MARKUP.sub("\\g<0>\u2060", phrase.text)) for timing, phrase in subtitles.cues(track, ",")
    ]
    return (f"{number}\n{timing}\n{text}\n\n".encode() for number, (timing, text) in enumerate(cues, 1))
