"""Subtitles, TextGrids and Papagayo files."""

import html
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipsync_addon import LipSyncError
from lipsync_addon.analysis import Turn, Word
from lipsync_addon.dialog import passages
from lipsync_addon.directions import Direction

PGO = """lipsync version 1
C:\\takes\\map.wav
10
20
2
\tAnna
\tMap, "foo"
\t1
\t\tMap, "foo"
\t\t2
\t\t11
\t\t2
\t\t\tMap, 2 6 3
\t\t\t\t2 MBP
\t\t\t\t3 AI
\t\t\t\t6 MBP
\t\t\t"foo" 8 11 2
\t\t\t\t8 FV
\t\t\t\t9 U
\tBen
\tOh
\t1
\t\tOh
\t\t15
\t\t17
\t\t1
\t\t\tOh 15 17 1
\t\t\t\t15 O
"""
WORDS = (Word(0.2, 0.7, "Map,"), Word(0.8, 1.2, '"foo"'))
TIMES = (0, 0.2, 0.3, 0.6, 0.7, 0.8, 0.9, 1.2, 2)


def textgrid(phones=("M", "AE1", "P", "F", "UW1"), prefix=""):
    labels = ("", *phones[:3], "sp", *phones[3:], "")
    tiers = {
        "words": [(0, 0.2, ""), WORDS[0], (0.7, 0.8, ""), (0.8, 1.2, '""foo""'), (1.2, 2, "")],
        "phones": list(zip(TIMES, TIMES[1:], labels, strict=False)),
    }
    text = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n'
    text += "xmin = 0 \nxmax = 2 \ntiers? <exists> \nsize = 2 \nitem []: \n"
    for number, (name, intervals) in enumerate(tiers.items(), 1):
        text += f'\titem [{number}]:\n\t\tclass = "IntervalTier" \n\t\tname = "{prefix}{name}" \n'
        text += f"\t\txmin = 0 \n\t\txmax = 2 \n\t\tintervals: size = {len(intervals)} \n"
        for index, (start, end, label) in enumerate(intervals, 1):
            text += f"\t\tintervals [{index}]:\n\t\t\txmin = {start} \n"
            text += f'\t\t\txmax = {end} \n\t\t\ttext = "{label}" \n'
    return text


def shapes(track):
    return [
        next(shape for start, end, shape in track.cues if start <= time < end)
        for time in (0.05, 0.25, 0.45, 0.65, 0.85, 1.05)
    ]


@pytest.fixture
def track(read):
    return read(textgrid(), ".TextGrid")


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        (textgrid(), ".TextGrid"),
        (textgrid(("mʲ", "æ", "pʰ", "f", "ʉː"), "Anna - "), ".textgrid"),
        (re.sub(r"(?m)^\s*(item|intervals) \[.*\n|^(?!File|Object).*[=?] ", "", textgrid()), ".TextGrid"),
        ("\ufeff" + textgrid().replace("\n", "\r\n").replace("0.", "0,"), ".TextGrid"),
        (PGO, ".pgo"),
        (PGO.replace("\n", "\r\n").replace("\t", "  "), ".PGO"),
        (PGO.replace("MBP", "M").replace("AI", "AE").replace("FV", "F").replace(" U\n", " UW\n"), ".pgo"),
        (
            PGO.replace("MBP", "A")
            .replace("AI", "D")
            .replace("FV", "G")
            .replace(" U\n", " F\n")
            .replace("15 O", "15 E"),
            ".pgo",
        ),
    ],
    ids=["arpabet", "ipa", "short layout", "windows", "pgo", "pgo with spaces", "cmu", "rhubarb"],
)
def test_a_finished_alignment_needs_no_sound(read, text, suffix):
    track = read(text, suffix, speaker="anna" if "Anna" in text else "")
    assert (track.words, track.duration, track.warnings) == (WORDS, 2, ())
    assert shapes(track) == list("XADAGF")


def test_all_voices_speak_unless_one_is_chosen(read):
    both = read(PGO, ".pgo")
    assert (len(both.words), both.warnings[0].code) == (3, "several-speakers")
    assert read(PGO, ".pgo", speaker="Ben").words == (Word(1.5, 1.8, "Oh"),)


