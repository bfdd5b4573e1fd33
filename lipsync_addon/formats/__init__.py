"""Tracks to and from files. A format's module has `parse(text, options)` and `encode(track, options)`."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from types import ModuleType

from .. import files
from ..errors import LipSyncError, refusal
from ..notices import Notice
from ..track import Track
from .options import FileOptions

__all__ = ["READABLE", "WRITABLE", "FileOptions", "encode", "read", "unknown_format", "write"]

_RHUBARB = {".json": "rhubarb_json", ".tsv": "rhubarb_tsv", ".xml": "rhubarb_xml", ".dat": "rhubarb_dat"}
_READERS = {**_RHUBARB, ".adxlip": "adxlip", ".csv": "adxlip"}
_WRITERS = {**_RHUBARB, ".adxlip": "adxlip", ".csv": "curves_csv"}
_DEFAULTS = FileOptions()

READABLE = tuple(_READERS)
WRITABLE = tuple(_WRITERS)


def read(path: Path, options: FileOptions = _DEFAULTS) -> Track:
    """Read the format that the suffix names. What had to be mended is in the track's `warnings`."""
    suffix = path.suffix.lower()
    if suffix not in _READERS:
        raise refusal(
            "not-lip-sync-file",
            "{path}: not a lip sync file: its name must end in {suffixes}",
            path=path,
            suffixes=", ".join(READABLE),
        )
    text = files.read_text(path, largest_mb=16 if suffix in _RHUBARB else 256)
    if not text or text.isspace():
        raise files.empty(path)
    try:
        return _module(_READERS[suffix]).parse(text, options)
    except LipSyncError as error:
        raise LipSyncError(error.notice.about(path)) from None


def write(track: Track, path: Path, options: FileOptions = _DEFAULTS) -> None:
    """Write the format that the suffix names, whole or not at all."""
    suffix = path.suffix.lower()
    if suffix not in _WRITERS:
        raise LipSyncError(unknown_format(path, WRITABLE))
    files.write_bytes(path, encode(track, suffix, options))


def encode(track: Track, suffix: str, options: FileOptions = _DEFAULTS) -> Iterable[bytes]:
    """The content of a file with one of the `WRITABLE` suffixes, in pieces."""
    return _module(_WRITERS[suffix]).encode(track, options)


def unknown_format(path: Path, suffixes: Iterable[str]) -> Notice:
    return Notice(
        "unknown-format",
        "{path}: unknown format: the name must end in {suffixes}",
        path=path,
        suffixes=", ".join(suffixes),
    )


def _module(name: str) -> ModuleType:
    return import_module(f".{name}", __name__)  # on demand: a run needs one format, and must start quickly
