"""CRI ADX LipSync's .adxlip: rows of vowel weights under three header lines."""

from __future__ import annotations

import math
import re
import unicodedata
from array import array
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from .. import motion
from ..errors import refusal
from ..notices import Notice
from ..track import LONGEST_S, RATE, SILENT_DB, Track
from . import table
from .number_rows import encode_rows
from .options import FileOptions

# CriLipsMake2's own line, misspelling and all: its readers count lines and columns.
_COLUMN_LINE = (
    "// frame count,msec,width(0-1 def=0.583),height(0-1 def=0.000),toungue(0-1 def=0.000),"
    "A(0-1),I(0-1),U(0-1),E(0-1),O(0-1),Vol(dB)"
)
_WIDTH = 0.583
_VOWELS = ("a", "i", "u", "e", "o")
_USUAL = ("frame count", "msec", "width", "height", "tongue", *_VOWELS)
_COLUMNS_BY_COUNT = {11: (*_USUAL, "vol"), 12: (*_USUAL, "n", "vol")}
_NO_SOUND = "created by"  # what follows "input:" when it names a program
_SLOWEST_FPS, _FASTEST_FPS = 1, 1000


@dataclass
class _Header:
    sound_file: str = ""
    fps: float | None = None
    columns: tuple[str, ...] = ()


def encode(track: Track, options: FileOptions) -> Iterator[bytes]:
    name = " ".join(track.sound_file.replace("\0", "").splitlines()) or f"{_NO_SOUND} Lip Sync"
    yield f"// input: {name}\n// framerate: {RATE} [fps]\n{_COLUMN_LINE}\n".encode(errors="replace")
    if track.analysis and track.analysis.directions:
        from . import acted  # slow to import, and most lines have none

        track = acted.directed(track, options)
    frames = np.arange(len(track.vowels))
    columns = [
        frames,
        frames * (1000 / RATE),
        np.broadcast_to(_WIDTH, frames.shape),
        np.broadcast_to(0.0, frames.shape),
        np.clip(track.tongue, 0, 1),
        *motion.lawful_vowels(track.vowels).T,
        np.clip(track.loudness, SILENT_DB, 0),
    ]
    yield from encode_rows(columns, [0] + [4] * (len(columns) - 1))


def parse(text: str, options: FileOptions) -> Track:
    warnings: list[Notice] = []
    header, line_numbers, column = _read_table(text, warnings)
    times = _times(column, header.fps, line_numbers, warnings)
    order = _order(times, line_numbers, warnings)
    weights = _weights(column, line_numbers, warnings)

    times = times[order]
    row_times = np.arange(round(times[-1] * RATE) + 1) / RATE
    *vowels, tongue = (np.interp(row_times, times, curve[order], left=0) for curve in weights.T)
    decibels = column.get("vol", np.zeros(len(times)))[order].clip(SILENT_DB, 0)
    loudness = np.interp(row_times, times, decibels, left=SILENT_DB)
    track = motion.from_vowels(np.column_stack(vowels), tongue, loudness)
    return replace(track, sound_file=header.sound_file, warnings=tuple(warnings))


def _read_table(text: str, warnings: list[Notice]) -> tuple[_Header, np.ndarray, dict[str, np.ndarray]]:
    """The header, each row's line number, and each column that we know by its name."""
    header, line_numbers, values = _Header(), array("q"), array("d")
    known: dict[str, int] = {}
    for line_number, line in table.lines(text):
        if not known and not table.is_row(line):
            if not _read_header_line(line, header, table.line_place(line_number)) and not warnings:
                warnings.append(
                    Notice(
                        "header-skipped",
                        "line {line}: not a header or a row, so it was skipped",
                        line=line_number,
                    )
                )
        elif not table.is_comment(line):
            row = table.cells(line)
            known = known or _known_columns(header, len(row), line_number, warnings)
            values.extend(_numbers(row, known, len(header.columns), line_number))
            line_numbers.append(line_number)
    if not known:
        raise refusal("adxlip-no-rows", "not an .adxlip: it has no rows of numbers")
    columns = np.frombuffer(values).reshape(-1, len(known)).T
    return header, np.array(line_numbers), dict(zip(known, columns, strict=True))


def _read_header_line(line: str, header: _Header, place: Notice) -> bool:
    """Note what a line above the rows says, and tell whether it was understood."""
    if found := re.match(r'(?i)[,;|\s]*("?)//\s*input\s*:(.*)', line):
        name = found[2].rstrip(",;| \t")
        name = (name.removesuffix('"').replace('""', '"') if found[1] else name).strip()
        header.sound_file = "" if name.startswith(_NO_SOUND) else name
    elif found := re.match(r'(?i)[,;|\s"]*//\s*frame ?rate[\s:=]*([^\s[";|]*)', line):
        what = Notice("field-frame-rate", "the frame rate").about(place)
        header.fps = table.number(found[1].rstrip(",").replace(",", "."), what)
        if not _SLOWEST_FPS <= header.fps <= _FASTEST_FPS:
            raise refusal(
                "frame-rate-range",
                "{place}: the frame rate is {fps:g}; it must be {slowest} to {fastest}",
                place=place,
                fps=header.fps,
                slowest=_SLOWEST_FPS,
                fastest=_FASTEST_FPS,
            )
    elif "msec" in (names := _column_names(line)):
        for name in _VOWELS:
            if names.count(name) != 1:
                raise refusal(
                    "adxlip-vowel-column",
                    "{place}: the header must name one column {name}",
                    place=place,
                    name=name.upper(),
                )
        header.columns = names
    else:
        return table.is_comment(line)
    return True


