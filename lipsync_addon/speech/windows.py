"""One pass of a network over a whole recording, window by window, for any number of heads.

A head turns hidden frames, 50 a second, into frames of its own, 100 a second. It is given a list: the four
layers of the encoder, or the small network's input and its last hidden frames.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from . import features, network
from .weights import folded

if TYPE_CHECKING:
    from .encoder import Encoder

Head = Callable[[Sequence[np.ndarray]], np.ndarray]
Inference = Generator[float, None, dict[str, np.ndarray]]  # yields the share done; returns each head's frames

BLOCK_FRAMES = 4000
WINDOW_FRAMES, OVERLAP_FRAMES = 800, 80
# How much of a window's answer is taken where it overlaps the one before: none at its very edge.
FADE_IN = np.interp(np.arange(OVERLAP_FRAMES), [15, OVERLAP_FRAMES - 16], [0, 1]).astype(np.float32)


def with_encoder(log_powers: np.ndarray, encoder: Encoder, heads: Mapping[str, Head]) -> Inference:
    """In a window every frame depends on every other, so windows overlap and are cross-faded."""
    results: dict[str, np.ndarray] = {}
    total = len(log_powers)
    for first in range(0, max(1, total - OVERLAP_FRAMES), WINDOW_FRAMES - OVERLAP_FRAMES) if total else ():
        last = min(first + WINDOW_FRAMES, total)
        heard_from = max(0, last + last % 2 - WINDOW_FRAMES)  # the last window reaches back for its context
        layers = []
        for layer in encoder.layers(log_powers[heard_from:last]):
            layers.append(layer)
            yield first / total
        for name, head in heads.items():
            frames = head(layers)[first - heard_from : last - heard_from]
            result = _result(results, name, total, frames)
            if first:
                before = result[first : first + OVERLAP_FRAMES]
                frames[:OVERLAP_FRAMES] = before + ((frames[:OVERLAP_FRAMES] - before).T * FADE_IN).T
            result[first:last] = frames
    return results


def with_network(powers: np.ndarray, model: network.Network, heads: Mapping[str, Head]) -> Inference:
    """Each block is given all the frames that it depends on, so blocks give the same result as one piece."""
    results: dict[str, np.ndarray] = {}
    total = len(powers)
    for first in range(0, total, BLOCK_FRAMES):
        last = min(first + BLOCK_FRAMES, total)
        heard_from, heard_to = max(0, first - network.REACH), first + BLOCK_FRAMES + network.REACH
        read_from = max(0, heard_from - features.REACH)
        inputs = features.features(powers[read_from : heard_to + features.REACH])
        inputs = inputs[heard_from - read_from : heard_to - read_from]
        layers = [folded(inputs), model.hidden(inputs)]
        for name, head in heads.items():
            frames = head(layers)[first - heard_from : last - heard_from]
            _result(results, name, total, frames)[first:last] = frames
        yield last / total
    return results


def _result(results: dict[str, np.ndarray], name: str, total: int, frames: np.ndarray) -> np.ndarray:
    if name not in results:
        results[name] = np.empty((total, *frames.shape[1:]), np.float32)
    return results[name]
