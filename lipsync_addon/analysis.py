"""What is known of a line: the facts from which its motion is worked out. All times are in seconds."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from .directions import Direction
from .notices import Notice

Origin = Literal["sound", "cues", "vowels"]  # timed phones, heard or from a file; a Rhubarb file; an .adxlip


class Cue(NamedTuple):
    """One of Rhubarb's mouth shapes, held for start <= t < end."""

    start: float
    end: float
    shape: str


class Phone(NamedTuple):
    """One of `speech.phones.PHONES`, heard for start <= t < end."""

    start: float
    end: float
    name: str

    @property
    def text(self) -> str:
        """The same as `name`, so that phones read like words."""
        return self.name


class Word(NamedTuple):
    """A word of the transcript, in its own spelling, heard for start <= t < end."""

    start: float
    end: float
    text: str


class Turn(NamedTuple):
    """One speaker has the word for start <= t < end."""

    start: float
    end: float
    speaker: str


class AnalysisSettings(NamedTuple):
    """All that steers an analysis, besides its audio."""

    transcript: str | None = None
    language: str = ""  # a code such as "es"; without one, the text and the audio decide
    speaker: str = ""  # only this speaker's lines move the mouth
    channel: str = ""  # "left", "right" or a number from 1; without one, all are mixed
    pronunciations: str = ""  # the text of a pronunciation list
    quality: str | None = None  # by default, the best that is installed
    transcribe: bool = False  # write the words down, if there is no transcript
    transcriber: str = ""  # a size of Whisper or a folder; by default, the best that is installed
    speakers: int | str | None = None  # tell so many voices apart; "auto" finds their number
    # What those two found earlier, and the user may since have corrected:
    doubts: tuple[Word, ...] = ()  # the doubtful words of the transcript, each somewhere within its times
    turns: tuple[Turn, ...] = ()  # they go before the names in the transcript

    def named(self) -> dict[str, object]:
        """The values that are not their defaults. Hash these, so that a new field changes no hash."""
        return {name: value for name, value in self._asdict().items() if value != self._field_defaults[name]}


@dataclass(frozen=True, eq=False)
class Analysis:
    """A scene stores this rather than finished curves, so that better motion needs no new analysis.

    `signals` has one frame every 10 ms under each name: always `loudness` in dB, and for an .adxlip
    its `vowels` and `tongue`. Motion must play an analysis that lacks any other.
    """

    origin: Origin
    duration: float
    signals: dict[str, np.ndarray] = field(default_factory=dict)
    phones: tuple[Phone, ...] = ()
    words: tuple[Word, ...] = ()
    cues: tuple[Cue, ...] = ()  # only those of a Rhubarb file
    sound_file: str = ""
    confidence: float | None = None  # 0 to 1, only if a sound was heard
    warnings: tuple[Notice, ...] = ()
    analyser_version: int = 0  # 0 if it was read from a file
    quality: str = ""  # which of the analyser's models heard it
    doubtful: tuple[int, ...] = ()  # the indices of the words that fit the sound poorly
    language: str = ""  # in which the transcript was read
    directions: tuple[Direction, ...] = ()  # the transcript's tags
    turns: tuple[Turn, ...] = ()  # of all speakers, even if one was chosen
