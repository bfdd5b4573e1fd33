"""Splitting one sound between its speakers, so that a character says only its own lines."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from ...analysis import Turn, Word
from ...dialog import Guided, Passage, letters_in
from ...dialog.turns import includes, speaker_finder
from ...directions import Direction
from ...notices import Notice, few
from ...track import RATE, SILENT_DB
from ..decoding import WORST
from ..pauses import middle_of_longest_pause
from ..phones import INDEX, SILENCE
from .timing import PlacedWord

# For speech without words to be taken for lines that were not found. Speech has about 7 frames a letter.
LEAST_FRAMES, LEAST_FRAMES_PER_LETTER = 50, 3


def turns(
    placed: Sequence[PlacedWord], passages: Sequence[Passage], speech: np.ndarray, warnings: list[Notice]
) -> tuple[Turn, ...]:
    """Who speaks when: by the words. Where those were not found, by a passage's times or its place."""
    known = [Turn(word.first / RATE, word.stop / RATE, passages[word.passage].speaker) for word in placed]
    heard = {word.passage for word in placed}
    for number, passage in enumerate(passages):
        if passage.span and number not in heard and letters_in(passage.text):
            first, stop = (min(round(time * RATE), len(speech)) for time in passage.span)
            if speech[first:stop].any():
                known.append(Turn(first / RATE, stop / RATE, passage.speaker))
    if guessed := list(_in_gaps(placed, passages, speech)):
        known += guessed
        warnings.append(
            Notice(
                "turn-guessed",
                "words of {speaker} were not found, so the speech at {time:.1f} s was taken to be theirs",
                speaker=few(turn.speaker for turn in guessed),
                time=guessed[0].start,
            )
        )
    spellings: dict[str, str] = {}
    joined: list[Turn] = []
    for start, end, speaker in sorted(known):
        speaker = spellings.setdefault(speaker.casefold(), speaker)
        if joined and joined[-1].speaker == speaker:
            joined[-1] = joined[-1]._replace(end=max(end, joined[-1].end))
        else:
            joined.append(Turn(start, end, speaker))
    return tuple(joined) if any(passage.speaker for passage in passages) else ()


def _in_gaps(placed: Sequence[PlacedWord], passages: Sequence[Passage], speech: np.ndarray) -> Iterator[Turn]:
    """Speech without words, at a place where the text has one other speaker's lines that were not found."""
    for before, after in pairwise([None, *placed, None] if placed else []):
        between = passages[before.passage + 1 if before else 0 : after.passage if after else None]
        missed = [passage for passage in between if letters_in(passage.text) and not passage.span]
        neighbours = {passages[word.passage].speaker.casefold() for word in (before, after) if word}
        names = {passage.speaker.casefold() for passage in missed}
        if len(names) != 1 or names <= neighbours | {""}:
            continue
        first = before.stop if before else 0
        spoken = first + np.flatnonzero(speech[first : after.first if after else None])
        letters = sum(letters_in(passage.text) for passage in missed)
        if len(spoken) >= max(LEAST_FRAMES, LEAST_FRAMES_PER_LETTER * letters):
            yield Turn(int(spoken[0]) / RATE, int(spoken[-1] + 1) / RATE, missed[0].speaker)


def only(name: str, guided: Guided, speech: np.ndarray) -> Guided:
    """One speaker's words and directions, with those that others give them, as in [Ben: nod]."""
    if not guided.turns:
        lost = Notice(
            "speaker-not-found",
            "{speaker} could not be told from the others, so the mouth says all of the audio",
            speaker=name,
        )
        return guided._replace(warnings=guided.warnings + ((lost,) if speech.any() else ()))
    speaker_at = speaker_finder(guided.turns)
    kept = [index for index, word in enumerate(guided.words) if includes(speaker_at(word.start), name)]
    new_index = {old: new for new, old in enumerate(kept)}
    return guided._replace(
        words=tuple(guided.words[index] for index in kept),
        doubtful=tuple(new_index[index] for index in guided.doubtful if index in new_index),
        directions=tuple(_own_directions(name, guided.directions, guided.words, kept, speaker_at)),
    )


def silence_others(name: str, turns: Sequence[Turn], scores: np.ndarray, loudness: np.ndarray) -> None:
    """Between two speakers the turn passes in the longest pause. Where both speak, so does the character."""
    if not turns:
        return
    speech = scores[:, INDEX[SILENCE]] < 0
    known = [
        (round(start * RATE), round(end * RATE), includes(speaker, name)) for start, end, speaker in turns
    ]
    is_own = np.full(len(speech), known[0][2])
    for (_, stop, was_own), (first, _, own) in pairwise(known):
        if own != was_own:
            is_own[middle_of_longest_pause(speech, min(stop, first), first) :] = own
    for first, stop, own in sorted(known, key=lambda turn: turn[2]):
        is_own[first:stop] = own
    scores[~is_own] = WORST
    scores[~is_own, INDEX[SILENCE]] = 0
    loudness[~is_own] = SILENT_DB


def _own_directions(
    name: str,
    directions: Sequence[Direction],
    words: Sequence[Word],
    kept: Sequence[int],
    speaker_at: Callable[[float], str],
) -> Iterator[Direction]:
    for direction in directions:
        start, end = direction.span(words)
        is_on_word = direction.word is not None and bool(words)
        index = min(direction.word or 0, len(words) - 1)
        in_own_turn = includes(speaker_at(words[index].start if is_on_word else start), name)
        if direction.actor and includes(direction.actor, name):
            direction = direction._replace(actor="")
        elif not in_own_turn:
            continue
        if in_own_turn and is_on_word:
            yield _renumbered(direction, words, kept)
        else:
            length = None if end is None else round(end - start, 3)
            yield direction._replace(word=None, offset=round(start, 3), last_word=None, length=length)


def _renumbered(direction: Direction, words: Sequence[Word], kept: Sequence[int]) -> Direction:
    """A direction on one of the words that are `kept`, or after the last."""
    word, last_word = (
        None if index is None else bisect_right(kept, index) - 1
        for index in (direction.word, direction.last_word)
    )
    ends_the_line = word == len(kept) - 1 and direction.span(words)[0] >= words[kept[-1]].end - 1e-3
    if ends_the_line:
        return direction._replace(word=len(kept), offset=0.0, last_word=last_word)
    return direction._replace(word=word, last_word=last_word)
