"""Reading a sound file in blocks, so that a long take needs little memory."""

from __future__ import annotations

import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile

from ..errors import LipSyncError
from ..track import LONGEST_S

LOWEST_RATE, HIGHEST_RATE, MOST_CHANNELS = 4_000, 768_000, 64
BLOCK_SAMPLES = 1 << 17  # over all channels; small enough for a block's spectra to stay in the cache
LOUDEST = 1e10  # leaves room for float files that hold integer-sized values, and keeps powers finite
HEAD_BYTES = 4096
UNKNOWN_LENGTH = 2**63 - 1
WAY_OUT = "convert it to WAV (ffmpeg -i FILE out.wav), or add it to Blender as a sound strip"

DECODED = ".wav .wave .w64 .rf64 .flac .ogg .oga .opus .mp3 .aif .aiff .aifc .caf .au"
UNDECODED = ".m4a .aac .wma .ac3 .amr .mp4 .m4v .mov .mkv .webm .avi"
SUFFIXES = frozenset(f"{DECODED} {UNDECODED}".split())

# What a file is when its first bytes hold one of these marks, whatever its suffix says.
OTHER_FORMATS = {
    b"ftyp": "MPEG-4 (m4a, mp4 or mov)",
    b"\x1a\x45\xdf\xa3": "Matroska or WebM",
    b"\x30\x26\xb2\x75": "Windows Media",
    b"AVI ": "AVI",
    b"#!AMR": "AMR",
}


class UndecodableSound(LipSyncError):
    """A file that soundfile cannot decode, though Blender or FFmpeg may."""


@contextmanager
def opened(path: Path) -> Iterator[soundfile.SoundFile]:
    """The sound at `path`. Raises `LipSyncError` if it is unreadable or past a limit."""
    try:
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
            if not head:
                raise LipSyncError(f"{path}: the file is empty")
            if path.suffix.lower() == ".raw":
                raise LipSyncError(f"{path}: raw samples do not say their rate; save the sound as WAV")
            with soundfile.SoundFile(_with_length(file, head) or path) as sound:
                _check_limits(path, sound)
                yield sound
    except OSError as error:
        raise LipSyncError(f"{path}: cannot be read ({error.strerror})") from error
    except soundfile.LibsndfileError as error:
        raise _undecodable(path, head[:16]) from error


def blocks(sound: soundfile.SoundFile) -> Iterator[np.ndarray]:
    """Finite samples, as channels x time."""
    while len(block := sound.read(BLOCK_SAMPLES // sound.channels, "float32", always_2d=True)):
        if not -LOUDEST < block.min() <= block.max() < LOUDEST:
            block[~(np.abs(block) < LOUDEST)] = 0
        yield block.T


def _with_length(file: BinaryIO, head: bytes) -> mmap.mmap | None:
    """A mended view of a WAV whose writer could not go back to fill in its length, and left 0 there."""
    if not head.startswith(b"RIFF") or (at := head.find(b"data\0\0\0\0")) < 0:
        return None
    view = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    for field in (4, at + 4):  # each holds the length of all that follows it
        view[field : field + 4] = min(len(view) - field - 4, 2**32 - 1).to_bytes(4, "little")
    return view


def _check_limits(path: Path, sound: soundfile.SoundFile) -> None:
    if not LOWEST_RATE <= sound.samplerate <= HIGHEST_RATE:
        raise LipSyncError(
            f"{path}: its sample rate is {sound.samplerate} Hz, not within {LOWEST_RATE} to {HIGHEST_RATE}"
        )
    if sound.channels > MOST_CHANNELS:
        raise LipSyncError(f"{path}: it has {sound.channels} channels; the limit is {MOST_CHANNELS}")
    if sound.frames == UNKNOWN_LENGTH:
        raise UndecodableSound(f"{path}: this {sound.format} file does not say its length; {WAY_OUT}")
    if sound.frames > LONGEST_S * sound.samplerate:
        raise LipSyncError(
            f"{path}: the sound is longer than the limit of {LONGEST_S // 3600} hours; split it"
        )


def _undecodable(path: Path, head: bytes) -> UndecodableSound:
    kind = next((name for mark, name in OTHER_FORMATS.items() if mark in head), None)
    if not kind and path.suffix.lower() not in UNDECODED.split():
        return UndecodableSound(f"{path}: not a sound file, or one that is damaged or cut off")
    return UndecodableSound(
        f"{path}: {kind or path.suffix[1:].upper()} sound cannot be decoded here; {WAY_OUT}"
    )
