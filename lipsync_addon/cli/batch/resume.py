"""What each output was made from, so that --resume can tell whether it is up to date."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ... import files
from ...errors import refusal
from ...speech.quality import BEST, chosen
from .. import records
from ..inputs import is_sound
from .job import BatchJob, Result, Task


class Records:
    """A run for one file notes no sources, but keeps true what a batch has noted."""

    def __init__(self, task: Task, dat_fps: float | None, quality: str | None, always: bool) -> None:
        self._task, self._dat_fps, self._quality, self._always = task, dat_fps, quality, always
        self._shared_files: dict[Path, str] = {}

    def fingerprint(self, jobs: Sequence[BatchJob]) -> str:
        """A digest of all that goes into one output, or "" if it gets no record."""
        if not (jobs and (self._always or records.is_beside(jobs[0].output))):
            return ""
        parts: list[object] = [self._task.settings, self._dat_fps, *map(self._shared, self._task.reads)]
        for job in jobs:
            dialog = _content(job.dialog) if isinstance(job.dialog, Path) else job.dialog
            avatar = job.avatar and self._shared(job.avatar)
            parts += [job.input.name, _content(job.input), dialog, avatar, job.format, job.voice]
            # Only the best quality is named, so that records from before there were two stay valid.
            parts += [BEST] if is_sound(job.input) and chosen(self._quality) == BEST else []
            parts += [job.name] if self._task.finish else []
        return records.digest(ascii(parts).encode())

    def recall(self, jobs: Sequence[BatchJob], fingerprint: str) -> list[Result]:
        """The earlier results, if the output is there and nothing has changed."""
        if not (jobs and jobs[0].output.is_file() and jobs[0].output.stat().st_size):
            return []
        record = records.read(jobs[0].output)
        try:
            if record["version"] > records.VERSION:
                raise refusal(
                    "record-newer",
                    "{path}: made by a newer Lip Sync. Update it, or run without --resume",
                    path=records.path_of(jobs[0].output),
                )
            if record["fingerprint"] != fingerprint:
                return []
            return [
                Result(job, "skipped", "", duration, confidence, tuple(warnings), record.get("rig", ""))
                for job, (duration, confidence, warnings) in zip(jobs, record["lines"], strict=True)
            ]
        except (ValueError, LookupError, TypeError):
            return []  # with no sound record, the job is simply done again

    def begin(self, job: BatchJob, fingerprint: str) -> None:
        """Void the record before its output changes, or a kill between the two would leave it lying."""
        if fingerprint:
            self._write(job.output, "", [])

    def store(self, results: Sequence[Result], fingerprint: str) -> None:
        if fingerprint:
            self._write(results[0].job.output, fingerprint, results)

    def _write(self, output: Path, fingerprint: str, results: Sequence[Result]) -> None:
        lines = [(result.duration, result.confidence, result.warnings) for result in results]
        try:
            rig = results[0].rig if results else ""
            records.write_beside(output, fingerprint=fingerprint, lines=lines, rig=rig)
        except OSError as error:
            raise files.unwritable(output, error) from error

    def _shared(self, path: Path) -> str:
        if path not in self._shared_files:
            self._shared_files[path] = _content(path)
        return self._shared_files[path]


def _content(path: Path) -> str:
    """Content and not time, which a fresh checkout or a copy changes for every file."""
    import hashlib

    try:
        if not path.is_file():
            return "missing"
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"  # the job itself will say why
