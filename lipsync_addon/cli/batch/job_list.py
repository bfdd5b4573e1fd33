"""The CSV of --list, as a spreadsheet saves it."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ... import dialog, files, formats
from ...errors import LipSyncError, refusal
from ...formats.table import line_place
from ...notices import Notice
from ...speech.sound import SUFFIXES
from .. import console, inputs

_COLUMNS = ["input", "avatar", "text", "output"]
_VOICE_COLUMNS: dict[str, Callable[[str], object]] = {  # only where a header names them
    "language": inputs.language,
    "speaker": str,
    "channel": inputs.channel,
}
_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 20
_INPUT_SUFFIXES = (*SUFFIXES, *formats.READABLE)
_TEXT_SUFFIXES = tuple(map(str.lower, dialog.SUFFIXES))
_AVATAR_SUFFIXES = (".glb", ".gltf", ".vrm", ".fbx", ".blend")
_END = "\0"  # a last line of our own, which a quote that is never closed takes in


class Row(NamedTuple):
    place: Notice
    input: Path
    avatar: Path | None
    text: Path | str | None
    output: str  # as written: it may be a file or a folder, and -o decides what it is relative to
    voice: dict[str, Any]  # the fields of an `inputs.Voice` that it sets


def read(path: Path) -> list[Row]:
    """The jobs of a list. Inputs, avatars and text files are relative to the list's folder."""
    text = files.read_text(path)
    try:
        separator, header_line, columns = _layout(text)
        rows = [(line, cells) for line, cells in _rows(text, separator, strict=True) if line > header_line]
    except LipSyncError as error:
        raise LipSyncError(error.notice.about(path)) from None
    if unknown := [name for name in columns if name and name not in (*_COLUMNS, *_VOICE_COLUMNS)]:
        unused = Notice(
            "list-unused-columns", "these columns are not used: {names}", names=", ".join(unknown)
        )
        console.say(f"warning: {unused.about(path)}")
    width = max(len(columns), min((len(cells) for _, cells in rows), default=0))  # all rows may be padded
    return [_row(cells, columns, width, path.parent, line_place(line).about(path)) for line, cells in rows]


def _layout(text: str) -> tuple[str, int, list[str]]:
    """The separator, the header's line (0 if there is none) and the columns."""
    tops = {mark: list(islice(_rows(text, mark, strict=False), _MOST_TITLE_ROWS)) for mark in _SEPARATORS}
    headers = [
        (mark, line, names)
        for mark, rows in tops.items()
        for line, cells in rows
        if "input" in (names := [cell.lower() for cell in cells])
    ]
    if headers:
        separator, line, names = max(headers, key=lambda header: len(set(header[2]) & set(_COLUMNS)))
        if any(names.count(name) > 1 for name in (*_COLUMNS, *_VOICE_COLUMNS)):
            raise refusal("list-column-repeated", "line {line}: the header names a column twice", line=line)
        return separator, line, names
    first_cells = {mark: rows[0][1][0] for mark, rows in tops.items() if rows}
    fitting = [mark for mark, cell in first_cells.items() if cell.lower().endswith(_INPUT_SUFFIXES)]
    if not fitting:
        raise refusal(
            "list-no-header",
            "not a job list: it needs a header row with the columns {columns}",
            columns=", ".join(_COLUMNS),
        )
    return min(fitting, key=lambda mark: len(first_cells[mark])), 0, _COLUMNS


def _rows(text: str, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """The first line and the cells of each row that is neither empty nor a comment."""
    reader = csv.reader(io.StringIO(f"{text}\n{_END}"), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if strict and _swallows_rows(cells, separator):
                raise refusal("list-open-quote", "line {line}: a quote is not closed", line=line)
            cells = [cell.strip() for cell in cells]
            if any(cells) and not cells[0].startswith(("# ", _END)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise refusal(
                "csv-invalid", "line {line}: not valid CSV: {cause}", line=line, cause=str(error)
            ) from None


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """A text may have several lines, but not the end of the file, nor lines that name an input."""
    later_lines = [line for cell in cells for line in cell.lower().split("\n")[1:]]
    parts = (part.strip(' "') for line in later_lines for part in line.split(separator))
    return any(part.endswith((*_INPUT_SUFFIXES, _END)) for part in parts)


def _row(cells: list[str], columns: list[str], width: int, folder: Path, place: Notice) -> Row:
    if any(cells[len(columns) :]) or (len(cells) > width and cells[len(columns) - 1]):
        raise refusal(
            "list-more-cells",
            "{place}: more cells than columns. Put quotes around a text with the separator",
            place=place,
        )
    cell = dict.fromkeys(_COLUMNS, "") | dict(zip(columns, cells, strict=False))
    if not cell["input"]:
        raise refusal("list-no-input", "{place}: the input is missing", place=place)
    if len(cells) < width and cell["avatar"] and not cell["avatar"].lower().endswith(_AVATAR_SUFFIXES):
        raise refusal(
            "list-fewer-cells",
            "{place}: fewer cells than columns, and {cell!r} is not an avatar file",
            place=place,
            cell=cell["avatar"],
        )
    text = cell["text"]
    return Row(
        place,
        folder / _path(cell["input"], place),
        folder / _path(cell["avatar"], place) if cell["avatar"] else None,
        folder / _path(text, place) if text.lower().endswith(_TEXT_SUFFIXES) else text or None,
        _path(cell["output"], place),
        _voice(cell, place),
    )


def _voice(cell: dict[str, str], place: Notice) -> dict[str, object]:
    try:
        return {name: convert(cell[name]) for name, convert in _VOICE_COLUMNS.items() if cell.get(name)}
    except LipSyncError as error:
        raise LipSyncError(error.notice.about(place)) from None


def _path(cell: str, place: Notice) -> str:
    if "\ufffd" in cell:
        raise refusal(
            "list-not-utf8",
            "{place}: {cell} has letters that are not UTF-8. Save the list as 'CSV UTF-8'",
            place=place,
            cell=cell,
        )
    return cell.replace("\\", "/")  # a list made on Windows also runs on a Linux farm
