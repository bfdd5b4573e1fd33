"""Which analyser this is, so that a stored analysis can say that a better one exists."""

from __future__ import annotations

ANALYSER_VERSION = 1  # raise it when the same sound gets a better analysis


def can_improve(analyser_version: int, quality: str) -> bool:
    """Whether hearing the sound again here would better an analysis. One read from a file has version 0."""
    return 0 < analyser_version < ANALYSER_VERSION
