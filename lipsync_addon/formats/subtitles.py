"""What SubRip and WebVTT share. Both are written only: as a transcript, `dialog.subtitles` reads them."""

from __future__ import annotations

from collections.abc import Iterator

from ..dialog.phrases import Phrase, phrases
from ..dialog.subtitles import timing_line
from ..errors import refusal
from ..notices import Notice, quoted
from ..track import Track
from . import timed_words

_NO_TEXT = Notice("no-transcript", "the line has no transcript")


def cues(track: Track, decimal_mark: str) -> Iterator[tuple[str, Phrase]]:
    """The timing line and the phrase of each subtitle. Raises `LipSyncError` if the track has no words."""
    if not track.words:
        reasons = [warning for warning in track.warnings if quoted(warning).code == "text-unused"]
        raise refusal("no-words", "there are no words for subtitles: {cause}", cause=(*reasons, _NO_TEXT)[0])
    for phrase in phrases(timed_words.printable(track.words), track.duration, track.turns):
        yield timing_line(phrase.start, phrase.end, decimal_mark), phrase
