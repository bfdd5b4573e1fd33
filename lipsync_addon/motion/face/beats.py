"""A beat: one thing that a face does, at a moment of a line."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...analysis import Word
from ...directions import Direction
from ..performance import Layer
from .acting import Acting
from .conversation import Utterance


class Beat(NamedTuple):
    kind: str
    start: float  # in the line's own seconds
    length: float
    amount: float = 1.0
    target: str = ""
    source: int | None = None  # the index of the direction that asked for it

    @property
    def directed(self) -> bool:
        return self.source is not None

    @property
    def layer(self) -> Layer:
        return Layer.HEAD

    def direction(self, words: Sequence[Word]) -> Direction:
        """The direction that asks for this beat."""
        return Direction(self.kind, None, self.amount, self.start, target=self.target)

    def omission(self, words: Sequence[Word]) -> Direction:
        """The direction that drops this beat, if it was proposed."""
        return Direction("omit", None, offset=self.start, target=self.kind)


def beats_of(utterance: Utterance, acting: Acting) -> list[Beat]:
    return [Beat("nod", float(moment), 0.5, float(size)) for moment, size in utterance.delivery.accents]
