"""Batches, for every command that has them: many inputs, workers, shards, resuming and reports."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from ... import files
from ...notices import Notice
from ...speech import quality
from .. import console, inputs, process, wildcards
from . import columns, planning, report, resume
from .job import BatchJob, Outcome, Result, Task
from .runner import Runner

__all__ = ["BatchJob", "Outcome", "Task", "add_arguments", "run"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command itself adds `input` (paths), `output` (a str), `format` and, if it has one, `avatar`."""
    inputs.add_arguments(parser)
    add = parser.add_argument_group("batches").add_argument
    add(
        "--list",
        type=Path,
        metavar="FILE",
        help="a CSV with a row for each line: its file, id, text and more",
    )
    add(
        "--columns",
        type=inputs.argument_type(columns.chosen_headings),
        default={},
        metavar="COLUMN=HEADING,...",
        help="the list's own headings, such as: input=Recording,id=Cue",
    )
    add(
        "--report", type=_report, metavar="FILE", help="list each input's result, worst first (.json or .csv)"
    )
    add("--resume", action="store_true", help="redo only what is missing, or whose input or settings changed")
    add(
        "-j", "--jobs", type=_jobs, default=1, metavar="N", help="work in N processes; 0 for one on each core"
    )
    add("--shard", type=_shard, default=(1, 1), metavar="I/N", help="do only part I of N, counted from 1")
    add("-q", "--quiet", action="store_true", help="show only warnings and errors")


def run(args: argparse.Namespace, task: Task) -> int:
    """Do each job that the arguments ask for, and give the exit status."""
    args.input = wildcards.expanded(args.input or [])
    runner = Runner(args, task)
    if process.is_worker():
        from . import workers

        return workers.serve(runner.attempt)

    jobs = planning.plan(args, task)
    if heard := [job for job in jobs if job.has_audio]:
        inputs.require_models(heard[0].settings)  # one error, not one for each job
        folders = dict.fromkeys(job.output.parent for job in heard)
        if warning := resume.quality_change(folders, quality.chosen(args.quality)):
            console.warn(warning)
    results: list[Result] = []
    with console.Progress(len(jobs), args.quiet) as progress:

        def note(result: Result) -> None:
            results.append(result)
            _show(result, progress)

        try:
            _do(jobs, runner, note, progress)
        finally:
            if planning.is_batch(args):
                files.discard_unfinished(job.output for job in jobs if not job.fault)
    if task.write_gathered:
        results = runner.finish(results)
    if args.report:
        report.write(results, args.report)
    counts = Counter(result.status for result in results)
    if len(jobs) != 1 and not args.quiet:
        console.say(f"{counts['ok']} done, {counts['skipped']} up to date, {counts['failed']} failed")
    if not args.quiet and any(result.status == "ok" and result.job.has_audio for result in results):
        inputs.suggest_encoder(args.quality)
    return 1 if counts["failed"] else 0


def _do(
    jobs: list[BatchJob], runner: Runner, note: Callable[[Result], None], progress: console.Progress
) -> None:
    count = min(runner.args.jobs, len(jobs))
    if runner.task.write_gathered:
        runner.gather(jobs, note, progress.show)
    elif count > 1:
        from . import workers

        workers.share_out(jobs, runner.args.relaunch, count, note)
    else:
        for job in jobs:
            note(runner.attempt(job, progress.show))


def _show(result: Result, progress: console.Progress) -> None:
    job = result.job
    if result.status == "failed":
        progress.advance(f"error: {result.cause}", important=True)
    elif result.status == "skipped":
        progress.advance(f"{job.output}: up to date")
    else:
        for warning in result.warnings:
            progress.say(f"warning: {job.input}: {warning}")
        progress.advance(f"{job.input} -> {job.output}" + (f" ({result.rig})" if result.rig else ""))


def _report(text: str) -> Path:
    if Path(text).suffix.lower() not in (".json", ".csv"):
        raise argparse.ArgumentTypeError(Notice("report-suffix", "its name must end in .json or .csv"))
    return Path(text)


def _jobs(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(
            Notice("jobs-number", "it must be a number of processes, or 0 for one on each core")
        )
    return int(text) or process.cores()


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count)):
        raise argparse.ArgumentTypeError(
            Notice("shard-form", "it must be I/N with I from 1 to N, such as 2/8")
        )
    return int(index), int(count)
