"""The encoder of OpenAI's Whisper, run by numpy: mel bands to what each of its layers makes of them.

Whisper pads every sound to 30 s. Here a window may go in at its own length, with the positions cut to fit.
scripts/training/encoder.py is its twin in PyTorch.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator
from functools import cache
from pathlib import Path

import numpy as np

from . import encoder_file
from .encoder_file import WIDTH
from .kernels import convolved, linear, product
from .spectrum import Spectrum, encoder_bank, log_powers
from .transformer import (
    GELU_GAIN,
    HEAD_WIDTH,
    Arrays,
    Attention,
    FeedForward,
    Linear,
    layer_names,
    normalised,
    scaled_gelu,
    softmax_numerators,
)

ATTENTION_HEADS = WIDTH // HEAD_WIDTH
# In powers of ten. Whisper hears eight below a sound's peak, and speech at a usual level peaks here.
RANGE, USUAL_PEAK = 8, 1.2
QUIETEST_PEAK = -10
CACHED_SCORES = 300_000  # so many of an attention stay in the processor's cache
MOST_LOG_ODDS = 70  # single precision overflows at 88


class Encoder:
    """Of any size: that follows from the arrays."""

    def __init__(self, arrays: Arrays) -> None:
        self._first = _convolution(arrays, "conv1", GELU_GAIN)
        self._second = _convolution(arrays, "conv2", GELU_GAIN, input_gain=0.5 / GELU_GAIN)
        self._positions = arrays["embed_positions.weight"].astype(np.float32)
        self._layers = [
            (Attention.of(arrays, f"{name}.self_attn"), FeedForward.of(arrays, name))
            for name in layer_names(arrays)
        ]

    def layers(self, bands: np.ndarray) -> Iterator[np.ndarray]:
        """Each layer's output for one window of `log_powers`, normalised: a frame for each two."""
        return (output for output in self.steps(inputs(bands)) if output is not None)

    def steps(self, inputs: np.ndarray) -> Iterator[np.ndarray | None]:
        """The `layers` of some `inputs`, with None between them wherever the work can pause."""
        frames = self._stem(inputs)
        normal = normalised(frames)
        for attention, feed_forward in self._layers:
            _add(frames, (yield from _attended(attention, normal)), attention.output)
            _add(
                frames,
                scaled_gelu(linear(normalised(frames), *feed_forward.widening)),
                feed_forward.narrowing,
            )
            yield (normal := normalised(frames))

    def _stem(self, bands: np.ndarray) -> np.ndarray:
        frames = scaled_gelu(convolved(bands, *self._first))
        # The second convolution steps by two frames.
        before, own, after = np.split(self._second.weight, 3)
        even, odd = frames[::2], frames[1::2]
        frames = linear(even, own, self._second.bias)
        product(odd[: len(even) - 1], before, add_to=frames[1:])
        product(odd, after, add_to=frames[: len(odd)])
        return scaled_gelu(frames) * np.float32(0.5 / GELU_GAIN) + self._positions[: len(frames)]


def installed() -> Encoder:
    """Raises `LipSyncError` if the encoder is not installed, or is damaged."""
    return loaded(encoder_file.required())


@cache
def loaded(path: Path) -> Encoder:
    return Encoder(encoder_file.read(path))


def layers_of(samples: np.ndarray, rate: int = 16_000) -> list[np.ndarray]:
    """`Encoder.layers` for mono samples from -1 to 1, heard as one window of at most 30 s."""
    spectrum = Spectrum(rate, 1, encoder_bank)
    spectrum.add(samples[None].astype(np.float32))
    return list(installed().layers(log_powers(spectrum.finish())))


def inputs(bands: np.ndarray) -> np.ndarray:
    """What Whisper reads, as if the window were recorded at a usual level."""
    below_peak = bands.astype(np.float32) - max(float(bands.max()), QUIETEST_PEAK)
    return (np.maximum(below_peak, -RANGE) + (USUAL_PEAK + 4)) / 4


def _add(frames: np.ndarray, inputs: np.ndarray, layer: Linear) -> None:
    product(inputs, layer.weight, add_to=frames)
    frames += layer.bias


def _attended(attention: Attention, normal: np.ndarray) -> Generator[None, None, np.ndarray]:
    """Self-attention, up to its output layer."""
    queries, values = linear(normal, *attention.queries), linear(normal, *attention.values)
    keys = product(normal, attention.keys.weight)
    keys -= keys.mean(axis=0)  # changes no weight, and gives each query a mean score of 0
    for first in range(0, normal.shape[1], HEAD_WIDTH):
        head = slice(first, first + HEAD_WIDTH)
        for block in np.array_split(queries[:, head], 1 + len(normal) ** 2 // CACHED_SCORES):
            odds = _odds(
                product(keys[:, head], block.T)
            )  # keys x queries: numpy sums columns faster than rows
            np.divide(product(odds.T, values[:, head]), odds.sum(axis=0)[:, None], out=block)
        yield
    return queries


def _odds(scores: np.ndarray) -> np.ndarray:
    """Scores around 0 seldom need their largest taken off, which would double the time."""
    if scores.max() > MOST_LOG_ODDS or scores.min() < -MOST_LOG_ODDS:
        return softmax_numerators(scores, axis=0)
    return np.exp(scores, out=scores)


def _convolution(arrays: Arrays, name: str, gain: float, input_gain: float = 1) -> Linear:
    """PyTorch's outputs x inputs x taps, as `convolved` takes it."""
    weight, bias = (
        arrays[f"{name}.{part}"].astype(np.float32) * np.float32(gain) for part in ("weight", "bias")
    )
    return Linear(weight.T.reshape(-1, len(weight)) * np.float32(input_gain), bias)
