"""A whole Whisper model, loaded from its files."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ...steps import finish
from .. import encoder, encoder_file, safetensors
from . import model_files, vocabulary
from .decoder import BEAMS, SOURCE_NORM, Decoder, Memory
from .model_files import VOCABULARY_NAME, ModelFiles
from .quantizing import DECODER, FINAL_NORM, SCALES, VOCABULARY

ENCODER = "model.encoder."
WINDOW_FRAMES = 2 * encoder_file.POSITIONS  # 30 s
SILENT_INPUT = (encoder.USUAL_PEAK - encoder.RANGE + 4) / 4  # the floor of `encoder.inputs`


class Whisper:
    def __init__(self, files: ModelFiles) -> None:
        """Raises `LipSyncError` if the files are damaged, or of another model."""
        is_published = files.encoder == files.decoder
        with _reading(files.decoder), files.decoder.open("rb") as file:
            entries = safetensors.entries(file)
            if entries[f"{DECODER}embed_tokens.weight"].shape[0] != vocabulary.SIZE:
                raise ValueError("not multilingual")
            self._encoder = (
                encoder.Encoder(_Arrays(file, entries, {ENCODER: ""}))
                if is_published
                else encoder.loaded(files.encoder)
            )
            self.decoder = Decoder(_Arrays(file, entries, {DECODER: "", FINAL_NORM: f"{SOURCE_NORM}."}))
            self._try_out()
            spellings = b"" if is_published else entries[VOCABULARY].read(file)
        with _reading(path := files.decoder.with_name(VOCABULARY_NAME)):
            self.vocabulary = vocabulary.Vocabulary(spellings or path.read_bytes())

    def memories(
        self, bands: np.ndarray, frames: int = WINDOW_FRAMES
    ) -> Generator[float, None, list[Memory]]:
        """For the decoder, of some `log_powers`. It needs them padded to 30 s, as in its training."""
        inputs = np.full((frames, bands.shape[1]), SILENT_INPUT, np.float32)
        inputs[: len(bands)] = encoder.inputs(bands)
        for output in self._encoder.steps(inputs):
            yield 0
            if output is not None:
                last = output
        return (yield from self.decoder.memories(last))

    def _try_out(self) -> None:
        """One token of a very short window finds any array that is missing, misshapen or not a number."""
        memories = finish(self.memories(np.zeros((4, encoder_file.BANDS)), frames=4))
        if not np.isfinite(self.decoder.step(np.full((1, BEAMS), vocabulary.START), [0], [memories])).all():
            raise ValueError("not a number")


class _Arrays(Mapping[str, np.ndarray]):
    """A file's arrays under new prefixes. Each is read when it is asked for, so that none is held twice."""

    def __init__(
        self, file: BinaryIO, entries: dict[str, safetensors.Entry], prefixes: dict[str, str]
    ) -> None:
        self._file = file
        self._entries = {
            new + name.removeprefix(old): entry
            for old, new in prefixes.items()
            for name, entry in entries.items()
            if name.startswith(old)
        }

    def __getitem__(self, name: str) -> np.ndarray:
        entry = self._entries[name]
        array = entry.array(self._file)
        if entry.kind == "I8":
            array *= self[name + SCALES]
        return array

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):
            yield
    except safetensors.ERRORS as error:
        raise model_files.damaged(path) from error
