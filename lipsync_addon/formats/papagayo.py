"""Papagayo's .pgo: voices, which hold phrases, which hold words, which hold mouth shapes on frames."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ..analysis import Phone, Word
from ..dialog import phonetics, phrases
from ..errors import LipSyncError, refusal
from ..notices import Notice
from ..track import Track
from . import cue_list, table, timed_words
from .options import USUAL_FPS, FileOptions
from .timed_words import PHONE_OF_SHAPE, SILENCE

_HEADING = "lipsync version 1"
_NO_WORD = "..."  # stands for speech that has no transcript, since shapes can only lie within words
# Preston Blair's shapes and their phones. The first is the one that a shape is read as; others are "etc".
_PHONES_OF = {
    "MBP": "m b p",
    "FV": "f v",
    "WQ": "w fu",
    "AI": "aa a ae ah ay aw",
    "O": "ow o ao oy",
    "U": "uw u uh ue",
    "E": "eh e ey er iy i ih",
    "L": "l",
    "etc": "s",
    "rest": SILENCE,
}
_SHAPE_OF = {phone: shape for shape, phones in _PHONES_OF.items() for phone in phones.split()}
_PHONE_OF = {shape.upper(): phones.split()[0] for shape, phones in _PHONES_OF.items()}
_PHONE_OF |= {"NLTDR": "d", "GK": "k", "EHSZ": "s"}  # Fleming and Dobbs's, beyond those of ARPAbet
_FASTEST_FPS = 1000


class _FramedWord(NamedTuple):
    text: str
    first: int
    last: int  # it lasts to the end of this frame
    shapes: list[tuple[int, str]]


def encode(track: Track, options: FileOptions) -> Iterator[bytes]:
    fps = round(options.dat_fps or USUAL_FPS)  # Papagayo takes only whole rates
    phones = timed_words.phones_of(track)
    words = _with_wordless_speech(timed_words.printable(track.words), phones)
    framed = iter(_on_frames(words, phones, fps))
    groups = phrases.groups_of(words, track.turns)
    texts = [" ".join(_unbroken(word.text) for word in group) for group in groups]
    body, frames = [], math.ceil(round(track.duration * fps, 6))
    for group, text in zip(groups, texts, strict=True):
        phrase = [next(framed) for _ in group]
        body += [f"\t\t{value}" for value in (text, phrase[0].first, phrase[-1].last, len(phrase))]
        for word in phrase:
            body.append(f"\t\t\t{_unbroken(word.text)} {word.first} {word.last} {len(word.shapes)}")
            body += [f"\t\t\t\t{frame} {shape}" for frame, shape in word.shapes]
        frames = max(frames, phrase[-1].last + 1)
    sound = " ".join(track.sound_file.replace("\0", "").splitlines())
    head = [
        _HEADING,
        sound,
        str(fps),
        str(frames),
        "1",
        "\tVoice 1",
        "\t" + "|".join(texts),
        f"\t{len(texts)}",
    ]
    yield ("\n".join(head + body) + "\n").encode(errors="replace")


def _unbroken(word: str) -> str:
    """A space would end a word, and a bar a phrase."""
    return word.replace(" ", "_").replace("|", "¦")


def _with_wordless_speech(words: list[Word], phones: Sequence[Phone]) -> list[Word]:
    """Without a transcript, each stretch of speech is a word."""
    if words:
        return words
    stretches = (
        list(run) for is_silent, run in groupby(phones, lambda phone: phone.name == SILENCE) if not is_silent
    )
    return [Word(run[0].start, run[-1].end, _NO_WORD) for run in stretches]


def _on_frames(words: Sequence[Word], phones: Sequence[Phone], fps: int) -> Iterator[_FramedWord]:
    """Each word gets a frame at least. Of the phones that fall on one frame, the lips' own shows."""
    ends, free = [phone.end for phone in phones], 0
    for word in words:
        first = max(free, round(word.start * fps))
        free = max(first + 1, round(word.end * fps))
        shape_on: dict[int, str] = {}
        for phone in phones[bisect_left(ends, word.start + 1e-6) : bisect_left(ends, word.end - 1e-6) + 1]:
            frame = min(max(first, round(phone.start * fps)), free - 1)
            if shape_on.get(frame) in ("MBP", "FV"):
                frame += 1
            if frame < free:
                shape_on[frame] = _SHAPE_OF.get(phone.name, "etc")
        shapes = [next(run) for _, run in groupby(shape_on.items(), lambda item: item[1])]
        yield _FramedWord(word.text, first, free - 1, shapes)


