"""What a batch is made of."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from ...pipeline import Decoder
from ...track import Track
from ..inputs import Voice


class BatchJob(NamedTuple):
    input: Path
    output: Path
    format: str  # one of the task's formats
    name: str  # the input's path inside its folder, without the suffix
    avatar: Path | None = None
    dialog: Path | str | None = None  # the spoken text, or the file that holds it
    voice: Voice = Voice()


class Task(NamedTuple):
    """What a command does with each job. A process keeps one task, so it can hold a loaded avatar."""

    work: Callable[[BatchJob, Track], Iterable[str]]  # writes the job's output whole, and gives any warnings
    formats: Sequence[str]  # suffixes without the dot; the first is the default
    settings: object = None  # --resume redoes a job if the repr of this has changed,
    reads: Sequence[Path] = ()  # or any of these files. No output may replace them.
    # With this, all jobs share one output: `work` only gathers, and this is given the last job, to write it.
    finish: Callable[[BatchJob], object] | None = None
    decode: Decoder | None = None  # for the sounds that soundfile cannot read


class Result(NamedTuple):
    job: BatchJob
    status: Literal["ok", "skipped", "failed"]
    cause: str = ""
    duration: float | None = None
    confidence: float | None = None
    warnings: tuple[str, ...] = ()
    rig: str = ""  # that a bake found, with the names that it left unused
