"""The file of --report: what became of each input, with the lines to check first at the top."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path

from ... import files
from .job import Result

_FIELDS = ("input", "output", "status", "cause", "duration", "confidence", "warnings")


def write(results: Sequence[Result], path: Path) -> None:
    rows = [
        (str(job.input), str(job.output), status, cause, duration, confidence, warnings)
        for job, status, cause, duration, confidence, warnings in sorted(results, key=_worst_first)
    ]
    if path.suffix.lower() == ".json":
        text = json.dumps(
            [dict(zip(_FIELDS, row, strict=True)) for row in rows], indent=2, ensure_ascii=False
        )
        files.write_bytes(path, [text.encode(errors="backslashreplace"), b"\n"])
    else:
        table = io.StringIO()
        csv.writer(table).writerows([_FIELDS, *(map(_cell, row) for row in rows)])
        text = table.getvalue()
        encoding = "ascii" if text.isascii() else "utf-8-sig"  # Excel needs the mark to read UTF-8
        files.write_bytes(path, [text.encode(encoding, errors="backslashreplace")])


def _worst_first(result: Result) -> tuple[bool, float, Path]:
    return result.status != "failed", 1 if result.confidence is None else result.confidence, result.job.input


def _cell(value: object) -> object:
    if isinstance(value, tuple):
        value = "; ".join(value)
    if isinstance(value, str) and (value.lstrip()[:1] in ("=", "+", "-", "@") or value[:1] in ("\t", "\r")):
        return f"'{value}"  # or a spreadsheet would run it as a formula
    return value
