"""What a production does to a scene: other clocks, other sources of sound, other folders and bad lines."""

import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest

import lipsync_addon
from lipsync_addon.blender.sequencer import strips
from tests.blender.stage import (
    HEAD,
    add_strip,
    assert_refused,
    assert_speaks,
    lipsync,
    one,
    play,
    set_strip,
    states,
    top_level,
)

FRAMES = range(1, 140)


def test_time_stretching_leaves_the_lips_on_the_sound(scene, voice, spoken):
    scene.render.frame_map_new = 200
    lipsync.bake(filepath=str(voice))
    pressed = one("viseme_PP", FRAMES)
    for start, end, _ in (cue for cue in spoken.cues if cue.shape == "A"):
        assert pressed[int(start * 24) - 3 : int(end * 24) + 2].max() > 0.7
    assert not play(range(round(spoken.duration * 24) + 8, 260)).any()


def test_a_speaker_object_is_heard(avatar, scene, voice, spoken):
    scene.frame_set(20)
    bpy.ops.object.speaker_add()
    bpy.context.object.data.sound = bpy.data.sounds.load(str(voice))
    bpy.context.view_layer.objects.active = avatar
    lipsync.bake()
    assert_speaks(spoken, FRAMES, origin=20)
    assert states() == ["CURRENT"]


def test_a_sound_in_a_scene_strip_is_heard_and_followed(scene, voice, spoken):
    edit = bpy.data.scenes.new("Dialogue")
    strips.add(edit, voice, 11)
    scene.sequence_editor_create()
    strip = top_level().new_scene("Dialogue", edit, 1, 10)
    lipsync.bake()
    assert_speaks(spoken, FRAMES, origin=20)
    set_strip(strip, content_start=15)
    assert states() != ["CURRENT"]
    lipsync.bake_all()
    assert_speaks(spoken, FRAMES, origin=25)


def test_a_retake_is_heard_after_a_cue_edit(scene, voice, tmp_path):
    import soundfile

    lipsync.bake(filepath=str(voice))
    samples, rate = soundfile.read(voice)
    soundfile.write(voice, samples[2 * rate :], rate)
    scene.frame_set(20)
    lipsync.move_cue(frames=1)
    lipsync.bake_all()
    assert_speaks(lipsync_addon.analyze(voice), range(35, 70))


def test_a_project_moves_with_its_sounds_and_transcripts(scene, voice, demo_line, tmp_path, capfd):
    (project := tmp_path / "project/voices").mkdir(parents=True)
    shutil.copy(demo_line.with_suffix(".txt"), project / "line.txt")
    bpy.ops.wm.save_as_mainfile(filepath=str(project.parent / "shot.blend"))
    lipsync.bake(filepath=str(shutil.copy(voice, project)), text_file="//voices\\line.txt")
    (project.parent / "later").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(project.parent / "later/shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(project.parent.rename(tmp_path / "moved") / "later/shot.blend"))
    assert Path(bpy.path.abspath(bpy.data.sounds[0].filepath)).is_file() and states() == ["CURRENT"]
    capfd.readouterr()
    assert lipsync.bake_line() == {"FINISHED"} and "Warning" not in capfd.readouterr().out


def test_a_bad_line_is_named_and_the_others_are_baked(scene, voice, spoken, tmp_path, capfd):
    add_strip(shutil.copy(voice, tmp_path / "broken.ogg"), 200, channel=1, name="Broken")
    add_strip(voice, 1, channel=1)
    lipsync.add_lines(channel=1)
    (tmp_path / "broken.ogg").write_text("no sound")
    assert lipsync.bake_all() == {"FINISHED"}
    assert "Broken" in capfd.readouterr().out
    assert_speaks(spoken, FRAMES)


def test_bake_all_finds_a_new_strip_on_a_channel_that_was_added_whole(voice, spoken):
    add_strip(voice, 200, channel=2)
    lipsync.add_lines(channel=2)
    lipsync.bake_all()
    add_strip(voice, 1, channel=2)
    lipsync.bake_all()
    assert_speaks(spoken, FRAMES)


def test_a_head_without_shape_keys_is_named(voice):
    bpy.data.objects[HEAD].shape_key_clear()
    assert_refused(f"{HEAD} has no shape keys", lipsync.bake, filepath=str(voice))


def test_the_cures_for_a_short_scene_and_for_drift(scene, voice):
    scene.frame_end = 30
    lipsync.bake(filepath=str(voice))
    lipsync.fit_scene()
    lipsync.sync_audio()
    assert np.abs(play(range(scene.frame_end + 3, scene.frame_end + 30))).max() == pytest.approx(0)
    assert scene.frame_end > 100 and scene.sync_mode == "AUDIO_SYNC"
