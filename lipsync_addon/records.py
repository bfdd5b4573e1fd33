"""A small record of each output: the content that we gave it and, after a batch, what it was made from.

A batch keeps its records in a hidden folder beside the outputs, where other computers find them. Any other
run leaves nothing beside its output, and keeps the record in the user's own folder. Each record is a file,
so workers and shards need no lock, and a kill can cost only the job in hand.
"""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import system

VERSION = 1
_FOLDER = ".lipsync"
_SHORT_NAME = 12  # digits of a digest. Windows allows a whole path only 260 letters


def is_beside(output: Path) -> bool:
    """Whether a batch has written this file."""
    return (output.parent / _FOLDER).is_dir() and _beside(output).exists()


def path_of(output: Path) -> Path:
    return _beside(output) if is_beside(output) else _in_user_folder(output)


def read(output: Path) -> dict[str, Any]:
    """Empty if there is no valid record."""
    return _read(path_of(output))


def all_in(folder: Path) -> Iterator[dict[str, Any]]:
    """The records of all that batches have written into a folder and is still there."""
    found = map(_read, (folder / _FOLDER).glob(".*"))
    return (record for record in found if (folder / str(record.get("output"))).is_file())


def write_beside(output: Path, **fields: object) -> None:
    """Raises OSError."""
    path = _beside(output)
    with suppress(FileExistsError):
        path.parent.mkdir(parents=True)
        system.hide(path.parent)
    _write(path, output, {"contents": contents(output)} | fields)


def contents(output: Path) -> list[str]:
    """The checksums that show the file to be as we wrote it."""
    noted = read(output).get("contents")
    return noted if isinstance(noted, list) else []


def note_contents(output: Path, checksums: list[str]) -> None:
    """It voids a batch's note of what the output was made from. A failure costs only a needless backup."""
    with suppress(OSError):
        if is_beside(output):
            write_beside(output, contents=checksums)
        else:
            path = _in_user_folder(output)
            path.parent.mkdir(parents=True, exist_ok=True)
            _write(path, output, {"contents": checksums})


def checksum(path: Path) -> str:
    size = crc = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            size, crc = size + len(block), zlib.crc32(block, crc)
    return f"{size:x}-{crc:08x}"


def digest(data: bytes) -> str:
    import hashlib  # slow to import, and `lipsync --help` does without it

    return hashlib.sha256(data).hexdigest()[:32]


def _write(path: Path, output: Path, fields: dict[str, object]) -> None:
    record = {"version": VERSION, "output": output.name, "fingerprint": "", "lines": []} | fields
    path.write_text(json.dumps(record), encoding="ascii")  # a part of it is not JSON, so it is void


def _read(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def _beside(output: Path) -> Path:
    """By a digest, as the output's own name may already be as long as is allowed."""
    return output.parent / _FOLDER / f".{digest(os.fsencode(output.name))[:_SHORT_NAME]}"


def _in_user_folder(output: Path) -> Path:
    state = os.environ.get("XDG_STATE_HOME") or os.environ.get("LOCALAPPDATA")
    folder = state or os.path.expanduser("~/.local/state")  # noqa: PTH111 - Path's raises with no home
    return Path(folder, "lipsync", "written", digest(os.fsencode(os.path.realpath(output))))
