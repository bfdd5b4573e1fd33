"""Doing jobs in this process, so that one job's failure never stops the next."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

from ... import backups
from ...errors import LipSyncError
from ...notices import Notice
from ...speech import cache
from ...track import Track
from .. import console, inputs, process
from . import planning, resume
from .job import BatchJob, Result, Task

OnProgress = Callable[[float], object] | None


class Runner:
    def __init__(self, args: argparse.Namespace, task: Task) -> None:
        self.args, self.task = args, task
        self._records = resume.Records(task, args.dat_fps, always=planning.is_batch(args))
        self._gathered_from = ""

    def attempt(self, job: BatchJob, progress: OnProgress = None) -> Result:
        """Do a job that has an output of its own."""
        if job.fault:
            return _failed(job, LipSyncError(job.fault))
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
        for job in jobs:
            if job.fault:
                note(_failed(job, LipSyncError(job.fault)))
        jobs = [job for job in jobs if not job.fault]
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
        if not (done and self.task.write_gathered):
            return results
        try:
            last = done[-1].job
            self.task.write_gathered(last, backups.keeping(console.warn, [last.avatar]))
            if done == [result for result in results if not result.job.fault]:
                self._records.store(done, self._gathered_from)
        except Exception as error:
            console.say(f"error: {process.cause(error)}")
            return [_failed(result.job, error) if result.status == "ok" else result for result in results]
        return results

    def _work(self, job: BatchJob, fingerprint: str, progress: OnProgress) -> Result:
        kept: list[Notice] = []
        finish = backups.keeping(kept.append, [*job.files_read, *self.task.reads])
        if job.loop and self.task.work_on_loop:
            self._records.begin(job, fingerprint)
            outcome = self.task.work_on_loop(job, finish)
            return Result(job, "ok", warnings=(*outcome.warnings, *kept), rig=outcome.rig)
        track = self._load(job, progress)
        self._records.begin(job, fingerprint)
        outcome = self.task.work(job, track, finish)
        return Result(
            job,
            "ok",
            duration=round(float(track.duration), 3),
            confidence=None if track.confidence is None else round(float(track.confidence), 3),
            warnings=(*track.warnings, *outcome.warnings, *kept),
            rig=outcome.rig,
            quality=track.analysis.quality if track.analysis else "",
        )

    def _load(self, job: BatchJob, progress: OnProgress) -> Track:
        track = inputs.load(
            job.input,
            job.dialog,
            self.args.dat_fps,
            progress,
            not self.args.dialog_beside,
            settings=job.settings,
            decode=self.task.decode,
        )
        if not job.keeps_evidence:
            cache.clear()
        return job.capture.added_to(track)


def _failed(job: BatchJob, error: Exception) -> Result:
    cause = process.cause(error)
    if not (_names(cause, job.input) or (job.place and job.fault)):
        cause = cause.about(job.input)
    return Result(job, "failed", cause.about(job.place) if job.place else cause)


def _names(notice: Notice, path: Path) -> bool:
    """Whether a file is among the values of a notice, so that it need not be named again."""
    return any(
        _names(value, path)
        if isinstance(value, Notice)
        else isinstance(value, str | Path) and Path(value).name == path.name
        for value in notice.values.values()
    )
