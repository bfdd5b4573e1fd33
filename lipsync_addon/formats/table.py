"""Rows of numbers as programs, editors and spreadsheets save them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence

from ..dialog import spreadsheet
from ..errors import refusal
from ..notices import Notice

MOST_LINES = 3_000_000  # four hours of .adxlip, with an empty line after each row
_LONGEST_LINE = 10_000
# A number, or what a program or a spreadsheet leaves in place of one: NaN, #VALUE!, #N/A.
_STARTS_WITH_NUMBER = re.compile(r"""[\s";,|]*([-+]?(\.?[0-9]|(?i:nan|inf)\b)|#[A-Z/0]+[!?]|#N/A)""")


def line_place(number: int) -> Notice:
    return Notice("place-line", "line {number}", number=number)


def first_of(places: Sequence[Notice]) -> Notice:
    """Where a fault is that a file has in one or many places."""
    if len(places) == 1:
        return places[0]
    return Notice("place-and-more", "{place} (and {count} more)", place=places[0], count=len(places) - 1)


def lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that holds more than separators, with its number."""
    if text.count("\n") > MOST_LINES:
        raise refusal("too-many-lines", "more than the limit of {limit:,} lines", limit=MOST_LINES)
    for line_number, line in enumerate(text.split("\n"), 1):
        if len(line) > _LONGEST_LINE:
            raise refusal(
                "line-too-long",
                "line {line}: longer than the limit of {limit:,} characters",
                line=line_number,
                limit=_LONGEST_LINE,
            )
        if line.strip(' \t\xa0\u3000,;|"\x1a'):
            yield line_number, line.strip()


def is_row(line: str) -> bool:
    """Whether a line holds values, as against a title, a header or a comment."""
    return _STARTS_WITH_NUMBER.match(line) is not None


def is_comment(line: str) -> bool:
    marks = ("//", "#", "sep=")  # Excel reads its separator from "sep=;"
    return line.lstrip('",;|').startswith(marks) and not is_row(line)


def cells(line: str) -> list[str]:
    """Split a row of numbers and single words. Decimal commas become points, and padding goes."""
    row = _split(line.replace("\u2212", "-"))  # the minus sign of Nordic spreadsheets
    if len(row) == 1:  # a spreadsheet that did not know the separator kept the row in one cell
        row = _split(row[0])
    return [cell.replace(",", ".") for cell in row]


def number(value: object, what: Notice) -> float:
    """A finite number from a cell, an attribute or a JSON value."""
    if value is None:
        raise refusal("value-missing", "{what} is missing", what=what)
    try:
        result = float(value) if isinstance(value, str | float) else math.nan
    except ValueError:
        result = math.nan
    if not math.isfinite(result):
        raise refusal(
            "not-a-number", "{what} is {value}, which is not a number", what=what, value=shown(value)
        )
    return result


def shown(value: object) -> str:
    """A value from a user's file, short enough for a message."""
    if isinstance(value, list):
        return Notice("value-list", "a list")
    if isinstance(value, dict):
        return Notice("value-object", "an object")
    return repr(value[:40] if isinstance(value, str) else value)


def _split(line: str) -> list[str]:
    # A comma comes late, because beside any of the others it is a decimal mark.
    separator = next((mark for mark in ";\t|," if mark in line), " ")
    row = spreadsheet.cells(line, separator)
    if all(row):
        return row
    filled = [index for index, cell in enumerate(row) if cell]
    return row[filled[0] : filled[-1] + 1] if filled else []
