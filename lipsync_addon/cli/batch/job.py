"""What a batch is made of."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from ...analysis import AnalysisSettings
from ...files import Finish, valid_name
from ...formats.options import FaceOptions
from ...notices import Notice
from ...pipeline import Decoder
from ...track import Track
from ..face_flags import CaptureOptions
from ..inputs import is_sound


class BatchJob(NamedTuple):
    input: Path  # for a loop, which has none, its name
    output: Path
    format: str  # one of the task's formats
    name: str  # its id in a job list, or else the input's path inside its folder, without the suffix
    avatar: Path | None = None
    dialog: Path | str | None = None  # the spoken text, or the file that holds it
    settings: AnalysisSettings = AnalysisSettings()
    face: FaceOptions = FaceOptions()
    capture: CaptureOptions = CaptureOptions()
    loop: str = ""  # "idle" or "listen", for a clip that plays between lines
    keeps_evidence: bool = True  # false in a batch that has no audio file twice, whose memory then stays flat
    place: Notice | None = None  # of its row in a job list
    fault: Notice | None = None  # why it cannot be done, if that is known before it starts

    @property
    def clip_name(self) -> str:
        """In a file of its own."""
        return valid_name(self.name.rpartition("/")[2])

    @property
    def has_audio(self) -> bool:
        return not (self.loop or self.fault) and is_sound(self.input)

    @property
    def files_read(self) -> list[Path]:
        paths = (None if self.loop else self.input, self.avatar, self.dialog, self.capture.capture)
        return [path for path in paths if isinstance(path, Path)]


class Outcome(NamedTuple):
    warnings: Iterable[str] = ()
    rig: str = ""  # that a bake found, with the names that it left unused


class Task(NamedTuple):
    """What a command does with each job. A process keeps one task, so it can hold a loaded avatar."""

    work: Callable[[BatchJob, Track, Finish], Outcome]  # writes the job's output whole
    formats: Sequence[str]  # suffixes without the dot; the first is the default
    settings: object = None  # --resume redoes a job if any value in this has changed,
    reads: Sequence[Path] = ()  # or any of these files. No output may replace them.
    # With this, all jobs share one output: `work` only gathers, and this is given the last job, to write it.
    write_gathered: Callable[[BatchJob, Finish], object] | None = None
    decode: Decoder | None = None  # for the audio that soundfile cannot read
    work_on_loop: Callable[[BatchJob, Finish], Outcome] | None = None  # with this, the batch gets loops


class Result(NamedTuple):
    job: BatchJob
    status: Literal["ok", "skipped", "failed"]
    cause: str = ""
    duration: float | None = None
    confidence: float | None = None
    warnings: tuple[str, ...] = ()
    rig: str = ""
    quality: str = ""  # of the model that heard its audio
