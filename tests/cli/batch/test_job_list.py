import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipsync_addon import LipSyncError
from lipsync_addon.cli.batch import columns, job_list

CLEAN = 'input,avatar,text,output\nголос/a.wav,anna.glb,"Well, ""hi""; you",out/a.glb\nb.wav,,b.txt,\n'
SEMICOLONS = 'input;avatar;text;output\nголос/a.wav;anna.glb;"Well, ""hi""; you";out/a.glb\nb.wav;;b.txt;\n'
SAVED_AS = {
    "clean": CLEAN,
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n").replace("/", "\\"),
    "semicolons": SEMICOLONS,
    "Excel's separator line": "sep=;\n" + SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t").replace('"Well, ""hi""\t you"', 'Well, "hi"; you'),
    "title": "Voice lines, week 12\nInput\n\n" + SEMICOLONS,
    "empty rows and columns": "".join(f",,,\n,{line},,\n" for line in CLEAN.splitlines()),
    "header in another case": CLEAN.replace("input,avatar,text,output", " Input , AVATAR , Text , Output"),
    "another order": "output,text,avatar,input\n"
    'out/a.glb,"Well, ""hi""; you",anna.glb,голос/a.wav\n,b.txt,,b.wav',
    "a studio's headings": CLEAN.replace("input,avatar,text", "AUDIO_FILE,Avatar,Dialogue"),
    "dashes in empty cells": CLEAN.replace("b.wav,,b.txt,", "b.wav,-,b.txt,N/A"),
    "no header": CLEAN.partition("\n")[2],
    "no header, semicolons": SEMICOLONS.partition("\n")[2],
}


@pytest.mark.parametrize("saved", SAVED_AS)
def test_a_list_as_spreadsheets_save_it(save, saved):
    rows = job_list.read(save("lists/jobs.csv", SAVED_AS[saved]), {})
    assert [[row.fault, *map(row.values.get, ("input", "avatar", "text", "output"))] for row in rows] == [
        [None, Path("lists/голос/a.wav"), Path("lists/anna.glb"), 'Well, "hi"; you', "out/a.glb"],
        [None, Path("lists/b.wav"), None, Path("lists/b.txt"), None],
    ]


def test_a_text_may_have_several_lines(save):
    rows = job_list.read(save("jobs.csv", 'input,text\na.wav,"One,\ntwo"\nb.wav,Three'), {})
    assert [(row.place, row.values["text"]) for row in rows] == [
        ("jobs.csv: line 2", "One,\ntwo"),
        ("jobs.csv: line 4", "Three"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("cue,line\nnone,Hi\n", "not a job list"),
        ("", "not a job list"),
        ('input,text\na.wav,"Hi\nb.wav,Ho\n', "line 2: a quote is not closed"),
        ('input\n"a.wav\nb.wav\n', "line 2: a quote is not closed"),
        ('input,text,output\na.wav,"Hi,a.glb', "line 2: a quote is not closed"),
        ('input,text\na.wav,"Hi\nb.wav,"Ho"\n', "line 2: a quote is not closed"),
        ("input,text,text\n", "line 1: the header names a column twice"),
    ],
)
def test_a_list_that_could_be_misread_is_refused(save, content, cause):
    with pytest.raises(LipSyncError, match=f"jobs.csv: {cause}"):
        job_list.read(save("jobs.csv", content), {})


def test_outputs_of_a_list(lipsync, save, listing):
    for name in "abcd":
        save(f"lists/{name}.tsv")
    save(
        "lists/jobs.csv", "input,output,notes\na.tsv,x/first.xml\nb.tsv,second\nc.tsv,x/\nd.tsv,\ngone.tsv,\n"
    )
    status, _, err = lipsync("analyze", "--list", "lists/jobs.csv", "-o", "out")
    assert (status, listing("out")) == (1, ["d.json", "second.json", "x/c.json", "x/first.xml"])
    assert "columns are not used: notes" in err
    assert "gone.tsv: cannot be read" in err
    lipsync("analyze", "--list", "lists/jobs.csv")
    assert set(listing("out")) < set(listing("lists"))


