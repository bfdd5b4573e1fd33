"""Running the models of a quality over a recording, to its `Evidence`."""

from __future__ import annotations

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType

import numpy as np

from ..notices import Notice
from ..steps import scaled
from ..track import RATE
from . import background, decoding, features, kernels, voice_heads
from .acoustic_models import AcousticModel
from .phones import INDEX, PHONES, SILENCE
from .recording import Recording
from .spectrum import BANDS

SCRATCH_BYTES = 16 << 20
LONG_FRAMES = 30 * RATE  # shorter audio is over before more threads would pay
SCORED_FRAMES = 4000  # in one slice


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the models hear in one recording, whatever its text and whoever is to say it. It is read-only."""

    quality: str
    duration: float
    scores: np.ndarray  # frames x phones, as `decoding.scores_of`
    signals: Mapping[str, np.ndarray]  # "loudness" in dB, and `voice_heads.SIGNALS`
    confidence: float  # the mean probability of the likeliest phone, over the speech
    warnings: tuple[Notice, ...]

    @property
    def speech(self) -> np.ndarray:
        """Whether each frame is spoken."""
        return self.scores[:, INDEX[SILENCE]] < 0

    @cached_property
    def nbytes(self) -> int:
        return self.scores.nbytes + sum(signal.nbytes for signal in self.signals.values())


def evidence(recording: Recording, model: AcousticModel) -> Generator[float, None, Evidence]:
    """From the cache, if it is there. Raises `LipSyncError` if the audio or the model cannot be read."""
    return recording.once(model, lambda: _inferred(recording, model))


def outputs(inputs: np.ndarray, model: AcousticModel) -> Generator[float, None, dict[str, np.ndarray]]:
    """The voice's signals, the phones' "scores", and "sureness": the probability of the likeliest phone."""
    use_cores_for(len(inputs))
    heads = yield from model.run(inputs)
    phones = heads.get("phones", np.zeros((0, len(PHONES)), np.float32))
    sureness = np.empty(len(phones), np.float32)
    for first in range(0, len(phones), SCORED_FRAMES):  # in place, since hours of frames fill much memory
        block = slice(first, first + SCORED_FRAMES)
        sureness[block] = phones[block].max(axis=1)
        phones[block] = decoding.scores_of(phones[block], model.prior, model.quality)
        yield 1
    names = voice_heads.SIGNALS[model.quality]
    voice = dict(zip(names, heads["voice"].T.astype(np.float16), strict=True)) if heads else {}
    return voice | {"scores": phones, "sureness": sureness}


def use_cores_for(frames: int) -> None:
    kernels.use_cores(kernels.most_cores() if frames >= LONG_FRAMES else 1)


def _inferred(recording: Recording, model: AcousticModel) -> Generator[float, None, Evidence]:
    # Once glibc has freed a block this large, it keeps smaller ones for reuse. Otherwise it hands each
    # array back to the system, and page faults take a quarter of an analysis.
    np.empty(SCRATCH_BYTES, np.uint8)
    model.load()
    yield 0
    reading = recording.read(
        model.bank, lambda powers: (features.loudness(powers[:, :BANDS]), model.inputs(powers))
    )
    (loudness, inputs), duration, channels, warnings = yield from scaled(reading, 0, model.reading_share)
    signals = yield from scaled(outputs(inputs, model), model.reading_share, 1 - model.reading_share)
    scores, sureness = signals.pop("scores"), signals.pop("sureness")
    background.hush(scores, loudness)
    signals = {"loudness": loudness, **signals}
    for array in (scores, *signals.values()):
        array.flags.writeable = False
    speech = scores[:, INDEX[SILENCE]] < 0
    confidence = float(sureness[speech].mean()) if speech.any() else 0.0
    warnings += () if speech.any() else (_no_speech(channels),)
    return Evidence(model.quality, duration, scores, MappingProxyType(signals), confidence, warnings)


def _no_speech(channels: int) -> Notice:
    if channels == 1:
        return Notice("no-speech", "no speech was heard")
    return Notice(
        "no-speech-in-mix", "no speech was heard. If the voice is on one channel, choose that channel"
    )
