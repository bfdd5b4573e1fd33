"""One channel of one audio file, and what the models have made of it."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Generator, Hashable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from .. import files
from ..errors import LipSyncError
from ..notices import Notice
from . import cache, kernels, sound
from .spectrum import Bank, Spectrum

Decoder = Callable[[Path, Path], object]  # writes the audio of the first file as the second, a WAV file
Unpacker = Callable[[Path], object]  # writes the file that is packed in a scene
Reducer = Callable[[np.ndarray], tuple[np.ndarray, ...]]  # frames x band powers, to what is kept of them
Result = TypeVar("Result", bound=cache.Sized)

HASHED_BYTES = 1 << 22  # in one slice


class Spectrogram(NamedTuple):
    arrays: tuple[np.ndarray, ...]  # those of the `Reducer`, with 100 frames a second
    duration: float
    channels: int  # how many were mixed
    warnings: tuple[Notice, ...]


class Recording:
    """A context in which errors name `path`, even if they are about a temporary copy.

    Nothing is unpacked or decoded until a model needs it. `decode` is for what soundfile cannot read, such
    as m4a and video. `content_hash` spares reading the file, if the caller knows it.
    """

    def __init__(
        self,
        path: Path,
        channel: str = "",
        decode: Decoder | None = None,
        unpack: Unpacker | None = None,
        content_hash: str = "",
    ) -> None:
        self.path = path
        self._channel = sound.channel_number(channel) if channel else None
        self._decode, self._unpack, self._content_hash = decode, unpack, content_hash
        self._readable = path
        self._copies: list[Path] = []
        self._cleanup = ExitStack()

    def __enter__(self) -> Recording:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._cleanup.close()
        if isinstance(error, LipSyncError) and error.notice.values.get("path") in self._copies:
            raise LipSyncError(error.notice.with_values(path=self.path)) from error

    def once(
        self, key: Hashable, work: Callable[[], Generator[float, None, Result]]
    ) -> Generator[float, None, Result]:
        """The result of `work`, unless the cache has one under `key` for this content and channel."""
        self._content_hash = self._content_hash or (yield from self._hashed())
        identity = (self._content_hash, self._channel)
        if (result := cache.get(identity, key)) is None:
            cache.put(identity, key, result := (yield from work()))
        return result

    def read(self, bank: Bank, reduce: Reducer) -> Generator[float, None, Spectrogram]:
        """The power in each band of `bank`, put through `reduce` block by block to save memory."""
        if self._unpack:
            self._readable = self._temporary(f"packed{self.path.suffix}")
            self._unpack(self._readable)
            self._unpack = None
        try:
            return (yield from self._read(bank, reduce))
        except sound.UndecodableSound:
            if not self._decode:
                raise
        encoded, self._readable = self._readable, self._temporary("decoded.wav")
        self._decode(encoded, self._readable)
        self._decode = None
        return (yield from self._read(bank, reduce))

    def _read(self, bank: Bank, reduce: Reducer) -> Generator[float, None, Spectrogram]:
        kernels.use_cores(1)
        blocks = []
        with sound.opened(self._readable) as file:
            channels = sound.chosen_channels(self._readable, file, self._channel)
            spectrum = Spectrum(file.samplerate, len(channels), bank)
            for samples in sound.blocks(file, channels):
                spectrum.add(samples)
                blocks.append(reduce(spectrum.frames()))
                yield min(1, spectrum.samples_seen / file.frames)
        blocks.append(reduce(spectrum.finish()))
        duration = spectrum.samples_seen / spectrum.rate
        arrays = tuple(np.concatenate(pieces) for pieces in zip(*blocks, strict=True))
        return Spectrogram(arrays, duration, len(channels), sound.faults_of_length(self._readable, duration))

    def _hashed(self) -> Generator[float, None, str]:
        # Opened first, so that a pipe or a file past a limit is refused before all of it is read.
        with suppress(*[sound.UndecodableSound] if self._decode else []), sound.opened(self.path):
            pass
        checksum = 0
        try:
            with self.path.open("rb") as file:
                while block := file.read(HASHED_BYTES):
                    checksum = zlib.crc32(block, checksum)
                    yield 0
                return f"{file.tell():x}-{checksum:x}"
        except OSError as error:
            raise files.unreadable(self.path, error) from error

    def _temporary(self, name: str) -> Path:
        from tempfile import TemporaryDirectory  # slow to import, and seldom needed

        self._copies.append(Path(self._cleanup.enter_context(TemporaryDirectory()), name))
        return self._copies[-1]
