"""The face follows the scene around it: body clips, look targets, other characters and other scenes."""

import json
from collections import namedtuple

import bpy
import numpy as np
import pytest
from bpy.props import BoolProperty

import lipsync_addon
from lipsync_addon.analysis import AnalysisSettings
from lipsync_addon.blender import baking
from lipsync_addon.blender.animation import actions
from lipsync_addon.blender.headless.demo.demo_head import build_head
from lipsync_addon.blender.storage import analysis_settings, face_properties, settings
from tests.blender.faces import BLINK, BROW, FRAMES, blinks, face_of, has_work, key_turn
from tests.blender.stage import (
    HEAD,
    activate,
    curve,
    fcurves,
    key,
    lipsync,
    one,
    play,
    push_down,
    reopen,
    shape_keys,
    snapshot,
    speak,
    turns,
)


def test_a_new_name_and_a_narrower_range_change_nothing(actor, scene, line, tmp_path):
    before = face_of(actor, FRAMES)
    actor.name, scene.frame_start, scene.frame_end = "Anna", 40, 60
    reopen(tmp_path / "scene.blend")
    actor = bpy.data.objects["Anna"]
    assert not has_work(actor)
    lipsync.bake_all()
    lipsync.bake_face()
    np.testing.assert_allclose(face_of(actor, FRAMES), before, atol=1e-5)


def test_a_window_that_is_keyed_again_equals_a_fresh_bake(actor, scene, cue_file):
    scene.frame_end = 900
    for frame in (10, 400, 800):
        speak(cue_file, frame)
    scene.lipsync.lines[1].frame, scene.lipsync.line_index = 450, 1
    lipsync.bake_line()
    spliced = face_of(actor, range(1, 900, 3))
    lipsync.remove_face()
    lipsync.bake_face()
    np.testing.assert_allclose(face_of(actor, range(1, 900, 3)), spliced, atol=0.06)


@pytest.mark.parametrize("is_pushed_down", [False, True])
def test_a_body_clip_that_comes_later_plays_with_the_head(actor, scene, line, cue_file, is_pushed_down):
    scene.frame_set(104)
    actor.animation_data_create().action = bpy.data.actions.new("Body")
    key_turn(actor, "Head", {1: 0, 100: 30})
    if is_pushed_down:
        push_down(actor)
    assert has_work(actor)
    lipsync.bake_scene()
    speak(cue_file, 190)
    assert (
        20 < np.linalg.norm(turns(actor, [100])) < 42
        and np.ptp(turns(actor, range(190, 240)), axis=0).max() > 1
    )
    lipsync.remove_all()
    assert np.linalg.norm(turns(actor, [250])) == pytest.approx(30, abs=0.01)
    assert np.linalg.norm(turns(actor, [1])) < 0.01


def test_a_swapped_action_leaves_no_pose_behind(avatar, scene, cue_file):
    speak(cue_file)
    scene.frame_set(13)
    shape_keys().animation_data.action = None
    assert key("viseme_aa").value > 0.3
    lipsync.bake_scene()
    lipsync.remove_all()
    assert not play([1, 200]).any()


def test_a_swapped_action_leaves_no_bone_pose_behind(scene, shared, cue_file):
    lipsync_addon.register()
    bpy.ops.import_scene.gltf(filepath=str(shared / "characters" / "luke.glb"))
    luke = next(each for each in scene.objects if each.type == "ARMATURE")
    activate(luke.name)
    jaw = luke.pose.bones["char:def_c_jaw"]
    speak(cue_file)
    scene.frame_set(13)
    assert jaw.matrix_basis.to_quaternion().angle > 0.05
    luke.animation_data.action = bpy.data.actions.new("Body")
    lipsync.bake_scene()
    lipsync.remove_all()
    scene.frame_set(200)
    assert jaw.matrix_basis.to_quaternion().angle < 1e-3


