"""What each output was made from, so that --resume can tell whether it is up to date."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from ... import files, records
from ...errors import refusal
from ...notices import Notice
from ...speech.quality import chosen
from .job import BatchJob, Result, Task

_RECALLED = ("duration", "confidence", "warnings", "rig", "quality")


class Records:
    """A run for one file notes no sources, but keeps true what a batch has noted."""

    def __init__(self, task: Task, dat_fps: float | None, always: bool) -> None:
        self._task, self._dat_fps, self._always = task, dat_fps, always
        self._shared_files: dict[Path, str] = {}

    def fingerprint(self, jobs: Sequence[BatchJob]) -> str:
        """A digest of all that goes into one output, or "" if it gets no record."""
        if not (jobs and (self._always or records.is_beside(jobs[0].output))):
            return ""
        sources = {
            "settings": self._task.settings,
            "dat_fps": self._dat_fps,
            "files": list(map(self._shared, self._task.reads)),
            "jobs": list(map(self._sources, jobs)),
        }
        return records.digest(json.dumps(_named(sources), sort_keys=True).encode())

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
                Result(job, "skipped", **line | {"warnings": tuple(line["warnings"])})
                for job, line in zip(jobs, record["lines"], strict=True)
            ]
        except (ValueError, LookupError, TypeError):
            return []  # with no valid record, the job is simply done again

    def begin(self, job: BatchJob, fingerprint: str) -> None:
        """Void the record before its output changes, or a kill between the two would leave it lying."""
        if fingerprint:
            self._write(job.output, "", [])

    def store(self, results: Sequence[Result], fingerprint: str) -> None:
        if fingerprint:
            self._write(results[0].job.output, fingerprint, results)

    def _write(self, output: Path, fingerprint: str, results: Sequence[Result]) -> None:
        lines = [{name: getattr(result, name) for name in _RECALLED} for result in results]
        try:
            records.write_beside(output, fingerprint=fingerprint, lines=lines)
        except OSError as error:
            raise files.unwritable(output, error) from error

    def _sources(self, job: BatchJob) -> dict[str, object]:
        capture = job.capture.capture
        return {
            "name": job.name,
            "input": None if job.loop else [job.input.name, _content(job.input)],
            "text": _content(job.dialog) if isinstance(job.dialog, Path) else job.dialog,
            "avatar": job.avatar and self._shared(job.avatar),
            "format": job.format,
            "analysis": job.settings._replace(
                quality=chosen(job.settings.quality) if job.has_audio else None
            ),
            "face": job.face,
            "capture": capture and [_content(capture), job.capture._replace(capture=None)],
        }

    def _shared(self, path: Path) -> str:
        if path not in self._shared_files:
            self._shared_files[path] = _content(path)
        return self._shared_files[path]


def quality_change(folders: Iterable[Path], quality: str) -> Notice | None:
    """A warning if earlier outputs in these folders were heard in another quality, as on a mixed farm."""
    for folder in folders:
        lines = (line for record in records.all_in(folder) for line in record.get("lines") or ())
        others = (line.get("quality") for line in lines if isinstance(line, dict))
        if other := next((each for each in others if each and each != quality), None):
            return Notice(
                "quality-changed",
                "{path} has lines of the quality {other}, and this run has {quality}. "
                "To keep them alike, give --quality on every computer",
                path=folder,
                other=other,
                quality=quality,
            )
    return None


def _named(value: object) -> object:
    """As JSON with only what differs from its default, so that a release's new setting redoes nothing."""
    if dataclasses.is_dataclass(value):
        usual = {
            each.name: each.default_factory() if callable(each.default_factory) else each.default
            for each in dataclasses.fields(value)
        }
    elif hasattr(value, "_fields"):
        usual = dict.fromkeys(value._fields) | getattr(value, "_field_defaults", {})
    elif isinstance(value, dict):
        return {str(name): _named(each) for name, each in value.items() if each is not None}
    elif isinstance(value, list | tuple):
        return list(map(_named, value))
    else:
        return value.as_posix() if isinstance(value, Path) else value
    return _named({name: each for name in usual if (each := getattr(value, name)) != usual[name]})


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
