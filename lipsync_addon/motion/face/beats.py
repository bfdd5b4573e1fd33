"""A beat: one thing that a face does, at a moment of a line."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from ...analysis import Word
from ...directions import Direction
from ..performance import Layer
from .kinds import KINDS

LINE_MOOD = -1  # the source of the mood that is set for a whole line


class Beat(NamedTuple):
    kind: str  # one of KINDS
    start: float  # in the line's own seconds, until it is placed in a scene
    length: float
    amount: float = 1.0
    target: str = ""  # of a look, or the name of the character's own shape
    held: bool = False  # for its length. Otherwise it takes the time that its kind does
    source: int | None = None  # the index of the direction that asked for it
    delay: float = 0.0  # seconds from its start until it is played, as a stress waits for its syllable
    pace: float = 1.0
    side: float = 1.0  # 1 for the character's left, and -1 for its right

    @classmethod
    def of(
        cls, kind: str, start: float, amount: float = 1.0, end: float | None = None, target: str = ""
    ) -> Beat:
        length = KINDS[kind].length if end is None else end - start
        return cls(kind, float(start), float(length), float(amount), target, end is not None)

    @property
    def end(self) -> float:
        return self.start + self.length

    @property
    def directed(self) -> bool:
        return self.source is not None

    @property
    def layer(self) -> Layer:
        return KINDS[self.kind].layer

    def overlaps(self, other: Beat) -> bool:
        return self.start < other.end and other.start < self.end

    def direction(self, words: Sequence[Word]) -> Direction:
        """The direction that asks for this beat."""
        word, offset = self._place(words)
        length = self.length if self.held else None
        return Direction(self.kind, word, self.amount, offset, length=length, target=self.target)

    def omission(self, words: Sequence[Word]) -> Direction:
        """The direction that drops this beat, if it was proposed."""
        word, offset = self._place(words)
        return Direction("omit", word, offset=offset, target=self.kind)

    def _place(self, words: Sequence[Word]) -> tuple[int | None, float]:
        """Its word, and the seconds after that word's start. A beat may lead its word by a little."""
        if not words:
            return None, self.start
        index = max(bisect_right(words, self.start + 0.15, key=lambda word: word.start) - 1, 0)
        return index, self.start - words[index].start
