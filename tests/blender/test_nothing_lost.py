"""An animator's own work stays."""

import bpy
import numpy as np
import pytest

import lipsync_addon
from lipsync_addon.blender import avatars, baking
from lipsync_addon.blender.animation import actions
from lipsync_addon.blender.headless.demo.demo_head import build_head
from lipsync_addon.blender.keying import commit
from lipsync_addon.blender.storage import lines as stored_lines
from tests.blender.stage import (
    HEAD,
    THINNED,
    activate,
    add_strip,
    assert_refused,
    assert_speaks,
    curve,
    hand_key,
    key,
    lines,
    lipsync,
    nudge,
    one,
    play,
    push_down,
    reopen,
    set_strip,
    shape_keys,
    snapshot,
    speak,
    states,
)

FRAMES = range(-5, 70)


@pytest.fixture
def track(cue_file):
    return lipsync_addon.read(cue_file)


@pytest.fixture
def animated(avatar):
    """A smile in the NLA, blinks in the active action, a driver, and a nodding head."""
    hand_key("mouthSmile", {5: 0, 25: 0.8, 60: 0.1})
    push_down(shape_keys())
    hand_key("eyesClosed", {10: 0, 12: 1, 15: 0})
    key("eyesClosed", "EyeLeft").driver_add("value").driver.expression = "frame / 100"
    bone = avatar.pose.bones["Head"]
    for frame, nod in ((1, 0), (30, 0.2)):
        bone.rotation_quaternion.x = nod
        bone.keyframe_insert("rotation_quaternion", frame=frame)

    def played():
        nods = [bpy.context.scene.frame_set(frame) or bone.matrix[1][1] for frame in FRAMES]
        theirs = play(FRAMES, names=["mouthSmile", "eyesClosed"])
        return np.column_stack([theirs, one("eyesClosed", FRAMES, "EyeLeft"), nods])

    return played


def test_other_animation_plays_on_and_remove_restores_everything(animated, cue_file, track):
    theirs, before = animated(), snapshot()
    assert np.ptp(theirs, axis=0).min() > 0.01
    speak(cue_file)
    assert_speaks(track, FRAMES)
    np.testing.assert_array_equal(animated(), theirs)
    lipsync.remove_all()
    np.testing.assert_array_equal(animated(), theirs)
    assert snapshot() == before


def test_remove_puts_sliders_back(avatar, cue_file, scene):
    key("viseme_O").value = 0.2
    before = snapshot()
    speak(cue_file)
    scene.frame_set(13)
    lipsync.remove_line()
    assert snapshot() == before


def test_hand_keys_in_the_way_need_the_users_say(avatar, cue_file, track):
    hand_key("viseme_aa", {20: 0, 24: 0.9, 28: 0})
    theirs = one("viseme_aa", range(20, 29))
    assert_refused("viseme_aa, starting at frame 20.*hand_keys", lipsync.import_file, filepath=str(cue_file))
    speak(cue_file, hand_keys="KEEP")
    np.testing.assert_allclose(one("viseme_aa", range(20, 29)), theirs, atol=1e-6)
    assert one("viseme_aa", [13])[0] > 0.3
    lipsync.bake_line(hand_keys="REPLACE")
    assert_speaks(track, FRAMES)


def test_hand_keys_beside_a_line_play_as_before(avatar, cue_file):
    hand_key("viseme_aa", {100: 0.3, 110: 0.9, 120: 0})
    outside, before = [*range(-30, -8), *range(58, 130)], snapshot()
    theirs = one("viseme_aa", outside)
    speak(cue_file)
    lipsync.bake_line()
    np.testing.assert_allclose(one("viseme_aa", outside), theirs, atol=1e-6)
    assert one("viseme_aa", [25])[0] < THINNED
    lipsync.remove_all()
    assert snapshot()["animation"] == before["animation"]


@pytest.mark.parametrize("edit", ["drag", "insert", "overwrite", "BEZIER", "CONSTANT"])
def test_an_edited_line_is_not_baked_over(avatar, cue_file, track, edit):
    speak(cue_file)
    point = curve("viseme_aa").keyframe_points[3]
    if edit == "drag":
        point.co.x += 0.5
    elif edit.isupper():
        point.interpolation = edit
    else:
        hand_key("viseme_aa", {point.co.x + (edit == "insert") / 2: 0.99})
    assert lines()[0].edited
    assert_refused("hand-made keyframes", lipsync.bake_line)
    lipsync.bake_line(hand_keys="REPLACE")
    assert not lines()[0].edited
    assert_speaks(track, FRAMES)


