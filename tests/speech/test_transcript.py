"""Scripts as people write them."""

import numpy as np
import pytest

import lipsync_addon
from lipsync_addon.speech.phones import INDEX, PHONES
from lipsync_addon.speech.transcript import alignment, english
from lipsync_addon.speech.transcript.script import words_of
from lipsync_addon.steps import finish

SPOKEN = "Hello! Pop a few words in my mouth, and my lips will move for you."
OTHER = "Seven green kettles stood idle near the station clock, waiting until Christian could sell them. "


def sounds(text):
    return " ".join(sound[0] for word in words_of(text) for sound in word)


def lip_sounds(track):
    return "".join(phone.name for phone in track.phones if phone.name in set("pbmfv"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t MOVE", "d ow n t m uw v"),
        ("[sighs] <i>café</i>", "k ah f ey"),
        ("1\n00:00:01,000 --> 00:00:02,500\nbye", "b ay"),
        ("Zorblimp", "z ow r b l ih m p"),
        ("ぱんフレット", "p a ng fu u dx e t o"),
        ("さんぽ", "s a m p o"),
        ("ｷｮｳは ファミリー", "k o o hh a fu a m i dx i"),
        ("漢字", ""),
        ("Привет", ""),
        ("Wczoraj wieczorem przyszedł dziadek Zbigniewa", ""),
    ],
)
def test_text_becomes_sounds(text, expected):
    assert sounds(text) == expected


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


@pytest.mark.parametrize(
    "text",
    [OTHER, "きょうはとてもいいてんきですね", "今日", "", "Привет", pytest.param("a " * 600_000, id="huge")],
)
def test_the_wrong_text_changes_nothing_and_says_so(demo_line, text):
    track = lipsync_addon.analyze(demo_line, text)
    assert track.phones == lipsync_addon.analyze(demo_line).phones
    assert "the text was not used" in track.warnings[0]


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
    found = finish(alignment.align([tuple((name,) for name in word) for word in names], scores, 2))
    assert np.array_equal(found.phones, truth)
    assert np.array_equal(np.unique(found.words), spoken)
