"""The whole face: blinks, gaze, brows, head and mood, as the scene plays them."""

import bpy
import numpy as np
import pytest
from mathutils import Vector

from lipsync_addon.blender import avatars
from lipsync_addon.blender.baking import adjusting, face
from lipsync_addon.blender.headless.demo.demo_head import build_head
from tests.blender.stage import (
    HEAD,
    activate,
    hand_key,
    key,
    lipsync,
    one,
    play,
    reopen,
    snapshot,
    speak,
    states,
    turns,
)

FRAMES = range(1, 301)
PART_KEYS = {"BLINKS": "eyesClosed", "GAZE": "eyeLookLeft", "BROWS": "browInnerUp", "MOOD": "mouthSmileLeft"}


@pytest.fixture
def actor(avatar, scene):
    scene.frame_end, avatar.lipsync.face = FRAMES[-1], True
    return avatar


def motion_of(part, armature):
    if part == "HEAD":
        return np.ptp(turns(armature), axis=0).max() / 20
    return np.ptp(one(PART_KEYS[part], FRAMES, "EyeLeft" if part == "GAZE" else HEAD))


def blinks(mesh=HEAD):
    shut = one("eyesClosed", FRAMES, mesh) > 0.95
    return np.flatnonzero(shut[1:] & ~shut[:-1])


def second_actor(x):
    other = build_head()
    other.location.x, other.lipsync.face = x, True
    return other


def test_the_face_is_off_unless_asked_for(avatar, cue_file):
    speak(cue_file)
    assert [motion_of(part, avatar) for part in ("HEAD", *PART_KEYS)] == [0] * 5


def test_it_goes_on_between_lines(actor, cue_file):
    speak(cue_file)
    assert 2 <= len(blinks()[blinks() > 60]) <= 9
    assert 1 < np.ptp(turns(actor, FRAMES[60:]), axis=0).max() < 20
    assert not play(FRAMES[60:]).any()


def test_a_seed_is_a_take(actor, cue_file):
    speak(cue_file)
    takes = []
    for actor.lipsync.seed in (0, 7, 0):
        lipsync.bake_face()
        takes.append((blinks().tolist(), turns(actor).round(3).tolist()))
    assert takes[0] == takes[2]
    assert takes[0][0] != takes[1][0] and takes[0][1] != takes[1][1]


@pytest.mark.parametrize("part", ["HEAD", *PART_KEYS])
def test_a_part_is_baked_and_removed_alone(avatar, scene, cue_file, part):
    scene.frame_end, avatar.lipsync.mood = FRAMES[-1], "happy"
    speak(cue_file)
    before = snapshot()
    lipsync.bake_face(part=part)
    assert [each for each in ("HEAD", *PART_KEYS) if motion_of(each, avatar) > 0.02] == [part]
    lipsync.remove_face(part=part)
    scene.frame_set(1)
    assert snapshot() == before


def test_removing_all_lines_leaves_nothing(actor, cue_file):
    before = snapshot()
    speak(cue_file)
    lipsync.remove_all()
    assert snapshot() == before


def test_an_amount_scales_its_part(actor, cue_file):
    speak(cue_file)
    usual = np.std(turns(actor), axis=0)
    actor.lipsync.head_amount = 0.5
    assert face.is_out_of_date(bpy.context.scene, avatars.find(actor))
    lipsync.bake_all()
    np.testing.assert_allclose(np.std(turns(actor), axis=0), usual / 2, rtol=0.1)


def test_changing_one_line_leaves_the_face_in_the_others(actor, scene, cue_file):
    speak(cue_file, 10)
    speak(cue_file, 250)
    early, names = range(1, 150), list(PART_KEYS.values())
    before = play(early, names=names), turns(actor, early)
    scene.lipsync.lines[1].frame = 220
    lipsync.bake_line()
    np.testing.assert_allclose(play(early, names=names), before[0], atol=0.03)
    np.testing.assert_allclose(turns(actor, early), before[1], atol=0.3)


@pytest.mark.parametrize("side", [1, -1])
def test_a_listener_turns_to_the_speaker_and_is_not_in_step(actor, cue_file, side):
    listener = second_actor(side)
    actor.location.y = -1
    activate(actor.name)
    speak(cue_file, 20)
    assert not play(FRAMES, f"{HEAD}.001").any()
    assert len(blinks(f"{HEAD}.001")) >= 2 and len(set(blinks()) & set(blinks(f"{HEAD}.001"))) <= 1
    assert -side * np.median(turns(listener)[:, 2]) > 15  # the speaker is 45 degrees off


def test_eye_bones_hold_a_target_against_the_head(shared, scene, cue_file, avatar):
    bpy.data.batch_remove(bpy.data.objects)
    bpy.ops.import_scene.gltf(filepath=str(shared / "characters/rpm-no-glasses.glb"))
    armature = next(part for part in scene.objects if part.type == "ARMATURE")
    target = bpy.data.objects.new("Target", None)
    scene.collection.objects.link(target)
    target.location, scene.frame_end = (0.6, -2, 1.7), FRAMES[-1]
    activate(armature.name)
    settings = armature.lipsync
    settings.face, settings.look_at, settings.look_object, settings.gaze_amount = True, "object", target, 0.01
    settings.head_amount = 2
    speak(cue_file)
    misses = []
    for frame in FRAMES:
        scene.frame_set(frame)
        eye = armature.pose.bones["LeftEye"]
        looking = (eye.matrix @ eye.bone.matrix_local.inverted()).to_3x3() @ Vector((0, -1, 0))
        misses.append(np.degrees(looking.angle(target.location - armature.matrix_world @ eye.head)))
    assert np.ptp(turns(armature), axis=0).max() > 4
    assert max(misses) < 1.5


