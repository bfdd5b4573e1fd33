"""Reading a sound file in blocks, so that a long take needs little memory."""

from __future__ import annotations

import mmap
import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from .. import files
from ..errors import LipSyncError, refusal
from ..notices import Notice
from ..track import LONGEST_S
from . import lengths

if TYPE_CHECKING:
    import soundfile

LOWEST_RATE, HIGHEST_RATE, MOST_CHANNELS = 4_000, 768_000, 64
BLOCK_SAMPLES = 1 << 17  # over all channels; small enough for a block's spectra to stay in the cache
LOUDEST = 1e10  # leaves room for float files that hold integer-sized values, and keeps powers finite
SIDES = ("left", "right")
HEAD_BYTES = 4096
UNKNOWN_LENGTH = 2**63 - 1
WAY_OUT = Notice(
    "convert-to-wav", "convert it to WAV (ffmpeg -i FILE out.wav), or add it to Blender as a sound strip"
)

DECODED = ".wav .wave .w64 .rf64 .flac .ogg .oga .opus .mp3 .aif .aiff .aifc .caf .au"
UNDECODED = ".m4a .aac .wma .ac3 .amr .mp4 .m4v .mov .mkv .webm .avi"
SUFFIXES = frozenset(f"{DECODED} {UNDECODED}".split())

# What a file is when it starts with one of these patterns, whatever its suffix says.
OTHER_FORMATS = {
    rb"....ftyp": "MPEG-4 (m4a, mp4 or mov)",
    rb"\xff[\xf1\xf9]": "AAC",
    rb"\x1a\x45\xdf\xa3": "Matroska or WebM",
    rb"\x30\x26\xb2\x75": "Windows Media",
    rb"OggS.{25}FLAC": "Ogg FLAC",
    rb"RIFF....AVI ": "AVI",
    rb"#!AMR": "AMR",
}


class UndecodableSound(LipSyncError):
    """A file that soundfile cannot decode, though Blender or FFmpeg may."""


@contextmanager
def opened(path: Path) -> Iterator[soundfile.SoundFile]:
    """The sound at `path`. Raises `LipSyncError` if it is unreadable or past a limit."""
    import soundfile  # late, because Windows cannot remove an extension whose libraries are loaded

    try:
        with path.open("rb") as file:
            if not file.seekable():
                raise refusal(
                    "sound-from-pipe",
                    "{path}: audio cannot be read from a pipe; save it as a file",
                    path=path,
                )
            head = file.read(HEAD_BYTES)
            if not head:
                raise files.empty(path)
            if path.suffix.lower() == ".raw":
                raise refusal("sound-raw", "{path}: raw audio has no sample rate; save it as WAV", path=path)
            for start, kind in OTHER_FORMATS.items():  # first, or under the name .mp3 it is decoded as noise
                if re.match(start, head, re.DOTALL):
                    raise _undecodable(path, kind)
            name = str(path) if os.name == "nt" else os.fsencode(path)  # soundfile fails on one not in UTF-8
            with _with_length(file) as fixed, soundfile.SoundFile(fixed or name) as sound:
                _check_limits(path, sound)
                if sound.frames == UNKNOWN_LENGTH or _is_longer(file, sound):
                    raise UndecodableSound(
                        Notice(
                            "sound-no-length",
                            "{path}: this {kind} file does not store its length; {way_out}",
                            path=path,
                            kind=sound.format,
                            way_out=WAY_OUT,
                        )
                    )
                yield sound
    except OSError as error:
        raise files.unreadable(path, error) from error
    except soundfile.LibsndfileError as error:
        if path.suffix.lower() in UNDECODED.split():
            raise _undecodable(path, path.suffix[1:].upper()) from error
        raise UndecodableSound(
            Notice("sound-damaged", "{path}: not an audio file, or one that is damaged or cut off", path=path)
        ) from error


def channel_number(channel: int | str) -> int:
    """Counted from 1. Raises `LipSyncError` unless it is such a number, "left" or "right"."""
    text = str(channel).strip().lower()
    if text in SIDES:
        return SIDES.index(text) + 1
    if text.isdecimal() and len(text) < 4 and int(text) >= 1:
        return int(text)
    raise refusal(
        "channel-unknown", "the channel must be left, right or a number from 1, not {channel}", channel=text
    )


def chosen_channels(path: Path, sound: soundfile.SoundFile, channel: int | str | None) -> range:
    """The indices of one channel, or of all. Raises `LipSyncError` if the sound lacks it."""
    if channel is None:
        return range(sound.channels)
    if (number := channel_number(channel)) > sound.channels:
        raise refusal(
            "channel-missing",
            "{path}: there is no channel {channel}, as it has only {count}",
            path=path,
            channel=number,
            count=sound.channels,
        )
    return range(number - 1, number)


