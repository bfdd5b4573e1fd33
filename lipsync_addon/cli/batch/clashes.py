"""Outputs that would replace each other, or an input."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from ...notices import Notice
from .. import outputs
from ..process import UsageError
from .job import BatchJob, Task


def distinct(jobs: Sequence[BatchJob], by_name: bool) -> list[BatchJob]:
    """A job that was asked for twice is done once. Different jobs must have different outputs."""
    by_output: dict[str, BatchJob] = {}
    for job in jobs:
        first = by_output.setdefault(job.name if by_name else _identity(job.output), job)
        if first is not job and _sources(first) != _sources(job):
            if by_name:
                raise UsageError(
                    Notice(
                        "same-name",
                        "{first} and {second} would both be named {name}. Rename or move one",
                        first=first.input,
                        second=job.input,
                        name=job.name,
                    )
                )
            raise UsageError(
                Notice(
                    "same-output",
                    "{first} and {second} would both be written to {path}. Rename or move one",
                    first=first.input,
                    second=job.input,
                    path=job.output,
                )
            )
    return list(by_output.values())


def protect_inputs(jobs: Sequence[BatchJob], args: argparse.Namespace, task: Task) -> None:
    """Only a file that --output names, in its own format, may be both read and written; never a text."""
    sources = {args.list, args.pronunciations, *task.reads}.union(
        *((job.input, job.avatar, job.dialog) for job in jobs)
    )
    read = {_identity(path) for path in sources if isinstance(path, Path)}
    for job in jobs:
        named = job.output == Path(args.output or "") and job.output.suffix.lower() == f".{job.format}"
        is_own_text = isinstance(job.dialog, Path) and _identity(job.dialog) == _identity(job.output)
        if (is_own_text or not named) and _identity(job.output) in read:
            raise UsageError(outputs.replaces_input(job.output))
    if args.report and _identity(args.report) in read | {_identity(job.output) for job in jobs}:
        raise UsageError(
            Notice(
                "report-is-input",
                "{path} is an input or an output, and the report would replace it",
                path=args.report,
            )
        )


def _sources(job: BatchJob) -> list[object]:
    parts = (job.input, job.avatar, job.dialog, job.voice)
    return [_identity(part) if isinstance(part, Path) else part for part in parts]


def _identity(path: Path) -> str:
    """The same text for every spelling of a path, whether the file exists yet or not."""
    real = os.path.realpath(path)
    return real.casefold() if sys.platform in ("win32", "darwin") else real
