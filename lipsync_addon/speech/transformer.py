"""The parts that Whisper's encoder and decoder share.

Every constant factor and each layer normalisation's scale and shift is folded into a matrix when the model
is loaded, since numpy would spend a fifth of the time applying them.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

HEAD_WIDTH = 64  # in every size of Whisper
NORM_EPSILON = np.float32(1e-5)
LEAST_LOG_ODDS = -50  # smaller odds would lead to denormal numbers, which are slow
CACHED_NUMBERS = 50_000  # so many stay in the processor's cache
# GELU(x) is about x / 2 * (1 + tanh(a x + b x^3)). With y = b^(1/3) x, the cube needs no factor.
_GELU_A = (2 / np.pi) ** 0.5
GELU_GAIN = float((0.044715 * _GELU_A) ** (1 / 3))

Arrays = Mapping[str, np.ndarray]  # by Whisper's own names


class Linear(NamedTuple):
    weight: np.ndarray  # inputs x outputs
    bias: np.ndarray

    @classmethod
    def of(cls, arrays: Arrays, name: str, norm: str = "", gain: float = 1, input_gain: float = 1) -> Linear:
        """With `norm`, it reads what is `normalised`, and applies the rest of that layer normalisation."""
        weight = arrays[f"{name}.weight"].astype(np.float32)
        bias = arrays.get(f"{name}.bias", np.zeros(len(weight))).astype(np.float32)
        scale = np.array([gain * input_gain], np.float32)
        if norm:
            bias += np.einsum("oi,i->o", weight, arrays[f"{norm}.bias"].astype(np.float32))
            scale = scale * arrays[f"{norm}.weight"]
        weight *= scale
        return cls(weight.T, bias * np.float32(gain))


class Attention(NamedTuple):
    queries: Linear
    keys: Linear
    values: Linear
    output: Linear

    @classmethod
    def of(cls, arrays: Arrays, name: str, source_norm: str = "") -> Attention:
        """`source_norm` is that of the keys and values, unless it is the queries' own."""
        norm = f"{name}_layer_norm"
        return cls(
            Linear.of(arrays, f"{name}.q_proj", norm, gain=HEAD_WIDTH**-0.5),
            Linear.of(arrays, f"{name}.k_proj", source_norm or norm),
            Linear.of(arrays, f"{name}.v_proj", source_norm or norm),
            Linear.of(arrays, f"{name}.out_proj"),
        )


class FeedForward(NamedTuple):
    """`scaled_gelu` goes between the two."""

    widening: Linear
    narrowing: Linear

    @classmethod
    def of(cls, arrays: Arrays, layer: str) -> FeedForward:
        return cls(
            Linear.of(arrays, f"{layer}.fc1", f"{layer}.final_layer_norm", gain=GELU_GAIN),
            Linear.of(arrays, f"{layer}.fc2", input_gain=0.5 / GELU_GAIN),
        )


def layer_names(arrays: Arrays) -> list[str]:
    return [f"layers.{number}" for number in range(sum(name.endswith(".fc1.weight") for name in arrays))]


def normalised(frames: np.ndarray) -> np.ndarray:
    """Layer normalisation, before its own scale and shift."""
    frames = frames - np.einsum("ij->i", frames)[:, None] / frames.shape[1]
    frames *= (np.einsum("ij,ij->i", frames, frames) / frames.shape[1] + NORM_EPSILON)[:, None] ** -0.5
    return frames


def softmax_numerators(scores: np.ndarray, axis: int) -> np.ndarray:
    """In place. Dividing by their sum is cheaper once they have been applied."""
    scores -= scores.max(axis=axis, keepdims=True)
    return np.exp(np.maximum(scores, LEAST_LOG_ODDS, out=scores), out=scores)


def scaled_gelu(frames: np.ndarray) -> np.ndarray:
    """In place, from GELU_GAIN * x to 2 * GELU_GAIN * GELU(x)."""
    step = max(1, CACHED_NUMBERS // frames.shape[1])
    for first in range(0, len(frames), step):
        piece = frames[first : first + step]
        gate = np.square(piece)
        gate += np.float32(_GELU_A / GELU_GAIN)
        gate *= piece
        np.tanh(gate, out=gate)
        gate += 1
        piece *= gate
    return frames
