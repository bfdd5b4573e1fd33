"""Putting a text's tags on the words that were heard."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from ...dialog import Passage, Place, Tag, letters_in
from ...directions import Direction
from .script import ScriptWord
from .timing import PlacedWord

# A tag whose word was not heard moves by at most so many words. Any further, and it most likely belongs
# to a part of the script that is not in this audio.
MOST_WORDS_MOVED = 4


def directions(
    passages: Sequence[Passage], script: Sequence[ScriptWord], placed: Sequence[PlacedWord]
) -> tuple[Direction, ...]:
    """Indexed on `placed`. Give the passages without their spans if those are wrong."""
    if not any(passage.tags for passage in passages):
        return ()
    return tuple(_Timer(passages, script, placed).directions())


class _Timer:
    def __init__(
        self, passages: Sequence[Passage], script: Sequence[ScriptWord], placed: Sequence[PlacedWord]
    ) -> None:
        self._passages, self._placed = passages, placed
        self._lengths = [letters_in(passage.text) for passage in passages]
        spoken = (number for number, length in enumerate(self._lengths) if length)
        self._first_letter = Place(next(spoken, len(passages)), 0)
        self._has_several_speakers = len({passage.speaker.casefold() for passage in passages} - {""}) > 1
        self._words = [word.in_seconds() for word in placed]
        self._heard = [word.number for word in placed]
        self._ends: list[Place] = []  # where each word of the script ends
        for word in script:
            goes_on = self._ends and self._ends[-1].passage == word.passage
            start = self._ends[-1].letter if goes_on else -letters_in(passages[word.passage].label)
            self._ends.append(Place(word.passage, start + letters_in(word.text)))

    def directions(self) -> Iterator[Direction]:
        for number, passage in enumerate(self._passages):
            for tag in passage.tags:
                place = Place(number, tag.letter)
                if tag.direction.action == "stress" and tag.until:
                    yield from self._stresses(tag, place)
                elif tag.unless_heard and self._heard_between(place, None):
                    continue
                elif direction := self._started(self._with_actor(tag.direction, number), place):
                    yield self._held(direction, tag.until) if tag.until else direction

    def _stresses(self, tag: Tag, place: Place) -> Iterator[Direction]:
        """One for each word that was heard: a stress never moves to another."""
        for number in self._heard_between(place, tag.until):
            yield tag.direction._replace(word=bisect_left(self._heard, number))

    def _with_actor(self, direction: Direction, number: int) -> Direction:
        """In "BEN: [nods]" he has no words, and so no turn by which to know whose direction it is."""
        passage = self._passages[number]
        is_silent = self._has_several_speakers and passage.label and not self._lengths[number]
        return direction._replace(actor=direction.actor or passage.speaker) if is_silent else direction

    def _started(self, direction: Direction, place: Place) -> Direction | None:
        number = self._number_after(place)
        after = bisect_left(self._heard, number)
        spoken = max(number, self._number_after(Place(place.passage, 0)))  # a label's words are no distance
        near = [
            index
            for index in (after, after - 1)
            if 0 <= index < len(self._heard)
            and -MOST_WORDS_MOVED <= self._heard[index] - number <= MOST_WORDS_MOVED + spoken - number
        ]
        if own := [index for index in near if self._placed[index].passage == place.passage]:
            return direction._replace(word=after) if own[0] == after else self._after_word(direction, own[0])
        if (time := self._time_of(place)) is not None:
            return direction._replace(offset=time)
        if near and not self._lengths[place.passage]:
            return self._after_word(direction, after - 1) if after else direction
        # Where no word was found, as in a scream, what heads a single speaker's text still holds.
        is_heading = place <= self._first_letter and not (self._placed or self._has_several_speakers)
        return direction if is_heading else None

    def _after_word(self, direction: Direction, index: int) -> Direction:
        if index == len(self._placed) - 1:
            return direction._replace(word=len(self._placed))
        word = self._words[index]  # the next word may be another speaker's, or much later
        return direction._replace(word=index, offset=round(word.end - word.start, 3))

    def _held(self, direction: Direction, until: Place) -> Direction:
        last = bisect_right(self._heard, self._number_before(until)) - 1
        if direction.word is not None and not direction.offset and last >= direction.word:
            return direction._replace(last_word=last)
        start, _ = direction.span(self._words)
        end = self._time_of(until) or (self._words[last].end if last >= 0 else 0)
        return direction._replace(length=round(end - start, 3)) if end > start else direction

    def _time_of(self, place: Place) -> float | None:
        """A guess from a subtitle's times, as if all of its letters took equally long."""
        if not (span := self._passages[place.passage].span):
            return None
        return round(
            span[0] + (span[1] - span[0]) * max(0, place.letter) / max(1, self._lengths[place.passage]), 3
        )

    def _heard_between(self, start: Place, until: Place | None) -> list[int]:
        """The script's numbers of the heard words. With no end, only the next word counts."""
        first = self._number_after(start)
        last = self._number_before(until) if until else first
        return self._heard[bisect_left(self._heard, first) : bisect_right(self._heard, last)]

    def _number_after(self, place: Place) -> int:
        """The script's word that holds the next letter."""
        return bisect_right(self._ends, place)

    def _number_before(self, place: Place) -> int:
        """The script's word that holds the last letter before a place."""
        number = bisect_left(self._ends, place)
        holds_it = (
            place.letter > 0 and number < len(self._ends) and self._ends[number].passage == place.passage
        )
        return number if holds_it else number - 1
