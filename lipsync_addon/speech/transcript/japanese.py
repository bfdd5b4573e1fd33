"""Japanese text to words and their readings, by Janome's dictionary."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, cast

from ...dialog.phonetics import Pronunciation
from . import kana
from .packages import package_folder

if TYPE_CHECKING:
    from janome.tokenizer import Token, Tokenizer

_ENDING = re.compile("助動詞|助詞,接続助詞|[^,]*,接尾")  # parts of speech that belong to the word before
_DIGITS = "〇一二三四五六七八九"
_POWERS = {10**12: "兆", 10**8: "億", 10**4: "万", 1000: "千", 100: "百", 10: "十"}
_MOST_DIGITS = 15


def words(text: str) -> Iterator[tuple[str, str]]:
    """Each word of a run of Japanese as it is spelt, and its reading in kana."""
    spelling = reading = ""
    for token in _tokens(text):
        if spelling and not _ENDING.match(token.part_of_speech):
            yield spelling, reading
            spelling = reading = ""
        spelling += token.surface
        reading += _unlisted(token.surface) if token.phonetic == "*" else token.phonetic
    if spelling:
        yield spelling, reading


def pronounce(reading: str) -> Pronunciation:
    return tuple(sound for mora in kana.morae(reading) for sound in mora)


def _unlisted(spelling: str) -> str:
    """The reading of a number, or of kana that the dictionary lacks."""
    spelling = unicodedata.normalize("NFKC", spelling)
    if not spelling.isdecimal() or len(spelling) > _MOST_DIGITS:
        return spelling
    return "".join(token.phonetic for token in _tokens(_numeral(int(spelling)) or "零"))


def _numeral(number: int) -> str:
    for power, sign in _POWERS.items():
        if number >= power:
            count, rest = divmod(number, power)
            return ("" if count == 1 and power <= 1000 else _numeral(count)) + sign + _numeral(rest)
    return _DIGITS[number] if number else ""


def _tokens(text: str) -> Iterator[Token]:
    return cast("Iterator[Token]", _tokenizer().tokenize(text))


@cache
def _tokenizer() -> Tokenizer:
    package_folder("janome")
    from janome.tokenizer import Tokenizer

    return Tokenizer()
