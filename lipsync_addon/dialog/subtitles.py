"""Reading SubRip (.srt), WebVTT (.vtt) and YouTube's .sbv.

One reader takes all three, as people's files mix their rules.
"""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from itertools import chain

from ..notices import Notice
from . import Passage

_TIME = r"(?:(\d{1,3}):)??(\d{1,3}):(\d\d?)(?:[,.:](\d{1,6}))?"
_ARROW = r"[-–—]{1,3} ?>|→"  # editors make a dash of two hyphens
_TIMING = re.compile(rf"(?<!\S)([\d:.,]{{3,20}})\s{{0,9}}(?:{_ARROW})\s{{0,9}}([\d:.,]{{3,20}})(?!\S)")
_SBV_TIMING = re.compile(r"(?m)^[ \t]*(\d+:\d\d:\d\d\.\d+), ?(\d+:\d\d:\d\d\.\d+)[ \t]*$")
_BROKEN_TIMING = re.compile(
    rf"\s*\S{{0,20}}\d:\d.{{0,40}}(?:{_ARROW})|.{{0,30}}-->\s*\d+:\d|\s*\d+:\d\d:\d\d[,.]\d"
)
_NOT_A_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)(\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?[ \t]+([^<>\n]{1,200})>")
_RUBY = re.compile(r"<rt>[^<>]*(</rt>)?")  # a reading above kanji, which would be said twice
# Subtitles that were converted from ASS keep its escapes.
_BREAK, _HARD_SPACE = re.compile(r"(?i)<br ?/?>|\[br\]|\\n"), re.compile(r"\\h")
_TAG = re.compile(r"</?[a-zA-Z\d][^<>\n]{0,500}>")


def are_subtitles(text: str) -> bool:
    timings = chain(_TIMING.finditer(text), _SBV_TIMING.finditer(text))
    return text.lstrip().startswith("WEBVTT") or any(":" in found[0] for found in timings)


def passages(text: str, warnings: list[Notice]) -> list[Passage]:
    """The cues in order of time. One whose times cannot be read keeps its words and its place."""
    found: list[tuple[float, Passage]] = []
    untimed, start = [], 0.0
    for line_number, timing, lines in _cues(text):
        span = _span(timing)
        if span:
            start = span[0]
        else:
            untimed.append(line_number)
        found += [(start, Passage(words, speaker, span)) for speaker, words in voices("\n".join(lines))]
    if untimed:
        warnings.append(
            Notice(
                "subtitle-times",
                "the times of {count} of the subtitles cannot be read, first on line {line}, "
                "so only their words were used",
                count=len(untimed),
                line=untimed[0],
            )
        )
    return [passage for _, passage in sorted(found, key=lambda item: item[0])]


def timing_line(start: float, end: float, decimal_mark: str = ".") -> str:
    return f"{_clock(start, decimal_mark)} --> {_clock(end, decimal_mark)}"


def voice_tag(speaker: str) -> str:
    return f"<v {html.escape(' '.join(speaker.split()), quote=False)}>" if speaker.strip() else ""


def _clock(time: float, decimal_mark: str) -> str:
    seconds, milliseconds = divmod(round(time * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{decimal_mark}{milliseconds:03}"


def _cues(text: str) -> list[tuple[int, str, list[str]]]:
    """The line number, the timing line and the lines of text of each cue."""
    cues: list[tuple[int, str, list[str]]] = []
    lines = [line.strip(" \t") for line in text.split("\n")]
    is_vtt, in_comment = text.lstrip().startswith("WEBVTT"), False
    for index, line in enumerate(lines):
        starts_block = index == 0 or not lines[index - 1]
        if _is_timing(line):
            if cues:
                _drop_identifier(cues[-1][2], is_vtt)
            cues.append((index + 1, line, []))
            in_comment = False
        elif starts_block:
            in_comment = is_vtt and _NOT_A_CUE.match(line) is not None
        if cues and not in_comment and not _is_timing(line):
            cues[-1][2].append(line)
    return cues


def _is_timing(line: str) -> bool:
    return ":" in line and (_TIMING.match(line) or _BROKEN_TIMING.match(line)) is not None


def _drop_identifier(lines: list[str], is_vtt: bool) -> None:
    """The last line before a timing line is not speech, if it is the next cue's number or name."""
    filled = [index for index, line in enumerate(lines) if line]
    if len(filled) > 1 or (filled and filled[0] > 0):
        last = filled[-1]
        is_name = is_vtt and last == len(lines) - 1 and not lines[last - 1]
        if lines[last].isdecimal() or is_name:
            del lines[last:]


def _span(timing: str) -> tuple[float, float] | None:
    found = _TIMING.match(timing) or _SBV_TIMING.match(timing)
    start, end = map(_seconds, found.groups()) if found else (None, None)
    return None if start is None or end is None or end < start else (start, end)


def _seconds(text: str) -> float | None:
    # With two colons and no fraction, the first number is the hours.
    found = re.fullmatch(r"(\d{1,3}):(\d\d?):(\d\d?)()", text) or re.fullmatch(_TIME, text)
    if not found:
        return None
    hours, minutes, seconds, fraction = found.groups()
    return int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction or 0}")


def voices(text: str) -> Iterator[tuple[str, str]]:
    """Each speaker in a cue, or "" if none is named, and their plain words."""
    parts = ["", *_VOICE.split(text)]
    for speaker, words in zip(parts[::2], parts[1::2], strict=True):
        words = _HARD_SPACE.sub(" ", _BREAK.sub("\n", words))
        words = html.unescape(_TAG.sub("", _RUBY.sub("", words)))
        if words.strip():
            yield html.unescape(speaker).strip(), words.strip()