def test_deleted_keys_are_an_edit_too(avatar, cue_file, capsys):
    speak(cue_file)
    points = curve("viseme_aa").keyframe_points
    points.remove(points[3])
    assert lines()[0].edited
    assert_refused("deleted by hand", lipsync.bake_line)
    before = snapshot()
    lipsync.bake_all()
    assert snapshot() == before
    lipsync.bake_line(hand_keys="KEEP")
    assert "stay deleted" in capsys.readouterr().out
    assert snapshot()["animation"]["Key"] == before["animation"]["Key"]  # the face; the teeth now follow it


def test_keys_that_hold_the_mouth_shut_are_hand_made_too(avatar, cue_file):
    hand_key("viseme_aa", {10: 0, 16: 0})
    assert_refused("hand-made keyframes on viseme_aa", lipsync.import_file, filepath=str(cue_file))
    speak(cue_file, hand_keys="KEEP")
    assert not one("viseme_aa", range(10, 17)).any()


def test_an_action_that_is_still_empty_is_used_and_kept(avatar, cue_file, track, tmp_path):
    shape_keys().animation_data_create().action = bpy.data.actions.new("Mine")
    speak(cue_file)
    assert shape_keys().animation_data.action.name == "Mine"
    assert_speaks(track, FRAMES)
    lipsync.remove_all()
    reopen(tmp_path / "shot.blend")
    assert bpy.data.actions.keys() == ["Mine"]


def test_a_line_whose_action_was_deleted_bakes_again(avatar, cue_file, track):
    speak(cue_file)
    bpy.data.batch_remove(bpy.data.actions)
    assert states() == ["NEW"]
    lipsync.bake_all()
    assert_speaks(track, FRAMES)


def test_keys_moved_along_with_their_strip_are_replaced_when_asked(voice, spoken):
    strip = add_strip(voice)
    lipsync.bake()
    for point in curve("viseme_aa").keyframe_points:
        point.co.x += 300
    set_strip(strip, content_start=21)
    assert_refused("hand-made keyframes", lipsync.bake_all)
    lipsync.bake_all(hand_keys="REPLACE")
    assert_speaks(spoken, range(450), origin=21)


def test_kept_edits_move_with_their_line(avatar, cue_file, scene):
    speak(cue_file, 11)
    speak(cue_file, 301)
    nudge("viseme_aa", 23, 0.95)
    hand_key("viseme_U", {50: 0.4})
    edited = play(range(100))
    scene.lipsync.lines[0].frame += 100
    lipsync.bake_all(hand_keys="KEEP")
    np.testing.assert_allclose(play(range(100, 200)), edited, atol=1e-5)
    assert not play(range(100)).any() and not play(range(200, 290)).any()


@pytest.mark.parametrize("answer", ["KEEP", "REPLACE"])
def test_keys_that_were_slid_by_hand_are_not_slid_twice(avatar, cue_file, scene, track, answer):
    speak(cue_file, 11)
    speak(cue_file, 301)
    for moved in actions.fcurves(shape_keys().animation_data):
        for point in moved.keyframe_points:
            point.co.x += 20 * (point.co.x < 200)
    scene.lipsync.lines[0].frame += 20
    lipsync.bake_all(hand_keys=answer)
    assert_speaks(track, range(290), origin=31)


def test_remove_keeps_hand_made_keys_unless_told(avatar, cue_file):
    speak(cue_file)
    frame = nudge("viseme_aa", 13, 0.95)
    hand_key("viseme_U", {30.5: 0.4})
    lipsync.remove_line()
    for name, kept in (("viseme_aa", (frame, 0.95)), ("viseme_U", (30.5, 0.4))):
        before, own, after = (point.co[:] for point in curve(name).keyframe_points)
        assert own == pytest.approx(kept) and before[1] == after[1] == 0
    assert not play(range(50, 70)).any()
    assert curve("viseme_PP") is None


def test_mouth_keys_in_the_nla_show_through(avatar, cue_file, track):
    hand_key("viseme_aa", {100: 0, 110: 0.9, 120: 0})
    push_down(shape_keys())
    theirs = one("viseme_aa", range(90, 130))
    speak(cue_file)
    assert_speaks(track, FRAMES)
    np.testing.assert_allclose(one("viseme_aa", range(90, 130)), theirs, atol=1e-6)


def test_mouth_keys_in_the_nla_are_not_covered_in_silence(avatar, cue_file):
    hand_key("viseme_aa", {100: 0, 110: 0.9, 120: 0})
    push_down(shape_keys())
    hand_key("eyesClosed", {10: 0, 12: 1})
    assert_refused("NLA strips that move viseme_aa", lipsync.import_file, filepath=str(cue_file))
    speak(cue_file, hand_keys="KEEP")
    assert one("viseme_aa", [110])[0] == pytest.approx(0.9)
    assert one("viseme_U", [27])[0] > 0.3


