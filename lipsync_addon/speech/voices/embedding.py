"""Resemblyzer's voice encoder, run by numpy: three LSTM layers from a window of speech to its embedding."""

from __future__ import annotations

from collections.abc import Generator
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from .. import safetensors
from ..kernels import linear
from ..spectrum import mel_bank, slaney_bank
from .model_file import BANDS, LAYERS, WIDTH

WINDOW_FRAMES, LONGEST_HOP = 140, 45
PHRASE_PAUSE, SHORTEST_PHRASE = 25, 15  # frames. Voices mostly change in pauses, so no window crosses one
WINDOWS_AT_ONCE, FRAMES_PER_SLICE = 256, 5
USUAL_POWER = 10 ** (
    -26 / 10
)  # it reads plain powers, not logarithms, so each window is brought to this level
LIBROSA_AREA = 400**2  # it was trained on librosa's spectrum, which is not divided by the window's size


@lru_cache(maxsize=16)
def bank(rate: int, size: int) -> np.ndarray:
    """The encoder's bands, and then the whole power."""
    return np.column_stack([slaney_bank(rate, size, BANDS, LIBROSA_AREA), mel_bank(rate, size).sum(axis=1)])


def windows(speech: np.ndarray) -> list[np.ndarray]:
    """The spoken frames of each window, in the order of time. A short phrase gives a short window."""
    spoken, found = np.flatnonzero(speech), []
    for phrase in np.split(spoken, np.flatnonzero(np.diff(spoken) > PHRASE_PAUSE) + 1):
        if len(phrase) >= SHORTEST_PHRASE:
            spare = max(0, len(phrase) - WINDOW_FRAMES)
            starts = np.linspace(0, spare, 1 + -(-spare // LONGEST_HOP)).astype(int)
            found += [phrase[start : start + WINDOW_FRAMES] for start in starts]
    return found


class VoiceEncoder:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            arrays = {name: entry.array(file) for name, entry in safetensors.entries(file).items()}
        # The gates are input, forget, cell and output.
        # sigmoid(x) = (1 + tanh(x / 2)) / 2, so one tanh serves all.
        halves = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), WIDTH)
        self._layers = [
            (
                np.hstack([arrays[f"weight_ih_l{layer}"], arrays[f"weight_hh_l{layer}"]]).T * halves,
                (arrays[f"bias_ih_l{layer}"] + arrays[f"bias_hh_l{layer}"]) * halves,
            )
            for layer in range(LAYERS)
        ]
        self._output = arrays["linear.weight"].T, arrays["linear.bias"]

    def embeddings(self, powers: np.ndarray, windows: list[np.ndarray]) -> Generator[float, None, np.ndarray]:
        """Windows x WIDTH, each of length 1, for the `powers` in `bank`. A short window is repeated."""
        result = np.empty((len(windows), WIDTH), np.float32)
        for first in range(0, len(windows), WINDOWS_AT_ONCE):
            batch = slice(first, first + WINDOWS_AT_ONCE)
            frames = powers[np.column_stack([np.resize(window, WINDOW_FRAMES) for window in windows[batch]])]
            gains = USUAL_POWER / np.maximum(frames[:, :, BANDS:].mean(axis=0), 1e-18)
            states = np.zeros((LAYERS, 2, frames.shape[1], WIDTH), np.float32)
            for step, bands in enumerate(frames[:, :, :BANDS] * gains):
                self._step(bands, states)
                if step % FRAMES_PER_SLICE == 0:
                    yield (first + len(bands) * step / WINDOW_FRAMES) / len(windows)
            result[batch] = np.maximum(linear(states[-1, 0], *self._output), 0)
        return result / np.maximum(np.linalg.norm(result, axis=1, keepdims=True), 1e-9)

    def _step(self, inputs: np.ndarray, states: np.ndarray) -> None:
        for (hidden, cell), (weight, bias) in zip(states, self._layers, strict=True):
            gates = linear(np.hstack([inputs, hidden]), weight, bias)
            entering, kept, candidate, leaving = np.split(np.tanh(gates, out=gates), 4, axis=1)
            cell[:] = (cell * (kept + 1) + candidate * (entering + 1)) * np.float32(0.5)
            hidden[:] = inputs = np.tanh(cell) * (leaving + 1) * np.float32(0.5)


@cache
def loaded(path: Path) -> VoiceEncoder:
    return VoiceEncoder(path)
