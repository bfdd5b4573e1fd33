"""Figures for speakers whom the heads have not met, by which their settings are chosen.

All filmed clips are of one speaker, so there it is only the clips that are new.
"""

import zlib
from collections.abc import Iterator

import numpy as np

from lipsync_addon import motion
from lipsync_addon.analysis import Analysis
from lipsync_addon.motion import viseme_table
from lipsync_addon.motion.face import Delivery
from lipsync_addon.motion.face.heard_moods import EVIDENCE
from lipsync_addon.speech import voice_heads
from lipsync_addon.speech.encoder_file import LAYERS
from lipsync_addon.speech.quality import BEST
from lipsync_addon.speech.weights import folded
from lipsync_addon.track import RATE, Track

from . import targets
from .takes import Take

FOLDS = 3


def fold_of(take: Take) -> int:
    return zlib.crc32(f"{take.corpus} {take.speaker}".encode()) % FOLDS


def analysis(take: Take, quality: str) -> Analysis:
    if quality == BEST:
        columns = voice_heads.of_encoder(np.split(take.layers.astype(np.float32), LAYERS, axis=1))
    else:
        columns = voice_heads.of_features([folded(take.features)])
    signals = dict(zip(voice_heads.SIGNALS[quality], columns.T, strict=True)) | {"loudness": take.loudness}
    return Analysis("sound", len(take.powers) / RATE, signals, take.phones)


def report(heard: list[tuple[Take, Analysis]]) -> Iterator[str]:
    """Lines to print, with one for each corpus and emotion."""
    groups: dict[tuple[str, str], list[dict[str, float]]] = {}
    for take, evidence in heard:
        groups.setdefault((take.corpus, take.emotion), []).append(
            _figures(take, motion.from_analysis(evidence))
        )
    for (corpus, emotion), rows in sorted(groups.items()):
        means = (f"{name} {np.nanmean([row[name] for row in rows]):.2f}" for name in rows[0])
        yield f"{corpus:13}{emotion:8}" + "  ".join(means)


def _figures(take: Take, track: Track) -> dict[str, float]:
    assert track.jaw is not None
    gap = track.visemes @ viseme_table.GAP_MM + track.jaw * viseme_table.GAP_MM[viseme_table.AA]
    shown = {beat.kind for beat in Delivery.of(track).heard}
    figures = {"wide_mm": np.quantile(gap, 0.9)} | {name: name in shown for name in (*EVIDENCE, "laugh")}
    if take.gap is not None:
        real = targets.gap(take)
        ours, real = gap[~np.isnan(real)], real[~np.isnan(real)]
        figures["gap_r"] = np.corrcoef(ours, real)[0, 1]
        figures["gap_size"] = np.quantile(ours, 0.95) / np.quantile(real, 0.95)
    return figures
