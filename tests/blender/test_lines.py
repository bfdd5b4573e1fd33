"""Many lines, and what becomes of them as the edit changes."""

import subprocess
import sys

import bpy
import numpy as np
import pytest
import soundfile

import lipsync_addon
from tests.blender.stage import (
    HEAD,
    TEETH,
    THINNED,
    add_strip,
    assert_refused,
    assert_speaks,
    expected,
    hand_key,
    key,
    lines,
    lipsync,
    nudge,
    one,
    play,
    reopen,
    set_strip,
    speak,
    states,
    top_level,
)


@pytest.fixture
def two_lines(voice):
    made = add_strip(voice, 1, 1, "first"), add_strip(voice, 201, 1, "second")
    lipsync.add_lines(channel=1)
    lipsync.bake_all()
    return made


def test_a_channel_leaves_out_muted_strips_and_other_channels(voice, spoken, analyses):
    for frame in (1, 201, 401):
        strip = add_strip(voice, frame, 1)
    strip.mute = True
    add_strip(voice, 601, 2, "music")
    lipsync.add_lines(channel=1)
    assert states() == ["NEW", "NEW"]
    lipsync.bake_all()
    assert states() == ["CURRENT", "CURRENT"]
    assert_speaks(spoken, range(190))
    assert_speaks(spoken, range(190, 750), origin=201)
    assert analyses == ["voice.ogg"]


def test_a_muted_channel_is_not_heard(voice, scene):
    add_strip(voice, 1, 2)
    next(channel for channel in scene.sequence_editor.channels if channel.name == "Channel 2").mute = True
    assert_refused("Channel 2 has no sound strip that is heard", lipsync.add_lines, channel=2)


def test_selected_strips_become_lines(voice):
    for frame in (1, 201, 401):
        add_strip(voice, frame).select = frame != 201
    lipsync.add_lines()
    assert [line.frame for line in lines()] == [1, 401]


def test_a_moved_line_is_out_of_date_and_needs_no_analysis(two_lines, spoken, analyses):
    set_strip(two_lines[1], content_start=251)
    assert states() == ["CURRENT", "MOVED"]
    lipsync.bake_all()
    assert states() == ["CURRENT", "CURRENT"]
    assert_speaks(spoken, range(180, 400), origin=251)
    assert analyses == []


def test_a_cut_line_stops_where_it_is_cut(two_lines, spoken):
    set_strip(two_lines[0], right_handle=50)
    assert states() == ["MOVED", "CURRENT"]
    lipsync.bake(strip="first")
    assert_speaks(spoken, range(190), last=50)


def test_a_new_frame_rate_makes_lines_out_of_date(two_lines, scene):
    scene.render.fps = 30
    assert states() == ["MOVED", "MOVED"]


@pytest.mark.parametrize("how", ["another file", "overwritten"])
def test_a_replaced_sound_is_analysed_again(voice, tmp_path, how):
    samples, rate = soundfile.read(voice)
    path, other = tmp_path / "take.wav", tmp_path / ("take.wav" if how == "overwritten" else "take2.wav")
    soundfile.write(path, samples, rate)
    strip = add_strip(path)
    lipsync.bake()
    soundfile.write(other, np.roll(samples, rate), rate)
    strip.sound.filepath = str(other)
    assert states() == ["REPLACED"]
    lipsync.bake()
    assert_speaks(lipsync_addon.analyze(other), range(1, 100))


def test_muted_and_deleted_strips_lose_their_keys(two_lines, spoken):
    two_lines[0].mute = True
    top_level().remove(two_lines[1])
    assert states() == ["MUTED", "GONE"]
    lipsync.bake_all()
    assert not play(range(350)).any()
    two_lines[0].mute = False
    lipsync.bake_all()
    assert_speaks(spoken, range(350))


@pytest.mark.parametrize("fate", ["muted", "deleted"])
def test_a_new_take_does_not_blend_with_the_one_that_it_replaces(voice, spoken, fate):
    old = add_strip(voice)
    lipsync.bake()
    if fate == "muted":
        old.mute = True
    else:
        top_level().remove(old)
    lipsync.bake(strip=add_strip(voice, 21, name="new").name)
    assert_speaks(spoken, range(170), origin=21)
    assert not any(line.needs_baking for line in lines())


def test_the_old_keys_of_a_moved_line_do_not_blend_in_silence(two_lines, capsys):
    set_strip(two_lines[0], content_start=401)
    set_strip(two_lines[1], content_start=11)
    lipsync.bake(strip=two_lines[1].name)
    assert "first was moved or cut" in capsys.readouterr().out


def test_the_chosen_strip_stays_chosen_after_renaming(avatar, two_lines, spoken):
    avatar.lipsync.strip = "first"
    two_lines[0].name = "renamed"
    for frame in (11, 21):
        set_strip(two_lines[0], content_start=frame)
        lipsync.bake()
        assert_speaks(spoken, range(170), origin=frame)


def test_a_copy_of_the_scene_does_not_keep_a_deleted_strip_alive(voice, scene):
    strip = add_strip(voice)
    lipsync.bake()
    scene.copy()
    top_level().remove(strip)
    assert states() == ["GONE"]
    lipsync.bake_all()
    assert not play(range(50)).any()


def test_baking_one_or_all_leaves_hand_edits_of_others(two_lines):
    nudge("viseme_aa", 240, 0.93)
    hand_key("viseme_O", {260: 0.77})
    edited = play(range(190, 350))
    assert [line.edited for line in lines()] == [False, True]
    set_strip(two_lines[0], content_start=11)
    for bake in (lambda: lipsync.bake(strip="first"), lipsync.bake_all):
        bake()
        np.testing.assert_array_equal(play(range(190, 350)), edited)
        assert [line.edited for line in lines()] == [False, True]
        assert not play(range(160, 190)).any()