def test_a_new_setting_with_a_default_leaves_a_saved_scene_up_to_date(actor, voice, tmp_path, monkeypatch):
    actor.lipsync.mood = "sad"
    lipsync.bake(filepath=str(voice))
    bpy.context.scene.lipsync.lines[0].channel = "left"
    lipsync.bake_line()
    reopen(tmp_path / "scene.blend")
    defaults = AnalysisSettings._field_defaults | {"denoise": True}
    later = namedtuple("AnalysisSettings", defaults, defaults=defaults.values())
    later.named = AnalysisSettings.named
    monkeypatch.setattr(analysis_settings, "AnalysisSettings", later)
    monkeypatch.setattr(settings.LipSyncAvatar, "use_ears", BoolProperty(default=True), raising=False)
    monkeypatch.setitem(face_properties.AvatarActing.__annotations__, "use_ears", None)
    assert not has_work(bpy.context.object)
    bpy.context.object.lipsync.use_ears = False
    assert has_work(bpy.context.object)


def test_a_face_that_was_pushed_down_is_not_doubled_and_later_lines_still_act(actor, scene, line, cue_file):
    before = one(BROW, FRAMES)
    push_down(shape_keys())
    scene.frame_end = 600
    speak(cue_file, 400)
    np.testing.assert_allclose(one(BROW, FRAMES[:-1]), before[:-1], atol=0.03)
    assert len(blinks(range(260, 600))) >= 2


@pytest.mark.parametrize("lost", ["empties", "constraint", "keyframes"])
def test_what_is_lost_is_out_of_date_and_comes_back(actor, line, lost):
    before = face_of(actor, FRAMES)
    if lost == "empties":
        bpy.data.batch_remove([each for each in actor.children if each.type == "EMPTY"])
    elif lost == "constraint":
        (constraints := actor.pose.bones["Head"].constraints).remove(constraints[0])
    else:
        for owner in bpy.data.shape_keys:
            for each in [each for each in fcurves(owner) if BLINK in each.data_path]:
                fcurves(owner).remove(each)
    assert has_work(actor)
    lipsync.bake_scene()
    np.testing.assert_allclose(face_of(actor, FRAMES), before, atol=1e-4)


def test_a_moved_camera_is_out_of_date_only_if_it_is_looked_at(actor, scene, line):
    bpy.ops.object.camera_add(location=(0, -2, 1.65))
    scene.camera = bpy.context.object
    activate(actor.name)
    assert not has_work(actor)
    actor.lipsync.look_at = "camera"
    lipsync.bake_scene()
    scene.frame_set(77)
    assert not has_work(actor) and abs(np.median(turns(actor)[:, 2])) < 6
    scene.camera.location.x = 2
    assert has_work(actor)
    lipsync.bake_scene()
    assert np.median(turns(actor)[:, 2]) > 20


def test_whatever_moves_a_look_target_is_out_of_date_but_not_the_playhead(actor, scene, cue_file):
    bpy.ops.curve.primitive_bezier_circle_add(location=(0, -3, 1.6))
    path, target = bpy.context.object, bpy.data.objects.new("Bird", None)
    scene.collection.objects.link(target)
    follows = target.constraints.new("FOLLOW_PATH")
    follows.target, path["height"] = path, 0.0
    follows.keyframe_insert("offset", frame=1)
    noise = fcurves(target)[0].modifiers.new("NOISE")
    flight = push_down(target).strips[0]
    driver = target.driver_add("location", 2).driver
    source = driver.variables.new().targets[0]
    source.id, source.data_path, driver.expression = path, '["height"]', "var + frame / 500"
    actor.lipsync.look_at, actor.lipsync.look_object, flight.blend_in = "object", target, 0.5
    activate(actor.name)
    speak(cue_file)
    scene.frame_set(77)
    assert not has_work(actor)
    for owner, name, value in [
        (target.delta_location, "x", 1),
        (follows, "influence", 0.5),
        (noise, "strength", 9),
        (flight, "use_reverse", True),
        (driver, "expression", "var"),
        (path, '["height"]', 1.0),
        (path.data, "path_duration", 20),
        (path.data.splines[0].bezier_points[0].co, "z", 1),
    ]:
        before = path["height"] if "[" in name else getattr(owner, name)
        setattr(owner, name, value)
        assert has_work(actor), name
        setattr(owner, name, before)
        assert not has_work(actor), name


