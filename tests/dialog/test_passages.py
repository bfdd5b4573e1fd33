"""Scripts, subtitles and TextGrids as transcripts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipsync_addon import LipSyncError
from lipsync_addon.dialog import passages

SRT = """1
00:00:01,000 --> 00:00:02,500
ANNA: Fish & chips,
please.

2
00:01:03,000 --> 00:01:04,000
BEN: 42
"""
VTT = """WEBVTT - a title

STYLE
::cue { color: red }

first
00:01.000 --> 00:02.500 align:start
<v.loud ANNA>Fish &amp; <00:01.500><c.food>chips,</c>
please.</v>

NOTE to the mixer:
louder

second cue
01:03.000 --> 01:04.000
<v BEN>42
"""
TEXTGRID = """File type = "ooTextFile"\nObject class = "TextGrid"\n0 70 <exists> 3
"IntervalTier" "BEN" 0 70 2  0 63 ""  63 64 "42"
"TextTier" "bells" 0 70 1  5 "ding"
"IntervalTier" "ANNA" 0 70 1  1 2.5 "Fish & chips, please."
"""
SAID = [("ANNA", (1, 2.5), "Fish & chips, please."), ("BEN", (63, 64), "42")]


def said(text, warnings=None):
    found = passages.read(text, [] if warnings is None else warnings)
    return [(item.speaker, item.span, " ".join(item.text.split())) for item in found if item.text.strip()]


@pytest.mark.parametrize(
    "text",
    [
        SRT,
        VTT,
        TEXTGRID,
        "\ufeff" + SRT.replace("\n", "\r\n"),
        SRT.replace("\n", "\r"),
        SRT.replace("\n", "\n\n"),
        SRT.replace("\n\n", "\n"),
        SRT.replace(",000", ".0").replace(",500", ".5").replace("00:0", "0:0"),
        SRT.replace(" --> ", "-->"),
        SRT.replace("-->", "–>"),
        SRT.replace("2,500", "2,500  X1:40 X2:600"),
        SRT.replace("ANNA:", '{\\an8}<font color="red">- ANNA (off):</font> [coughs]'),
        "\n\n".join(reversed(SRT.split("\n\n"))),
        "Episode one\n\n" + SRT,
    ],
)
def test_timed_transcripts_as_people_save_them(text):
    warnings = []
    assert said(text, warnings) == SAID
    assert warnings == []


@pytest.mark.parametrize(
    "timing", ["00:01:0x,000 --> 00:01:04,000", "00:01:05,000 --> 00:01:04,000", "00:01:03,000 -"]
)
def test_a_subtitle_with_bad_times_keeps_its_words(timing):
    warnings = []
    assert said(SRT.replace("00:01:03,000 --> 00:01:04,000", timing), warnings) == [
        SAID[0],
        ("BEN", None, "42"),
    ]
    assert [(warning.code, warning.values["line"]) for warning in warnings] == [("subtitle-times", 7)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ANNA: One.\nListen: two.\nDR. BEN: Three.", [("ANNA", "One. Listen: two."), ("DR. BEN", "Three.")]),
        ("Anna: One.\nShe said: two.\nAt 10:30.", [("Anna", "One. She said: two. At 10:30.")]),
        ("   ANNA (V.O.)\n One.\n\n   BEN\n Two.", [("ANNA", "One."), ("BEN", "Two.")]),
        ("田中：はい\n佐藤：いいえ", [("田中", "はい"), ("佐藤", "いいえ")]),
    ],
)
def test_a_speaker_goes_on_until_the_next_is_named(text, expected):
    assert [(speaker, words) for speaker, _, words in said(text)] == expected


def test_ruby_is_not_said_twice():
    assert said("WEBVTT\n\n00:01.000 --> 00:02.000\n<ruby>猫<rt>ねこ</rt></ruby>だ")[0][2] == "猫だ"


@given(
    st.sampled_from([SRT, VTT, TEXTGRID]),
    st.integers(0, 300),
    st.integers(0, 30),
    st.text('0:,.->"<v \n=!e', max_size=6),
)
def test_a_damaged_transcript_is_read_or_refused(text, at, removed, added):
    try:
        spans = [span for _, span, _ in said(text[:at] + added + text[at + removed :]) if span]
    except LipSyncError as error:
        assert error.code.startswith(("textgrid-", "row-time-"))
    else:
        assert all(0 <= start <= end for start, end in spans)
