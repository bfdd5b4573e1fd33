"""The mouth on scene frames, and the joining of lines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .vowels import lawful_vowels

SHUT = 1  # the column of PP among the visemes and of A among the shapes; rest comes before it


@dataclass(frozen=True, eq=False)
class Poses:
    """One row a frame, in the three forms that rigs take. The first and the last row are all 0."""

    first_frame: int
    visemes: np.ndarray  # frames x VISEMES
    shapes: np.ndarray  # frames x SHAPES
    vowels: np.ndarray  # frames x VOWELS, by the .adxlip rules
    closed: np.ndarray  # frames; True where the lips meet for a p, b or m
    verbatim: bool = False  # the values are someone else's: the web player's, or an .adxlip's

    @property
    def frames(self) -> np.ndarray:
        return self.first_frame + np.arange(len(self.closed))


def blend(poses: Sequence[Poses]) -> Poses:
    """Join one or more lines. Where they overlap they share the mouth, and a closure in any one holds."""
    first = min(part.first_frame for part in poses)
    count = max(part.first_frame + len(part.closed) for part in poses) - first
    spans = [slice(part.first_frame - first, part.first_frame - first + len(part.closed)) for part in poses]
    closed = np.zeros(count, bool)
    for span, part in zip(spans, poses, strict=True):
        closed[span] |= part.closed
    # A line gives way on the frames where another closes the lips.
    says = [(part.closed | ~closed[span])[:, None] for span, part in zip(spans, poses, strict=True)]

    def joined(form: str, speaking: slice) -> np.ndarray:
        """The sum of the lines, scaled down to the one that moves most; rest is that line's."""
        total = np.zeros((count, getattr(poses[0], form).shape[1]), np.float32)
        most = np.zeros(count, np.float32)
        for span, part, say in zip(spans, poses, says, strict=True):
            values = getattr(part, form) * say
            amount = values[:, speaking].sum(axis=1)
            total[span, speaking] += values[:, speaking]
            rest, leads = total[span, : speaking.start], (amount > most[span])[:, None]
            rest[:] = np.where(leads, 0, rest)
            np.maximum(rest, values[:, : speaking.start] * (amount >= most[span])[:, None], out=rest)
            most[span] = np.maximum(most[span], amount)
        summed = total[:, speaking].sum(axis=1)
        total[:, speaking] *= np.divide(most, summed, out=np.ones_like(most), where=summed > 0)[:, None]
        return np.minimum(total, 1)

    visemes, shapes = joined("visemes", slice(SHUT, None)), joined("shapes", slice(SHUT, None))
    vowels = lawful_vowels(joined("vowels", slice(0, None))).astype(np.float32)
    return Poses(first, visemes, shapes, vowels, closed, all(part.verbatim for part in poses))
