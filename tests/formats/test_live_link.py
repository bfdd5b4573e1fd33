import csv
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lipsync_addon
from lipsync_addon import LipSyncError, cli
from lipsync_addon.capture import ARKIT
from lipsync_addon.formats import live_link
from lipsync_addon.track import VISEMES
from tests.captures import CAPTURE, HEADER

LINE = "0.00\tX\n0.25\tF\n0.75\tA\n0.90\tF\n1.80\tX\n2.00\tX\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "take.csv").write_text(content, encoding="utf-8", newline="")
        return live_link.read(tmp_path / "take.csv")

    return read


@pytest.fixture
def converted(tmp_path, monkeypatch):
    """The columns that `convert --live-link` writes."""
    monkeypatch.chdir(tmp_path)
    Path("line.tsv").write_text(LINE)
    Path("take.csv").write_text(CAPTURE)

    def converted(source, *flags):
        assert cli.main(["convert", str(source), "out.csv", "--live-link", *flags]) == 0
        with Path("out.csv").open() as file:
            header, *rows = csv.reader(file)
        assert ",".join(header) == HEADER and {row[1] for row in rows} == {"61"}
        assert [row[0] for row in rows[59:61]] == ["00:00:00:59.000", "00:00:01:00.000"]
        return dict(zip(header[2:], np.array([row[2:] for row in rows], float).T, strict=True))

    return converted


def test_time_comes_from_the_timecode_across_midnight_and_dropped_rows(read):
    capture = read(CAPTURE)
    assert capture.seconds[-1] == pytest.approx(2) and len(capture.seconds) == 60
    assert capture.seconds[capture.weights[:, ARKIT.index("eyeBlinkLeft")].argmax()] == pytest.approx(1)
    assert capture.weights.max() == 1
    assert capture.head[0] == pytest.approx([0, -11.46, 0], abs=0.01)  # to the right
    assert capture.gaze[0] == pytest.approx([-5.73, 0], abs=0.01)  # down


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "Take 3\n\n" + text.replace("BlendShapeCount", "BlendshapeCount") + "\n,,,\n",
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text + "00:00:01:02.500,0\n" + text.splitlines()[-1],
    ],
    ids=["Windows", "title", "German Excel", "a lost face, and a row twice"],
)
def test_a_capture_as_people_save_it(read, saved):
    for found, wanted in zip(read(saved(CAPTURE))[:4], read(CAPTURE)[:4], strict=True):
        assert np.array_equal(found, wanted)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CAPTURE[:-40], "line 61: it has .* values. The file is cut off"),
        (HEADER + "\n", "the capture has no frames"),
        ("time,jawOpen\n0,1\n", "not a Live Link Face capture"),
        (CAPTURE.replace("JawOpen", "Jaw"), "the capture lacks the columns JawOpen"),
        (CAPTURE.replace("23:59:59:02.500", "0.03"), "line 3: '0.03' is not a timecode"),
        (CAPTURE.replace("23:59:59:04", "23:59:58:04"), "line 4: its timecode goes back"),
        (CAPTURE.replace("1.05", "105"), "line 31: EyeBlinkLeft is '105'"),
        (CAPTURE.replace("1.05", "nan"), "line 31: EyeBlinkLeft is 'nan'"),
    ],
    ids=range(8),
)
def test_a_cut_off_or_foreign_file_is_refused(read, content, cause):
    with pytest.raises(LipSyncError, match=f"take.csv: {cause}"):
        read(content)


@given(st.integers(0, len(CAPTURE)), st.integers(0, 300), st.text(',;:."\n -0e9x', max_size=6))
def test_a_damaged_capture_is_read_or_refused(read, at, lost, added):
    try:
        capture = read(CAPTURE[:at] + added + CAPTURE[at + lost :])
    except LipSyncError:
        return
    assert (np.diff(capture.seconds) > 0).all() and all(np.isfinite(each).all() for each in capture[:4])


def test_the_audio_gives_the_mouth_and_the_capture_the_rest(converted):
    alone, mixed = (
        converted("line.tsv"),
        converted("line.tsv", "--capture", "take.csv", "--capture-offset", "-0.5"),
    )
    assert not alone["EyeBlinkLeft"].any() and alone["MouthPucker"].max() > 0.1
    assert np.flatnonzero(mixed["EyeBlinkLeft"][:90] > 0.9).tolist() == [30]
    assert not mixed["EyeBlinkRight"][:90].any()
    for name, value in (("BrowDownLeft", 0.7), ("HeadYaw", 0.2), ("LeftEyePitch", 0.1)):
        assert mixed[name][:90] == pytest.approx(value, abs=1e-3)
    assert mixed["MouthPucker"][:100] == pytest.approx(alone["MouthPucker"][:100], abs=0.05)
    assert mixed["JawOpen"].max() < 0.3
    whole = converted("line.tsv", "--capture", "take.csv", "--capture-mouth")
    assert whole["JawOpen"].max() == pytest.approx(0.6) and not whole["MouthPucker"][:120].any()


def test_a_real_capture_is_a_line_of_its_own(shared, converted):
    path = shared / "samples/live-link/take.csv"
    capture, track = live_link.read(path), lipsync_addon.read(path)
    assert track.duration == pytest.approx(5.47, abs=0.02)
    assert track.visemes[:, VISEMES.index("aa") :].sum(axis=1).max() > 0.9
    written = converted(path)
    assert path.read_text().startswith(HEADER)
    wanted = capture.at(np.arange(320) / 60, capture.weights)
    assert np.transpose(list(written.values()))[:320, :52] == pytest.approx(wanted, abs=1e-4)
