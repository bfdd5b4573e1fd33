"""A project's pronunciation list: on each line a word, and how it sounds."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ...dialog import phonetics, spreadsheet
from ...dialog.phonetics import Pronunciation
from ...errors import refusal

MOST_ENTRIES = 5000
Correction = Pronunciation | str  # its sounds, or a spelling that sounds like it
Corrections = dict[str, Correction]  # by lower-case word

_ENTRY = re.compile(r"(.+?)(?:[=\t;,:|＝：]|->|→)(.*)")
_SEPARATORS = f"{spreadsheet.SEPARATORS}=:"
_COLUMN_NAMES = ("word", "words", "単語")
_SOUNDS_COLUMN = re.compile("(?i)pron|sounds|phone|読み|発音")


class _Entry(NamedTuple):
    word: str
    correction: Correction
    line: str


def read(text: str) -> Corrections:
    """Raises `LipSyncError`, with the line, for an entry that cannot be understood."""
    return {entry.word: entry.correction for entry in _listed(text)}


def used_by(transcript: str, text: str) -> str:
    """A list's lines, without those whose word is not in the transcript. Raises as `read` does."""
    transcript = _plain(transcript)
    return "\n".join(entry.line for entry in _listed(text) if entry.word.split()[0] in transcript)


@lru_cache(maxsize=1)  # each line of a batch or a scene has the same list
def _listed(text: str) -> list[_Entry]:
    entries = list(islice(_entries(text), MOST_ENTRIES + 1))
    if len(entries) > MOST_ENTRIES:
        raise refusal(
            "pronunciations-too-many", "more than the limit of {limit:,} pronunciations", limit=MOST_ENTRIES
        )
    return entries


def _entries(text: str) -> Iterator[_Entry]:
    lines = unicodedata.normalize("NFC", text).removeprefix("\ufeff").splitlines()
    for number, line in _as_pairs("\n".join(lines)):
        line = line.partition(" #")[0].strip(' \t\xa0\u3000,;|"')
        if not line or line.startswith(("#", "```")):
            continue
        found = _ENTRY.fullmatch(line) or re.fullmatch(r"(\S+)\s+(.*)", line)
        word, sounds = (part.strip(' \t\xa0\u3000",;|>') for part in found.groups()) if found else ("", "")
        if not (_plain(word) and (correction := _correction(sounds))) or "\ufffd" in line or len(line) > 500:
            raise refusal(
                "pronunciation-entry",
                "line {line} of the pronunciations: write a word and how it sounds, "
                "such as Siobhan = shivawn, and save it as UTF-8",
                line=number,
            )
        yield _Entry(_plain(word), correction, line)


def _as_pairs(text: str) -> Iterable[tuple[int, str]]:
    """Each line with its number. Of a spreadsheet, only the two columns that its header names."""
    sheet = spreadsheet.read(text, lambda names: bool(_columns(names)), separators=_SEPARATORS)
    if not sheet:
        return enumerate(text.split("\n"), 1)
    wanted = _columns(sheet.columns)
    return (
        (line, "\t".join([cells[column] for column in wanted] if len(cells) > max(wanted) else cells))
        for line, cells in sheet.rows
    )


def _columns(names: list[str]) -> list[int]:
    """Those of the words and of their sounds, if a header has both."""
    words = [column for column, name in enumerate(names) if name in _COLUMN_NAMES]
    sounds = [column for column, name in enumerate(names) if _SOUNDS_COLUMN.match(name)]
    return [words[0], sounds[0]] if words and sounds else []


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).lower().replace("’", "'").split())


def _correction(text: str) -> Correction:
    """ARPAbet in capitals, IPA between slashes, or else an ordinary spelling."""
    bare = text.strip("/[] ")
    phones = [phonetics.from_name(name) for name in bare.split()]
    is_marked = text.startswith(("/", "["))
    if all(phones) and (bare.isupper() or (is_marked and max(map(len, bare.split()), default=0) > 1)):
        return tuple((phone,) for phone in phones if phone)
    if is_marked or re.search("[ɐ-ʯˈˌː]", bare):
        return phonetics.from_ipa(bare)
    return bare if any(map(str.isalnum, bare)) else ""
