"""Fetching the encoder from the model hub. This is the only network code, and the zips leave it out."""

from __future__ import annotations

import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from urllib.error import URLError
from urllib.request import urlopen

from .. import files
from ..errors import LipSyncError, refusal
from . import encoder_file
from .encoder_file import FILE_NAME, PUBLISHED_NAME

HUB = "https://huggingface.co"  # HF_ENDPOINT names a mirror, as it does for the hub's own clients
REVISION = "169d4a4341b33bc18d8881c4b69c2e104e1cc0af"
PUBLISHED_PATH = f"openai/whisper-tiny/resolve/{REVISION}/{PUBLISHED_NAME}"
PUBLISHED_BYTES = 151_061_672
PUBLISHED_SHA256 = "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395"
PATIENCE_S = 60  # as for the hub's clients, HF_HUB_DOWNLOAD_TIMEOUT changes it


def install(folder: Path, progress: Callable[[float], object]) -> bool:
    """Put the encoder in `folder`, whole or not at all. Returns False if it was there already."""
    if _sound_copy(folder / FILE_NAME):
        return False
    with files.whole_file(folder / FILE_NAME) as unfinished:
        unfinished.touch()  # a folder that cannot be written should fail before the download, not after
        unfinished.write_bytes(_sound_copy(folder / PUBLISHED_NAME) or _downloaded(progress))
    return True


def _sound_copy(path: Path) -> bytes | None:
    with suppress(LipSyncError):
        return encoder_file.checked_bytes(path)
    return None


def _downloaded(progress: Callable[[float], object]) -> bytes:
    url = f"{(os.environ.get('HF_ENDPOINT') or HUB).rstrip('/')}/{PUBLISHED_PATH}"
    digest = hashlib.sha256()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, PUBLISHED_NAME)
        try:
            patience = float(os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT") or PATIENCE_S)
            with urlopen(url, timeout=patience) as answer, path.open("wb") as file:
                while file.tell() <= PUBLISHED_BYTES and (chunk := answer.read(1 << 20)):
                    file.write(chunk)
                    digest.update(chunk)
                    progress(min(1, file.tell() / PUBLISHED_BYTES))
        except (OSError, HTTPException, ValueError) as error:
            cause = str(error.reason if type(error) is URLError else error)
            raise refusal(
                "download-failed", "{url}: cannot be downloaded: {cause}", url=url, cause=cause
            ) from error
        if digest.hexdigest() != PUBLISHED_SHA256:
            raise refusal(
                "download-damaged",
                "{url}: the download is cut off, damaged or another file, so it was not kept; try again",
                url=url,
            )
        return encoder_file.checked_bytes(path)
