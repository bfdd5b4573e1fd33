"""Any transcript to its passages, each with its speaker and its tags. The format is known by the content."""

from __future__ import annotations

import re
from collections.abc import Iterable
from unicodedata import normalize

from ..errors import refusal
from ..notices import Notice, few
from . import Passage, labels, no_speakers, praat, screenplay, styled_subtitles, subtitles, tags
from .turns import includes, names_in, plain_name

MOST_CHARACTERS = 1_000_000  # of the words, without a TextGrid's or a subtitle's layout

_UNSPOKEN = re.compile(r"<[^<>\n]{0,500}>|\{[^{}]{0,500}\}")  # styling and comments
# Marks of direction, zero-width spaces, soft hyphens and a terminal's colours come with a pasted text.
_INVISIBLE = re.compile(r"\x1b\[[\d;]{0,20}m|[\ufeff\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\xad]")


def read(text: str, warnings: list[Notice]) -> list[Passage]:
    """Raises `LipSyncError` for a text that is past the limit, damaged, or has lost letters."""
    blocks = _blocks("\n".join(_INVISIBLE.sub("", text).splitlines()), warnings)
    if sum(len(block.text) for block in blocks) > MOST_CHARACTERS:
        raise refusal(
            "text-too-long", "it is longer than the limit of {limit:,} characters", limit=MOST_CHARACTERS
        )
    require_decoded(part for block in blocks for part in (block.speaker, block.text))
    named = labels.with_speakers([_composed(block) for block in blocks], warnings)
    return tags.taken_out([each._replace(text=_UNSPOKEN.sub(" ", each.text)) for each in named], warnings)


def require_decoded(texts: Iterable[str]) -> None:
    """Raises `LipSyncError` if `files.read_text` had to replace any of their bytes."""
    for text in texts:
        if (at := text.find("\ufffd")) >= 0:
            raise refusal(
                "text-not-utf8",
                'it is not UTF-8, so letters were lost at "{text}". Save it again with the encoding UTF-8',
                text=" ".join(text[max(0, at - 12) : at + 12].replace("\ufffd", "?").split()),
            )


def speakers(passages: Iterable[Passage]) -> list[str]:
    """Each name once, as it is first spelt."""
    names: dict[str, str] = {}
    for speaker in dict.fromkeys(passage.speaker for passage in passages):
        for name in names_in(speaker):
            names.setdefault(name.casefold(), name)
    return list(names.values())


def spoken_by(speaker: str, passages: list[Passage]) -> list[bool]:
    """Whether each passage is this speaker's. Raises `LipSyncError` if the text does not name them."""
    names = speakers(passages)
    labelled = {passage.speaker for passage in passages} - {""}  # also "BEN & CARL" as a whole
    if plain_name(speaker) in map(plain_name, {*names, *labelled}):
        return [includes(passage.speaker, speaker) for passage in passages]
    if names:
        raise refusal(
            "speaker-unknown",
            "the text has no speaker {speaker}. It has {names}",
            speaker=speaker,
            names=few(names),
        )
    raise no_speakers(speaker)


def _blocks(text: str, warnings: list[Notice]) -> list[Passage]:
    if praat.is_textgrid(text):
        return praat.passages(text)
    if format_name := styled_subtitles.format_of(text):
        return styled_subtitles.passages(text, format_name)
    if subtitles.are_subtitles(text):
        return subtitles.passages(text, warnings)
    return [Passage(screenplay.with_action_aside(text))]


def _composed(block: Passage) -> Passage:
    """macOS may write "é" as two characters."""
    return block._replace(text=normalize("NFC", block.text), speaker=normalize("NFC", block.speaker))
