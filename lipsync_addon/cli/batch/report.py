"""The file of --report: what became of each input, with the lines to check first at the top."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path

from ... import backups, files
from ...errors import LipSyncError
from ...notices import Notice
from .. import console
from .job import Result

_FIELDS = ("input", "output", "status", "cause", "duration", "confidence", "warnings", "rig", "quality", "id")


def names(path: Path) -> list[Path]:
    """The report's name, and those that stand in for it while a spreadsheet has it open."""
    return [path, *(path.with_stem(f"{path.stem}.{number}") for number in range(2, 10))]


def write(results: Sequence[Result], path: Path) -> None:
    """The work is done by now, so a report that cannot have its name takes another."""
    content = _encode(results, path.suffix.lower())
    failures: list[LipSyncError] = []
    for name in names(path):
        try:
            files.write_bytes(name, [content], backups.keeping(console.warn))
        except LipSyncError as error:
            failures.append(error)
            continue
        if failures:
            moved = Notice(
                "report-moved", "{cause}. The report is in {path}", cause=failures[0].notice, path=name
            )
            console.warn(moved)
        return
    raise failures[0]


def _encode(results: Sequence[Result], suffix: str) -> bytes:
    rows = [
        (str(job.input), str(job.output), *rest, job.name) for job, *rest in sorted(results, key=_worst_first)
    ]
    if suffix == ".json":
        text = json.dumps(
            [dict(zip(_FIELDS, row, strict=True)) for row in rows], indent=2, ensure_ascii=False
        )
        return text.encode(errors="backslashreplace") + b"\n"
    table = io.StringIO()
    csv.writer(table).writerows([_FIELDS, *(map(_cell, row) for row in rows)])
    text = table.getvalue()
    encoding = "ascii" if text.isascii() else "utf-8-sig"  # Excel needs the mark to read UTF-8
    return text.encode(encoding, errors="backslashreplace")


def _worst_first(result: Result) -> tuple[bool, float, Path]:
    return result.status != "failed", 1 if result.confidence is None else result.confidence, result.job.input


def _cell(value: object) -> object:
    if isinstance(value, tuple):
        value = "; ".join(value)
    if isinstance(value, str) and (value.lstrip()[:1] in ("=", "+", "-", "@") or value[:1] in ("\t", "\r")):
        return f"'{value}"  # or a spreadsheet would run it as a formula
    return value