def _column_names(line: str) -> tuple[str, ...]:
    plain = unicodedata.normalize("NFKC", line).lower()  # a Japanese keyboard types wide brackets
    bare = re.sub(r'\([^()]*\)|//|"', "", plain).replace("toungue", "tongue").replace("_", " ")
    return tuple(name.strip() for name in re.split(r"[,;|\t]", bare) if name.strip())


def _known_columns(header: _Header, count: int, line_number: int, warnings: list[Notice]) -> dict[str, int]:
    if not header.columns:
        if count not in _COLUMNS_BY_COUNT:
            raise refusal(
                "adxlip-no-header",
                "line {line}: not an .adxlip: it has no header, and {count} columns in place of 11. (A "
                ".csv input must be an .adxlip or a Live Link Face capture; "
                "viseme curves cannot be read back)",
                line=line_number,
                count=count,
            )
        header.columns = _COLUMNS_BY_COUNT[count]
        warnings.append(
            Notice("adxlip-usual-order", "no header names the columns, so they were read in the usual order")
        )
    warnings += [
        Notice("column-missing", "no column is named {name}, so it is taken as 0", name=name)
        for name in ("tongue", "vol")
        if name not in header.columns
    ]
    return {name: index for index, name in enumerate(header.columns) if name in _COLUMNS_BY_COUNT[12]}


def _numbers(row: list[str], known: dict[str, int], count: int, line_number: int) -> list[float]:
    if not max(known.values()) < len(row) <= count:
        raise refusal(
            "column-count",
            "line {line}: {found} columns, where there should be {count}",
            line=line_number,
            found=len(row),
            count=count,
        )
    with suppress(ValueError):  # the quick way, for nearly every row
        numbers = [float(row[index]) for index in known.values()]
        if math.isfinite(sum(numbers)):
            return numbers
    return [table.number(row[index] or None, _cell_place(line_number, name)) for name, index in known.items()]


def _cell_place(line_number: int, name: str) -> Notice:
    return Notice("place-cell", "line {line}: column {name}", line=line_number, name=name.upper())


def _times(
    column: dict[str, np.ndarray], fps: float | None, line_numbers: np.ndarray, warnings: list[Notice]
) -> np.ndarray:
    times = column["msec"] / 1000
    for row in _first((times < 0) | (times > LONGEST_S)):
        raise refusal(
            "row-time-range",
            "line {line}: the time is {time:g} s; it must be from 0 to the limit of {hours} hours",
            line=line_numbers[row],
            time=times[row],
            hours=LONGEST_S // 3600,
        )
    if fps is None or "frame count" not in column:
        warnings.append(
            Notice(
                "adxlip-msec-only",
                "the frame rate or the frame count is missing, so the times come from msec alone",
            )
        )
        return times
    exact = column["frame count"] / fps  # older writers round msec
    for row in _first(np.abs(exact - times) > 0.5 / fps):
        raise refusal(
            "frame-time-mismatch",
            "line {line}: frame {frame:g} at {fps:g} fps is not at {msec:g} msec. Fix the row "
            "or the frame rate",
            line=line_numbers[row],
            frame=column["frame count"][row],
            fps=fps,
            msec=column["msec"][row],
        )
    in_order = np.argsort(exact, kind="stable")
    for row in _first(np.diff(exact[in_order], prepend=0) > 1.5 / fps):
        warnings.append(
            Notice(
                "rows-missing",
                "line {line}: rows are missing before it, and were filled in",
                line=line_numbers[in_order[row]],
            )
        )
    return exact.clip(0, LONGEST_S)


def _order(times: np.ndarray, line_numbers: np.ndarray, warnings: list[Notice]) -> np.ndarray:
    order = np.argsort(times, kind="stable")
    for row in _first(np.diff(times[order]) < 1e-6):
        earlier, later = line_numbers[order[row : row + 2]]
        raise refusal(
            "row-time-repeated",
            "line {later}: it has the same time as line {earlier}",
            later=later,
            earlier=earlier,
        )
    for row in _first(np.diff(times) < 0):
        warnings.append(
            Notice(
                "row-order",
                "line {line}: out of order, so the rows were sorted by time",
                line=line_numbers[row + 1],
            )
        )
    return order


def _weights(column: dict[str, np.ndarray], line_numbers: np.ndarray, warnings: list[Notice]) -> np.ndarray:
    """The five vowels and the tongue. A little out of range is overshoot; far out is some other unit."""
    names = (*_VOWELS, "tongue")
    weights = np.column_stack([column.get(name, np.zeros(len(line_numbers))) for name in names])

    def describe(cell: int) -> Notice:
        row, index = divmod(cell, len(names))
        return Notice(
            "cell-value",
            "{cell} is {value:g}",
            cell=_cell_place(line_numbers[row], names[index]),
            value=weights[row, index],
        )

    for cell in _first((weights < -1) | (weights > 2)):
        raise refusal("weight-unit", "{cell}, but weights go from 0 to 1", cell=describe(cell))
    for cell in _first((weights < 0) | (weights > 1)):
        warnings.append(
            Notice(
                "weight-limited", "{cell}, so weights were limited to the range 0 to 1", cell=describe(cell)
            )
        )
    return weights.clip(0, 1)


def _first(faults: np.ndarray) -> list[int]:
    """The index of the first fault, if there is one."""
    return np.flatnonzero(faults)[:1].tolist()
