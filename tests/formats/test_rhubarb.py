import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from lipsync_addon import motion
from lipsync_addon.track import Cue

CUES = (Cue(0, 0.25, "X"), Cue(0.25, 0.5, "A"), Cue(0.5, 1.25, "C"), Cue(1.25, 1.5, "X"))
JSON = """{
  "metadata": {
    "soundFile": "line.wav",
    "duration": 1.50
  },
  "mouthCues": [
    { "start": 0.00, "end": 0.25, "value": "X" },
    { "start": 0.25, "end": 0.50, "value": "A" },
    { "start": 0.50, "end": 1.25, "value": "C" },
    { "start": 1.25, "end": 1.50, "value": "X" }
  ]
}
"""
XML = """<?xml version="1.0" encoding="utf-8"?>
<rhubarbResult>
  <metadata>
    <soundFile>line.wav</soundFile>
    <duration>1.50</duration>
  </metadata>
  <mouthCues>
    <mouthCue start="0.00" end="0.25">X</mouthCue>
    <mouthCue start="0.25" end="0.50">A</mouthCue>
    <mouthCue start="0.50" end="1.25">C</mouthCue>
    <mouthCue start="1.25" end="1.50">X</mouthCue>
  </mouthCues>
</rhubarbResult>
"""
TSV = "0.00\tX\n0.25\tA\n0.50\tC\n1.25\tX\n1.50\tX\n"
DAT = "MohoSwitch1\n1 X\n7 A\n13 C\n31 X\n37 X\n"
PRESTON_BLAIR = "MohoSwitch1\n1 rest\n7 MBP\n13 E\n31 rest\n37 rest\n"
CLEAN = {".json": JSON, ".xml": XML, ".tsv": TSV, ".dat": DAT}


def line(name="line.wav"):
    return replace(motion.from_cues(CUES, 1.5), sound_file=name)


def as_json(*cues, duration=1.5):
    mouth_cues = [dict(zip(("start", "end", "value"), cue, strict=False)) for cue in cues]
    return json.dumps({"metadata": {"duration": duration}, "mouthCues": mouth_cues})


@pytest.mark.parametrize("suffix", CLEAN)
def test_each_format_is_written_as_rhubarb_writes_it(written, suffix):
    assert written(line(), suffix) == CLEAN[suffix]


@pytest.mark.parametrize("suffix", CLEAN)
@pytest.mark.parametrize(
    "save",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", "  \n\n"),
        lambda text: text.replace("\n", "\r").rstrip(),
        lambda text: text.replace("A", "a"),
    ],
    ids=["clean", "Windows", "empty lines", "old Mac", "lower case"],
)
def test_each_format_is_read_as_editors_save_it(read, suffix, save):
    track = read(save(CLEAN[suffix]), suffix.upper(), dat_fps=24)
    assert (track.cues, track.duration, track.warnings) == (CUES, 1.5, ())


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".tsv", TSV.replace(".", ",")),
        (".tsv", TSV.replace(".", ",").replace("\t", ";")),
        (".tsv", TSV.replace("\t", ",").replace("\n", ",,\n,,,\n")),
        (".tsv", TSV.replace("\t", "    ")),
        (".tsv", '"' + TSV.replace("\t", '"\t"').replace("\n", '"\n"')[:-1]),
        (".tsv", "# take 2\n" + TSV),
        (".dat", PRESTON_BLAIR),
        (".dat", PRESTON_BLAIR.lower().replace(" ", "\t")),
        (".dat", DAT.replace("\n", ";;\n")),
        (".json", JSON.replace("0.25", '"0.25"').replace("mouthCues", "MouthCues")),
        (".json", JSON.replace('"start": 0.25', '"start": 0.25000000000000006')),
        (".xml", XML.replace("<rhubarbResult>", '<rhubarbResult xmlns="urn:x"><!-- take 2 -->')),
    ],
)
def test_other_spellings_give_the_same_cues(read, suffix, text):
    track = read(text, suffix, dat_fps=24)
    assert (track.cues, track.warnings) == (CUES, ())


