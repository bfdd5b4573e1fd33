"""The two qualities of analysis, and which of them is used when none is asked for."""

from __future__ import annotations

import os

from ..errors import refusal
from . import encoder_file

BEST, FAST = "best", "fast"
QUALITIES = (BEST, FAST)
VARIABLE = "LIPSYNC_QUALITY"


def chosen(wanted: str | None = None) -> str:
    """`wanted`, else that of the environment, else the best that is installed. Raises `LipSyncError`."""
    quality = asked_for(wanted)
    if quality is None:
        return BEST if encoder_file.find() else FAST
    if quality not in QUALITIES:
        raise refusal(
            "unknown-quality", "the quality must be best or fast, not {quality}", quality=repr(quality)
        )
    if quality == BEST:
        encoder_file.required()
    return quality


def asked_for(wanted: str | None = None) -> str | None:
    return wanted if wanted is not None else os.environ.get(VARIABLE) or None
