from dataclasses import replace

import numpy as np
import pytest

from lipsync_addon.track import VISEMES

HEADER = (
    "// input: line.wav\n"
    "// framerate: 100 [fps]\n"
    "// frame count,msec,width(0-1 def=0.583),height(0-1 def=0.000),toungue(0-1 def=0.000),"
    "A(0-1),I(0-1),U(0-1),E(0-1),O(0-1),Vol(dB)\n"
)
ROWS = (
    "0,0.0000,0.5830,0.0000,0.0000,0.0000,0.0000,0.0000,0.0000,0.0000,-96.0000\n"
    "1,10.0000,0.5830,0.0000,0.2500,0.1234,0.0000,0.0000,0.0000,0.0500,-30.5000\n"
    "2,20.0000,0.5830,0.0000,1.0000,0.0000,0.7000,0.0000,0.3000,0.0000,-96.0000\n"
    "3,30.0000,0.5830,0.0000,0.0000,0.0000,0.0000,1.0000,0.0000,0.0000,-0.0100\n"
)
CLEAN = HEADER + ROWS


def each_line(change, text=CLEAN):
    return "".join(change(line) + "\n" for line in text.splitlines())


def quote_cells(line):
    return ",".join(f'"{cell}"' for cell in line.split(","))


def test_columns_reach_the_track_whatever_the_volume(read):
    track = read(CLEAN, ".adxlip")
    assert track.vowels[1] == pytest.approx([0.1234, 0, 0, 0, 0.05])
    assert track.visemes[2, [VISEMES.index("I"), VISEMES.index("E")]] == pytest.approx([0.7, 0.3])
    assert track.tongue == pytest.approx([0, 0.25, 1, 0])
    assert track.loudness == pytest.approx([-96, -30.5, -96, -0.01])
    assert (track.duration, track.sound_file, track.warnings) == (0.04, "line.wav", ())


SAVED_AS = {
    "clean": CLEAN,
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "spaced": CLEAN.replace(",", ", "),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": HEADER.replace(",", ";") + ROWS.replace(",", ";").replace(".", ","),
    "quoted decimal commas": HEADER + each_line(quote_cells, ROWS).replace(".", ","),
    "padded": each_line(lambda line: line + "," * (12 - line.count(","))),
    "quoted cells": each_line(quote_cells),
    "quoted lines": each_line(lambda line: f'"{line}";;'),
    "empty rows": ",,,\n" + CLEAN.replace("\n", "\n\n,,,,\n"),
    "empty first column": each_line(lambda line: "," + line),
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "short numbers": CLEAN.replace(".0000", "").replace("0.0500", "5E-02"),
    "upper case": CLEAN.upper().replace("LINE.WAV", "line.wav"),
    "older header": CLEAN.replace("toungue", "tongue").replace("[fps]", "[fps] (assumed)"),
    "comment among the rows": CLEAN.replace("2,20.", "// louder\n2,20."),
    "a column of notes": CLEAN.replace("Vol(dB)", "Vol(dB),notes").replace("-30.5000", "-30.5000,too soft"),
    "other spaces, brackets and minus signs": HEADER.replace("frame c", "frame\xa0c").replace("(", "（")
    + ROWS.replace("-", "\u2212"),
    "no last line end": CLEAN.rstrip(),
}


@pytest.mark.parametrize("saved", SAVED_AS)
def test_a_file_as_people_save_it_is_written_back_to_the_character(read, written, saved):
    track = read(SAVED_AS[saved], ".adxlip")
    assert written(track, ".adxlip") == CLEAN
    assert track.warnings == ()


def test_columns_are_found_by_name(read, written):
    def swap(line):
        cells = line.split(",")
        return ",".join([*cells[:5], *cells[5:10][::-1], *cells[10:]])

    assert written(read(each_line(swap), ".CSV"), ".adxlip") == CLEAN


def test_a_shift_jis_header_is_no_obstacle(read, written):
    track = read(CLEAN.replace("line.wav", "C:\\声\\台詞.wav").encode("shift_jis"), ".adxlip")
    assert written(track, ".adxlip").endswith(ROWS)


