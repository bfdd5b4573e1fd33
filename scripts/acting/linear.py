"""The regressions: the lip gap from visemes, and all the signals from the encoder's layers."""

from collections.abc import Iterable, Iterator

import numpy as np

from lipsync_addon.motion import opening
from lipsync_addon.speech.encoder_file import LAYERS, WIDTH
from lipsync_addon.speech.voice_heads import FEELINGS

from . import targets
from .takes import Take

Examples = Iterable[tuple[np.ndarray, np.ndarray]]  # inputs, and one wanted value for each frame
POOLED_FRAMES = 50  # of the encoder's: a second
GAP_LAYERS, PITCH_LAYERS = (1, 2, 3), (0,)
# Each was chosen on recordings that were left out.
OPENING_DECAY, GAP_DECAY, PITCH_DECAY, FEELING_DECAY = 0.003, 1.0, 0.003, 0.02


def opening_weights(takes: list[Take]) -> np.ndarray:
    """As motion/opening.py reads them."""

    def examples() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for take in _filmed(takes):
            evidence = opening.evidence(take.table)
            yield np.hstack([opening.lagged(evidence, lag) for lag in opening.LAGS]), targets.gap(take)

    weight, bias = _ridge(examples(), OPENING_DECAY)
    weights = weight.reshape(len(opening.LAGS), -1)
    weights[0, -1] += bias  # the last column of the evidence is constant
    return weights.astype(np.float32)


def encoder_head(takes: list[Take]) -> dict[str, np.ndarray]:
    """As `voice_heads.of_encoder` reads it."""
    pooled = [(_pooled(take), targets.feelings(take)) for take in takes]
    columns = [
        _on_layers(PITCH_LAYERS, ((take, targets.pitch(take)) for take in takes), PITCH_DECAY),
        *(
            _ridge(
                ((frames, np.full(len(frames), wanted[index])) for frames, wanted in pooled), FEELING_DECAY
            )
            for index in range(len(FEELINGS))
        ),
        _on_layers(GAP_LAYERS, ((take, targets.gap(take)) for take in _filmed(takes)), GAP_DECAY),
    ]
    weights, biases = zip(*columns, strict=True)
    return {"head_weight": np.column_stack(weights), "head_bias": np.array(biases)}


def _filmed(takes: list[Take]) -> list[Take]:
    return [take for take in takes if take.gap is not None]


def _pooled(take: Take) -> np.ndarray:
    """The mean of the layers over each second of speech, in steps of half a second."""
    frames = take.layers[take.speaking[::2]].astype(np.float32)
    firsts = (
        range(0, max(len(frames) - POOLED_FRAMES // 2, 1), POOLED_FRAMES // 2) if len(frames) > 10 else ()
    )
    return np.reshape(
        [frames[first : first + POOLED_FRAMES].mean(axis=0) for first in firsts], (-1, LAYERS * WIDTH)
    )


def _on_layers(
    layers: tuple[int, ...], examples: Iterable[tuple[Take, np.ndarray]], decay: float
) -> tuple[np.ndarray, float]:
    used = np.isin(np.arange(LAYERS * WIDTH) // WIDTH, layers)
    halved = ((take.layers[:, used], (wanted[::2] + wanted[1::2]) / 2) for take, wanted in examples)
    weight = np.zeros(len(used))
    weight[used], bias = _ridge(halved, decay)
    return weight, bias


def _ridge(examples: Examples, decay: float) -> tuple[np.ndarray, float]:
    """Frames whose wanted value is NaN are left out."""
    known = [(frames[~np.isnan(wanted)], wanted[~np.isnan(wanted)]) for frames, wanted in examples]
    inputs = np.concatenate([frames for frames, _ in known], dtype=np.float32)
    wanted = np.concatenate([values for _, values in known], dtype=np.float32)
    mean = inputs.mean(axis=0, dtype=np.float64).astype(np.float32)
    inputs -= mean
    spread = inputs.T @ inputs / len(inputs) + decay * np.eye(len(mean))
    weight = np.linalg.solve(spread, inputs.T @ (wanted - wanted.mean()) / len(inputs))
    return weight, float(wanted.mean() - mean @ weight)
