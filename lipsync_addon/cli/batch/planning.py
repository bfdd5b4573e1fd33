"""From the arguments to the list of jobs, checked before any work starts."""

from __future__ import annotations

import argparse
import errno
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ... import files, formats, records
from ...errors import LipSyncError, refusal
from ...formats.clips.clip import LOOPS, loop_name
from ...notices import Notice
from .. import face_flags, inputs, outputs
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
                "--dialog is for one audio file. For many, use --dialog-beside or a --list with texts",
            )
        )
    if args.capture and _has_many(args):
        raise UsageError(
            Notice("capture-for-many", "--capture is for one line. For many, use a --list with captures")
        )
    named_output, file_format = _named_output(args, task)
    jobs = list(_jobs(args, task, file_format, named_output))
    if not jobs:
        raise refusal(
            "folder-no-inputs",
            "{path}: no audio, .adxlip or Rhubarb file was found in it",
            path=args.list or args.input[0],
        )
    if task.work_on_loop:
        jobs += list(_loops(jobs, args, task))
    jobs = clashes.distinct(jobs, by_name=task.write_gathered is not None)
    clashes.protect_inputs(jobs, args, task)
    heard = [job.input for job in jobs if job.has_audio]
    if 1 < len(heard) == len(set(heard)):
        jobs = [job._replace(keeps_evidence=False) for job in jobs]
    index, count = args.shard
    # Jobs of one avatar stay together, so that a worker loads each avatar once.
    return _with_writable_outputs(sorted(jobs, key=lambda job: str(job.avatar))[index - 1 :: count])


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
        if task.write_gathered:
            raise UsageError(
                Notice(
                    "one-file-output",
                    "one file needs an output whose name ends in {suffixes}",
                    suffixes=_listed(task),
                )
            )
        return None, args.format or task.formats[0]
    if _has_many(args) and not task.write_gathered:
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
    shared = BatchJob(
        Path(),
        Path(),
        file_format,
        "",
        getattr(args, "avatar", None),
        settings=inputs.settings(args),
        face=face_flags.face(args),
        capture=face_flags.capture(args),
    )

    def job(path: Path, name: str) -> BatchJob:
        file_name = f"{name}.{formats.spelt(file_format)}"
        output = named_output or (folder / file_name if folder else path.parent / Path(file_name).name)
        return shared._replace(input=path, output=output, name=name, dialog=inputs.dialog_file(path, args))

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

        for row in job_list.read(args.list, args.columns):
            path = row.values.get("input", args.list)
            planned = job(path, row.values.get("id", path.stem))._replace(place=row.place, fault=row.fault)
            planned = _with_row(planned, row.values, has_avatars=hasattr(args, "avatar"))
            if "output" in row.values and not task.write_gathered:
                planned = _with_output(planned, folder or args.list.parent, row.values["output"], task)
            yield planned


def _with_row(job: BatchJob, values: dict[str, Any], has_avatars: bool) -> BatchJob:
    """A row's cells overrule the flags. Most columns are named for the field that they set."""

    def cells(fields: Sequence[str]) -> dict[str, Any]:
        return {name: values[name] for name in fields if name in values}

    return job._replace(
        avatar=values.get("avatar", job.avatar) if has_avatars else None,
        dialog=values.get("text", job.dialog),
        settings=job.settings._replace(**cells(job.settings._fields)),
        face=job.face._replace(**cells(job.face._fields)),
        capture=job.capture._replace(**cells(job.capture._fields)),
    )


def _loops(lines: Sequence[BatchJob], args: argparse.Namespace, task: Task) -> Iterator[BatchJob]:
    """For each avatar, an idle and a listening loop in the command's mood, and in each other of its lines."""
    usual, by_avatar = face_flags.face(args), dict[Path | None, list[BatchJob]]()
    for line in (line for line in lines if not line.fault):
        by_avatar.setdefault(line.avatar, []).append(line)
    for avatar, own in by_avatar.items():
        subfolder = f"{avatar.stem}/" if avatar and len(by_avatar) > 1 and not task.write_gathered else ""
        moods = [(each.mood, each.mood_strength) for each in (usual, *(line.face for line in own))]
        for mood, strength in dict.fromkeys(moods):
            face = usual._replace(mood=mood, mood_strength=strength)
            for loop in LOOPS:
                name = subfolder + loop_name(loop, *(() if face == usual else (mood or "auto", strength)))
                folder = Path(args.output) if args.output else own[0].output.parent
                output = own[0].output if task.write_gathered else folder / f"{name}.{own[0].format}"
                yield BatchJob(Path(name), output, own[0].format, name, avatar, face=face, loop=loop)


def _with_writable_outputs(jobs: Sequence[BatchJob]) -> list[BatchJob]:
    """A job that has nowhere to go fails before it is analysed. If all would, that is one refusal."""
    doable = [job for job in jobs if not job.fault]
    folders = {job.output.parent for job in doable if not _is_device(job.output)}
    faults = {folder: fault for folder in folders if (fault := _why_unwritable(folder))}
    if doable and all(job.output.parent in faults for job in doable):
        raise LipSyncError(faults[doable[0].output.parent])
    return [job._replace(fault=job.fault or faults.get(job.output.parent)) for job in jobs]


def _why_unwritable(folder: Path) -> Notice | None:
    nearest = next(each for each in (folder.absolute(), *folder.absolute().parents) if os.path.lexists(each))
    if not _is_folder(nearest):
        return files.unwritable(folder, FileExistsError()).notice
    if not os.access(nearest, os.W_OK):
        return files.unwritable(folder, OSError(errno.EACCES, os.strerror(errno.EACCES))).notice
    return None


def _without_earlier_outputs(jobs: Sequence[BatchJob]) -> list[BatchJob]:
    """What an earlier run wrote beside its source gives way to that source."""
    earlier = {job for job in jobs if records.is_beside(job.input)}
    sources = {job.name for job in jobs if job not in earlier}
    stale = {job for job in earlier if job.name in sources or files.same_file(job.input, job.output)}
    return [job for job in jobs if job not in stale]


def _with_output(job: BatchJob, folder: Path, cell: str, task: Task) -> BatchJob:
    output = folder / cell
    suffix = output.suffix.lower()[1:]
    if cell.endswith(("/", os.sep)) or _is_folder(output):
        return job._replace(output=output / job.output.name)
    if suffix in task.formats:
        return job._replace(output=output, format=suffix)
    if suffix.isalpha():
        fault = Notice(
            "list-output-suffix",
            "the output {cell} must end in {suffixes}",
            cell=cell,
            suffixes=_listed(task),
        )
        return job._replace(fault=job.fault or fault)
    return job._replace(output=output.parent / f"{output.name}.{formats.spelt(job.format)}")


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 - Path.is_dir raises for a bad path, which must fail only its job


def _is_device(path: Path) -> bool:
    """Such as /dev/stdout, which is written to whatever its folder allows."""
    return os.path.exists(path) and not (path.is_file() or path.is_dir())  # noqa: PTH110 - as above


def _listed(task: Task) -> str:
    return ", ".join(f".{name}" for name in task.formats)
