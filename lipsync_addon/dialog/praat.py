"""Reading the tiers of a Praat TextGrid, in its long or its short layout."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..analysis import Turn
from ..errors import LipSyncError, refusal
from ..track import LONGEST_S
from . import Passage
from .turns import speaker_finder

# As in Praat, only texts, numbers and flags count, so the two layouts are one. "!" starts a comment.
_TOKEN = re.compile(
    r'"(?P<text>(?:[^"]++|"")*+)"|(?<![^\s=])(?P<value>[-+.\d]\S*|<\w+>|(?<== )[^\s"]+)|!.*|(?P<open>")'
)
_ALIGNED_TIER = re.compile(r"(?i)(?:(?P<speaker>.*?)\s*[-_/ ]\s*)?(?P<kind>word|phone)(?:me)?s?")
_SPEAKERS_TIER = re.compile("(?i)speakers?|turns")
_UNNAMED_TIER = re.compile(r"(?i)text|transcript(ion)?|sentences?|utterances?|phrases?|ortho\w*")
DIRECTIONS_TIER = "directions"
_PAUSES = {"", "sil", "sp", "<eps>", "<sil>", "<p:>", "#", "_"}


class Interval(NamedTuple):
    start: float
    end: float
    text: str


class Tier(NamedTuple):
    speaker: str
    kind: str  # "word", "phone", "speaker", "direction", or "" for lines of speech
    intervals: list[Interval]  # without the pauses


def is_textgrid(text: str) -> bool:
    return "ooTextFile" in text[:1000]


def passages(text: str) -> list[Passage]:
    """An aligner's words, or else every tier as the lines of the speaker that it is named for."""
    _, tiers = read(text)
    spoken = [tier for tier in tiers if tier.kind == "word"] or [tier for tier in tiers if not tier.kind]
    speaker_at = speaker_finder(turns_of(tiers))
    found = [
        Passage(text, speaker_at(start) or tier.speaker, (start, end))
        for tier in (*spoken, *(tier for tier in tiers if tier.kind == "direction"))
        for start, end, text in tier.intervals
    ]
    return sorted(found, key=lambda passage: passage.span or (0, 0))


def turns_of(tiers: list[Tier]) -> list[Turn]:
    """Those of a tier whose labels are the speakers' names."""
    return sorted(Turn(*interval) for tier in tiers if tier.kind == "speaker" for interval in tier.intervals)


def read(text: str) -> tuple[float, list[Tier]]:
    """The duration and the tiers. Raises `LipSyncError`, with the line, if it is damaged."""
    tokens = _Tokens(text)
    if not (is_textgrid(text) and tokens.text().startswith("ooTextFile") and tokens.text() == "TextGrid"):
        raise refusal("textgrid-header", "not a TextGrid that Praat saved as a text file")
    _, duration = tokens.number(), tokens.time()
    count = tokens.number() if tokens.value() == "<exists>" else 0
    tiers = []
    for _ in range(int(count)):
        kind, name = tokens.text(), tokens.text().strip()
        _, _, size = tokens.number(), tokens.number(), int(tokens.number())
        if kind == "IntervalTier":
            tiers.append(_tier(name, [_interval(tokens) for _ in range(size)]))
        else:
            points = [(tokens.number(), tokens.text()) for _ in range(size)]
            if name.lower() == DIRECTIONS_TIER:
                marks = [Interval(time, time, mark) for time, mark in points if 0 <= time <= LONGEST_S]
                tiers.append(Tier("", "direction", sorted(marks)))
    tokens.end()
    return duration, tiers


def _tier(name: str, intervals: list[Interval]) -> Tier:
    spoken = sorted(interval for interval in intervals if interval.text.lower() not in _PAUSES)
    if aligned := _ALIGNED_TIER.fullmatch(name[:200]):
        return Tier(aligned["speaker"] or "", aligned["kind"].lower(), spoken)
    if _SPEAKERS_TIER.fullmatch(name):
        return Tier("", "speaker", spoken)
    return Tier("" if _UNNAMED_TIER.fullmatch(name) else name, "", spoken)


def _interval(tokens: _Tokens) -> Interval:
    start, end = tokens.time(), tokens.time()
    if end < start:
        raise refusal(
            "textgrid-backwards", "line {line}: the interval ends before it starts", line=tokens.line()
        )
    return Interval(start, end, tokens.text().strip())


class _Tokens:
    def __init__(self, text: str) -> None:
        self._text, self._position = text, 0
        self._matches = (match for match in _TOKEN.finditer(text) if match.lastgroup)

    def text(self) -> str:
        return self._next("text").replace('""', '"')

    def value(self) -> str:
        return self._next("value")

    def number(self) -> float:
        value = self.value().replace(",", ".")
        if not re.fullmatch(r"[-+]?(\d{1,12}\.?\d*|\.\d+)([eE][-+]?\d\d?)?", value):
            raise self._damaged()
        return float(value)

    def time(self) -> float:
        if not 0 <= (time := round(self.number(), 6)) <= LONGEST_S:
            raise refusal(
                "row-time-range",
                "line {line}: the time is {time:g} s; it must be from 0 to the limit of {hours} hours",
                line=self.line(),
                time=time,
                hours=LONGEST_S // 3600,
            )
        return time

    def end(self) -> None:
        if match := next(self._matches, None):
            self._position = match.start()
            raise self._damaged()

    def line(self) -> int:
        return self._text.count("\n", 0, self._position) + 1

    def _next(self, kind: str) -> str:
        match = next(self._matches, None)
        if match is None:
            raise refusal("textgrid-cut-off", "the TextGrid is cut off: it ends before its last interval")
        self._position = match.start()
        if match.lastgroup != kind:
            raise self._damaged()
        return match[kind]

    def _damaged(self) -> LipSyncError:
        return refusal(
            "textgrid-damaged",
            "line {line}: the TextGrid is damaged. Check the value, its quotes, and the size of its tier",
            line=self.line(),
        )
