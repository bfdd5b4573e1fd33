"""What SubRip and WebVTT share. Both are written only: as a transcript, `dialog.subtitles` reads them."""

from __future__ import annotations

from collections.abc import Iterator

from ..dialog.phrases import phrases
from ..errors import refusal
from ..notices import Notice, quoted
from ..track import Track
from . import timed_words

_NO_TEXT = Notice("no-transcript", "the line has no transcript")


def cues(track: Track, decimal_mark: str) -> Iterator[tuple[str, str]]:
    """The timing line and the text of each subtitle. Raises `LipSyncError` if the track has no words."""
    if not track.words:
        reasons = [warning for warning in track.warnings if quoted(warning).code == "text-unused"]
        raise refusal("no-words", "there are no words for subtitles: {cause}", cause=(*reasons, _NO_TEXT)[0])
    for start, end, text in phrases(timed_words.printable(track.words), track.duration):
        yield f"{_clock(start, decimal_mark)} --> {_clock(end, decimal_mark)}", text


def _clock(time: float, decimal_mark: str) -> str:
    seconds, milliseconds = divmod(round(time * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{decimal_mark}{milliseconds:03}"
