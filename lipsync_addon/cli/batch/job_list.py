"""The CSV of --list, as a spreadsheet saves it."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from ... import files, formats
from ...dialog import spreadsheet
from ...errors import LipSyncError, refusal
from ...formats.table import line_place
from ...notices import Notice
from ...speech.sound import SUFFIXES
from .. import console
from . import columns

_WITHOUT_HEADER = ("input", "avatar", "text", "output")
_EMPTY = ("", "-", "\u2013", "\u2014", "n/a")  # as people mark a cell that does not apply
_INPUT_SUFFIXES = (*SUFFIXES, *formats.READABLE)
_AVATAR_SUFFIXES = (".glb", ".gltf", ".vrm", ".fbx", ".blend")


class Row(NamedTuple):
    place: Notice
    values: dict[str, Any]  # by column, of the cells that are filled and valid
    fault: Notice | None = None


class _Layout(NamedTuple):
    separator: str
    line: int  # of the header; 0 if there is none
    headings: list[str]
    places: dict[str, int]  # of the columns that are used


def read(path: Path, chosen_headings: dict[str, str]) -> list[Row]:
    """The jobs of a list. A bad row has a `fault`. Only a list that could be misread is refused."""
    text = files.read_text(path)
    try:
        layout = _layout(text, chosen_headings)
        rows = spreadsheet.rows(text, layout.separator, _names_an_input, layout.line + 1)
    except LipSyncError as error:
        raise LipSyncError(error.notice.about(path)) from None
    used = layout.places.values()
    if unused := [name for index, name in enumerate(layout.headings) if name and index not in used]:
        notice = Notice("list-unused-columns", "these columns are not used: {names}", names=", ".join(unused))
        console.warn(notice.about(path))
    width = max(len(layout.headings), min((len(cells) for _, cells in rows), default=0))  # all may be padded
    return [_row(cells, layout, width, path.parent, line_place(line).about(path)) for line, cells in rows]


def _layout(text: str, chosen: dict[str, str]) -> _Layout:
    tops = {mark: spreadsheet.first_rows(text, mark) for mark in spreadsheet.SEPARATORS}
    headers = [
        _Layout(mark, line, cells, places)
        for mark, rows in tops.items()
        for line, cells in rows
        if (places := columns.in_header(cells, chosen)) and not any(map(_names_an_input, cells))
    ]
    header = max(headers, key=lambda each: ("input" in each.places, len(each.places)), default=None)
    found = header.places if header else {}
    if absent := [heading for name, heading in chosen.items() if heading and name not in found]:
        raise refusal("list-no-heading", "no column has the heading {names}", names=", ".join(absent))
    if header and "input" in header.places:
        spelt = list(map(columns.spelling, header.headings))
        if any(spelt.count(spelt[index]) > 1 for index in header.places.values()):
            raise refusal(
                "list-column-repeated", "line {line}: the header names a column twice", line=header.line
            )
        return header
    first_cells = {mark: rows[0][1][0] for mark, rows in tops.items() if rows}
    if not (fitting := [mark for mark, cell in first_cells.items() if _names_an_input(cell)]):
        raise refusal(
            "list-no-header",
            "not a job list: no column is headed Input or File. Name yours with --columns input=HEADING",
        )
    places = {name: index for index, name in enumerate(_WITHOUT_HEADER)}
    return _Layout(min(fitting, key=lambda mark: len(first_cells[mark])), 0, list(places), places)


def _names_an_input(cell: str) -> bool:
    return cell.lower().endswith(_INPUT_SUFFIXES)


def _row(cells: list[str], layout: _Layout, width: int, folder: Path, place: Notice) -> Row:
    filled = {name: cells[i] for name, i in layout.places.items() if i < len(cells)}
    filled = {name: cell for name, cell in filled.items() if cell.lower() not in _EMPTY}
    values = {}
    try:
        for name, cell in filled.items():
            values[name] = columns.COLUMNS[name].parse(cell, folder)
        _require_fitting_cells(cells, filled, len(layout.headings), width)
    except LipSyncError as error:
        return Row(place, values, error.notice)
    return Row(place, values)


def _require_fitting_cells(cells: list[str], filled: dict[str, str], headed: int, width: int) -> None:
    if any(cells[headed:]) or (len(cells) > width and cells[headed - 1]):
        raise refusal(
            "list-more-cells", "more cells than columns. Put quotes around a text with the separator"
        )
    if "input" not in filled:
        raise refusal("list-no-input", "the input is missing")
    avatar = filled.get("avatar")
    if len(cells) < width and avatar and not avatar.lower().endswith(_AVATAR_SUFFIXES):
        raise refusal(
            "list-fewer-cells", "fewer cells than columns, and {cell!r} is not an avatar file", cell=avatar
        )
