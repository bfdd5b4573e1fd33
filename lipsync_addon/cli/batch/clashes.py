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
    """A job that was asked for twice is done once. Different jobs must have different outputs.

    Of two rows of a job list, the later one fails, so that the others go on.
    """
    first_for: dict[str, BatchJob] = {}
    kept = []
    for job in jobs:
        if (
            job.fault
            or first_for.setdefault(key := job.name if by_name else _identity(job.output), job) is job
        ):
            kept.append(job)
        elif _sources(first := first_for[key]) != _sources(job):
            if not job.place:
                raise UsageError(_clash(first, job, by_name))
            kept.append(job._replace(fault=_clash(first, job, by_name)))
    return kept


def _clash(first: BatchJob, second: BatchJob, by_name: bool) -> Notice:
    if by_name:
        return Notice(
            "same-name",
            "{first} and {second} would both be named {name}. Rename or move one",
            first=first.input,
            second=second.input,
            name=second.name,
        )
    return Notice(
        "same-output",
        "{first} and {second} would both be written to {path}. Rename or move one",
        first=first.input,
        second=second.input,
        path=second.output,
    )


def protect_inputs(jobs: Sequence[BatchJob], args: argparse.Namespace, task: Task) -> None:
    """Only a file that --output names, in its own format, may be both read and written; never a text."""
    jobs = [job for job in jobs if not job.fault]
    sources = {args.list, args.pronunciations, *task.reads}.union(*(job.files_read for job in jobs))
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
    parts = (job.input, job.avatar, job.dialog, job.settings, job.face, job.capture, job.loop)
    return [_identity(part) if isinstance(part, Path) else part for part in parts]


def _identity(path: Path) -> str:
    """The same text for every spelling of a path, whether the file exists yet or not."""
    real = os.path.realpath(path)
    return real.casefold() if sys.platform in ("win32", "darwin") else real
