"""The encoder of OpenAI's whisper-tiny, run by numpy: mel bands to what each of its layers makes of them.

Whisper pads every sound to 30 s. Here a window goes in at its own length, with the positions cut to fit.
scripts/training/encoder.py is its twin in PyTorch.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from . import encoder_file
from .encoder_file import LAYERS, WIDTH
from .kernels import convolved, linear, product
from .spectrum import Spectrum, encoder_bank, log_powers

ATTENTION_HEADS = 6
HEAD_WIDTH = WIDTH // ATTENTION_HEADS
# In powers of ten. Whisper hears eight below a sound's peak, and speech at a usual level peaks here.
RANGE, USUAL_PEAK = 8, 1.2
QUIETEST_PEAK = -10


class Encoder:
    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self._arrays = arrays

    def layers(self, bands: np.ndarray) -> Iterator[np.ndarray]:
        """Each layer's output for one window of `log_powers`, normalised: a frame for each two."""
        frames = self._stem(inputs(bands))
        normal = normalised(frames)
        for layer in range(LAYERS):
            frames += self._attention(f"layers.{layer}.self_attn", normal)
            frames += self._feed_forward(f"layers.{layer}", normalised(frames))
            yield (normal := normalised(frames))

    def _stem(self, bands: np.ndarray) -> np.ndarray:
        arrays = self._arrays
        frames = _gelu(convolved(bands, _taps(arrays["conv1.weight"]), arrays["conv1.bias"]))
        # The second convolution steps by two frames.
        before, own, after = _taps(arrays["conv2.weight"]).reshape(3, WIDTH, WIDTH)
        even, odd = frames[::2], frames[1::2]
        frames = linear(even, own, arrays["conv2.bias"])
        product(odd[: len(even) - 1], before, add_to=frames[1:])
        product(odd, after, add_to=frames[: len(odd)])
        return _gelu(frames) + arrays["embed_positions.weight"][: len(frames)]

    def _attention(self, name: str, normal: np.ndarray) -> np.ndarray:
        frames = self._scaled(f"{name}_layer_norm", normal)
        queries = self._linear(f"{name}.q_proj", frames)
        queries *= np.float32(HEAD_WIDTH**-0.5)
        keys = product(frames, self._arrays[f"{name}.k_proj.weight"].T)
        values = self._linear(f"{name}.v_proj", frames)
        for first in range(0, WIDTH, HEAD_WIDTH):
            head = np.s_[:, first : first + HEAD_WIDTH]
            # Keys x queries, because numpy reduces down columns much faster than along rows.
            odds = product(keys[head], queries[head].T)
            odds -= odds.max(axis=0)
            np.exp(np.maximum(odds, -50, out=odds), out=odds)  # smaller odds would be slow denormals
            values[head] = product(odds.T, values[head]) / odds.sum(axis=0)[:, None]
        return self._linear(f"{name}.out_proj", values)

    def _feed_forward(self, name: str, normal: np.ndarray) -> np.ndarray:
        frames = self._scaled(f"{name}.final_layer_norm", normal)
        return self._linear(f"{name}.fc2", _gelu(self._linear(f"{name}.fc1", frames)))

    def _scaled(self, name: str, normal: np.ndarray) -> np.ndarray:
        return normal * self._arrays[f"{name}.weight"] + self._arrays[f"{name}.bias"]

    def _linear(self, name: str, frames: np.ndarray) -> np.ndarray:
        return linear(frames, self._arrays[f"{name}.weight"].T, self._arrays[f"{name}.bias"])


def installed() -> Encoder:
    """Raises `LipSyncError` if the encoder is not installed, or is damaged."""
    return loaded(encoder_file.required())


@cache
def loaded(path: Path) -> Encoder:
    return Encoder({name: array.astype(np.float32) for name, array in encoder_file.read(path).items()})


def layers_of(samples: np.ndarray, rate: int = 16_000) -> list[np.ndarray]:
    """`Encoder.layers` for mono samples from -1 to 1, heard as one window of at most 30 s."""
    spectrum = Spectrum(rate, 1, encoder_bank)
    spectrum.add(samples[None].astype(np.float32))
    return list(installed().layers(log_powers(spectrum.finish())))


def inputs(bands: np.ndarray) -> np.ndarray:
    """What Whisper reads, as if the window were recorded at a usual level."""
    below_peak = bands.astype(np.float32) - max(float(bands.max()), QUIETEST_PEAK)
    return (np.maximum(below_peak, -RANGE) + (USUAL_PEAK + 4)) / 4


def normalised(frames: np.ndarray) -> np.ndarray:
    """Layer normalisation, before its own scale and shift."""
    frames = frames - frames.mean(axis=1, keepdims=True)
    frames *= (np.einsum("ij,ij->i", frames, frames) / frames.shape[1] + np.float32(1e-5))[:, None] ** -0.5
    return frames


def _taps(weight: np.ndarray) -> np.ndarray:
    """PyTorch's outputs x inputs x taps, as `convolved` takes it."""
    return weight.T.reshape(-1, len(weight))


def _gelu(frames: np.ndarray) -> np.ndarray:
    """In place, by the usual approximation with tanh, and in pieces that stay in the cache."""
    for piece in np.array_split(frames, 1 + frames.size // 50_000):
        gate = piece * piece
        gate *= 0.0356774
        gate += 0.7978846
        gate *= piece
        np.tanh(gate, out=gate)
        gate += 1
        piece *= gate
        piece *= 0.5
    return frames