def test_it_adds_to_a_body_clip_and_leaves_its_keys(actor, cue_file):
    for name in ("Spine", "Head"):
        bone = actor.pose.bones[name]
        for frame, bone.rotation_quaternion in ((1, (1, 0, 0, 0)), (100, (0.98, 0.2, 0, 0))):
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    clip, before = turns(actor), snapshot()
    speak(cue_file)
    assert 1 < np.abs(turns(actor) - clip).max() < 15
    assert snapshot()["animation"][actor.name][:3] == before["animation"][actor.name][:3]
    lipsync.remove_all()
    assert snapshot() == before and not actor.pose.bones["Head"].constraints


def test_what_a_rig_lacks_is_listed(actor, cue_file, capfd):
    for mesh in avatars.find(actor).meshes:
        mesh.shape_key_remove(key("eyesClosed", mesh.name))
    speak(cue_file)
    assert "no known shape keys or bones for: blinks" in capfd.readouterr().out


def test_an_edited_blink_stays_and_the_line_is_not_edited(actor, cue_file):
    speak(cue_file)
    hand_key("eyesClosed", {25: 0.61})
    actor.lipsync.seed = 3
    lipsync.bake_all()
    assert one("eyesClosed", [25])[0] == pytest.approx(0.61) and states() == ["CURRENT"]


@pytest.mark.parametrize(
    ("mood", "shows"),
    [
        ("happy", "mouthSmileLeft"),
        ("sad", "mouthFrownLeft"),
        ("angry", "browDownLeft"),
        ("afraid", "eyeWideLeft"),
        ("surprised", "browOuterUpLeft"),
    ],
)
def test_a_mood_shows_and_the_lips_still_close(actor, cue_file, mood, shows):
    speak(cue_file)
    neutral, mouth = one(shows, FRAMES[:48]), play(FRAMES[:48])
    actor.lipsync.mood = mood
    lipsync.bake_all()
    assert np.median(one(shows, FRAMES[:48]) - neutral) > 0.3
    np.testing.assert_allclose(play(FRAMES[:48]), mouth, atol=1e-6)


def test_a_line_keeps_its_own_mood_and_direction_through_bake_all(actor, scene, cue_file, tmp_path):
    speak(cue_file, 1)
    speak(cue_file, 201)
    line = scene.lipsync.lines[1]
    line.mood, line.directed, line.strength = "happy", True, 0.5
    reopen(tmp_path / "scene.blend")
    lipsync.bake_all()
    first, second = one("viseme_aa", [13, 213])
    assert second == pytest.approx(first / 2, abs=0.05)
    assert one("mouthSmileLeft", [24])[0] == 0 and one("mouthSmileLeft", [224])[0] > 0.3


def test_strength_and_mood_can_be_keyed(actor, cue_file):
    settings = actor.lipsync
    for frame, settings.strength, settings.mood in ((60, 1, "neutral"), (150, 0.5, "happy")):
        for name in ("strength", "mood"):
            actor.keyframe_insert(f"lipsync.{name}", frame=frame)
    speak(cue_file, 1)
    speak(cue_file, 201)
    first, second = one("viseme_aa", [13, 213])
    assert second == pytest.approx(first / 2, abs=0.05)
    assert one("mouthSmileLeft", [24])[0] == 0 and one("mouthSmileLeft", [224])[0] > 0.3
    assert states() == ["CURRENT"] * 2


def test_a_slider_rekeys_the_line_under_the_playhead_with_no_analysis(actor, scene, voice, analyses):
    lipsync.bake(filepath=str(voice))
    scene.frame_set(200)
    lipsync.bake(filepath=str(voice))
    before, avatar, analysed = one("viseme_aa", FRAMES), avatars.find(actor), len(analyses)
    scene.frame_set(220)
    line = adjusting.line_under_playhead(scene, avatar)
    actor.lipsync.strength, line.mood = 0.5, "happy"
    adjusting.adjust_mouth(scene, avatar, line)
    adjusting.adjust_face(scene, avatar, line)
    after = one("viseme_aa", FRAMES)
    assert (after[:190] == before[:190]).all() and after[190:].max() < 0.7 * before[190:].max()
    assert one("mouthSmileLeft", [40])[0] < 0.1 < one("mouthSmileLeft", [240])[0]
    assert len(analyses) == analysed


def test_the_users_own_jaw_open_stays_theirs(shared, scene, avatar, voice):
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes])
    bpy.ops.import_scene.gltf(filepath=str(shared / "characters/rpm-no-glasses.glb"))
    activate(HEAD)
    hand_key("jawOpen", {10: 0, 30: 0.1, 50: 0})
    own = one("jawOpen", range(100))
    scene.frame_set(1)
    assert lipsync.bake(filepath=str(voice)) == {"FINISHED"}
    assert (one("jawOpen", range(100)) == own).all() and one("viseme_aa", range(100)).max() > 0.3
