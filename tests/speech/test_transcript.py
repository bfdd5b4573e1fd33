"""Scripts as people write them."""

import numpy as np
import pytest

import lipsync_addon
from lipsync_addon.dialog import passages
from lipsync_addon.speech.phones import INDEX, PHONES
from lipsync_addon.speech.transcript import alignment, english
from lipsync_addon.speech.transcript.script import Reader
from lipsync_addon.steps import finish

SPOKEN = "Hello! Pop a few words in my mouth, and my lips will move for you."
OTHER = "Seven green kettles stood idle near the station clock, waiting until Christian could sell them. "


def read(text, language="en"):
    return list(Reader(language, {}).words(passages.read(text, [])))


def sounds(text, language="en"):
    return " ".join(sound[0] for word in read(text, language) for sound in word.sounds)


def lip_sounds(track):
    return "".join(phone.name for phone in track.phones if phone.name in set("pbmfv"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t MOVE", "d ow n t m uw v"),
        ("[sighs] <i>café</i>", "k ah f ey"),
        ("1\n00:00:01,000 --> 00:00:02,500\nbye", "b ay"),
        ("Zorblimp", "z ao r b l ih m p"),
        ("Nooo! Hmm, shhh", "n ow hh m sh"),
        ("$5 & 2%", "f ay v d aa l er z ah n d t uw p er s eh n t"),
        ("ぱんフレット", "p a ng fu u dx e t o"),
        ("さんぽ", "s a m p o"),
        ("ｷｮｳは ファミリー", "k o o w a fu a m i dx i"),
        ("Привет", "p dx i v e t"),
    ],
)
def test_text_becomes_sounds(text, expected):
    assert sounds(text) == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("es", "mi papá", "m i p a p a"),
        ("fr", "beaucoup", "b o k u"),
        ("de", "Vogel", "f o g ah l"),
        ("it", "pesce", "p e sh e"),
        ("pt-br", "chuva", "sh u v ae"),
        ("ru", "в доме", "v d o m i"),
        ("pl", "w Polsce", "f p o l s ts e"),
        ("tr", "cam", "jh a m"),
        ("nl", "boek", "b u k"),
        ("ko", "엄마", "o m m a"),
        ("cmn", "爸妈", "p a m a"),
        ("ja", "私は3本", "w a t a sh i w a s a ng hh o ng"),
    ],
)
def test_each_language_is_read_by_its_own_rules(language, text, expected):
    assert sounds(text, language) == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "- “Well—it’s McCoy's, isn't it?”", ["“Well—", "it’s", "McCoy's,", "isn't", "it?”"]),
        ("fr", "« Où est-il ? »", ["« Où", "est-il ? »"]),
        ("ja", "「東京へ行きました。」", ["「東京", "へ", "行きました。」"]),
        ("cmn", "你好，Tom！", ["你", "好，", "Tom！"]),
        ("ko", "밥을 먹어요.", ["밥을", "먹어요."]),
    ],
)
def test_words_keep_their_spelling_and_punctuation(language, text, expected):
    assert [word.text for word in read(text, language)] == expected


@pytest.mark.parametrize(
    ("number", "words"),
    [
        ("42", "forty two"),
        ("1,250", "one thousand two hundred fifty"),
        ("1984", "nineteen eighty four"),
        ("3.05", "three point zero five"),
        ("007", "zero zero seven"),
        ("21st", "twenty first"),
        ("40th", "fortieth"),
        ("5000000", "five million"),
    ],
)
def test_numbers_are_spelt_out(number, words):
    assert english.spelt_out(number) == words.split()
    assert sounds(number) == sounds(words)


@pytest.mark.parametrize(
    "text",
    [
        SPOKEN,
        SPOKEN.upper().replace(" ", "\r\n"),
        "ROBOT (waving): Hello! [beat] Pop a few words in my mouth, and my lips will move for you.",
        SPOKEN.replace("few words", "few kind words").replace("Hello!", ""),
        OTHER * 60 + SPOKEN + OTHER * 60,
    ],
    ids=["exact", "shouted", "with directions", "inexact", "in a long script"],
)
def test_a_text_puts_every_lip_sound_in_its_place(demo_line, text):
    track = lipsync_addon.analyze(demo_line, text)
    assert lip_sounds(track) in (
        "ppfmmmpmvf",
        "ppfmmfmpmvf",
    )  # the voice ends "mouth" on what sounds like an f
    assert track.warnings == ()
    assert [word.text.lower() for word in track.words][-10:] == SPOKEN.lower().split()[-10:]


@pytest.mark.parametrize(
    "text",
    [OTHER, "きょうはとてもいいてんきですね", "今日", "", "Привет", pytest.param("a " * 600_000, id="huge")],
)
def test_the_wrong_text_changes_nothing_and_says_so(demo_line, text):
    track = lipsync_addon.analyze(demo_line, text)
    assert track.phones == lipsync_addon.analyze(demo_line).phones
    assert (track.words, track.warnings[0].code) == ((), "text-unused")


def test_half_a_text_guides_half_the_line_and_says_so(demo_line):
    track = lipsync_addon.analyze(demo_line, "and my lips will move for you")
    assert lip_sounds(track).endswith("mpmvf")
    assert "% of the speech" in track.warnings[0]


def test_a_long_text_is_followed_beyond_one_band(monkeypatch):
    monkeypatch.setattr(alignment, "CELLS", 0)
    rng = np.random.default_rng(0)
    names = rng.choice(PHONES[1:], (900, 4))
    spoken = np.delete(np.arange(900), np.s_[400:430])
    truth = np.repeat([INDEX[name] for name in names[spoken].flat], 4)
    scores = np.full((len(truth), len(PHONES)), -6, np.float32)
    scores[np.arange(len(truth)), truth] = 0
    found = finish(alignment.align([tuple((name,) for name in word) for word in names], scores, 3))
    assert np.array_equal(found.phones, truth)
    assert np.array_equal(np.unique(found.words), spoken)
