"""The public view of a line, which scripts read and files hold. All times are in seconds."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .analysis import Analysis, AnalysisSettings, Cue, Origin, Phone, Turn, Word
from .capture import Capture
from .notices import Notice

RATE = 100  # frames per second of analysis; frame n is the moment n / RATE
LONGEST_S = 4 * 3600
SILENT_DB = -96.0

VISEMES = ("sil", "PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn", "RR", "aa", "E", "I", "O", "U")
SHAPES = ("X", "A", "B", "C", "D", "E", "F", "G", "H")
VOWELS = ("aa", "I", "U", "E", "O")  # the visemes of an .adxlip's columns, in its order


@dataclass(frozen=True, eq=False)
class Track:
    """The mouth through one line. It knows nothing of frames, rigs or Blender."""

    origin: Origin  # what the rest was worked out from
    duration: float
    cues: tuple[Cue, ...]  # from 0 to the duration, with no gaps
    visemes: np.ndarray  # frames x VISEMES, 0 to 1
    vowels: np.ndarray  # frames x VOWELS, 0 to 1
    tongue: np.ndarray  # frames, 0 to 1
    loudness: np.ndarray  # frames, in dB
    phones: tuple[Phone, ...] = ()  # only when the origin is sound
    sound_file: str = ""
    confidence: float | None = None  # 0 to 1, only when the origin is sound
    warnings: tuple[Notice, ...] = ()
    analysis: Analysis | None = None  # what it was derived from, unless it was read from a file
    words: tuple[Word, ...] = ()  # only if a transcript was used, or a file had them
    settings: AnalysisSettings | None = None  # how a command heard it, for a scene to store
    jaw: np.ndarray | None = None  # frames: how far a shout opens beyond the visemes, as a weight of `aa`
    cue_amounts: np.ndarray | None = None  # frames: the size that edited cues ask for, already in the visemes
    capture: Capture | None = None  # a real face that is played with the line

    @property
    def turns(self) -> tuple[Turn, ...]:
        """Who speaks when, by the voices or by the names in the transcript."""
        return self.analysis.turns if self.analysis else ()

    @property
    def doubtful(self) -> tuple[int, ...]:
        """The indices of the `words` that fit the audio poorly, or that the transcriber was unsure of."""
        return self.analysis.doubtful if self.analysis else ()
