"""Timed words to phrases short enough to read as subtitles."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from ..analysis import Turn, Word
from .turns import speaker_finder

LINE_WIDTH = 42  # in Latin letters; a subtitle has at most two lines
LONGEST_S, SHORTEST_S = 6.0, 0.8
PAUSE_S = 0.6  # always ends a phrase

_SENTENCE_END = re.compile(r"[.!?…。！？][\W_]{0,3}$")
_CLAUSE_END = re.compile(r"[,;:—–、，；：][\W_]{0,3}$")
_TITLE = re.compile(r"([A-HJ-Z]|Mr|Mrs|Ms|Dr|Prof|St|Sr|Sra|Hr|Fr|Mme)\.")  # these end no sentence


class Phrase(NamedTuple):
    start: float
    end: float
    text: str  # with a line break if it is too wide for one line
    speaker: str


def phrases(words: Sequence[Word], duration: float, turns: Sequence[Turn] = ()) -> list[Phrase]:
    groups, speaker_at = groups_of(words, turns), speaker_finder(turns)
    limits = [*(group[0].start for group in groups[1:]), duration]
    found = []
    for group, limit in zip(groups, limits, strict=False):
        start = group[0].start
        end = max(group[-1].end, min(start + SHORTEST_S, limit))
        found.append(Phrase(start, end, _wrapped(group), speaker_at(start)))
    return found


def groups_of(words: Sequence[Word], turns: Sequence[Turn] = ()) -> list[Sequence[Word]]:
    """The words of each phrase. None has those of two speakers."""
    speaker_at = speaker_finder(turns)
    said = (list(group) for _, group in groupby(words, lambda word: speaker_at(word.start)))
    return [part for turn in said for sentence in _sentences(turn) for part in _readable(sentence)]


def joined(words: Sequence[Word]) -> str:
    """With spaces, but in Chinese and Japanese."""
    text = ""
    for word in words:
        spelling = " ".join(word.text.split())
        if text and spelling and not (is_unspaced(text[-1]) or is_unspaced(spelling[0]) or text[-1] == "—"):
            text += " "
        text += spelling
    return text


def ends_sentence(word: str) -> bool:
    return (
        not word[-1:].isalnum() and _SENTENCE_END.search(word[-8:]) is not None and not _TITLE.fullmatch(word)
    )


def _sentences(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    first = 0
    for stop, (word, following) in enumerate(pairwise(words), 1):
        if ends_sentence(word.text) or following.start - word.end >= PAUSE_S:
            yield words[first:stop]
            first = stop
    if words:
        yield words[first:]


def _readable(words: Sequence[Word]) -> list[Sequence[Word]]:
    is_short = words[-1].end - words[0].start <= LONGEST_S and len(words) <= 2 * LINE_WIDTH
    if len(words) == 1 or (is_short and max(map(width_of, _wrapped(words).split("\n"))) <= LINE_WIDTH):
        return [words]

    def aptness(cut: int) -> float:
        """A comma, a pause and the middle are all good places to cut."""
        comma = 0.3 if _CLAUSE_END.search(words[cut - 1].text[-8:]) else 0
        return comma + words[cut].start - words[cut - 1].end - 0.5 * abs(cut / len(words) - 0.5)

    margin = max(1, len(words) // 5)
    cut = max(range(margin, len(words) - margin + 1), key=aptness)
    return _readable(words[:cut]) + _readable(words[cut:])


def _wrapped(words: Sequence[Word]) -> str:
    whole = joined(words)
    if len(words) == 1 or width_of(whole) <= LINE_WIDTH:
        return whole
    layouts = ((joined(words[:cut]), joined(words[cut:])) for cut in range(1, len(words)))
    return "\n".join(min(layouts, key=lambda lines: max(map(width_of, lines))))


def width_of(text: str) -> int:
    """In Latin letters."""
    return len(text) if text.isascii() else sum(2 if _is_wide(letter) else 1 for letter in text)


def _is_wide(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) in ("W", "F")


def is_unspaced(letter: str) -> bool:
    return _is_wide(letter) and not unicodedata.name(letter, "").startswith("HANGUL")
