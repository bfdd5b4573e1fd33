"""The small network of the fast quality: features to the probability of each phone on each frame.

It is a U-Net over time. Frames are folded to 50, 25 and 12.5 a second, where context is cheap, and
unfolded again. scripts/training/model.py is its twin in PyTorch.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from .weights import Weights, folded, softmax, unfolded

MODEL = Path(__file__).with_name("model.npy")
REACH = 176  # frames to each side on which one frame's result depends, made up to whole groups

# The dilation of each residual convolution, by stage.
STAGES = {
    "fine": (1, 1, 1),
    "middle": (1, 1, 1),
    "coarse": (1, 2, 4, 8),
    "middle_up": (1,),
    "fine_up": (1, 1),
}


class Network:
    def __init__(self, path: Path) -> None:
        self._weights = Weights(path)
        self.prior = self._weights["prior"]  # each phone's share of the training data

    def hidden(self, features: np.ndarray) -> np.ndarray:
        """The last hidden frames, one for each two of `features`, whose number must be a multiple of 8."""
        weights = self._weights
        fine = self._stage("fine", weights.convolved("stem", folded(features)))
        middle = self._stage("middle", weights.rectified("to_middle", folded(fine)))
        coarse = self._stage("coarse", weights.rectified("to_coarse", folded(middle)))
        middle = self._stage("middle_up", middle + unfolded(weights.rectified("from_coarse", coarse)))
        return self._stage("fine_up", fine + unfolded(weights.rectified("from_middle", middle)))

    def phones(self, hidden: Sequence[np.ndarray]) -> np.ndarray:
        """The head for phones: frames x probabilities."""
        return softmax(unfolded(self._weights.linear("head", hidden[-1])))

    def _stage(self, name: str, frames: np.ndarray) -> np.ndarray:
        return self._weights.residual(name, frames, STAGES[name])


@cache
def shipped() -> Network:
    return Network(MODEL)