def test_60_fps_with_an_n_column_is_resampled(read):
    header = HEADER.replace("100", "60").replace("Vol", "N(0-1),Vol")
    rows = "".join(f"{n},{round(n * 1000 / 60)},0,0,0,{n / 60:.6f},0,0,0,0,0.5,3.5\n" for n in range(61))
    track = read(header + rows, ".adxlip")
    assert track.vowels[:, 0] == pytest.approx(np.linspace(0, 1, 101), abs=1e-5)
    assert not track.vowels[:, 1:].any()
    assert (set(track.loudness), track.warnings) == ({0}, ())


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("Act 1, take 2\n" + CLEAN, "line 1: not a header or a row"),
        (ROWS, "no header names the columns"),
        (CLEAN.replace("// framerate: 100 [fps]\n", ""), "times come from msec"),
        (HEADER + "".join(ROWS.splitlines(keepends=True)[::-1]), "line 5: out of order"),
        (
            CLEAN.replace("0.0000,1.0000,0.0000,0.0000,-0", "0.0000,1.2000,0.0000,0.0000,-0"),
            "line 7: column U",
        ),
    ],
)
def test_a_fault_with_one_meaning_is_mended_with_a_warning(read, written, text, warning):
    track = read(text, ".adxlip")
    assert written(track, ".adxlip").endswith(ROWS)
    assert warning in " ".join(track.warnings)


def test_a_missing_volume_column_is_no_silent_loss(read):
    track = read(each_line(lambda line: line.rsplit(",", 1)[0]), ".adxlip")
    assert track.vowels[2, 1] == pytest.approx(0.7)
    assert track.warnings == ("no column is named vol, so it is taken as 0",)


def test_missing_rows_are_filled_in(read):
    track = read(CLEAN.replace(ROWS.splitlines()[1], ""), ".adxlip")
    assert track.vowels[:, 1] == pytest.approx([0, 0.35, 0.7, 0])
    assert track.warnings == ("line 6: rows are missing before it, and were filled in",)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("0.1234,", "", "line 5: 10 columns, where there should be 11"),
        ("0.1234", "", "line 5: column A is missing"),
        ("0.1234", "NaN", "line 5: column A is 'NaN', which is not a number"),
        ("0.1234", "#VALUE!", "line 5: column A is '#VALUE!'"),
        ("\n1,10.", "\n#REF!,10.", "line 5: column FRAME COUNT is '#REF!'"),
        ("\n0,0.", "\nNaN,0.", "line 4: column FRAME COUNT is 'NaN'"),
        ("0.1234", "1234", "line 5: column A is 1234, but weights go from 0 to 1"),
        ("0.1234", "0,1234", "line 5: 12 columns"),
        ("100 [", "0 [", "line 2: the frame rate is 0"),
        ("100 [", "1000000 [", "line 2: the frame rate is 1e+06"),
        ("100 [", "fast [", "line 2: the frame rate is 'fast'"),
        ("100 [", "60 [", "line 6: frame 2 at 60 fps is not at 20 msec"),
        ("3,30.0000", "100000000000,1e12", "line 7: the time is 1e+09 s"),
        ("3,30.", "2,20.", "line 7: it has the same time as line 6"),
        ("U(0-1),", "", "line 3: the header must name one column U"),
        (ROWS, "", "no rows"),
        (CLEAN, " \n", "empty"),
    ],
)
def test_other_faults_are_refused_with_their_place(refusal, old, new, cause):
    assert cause in refusal(CLEAN.replace(old, new), ".adxlip")


def test_rows_that_break_the_vowel_rules_are_kept_on_reading_and_mended_on_writing(read, written):
    track = read(HEADER + "0,0,0,0,0,0.9,0.6,0.1,0,0,-5\n", ".adxlip")
    assert track.vowels[0] == pytest.approx([0.9, 0.6, 0.1, 0, 0])
    assert written(track, ".adxlip").endswith(",0.6000,0.4000,0.0000,0.0000,0.0000,-5.0000\n")


@pytest.mark.parametrize("name", ["a\nb.wav", "a\r\nb.wav", "a\u2028b.wav"])
def test_a_line_break_in_the_name_stays_on_line_one(read, written, name):
    text = written(replace(read(CLEAN, ".adxlip"), sound_file=name), ".adxlip")
    assert text == CLEAN.replace("line.wav", "a b.wav")


@pytest.mark.parametrize("name", ['"a", b; <c> & d.wav', "=реплика 台詞.wav", "1.wav"])
def test_any_other_name_comes_back(read, written, name):
    text = written(replace(read(CLEAN, ".adxlip"), sound_file=name), ".adxlip")
    assert read(text, ".adxlip").sound_file == name
