"""What each output was made from, so that --resume can tell whether it is up to date.

Each output has a small record of its own in a hidden folder beside it. So workers and shards
share no file and need no lock, and a kill can cost only the job in hand.
"""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from pathlib import Path

from ... import files
from ...errors import refusal
from .job import BatchJob, Result, Task

_FOLDER = ".lipsync"
_VERSION = 1


def record_of(output: Path) -> Path:
    # A digest, because the name itself may already be as long as the file system allows.
    return output.parent / _FOLDER / f".{_digest(os.fsencode(output.name))}"


def is_our_output(path: Path) -> bool:
    return (path.parent / _FOLDER).is_dir() and record_of(path).exists()


class Records:
    """A run for one file leaves no records, but keeps true those that a batch left there."""

    def __init__(self, task: Task, dat_fps: float | None, always: bool) -> None:
        self._task, self._dat_fps, self._always = task, dat_fps, always
        self._shared_files: dict[Path, str] = {}

    def fingerprint(self, jobs: Sequence[BatchJob]) -> str:
        """A digest of all that goes into one output, or "" if it gets no record."""
        if not (jobs and (self._always or is_our_output(jobs[0].output))):
            return ""
        parts: list[object] = [self._task.settings, self._dat_fps, *map(self._shared, self._task.reads)]
        for job in jobs:
            dialog = _content(job.dialog) if isinstance(job.dialog, Path) else job.dialog
            avatar = job.avatar and self._shared(job.avatar)
            parts += [job.input.name, _content(job.input), dialog, avatar, job.format, job.voice]
            parts += [job.name] if self._task.finish else []
        return _digest(ascii(parts).encode())

    def recall(self, jobs: Sequence[BatchJob], fingerprint: str) -> list[Result]:
        """The earlier results, if the output is there and nothing has changed."""
        if not (jobs and jobs[0].output.is_file() and jobs[0].output.stat().st_size):
            return []
        path = record_of(jobs[0].output)
        try:
            record = json.loads(path.read_bytes())
            if record["version"] > _VERSION:
                raise refusal(
                    "record-newer",
                    "{path}: made by a newer Lip Sync. Update it, or run without --resume",
                    path=path,
                )
            if record["fingerprint"] != fingerprint:
                return []
            return [
                Result(job, "skipped", "", duration, confidence, tuple(warnings))
                for job, (duration, confidence, warnings) in zip(jobs, record["lines"], strict=True)
            ]
        except (OSError, ValueError, LookupError, TypeError):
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
        record = {"version": _VERSION, "output": output.name, "fingerprint": fingerprint, "lines": lines}
        path = record_of(output)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(record), encoding="ascii")  # a part of it is not JSON, so it is void
        except OSError as error:
            raise files.unwritable(output, error) from error

    def _shared(self, path: Path) -> str:
        if path not in self._shared_files:
            self._shared_files[path] = _content(path)
        return self._shared_files[path]


def _digest(data: bytes) -> str:
    import hashlib  # slow to import, and a run for one file does without it

    return hashlib.sha256(data).hexdigest()[:32]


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