@pytest.mark.parametrize("method", ["SOFT", "HARD"])
def test_both_halves_of_a_split_strip_speak(voice, spoken, analyses, method):
    left = add_strip(voice)
    lipsync.bake()
    right = left.split(frame=49, split_method=method)
    assert states() == ["MOVED"]
    lipsync.bake_all()
    np.testing.assert_allclose(play(range(150)), expected(spoken, range(150)), atol=THINNED + 0.02)
    set_strip(right, content_start=149 if method == "HARD" else 101)
    lipsync.bake_all()
    assert_speaks(spoken, range(100), last=49)
    assert_speaks(spoken, range(100, 250), origin=101, first=149)
    assert analyses == ["voice.ogg"]


def test_the_muted_half_of_a_split_strip_is_no_line(voice, spoken):
    left = add_strip(voice)
    lipsync.bake()
    left.split(frame=49, split_method="SOFT").mute = True
    lipsync.bake_all()
    assert states() == ["CURRENT"]
    assert_speaks(spoken, range(150), last=49)


def test_a_copy_on_another_channel_is_no_line(voice, spoken):
    strip = add_strip(voice)
    lipsync.bake()
    add_strip(voice, 201)["lipsync"] = strip["lipsync"]  # as duplicating does
    lipsync.bake_all()
    assert_speaks(spoken, range(350))


def test_neighbours_blend_whichever_is_baked_first(avatar, cue_file, scene):
    def speak_both(frames):
        for frame in frames:
            speak(cue_file, frame)
        return play(range(100))

    forwards = speak_both((1, 35))
    assert [line.edited for line in lines()] == [False, False]
    assert forwards[36:55].sum(axis=1).min() > 0.1  # one line's rest does not shut the other's mouth
    assert forwards.sum(axis=1).max() <= 1.05
    lipsync.remove_all()
    np.testing.assert_allclose(speak_both((35, 1)), forwards, atol=2 * THINNED)
    lipsync.remove_line()
    track = lipsync_addon.read(cue_file)
    np.testing.assert_allclose(play(range(100)), expected(track, range(100), origin=35), atol=2 * THINNED)
    assert [line.edited for line in lines()] == [False]


def test_a_neighbour_keeps_its_hand_edit_where_they_overlap(avatar, cue_file):
    speak(cue_file, 1)
    frame = nudge("viseme_aa", 40, 0.95)
    speak(cue_file, 38)
    assert one("viseme_aa", [frame])[0] == pytest.approx(0.95)


def test_an_imported_line_can_be_moved(avatar, cue_file, scene):
    speak(cue_file)
    scene.lipsync.lines[0].frame = 30
    assert states() == ["MOVED"]
    lipsync.bake_line()
    assert_speaks(lipsync_addon.read(cue_file), range(100), origin=30)


def test_all_survives_saving_reopening_and_renaming(two_lines, spoken, avatar, tmp_path, analyses):
    frame = nudge("viseme_aa", 240, 0.93)
    two_lines[0].name, avatar.name = "renamed", "Alice"
    avatar.data.name = bpy.data.actions[0].name = key("viseme_aa").id_data.name = "other"
    bpy.data.objects[HEAD].name, bpy.data.objects[TEETH].name = "Kopf", "Zähne"
    reopen(tmp_path / "scene.blend")
    assert [(line.name, line.state.name, line.edited) for line in lines()] == [
        ("renamed", "CURRENT", False),
        ("second", "CURRENT", True),
    ]
    set_strip(top_level()["renamed"], content_start=21)
    lipsync.bake_all()
    assert_speaks(spoken, range(190), "Kopf", origin=21)
    assert one("viseme_aa", [frame], "Kopf")[0] == pytest.approx(0.93)
    assert one("mouthOpen", range(190), "Zähne").max() > 0.2
    assert not play(range(190), "Zähne").any()
    assert analyses == []


def test_keys_of_a_renamed_shape_key_are_still_ours(avatar, cue_file):
    speak(cue_file)
    key("viseme_aa").name = "wide"
    lipsync.remove_all()
    assert not bpy.data.actions
    assert not one("wide", range(50)).any()


def test_a_stored_analysis_outlives_its_file(voice, spoken, capsys):
    strip = add_strip(voice)
    lipsync.bake()
    voice.unlink()
    set_strip(strip, content_start=11)
    lipsync.bake()
    assert "stored analysis was used" in capsys.readouterr().out
    assert_speaks(spoken, range(150), origin=11)


def test_the_file_plays_without_the_add_on(avatar, cue_file, tmp_path):
    speak(cue_file)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    script = f"""if True:
        import bpy, os, sys
        bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
        bpy.context.scene.frame_set(13)
        print(bpy.data.objects["{HEAD}"].data.shape_keys.key_blocks["viseme_aa"].value, flush=True)
        os._exit(0)"""
    played = subprocess.check_output([sys.executable, "-c", script, tmp_path / "scene.blend"], timeout=120)
    assert float(played.split()[-1]) == one("viseme_aa", [13])[0] > 0.3


def test_a_newer_version_is_refused(avatar, cue_file, scene):
    speak(cue_file)
    scene.lipsync.version += 1
    assert_refused("newer Lip Sync", lipsync.bake_all)
    assert_refused("newer Lip Sync", lipsync.remove_all)