@pytest.mark.parametrize(
    ("suffix", "text", "warning"),
    [
        (".json", as_json(*CUES[::-1]), "cue 2 (and 2 more): out of order"),
        (".json", as_json(CUES[0], (0.25, 0.8, "A"), *CUES[2:]), "cue 3: it overlaps"),
        (".json", as_json(*CUES[1:3]), "0 to 0.25 s (and 1 more): no cue covers"),
        (".json", as_json(*CUES, (1.5, 1.5, "D")), "cue 5: it has no length"),
        (".json", as_json(*CUES, duration=None), "the duration is missing"),
        (".json", as_json(*CUES, duration=1), "cue 4: it ends at 1.5 s, after the duration"),
        (".json", json.dumps(json.loads(JSON)["mouthCues"]), "the duration is missing"),
        (".xml", XML.replace("1.50</d", "</d"), "the duration is missing"),
        (".tsv", "Take 2\ntime\tshape\n" + TSV, "line 1: not a cue"),
        (".tsv", "".join(TSV.splitlines(keepends=True)[::-1]), "line 2: out of order"),
        (".dat", DAT, "24 fps was assumed"),
    ],
)
def test_a_fault_with_one_meaning_is_mended_with_a_warning(read, suffix, text, warning):
    track = read(text, suffix)
    assert track.cues == CUES
    assert len(track.warnings) == 1
    assert warning in track.warnings[0]


@pytest.mark.parametrize(
    ("suffix", "text"),
    [(".tsv", "0\tX\n250\tD\n900\tX\n"), (".json", as_json((0, 6, "X"), (6, 18, "D"), duration=18))],
)
def test_times_that_look_like_milliseconds_or_frames_get_a_warning(read, suffix, text):
    (warning,) = read(text, suffix).warnings
    assert "Times must be in seconds" in warning


def test_a_last_shape_with_no_end_is_held_briefly(read):
    track = read("0\tX\n1\tD\n", ".tsv")
    assert track.cues == (Cue(0, 1, "X"), Cue(1, 1.1, "D"))
    assert "line 2: the file does not end with the rest shape" in track.warnings[0]


def test_without_extended_shapes_a_ends_the_line(read):
    track = read("0\tA\n1\tD\n2\tA\n", ".tsv")
    assert (track.cues, track.warnings) == ((Cue(0, 1, "A"), Cue(1, 2, "D")), ())


ENTITIES = '<!DOCTYPE r [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><rhubarbResult>&b;</rhubarbResult>'


