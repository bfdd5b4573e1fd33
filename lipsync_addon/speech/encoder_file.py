"""The encoder's weights on disk: where they are looked for, and how they are read and checked.

They are OpenAI's, so the repository does not hold them. FILE_NAME is the encoder's part of the published
model.safetensors, in the half precision in which it was trained: the arrays of `shapes`, end to end.
"""

from __future__ import annotations

import math
import os
import struct
import sys
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import LipSyncError, refusal
from . import safetensors

if TYPE_CHECKING:
    import numpy as np

FILE_NAME, PUBLISHED_NAME = "whisper-tiny-encoder.bin", "model.safetensors"
SHA256 = "db6f02f3f05bb1b234cefe17a62be64d8d6f8d877a68c128b54d095da3c20677"
FOLDER_VARIABLE = "LIPSYNC_ENCODER"
BUNDLED = Path(__file__).parent  # in the extension's zips
BANDS, WIDTH, LAYERS, POSITIONS = 80, 384, 4, 1500


def named_folder() -> Path | None:
    return _expanded(name) if (name := os.environ.get(FOLDER_VARIABLE)) else None


def user_folder() -> Path:
    """Where `lipsync download` puts models, unless the user names a folder."""
    home = _expanded("~")
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or home / "AppData/Local", "lipsync")
    if sys.platform == "darwin":
        return home / "Library/Application Support/lipsync"
    return Path(os.environ.get("XDG_DATA_HOME") or home / ".local/share", "lipsync")


def download_folder() -> Path:
    return named_folder() or user_folder()


def searched_folders() -> list[Path]:
    """If the user names a folder, no other is looked in."""
    return [named] if (named := named_folder()) else [BUNDLED, user_folder()]


def find() -> Path | None:
    """The installed encoder."""
    return _first_file(
        *(folder / name for folder in searched_folders() for name in (FILE_NAME, PUBLISHED_NAME))
    )


def required() -> Path:
    if path := find():
        return path
    raise refusal(
        "no-encoder",
        "Best mode needs the encoder, which is not in {folder}; run `lipsync download`",
        folder=download_folder(),
    )


def read(path: Path) -> dict[str, np.ndarray]:
    """The arrays by Whisper's own names. Raises `LipSyncError` unless they are those that we trained on."""
    import numpy as np

    numbers, arrays = np.frombuffer(checked_bytes(path), "<f2"), {}
    for name, shape in shapes().items():
        array, numbers = np.split(numbers, [math.prod(shape)])
        arrays[name] = array.reshape(shape)
    return arrays


def checked_bytes(path: Path) -> bytes:
    """What FILE_NAME holds, from that file or from the published one."""
    import hashlib

    try:
        content = path.read_bytes() if path.name == FILE_NAME else _from_published(path)
    except safetensors.ERRORS as error:
        raise _damaged(path) from error
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise _damaged(path)
    return content


def sha256_of(path: Path) -> str:
    """Empty if the file cannot be read."""
    try:
        status = path.stat()
        return _sha256(path, status.st_size, status.st_mtime_ns)
    except OSError:
        return ""


@lru_cache(maxsize=16)
def _sha256(path: Path, size: int, modified: int) -> str:
    import hashlib

    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def shapes() -> dict[str, tuple[int, ...]]:
    weights: dict[str, tuple[int, ...]] = {"conv1": (WIDTH, BANDS, 3), "conv2": (WIDTH, WIDTH, 3)}
    for layer in (f"layers.{number}" for number in range(LAYERS)):
        weights |= {f"{layer}.self_attn.{part}_proj": (WIDTH, WIDTH) for part in ("q", "k", "v", "out")}
        weights |= {f"{layer}.{part}_layer_norm": (WIDTH,) for part in ("self_attn", "final")}
        weights |= {f"{layer}.fc1": (4 * WIDTH, WIDTH), f"{layer}.fc2": (WIDTH, 4 * WIDTH)}
    return {
        "embed_positions.weight": (POSITIONS, WIDTH),
        **{f"{name}.weight": shape for name, shape in weights.items()},
        **{f"{name}.bias": shape[:1] for name, shape in weights.items() if not name.endswith("k_proj")},
    }


def _from_published(path: Path) -> bytes:
    halves = []
    with path.open("rb") as file:
        entries = safetensors.entries(file)
        for name, shape in shapes().items():
            count = math.prod(shape)  # not by numpy: the extension is built with nothing installed
            numbers = struct.unpack(f"<{count}f", entries[f"model.encoder.{name}"].read(file))
            halves.append(struct.pack(f"<{count}e", *numbers))
    return b"".join(halves)


def _expanded(name: str) -> Path:
    return Path(os.path.expanduser(name))  # noqa: PTH111 - Path's raises for a user who has no home


def _first_file(*paths: Path) -> Path | None:
    return next((path for path in paths if os.path.isfile(path)), None)  # noqa: PTH113 - Path's can raise


def _damaged(path: Path) -> LipSyncError:
    return refusal(
        "damaged-encoder",
        "{path}: this is not the encoder of whisper-tiny, or it is damaged; "
        "run `lipsync download`, or install the add-on again",
        path=path,
    )
