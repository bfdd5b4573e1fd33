"""Band powers to what the network reads: the same numbers whatever the level and the microphone."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..track import SILENT_DB

GROUP = 8  # frames; level and colour change slowly, so they are worked out once a group
PEAK_REACH, LEVEL_REACH, COLOUR_REACH = 12, 6, 30  # groups to each side
REACH = GROUP * (PEAK_REACH + LEVEL_REACH + COLOUR_REACH)  # frames on which one frame's features depend
FIRST_VOICE_BAND = 3  # hum and rumble lie below, and must not set the level
QUIETEST_LEVEL = 1e-9
FLOOR = 1e-6  # of the level
COLOUR_REMOVED = 0.6  # removing it all would also remove a long sung vowel


def loudness(powers: np.ndarray) -> np.ndarray:
    """Each frame's level in dB below full scale."""
    return np.clip(10 * np.log10(powers.sum(axis=1) + 1e-12), SILENT_DB, 0)


def features(powers: np.ndarray) -> np.ndarray:
    """Log powers against the speech nearby. The frames are made up to whole groups."""
    frames = np.arange(len(powers) + -len(powers) % GROUP)
    groups = powers.take(frames, axis=0, mode="clip").reshape(-1, GROUP, powers.shape[1])
    energy = np.maximum(groups[:, :, FIRST_VOICE_BAND:].sum(axis=2), np.float32(QUIETEST_LEVEL))
    peaks = _around(np.log(energy.max(axis=1)), PEAK_REACH).max(axis=1)
    level = np.exp(_around(peaks, LEVEL_REACH).mean(axis=1))[:, None]
    logs = np.log(groups / level[:, :, None] + np.float32(FLOOR))

    voiced = np.minimum(energy / level * 100, 1)  # frames within 20 dB of the level count in full
    colour = _summed(np.einsum("gr,grb->gb", voiced, logs)) / _summed(
        voiced.sum(axis=1, keepdims=True) + 1e-6
    )
    logs -= (COLOUR_REMOVED * colour - 3)[:, None].astype(np.float32)
    return logs.reshape(len(frames), -1) * np.float32(1 / 3)


def _around(values: np.ndarray, reach: int) -> np.ndarray:
    return sliding_window_view(
        values.take(np.arange(-reach, len(values) + reach), mode="clip"), 2 * reach + 1
    )


def _summed(values: np.ndarray) -> np.ndarray:
    """Sums over the groups within COLOUR_REACH."""
    totals = np.concatenate([np.zeros_like(values[:1]), np.cumsum(values, axis=0, dtype=np.float64)])
    at = np.arange(len(values))
    return totals.take(at + COLOUR_REACH + 1, 0, mode="clip") - totals.take(at - COLOUR_REACH, 0, mode="clip")