def test_removing_a_line_in_one_scene_leaves_the_face_in_another(actor, scene, line, cue_file):
    before, other = blinks(range(1, 140)), bpy.data.scenes.new("Shot 2")
    for each in scene.objects:
        other.collection.objects.link(each)
    other.view_layers[0].objects.active = actor
    with bpy.context.temp_override(scene=other, view_layer=other.view_layers[0]):
        speak(cue_file, 180)
        lipsync.remove_line()
    assert before and blinks(range(1, 140)) == before


def test_a_listener_acts_as_long_as_anybody_speaks(actor, scene, cue_file):
    ben = build_head()
    ben.location.x, ben.lipsync.face = 1, True
    before = snapshot()
    activate(actor.name)
    speak(cue_file)
    listening = blinks(mesh=f"{HEAD}.001")
    activate(ben.name)
    speak(cue_file, 150)
    lipsync.remove_line()
    assert listening and blinks(mesh=f"{HEAD}.001") == listening
    activate(actor.name)
    ben.lipsync.seed = 5
    lipsync.bake_scene()
    assert blinks(mesh=f"{HEAD}.001") != listening and not has_work(ben)
    lipsync.remove_all()
    assert snapshot() == before


def moving_in(model, clip):
    """How many keyframes each node has. The exporter gives two to one that keeps still."""
    counts = [model["accessors"][sampler["input"]]["count"] for sampler in clip["samplers"]]
    return {
        model["nodes"][each["target"]["node"]]["name"]: counts[each["sampler"]]
        for each in clip["channels"]
        if counts[each["sampler"]] > 2
    }


@pytest.mark.parametrize("has_body_clip", [False, True])
def test_the_head_is_in_the_face_clip_of_blenders_own_gltf_export(actor, line, tmp_path, has_body_clip):
    if has_body_clip:
        actor.animation_data_create().action = bpy.data.actions.new("Body")
        key_turn(actor, "Spine", {1: 0, 100: 10})
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "out.glb"))
    content = (tmp_path / "out.glb").read_bytes()
    model = json.loads(content[20 : 20 + int.from_bytes(content[12:16], "little")])
    clips = {each["name"]: moving_in(model, each) for each in model["animations"]}
    assert clips.pop("Body", None) == ({"Spine": 100} if has_body_clip else None)
    (face,) = clips.values()
    assert face["Head"] >= 250 and face[HEAD] >= 250 and "Spine" not in face
    assert all(each.enabled for each in actor.pose.bones["Head"].constraints)


def test_curves_are_grouped_by_part(line):
    assert [curve(name).group.name for name in ("viseme_aa", BLINK, BROW)] == ["Mouth", "Blinks", "Brows"]
    slot = getattr(shape_keys().animation_data, "action_slot", None)
    assert (
        slot.name_display if slot else shape_keys().animation_data.action.name
    ) == f"{actions.NAME} {HEAD}"


def test_an_appended_character_keeps_the_acting_of_the_speech_that_it_came_with(line, actor, scene, spoken):
    before = face_of(actor, range(21, 150))
    scene.lipsync.lines.clear()  # lines stay behind in the scene that a character is appended from
    baking.bake_track(scene, actor, spoken, frame=300, name="Another")
    np.testing.assert_allclose(face_of(actor, range(21, 150)), before, atol=1e-5)
    assert len(blinks(range(150, 430))) > 1 and not has_work(actor)