def with_cast(track, **fields):
    turns = (Turn(0.2, 0.7, "Anna"), Turn(0.8, 1.2, 'Ben "<B>"'))
    return replace(track, analysis=replace(track.analysis, turns=turns, **fields))


@pytest.mark.parametrize("suffix", [".vtt", ".textgrid"])
def test_speakers_are_written_and_found_again(track, written, suffix):
    found = passages.read(written(with_cast(track), suffix), [])
    assert [(each.speaker, each.text) for each in found] == [("Anna", "Map,"), ('Ben "<B>"', '"foo"')]


def test_a_textgrid_keeps_speakers_and_directions(track, written, read):
    directions = (
        Direction("smile", 0, 0.5, last_word=0),
        Direction("nod", 0, actor='Ben "<B>"'),
        Direction("stress", 1),
    )
    cast = with_cast(track, directions=directions)
    text = written(cast, ".textgrid")
    again = read(text, ".TextGrid")
    assert (again.turns, again.words) == (cast.turns, WORDS)
    assert [(each.action, each.amount, each.span(WORDS)) for each in again.analysis.directions] == [
        (each.action, each.amount, each.span(WORDS)) for each in directions
    ]
    ben = read(text, ".TextGrid", speaker='ben "<b>"')
    assert (ben.words, shapes(ben)) == (WORDS[1:], list("XXXXGF"))
    assert ben.analysis.directions == (Direction("nod", offset=0.2), Direction("stress", offset=0.8))


def test_a_textgrid_is_read_as_praat_saves_it(read):
    text = textgrid(("m", "æ", "p", "f", "u")).replace("Map,", "Mäp")
    assert read(text.encode("utf-16"), ".TextGrid").words[0].text == "Mäp"
    latin = read(textgrid().replace("Map,", "Mäp").encode("cp1252"), ".TextGrid")
    assert (latin.words, shapes(latin)) == ((), list("XADAGF"))
    assert "Save it again with the encoding UTF-8" in latin.warnings[0]


def test_unknown_phones_open_the_mouth_with_a_warning(read):
    track = read(textgrid(("M", "spn", "P", "F", "Q9")), ".TextGrid")
    assert shapes(track) == list("XACAGC")
    assert "'Q9', 'spn'" in track.warnings[0]


