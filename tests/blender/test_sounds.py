"""Every way in which Blender can hold and play a sound."""

import ctypes
import os
import platform
import shutil
import subprocess

import bpy
import numpy as np
import pytest
import soundfile

from lipsync_addon.blender.sequencer import mixer
from lipsync_addon.blender.storage import analysis_cache
from tests.blender.stage import (
    add_strip,
    assert_refused,
    assert_speaks,
    edit,
    expected,
    lipsync,
    play,
    reopen,
    retime,
    set_strip,
    snapshot,
    states,
    top_level,
)

FRAMES = range(140)
WORDS = "Hello! Pop a few words in my mouth, and my lips will move for you."


def convert(source, target, *more):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    subprocess.run(["ffmpeg", "-v", "error", *more, "-i", source, "-shortest", target], check=True)
    return target


def assert_is_like(wanted, frames=FRAMES):
    """Closely, and at no other shift: a lossy copy is not heard quite the same."""
    played = play(frames)
    errors = [np.abs(np.roll(played, shift, axis=0) - wanted).sum() for shift in (0, -1, 1)]
    assert errors[0] == min(errors) < 0.4 * wanted.sum()


@pytest.fixture
def dirty_memory():
    """Have glibc fill new memory with floats of about 12, where it would often hold harmless zeros."""
    m_perturb = -6
    mallopt = ctypes.CDLL(None).mallopt if platform.libc_ver()[0] == "glibc" else lambda *_: None
    mallopt(m_perturb, 0xBE)
    yield
    mallopt(m_perturb, int(os.environ.get("MALLOC_PERTURB_", "0")))


def test_a_strip_in_a_meta_strip(voice, spoken, scene):
    strip, meta = add_strip(voice, 11), top_level().new_meta("meta", 3, 11)
    strip.move_to_meta(meta)
    set_strip(meta, right_handle=70)
    scene.sequence_editor.active_strip = meta
    lipsync.bake()
    assert_speaks(spoken, FRAMES, origin=11, last=70)
    set_strip(meta, content_start=31)
    assert states() == ["MOVED"]
    lipsync.add_lines(channel=3)
    lipsync.bake_all()
    assert_speaks(spoken, FRAMES, origin=31, last=90)
    meta.mute = True
    assert states() == ["MUTED"]


def test_a_strip_in_a_retimed_meta_strip(voice, spoken, dirty_memory):
    strip = add_strip(voice, 11)
    edit(strip, bpy.ops.sequencer.meta_make)
    lipsync.bake()
    retime(strip.parent_meta(), 150)
    assert states() == ["MOVED"]
    lipsync.bake_all()
    assert_is_like(expected(spoken, FRAMES, origin=11, fps=16))


def test_a_retimed_strip(voice, spoken, analyses, dirty_memory):
    strip = add_strip(voice, 11)
    lipsync.bake()
    retime(strip, 150)
    assert states() == ["MOVED"]
    data = snapshot()["data"]
    lipsync.bake()
    assert_is_like(expected(spoken, FRAMES, origin=11, fps=16))
    assert (snapshot()["data"], analyses) == (data, ["voice.ogg"])


def test_a_retimed_strip_late_on_a_busy_channel(voice, spoken, scene, dirty_memory):
    earlier, strip = add_strip(voice, 1), add_strip(voice, 501)
    strip.channel, earlier.select = earlier.channel, False
    for channel in scene.sequence_editor.channels:
        channel.mute = channel.name != f"Channel {strip.channel}"
    retime(strip, 150)
    lipsync.bake()
    assert_is_like(expected(spoken, range(490, 630), origin=501, fps=16), range(490, 630))
    assert states() == ["CURRENT"]


@pytest.mark.skipif(bpy.app.version < (4, 4), reason="Python cannot add retiming keys to a sound")
def test_retiming_with_several_speeds_is_measured_as_it_is_heard(voice, tmp_path):
    soundfile.write(tmp_path / "four.wav", np.zeros(4 * 16000), 16000)
    strip = add_strip(tmp_path / "four.wav", 10)
    retime(strip, 100)
    strip.retiming_keys.add(timeline_frame=58)  # at second 2
    strip.retiming_keys[1].timeline_frame = 34
    strip.volume = 0.3
    frames, seconds = mixer.heard_seconds(strip, 4)
    np.testing.assert_allclose(np.interp([22, 34, 70], frames, seconds), [1, 2, 3], atol=0.08)


def test_a_packed_sound_whose_file_is_gone(voice, spoken):
    add_strip(voice).sound.pack()
    voice.unlink()
    lipsync.bake()
    assert_speaks(spoken, FRAMES)
    assert states() == ["CURRENT"]


