from pathlib import Path

import pytest

from lipsync_addon import LipSyncError
from lipsync_addon.cli.batch import job_list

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
    "no header": CLEAN.partition("\n")[2],
    "no header, semicolons": SEMICOLONS.partition("\n")[2],
}


@pytest.mark.parametrize("saved", SAVED_AS)
def test_a_list_as_spreadsheets_save_it(save, saved):
    assert [row[1:5] for row in job_list.read(save("lists/jobs.csv", SAVED_AS[saved]))] == [
        (Path("lists/голос/a.wav"), Path("lists/anna.glb"), 'Well, "hi"; you', "out/a.glb"),
        (Path("lists/b.wav"), None, Path("lists/b.txt"), ""),
    ]


def test_a_text_may_have_several_lines(save):
    rows = job_list.read(save("jobs.csv", 'input,text\na.wav,"One,\ntwo"\nb.wav,Three'))
    assert [(row.place, row.text) for row in rows] == [
        ("jobs.csv: line 2", "One,\ntwo"),
        ("jobs.csv: line 4", "Three"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("file,line\nnone,Hi\n", "not a job list"),
        ("", "not a job list"),
        ("input,text\na.wav,Well, hi\n", "line 2: more cells than columns"),
        ("input,text,output\na.wav,Hi,\nb.wav,Well, hi,\n", "line 3: more cells than columns"),
        ("input,avatar,text\na.wav,Hi\n", "line 2: fewer cells than columns"),
        ("a.wav,Hi\n", "line 1: fewer cells than columns"),
        ("input,text\n\n,Hi\n", "line 3: the input is missing"),
        ('input,text\na.wav,"Hi\nb.wav,Ho\n', "line 2: a quote is not closed"),
        ('input\n"a.wav\nb.wav\n', "line 2: a quote is not closed"),
        ('input,text,output\na.wav,"Hi,a.glb', "line 2: a quote is not closed"),
        ('input,text\na.wav,"Hi\nb.wav,"Ho"\n', "line 2: a quote is not closed"),
        ("input,text,text\n", "line 1: the header names a column twice"),
        ("input\nкот.wav\n".encode("cp1251"), "line 2: .* not UTF-8"),
        ("input\na.wav\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_list_that_could_be_misread_is_refused(save, content, cause):
    with pytest.raises(LipSyncError, match=f"jobs.csv: {cause}"):
        job_list.read(save("jobs.csv", content))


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
