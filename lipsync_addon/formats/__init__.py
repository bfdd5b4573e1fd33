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

__all__ = [
    "ALIGNMENTS",
    "READABLE",
    "SUBTITLES",
    "WRITABLE",
    "FileOptions",
    "encode",
    "read",
    "spelt",
    "unknown_format",
    "write",
]

_RHUBARB = {".json": "rhubarb_json", ".tsv": "rhubarb_tsv", ".xml": "rhubarb_xml", ".dat": "rhubarb_dat"}
_ALIGNMENTS = {".textgrid": "textgrid", ".pgo": "papagayo"}
_SUBTITLES = {".srt": "srt", ".vtt": "vtt"}
_READERS = {**_RHUBARB, ".adxlip": "adxlip", ".csv": "any_csv", **_ALIGNMENTS}
_WRITERS = {
    **_RHUBARB,
    ".adxlip": "adxlip",
    ".csv": "curves_csv",
    ".vrma": "vrma",
    **_ALIGNMENTS,
    **_SUBTITLES,
}
_LARGEST_MB = {".adxlip": 256, ".csv": 256, ".textgrid": 64}
_DEFAULTS = FileOptions()

READABLE = tuple(_READERS)
WRITABLE = tuple(_WRITERS)
ALIGNMENTS = tuple(_ALIGNMENTS)  # they hold words and phones, and are often kept beside their sound
SUBTITLES = tuple(_SUBTITLES)


def read(path: Path, options: FileOptions = _DEFAULTS) -> Track:
    """Read the format that the suffix names. What had to be fixed is in the track's `warnings`."""
    suffix = path.suffix.lower()
    if suffix in _SUBTITLES:
        raise refusal(
            "subtitles-as-input",
            "{path}: subtitles hold no mouth shapes. Give them as the transcript of an audio file",
            path=path,
        )
    if suffix not in _READERS:
        raise refusal(
            "not-lip-sync-file",
            "{path}: not a lip sync file: its name must end in {suffixes}",
            path=path,
            suffixes=", ".join(READABLE),
        )
    text = files.read_text(path, largest_mb=_LARGEST_MB.get(suffix, 16))
    if not text or text.isspace():
        raise files.empty(path)
    try:
        return _module(_READERS[suffix]).parse(text, options)
    except LipSyncError as error:
        raise LipSyncError(error.notice.about(path)) from None


def write(
    track: Track,
    path: Path,
    options: FileOptions = _DEFAULTS,
    suffix: str = "",
    finish: files.Finish | None = None,
) -> None:
    """Write the format that `suffix`, or else the path's own, names: whole or not at all."""
    suffix = suffix or path.suffix.lower()
    if suffix not in _WRITERS:
        raise LipSyncError(unknown_format(path, WRITABLE))
    try:
        content = encode(track, suffix, options)
    except LipSyncError as error:
        raise LipSyncError(error.notice.about(path)) from None
    files.write_bytes(path, content, finish)


def encode(track: Track, suffix: str, options: FileOptions = _DEFAULTS) -> Iterable[bytes]:
    """The content of a file with one of the `WRITABLE` suffixes, in pieces."""
    return _module(_WRITERS[suffix]).encode(track, options)


def spelt(name: str) -> str:
    """A format's name or suffix, as its own programs spell it in a file's name."""
    return name.replace("textgrid", "TextGrid")


def unknown_format(path: Path, suffixes: Iterable[str]) -> Notice:
    return Notice(
        "unknown-format",
        "{path}: unknown format: the name must end in {suffixes}",
        path=path,
        suffixes=", ".join(suffixes),
    )


def _module(name: str) -> ModuleType:
    return import_module(f".{name}", __name__)  # on demand: a run needs one format, and must start quickly
