"""Joining the mouths of lines that overlap."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .performance import SHUT, Layer, Performance
from .vowels import lawful_vowels


def blend(lines: Sequence[Performance]) -> Performance:
    """Join one or more lines. Where they overlap they share the mouth, and a closure in any one holds."""
    first, last = min(line.span[0] for line in lines), max(line.span[1] for line in lines)
    closed = np.zeros(last - first + 1, bool)
    for line in lines:
        closed[line.frames - first] |= line["closed"]
    curves = {
        "visemes": _shared(lines, "visemes", SHUT, first, closed),
        "shapes": _shared(lines, "shapes", SHUT, first, closed),
        "cued": _shared(lines, "cued", SHUT, first, closed),
        "vowels": lawful_vowels(_shared(lines, "vowels", 0, first, closed)).astype(np.float32),
        "closed": closed,
        "jaw": np.zeros(len(closed), np.float32),
    }
    for line in lines:
        own = line.frames - first
        curves["jaw"][own] = np.maximum(curves["jaw"][own], line["jaw"] * ~closed[own])
    return Performance(Layer.MOUTH, first, curves, all(line.verbatim for line in lines))


def _shared(
    lines: Sequence[Performance], curve: str, rest_columns: int, first_frame: int, closed: np.ndarray
) -> np.ndarray:
    """The sum of the lines, scaled down to the one that moves most. The rest columns are that line's."""
    total = np.zeros((len(closed), lines[0][curve].shape[1]), np.float32)
    rest, speech = total[:, :rest_columns], total[:, rest_columns:]
    most = np.zeros(len(closed), np.float32)
    for line in lines:
        own = line.frames - first_frame
        gives_way = closed[own] & ~line["closed"]
        weights = np.where(gives_way[:, None], 0, line[curve])
        amount = weights[:, rest_columns:].sum(axis=1)
        speech[own] += weights[:, rest_columns:]
        rest[own[amount > most[own]]] = 0
        leads = amount >= most[own]
        rest[own[leads]] = np.maximum(rest[own[leads]], weights[leads, :rest_columns])
        most[own] = np.maximum(most[own], amount)
    summed = speech.sum(axis=1)
    is_shared = summed > most + 1e-6  # a line that speaks alone keeps its exact values
    speech *= np.divide(most, summed, out=np.ones_like(most), where=is_shared)[:, None]
    return np.minimum(total, 1)
