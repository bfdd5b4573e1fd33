"""The transcribers on disk: where they are looked for, and how they are checked.

That of whisper-tiny is one file beside the encoder's, with the decoder at 8 bits and the vocabulary. Any
other is a folder with the hub's own files.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from ...errors import LipSyncError, refusal
from .. import encoder_file
from ..encoder_file import PUBLISHED_NAME, sha256_of


class Release(NamedTuple):
    """One of OpenAI's models, as the hub has it."""

    revision: str
    size: int  # these two are of its weights
    sha256: str


RELEASES = {  # the best last
    "tiny": Release(
        "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        151_061_672,
        "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
    ),
    "base": Release(
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        290_403_936,
        "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
    ),
    "small": Release(
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        966_995_080,
        "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
    ),
}
VOCABULARY_NAME, VOCABULARY_SIZE = "vocab.json", 835_550  # the same in all three
VOCABULARY_SHA256 = "8f680bba319e01a653d2e8a5dbc17a9157179e0576e6ce74ce0c06356c6e24f9"
DECODER_NAME = "whisper-tiny-decoder.safetensors"
DECODER_SHA256 = "6e9f59e07690bb103874d5cb8a66cda9c34f60309cd4e58505c0c6cce35cacdf"


class ModelFiles(NamedTuple):
    encoder: Path
    decoder: Path
    sha256: str = ""  # of `decoder`, unless it is the user's own


def folder_of(name: str, models: Path) -> Path:
    return models if name == "tiny" else models / f"whisper-{name}"


def find(name: str) -> ModelFiles | None:
    """One of `RELEASES`, if it is installed."""
    for models in encoder_file.searched_folders():
        folder = folder_of(name, models)
        if name == "tiny" and _are_files(folder / encoder_file.FILE_NAME, folder / DECODER_NAME):
            return ModelFiles(folder / encoder_file.FILE_NAME, folder / DECODER_NAME, DECODER_SHA256)
        if published := _published(folder):
            return published._replace(sha256=RELEASES[name].sha256)
    return None


def installed() -> list[str]:
    return [name for name in RELEASES if find(name)]


def required(wanted: str = "") -> ModelFiles:
    """That of a name or a folder, or else the best that is installed. Raises `LipSyncError`."""
    if wanted and wanted.lower() not in RELEASES:
        if found := _published(Path(wanted)):
            return checked(found)
        raise refusal(
            "transcriber-folder",
            "{path}: a transcriber is tiny, base, small, or a folder with a Whisper model's "
            "model.safetensors and vocab.json",
            path=wanted,
        )
    name = wanted.lower() or (installed() or ["tiny"])[-1]
    if found := find(name):
        return checked(found)
    raise refusal(
        "no-transcriber",
        "transcribing needs whisper-{name}, which is not in {folder}. Run `lipsync download --transcriber "
        "{name}`, or download it in the add-on's preferences",
        name=name,
        folder=encoder_file.download_folder(),
    )


def checked(files: ModelFiles) -> ModelFiles:
    """Raises `LipSyncError` if a release is not as it was published."""
    if files.sha256 and sha256_of(files.decoder) != files.sha256:
        raise damaged(files.decoder)
    vocabulary = files.decoder.with_name(VOCABULARY_NAME)
    if files.sha256 and files.encoder == files.decoder and sha256_of(vocabulary) != VOCABULARY_SHA256:
        raise damaged(vocabulary)
    return files


def damaged(path: Path) -> LipSyncError:
    return refusal(
        "damaged-transcriber",
        "{path}: this is damaged, or not of a multilingual Whisper model with 80 bands. Download it again",
        path=path,
    )


def _published(folder: Path) -> ModelFiles | None:
    weights = folder / PUBLISHED_NAME
    return ModelFiles(weights, weights) if _are_files(weights, folder / VOCABULARY_NAME) else None


def _are_files(*paths: Path) -> bool:
    return all(map(os.path.isfile, paths))  # Path's own can raise