@pytest.mark.parametrize(
    ("suffix", "text", "cause"),
    [
        (".json", as_json((0, 1, "Z")), "cue 1: unknown shape 'Z'"),
        (".json", as_json((0, 1)), "cue 1: the shape is missing"),
        (".json", as_json((0, 1, ["A"])), "cue 1: unknown shape a list"),
        (".json", as_json((0,)), "cue 1: end is missing"),
        (".json", as_json((0, True, "A")), "cue 1: end is True, which is not a number"),
        (".json", as_json((0, float("nan"), "A")), "cue 1: end is nan"),
        (".json", as_json((-1, 1, "A")), "cue 1: start is -1 s"),
        (".json", as_json((1, 0.5, "A")), "cue 1: it ends at 0.5 s, before it starts"),
        (
            ".json",
            as_json((0, 10**9, "A")),
            "cue 1: end is 1e+09 s; it must be from 0 to the limit of 4 hours",
        ),
        (".json", as_json((0, 10**400, "A")), "cue 1: end is inf"),
        (".json", as_json((0, 1, "A"), duration=1e9), "the duration is 1e+09 s"),
        (".json", as_json((0, 1500, "A")), "must be in seconds"),
        (".json", as_json(duration=None), "no cues and no duration"),
        (".json", '{"mouthCues": [3]}', "cue 1: it must be an object"),
        (".json", '{"mouthCues": [], "metadata": 3}', "metadata must be an object"),
        (".json", '{"name": "some package", "version": "1.0"}', "not Rhubarb JSON"),
        (".json", JSON.replace('"end": 0.50', '"end": 0.50, "end": 0.60'), "the key 'end' twice"),
        (".json", JSON[:150], "line 8, column"),
        (".json", "[" * 100_000, "nested too deeply"),
        (".json", JSON.encode("utf-16-le"), "not UTF-8"),
        (".xml", ENTITIES, "entities"),
        (".xml", "<a>" * 1_000_001, "limit of 1,000,000 tags"),
        (".xml", XML[:200], "not valid XML"),
        (".xml", "<svg/>", "not Rhubarb XML"),
        (".xml", XML.replace(">C<", ">Q<"), "cue 3: unknown shape 'Q'"),
        (".xml", XML.replace(' end="0.50"', ""), "cue 2: end is missing"),
        (".tsv", TSV.replace("0.50\tC", "0.50"), "line 3: '0.50' is not a time and a shape"),
        (".tsv", TSV.replace("0.50", "half"), "line 3: the time is 'half'"),
        (".tsv", TSV.replace("0.50", "#VALUE!"), "line 3: the time is '#VALUE!'"),
        (".tsv", TSV.replace("1.50", "1e9"), "line 5: the time is 1e+09 s"),
        (".tsv", "name\ttext\n", "not a Rhubarb file"),
        (".tsv", "0" * 20_000, "line 1: longer than the limit"),
        (".dat", DAT.replace("13", "13.5"), "line 4: the frame is 13.5"),
        (".dat", DAT.replace("37", "1000000000"), "line 6: the frame is 1e+09"),
        (".dat", PRESTON_BLAIR.replace("13 E", "13 C"), "line 4: unknown shape 'C'; this file uses Preston"),
        (".txt", TSV, "not a lip sync file"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_other_faults_are_refused_with_their_place(refusal, suffix, text, cause):
    assert cause in refusal(text, suffix)


def test_dat_takes_preston_blair_names_and_a_frame_rate(read, written):
    assert written(line(), ".dat", preston_blair=True) == PRESTON_BLAIR
    assert written(line(), ".dat", dat_fps=60) == "MohoSwitch1\n1 X\n16 A\n31 C\n76 X\n91 X\n"
    assert read(DAT, ".dat", dat_fps=12).duration == 3


def test_dat_drops_a_cue_on_a_frame_that_is_taken_and_moves_the_last_row(written):
    track = motion.from_cues([Cue(0, 0.03, "X"), Cue(0.03, 0.5, "C"), Cue(0.5, 0.51, "D")], 0.51)
    assert written(track, ".dat") == "MohoSwitch1\n1 X\n13 D\n14 X\n"


@pytest.mark.parametrize("suffix", CLEAN)
def test_a_line_of_no_length_is_written_and_read(read, written, suffix):
    assert read(written(motion.from_cues([], 0), suffix), suffix).duration == 0


def test_a_file_name_stays_text(written):
    name = '=a "b" <c> & d\r\nе 声\\.wav'
    assert json.loads(written(line(name), ".json"))["metadata"]["soundFile"] == name
    assert ElementTree.fromstring(written(line(name), ".xml")).findtext("metadata/soundFile") == name


def test_what_xml_cannot_hold_is_replaced(written):
    document = ElementTree.fromstring(written(line("a\x01\udce9.wav"), ".xml"))
    assert document.findtext("metadata/soundFile") == "a\ufffd\ufffd.wav"


@pytest.mark.parametrize(
    ("rows", "cues"),
    [
        ("1 rest,15 rest,14 MBP,20 AI,26 rest", [(0, "X"), (0.55, "A"), (0.8, "D")]),
        ("1 rest,14 rest,14 MBP,20 AI,26 rest", [(0, "X"), (0.55, "A"), (0.8, "D")]),
        ("-1 MBP,3 AI,9 rest", [(0, "A"), (0.09, "D")]),
        ("1 rest,5 A,8 D,10 E,16 rest", [(0, "X"), (0.17, "A"), (0.3, "D"), (0.38, "E")]),
        ("1 rest,5 E,16 rest", [(0, "X"), (0.17, "C")]),
    ],
)
def test_a_dat_as_papagayo_writes_it(read, rows, cues):
    track = read("MohoSwitch1\n" + rows.replace(",", "\n"), ".dat", dat_fps=24)
    assert ([(start, shape) for start, _, shape in track.cues], track.warnings) == (cues, ())
