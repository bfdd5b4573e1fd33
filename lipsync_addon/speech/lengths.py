"""How long a sound file says that it is, against what it holds. soundfile trusts the one or the other."""

from __future__ import annotations

import mmap
import re
from typing import NamedTuple

_PIPED = 0x7F00_0000  # a program that writes to a pipe gives a size of 0, or one above this
_SLACK = 1024  # bytes that may be padding
_CHUNK_NAME = re.compile(rb"[ -~]{4}")
_MP3_KBPS = {  # by the samples in a frame
    1152: (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
    576: (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
}
_MP3_FRAME = re.compile(rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb][\x10-\xef]")
_MP3_NOTES = re.compile(_MP3_FRAME.pattern + rb".{10,35}(?:Xing|Info)", re.DOTALL)
_OGG_PAGE, _OGG_FIRST_PAGE, _OGG_LAST_FLAG = b"OggS\0", b"OggS\0\2", 4
_MOST_CHUNKS = 100


class Samples(NamedTuple):
    """The chunk that holds the samples of a WAV or an AIFF file."""

    size_at: int
    stated: int  # bytes
    rest: int  # from its start to the end of the file
    is_last: bool  # no chunk or tag starts where it is said to end

    @property
    def is_cut_off(self) -> bool:
        return self.rest + _SLACK < self.stated < _PIPED

    @property
    def runs_on(self) -> bool:
        """As when a recorder was stopped before it could note the length."""
        return self.is_last and self.stated + _SLACK < self.rest


def samples_chunk(view: mmap.mmap) -> Samples | None:
    if view[:4] not in (b"RIFF", b"FORM"):
        return None

    def size(chunk: int) -> int:
        return int.from_bytes(view[chunk + 4 : chunk + 8], "little" if view[:4] == b"RIFF" else "big")

    at = 12
    for _ in range(_MOST_CHUNKS):
        end = at + 8 + size(at)
        if view[at : at + 4] in (b"data", b"SSND"):
            following = end + 1 if view[end : end + 1] == b"\0" and end % 2 else end  # not all writers pad
            is_chunk = _CHUNK_NAME.match(view, following) and following + 8 + size(following) <= len(view)
            has_more = is_chunk or view[end : end + 3] in (b"ID3", b"TAG")
            return Samples(at + 4, size(at), len(view) - at - 8, not has_more)
        at = end + end % 2
    return None


def mp3_frames(view: mmap.mmap, rate: int) -> tuple[int, bool]:
    """The samples in all of them, and whether the file ends within the last."""
    size = 1152 if rate >= 32_000 else 576
    samples, at, is_in_step = 0, 0, False
    while frame := _MP3_FRAME.search(view, at):
        if is_in_step := frame.start() == at:  # any other follows a tag, or is chance within one
            samples += size
        flags = frame[0][2]
        at = frame.start() + size * 125 * _MP3_KBPS[size][flags >> 4] // rate + (flags >> 1 & 1)
    return samples, is_in_step and at > len(view)


def states_mp3_length(view: mmap.mmap) -> bool:
    """Without a first frame that does, soundfile guesses the length from the file's size."""
    return _MP3_NOTES.search(view) is not None


def has_second_ogg_stream(view: mmap.mmap) -> bool:
    return view.find(_OGG_FIRST_PAGE, 4096) >= 0


def lacks_last_ogg_page(view: mmap.mmap) -> bool:
    page = view[view.rfind(_OGG_PAGE) :]
    if len(page) < 27 or not page[5] & _OGG_LAST_FLAG:
        return True
    segments = page[27 : 27 + page[26]]
    return len(page) < 27 + len(segments) + sum(segments)
