"""One button, one strip."""

import bpy
import numpy as np
import pytest
import soundfile

from tests.blender.stage import (
    HEAD,
    TEETH,
    THINNED,
    VISEME_KEYS,
    activate,
    add_strip,
    assert_refused,
    assert_speaks,
    key,
    lipsync,
    one,
    play,
    set_strip,
    shape_keys,
    snapshot,
    speak,
    vertices,
)

FRAMES = range(-5, 150)


@pytest.mark.parametrize("part", ["Armature", HEAD, TEETH, "Wolf3D_Hair", "EyeLeft"])
def test_any_part_of_the_avatar_is_enough(voice, spoken, part):
    add_strip(voice)
    activate(part)
    assert lipsync.bake() == {"FINISHED"}
    assert_speaks(spoken, FRAMES)


def test_the_mesh_moves_and_comes_to_rest(avatar, cue_file):
    rest = vertices(1)
    speak(cue_file)
    assert np.abs(vertices(13) - rest).max() > 0.005
    np.testing.assert_allclose(vertices(70), rest, atol=1e-6)


def test_teeth_get_mouth_open_alone_and_eyes_nothing(avatar, cue_file):
    speak(cue_file)
    assert one("mouthOpen", [13], TEETH)[0] > 0.2
    assert not play(range(50), TEETH).any()
    assert not one("mouthOpen", range(50)).any()
    assert shape_keys("EyeLeft").animation_data is None


def test_teeth_without_mouth_open_follow_their_own_visemes(avatar, cue_file):
    bpy.data.objects[TEETH].shape_key_remove(key("mouthOpen", TEETH))
    speak(cue_file)
    np.testing.assert_allclose(one("viseme_aa", range(50), TEETH), one("viseme_aa", range(50)), atol=THINNED)
    assert one("viseme_aa", [13], TEETH)[0] > 0.3


def test_a_beard_moves_with_a_merged_avatar(avatar, cue_file, scene):
    face = bpy.data.objects[HEAD]
    beard = face.copy()
    beard.data = face.data.copy()
    scene.collection.objects.link(beard)
    beard.name, face.name = "Wolf3D_Beard", "Wolf3D_Avatar"
    speak(cue_file)
    np.testing.assert_array_equal(play(range(50), "Wolf3D_Beard"), play(range(50), "Wolf3D_Avatar"))
    assert one("viseme_aa", [13], "Wolf3D_Beard")[0] > 0.3


@pytest.mark.parametrize(("fps", "base"), [(24, 1), (30, 1.001), (60, 1), (12, 1)])
def test_keys_follow_position_trims_and_offset(voice, spoken, scene, fps, base):
    scene.render.fps, scene.render.fps_base = fps, base
    strip = add_strip(voice, 40)
    set_strip(strip, content_trim_start=7)
    set_strip(strip, content_start=40, left_handle=45, right_handle=40 + 2 * fps)
    strip.sound_offset = 0.25
    lipsync.bake()
    rate = fps / base
    assert_speaks(spoken, range(20, 200), origin=33 + rate / 4, first=45, last=40 + 2 * fps, fps=rate)


def test_style_and_strength_reach_the_keys(voice, spoken, avatar):
    add_strip(voice)
    avatar.lipsync.style, avatar.lipsync.strength = "classic", 0.6
    lipsync.bake()
    assert_speaks(spoken, FRAMES, style="classic", strength=0.6)
    vowels = play(FRAMES, names=VISEME_KEYS[-5:]).max(axis=1)
    np.testing.assert_allclose(one("mouthOpen", FRAMES, TEETH), vowels, atol=1e-3)


def test_the_chosen_strip_comes_before_the_active_one(voice, spoken, avatar, scene):
    first = add_strip(voice, 1, name="first")
    scene.sequence_editor.active_strip = add_strip(voice, 200, name="second")
    lipsync.bake()
    assert not play(range(150)).any()
    assert_speaks(spoken, range(190, 340), origin=200)
    avatar.lipsync.strip = "first"
    lipsync.bake()
    assert_speaks(spoken, FRAMES)
    first.name = "renamed"
    set_strip(first, content_start=11)
    lipsync.bake()
    assert_speaks(spoken, FRAMES, origin=11)


def test_a_file_becomes_a_strip_at_the_playhead(voice, spoken, scene):
    add_strip(voice, 500, name="music")
    scene.frame_set(30)
    lipsync.add_sound(filepath=str(voice))
    lipsync.bake()
    assert_speaks(spoken, range(20, 170), origin=30)


def test_baking_again_changes_nothing(voice):
    lipsync.bake(filepath=str(voice))
    before = snapshot()
    lipsync.bake()
    assert snapshot() == before


def test_it_is_one_undo_step(avatar, cue_file):
    bpy.ops.ed.undo_push(message="Before")
    before = snapshot()
    lipsync.import_file("EXEC_DEFAULT", True, filepath=str(cue_file))
    bpy.ops.ed.undo()
    assert snapshot() == before
    bpy.ops.ed.redo()
    assert one("viseme_aa", [13])[0] > 0.3


def test_quotes_in_a_key_name_do_not_break_its_curve(avatar, cue_file):
    for name in ("viseme_sil", *VISEME_KEYS):
        key(name).name = f'it\'s "x"] \\{name}'
    speak(cue_file)
    assert one('it\'s "x"] \\viseme_aa', [13])[0] > 0.3


def test_silence_is_reported(voice, tmp_path, capsys):
    soundfile.write(tmp_path / "quiet.wav", np.zeros(16000), 16000)
    lipsync.bake(filepath=str(tmp_path / "quiet.wav"))
    assert "the mouth stays at rest" in capsys.readouterr().out


def test_no_avatar(voice):
    add_strip(voice)
    bpy.context.view_layer.objects.active = None
    assert_refused("Click any part", lipsync.bake)
    bpy.ops.mesh.primitive_cube_add()
    assert_refused("Cube has no shape keys", lipsync.bake)


def test_no_usable_keys(avatar, cue_file):
    for owner in bpy.data.shape_keys:
        for number, block in enumerate(owner.key_blocks):
            if block.name.startswith(("viseme", "mouth")):
                block.data.foreach_set("co", [x for point in owner.reference_key.data for x in point.co])
            block.name = f"Key {number}"
    assert_refused("no mouth rig.*Make Mouth.*Rig tab", lipsync.import_file, filepath=str(cue_file))


def test_no_strip(avatar):
    assert_refused("no sound strip. Add one", lipsync.bake)


def test_an_unclear_choice_of_strip(voice, scene):
    add_strip(voice, name="muted").mute = True
    assert_refused("muted. Unmute", lipsync.bake)
    add_strip(voice), add_strip(voice)
    scene.sequence_editor.active_strip = None
    assert_refused("several sound strips. Choose", lipsync.bake)
    assert_refused("no sound strip named typo", lipsync.bake, strip="typo")


def test_a_missing_or_unreadable_file(voice):
    add_strip(voice)
    voice.write_text("not sound")
    assert_refused("voice.ogg", lipsync.bake)
    assert_refused("voice.ogg: Blender finds no audio", lipsync.bake, filepath=str(voice))
    voice.unlink()
    assert_refused("voice.ogg: the audio is missing", lipsync.bake)
    assert_refused("voice.ogg: no such file", lipsync.bake, filepath=str(voice))
