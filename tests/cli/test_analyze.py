import json
import shutil
import subprocess
from pathlib import Path

import pytest

import lipsync_addon


@pytest.fixture
def sound(here, demo_line):
    return Path(shutil.copy(demo_line, "line.ogg"))


@pytest.fixture(scope="module")
def script(demo_line):
    return demo_line.with_suffix(".txt").read_text()


@pytest.fixture
def texts(monkeypatch):
    """The text that each analysis was given."""
    from lipsync_addon import pipeline

    given, analysis = [], pipeline.analysis

    def noted(path, settings, **options):
        given.append(settings.transcript)
        return analysis(path, settings, **options)

    monkeypatch.setattr(pipeline, "analysis", noted)
    return given


@pytest.mark.parametrize(
    ("options", "output", "beginning"),
    [
        ("", "line.json", "{"),
        ("-f adxlip", "line.adxlip", "// input: line.ogg\n"),
        ("-o a.XML", "a.XML", "<?xml"),
        ("-o a.txt -f tsv", "a.txt", "0.00\t"),
        ("-o out -f dat", "out/line.dat", "MohoSwitch1"),
        ("-o v1.2/ -f csv", "v1.2/line.csv", "time,viseme_sil,viseme_PP,"),
        ("-o a.csv --arkit", "a.csv", "time,jaw"),
    ],
)
def test_the_output_and_its_format(lipsync, sound, here, options, output, beginning):
    assert lipsync("analyze", sound, *options.split()) == (0, "", f"line.ogg -> {Path(output)}\n")
    assert Path(output).read_text().startswith(beginning)
    assert {path for path in here.rglob("*") if path.is_file()} == {here / sound, here / output}


def test_the_command_gives_what_the_python_function_gives_each_time(lipsync, sound):
    lipsync("analyze", sound, "-o", "command.adxlip")
    lipsync_addon.write(lipsync_addon.analyze(sound), "function.adxlip")
    assert Path("command.adxlip").read_bytes() == Path("function.adxlip").read_bytes()


@pytest.mark.parametrize("option", [["--dialog", "line.txt"], ["--dialog-beside"]])
def test_a_dialog_option_passes_the_text_on_as_windows_saves_it(lipsync, save, sound, script, texts, option):
    save("line.txt", "\ufeff" + script.replace("\n", "\r\n"))
    assert lipsync("analyze", sound, "-q", *option) == (0, "", "")
    assert texts == [script]


def test_without_a_dialog_option_no_text_is_read(lipsync, save, sound, script, texts):
    save("line.txt", script)
    lipsync("analyze", sound)
    assert texts == [None]


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (None, "the text was not used: line.txt: cannot be read"),
        ("Hello".encode("utf-16-le"), "the text was not used: line.txt: not UTF-8"),
        ("こんにちは".encode("shift_jis"), "it is not UTF-8"),
    ],
)
def test_a_text_that_is_of_no_use_is_a_warning(lipsync, save, sound, content, warning):
    if content:
        save("line.txt", content)
    status, _, err = lipsync("analyze", sound, "--dialog-beside", "--report", "report.json")
    assert status == 0
    assert warning in err
    assert warning in json.loads(Path("report.json").read_text())[0]["warnings"][0]


def test_a_dialog_file_that_was_named_must_exist(lipsync, sound, listing):
    status, _, err = lipsync("analyze", sound, "--dialog", "gone.txt")
    assert (status, listing(".")) == (1, ["line.ogg"])
    assert "gone.txt: cannot be read" in err


def test_a_sound_is_never_replaced_by_its_cues(lipsync, sound, demo_line):
    assert lipsync("analyze", sound, "-f", "json", "-o", sound).status == 2
    assert sound.read_bytes() == demo_line.read_bytes()


def test_a_batch_of_sounds_reports_confidence_and_the_bad_file(lipsync, save, demo_line, listing):
    save("in/第1幕/good.OGG", demo_line.read_bytes()), save("in/bad.wav", "not a sound")
    assert lipsync("analyze", "in", "-o", "out", "--report", "r.json").status == 1
    bad, good = json.loads(Path("r.json").read_text(encoding="utf-8"))
    assert (bad["status"], good["status"], listing("out")) == ("failed", "ok", ["第1幕/good.json"])
    assert "not an audio file" in bad["cause"]
    assert 0 < good["confidence"] <= 1
    assert good["duration"] == pytest.approx(lipsync_addon.read("out/第1幕/good.json").duration, abs=0.01)


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg to make the files")
@pytest.mark.parametrize(
    ("options", "copies", "cause"),
    [
        (
            "-ar 44100 -q:a 2 -write_xing 0 -af adelay=500,areverse -f mp3",
            1,
            "MP3 file does not store its length",
        ),
        ("-ar 44100 -f mp3", 2, "MP3 file does not store its length"),
        ("-ar 22050 -f mp3", 2, "MP3 file does not store its length"),
        ("-c:a copy -f ogg", 2, "OGG file does not store its length"),
        ("-f adts", 1, "AAC audio cannot be decoded"),
        ("-c:a flac -f ogg", 1, "Ogg FLAC audio cannot be decoded"),
    ],
)
def test_a_sound_is_heard_whole_or_refused(lipsync, save, demo_line, options, copies, cause):
    subprocess.run(["ffmpeg", "-v", "error", "-i", demo_line, *options.split(), "made"], check=True)
    status, _, err = lipsync("analyze", save("line.mp3", Path("made").read_bytes() * copies))
    assert status == 1
    assert cause in err
    assert "convert it to WAV" in err


@pytest.mark.posix
def test_a_sounds_name_need_not_be_utf8(lipsync, save, demo_line):
    status, _, err = lipsync("analyze", save("caf\udce9.ogg", demo_line.read_bytes()))
    assert (status, err) == (0, "caf\\udce9.ogg -> caf\\udce9.json\n")


@pytest.mark.posix
def test_a_pipe_is_not_called_a_damaged_sound(start):
    process = start("analyze", "/dev/stdin", "-o", "a.json", stdin=subprocess.PIPE)
    assert "cannot be read from a pipe" in process.communicate("RIFF")[1]
