"""Transcripts, speakers and channels on the command line."""

import json
from pathlib import Path

import numpy as np
import pytest
import soundfile

import lipsync_addon

VTT = """WEBVTT

00:00.000 --> 00:09.000
<v Anna>Hello! Pop a few words in my mouth,
<v Ben>and my lips will move for you.
"""


@pytest.fixture
def voices(here, save, demo_line):
    """A folder with a sound, whose voice is on the right, and its subtitles."""
    samples, rate = soundfile.read(demo_line)
    save("voices/line.vtt", VTT)
    soundfile.write("voices/line.wav", np.column_stack([samples * 0, samples]), rate)


def words(path):
    return " ".join(word.text for word in lipsync_addon.read(path).words)


def test_words_go_from_subtitles_to_a_textgrid_and_on_to_subtitles(lipsync, voices):
    assert lipsync("analyze", "voices", "--dialog-beside", "--speaker", "ben", "-f", "textgrid").status == 0
    assert lipsync("convert", "voices/line.TextGrid", "-f", "srt").status == 0
    assert Path("voices/line.srt").read_text().splitlines()[2] == "and my lips will move for you."
    # The TextGrid beside the sound is not a second input.
    assert lipsync("analyze", "voices", "-o", "out").status == 0
    assert json.loads(Path("out/line.json").read_text())["metadata"]["soundFile"] == "line.wav"


def test_a_list_gives_each_job_its_speaker_language_and_channel(lipsync, voices, save):
    rows = [f"voices/line.wav,voices/line.vtt,{rest}" for rest in ("a,Anna,en,right", "b,Ben,,", "c,,,1")]
    save("jobs.csv", "\n".join(["input,text,output,speaker,language,channel", *rows]))
    outcome = lipsync("analyze", "--list", "jobs.csv", "-f", "textgrid", "--jobs", 2)
    assert [words(f"{name}.TextGrid")[:11] for name in "abc"] == ["Hello! Pop ", "and my lips", ""]
    assert "no speech was heard" in outcome.err


def test_resume_redoes_a_line_when_a_pronunciation_or_the_channel_changes(lipsync, voices, save):
    def is_redone(*options):
        words = ("analyze", "voices/line.wav", "--dialog-beside", "--resume", "--pronunciations", "names.txt")
        return "up to date" not in lipsync(*words, *options).err

    save("names.txt", "pop = pup")
    assert [is_redone(), is_redone(), is_redone("--channel", "2")] == [True, False, True]
    save("names.txt", "pop = poop")
    assert is_redone("--channel", "2")


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--language", "elvish"], 2, "unknown language 'elvish'"),
        (["--channel", "3"], 1, "line.wav: there is no channel 3"),
        (["--speaker", "Anna"], 1, "give a text that names its speakers"),
        (["--pronunciations", "voices/line.vtt"], 1, "line.vtt: line 1 of the pronunciations"),
        (["-f", "vtt"], 1, "no words for subtitles: the line has no transcript"),
        (["--dialog-beside", "-f", "vtt"], 2, "the output would replace it"),
        (["--dialog", "voices/line.vtt", "-o", "voices/line.vtt"], 2, "the output would replace it"),
    ],
)
def test_a_refusal_names_its_cause_and_loses_nothing(lipsync, voices, listing, options, status, message):
    outcome = lipsync("analyze", "voices/line.wav", *options)
    assert (outcome.status, message in outcome.err) == (status, True), outcome.err
    assert (listing("voices"), Path("voices/line.vtt").read_text()) == (["line.vtt", "line.wav"], VTT)


def test_a_damaged_textgrid_as_the_text_gives_a_warning_and_the_line(lipsync, voices, save):
    save("bad.TextGrid", 'File type = "ooTextFile"\nObject class = "TextGrid"\nxmin = 0\n')
    outcome = lipsync("analyze", "voices/line.wav", "--dialog", "bad.TextGrid")
    assert "the text was not used: the TextGrid is cut off" in outcome.err
    assert len(lipsync_addon.read("voices/line.json").cues) > 10


def test_a_baked_scene_keeps_all_that_its_line_was_heard_with(lipsync, voices, save, head_files):
    import bpy

    from lipsync_addon.blender.storage import analysis_cache

    if not bpy.app.build_options.audaspace:
        pytest.skip("this bpy has no sound")
    save("names.txt", "mouth = mowth")
    flags = ["--dialog-beside", "--speaker=Anna", "--language=en", "--channel=right"]
    flags += ["--pronunciations=names.txt", "--avatar", head_files[".blend"]]
    assert lipsync("bake", "--input", "voices/line.wav", "-o", "a.blend", *flags).status == 0
    bpy.ops.wm.open_mainfile(filepath=str(Path("a.blend").absolute()))
    stored = bpy.context.scene.lipsync
    (line,) = stored.lines
    assert (line.speaker, line.language, line.channel) == ("Anna", "en", "2")
    assert stored.pronunciations.as_string() == "mouth = mowth"
    assert analysis_cache.analysis(line).words[-1].text == "mouth,"
    line.speaker = "Ben"
    bpy.context.view_layer.objects.active = line.avatar
    bpy.ops.lipsync.bake_all()
    assert analysis_cache.analysis(stored.lines[0]).words[-1].text == "you."
