"""Scenes from earlier releases open, play and bake again. Never make one anew."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest

import lipsync_addon
from lipsync_addon.blender import avatars, baking
from tests.blender.stage import (
    HEAD,
    TEETH,
    activate,
    assert_refused,
    curve,
    fcurves,
    lines,
    lipsync,
    one,
    play,
    reopen,
    set_strip,
    shape_keys,
    speak,
    states,
    top_level,
)
from tests.blender.stored.playback import playback

STORED = Path(__file__).with_name("stored")
PLAYED_FRAMES = range(0, 760, 3)


@pytest.mark.parametrize("name", ["scene-1.blend"])
def test_a_stored_scene(name):
    lipsync_addon.register()
    bpy.ops.wm.open_mainfile(filepath=str(STORED / name))
    scene = bpy.context.scene
    assert bpy.data.version[:2] == (4, 2)
    np.testing.assert_allclose(play(range(0, 350, 5)), json.loads(scene["played"]), atol=1e-3)
    assert [(line.state.name, line.edited) for line in lines()] == [("CURRENT", False), ("CURRENT", True)]

    first, edited = play(range(1, 150)), play(range(190, 350))
    scene.lipsync.lines[0].frame = 401
    lipsync.bake_all()
    assert not play(range(190)).any()
    np.testing.assert_array_equal(play(range(190, 350)), edited)
    assert np.corrcoef(play(range(401, 550)).ravel(), first.ravel())[0, 1] > 0.9  # motion may be refined
    assert one("viseme_FF", range(408, 414)).max() > 0.3  # the edited cue
    assert one("mouthOpen", range(401, 550), TEETH).max() > 0.2

    lipsync.remove_all(hand_keys="REPLACE")
    assert not play(range(550)).any()
    assert one("eyesClosed", [12])[0] == 1


@pytest.fixture(params=["scene-1-4.2.blend", "scene-1-4.5.blend"])
def full_scene(request):
    """One head with four lines: with an edited cue, hand-made keyframes, a deleted keyframe, and on twos."""
    return readable(request.param)


def readable(name):
    if "4.5" in name and bpy.app.version < (4, 4):
        pytest.skip("this Blender is too old for the file")
    lipsync_addon.register()
    return STORED / name


def open_file(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.context.scene


def assert_plays_as_stored(scene):
    np.testing.assert_allclose(play(PLAYED_FRAMES), json.loads(scene["played"]), atol=1e-5)
    chin = bpy.data.objects["Armature"].pose.bones["Chin"]
    angles = [scene.frame_set(frame) or chin.rotation_quaternion.angle for frame in PLAYED_FRAMES]
    np.testing.assert_allclose(angles, scene["jaw"], atol=1e-5)


def assert_has_no_stamps(owner):
    points = [point for each in fcurves(owner) for point in each.keyframe_points]
    easings = {(p.easing, round(p.amplitude, 3), round(p.period, 3), round(p.back, 3)) for p in points}
    assert easings == {("AUTO", 0.8, 4.1, 1.702)}


@pytest.mark.parametrize("enabled", ["before", "after"])
def test_it_opens_whole(full_scene, tmp_path, enabled):
    if enabled == "after":
        lipsync_addon.unregister()
    open_file(full_scene)
    lipsync_addon.register()
    for _ in range(2):
        scene = bpy.context.scene
        assert_plays_as_stored(scene)
        assert states() == ["CURRENT", "CURRENT", "CURRENT", "SETTINGS"]  # the last was baked on twos
        assert [line.edited for line in lines()] == [False, True, True, False]
        assert_has_no_stamps(shape_keys())
        lipsync.export_file(filepath=str(tmp_path / "first.tsv"))
        assert (tmp_path / "first.tsv").read_text() == scene["exported"]
        reopen(tmp_path / "again.blend")


def test_its_lines_bake_again_with_their_edits_and_need_no_analysis(full_scene, analyses, capsys):
    scene = open_file(full_scene)
    nudged = max(one("viseme_aa", range(200, 350)))
    for line in scene.lipsync.lines[1:]:
        line.frame += 1000
    assert_refused("hand-made keyframes", lipsync.bake_all)
    lipsync.bake_all(hand_keys="KEEP")
    assert "deleted by hand have come back" in capsys.readouterr().out
    scene.lipsync.line_index = 0
    lipsync.bake_line()
    assert analyses == [] and states() == ["CURRENT"] * 4
    assert one("viseme_FF", range(8, 14)).max() > 0.3  # the edited cue
    assert not play(range(190, 800, 2)).any()
    assert max(one("viseme_aa", range(1200, 1350))) == nudged == pytest.approx(0.95)
    assert curve("viseme_U").evaluate(1260.5) == pytest.approx(0.4)
    assert one("mouthOpen", range(1600, 1720)).max() > 0.1  # the mapping's own key, in the .adxlip
    lipsync.remove_all(hand_keys="REPLACE")
    assert [each.data_path for each in fcurves(shape_keys())] == ['key_blocks["eyesClosed"].value']


@pytest.mark.parametrize("link", [False, True])
def test_an_old_action_from_another_file_is_known_as_ours(full_scene, avatar, cue_file, link):
    with bpy.data.libraries.load(str(full_scene), link=link) as (found, wanted):
        wanted.objects = [HEAD]
    theirs, ours = wanted.objects[0].data.shape_keys.animation_data, shape_keys().animation_data_create()
    ours.action = theirs.action
    if hasattr(ours, "action_slot"):
        ours.action_slot = theirs.action_slot
    activate(HEAD)
    speak(cue_file, 20)  # on no hand-made keyframe, so with no question
    assert_has_no_stamps(shape_keys())
    lipsync.remove_all(hand_keys="REPLACE")
    assert not play(range(0, 760, 3)).any()


@pytest.mark.parametrize("name", ["mapping-1.json"])
def test_a_stored_mapping(avatar, cue_file, name):
    lipsync.load_mapping(filepath=str(STORED / name))
    speak(cue_file)
    wide, extra = play([13], names=["viseme_aa", "mouthOpen"])[0]
    assert wide > 0.3 and extra == pytest.approx(wide / 4, abs=0.04)


CAST = ("Anna", "Ben", "Puppet", "Mouth")
EDITED_LINE = 2  # its index: Anna's second line


@pytest.fixture(params=["scene-2-4.2.blend", "scene-2-4.5.blend"])
def version_2(request):
    """A file that `make_scene.py` wrote. Its docstring lists the characters."""
    return readable(request.param)


def assert_plays_its_record(scene):
    played = playback(range(1, scene.frame_end + 1, 3))
    for name, recorded in json.loads(scene["played"]).items():
        np.testing.assert_allclose(played[name], recorded, atol=1e-4, err_msg=name)


def out_of_date(scene):
    return [name for name in CAST if baking.has_work(scene, avatars.find(scene.objects[name]))]


def move_the_edited_line(scene, frames):
    line = scene.lipsync.lines[EDITED_LINE]
    if line.strip_id:
        set_strip(top_level()[line.name], content_start=line.frame + frames)
    else:
        line.frame += frames
    lipsync.bake_scene(hand_keys="KEEP")


@pytest.mark.parametrize("enabled", ["before", "after"])
def test_version_2_plays_as_before_and_is_up_to_date(version_2, tmp_path, enabled):
    if enabled == "after":
        lipsync_addon.unregister()
    scene = open_file(version_2)
    lipsync_addon.register()
    assert_plays_its_record(scene)
    assert out_of_date(scene) == []
    reopen(tmp_path / "again.blend")
    lipsync.bake_scene()
    assert_plays_its_record(bpy.context.scene)
    assert out_of_date(bpy.context.scene) == []


def test_version_2_opens_whole(version_2, tmp_path):
    scene = open_file(version_2)
    anna, ben = (scene.objects[name].lipsync for name in ("Anna", "Ben"))
    assert (anna.face, anna.mood, anna.seed, anna.strength) == (True, "happy", 3, pytest.approx(0.9))
    assert (ben.look_at, ben.look_object.name, ben.brows_amount) == ("object", "Bird", 1.5)
    assert (ben.jaw_bone, ben.jaw_degrees) == ("Chin", 7)
    stored = scene.lipsync.lines
    assert [line.avatar.name for line in stored] == ["Anna", "Ben", "Anna", "Puppet", "Mouth"]
    assert [line.edited for line in lines()] == [False, True]
    edited = stored[EDITED_LINE]
    assert (edited.mood, edited.directed, edited.strength) == ("sad", True, pytest.approx(0.8))
    if edited.strip_id:
        assert [line.speaker for line in stored[:2]] == ["Anna", "Ben"] and stored[0].text.name == "Script"
        assert (edited.language, edited.channel) == ("en", "left") and "Xochitl" in edited.transcript
        assert scene.lipsync.pronunciations.as_string() == "Xochitl = lips\n"

    scene.lipsync.line_index = EDITED_LINE
    lipsync.export_file(filepath=str(tmp_path / "line.TextGrid"))
    retimed = lipsync_addon.read(tmp_path / "line.TextGrid").words[4]
    assert (retimed.text, retimed.start) == ("words", pytest.approx(2.04, abs=0.01))
    assert len(scene.timeline_markers) == 45
    lipsync.remove_words()
    assert len(scene.timeline_markers) <= 15  # Ben's may stay


def test_version_2_keeps_its_mouth_edits_when_a_line_moves(version_2, analyses):
    scene = open_file(version_2)
    edits = json.loads(scene["edits"])
    move_the_edited_line(scene, 120)
    assert analyses == [] and out_of_date(scene) == []
    assert one("viseme_aa", [edits["mouth"] + 120], "Anna Head")[0] == pytest.approx(0.95)
    assert one("viseme_FF", range(428, 436), "Anna Head").max() > 0.3  # the edited cue
    assert not play(range(295, 415, 2), "Anna Head").any()
    assert (470, "words") in [(marker.frame, marker.name) for marker in scene.timeline_markers]


def test_version_2_keeps_its_face_edits_when_a_line_moves(version_2):
    scene = open_file(version_2)
    edits = json.loads(scene["edits"])

    def nod(frame):
        scene.frame_set(frame)
        return scene.objects["Anna"].pose.bones["Head"].rotation_quaternion.x

    move_the_edited_line(scene, 120)
    if "4.2" in version_2.name:  # the other's sad brow was at 1 already, so dragging it there was no edit
        left, arrived = one("browInnerUp", [edits["brow"], edits["brow"] + 120], "Anna Head")
        assert left < 0.7 and arrived == pytest.approx(1)
    assert nod(edits["nod"] + 120) == pytest.approx(0.15) and nod(edits["nod"]) == 0
    blink = edits["deleted blink"] + 120
    assert one("eyesClosed", range(blink - 2, blink + 3), "Anna EyeLeft").max() < 0.5


def test_version_2_bakes_its_poses_and_cutouts_again(version_2):
    scene = open_file(version_2)
    before = playback(range(451, 590))
    for line in scene.lipsync.lines[3:]:
        line.frame -= 400
    lipsync.bake_scene()
    moved, left = playback(range(51, 190)), playback(range(451, 590, 3))
    drawings = [f"drawing-{shape}/rendered" for shape in "ABCDEFGHX"]
    assert (np.sum([moved[name] for name in drawings], axis=0) == 1).all()
    assert all(left["drawing-X/rendered"]) and any(moved["drawing-H/rendered"][7:13])  # the edited cue
    assert np.mean(np.all([np.equal(moved[name], before[name]) for name in drawings], axis=0)) > 0.7
    chin = "Puppet/Chin/turn x"
    assert np.corrcoef(moved[chin], before[chin])[0, 1] > 0.9 and not any(left[chin])  # motion may be refined


def test_version_2_leaves_only_the_animators_work_when_its_lines_go(version_2):
    scene = open_file(version_2)
    for name in CAST:
        activate(name)
        lipsync.remove_all(hand_keys="REPLACE")
    played = playback(range(1, 601, 7))
    moving = {name.partition("/")[0] for name, values in played.items() if np.ptp(values) > 1e-4}
    assert moving == {"Ben"} and np.ptp(played["Ben/Head/turn x"]) < 1e-4  # his body clip only turns
    assert [name for name in played if name.startswith("drawing") and played[name][0]] == [
        "drawing-X/rendered"
    ]
    assert not any(bone.constraints for bone in scene.objects["Ben"].pose.bones)
    assert {part.name for part in scene.objects if part.type == "EMPTY"} == {"Bird", "Mouth"}
