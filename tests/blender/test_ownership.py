"""Every keyframe has one owner, however scenes and avatars are shared, copied and rebuilt."""

import bpy
import numpy as np
import pytest

import lipsync_addon
from tests.blender.stage import (
    HEAD,
    activate,
    assert_refused,
    assert_speaks,
    lines,
    lipsync,
    one,
    play,
    push_down,
    shape_keys,
    speak,
    states,
)

FRAMES = range(170)


@pytest.fixture
def track(cue_file):
    return lipsync_addon.read(cue_file)


@pytest.fixture
def first(avatar, scene, cue_file):
    """What the first scene plays: two lines."""
    speak(cue_file, 1)
    speak(cue_file, 101)
    return play(FRAMES)


def show(scene):
    bpy.context.window.scene = scene
    bpy.context.evaluated_depsgraph_get()  # as a window would
    activate(HEAD)


@pytest.fixture
def second(first, scene):
    """Another scene with the same avatar, now shown."""
    other = bpy.data.scenes.new("Second")
    for part in scene.objects:
        other.collection.objects.link(part)
    show(other)
    return other


def assert_intact(scene, first):
    show(scene)
    np.testing.assert_array_equal(play(FRAMES), first)
    assert [(line.state.name, line.edited) for line in lines()] == [("CURRENT", False)] * 2


def test_another_scenes_line_is_not_baked_over_unasked(scene, first, second, cue_file, capsys):
    assert_refused(
        "says in the scene Scene.*hand_keys", lipsync.import_file, filepath=str(cue_file), frame=20
    )
    speak(cue_file, 20, hand_keys="KEEP")
    assert "so it has no keyframes" in capsys.readouterr().out and states() == ["NEW"]
    assert_intact(scene, first)


def test_a_line_that_another_scene_replaced_is_not_up_to_date(scene, first, second, cue_file, track):
    speak(cue_file, 20, hand_keys="REPLACE")
    assert_speaks(track, range(90), origin=20)
    show(scene)
    assert states() == ["NEW", "CURRENT"]
    assert_refused("says in the scene Second", lipsync.bake_all)
    lipsync.bake_all(hand_keys="REPLACE")
    assert_intact(scene, first)


@pytest.mark.parametrize("answer", ["KEEP", "REPLACE"])
def test_removing_all_leaves_another_scenes_lines(scene, first, second, cue_file, track, capsys, answer):
    speak(cue_file, 301)
    assert "also speaks in the scene Scene" in capsys.readouterr().out
    assert_speaks(track, range(280, 370), origin=301)
    lipsync.remove_all(hand_keys=answer)
    assert not play(range(280, 370)).any()
    assert_intact(scene, first)


def test_a_copy_of_the_scene_plays_the_originals_lines_and_cannot_spoil_them(scene, first):
    copy = scene.copy()
    copy.name = "A copy"
    show(copy)
    assert states() == ["CURRENT", "CURRENT"]
    lipsync.bake_all()
    copy.lipsync.lines[0].frame = 20
    assert_refused("says in the scene Scene", lipsync.bake_all)
    lipsync.remove_all()
    assert_intact(scene, first)


def test_a_copy_of_the_scene_sees_that_the_original_has_changed(scene, first):
    copy = scene.copy()
    scene.lipsync.lines[0].frame = 20
    lipsync.bake_all()
    show(copy)
    assert states() == ["NEW", "CURRENT"]


def test_a_full_copy_of_the_scene_has_lines_of_its_own(scene, first, track):
    bpy.ops.scene.new(type="FULL_COPY")
    activate(f"{HEAD}.001")
    assert states() == ["CURRENT", "CURRENT"]
    bpy.context.scene.lipsync.lines[0].frame = 20
    lipsync.bake_all()
    assert_speaks(track, range(90), f"{HEAD}.001", origin=20)
    assert_intact(scene, first)


def test_the_speech_of_an_appended_avatar_is_pointed_out(first, scene, cue_file, track, tmp_path, capsys):
    bpy.data.libraries.write(str(tmp_path / "library.blend"), set(scene.objects))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend")) as (found, wanted):
        wanted.objects = found.objects
    for part in wanted.objects:
        bpy.context.scene.collection.objects.link(part)
    activate(HEAD)
    speak(cue_file, 301)
    assert "speech that no line here owns" in capsys.readouterr().out
    np.testing.assert_array_equal(play(FRAMES), first)
    lipsync.remove_all()
    assert not play(range(370)).any() and not bpy.data.actions


@pytest.mark.parametrize("old_one", ["deleted", "kept"])
def test_lines_follow_the_face_to_a_new_armature(avatar, scene, cue_file, old_one):
    speak(cue_file)
    scene.frame_set(28)
    lipsync.change_cue(shape="G")
    new = avatar.copy()
    scene.collection.objects.link(new)
    for part in avatar.children:
        part.parent = new
        for modifier in part.modifiers:
            modifier.object = new if modifier.type == "ARMATURE" else modifier.object
    if old_one == "deleted":
        bpy.data.objects.remove(avatar)
    activate(HEAD)
    scene.lipsync.lines[0].frame = 101
    lipsync.bake_all()
    assert [line.avatar for line in scene.lipsync.lines] == [new]
    assert one("viseme_FF", [128])[0] > 0.3 and not play(range(90)).any()


def test_a_line_whose_face_lost_its_action_is_baked_again(avatar, cue_file, track):
    speak(cue_file)
    shape_keys().animation_data.action = None
    assert states() == ["NEW"]
    lipsync.bake_all()
    assert_speaks(track, range(60))


def test_bake_all_skips_a_line_that_was_pushed_down(avatar, scene, cue_file, track):
    speak(cue_file, 1)
    push_down(shape_keys())
    speak(cue_file, 101)
    scene.lipsync.lines[1].frame = 201
    lipsync.bake_all()
    assert states() == ["CURRENT", "CURRENT"]
    assert_speaks(track, range(90))
    assert_speaks(track, range(90, 270), origin=201)
