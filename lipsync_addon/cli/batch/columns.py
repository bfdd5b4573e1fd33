"""The columns of a job list: the headings that stand for each, and what their cells may hold."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ... import dialog
from ...errors import refusal
from ...speech.sound import SUFFIXES
from .. import face_flags, inputs

_TEXT_SUFFIXES = tuple(map(str.lower, dialog.SUFFIXES))
_NOT_IN_A_NAME = re.compile(r'[\\/:*?"<>|\x00-\x1f\ufffd]|^\.')
_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\.|$)")
_LONGEST_ID = 200  # bytes, which leaves room for a suffix and that of a backup


class Column(NamedTuple):
    parse: Callable[[str, Path], object]  # is given a cell and the list's folder; raises `LipSyncError`
    other_headings: tuple[str, ...] = ()  # that need no --columns, the likeliest first


def _plain(parse: Callable[[str], object]) -> Callable[[str, Path], object]:
    return lambda cell, _: parse(cell)


def _path_text(cell: str) -> str:
    if "\ufffd" in cell:
        raise refusal(
            "list-not-utf8", "{cell} has letters that are not UTF-8. Save the list as 'CSV UTF-8'", cell=cell
        )
    return cell.replace("\\", "/")  # a list made on Windows also runs on a Linux farm


def _file(cell: str, folder: Path) -> Path:
    return folder / _path_text(cell)


def _input(cell: str, folder: Path) -> Path:
    """Sheets often leave out the suffix of an audio file."""
    path = _file(cell, folder)
    names = (f"{path}{suffix}" for suffix in ("", *SUFFIXES, *map(str.upper, SUFFIXES)))
    return Path(next(filter(os.path.isfile, names), path))


def _text(cell: str, folder: Path) -> Path | str:
    return _file(cell, folder) if cell.lower().endswith(_TEXT_SUFFIXES) else cell


def _id(cell: str) -> str:
    """It becomes a file's name on any system, and so cannot lead out of the output folder."""
    is_too_long = len(cell.encode()) > _LONGEST_ID
    if _NOT_IN_A_NAME.search(cell) or _WINDOWS_DEVICE.match(cell) or is_too_long:
        raise refusal(
            "list-id",
            "the id {cell!r} cannot name a file. Use letters, digits, spaces, - and _",
            cell=cell[:60],
        )
    return cell


COLUMNS = {
    "input": Column(
        _input,
        ("audio file", "sound file", "voice file", "audio", "sound", "wav", "file", "file name", "path"),
    ),
    "id": Column(_plain(_id), ("line id", "clip id", "dialogue id", "clip name")),
    "text": Column(_text, ("dialogue", "dialog", "transcript", "line text", "subtitle")),
    "avatar": Column(_file),
    "output": Column(_plain(_path_text)),
    "language": Column(_plain(inputs.language)),
    "speaker": Column(_plain(str)),
    "channel": Column(_plain(inputs.channel)),
    "mood": Column(_plain(face_flags.mood), ("emotion",)),
    "mood_strength": Column(_plain(face_flags.mood_strength)),
    "seed": Column(_plain(face_flags.seed), ("take",)),
    "look_at": Column(_plain(str), ("look",)),
    "capture": Column(_file),
    "capture_offset": Column(_plain(face_flags.capture_offset)),
}


def chosen_headings(text: str) -> dict[str, str]:
    """Those of --columns, by column. A heading may itself have a comma. With none, the column is not used."""
    chosen = {}
    for pair in re.split(r"[,;](?=[^,;=]*=)", text):
        name, equals, heading = pair.partition("=")
        column = next((column for column in COLUMNS if spelling(column) == spelling(name)), None)
        if not (column and equals):
            raise refusal(
                "columns-form",
                "{pair!r} must be COLUMN=HEADING, where the column is one of {columns}",
                pair=pair,
                columns=", ".join(COLUMNS),
            )
        chosen[column] = heading.strip()
    return chosen


def in_header(headings: Sequence[str], chosen: dict[str, str]) -> dict[str, int]:
    """Where each column is that a row would name, if it were the header."""
    spelt, taken = list(map(spelling, headings)), set(map(spelling, chosen.values()))
    found = {}
    for name, column in COLUMNS.items():
        obvious = [each for each in map(spelling, (name, *column.other_headings)) if each not in taken]
        wanted = [spelling(chosen[name])] if name in chosen else obvious
        if heading := next((each for each in wanted if each and each in spelt), None):
            found[name] = spelt.index(heading)
    return found


def spelling(heading: str) -> str:
    """The same for "Line ID", "line_id" and "LineId"."""
    return re.sub(r"[\s_-]+", "", heading).casefold()