def parse(text: str, options: FileOptions) -> Track:
    warnings: list[Notice] = []
    lines = _Lines(text)
    if lines.text().lower() != _HEADING:
        raise refusal("pgo-header", "not a Papagayo file: it must start with {heading!r}", heading=_HEADING)
    sound_file, fps = lines.text(), lines.frame_rate()
    duration = lines.frame(lines.text()) / fps
    voices = [_voice(lines) for _ in range(lines.count(lines.text()))]
    lines.end()
    wanted = timed_words.chosen([name for name, _ in voices], options.speaker, warnings)
    framed = [
        word for (_, words), is_wanted in zip(voices, wanted, strict=True) if is_wanted for word in words
    ]
    words = [
        Word(word.first / fps, (word.last + 1) / fps, word.text) for word in framed if word.text != _NO_WORD
    ]
    return timed_words.track_of(words, _phones(framed, fps), duration, warnings, sound_file)


def _voice(lines: _Lines) -> tuple[str, list[_FramedWord]]:
    name, _ = lines.text(), lines.text()
    words = []
    for _ in range(lines.count(lines.text())):
        (
            lines.text(),
            lines.frame(lines.text()),
            lines.frame(lines.text()),
        )  # the phrase, which its words repeat
        for _ in range(lines.count(lines.text())):
            spelling, first, last, count = lines.cells(4)
            word = _FramedWord(spelling, lines.frame(first), lines.frame(last), [])
            if word.last < word.first:
                raise lines.damaged()
            for _ in range(lines.count(count)):
                frame, shape = lines.cells(2)
                word.shapes.append((lines.frame(frame), lines.shape(shape)))
            words.append(word)
    return name, words


def _phones(words: Sequence[_FramedWord], fps: float) -> Iterator[Phone]:
    """A shape holds until the next, or to the end of its word. Shapes on one frame share it."""
    names = {shape for word in words for _, shape in word.shapes}
    is_rhubarb = bool(names - {"E"}) and names - {"REST"} <= set(PHONE_OF_SHAPE) and names != {"E", "REST"}
    phone_of = _PHONE_OF | (PHONE_OF_SHAPE if is_rhubarb else {})
    for word in words:
        on_frames = [
            (frame, [name for _, name in run])
            for frame, run in groupby(sorted(word.shapes, key=lambda item: item[0]), lambda item: item[0])
        ]
        stops = [frame for frame, _ in on_frames[1:]] + [word.last + 1]
        for (frame, shapes), stop in zip(on_frames, stops, strict=False):
            edges = [*(frame + index / len(shapes) for index in range(len(shapes))), max(stop, frame + 1)]
            for shape, start, end in zip(shapes, edges, edges[1:], strict=False):
                yield Phone(
                    start / fps,
                    end / fps,
                    phone_of.get(shape) or phonetics.from_name(shape) or PHONE_OF_SHAPE[shape],
                )


class _Lines:
    """The file has no labels, so a line means what its place says."""

    def __init__(self, text: str) -> None:
        self._lines, self._number, self._fps = text.rstrip().split("\n"), 0, 1.0
        while not self._lines[self._number].strip():
            self._number += 1

    def text(self) -> str:
        if self._number == len(self._lines):
            raise refusal("pgo-cut-off", "the Papagayo file is cut off: it ends before its last word")
        self._number += 1
        return self._lines[self._number - 1].strip()

    def cells(self, count: int) -> list[str]:
        if len(cells := self.text().rsplit(maxsplit=count - 1)) != count:
            raise self.damaged()
        return cells

    def count(self, cell: str) -> int:
        if not cell.isdecimal() or len(cell) > 9:
            raise self.damaged()
        return int(cell)

    def frame_rate(self) -> float:
        what = Notice("field-frame-rate", "the frame rate").about(place := table.line_place(self._number + 1))
        self._fps = table.number(self.text().replace(",", "."), what)
        if not 1 <= self._fps <= _FASTEST_FPS:
            raise refusal(
                "frame-rate-range",
                "{place}: the frame rate is {fps:g}; it must be {slowest} to {fastest}",
                place=place,
                fps=self._fps,
                slowest=1,
                fastest=_FASTEST_FPS,
            )
        return self._fps

    def frame(self, cell: str) -> int:
        what = Notice("field-frame", "the frame").about(table.line_place(self._number))
        frame = round(table.number(cell, what))
        cue_list.seconds(frame / self._fps, what)
        return frame

    def shape(self, cell: str) -> str:
        if not ((name := cell.upper()) in _PHONE_OF or name in PHONE_OF_SHAPE or phonetics.from_name(name)):
            raise refusal(
                "pgo-shape",
                "line {line}: unknown shape {shape}. Use Preston Blair's, Rhubarb's or the CMU dictionary's",
                line=self._number,
                shape=table.shown(cell),
            )
        return name

    def end(self) -> None:
        if self._number < len(self._lines):
            self._number += 1
            raise self.damaged()

    def damaged(self) -> LipSyncError:
        return refusal(
            "pgo-damaged",
            "line {line}: the Papagayo file is damaged. Save it again from Papagayo",
            line=self._number,
        )
