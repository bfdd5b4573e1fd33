"""Whisper's decoder, run by numpy: from the tokens so far to a score for each that may come next."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from ..kernels import product
from ..transformer import (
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

MOST_TOKENS = 228  # of a window: the prompt, and the 224 to which Whisper itself limits a text
BEAMS = 4  # the readings of a window that are followed at once
SOURCE_NORM = "source_norm"


class Memory(NamedTuple):
    """What one layer attends to in one window."""

    audio: np.ndarray  # keys and values x heads x HEAD_WIDTH x frames
    tokens: np.ndarray  # places x keys and values x BEAMS x heads x HEAD_WIDTH


class Decoder:
    def __init__(self, arrays: Arrays) -> None:
        """`arrays` also has the encoder's last normalisation, as SOURCE_NORM."""
        self._embeddings, self._positions = arrays["embed_tokens.weight"], arrays["embed_positions.weight"]
        self._scale, self._shift = arrays["layer_norm.weight"], arrays["layer_norm.bias"]
        self._layers = [
            (
                Attention.of(arrays, f"{name}.self_attn"),
                Attention.of(arrays, f"{name}.encoder_attn", SOURCE_NORM),
                FeedForward.of(arrays, name),
            )
            for name in layer_names(arrays)
        ]

    def memories(self, encoded: np.ndarray) -> Generator[float, None, list[Memory]]:
        """Each layer's, for the encoder's output of a window."""
        heads, memories = (encoded.shape[1] // HEAD_WIDTH, HEAD_WIDTH), []
        for _, cross, _ in self._layers:
            audio = np.empty((2, *encoded.T.shape), np.float32)
            for result, layer in zip(audio, (cross.keys, cross.values), strict=True):
                result[:] = layer.bias[:, None]
                product(layer.weight.T, encoded.T, add_to=result)
            tokens = np.empty((MOST_TOKENS, 2, BEAMS, *heads), np.float32)
            memories.append(Memory(audio.reshape(2, *heads, -1), tokens))
            yield 0
        return memories

    def step(self, tokens: np.ndarray, places: Sequence[int], windows: Sequence[list[Memory]]) -> np.ndarray:
        """Windows x BEAMS x logits, after one more of `tokens` in each beam.

        Most of the time goes on reading the weights, which all of them share.
        """
        states = self._embeddings[tokens.ravel()] + self._positions[np.repeat(places, BEAMS)]
        for (own, cross, feed_forward), *memories in zip(self._layers, *windows, strict=True):
            states += _self_attention(own, normalised(states), places, memories)
            states += _cross_attention(cross, normalised(states), memories)
            hidden = scaled_gelu(_linear(normalised(states), feed_forward.widening))
            states += _linear(hidden, feed_forward.narrowing)
        logits = product(normalised(states) * self._scale + self._shift, self._embeddings.T)
        return logits.reshape(*tokens.shape, -1)


def _linear(states: np.ndarray, layer: Linear) -> np.ndarray:
    return product(states, layer.weight) + layer.bias


def _by_head(states: np.ndarray) -> np.ndarray:
    """A view of windows x BEAMS x heads x HEAD_WIDTH."""
    return states.reshape(len(states) // BEAMS, BEAMS, -1, HEAD_WIDTH)


def _self_attention(
    attention: Attention, normal: np.ndarray, places: Sequence[int], memories: Sequence[Memory]
) -> np.ndarray:
    queries, keys, values = (_by_head(_linear(normal, layer)) for layer in attention[:3])
    for query, key, value, place, memory in zip(queries, keys, values, places, memories, strict=True):
        memory.tokens[place] = key, value
        so_far = memory.tokens[: place + 1]
        odds = softmax_numerators(np.einsum("bhw,pbhw->pbh", query, so_far[:, 0]), axis=0)
        query[:] = np.einsum("pbh,pbhw->bhw", odds / odds.sum(axis=0), so_far[:, 1])
    return _linear(queries.reshape(normal.shape), attention.output)


def _cross_attention(attention: Attention, normal: np.ndarray, memories: Sequence[Memory]) -> np.ndarray:
    queries = _by_head(_linear(normal, attention.queries))
    for query, memory in zip(queries, memories, strict=True):
        for beams, keys, values in zip(query.swapaxes(0, 1), *memory.audio, strict=True):
            odds = softmax_numerators(product(beams, keys), axis=1)
            beams[:] = product(odds, values.T) / odds.sum(axis=1, keepdims=True)
    return _linear(queries.reshape(normal.shape), attention.output)
