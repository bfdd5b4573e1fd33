"""Which analyser this is, so that a stored analysis can say that a better one exists."""

from __future__ import annotations

from . import encoder_file
from .quality import BEST, FAST, asked_for

ANALYSER_VERSION = 2  # raise it when the same sound gets a better analysis


def can_improve(analyser_version: int, quality: str, wanted: str | None = None) -> bool:
    """Whether hearing the sound again here would better an analysis. One read from a file has version 0.

    `wanted` is the quality that it would be heard in, as `quality.chosen` takes it.
    """
    if not 0 < analyser_version <= ANALYSER_VERSION:
        return False
    hears_best = asked_for(wanted) != FAST and encoder_file.find() is not None
    if quality == BEST:
        return hears_best and analyser_version < ANALYSER_VERSION
    return hears_best or analyser_version < ANALYSER_VERSION
