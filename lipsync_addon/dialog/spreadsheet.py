"""Tables as spreadsheets save them: job lists, pronunciation lists and rows of numbers."""

from __future__ import annotations

import csv
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from ..errors import refusal

SEPARATORS = ",;\t|"
MOST_TITLE_ROWS = 20  # above the header
_END = "\0"  # a last line of our own, which a quote that is never closed takes in

Row = tuple[int, list[str]]  # the line on which it starts, and its cells


class Sheet(NamedTuple):
    separator: str
    header_line: int
    columns: list[str]  # the header's cells, in lower case
    rows: list[Row]  # those below the header


def read(
    text: str,
    is_header: Callable[[list[str]], int],
    starts_row: Callable[[str], bool] | None = None,
    separators: str = SEPARATORS,
) -> Sheet | None:
    """None if there is no header. Raises as `rows` does.

    `is_header` scores the lower-case cells of a row, with 0 for one that is no header. The best score
    decides both the header and the separator.
    """
    tops = (
        Sheet(separator, line, [cell.lower() for cell in cells], [])
        for separator in separators
        for line, cells in first_rows(text, separator)
    )
    sheet = max(tops, key=lambda top: is_header(top.columns), default=None)
    if not sheet or not is_header(sheet.columns):
        return None
    return sheet._replace(rows=rows(text, sheet.separator, starts_row, sheet.header_line + 1))


def rows(
    text: str, separator: str, starts_row: Callable[[str], bool] | None = None, first_line: int = 1
) -> list[Row]:
    """Those that are neither empty nor a comment. Raises `LipSyncError` for a quote that is not closed.

    A quoted cell may have several lines. But where `starts_row` is true of a part of a later one, such as
    the name of an audio file, a stray quote has swallowed a row.
    """
    found = []
    for line, cells in _all_rows(text, separator, first_line, strict=True):
        later_lines = [later for cell in cells for later in cell.split("\n")[1:]]
        parts = (part.strip(' "') for later in later_lines for part in later.split(separator))
        if any(part == _END or (starts_row and starts_row(part)) for part in parts):
            raise refusal("list-open-quote", "line {line}: a quote is not closed", line=line)
        if _has_content(cells := [cell.strip() for cell in cells]):
            found.append((line, cells))
    return found


def first_rows(text: str, separator: str) -> list[Row]:
    """The rows in which a header may be, to try a separator that may be wrong."""
    stripped = (
        (line, [cell.strip() for cell in cells])
        for line, cells in _all_rows(text, separator, 1, strict=False)
    )
    return list(islice((row for row in stripped if _has_content(row[1])), MOST_TITLE_ROWS))


def cells(line: str, separator: str) -> list[str]:
    """Of one line. Most have no quotes, and splitting those is several times quicker."""
    if '"' in line:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    return line.split() if separator == " " else [cell.strip() for cell in line.split(separator)]


def _all_rows(text: str, separator: str, first_line: int, strict: bool) -> Iterator[Row]:
    lines = chain(text.removeprefix("\ufeff").split("\n")[first_line - 1 :], [_END])
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    line = first_line
    try:
        for cells in reader:
            yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        if strict:
            raise refusal(
                "csv-invalid", "line {line}: not valid CSV: {cause}", line=line, cause=str(error)
            ) from None


def _has_content(cells: list[str]) -> bool:
    """Excel reads its separator from a first line such as "sep=;"."""
    return any(cells) and not cells[0].startswith(("# ", "sep=", _END))
