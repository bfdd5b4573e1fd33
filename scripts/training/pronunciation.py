"""The sounds of a training text, exactly as the add-on pronounces a transcript."""

from __future__ import annotations

from functools import cache

from lipsync_addon.dialog import Passage
from lipsync_addon.dialog.phonetics import Pronunciation
from lipsync_addon.speech.transcript import kana, languages
from lipsync_addon.speech.transcript.script import Reader

UNREAD = {"th", "ar"}  # eSpeak misreads Thai, and guesses the vowels that Arabic does not write


def words_of(text: str, language: str) -> list[Pronunciation]:
    if language == "ja":  # our Japanese corpora are written in kana
        return kana.morae(text)
    if language in UNREAD:
        return []
    return [word.sounds for word in _reader(language).words([Passage(text)])]


@cache
def _reader(language: str) -> Reader:
    return Reader(languages.named(language)[0], {})
