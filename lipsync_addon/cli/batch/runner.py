"""Doing jobs in this process, so that one job's failure never stops the next."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

from ...notices import Notice, names_the_rig, quoted
from .. import backups, console, inputs, process
from . import planning, resume
from .job import BatchJob, Result, Task

OnProgress = Callable[[float], object] | None


class Runner:
    def __init__(self, args: argparse.Namespace, task: Task) -> None:
        self.args, self.task = args, task
        self._records = resume.Records(task, args.dat_fps, args.quality, always=planning.is_batch(args))
        self._gathered_from = ""

    def attempt(self, job: BatchJob, progress: OnProgress = None) -> Result:
        """Do a job that has an output of its own."""
        try:
            fingerprint = self._records.fingerprint([job])
            if self.args.resume and (earlier := self._records.recall([job], fingerprint)):
                return earlier[0]
            result = self._work(job, fingerprint, progress)
            self._records.store([result], fingerprint)
        except Exception as error:
            return _failed(job, error)
        return result

    def gather(self, jobs: Sequence[BatchJob], note: Callable[[Result], None], progress: OnProgress) -> None:
        """Do jobs that share an output, all or none. `finish` then writes it."""
        self._gathered_from = self._records.fingerprint(jobs)
        if self.args.resume and (earlier := self._records.recall(jobs, self._gathered_from)):
            for result in earlier:
                note(result)
            return
        for job in jobs:
            try:
                result = self._work(job, self._gathered_from, progress)
            except Exception as error:
                result = _failed(job, error)
            note(result)

    def finish(self, results: list[Result]) -> list[Result]:
        done = [result for result in results if result.status == "ok"]
        if not (done and self.task.finish):
            return results
        try:
            self.task.finish(done[-1].job)
            if done == results:
                self._records.store(results, self._gathered_from)
        except Exception as error:
            console.say(f"error: {process.cause(error)}")
            return [_failed(result.job, error) if result.status == "ok" else result for result in results]
        return results

    def _work(self, job: BatchJob, fingerprint: str, progress: OnProgress) -> Result:
        track = inputs.load(
            job.input,
            job.dialog,
            self.args.dat_fps,
            progress,
            not self.args.dialog_beside,
            quality=self.args.quality,
            voice=job.voice,
            decode=self.task.decode,
        )
        self._records.begin(job, fingerprint)
        kept: list[Notice] = []
        with backups.kept(kept.append):
            notices = (*track.warnings, *self.task.work(job, track), *kept)
        warnings = tuple(notice for notice in notices if not names_the_rig(notice))
        rig = next((quoted(notice).values["rig"] for notice in notices if names_the_rig(notice)), "")
        confidence = None if track.confidence is None else round(float(track.confidence), 3)
        return Result(job, "ok", "", round(float(track.duration), 3), confidence, warnings, rig)


def _failed(job: BatchJob, error: Exception) -> Result:
    cause = process.cause(error)
    return Result(job, "failed", cause if _names(cause, job.input) else cause.about(job.input))


def _names(notice: Notice, path: Path) -> bool:
    """Whether a file is among the values of a notice, so that it need not be named again."""
    return any(
        _names(value, path)
        if isinstance(value, Notice)
        else isinstance(value, str | Path) and Path(value).name == path.name
        for value in notice.values.values()
    )