def blocks(sound: soundfile.SoundFile, channels: range | None = None) -> Iterator[np.ndarray]:
    """Finite samples, as channels x time: all channels, or the `chosen_channels`."""
    kind = "int16" if sound.subtype == "PCM_16" else "float32"  # numpy converts faster than libsndfile
    while len(block := sound.read(BLOCK_SAMPLES // sound.channels, kind, always_2d=True)):
        if kind == "int16":
            block = np.multiply(block, 2**-15, dtype=np.float32)
        elif not -LOUDEST < block.min() <= block.max() < LOUDEST:
            block[~(np.abs(block) < LOUDEST)] = 0
        yield block.T if channels is None else block.T[channels.start : channels.stop]


def faults_of_length(path: Path, seconds_read: float) -> tuple[Notice, ...]:
    """A warning if a sound that has been read is cut off, or was longer than it said."""
    with opened(path) as sound, path.open("rb") as file, _view(file) as view:
        samples = lengths.samples_chunk(view)
        if samples and samples.stated and _is_mendable(view, samples):
            return (
                Notice(
                    "sound-runs-on",
                    "the file holds more audio than its header says. All of it was analysed, but other "
                    "programs may stop early; export it again",
                ),
            )
        if sound.format == "MP3":
            held, ends_early = lengths.mp3_frames(view, sound.samplerate)
            is_short = held + sound.samplerate // 10 < sound.frames
            is_cut_off = ends_early or (is_short and lengths.states_mp3_length(view))
        elif sound.format == "OGG":
            is_cut_off = lengths.lacks_last_ogg_page(view)
        else:
            is_cut_off = (
                samples.is_cut_off if samples else seconds_read + 0.1 < sound.frames / sound.samplerate
            )
    cut_off = Notice(
        "sound-cut-off",
        "the file is cut off after {seconds:.1f} s. Copy or export it again",
        seconds=seconds_read,
    )
    return (cut_off,) if is_cut_off else ()


def _view(file: BinaryIO) -> mmap.mmap:
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _is_mendable(view: mmap.mmap, samples: lengths.Samples) -> bool:
    return view[:4] == b"RIFF" and (samples.runs_on or not samples.stated)


def _with_length(file: BinaryIO) -> AbstractContextManager[mmap.mmap | None]:
    """A fixed view of a WAV whose writer could not go back to fill in its length."""
    with _view(file) as view:
        samples = lengths.samples_chunk(view)
        if not (samples and _is_mendable(view, samples)):
            return nullcontext()
    view = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    for field in (4, samples.size_at):  # each holds the length of all that follows it
        view[field : field + 4] = min(len(view) - field - 4, 2**32 - 1).to_bytes(4, "little")
    return view


def _check_limits(path: Path, sound: soundfile.SoundFile) -> None:
    if not LOWEST_RATE <= sound.samplerate <= HIGHEST_RATE:
        raise refusal(
            "sound-rate",
            "{path}: its sample rate is {rate} Hz, not within {lowest} to {highest}",
            path=path,
            rate=sound.samplerate,
            lowest=LOWEST_RATE,
            highest=HIGHEST_RATE,
        )
    if sound.channels > MOST_CHANNELS:
        raise refusal(
            "sound-channels",
            "{path}: it has {count} channels; the limit is {limit}",
            path=path,
            count=sound.channels,
            limit=MOST_CHANNELS,
        )
    if LONGEST_S * sound.samplerate < sound.frames < UNKNOWN_LENGTH:
        raise refusal(
            "sound-too-long",
            "{path}: the audio is longer than the limit of {hours} hours. Split it",
            path=path,
            hours=LONGEST_S // 3600,
        )


def _is_longer(file: BinaryIO, sound: soundfile.SoundFile) -> bool:
    """Whether soundfile would stop early with no error, as in joined files or a VBR MP3 written to a pipe."""
    if sound.format not in ("MP3", "OGG"):
        return False
    with _view(file) as view:
        if sound.format == "OGG":
            return lengths.has_second_ogg_stream(view)
        return lengths.mp3_frames(view, sound.samplerate)[0] > sound.frames + sound.samplerate // 2


def _undecodable(path: Path, kind: str) -> UndecodableSound:
    return UndecodableSound(
        Notice(
            "sound-undecodable",
            "{path}: {kind} audio cannot be decoded here; {way_out}",
            path=path,
            kind=kind,
            way_out=WAY_OUT,
        )
    )