def test_a_lists_text_is_aligned_like_a_dialog_file(lipsync, save, demo_line):
    text = demo_line.with_suffix(".txt")
    save("jobs.csv", f'input,text,output\n{demo_line},"{text.read_text()}",a\n{demo_line},{text},b\n')
    assert lipsync("analyze", "--list", "jobs.csv", "-f", "adxlip", "-q") == (0, "", "")
    lipsync("analyze", demo_line, "--dialog", text, "-o", "c.adxlip")
    assert len({Path(f"{name}.adxlip").read_text() for name in "abc"}) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("input,text\na.wav,Well, hi\n", "line 2: more cells than columns"),
        ("input,text,output\na.wav,Hi,\nb.wav,Well, hi,\n", "line 3: more cells than columns"),
        ("input,avatar,text\na.wav,Hi\n", "line 2: fewer cells than columns"),
        ("a.wav,Hi\n", "line 1: fewer cells than columns"),
        ("input,text\n\n,Hi\n", "line 3: the input is missing"),
        ("file,mood\na.wav,hungry\n", "line 2: the mood must be one of auto"),
        ("file,mood strength\na.wav,9\n", "line 2: the mood's strength must be"),
        ("file,take\na.wav,1.5\n", "line 2: the seed must be a whole number"),
        *(
            (f"file,id\na.wav,{name}\n", "line 2: the id")
            for name in ("../a", "/a", "a\\b", "..", "C:a", "nul")
        ),
    ],
)
def test_a_bad_row_has_its_number_and_its_cause(save, content, cause):
    row = job_list.read(save("jobs.csv", content), {})[-1]
    assert row.fault.about(row.place).startswith(f"jobs.csv: {cause}")


def test_ids_name_the_outputs_and_bad_rows_stop_no_other(lipsync, save, listing):
    save("voices/a.tsv"), save("voices/b.tsv")
    rows = ["Q1.1,voices/a.tsv", "../Q2,voices/a.tsv", "Q3,gone.tsv", "Q1.1,voices/b.tsv", "Q5,voices/a.tsv"]
    save("jobs.csv", "\n".join(["Line ID,File", *rows]))
    status, _, err = lipsync("analyze", "--list", "jobs.csv", "-o", "out", "--report", "report.json")
    assert (status, listing("out")) == (1, ["Q1.1.json", "Q5.json"])
    assert [f"error: jobs.csv: line {number}: " in err for number in range(2, 7)] == [0, 1, 1, 1, 0]
    assert [row["id"] for row in json.loads(Path("report.json").read_text())][-2:] == ["Q1.1", "Q5"]


def test_columns_names_a_sheets_own_headings(lipsync, save, listing):
    save("a.tsv"), save("jobs.csv", 'Cue;"Take, final";File\nhello;a.tsv;notes.doc\n')
    words = "analyze", "--list", "jobs.csv", "-o", "out", "--columns"
    assert (lipsync(*words, "input=take, final, ID=Cue").status, listing("out")) == (0, ["hello.json"])
    assert "no column has the heading Key" in lipsync(*words, "id=Key").err
    assert lipsync(*words, "name=Cue").status == 2


def test_an_obvious_heading_can_be_left_unused_and_a_mood_has_other_names(save):
    sheet = save("jobs.csv", "File,Take,Emotion,\na.wav,T03,Excited,\n")
    (row,) = job_list.read(sheet, columns.chosen_headings("seed="))
    assert (row.fault, row.values) == (None, {"input": Path("a.wav"), "mood": "happy"})


def test_an_audio_file_may_be_named_without_its_suffix(save):
    save("voices/Q1.1.ogg")
    assert job_list.read(save("jobs.csv", "File\nvoices/Q1.1\n"), {})[0].values["input"] == Path(
        "voices/Q1.1.ogg"
    )


def test_a_rows_mood_take_and_directions_reach_its_face(lipsync, save, demo_line):
    text = demo_line.with_suffix(".txt").read_text().strip()
    cells = ["a,,,,", "b,angry,,,", 'c,Angry,"0,5",,', "d,,,4,", f'e,,,,"[no blink]{text}[/no blink]"']
    save(
        "jobs.csv",
        "\n".join(["File,ID,Emotion,Mood Strength,Take,Text", *(f"{demo_line},{c}" for c in cells)]),
    )
    assert lipsync("analyze", "--list", "jobs.csv", "-o", "out", "-f", "csv", "--arkit", "--face").status == 0
    faces = {name: np.genfromtxt(f"out/{name}.csv", delimiter=",", names=True) for name in "abcde"}
    calm, angry, cross = (faces[name]["browDownLeft"].mean() for name in "abc")
    assert calm < cross < angry
    assert (faces["a"]["eyeBlinkLeft"] != faces["d"]["eyeBlinkLeft"]).any()
    assert faces["e"]["eyeBlinkLeft"][50:-50].max() < 0.5 < faces["a"]["eyeBlinkLeft"][50:-50].max()


@given(
    st.lists(
        st.sampled_from([*',;\t"\n/. 1', "File", "ID", "Mood", "Take", "a.wav", "sad", "é"]), max_size=30
    )
)
def test_any_sheet_is_read_or_refused(save, pieces):
    try:
        rows = job_list.read(save("jobs.csv", "File,ID,Mood\n" + "".join(pieces)), {})
    except LipSyncError:
        return
    assert all(row.fault or "input" in row.values for row in rows)
    assert all(Path("out", row.values.get("id", "a")).parent == Path("out") for row in rows)
