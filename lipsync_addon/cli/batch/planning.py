"""From the arguments to the list of jobs, checked before any work starts."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ... import files, formats
from ...errors import refusal
from ...notices import Notice
from .. import inputs, outputs, records
from ..process import UsageError
from . import clashes, folders, report
from .job import BatchJob, Task


def is_batch(args: argparse.Namespace) -> bool:
    return args.resume or _has_many(args)


def plan(args: argparse.Namespace, task: Task) -> list[BatchJob]:
    """This shard's jobs. Every shard checks the whole batch, so all agree on a refusal."""
    if not (args.input or args.list):
        raise UsageError(Notice("no-input", "no input: give a file, a folder or --list"))
    if args.dialog and _has_many(args):
        raise UsageError(
            Notice(
                "dialog-for-many",
                "--dialog is for one sound. For many, use --dialog-beside or a --list with texts",
            )
        )
    named_output, file_format = _named_output(args, task)
    jobs = list(_jobs(args, task, file_format, named_output))
    if not jobs:
        raise refusal(
            "folder-no-inputs",
            "{path}: no sound, .adxlip or Rhubarb file was found in it",
            path=args.list or args.input[0],
        )
    jobs = clashes.distinct(jobs, by_name=task.finish is not None)
    clashes.protect_inputs(jobs, args, task)
    index, count = args.shard
    # Jobs of one avatar stay together, so that a worker loads each avatar once.
    return sorted(jobs, key=lambda job: str(job.avatar))[index - 1 :: count]


def _has_many(args: argparse.Namespace) -> bool:
    paths = args.input or []
    return bool(args.list) or len(paths) > 1 or any(map(_is_folder, paths))


def _named_output(args: argparse.Namespace, task: Task) -> tuple[Path | None, str]:
    """The output if it names a file, not a folder, and the format to write."""
    output = Path(args.output or "")
    suffix = output.suffix.lower()[1:]
    known = suffix in task.formats
    is_folder = not args.output or args.output.endswith(("/", os.sep)) or output.is_dir()
    if is_folder or not (known or output.exists() or (suffix and not _has_many(args))):
        if task.finish:
            raise UsageError(
                Notice(
                    "one-file-output",
                    "one file needs an output whose name ends in {suffixes}",
                    suffixes=_listed(task),
                )
            )
        return None, args.format or task.formats[0]
    if _has_many(args) and not task.finish:
        raise UsageError(
            Notice(
                "output-not-folder",
                "{path}: several inputs need a folder as the output, not a file",
                path=output,
            )
        )
    if known and args.format not in (None, suffix):
        raise UsageError(outputs.format_conflict(output, args.format))
    if not (known or args.format):
        raise UsageError(
            Notice(
                "output-format-unknown",
                "{path}: unknown format: end the name in {suffixes}, or in / for a folder",
                path=output,
                suffixes=_listed(task),
            )
        )
    return output, args.format or suffix


def _jobs(
    args: argparse.Namespace, task: Task, file_format: str, named_output: Path | None
) -> Iterator[BatchJob]:
    folder = Path(args.output) if args.output and not named_output else None

    suffix, voice = formats.spelt(file_format), inputs.voice(args)

    def job(path: Path, name: str) -> BatchJob:
        output = folder / f"{name}.{suffix}" if folder else path.parent / f"{path.stem}.{suffix}"
        avatar = getattr(args, "avatar", None)
        return BatchJob(
            path, named_output or output, file_format, name, avatar, inputs.dialog_file(path, args), voice
        )

    for path in args.input or []:
        if _is_folder(path):
            reports = report.names(args.report) if args.report else []
            found = folders.walk(
                path, leave_out=[folder, *reports, args.list, args.pronunciations, *task.reads]
            )
            jobs = [job(file, file.relative_to(path).with_suffix("").as_posix()) for file in found]
            yield from _without_earlier_outputs(jobs)
        else:
            yield job(path, path.stem)
    if args.list:
        from . import job_list

        for row in job_list.read(args.list):
            planned = job(row.input, row.input.stem)._replace(voice=voice._replace(**row.voice))
            if row.text:
                planned = planned._replace(dialog=row.text)
            if row.avatar and hasattr(args, "avatar"):
                planned = planned._replace(avatar=row.avatar)
            if row.output and not task.finish:
                planned = _with_output(planned, folder or args.list.parent, row.output, task, row.place)
            yield planned


def _without_earlier_outputs(jobs: Sequence[BatchJob]) -> list[BatchJob]:
    """What an earlier run wrote beside its source gives way to that source."""
    earlier = {job for job in jobs if records.is_beside(job.input)}
    sources = {job.name for job in jobs if job not in earlier}
    stale = {job for job in earlier if job.name in sources or files.same_file(job.input, job.output)}
    return [job for job in jobs if job not in stale]


def _with_output(job: BatchJob, folder: Path, cell: str, task: Task, place: Notice) -> BatchJob:
    output = folder / cell
    suffix = output.suffix.lower()[1:]
    if cell.endswith(("/", os.sep)) or _is_folder(output):
        return job._replace(output=output / job.output.name)
    if suffix in task.formats:
        return job._replace(output=output, format=suffix)
    if suffix.isalpha():
        raise refusal(
            "list-output-suffix",
            "{place}: the output {cell} must end in {suffixes}",
            place=place,
            cell=cell,
            suffixes=_listed(task),
        )
    return job._replace(output=output.parent / f"{output.name}.{formats.spelt(job.format)}")


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 - Path.is_dir raises for a bad path, which must fail only its job


def _listed(task: Task) -> str:
    return ", ".join(f".{name}" for name in task.formats)
