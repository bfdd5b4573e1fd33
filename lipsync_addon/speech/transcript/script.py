"""The passages of a script to the words that may be spoken, each in its own spelling and with its sounds."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...dialog import Passage
from ...dialog.phonetics import Pronunciation
from ...dialog.tags import ASIDE, ASIDE_MARK
from . import english, espeak, japanese, languages
from .corrections import Corrections

# Kana and Chinese characters.
_UNSPACED = "々〆ぁ-ゖ\u3099-ゞァ-ヺー-ヾｦ-ﾟ\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
# A run of those, with any number in it; or else all up to a space, a dash, an ellipsis or a lost space.
_CHUNK = re.compile(
    rf"(?P<unspaced>\d{{0,20}}[{_UNSPACED}][{_UNSPACED}\d]*)"
    r"|[、。，！？]+"
    rf"|[^\s{_UNSPACED}]+?(?:(?:[—–…、。，！？]|--|\.\.)++[.\"'”’」』)]*"
    rf"|(?<=[a-z][a-z][.,;!?])(?=[A-Z])|(?=[\s{_UNSPACED}]|$))"
)
_OPENING = "([“‘«„¿¡「『（《〈"
_SILENT_SIGNS = re.compile(r"^[^\w$£€¥&%]+|[^\w$£€¥&%\u0900-\u0e7f]+$")
_LONGEST_WORD = 60  # characters; the rest of a longer one is not read


class ScriptWord(NamedTuple):
    text: str  # with its punctuation
    sounds: Pronunciation
    passage: int
    is_optional: bool  # a speaker's name or an aside, which counts only if it is heard
    is_unsure_label: bool = False  # as likely to be speech as not


class Reader:
    """Reads passages in one language."""

    def __init__(self, language: str, corrections: Corrections) -> None:
        self._language, self._corrections = language, corrections
        self._pronounced: dict[str, Pronunciation] = {}
        entries = map(_entry_pattern, sorted(corrections, key=len, reverse=True))
        self._corrected = re.compile(f"({'|'.join(entries) or '(?!)'})", re.IGNORECASE)

    def words(self, passages: Sequence[Passage]) -> Iterator[ScriptWord]:
        for number, passage in enumerate(passages):
            parts = ASIDE.split(passage.text)
            pieces = [
                ScriptWord(*piece, number, True, passage.is_unsure) for piece in self._pieces(passage.label)
            ]
            for index, part in enumerate(parts):
                is_aside = index % 2 == 1
                pieces += [
                    ScriptWord(*piece, number, is_aside) for piece in self._pieces(part.strip(ASIDE_MARK))
                ]
            yield from _with_punctuation(pieces)

    def _pieces(self, text: str) -> Iterator[tuple[str, Pronunciation]]:
        """Words, and the signs between them, which have no sounds."""
        for index, part in enumerate(self._corrected.split(text)):
            if index % 2 == 0:
                yield from self._uncorrected(part)
                continue
            spelling = " ".join(part.split())
            sounds = self._corrections.get(spelling.lower().replace("’", "'"), spelling)
            if isinstance(sounds, str):
                sounds = tuple(sound for _, word in self._uncorrected(sounds.lower()) for sound in word)
            yield spelling, sounds

    def _uncorrected(self, text: str) -> Iterator[tuple[str, Pronunciation]]:
        chunks = list(_CHUNK.finditer(text))
        for chunk, following in pairwise([*chunks, None]):
            if chunk is None:
                continue
            if not chunk["unspaced"]:
                sounds = self._spaced(_bare(chunk[0]), _bare(following[0]) if following else "")
                yield chunk[0] if sounds else _with_spaces(chunk), sounds
            elif (language := languages.for_word(chunk[0], self._language)) == "ja":
                yield from ((word, japanese.pronounce(reading)) for word, reading in japanese.words(chunk[0]))
            else:
                for word in re.findall(r"\d{1,20}|.", chunk[0]):
                    yield word, espeak.pronounce(word, language)

    def _spaced(self, word: str, following: str) -> Pronunciation:
        if not word:
            return ()
        language = languages.for_word(word, self._language)
        if len(word) == 1 and word.isalpha() and following and language not in ("en", "ja"):
            # Alone, it would be read as the name of the letter: Russian "в", Polish "w", French "y".
            both, after = (
                espeak.pronounce(f"{word} {following}", language),
                espeak.pronounce(following, language),
            )
            if len(both) > len(after):
                return both[: len(both) - len(after)]
        if word not in self._pronounced:
            self._pronounced[word] = _pronounce(word, language)
        return self._pronounced[word]


def _pronounce(word: str, language: str) -> Pronunciation:
    if language == "en":
        return english.pronounce(word)
    if language == "ja":
        return japanese.pronounce("".join(reading for _, reading in japanese.words(word)))
    return espeak.pronounce(word, language)


def _with_spaces(chunk: re.Match[str]) -> str:
    """A sign, with any space that sets it off, as in French « Oui ? »."""
    before, after = (
        chunk.string[max(0, chunk.start() - 1) : chunk.start()],
        chunk.string[chunk.end() : chunk.end() + 1],
    )
    return f"{' ' if before.isspace() else ''}{chunk[0]}{' ' if after.isspace() else ''}"


def _bare(chunk: str) -> str:
    """A word as it is looked up, or "" if it is only signs."""
    word = _SILENT_SIGNS.sub("", unicodedata.normalize("NFKC", chunk[:_LONGEST_WORD]).replace("’", "'"))
    return word.replace("İ", "i").lower()


def _entry_pattern(word: str) -> str:
    pattern = re.escape(word).replace(r"\ ", r"\s+").replace("'", "['’]")
    letter = rf"[^\W{_UNSPACED}]"
    is_unspaced = re.search(f"[{_UNSPACED}]", word) is not None
    return pattern if is_unspaced else rf"(?<!{letter}){pattern}(?!['’]?{letter})"


def _with_punctuation(pieces: list[ScriptWord]) -> list[ScriptWord]:
    """What has no sound joins the word beside it, so that subtitles keep all of the text."""
    words: list[ScriptWord] = []
    waiting = ""
    for piece in pieces:
        if piece.sounds:
            words.append(piece._replace(text=waiting.lstrip() + piece.text))
            waiting = ""
        elif (
            words
            and not waiting
            and piece.text.lstrip()[:1] not in _OPENING
            and words[-1].is_optional == piece.is_optional
        ):
            words[-1] = words[-1]._replace(text=words[-1].text + piece.text.rstrip())
        elif piece.text.strip("-–—>♪ "):  # not the dash that starts a subtitle's line
            waiting += piece.text
    return words
