"""Training pronounces a text as the add-on does."""

import pytest

from lipsync_addon.speech.transcript import english, espeak
from scripts.training.pronunciation import words_of


@pytest.mark.parametrize(
    ("text", "language", "voice"),
    [
        ("Vogel Buch", "de", "de"),
        ("мы были", "ru", "ru"),
        ("你 好", "zh-CN", "cmn"),
        ("sju båtar", "sv-SE", "sv"),
    ],
)
def test_a_corpus_is_pronounced_with_the_addons_table(text, language, voice):
    assert words_of(text, language) == [espeak.pronounce(word.lower(), voice) for word in text.split()]


def test_english_is_pronounced_with_the_addons_dictionary():
    assert words_of("Zorblax, 42!", "en") == [english.pronounce("zorblax"), english.pronounce("42")]
