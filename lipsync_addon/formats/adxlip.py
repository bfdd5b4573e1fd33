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
from ..errors import LipSyncError
from ..track import LONGEST_S, RATE, SILENT_DB, Track
from . import table
from .number_rows import encode_rows
from .options import Options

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


def encode(track: Track, options: Options) -> Iterator[bytes]:
    name = " ".join(track.sound_file.replace("\0", "").splitlines()) or f"{_NO_SOUND} Lip Sync"
    yield f"// input: {name}\n// framerate: {RATE} [fps]\n{_COLUMN_LINE}\n".encode(errors="replace")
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


def parse(text: str, options: Options) -> Track:
    warnings: list[str] = []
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


def _read_table(text: str, warnings: list[str]) -> tuple[_Header, np.ndarray, dict[str, np.ndarray]]:
    """The header, each row's line number, and each column that we know by its name."""
    header, line_numbers, values = _Header(), array("q"), array("d")
    known: dict[str, int] = {}
    for line_number, line in table.lines(text):
        if not known and not table.is_row(line):
            if not _read_header_line(line, header, f"line {line_number}") and not warnings:
                warnings.append(f"line {line_number}: not a header or a row, so it was skipped")
        elif not table.is_comment(line):
            row = table.cells(line)
            known = known or _known_columns(header, len(row), line_number, warnings)
            values.extend(_numbers(row, known, len(header.columns), line_number))
            line_numbers.append(line_number)
    if not known:
        raise LipSyncError("not an .adxlip: it has no rows of numbers")
    columns = np.frombuffer(values).reshape(-1, len(known)).T
    return header, np.array(line_numbers), dict(zip(known, columns, strict=True))


def _read_header_line(line: str, header: _Header, place: str) -> bool:
    """Note what a line above the rows says, and tell whether it was understood."""
    if found := re.match(r'(?i)[,;|\s]*("?)//\s*input\s*:(.*)', line):
        name = found[2].rstrip(",;| \t")
        name = (name.removesuffix('"').replace('""', '"') if found[1] else name).strip()
        header.sound_file = "" if name.startswith(_NO_SOUND) else name
    elif found := re.match(r'(?i)[,;|\s"]*//\s*frame ?rate[\s:=]*([^\s[";|]*)', line):
        header.fps = table.number(found[1].rstrip(",").replace(",", "."), f"{place}: the frame rate")
        if not _SLOWEST_FPS <= header.fps <= _FASTEST_FPS:
            raise LipSyncError(
                f"{place}: the frame rate is {header.fps:g}; it must be {_SLOWEST_FPS} to {_FASTEST_FPS}"
            )
    elif "msec" in (names := _column_names(line)):
        for name in _VOWELS:
            if names.count(name) != 1:
                raise LipSyncError(f"{place}: the header must name one column {name.upper()}")
        header.columns = names
    else:
        return table.is_comment(line)
    return True


def _column_names(line: str) -> tuple[str, ...]:
    plain = unicodedata.normalize("NFKC", line).lower()  # a Japanese keyboard types wide brackets
    bare = re.sub(r'\([^()]*\)|//|"', "", plain).replace("toungue", "tongue").replace("_", " ")
    return tuple(name.strip() for name in re.split(r"[,;|\t]", bare) if name.strip())


def _known_columns(header: _Header, count: int, line_number: int, warnings: list[str]) -> dict[str, int]:
    if not header.columns:
        if count not in _COLUMNS_BY_COUNT:
            raise LipSyncError(
                f"line {line_number}: not an .adxlip: it has no header, and {count} columns in place of 11. "
                "(A .csv input is read as .adxlip; viseme curves cannot be read back)"
            )
        header.columns = _COLUMNS_BY_COUNT[count]
        warnings.append("no header names the columns, so they were read in the usual order")
    warnings += [
        f"no column is named {name}, so it is taken as 0"
        for name in ("tongue", "vol")
        if name not in header.columns
    ]
    return {name: index for index, name in enumerate(header.columns) if name in _COLUMNS_BY_COUNT[12]}


def _numbers(row: list[str], known: dict[str, int], count: int, line_number: int) -> list[float]:
    if not max(known.values()) < len(row) <= count:
        raise LipSyncError(f"line {line_number}: {len(row)} columns, where there should be {count}")
    with suppress(ValueError):  # the quick way, for nearly every row
        numbers = [float(row[index]) for index in known.values()]
        if math.isfinite(sum(numbers)):
            return numbers
    return [
        table.number(row[index] or None, f"line {line_number}: column {name.upper()}")
        for name, index in known.items()
    ]


def _times(
    column: dict[str, np.ndarray], fps: float | None, line_numbers: np.ndarray, warnings: list[str]
) -> np.ndarray:
    times = column["msec"] / 1000
    for row in _first((times < 0) | (times > LONGEST_S)):
        raise LipSyncError(
            f"line {line_numbers[row]}: the time is {times[row]:g} s; "
            f"it must be from 0 to the limit of {LONGEST_S // 3600} hours"
        )
    if fps is None or "frame count" not in column:
        warnings.append("the frame rate or the frame count is missing, so the times come from msec alone")
        return times
    exact = column["frame count"] / fps  # older writers round msec
    for row in _first(np.abs(exact - times) > 0.5 / fps):
        raise LipSyncError(
            f"line {line_numbers[row]}: frame {column['frame count'][row]:g} at {fps:g} fps "
            f"is not at {column['msec'][row]:g} msec. Correct the row or the frame rate"
        )
    in_order = np.argsort(exact, kind="stable")
    for row in _first(np.diff(exact[in_order], prepend=0) > 1.5 / fps):
        warnings.append(f"line {line_numbers[in_order[row]]}: rows are missing before it, and were filled in")
    return exact.clip(0, LONGEST_S)


def _order(times: np.ndarray, line_numbers: np.ndarray, warnings: list[str]) -> np.ndarray:
    order = np.argsort(times, kind="stable")
    for row in _first(np.diff(times[order]) < 1e-6):
        earlier, later = line_numbers[order[row : row + 2]]
        raise LipSyncError(f"line {later}: it has the same time as line {earlier}")
    for row in _first(np.diff(times) < 0):
        warnings.append(f"line {line_numbers[row + 1]}: out of order, so the rows were sorted by time")
    return order


def _weights(column: dict[str, np.ndarray], line_numbers: np.ndarray, warnings: list[str]) -> np.ndarray:
    """The five vowels and the tongue. A little out of range is overshoot; far out is some other unit."""
    names = (*_VOWELS, "tongue")
    weights = np.column_stack([column.get(name, np.zeros(len(line_numbers))) for name in names])

    def describe(cell: int) -> str:
        row, index = divmod(cell, len(names))
        return f"line {line_numbers[row]}: column {names[index].upper()} is {weights[row, index]:g}"

    for cell in _first((weights < -1) | (weights > 2)):
        raise LipSyncError(f"{describe(cell)}, but weights go from 0 to 1")
    for cell in _first((weights < 0) | (weights > 1)):
        warnings.append(f"{describe(cell)}, so weights were limited to the range 0 to 1")
    return weights.clip(0, 1)


def _first(faults: np.ndarray) -> list[int]:
    """The index of the first fault, if there is one."""
    return np.flatnonzero(faults)[:1].tolist()