def test_a_relative_path_in_a_project_that_was_moved(voice, spoken, tmp_path):
    (tmp_path / "проект").mkdir()
    add_strip(shutil.copyfile(voice, tmp_path / "проект" / "声 1.ogg"))
    reopen(tmp_path / "проект" / "scene.blend")
    bpy.data.sounds[0].filepath = "//声 1.ogg"
    bpy.ops.wm.save_mainfile()
    (tmp_path / "проект").rename(tmp_path / "moved")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "moved" / "scene.blend"))
    lipsync.bake()
    assert_speaks(spoken, FRAMES)


@pytest.mark.parametrize("packed", [False, True])
def test_m4a(voice, spoken, tmp_path, packed):
    strip = add_strip(convert(voice, tmp_path / "voice.m4a"))
    if packed:
        strip.sound.pack()
        (tmp_path / "voice.m4a").unlink()
    lipsync.bake()
    assert_is_like(expected(spoken, FRAMES))
    assert (len(bpy.data.sounds), len(bpy.data.scenes)) == (1, 1)


def test_the_sound_of_a_video_chosen_by_its_picture(voice, spoken, tmp_path, scene):
    video = convert(voice, tmp_path / "shot.mp4", "-f", "lavfi", "-i", "color=size=32x32:rate=24")
    add_strip(voice, 300, name="music"), add_strip(video, 11)
    scene.sequence_editor.active_strip = top_level().new_movie("picture", str(video), 5, 11)
    lipsync.bake()
    assert_is_like(expected(spoken, FRAMES, origin=11))


@pytest.mark.skipif(bpy.app.version < (5,), reason="older workspaces show the active scene's strips")
def test_strips_in_the_scene_that_the_workspace_shows(voice, spoken):
    edit = bpy.data.scenes.new("Edit")
    edit.sequence_editor_create().strips.new_sound("line", str(voice), 1, 21)
    bpy.context.workspace.sequencer_scene = edit
    lipsync.bake()
    assert_speaks(spoken, FRAMES, origin=21)


def show_in_an_edit(shot, frame):
    """An edit scene that the workspace shows, and the shot's scene strip in it."""
    edit = bpy.context.workspace.sequencer_scene = bpy.data.scenes.new("Edit")
    return edit, edit.sequence_editor_create().strips.new_scene("Shot", shot, 2, frame)


@pytest.mark.skipif(bpy.app.version < (5,), reason="older workspaces show the active scene's strips")
def test_audio_in_an_edit_is_spoken_on_the_frames_of_the_shot(voice, spoken, scene):
    scene.frame_start = 11
    edit, cut = show_in_an_edit(scene, 51)
    edit.sequence_editor.strips.new_scene("Unused", scene, 3, 41).mute = True
    set_strip(cut, right_handle=100)
    sound = edit.sequence_editor.strips.new_sound("line", str(voice), 1, 51)
    lipsync.bake()
    assert_speaks(spoken, FRAMES, origin=11)
    for strip in (cut, sound):
        set_strip(strip, content_start=81)
    assert states() == ["CURRENT"]
    set_strip(cut, content_start=71)
    assert states() == ["MOVED"]
    lipsync.bake_scene()
    assert_speaks(spoken, FRAMES, origin=21)


@pytest.mark.skipif(bpy.app.version < (5,), reason="older workspaces show the active scene's strips")
def test_a_shots_own_audio_is_no_new_line_when_an_edit_shows_it(voice, spoken, scene):
    add_strip(voice, 11)
    lipsync.bake()
    show_in_an_edit(scene, 51)
    lipsync.bake()
    assert states() == ["CURRENT"]
    assert_speaks(spoken, FRAMES, origin=11)


@pytest.mark.parametrize("source", ["text", "text_file"])
def test_a_transcript_is_heard(voice, scene, tmp_path, source, capsys):
    import lipsync_addon

    add_strip(voice)
    lipsync.bake()
    (tmp_path / "words.txt").write_text(WORDS, encoding="utf-8-sig")
    given = (
        bpy.data.texts.load(str(tmp_path / "words.txt")) if source == "text" else str(tmp_path / "words.txt")
    )
    setattr(scene.lipsync.lines[0], source, given)
    assert states() == ["TRANSCRIPT"]
    lipsync.bake_line()
    assert states() == ["CURRENT"]
    assert "Warning" not in capsys.readouterr().out
    assert_speaks(lipsync_addon.analyze(voice, WORDS), FRAMES)


def test_the_user_is_told_when_a_transcript_was_not_used(voice, scene, capsys):
    add_strip(voice)
    bpy.data.texts.new("script").write("Seventy green giraffes exchange tickets outside the railway station")
    lipsync.bake(text="script")
    assert "not used" in capsys.readouterr().out
    assert "not used" in analysis_cache.analysis(scene.lipsync.lines[0]).warnings[0]  # which the panel shows


def test_a_missing_transcript(voice):
    add_strip(voice)
    assert_refused("nowhere.txt: cannot be read", lipsync.bake, text_file="nowhere.txt")
    assert_refused("no text block named typo", lipsync.bake, text="typo")
