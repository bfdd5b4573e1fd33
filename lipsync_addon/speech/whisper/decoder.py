"""Whisper's decoder, run by numpy: from the tokens so far to a score for each that may come next."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from ..kernels import product, thin_product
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

MOST_TOKENS = 448
SOURCE_NORM = "source_norm"


class Memory(NamedTuple):
    """What one layer attends to in one window. Each is keys and values x heads x HEAD_WIDTH x places."""

    audio: np.ndarray
    tokens: np.ndarray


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
        shape, memories = (2, encoded.shape[1] // HEAD_WIDTH, HEAD_WIDTH), []
        for _, cross, _ in self._layers:
            audio = np.empty((2, *encoded.T.shape), np.float32)
            for result, layer in zip(audio, (cross.keys, cross.values), strict=True):
                result[:] = layer.bias[:, None]
                product(layer.weight.T, encoded.T, add_to=result)
            memories.append(Memory(audio.reshape(*shape, -1), np.empty((*shape, MOST_TOKENS), np.float32)))
            yield 0
        return memories

    def step(
        self, tokens: Sequence[int], places: Sequence[int], windows: Sequence[list[Memory]]
    ) -> np.ndarray:
        """Windows x logits, after one more token in each. Windows share the time of reading the weights."""
        states = self._embeddings[list(tokens)] + self._positions[list(places)]
        for (own, cross, feed_forward), *memories in zip(self._layers, *windows, strict=True):
            states += _self_attention(own, normalised(states), places, memories)
            states += _cross_attention(cross, normalised(states), memories)
            hidden = scaled_gelu(_linear(normalised(states), feed_forward.widening))
            states += _linear(hidden, feed_forward.narrowing)
        return thin_product(normalised(states) * self._scale + self._shift, self._embeddings.T)


def _linear(states: np.ndarray, layer: Linear) -> np.ndarray:
    return thin_product(states, layer.weight) + layer.bias


def _self_attention(
    attention: Attention, normal: np.ndarray, places: Sequence[int], memories: Sequence[Memory]
) -> np.ndarray:
    queries, keys, values = (_linear(normal, layer) for layer in attention[:3])
    for query, key, value, place, memory in zip(queries, keys, values, places, memories, strict=True):
        memory.tokens[..., place] = np.reshape([key, value], (2, -1, HEAD_WIDTH))
        query[:] = _attended(query, *memory.tokens[..., : place + 1])
    return _linear(queries, attention.output)


def _cross_attention(attention: Attention, normal: np.ndarray, memories: Sequence[Memory]) -> np.ndarray:
    queries = _linear(normal, attention.queries)
    for query, memory in zip(queries, memories, strict=True):
        query[:] = _attended(query, *memory.audio)
    return _linear(queries, attention.output)


def _attended(query: np.ndarray, keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For one query, numpy is as fast as BLAS: both wait for the memory."""
    odds = softmax_numerators(np.einsum("hw,hwp->hp", query.reshape(-1, HEAD_WIDTH), keys), axis=1)
    return (np.einsum("hp,hwp->hw", odds, values) / odds.sum(axis=1, keepdims=True)).ravel()
