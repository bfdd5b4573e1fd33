"""What is said in a line, as people have it written down: plain text, subtitles or a TextGrid."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..analysis import Turn, Word
from ..directions import Direction
from ..errors import LipSyncError, refusal
from ..notices import Notice

SUFFIXES = (
    ".txt",
    ".srt",
    ".vtt",
    ".TextGrid",
    ".ass",
    ".ssa",
    ".sbv",
    ".ttml",
    ".dfxp",
)  # of the files that hold one


class Place(NamedTuple):
    """A place in a transcript. It counts only letters and digits, which reach the words unchanged."""

    passage: int
    letter: int  # how many of the passage's come before it. Within its label, it is negative


class Tag(NamedTuple):
    """A direction in a text, before it is known which words were heard."""

    direction: Direction
    letter: int  # as in `Place`
    until: Place | None = None  # its closing tag
    unless_heard: bool = False  # *sighs* is a direction, unless that word is spoken


class Passage(NamedTuple):
    """A subtitle, an interval or a line of a script."""

    text: str
    speaker: str = ""
    span: tuple[float, float] | None = None  # in seconds, if the transcript has times
    label: str = ""  # what heads it, such as "ANNA:"
    tags: tuple[Tag, ...] = ()
    is_unsure: bool = False  # the label names a speaker, unless it is heard, as "Listen:" would be


class Guided(NamedTuple):
    """What a transcript adds to an `Analysis`."""

    words: tuple[Word, ...] = ()
    doubtful: tuple[int, ...] = ()
    language: str = ""
    warnings: tuple[Notice, ...] = ()
    directions: tuple[Direction, ...] = ()
    turns: tuple[Turn, ...] = ()  # of all the speakers that the text names


def letters_in(text: str) -> int:
    return sum(map(str.isalnum, text))


def file_beside(sound: Path) -> Path | None:
    """The transcript that is named like a sound, if there is one."""
    with suppress(OSError, ValueError):  # a path that cannot be looked at, or has no name
        for suffix in SUFFIXES:
            for spelling in (suffix, suffix.lower(), suffix.upper()):
                if sound.with_suffix(spelling).exists():
                    return sound.with_suffix(spelling)
    return None


def no_speakers(speaker: str) -> LipSyncError:
    return refusal(
        "speaker-unnamed",
        "to pick out {speaker}, give a text that names its speakers, as in ANNA: Hello",
        speaker=speaker,
    )


def unused(cause: Notice) -> Notice:
    return Notice("text-unused", "the text was not used: {cause}", cause=cause)
