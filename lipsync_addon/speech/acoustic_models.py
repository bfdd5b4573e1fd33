"""The two qualities behind one interface. Weights are loaded when they are first needed."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from . import encoder_file, network, voice_heads, windows
from .quality import BEST, FAST, chosen
from .spectrum import BANDS, both_banks, log_powers, mel_bank


class AcousticModel(Protocol):
    """Equal models give equal results, so a model is also the key of its results in the cache."""

    def __hash__(self) -> int: ...

    @property
    def quality(self) -> str: ...

    @property
    def reading_share(self) -> float:
        """Of its time, the part that goes on the spectrum."""

    @property
    def prior(self) -> np.ndarray:
        """Each phone's share of the training data."""

    def load(self) -> None:
        """Raises `LipSyncError` if its weights are damaged."""

    def bank(self, rate: int, size: int) -> np.ndarray:
        """A `spectrum.Bank` that starts with the bands of `mel_bank`."""

    def inputs(self, powers: np.ndarray) -> np.ndarray:
        """What `run` reads of the powers in those bands."""

    def run(self, inputs: np.ndarray) -> windows.Inference:
        """The probabilities of "phones", and the signals of the "voice", on each frame."""


def of_quality(wanted: str | None) -> AcousticModel:
    """Raises `LipSyncError` if the quality is unknown or not installed."""
    return EncoderModel(encoder_file.required()) if chosen(wanted) == BEST else SmallModel()


@dataclass(frozen=True)
class SmallModel:
    quality, reading_share = FAST, 0.28

    @property
    def prior(self) -> np.ndarray:
        return network.shipped().prior

    def load(self) -> None:
        network.shipped()

    def bank(self, rate: int, size: int) -> np.ndarray:
        return mel_bank(rate, size)

    def inputs(self, powers: np.ndarray) -> np.ndarray:
        return powers

    def run(self, inputs: np.ndarray) -> windows.Inference:
        model = network.shipped()
        return windows.with_network(inputs, model, {"phones": model.phones, "voice": voice_heads.of_features})


@dataclass(frozen=True)
class EncoderModel:
    path: Path
    quality, reading_share = BEST, 0.07

    @property
    def prior(self) -> np.ndarray:
        from . import phone_head

        return phone_head.shipped().prior

    def load(self) -> None:
        from . import encoder

        encoder.loaded(self.path)

    def bank(self, rate: int, size: int) -> np.ndarray:
        return both_banks(rate, size)

    def inputs(self, powers: np.ndarray) -> np.ndarray:
        return log_powers(powers[:, BANDS:]).astype(np.float16)

    def run(self, inputs: np.ndarray) -> windows.Inference:
        from . import encoder, phone_head

        heads: dict[str, windows.Head] = {"phones": phone_head.shipped(), "voice": voice_heads.of_encoder}
        return windows.with_encoder(inputs, encoder.loaded(self.path), heads)
