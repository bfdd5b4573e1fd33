"""Any transcript to its passages, each with its speaker. The kind is known by the content."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ..errors import refusal
from ..notices import Notice, few
from . import Passage, lost_letters, no_speakers, praat, subtitles, tags

MOST_CHARACTERS = 1_000_000  # of the words, without a TextGrid's or a subtitle's layout

_UNSPOKEN = re.compile(r"<[^<>\n]{0,500}>|\{[^{}]{0,500}\}")  # styling and comments
# "ANNA:", "- Dr. Anna Lee (off):", ">> [Anna]:" or "田中：". The colon of 10:30 or https:// does not count.
_LABEL = re.compile(
    r"[-–—>\s]{0,9}(\[)?(?P<name>[^\W\d][\w.'’# -]{0,40}?)(?(1)\]) ?(?:\([^()]{0,80}\) ?)?(?::(?![\d/])|：)"
)
_HEADING = re.compile(
    r"\s{0,80}(?P<name>[^\W\d][\w.'’# -]{0,40}?) ?(?:\([^()]{0,80}\))?\s*"
)  # of a screenplay
_MOST_NAME_WORDS = 3


def read(text: str, warnings: list[Notice]) -> list[Passage]:
    """Raises `LipSyncError` for a text past the limit, or a TextGrid that cannot be read."""
    text = "\n".join(text.removeprefix("\ufeff").splitlines())
    if "\ufffd" in text:
        warnings.append(lost_letters())
    if praat.is_textgrid(text):
        blocks = praat.passages(text)
    elif subtitles.are_subtitles(text):
        blocks = subtitles.passages(text, warnings)
    else:
        blocks = [Passage(text)]
    if sum(len(block.text) for block in blocks) > MOST_CHARACTERS:
        raise refusal(
            "text-too-long", "it is longer than the limit of {limit:,} characters", limit=MOST_CHARACTERS
        )
    return tags.taken_out(_with_speakers([line for block in blocks for line in _lines(block)]), warnings)


def speakers(passages: Iterable[Passage]) -> list[str]:
    """Each name once, as it is first spelt."""
    names: dict[str, str] = {}
    for passage in passages:
        if passage.speaker:
            names.setdefault(passage.speaker.casefold(), passage.speaker)
    return list(names.values())


def spoken_by(speaker: str, passages: list[Passage]) -> list[bool]:
    """Whether each passage is this speaker's. Raises `LipSyncError` if none is."""
    own = [passage.speaker.casefold() == speaker.strip().casefold() for passage in passages]
    if any(own):
        return own
    if names := speakers(passages):
        raise refusal(
            "speaker-unknown",
            "the text has no speaker {speaker}. It has {names}",
            speaker=speaker,
            names=few(names),
        )
    raise no_speakers(speaker)


def _lines(block: Passage) -> Iterator[Passage]:
    """A block's lines, with a name at the start of one set apart as its label."""
    lines = block.text.split("\n")
    for line, following in pairwise([*lines, ""]):
        line = re.sub(r"</?[a-zA-Z][^<>]{0,500}>|\{\\[^{}]{0,500}\}", "", line)  # styling may wrap a label
        label = _LABEL.match(line)
        if not label and not block.span and following.upper() != following:
            label = _HEADING.fullmatch(line) if line.isupper() else None
        if label and _is_name(label["name"]):
            yield Passage(line[label.end() :], block.speaker or label["name"], block.span, label[0])
        else:
            yield block._replace(text=line)


def _is_name(text: str) -> bool:
    words = text.split()
    return len(words) <= _MOST_NAME_WORDS and not (words[0][0].islower() or words[-1][0].islower())


def _with_speakers(lines: list[Passage]) -> list[Passage]:
    """A speaker goes on until the next is named. Lines of one speaker and one time are joined."""
    # Where names are in capitals, "Listen:" is only a word.
    in_capitals = any(line.label and line.speaker.isupper() for line in lines)
    groups: list[list[Passage]] = []
    speaker = ""
    for line in lines:
        if in_capitals and line.speaker in line.label and line.speaker != line.speaker.upper():
            line = Passage(line.label + line.text, "", line.span)
        speaker = line.speaker or speaker
        if line.label or not groups or (groups[-1][0].speaker, groups[-1][0].span) != (speaker, line.span):
            groups.append([])
        groups[-1].append(line._replace(speaker=speaker))
    return [
        group[0]._replace(text=_UNSPOKEN.sub(" ", "\n".join(line.text for line in group))) for group in groups
    ]