@pytest.mark.parametrize(
    ("text", "suffix", "cause"),
    [
        (textgrid()[:900], ".TextGrid", "cut off"),
        (textgrid().replace("size = 5", "size = 4"), ".TextGrid", "line 32: the TextGrid is damaged"),
        (textgrid().replace("xmax = 0.7", "xmax = nan"), ".TextGrid", "line 21: the TextGrid is damaged"),
        (textgrid().replace("xmax = 0.7", "xmax = 0.1"), ".TextGrid", "line 21: the interval ends before"),
        (textgrid().replace("xmax = 2", "xmax = 2e9"), ".TextGrid", "limit of 4 hours"),
        (textgrid().replace('"phones"', '"notes"'), ".TextGrid", "no tier named phones"),
        (textgrid().encode("utf-16-le"), ".TextGrid", "not UTF-8"),
        (PGO, ".TextGrid", "not a TextGrid"),
        (textgrid(), ".pgo", "not a Papagayo file"),
        (PGO[: PGO.index("\tBen")], ".pgo", "cut off"),
        (PGO.replace("AI", "QQ"), ".pgo", "line 15: unknown shape 'QQ'"),
        (PGO.replace("\n10\n", "\n0\n"), ".pgo", "line 3: the frame rate is 0"),
        (PGO.replace("15 17", "15 999999999"), ".pgo", "limit of 4 hours"),
        (PGO.replace("2 6 3", "2 6 2"), ".pgo", "line 16: the Papagayo file is damaged"),
        ("1\n00:00:01,000 --> 00:00:02,000\nHello\n", ".srt", "Give them as the transcript"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_with_its_cause(refusal, text, suffix, cause):
    assert cause in refusal(text, suffix)


@given(st.booleans(), st.integers(0, 1200), st.integers(0, 20), st.text('09-.e" \n=E', max_size=4))
def test_a_damaged_file_is_read_or_refused(read, is_pgo, at, removed, added):
    text, suffix = (PGO, ".pgo") if is_pgo else (textgrid(), ".TextGrid")
    at %= len(text)
    try:
        track = read(text[:at] + added + text[at + removed :], suffix)
    except LipSyncError as error:
        assert f"line{suffix}: " in str(error)
    else:
        assert all(0 <= start < end <= track.duration for start, end, _ in (*track.words, *track.phones))


def test_a_textgrid_is_read_back_as_it_was(track, read, written):
    again = read(written(track, ".TextGrid"), ".TextGrid")
    assert (again.words, again.phones, again.cues) == (track.words, track.phones, track.cues)


def test_a_pgo_is_written_as_papagayo_writes_it(read, written):
    text = written(read(PGO, ".pgo", speaker="Anna"), ".pgo", dat_fps=10)
    assert text == PGO[: PGO.index("\tBen")].replace("\n2\n\tAnna", "\n1\n\tVoice 1")


@pytest.mark.parametrize("suffix", [".pgo", ".TextGrid"])
def test_cues_without_words_keep_their_shapes(read, written, suffix):
    cues = read("0\tX\n0.2\tA\n0.3\tD\n0.6\tA\n0.8\tG\n0.9\tF\n1.2\tX\n2\tX\n", ".tsv")
    again = read(written(cues, suffix), suffix)
    assert (shapes(again), again.words) == (list("XADAGF"), ())


def test_subtitles_are_written(track, written):
    assert written(track, ".srt") == '1\n00:00:00,200 --> 00:00:01,200\nMap, "foo"\n\n'
    assert written(track, ".vtt") == 'WEBVTT\n\n00:00:00.200 --> 00:00:01.200\nMap, "foo"\n'


def test_subtitles_need_words(track, written, tmp_path):
    with pytest.raises(LipSyncError, match="out.srt: there are no words"):
        written(replace(track, words=()), ".srt")
    assert not (tmp_path / "out.srt").exists()


@pytest.mark.parametrize(
    ("spellings", "space", "width"),
    [
        (
            ["Dr.", "Lee", "talks", "on,", "and", "on,", "without", "ever", "coming", "to", "an", "end"] * 9,
            " ",
            42,
        ),
        (["東京", "へ", "行って、"] * 40, "", 21),
    ],
)
def test_subtitles_are_short_enough_to_read_and_lose_no_word(track, written, spellings, space, width):
    words = tuple(Word(index / 4, (index + 1) / 4, text) for index, text in enumerate(spellings))
    cues = [
        block.split("\n")
        for block in written(replace(track, words=words, duration=40), ".srt").strip().split("\n\n")
    ]
    assert space.join(line for cue in cues for line in cue[2:]) == space.join(spellings)
    assert all(len(cue) <= 4 and max(map(len, cue[2:])) <= width for cue in cues)
    assert len(cues) <= 12


def test_words_stay_text(track, read, written):
    spellings = ("<b>&amp;", "{\\an8}", "a\n\n9\n00:00:01,000 --> 00:00:02,000", 'x" | y')
    hostile = replace(track, words=tuple(Word(n / 4, (n + 1) / 4, text) for n, text in enumerate(spellings)))
    plain = " ".join(" ".join(spellings).split())
    srt, vtt = written(hostile, ".srt"), written(hostile, ".vtt")
    assert (srt.count("-->"), vtt.count("-->")) == (1, 1)
    assert not re.search(r"<b|\{\\|&amp", srt) and "<" not in vtt
    assert (
        " ".join(srt.replace("\u2060", "").split()[4:]) == plain == " ".join(html.unescape(vtt).split()[4:])
    )
    assert " ".join(word.text for word in read(written(hostile, ".TextGrid"), ".TextGrid").words) == plain
    assert len(read(written(hostile, ".pgo"), ".pgo").words) == len(spellings)
