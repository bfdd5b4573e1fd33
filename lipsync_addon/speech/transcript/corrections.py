"""A project's pronunciation list: on each line a word, and how it sounds."""

from __future__ import annotations

import re
import unicodedata

from ...dialog import phonetics
from ...dialog.phonetics import Pronunciation
from ...errors import refusal

MOST_ENTRIES = 5000
Corrections = dict[
    str, Pronunciation | str
]  # by lower-case word: its sounds, or a spelling that sounds like it

_ENTRY = re.compile(r"(.+?)(?:[=\t;,:|＝：]|->|→)(.*)")
_COLUMN_NAMES = ("word", "words", "単語")


def read(text: str) -> Corrections:
    """Raises `LipSyncError`, with the line, for an entry that cannot be understood."""
    corrections: Corrections = {}
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        line = unicodedata.normalize("NFC", line).partition(" #")[0].strip(' \t,;|"')
        if not line or line.startswith("#"):
            continue
        entry = _ENTRY.fullmatch(line) or re.fullmatch(r"(\S+)\s+(.*)", line)
        word, sounds = (part.strip(' \t\xa0\u3000",;|>') for part in entry.groups()) if entry else ("", "")
        if (
            not corrections
            and word.lower() in _COLUMN_NAMES
            and re.match("(?i)pron|sounds|phone|読み|発音", sounds)
        ):
            continue
        if not (word and (correction := _correction(sounds))) or "\ufffd" in line or len(line) > 500:
            raise refusal(
                "pronunciation-entry",
                "line {line} of the pronunciations: write a word and how it sounds, "
                "such as Siobhan = shivawn, and save it as UTF-8",
                line=number,
            )
        corrections[" ".join(word.lower().replace("’", "'").split())] = correction
        if len(corrections) > MOST_ENTRIES:
            raise refusal(
                "pronunciations-too-many",
                "more than the limit of {limit:,} pronunciations",
                limit=MOST_ENTRIES,
            )
    return corrections


def _correction(text: str) -> Pronunciation | str:
    """ARPAbet in capitals, IPA between slashes, or else an ordinary spelling."""
    bare = text.strip("/[] ")
    phones = [phonetics.from_name(name) for name in bare.split()]
    is_marked = text.startswith(("/", "["))
    if all(phones) and (bare.isupper() or (is_marked and max(map(len, bare.split()), default=0) > 1)):
        return tuple((phone,) for phone in phones if phone)
    if is_marked or re.search("[ɐ-ʯˈˌː]", bare):
        return phonetics.from_ipa(bare)
    return bare if any(map(str.isalnum, bare)) else ""
