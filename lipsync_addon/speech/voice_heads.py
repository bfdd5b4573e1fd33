"""The heads that hear how a line is said: each gives a column for each of its signals.

scripts/acting trains them. Frame by frame they are noisy: motion/voice.py averages them.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from .kernels import product
from .quality import BEST, FAST
from .weights import Weights

MODELS = {quality: Path(__file__).with_name(f"voice_{quality}.npy") for quality in (BEST, FAST)}
# Pitch is in semitones above USUAL_HERTZ, and the lip gap in millimetres. Effort is 0 for plain speech, 1 for
# acted anger and -1 for acted sadness. The rest are evidence, from about 0 to 1.
FEELINGS = ("effort", "laugh", "happy", "sad", "angry")
SIGNALS = {BEST: ("pitch", *FEELINGS, "gap"), FAST: ("pitch", *FEELINGS)}
USUAL_HERTZ = 160
DILATIONS = (1, 2, 4)  # of the fast head's residual convolutions


def of_encoder(layers: Sequence[np.ndarray]) -> np.ndarray:
    """A linear map of all the encoder's layers."""
    weights = shipped(BEST)
    frames = np.tile(weights["head_bias"], (len(layers[0]), 1))
    for layer, weight in zip(layers, np.split(weights["head_weight"], len(layers)), strict=True):
        product(layer, weight, add_to=frames)
    return _doubled(frames)


def of_features(layers: Sequence[np.ndarray]) -> np.ndarray:
    """A network of its own, since the one for phones has learnt to ignore how a voice sounds."""
    weights = shipped(FAST)
    frames = weights.residual("body", weights.rectified("stem", layers[0]), DILATIONS)
    return _doubled(weights.linear("head", frames))


@cache
def shipped(quality: str) -> Weights:
    return Weights(MODELS[quality])


def _doubled(frames: np.ndarray) -> np.ndarray:
    return np.repeat(frames, 2, axis=0)