def test_a_clip_that_only_holds_the_mouth_at_rest_is_no_obstacle(avatar, cue_file, track):
    for name in ("viseme_aa", "viseme_PP"):  # as glTF and FBX clips key everything
        hand_key(name, dict.fromkeys(range(1, 25), 0))
        for point in curve(name).keyframe_points:
            point.interpolation = "LINEAR"
        curve(name).modifiers.new("CYCLES")
    speak(cue_file)
    assert_speaks(track, FRAMES)
    speak(cue_file, 101)
    assert_speaks(track, range(70, 200), origin=101)


def test_two_avatars_stay_apart(avatar, cue_file, track):
    build_head()
    speak(cue_file, 101)
    activate(HEAD)
    speak(cue_file, 1)
    assert_speaks(track, range(160))
    assert_speaks(track, range(160), f"{HEAD}.001", origin=101)
    lipsync.remove_all()
    assert not play(range(160)).any()
    assert_speaks(track, range(160), f"{HEAD}.001", origin=101)


def test_a_strip_given_to_two_avatars_is_pointed_out(voice, spoken, capsys):
    lipsync.bake(filepath=str(voice))
    build_head()
    lipsync.bake()
    assert "voice is a line of Armature as well" in capsys.readouterr().out
    assert_speaks(spoken, range(150), f"{HEAD}.001")


def test_avatars_that_share_their_blinks_stay_apart(avatar, cue_file, track, capsys):
    build_head()
    hand_key("eyesClosed", {10: 0, 12: 1, 15: 0})
    ours, theirs = shape_keys().animation_data, shape_keys(f"{HEAD}.001").animation_data_create()
    theirs.action = ours.action
    if hasattr(ours, "action_slot"):
        theirs.action_slot = ours.action_slot
    speak(cue_file)
    assert "now plays a copy" in capsys.readouterr().out
    assert_speaks(track, FRAMES, f"{HEAD}.001")
    assert not play(FRAMES).any()
    assert one("eyesClosed", [12])[0] == one("eyesClosed", [12], f"{HEAD}.001")[0] == 1


def test_a_duplicate_of_a_speaking_avatar_can_be_cleared(avatar, cue_file, track):
    speak(cue_file)
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.duplicate()
    activate(f"{HEAD}.001")
    lipsync.remove_all()
    assert not play(FRAMES, f"{HEAD}.001").any()
    assert_speaks(track, FRAMES)


@pytest.mark.parametrize("earlier_line", [False, True])
@pytest.mark.parametrize("failure", [MemoryError, KeyboardInterrupt])
def test_an_error_in_the_middle_leaves_the_scene_intact(
    animated, scene, avatar, track, monkeypatch, failure, earlier_line
):
    if earlier_line:
        baking.bake_track(scene, avatar, track, frame=20)
    before, write, calls = snapshot(), commit._write_fcurve, []

    def fail_once(*arguments):
        write(*arguments)
        calls.append(None)
        if len(calls) == 4:
            raise failure

    monkeypatch.setattr(commit, "_write_fcurve", fail_once)
    with pytest.raises(failure):
        baking.bake_track(scene, avatar, track)
    assert snapshot() == before


@pytest.mark.parametrize("with_face", [False, True])
def test_stopping_at_any_step_leaves_the_scene_unchanged(voice, avatar, scene, with_face):
    strip, character = add_strip(voice), avatars.find(avatar)
    avatar.lipsync.face = with_face
    before = snapshot()

    def job():
        with baking.changing(scene, character) as undo:
            yield from baking.bake_lines(
                scene, character, [stored_lines.for_strip(scene, character, strip, undo)], "ASK", undo
            )

    shares = list(job())
    assert shares == sorted(shares) and 0 <= shares[0] < shares[-1] <= 1
    lipsync.remove_all()
    del strip["lipsync"]
    for stop in (*range(1, len(shares), len(shares) // 12), len(shares)):
        steps = job()
        for _ in range(stop):
            next(steps)
        steps.close()
        assert snapshot() == before


def test_no_step_of_a_bake_writes_more_than_one_curve(voice, avatar, scene):
    """On a face of many bones, all of them at once would freeze the window for seconds."""
    character, counts = avatars.find(avatar), [0]
    with baking.changing(scene, character) as undo:
        number = stored_lines.for_strip(scene, character, add_strip(voice), undo)
        for _ in baking.bake_lines(scene, character, [number], "ASK", undo):
            counts.append(len(actions.fcurves(shape_keys().animation_data)))
    assert counts[-1] > 8 and np.diff(counts).max() == 1
