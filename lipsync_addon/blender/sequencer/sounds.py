"""The contents of a strip's sound, whether in a file or packed."""

from __future__ import annotations

import zlib
from collections.abc import Generator
from functools import lru_cache, partial
from pathlib import Path

from bpy.types import Sound

from ... import pipeline
from ...analysis import Analysis, AnalysisSettings
from ...errors import refusal
from .. import paths
from . import mixer

_packed_checksums: dict[tuple[int, int, str], int] = {}


def path_of(sound: Sound) -> Path:
    return paths.absolute(sound.filepath, sound.library)


def content_hash(sound: Sound) -> str:
    """What tells one recording from another, wherever it is kept. Empty if its file is missing."""
    if packed := sound.packed_file:
        key = (sound.session_uid, packed.size, str(packed.as_pointer()))
        if key not in _packed_checksums:
            _packed_checksums[key] = zlib.crc32(_packed_bytes(sound))
        return f"{packed.size:x}-{_packed_checksums[key]:x}"
    try:
        status = path_of(sound).stat()
        return f"{status.st_size:x}-{_checksum(path_of(sound), status.st_size, status.st_mtime_ns):x}"
    except OSError:
        return ""


def analysis(sound: Sound, settings: AnalysisSettings) -> Generator[float, None, Analysis]:
    """Analyse a sound in slices. What soundfile cannot read, Blender decodes first."""
    return pipeline.analysis(path_of(sound), settings, **_source(sound))


def transcribed(sound: Sound, settings: AnalysisSettings) -> Generator[float, None, AnalysisSettings]:
    return pipeline.transcribed(path_of(sound), settings, **_source(sound))


def _source(sound: Sound) -> pipeline.Source:
    return {
        "decode": partial(mixer.decode, sound=sound),
        "unpack": partial(_unpack, sound) if sound.packed_file else None,
        "content_hash": content_hash(sound),
    }


def _unpack(sound: Sound, target: Path) -> None:
    try:
        target.write_bytes(_packed_bytes(sound))
    except OSError as error:
        raise refusal(
            "cannot-unpack",
            "{sound}: cannot be unpacked to {folder}: {cause}",
            sound=sound.name,
            folder=target.parent,
            cause=error.strerror,
        ) from error


def _packed_bytes(sound: Sound) -> bytes:
    return sound.packed_file.data  # type: ignore[union-attr]


@lru_cache(maxsize=4096)
def _checksum(path: Path, size: int, modified: int) -> int:
    """Cached, since panels ask on every redraw. A date alone would change when a project is copied."""
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum
