"""What each signal should be for a take."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lipsync_addon.motion.viseme_table import SIL
from lipsync_addon.speech.voice_heads import FEELINGS, USUAL_HERTZ

if TYPE_CHECKING:
    from .takes import Take

EFFORTS = {"angry": 1.0, "happy": 0.55, "neutral": 0.0, "sad": -1.0}
LEAD_FRAMES = 2  # a mouth that is a little early reads better than one that is a little late


def feelings(take: Take) -> np.ndarray:
    """One value for each of FEELINGS, or NaN where it is not known."""
    known = {"laugh": float(take.emotion == "laugh")}
    if take.emotion in EFFORTS:
        known |= {name: float(take.emotion == name) for name in ("happy", "sad", "angry")}
        known["effort"] = EFFORTS[take.emotion]
    return np.array([known.get(name, np.nan) for name in FEELINGS], np.float32)


def pitch(take: Take) -> np.ndarray:
    """NaN where there is none."""
    return 12 * np.log2(np.where(take.hertz > 0, take.hertz, np.nan) / USUAL_HERTZ)


def gap(take: Take) -> np.ndarray:
    """NaN at rest, where the rules shut the lips. A regression would spend itself on telling that apart."""
    assert take.gap is not None
    early = take.gap.take(np.arange(len(take.gap)) + LEAD_FRAMES, mode="clip")
    return np.where(take.table[:, SIL] < 0.3, early, np.nan)
