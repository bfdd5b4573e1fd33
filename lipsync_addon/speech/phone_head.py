"""The head that we trained on the encoder: its layers' outputs to each frame's phone probabilities.

scripts/training/model.py has its twin in PyTorch.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from .kernels import product
from .weights import Weights, softmax, unfolded

MODEL = Path(__file__).with_name("phone_head.npy")
DILATIONS = (1, 2, 4, 1)  # of the residual convolutions


class PhoneHead:
    def __init__(self, path: Path) -> None:
        self._weights = Weights(path)
        self.prior = self._weights["prior"]  # each phone's share of the training data

    def __call__(self, layers: Sequence[np.ndarray]) -> np.ndarray:
        """Frames x phones, two for each frame of the layers."""
        weights = self._weights
        frames = np.tile(weights["stem_bias"], (len(layers[0]), 1))
        for layer, weight in zip(layers, np.split(weights["stem_weight"], len(layers)), strict=True):
            product(layer, weight, add_to=frames)
        frames = weights.residual("body", np.maximum(frames, 0, out=frames), DILATIONS)
        return softmax(unfolded(weights.linear("head", frames)))


@cache
def shipped() -> PhoneHead:
    return PhoneHead(MODEL)
