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
SBV = "0:00:01.000,0:00:02.500\n>> ANNA: Fish & chips,\nplease.\n\n0:01:03.000,0:01:04.000\n>> BEN: 42\n"
ASS = r"""[Script Info]
Title: Tea: a play

[V4+ Styles]
Format: Name, Fontname, Fontsize
Style: Default,Arial,large

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:01:03.00,0:01:04.00,Default,BEN,0,0,0,,42
Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,louder
Dialogue: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,{\p1}m 0 0 l 9 9
Dialogue: 0,0:00:01.00,0:00:02.50,Default,ANNA,0,0,0,,{\i1}Fish\h& chips,\Nplease.
Dialogue: 1,0:00:01.00,0:00:02.50,Default,ANNA,0,0,0,,{\blur3}Fish\h& chips,\Nplease.
"""
TTML = """<?xml version="1.0" encoding="utf-8"?>
<tt xmlns="http://www.w3.org/ns/ttml" xmlns:ttm="http://www.w3.org/ns/ttml#metadata"
    xmlns:ttp="http://www.w3.org/ns/ttml#parameter" ttp:frameRate="24" ttp:tickRate="1000">
<head><metadata><ttm:agent xml:id="a"><ttm:name>ANNA</ttm:name></ttm:agent></metadata></head>
<body><div><p begin="00:00:01.000" end="00:00:02.500" ttm:agent="a">Fish &amp; <span>chips,</span><br/>
  please.</p>
<div begin="1m" ttm:agent="BEN"><p begin="3s" dur="1s">42</p></div></div></body></tt>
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
        SBV,
        ASS,
        ASS.replace("V4+", "V4").replace("Layer", "Marked").replace("Dialogue: ", "Dialogue: Marked="),
        TTML,
        TTML.replace("00:00:02.500", "00:00:02:12").replace("00:00:01.000", "1000t").replace('"3s"', '"72f"'),
        TTML.replace("http://www.w3.org/ns/ttml", "http://www.w3.org/2006/10/ttaf1"),
        SRT.replace("Fish &", r"Fish\h&").replace(",\np", r",\Np"),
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
        ("ANNA: One.\nWell - two.\nDR. BEN: Three.", [("ANNA", "One. Well - two."), ("DR. BEN", "Three.")]),
        ("Anna: One.\nAt 10:30.\nNO.\nStop", [("Anna", "One. At 10:30. NO. Stop")]),
        ("Anna: Ask Dr. Lee. Dr. Lee: Yes?", [("Anna", "Ask Dr. Lee."), ("Dr. Lee", "Yes?")]),
        ("She said: one.", [("", "She said: one.")]),
        ("One\nTwo\nThree\nOne\nTwo", [("", "One Two Three One Two")]),
        ("INT. HALL - DAY\n\nANNA\nOne.", [("ANNA", "One.")]),
        (
            "ANNA\nOne.\n\nShe sits (at last).\n\nCUT TO:\n\nBEN (V.O.)\n\n(slowly)\n\nTwo.\n\nHe goes.",
            [("ANNA", "One. (She sits at last .)"), ("BEN", "(slowly) Two. (He goes.)")],
        ),
        ("FADE IN:\n\nAnna\nOne.\n\nBen\nTwo.", [("Anna", "One."), ("Ben", "Two.")]),
        ("INT. HALL\n\nANNA: One.\n\nAnd more.", [("ANNA", "One. And more.")]),
        ("ANNA\nOne.\n\nAnd more.", [("ANNA", "One. And more.")]),
        ("田中「はい」\n佐藤「いいえ」", [("田中", "「はい」"), ("佐藤", "「いいえ」")]),
        ("   ANNA (V.O.)\n One.\n\n   BEN\n Two.", [("ANNA", "One."), ("BEN", "Two.")]),
        ("田中：はい\n佐藤：いいえ", [("田中", "はい"), ("佐藤", "いいえ")]),
    ],
)
def test_a_speaker_goes_on_until_the_next_is_named(text, expected):
    assert [(speaker, words) for speaker, _, words in said(text)] == expected


@pytest.mark.parametrize(
    "form",
    [
        *(
            "{}: ",
            "{} : ",
            "{}:\n",
            "{} - ",
            "{} — ",
            "{}\t",
            "{}, angrily: ",
            "{} (off) [sad]: ",
            "[sad] {}: ",
        ),
        *("{}\n", "{}\n\n", "{}  0:02\n", "{} (00:01:02):\n", "{} [0:02]: ", "0:02 {}\n", "{}\n0:02\n"),
        *("**{}:** ", "**{}**: ", "- __{}__: ", "**{}**\n", "### {}\n\n", "*{}* (0:02): ", "<b>{}:</b> "),
        *(
            "[00:01:02] {}: ",
            "00:01:02.5 - {}: ",
            "12. {}: ",
            "12\t{}: ",
            "[{}]: ",
            "[{}:] ",
            "[{}] ",
            "({}) ",
        ),
        *(
            "{}:: ",
            "{}> ",
            "| {} | ",
            "| 7 | {} | ",
            "@{}: ",
            "\u200e{}: ",
            "a) {}: ",
            "1.2 {}: ",
            "L001 {}: ",
        ),
        *("[{}] 10:02:03\n", "00;00;01;00 - 00;00;02;10\n{}\n", "{} (Guest)   0:07\n"),
    ],
)
@pytest.mark.parametrize("names", [("ANNA", "BEN"), ("Anna Lee", "Speaker 2")])
def test_labels_as_people_write_them(form, names):
    text = "\n\n".join(form.format(name) + words for name, words in zip(names, ["One.", "Two."], strict=True))
    assert said(text) == [(names[0], None, "One."), (names[1], None, "Two.")]


@pytest.mark.parametrize(
    ("label", "name"),
    [
        *((label, "ben") for label in ("Ben:", "ben:", "BEN -", "Ben –", "BEN.", "BEN, angrily:", "\nBen\n")),
        *((label, "carl") for label in ("BEN & CARL:", "Ben and Carl:", "BEN, CARL:", "BEN/CARL:")),
        *((label, "ben") for label in ("BEN", "Ben\n", "ben -", "BEN>", '"Ben":', "😠 Ben:", "\u200bBen:")),
        *(
            (f"{name}:", name)
            for name in (
                "1ST GUARD",
                "???",
                "Mme. Dupont",
                "GEN. O'BRIEN JR.",
                "You",
                "Author",
                "सीता",
                "มานี",
            )
        ),
        ("Man in the hat:", "man in the hat"),
        ("The very old man in the big red hat:", "the very old man in the big red hat"),
        ("JOSE\u0301:", "José"),
    ],
)
def test_a_label_unlike_the_others_is_still_a_label(label, name):
    found = passages.read(f"ANNA: One.\n{label} Two.\nALL: Three.", [])
    assert passages.spoken_by("Anna", found) == [True, False, True]
    assert passages.spoken_by(name, found) == [False, True, True]
    assert found[1].text.strip() == "Two."


@pytest.mark.parametrize(
    "text",
    [
        "ANNA: One. BEN: Two.",
        "ANNA: One BEN: Two.",
        "ANNA:\nOne. BEN: Two.",
        "<Anna> One.\n<Ben> Two.",
        "anna  0:03\nOne.\nben  0:07\nTwo.",
        "Anna\nOne.\nBen\nTwo.",
        "0:0:0.0 --> 0:0:2.5\nAnna\nOne.\n0:0:3.0 --> 0:0:4.5\nBen\nTwo.",
    ],
)
def test_other_layouts_of_two_turns(text):
    assert [(speaker.lower(), words.rstrip(".")) for speaker, _, words in said(text)] == [
        ("anna", "One"),
        ("ben", "Two"),
    ]


@pytest.mark.parametrize(
    "cues",
    [
        ["今日は天気が\nいいですね。", "明日は雨が\n降るそうです。"],
        ["Yesterday\nit rained.", "Today\nit snows."],
        ["WE WENT\nTO TOWN.", "AND THEN\nWE LEFT."],
        ["It was simple: we left.", "At 10:30 - or so. Note: late."],
    ],
)
def test_subtitles_without_names_have_no_speakers(cues):
    text = "".join(f"00:0{at}.000 --> 00:0{at}.900\n{cue}\n\n" for at, cue in enumerate(cues))
    assert passages.speakers(passages.read(text, [])) == []


def test_a_voice_generators_speakers_are_not_tags():
    assert said("[S1] One. [S2] Two.") == [("S1", None, "One."), ("S2", None, "Two.")]


@pytest.mark.parametrize("label", ["[Ben]", "(Ben)", "<Ben>", "{Ben}"])
def test_a_name_that_may_be_a_tag_is_reported(label):
    said(f"ANNA: One.\n{label} Two.\n[Music] Three.\n(Sighs) Four.", warnings := [])
    assert [(warning.code, warning.values["label"]) for warning in warnings] == [("label-passed-over", "Ben")]


def test_a_new_speaker_with_no_name_is_reported():
    said(SRT.replace("please.", "- Please."), warnings := [])
    assert [(warning.code, warning.values["text"]) for warning in warnings] == [
        ("speaker-change-unnamed", "- Please.")
    ]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (ASS.replace("0:01:03.00", "soon"), "subtitles-damaged"),
        (ASS.replace("Style, Name, MarginL, MarginR, MarginV, Effect, ", ""), "subtitles-damaged"),
        (TTML[:-30], "subtitles-damaged"),
        (TTML.replace("<tt ", '<!DOCTYPE tt [<!ENTITY a "b">]><tt '), "subtitles-damaged"),
        ("ANNA: Un\nJOSÉ: Deux".encode("cp1252").decode(errors="replace"), "text-not-utf8"),
    ],
)
def test_a_text_that_cannot_be_read_right_is_not_read(text, code):
    with pytest.raises(LipSyncError) as caught:
        said(text)
    assert caught.value.code == code


def test_ruby_is_not_said_twice():
    assert said("WEBVTT\n\n00:01.000 --> 00:02.000\n<ruby>猫<rt>ねこ</rt></ruby>だ")[0][2] == "猫だ"


@given(
    st.sampled_from([SRT, VTT, TEXTGRID, SBV, ASS, TTML]),
    st.integers(0, 600),
    st.integers(0, 30),
    st.text('0:,.->"<v \n=!e[]*/(', max_size=6),
)
def test_a_damaged_transcript_is_read_or_refused(text, at, removed, added):
    try:
        spans = [span for _, span, _ in said(text[:at] + added + text[at + removed :]) if span]
    except LipSyncError as error:
        assert error.code.startswith(("textgrid-", "row-time-", "subtitles-"))
    else:
        assert all(0 <= start <= end for start, end in spans)
