"""Mouths that blend without plain shape keys: poses, driven keys and Rigify."""

import bpy
import numpy as np
import pytest
from mathutils import Euler

import lipsync_addon
from tests.blender.stage import (
    HEAD,
    VISEME_KEYS,
    activate,
    assert_refused,
    key,
    lipsync,
    play,
    snapshot,
    speak,
    states,
)

AH, CLOSURE, OO, REST = 13, 20, 28, 60  # frames of the cue file
# Each of Rhubarb's shapes: how far the jaw turns, how far the lips pout, and a property.
POSES = {"A": (-0.05, 0, 0), "B": (0.05, 0, 0), "C": (0.2, 0, 0), "D": (0.4, 0, 0.5), "E": (0.2, 0.01, 0)}
POSES |= {"F": (0.05, 0.03, 0), "X": (0, 0, 0)}


@pytest.fixture
def puppet(scene):
    """An armature with face bones and no mesh."""
    lipsync_addon.register()
    bpy.ops.object.armature_add()
    armature = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    for name in ("Chin", "Lips"):
        armature.data.edit_bones.new(name).tail = (0, 0, 1)
    bpy.ops.object.mode_set(mode="OBJECT")
    armature["tongue"] = 0.0
    return armature


def pose(armature, shape):
    turn, pout, armature["tongue"] = map(float, POSES[shape])
    chin, quaternion = armature.pose.bones["Chin"], Euler((turn, 0, 0)).to_quaternion()
    chin.rotation_quaternion, chin.rotation_euler = quaternion, (turn, 0, 0)
    chin.rotation_axis_angle = (turn, 1, 0, 0)
    armature.pose.bones["Lips"].location.z = pout


def make_poses(armature, name="mouth_{}"):
    chin = armature.pose.bones["Chin"]
    path = {"QUATERNION": "quaternion", "AXIS_ANGLE": "axis_angle"}.get(chin.rotation_mode, "euler")
    for shape in POSES:
        pose(armature, shape)
        chin.keyframe_insert(f"rotation_{path}", frame=1)
        armature.pose.bones["Lips"].keyframe_insert("location", frame=1)
        armature.keyframe_insert('["tongue"]', frame=1)
        action = armature.animation_data.action
        action.name, action.use_fake_user = name.format(shape), True
        armature.animation_data.action = None


def play_action(armature, action):
    armature.animation_data.action = action
    for slot in getattr(action, "slots", ()):
        armature.animation_data.action_slot = slot


def shown(armature, frame):
    bpy.context.scene.frame_set(frame)
    played = armature.evaluated_get(bpy.context.evaluated_depsgraph_get())
    bones = played.pose.bones
    return bones["Chin"].matrix_basis.to_euler().x, bones["Lips"].location.z, played["tongue"]


def assert_poses_speak(armature):
    (ah, _, tongue), (shut, *_), (_, pout, _) = (shown(armature, frame) for frame in (AH, CLOSURE, OO))
    assert ah > 0.2 and tongue > 0.25 and shut < -0.03 and pout > 0.015
    assert shown(armature, REST) == pytest.approx((0, 0, 0), abs=1e-5)


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ", "ZXY", "AXIS_ANGLE"])
def test_poses_are_mixed_on_any_rotation_beside_the_bodys_animation(puppet, cue_file, mode):
    puppet.pose.bones["Chin"].rotation_mode = mode
    make_poses(puppet)
    for frame, puppet.pose.bones["Bone"].location.x in ((1, 0), (200, 1)):
        puppet.pose.bones["Bone"].keyframe_insert("location", frame=frame)
    before = snapshot()
    speak(cue_file)
    assert_poses_speak(puppet)
    bpy.context.scene.frame_set(200)
    assert puppet.pose.bones["Bone"].location.x == 1 and states() == ["CURRENT"]
    lipsync.remove_all()
    assert snapshot() == before


def test_a_clip_that_only_defines_a_pose_does_not_play_and_is_not_changed(puppet, cue_file):
    make_poses(puppet)
    wide = bpy.data.actions["mouth_D"]
    play_action(puppet, wide)
    keyed = snapshot()["animation"][puppet.name][2]
    speak(cue_file)
    assert_poses_speak(puppet)
    play_action(puppet, wide)
    assert snapshot()["animation"][puppet.name][2] == keyed


def test_poses_come_from_an_asset_library(puppet, cue_file, tmp_path):
    make_poses(puppet)
    for action in bpy.data.actions:
        action.asset_mark()
    bpy.data.libraries.write(str(tmp_path / "poses.blend"), set(bpy.data.actions))
    bpy.data.batch_remove(bpy.data.actions)
    libraries = bpy.context.preferences.filepaths.asset_libraries
    library = libraries.new(name="Poses", directory=str(tmp_path))
    try:
        speak(cue_file)
    finally:
        libraries.remove(library)
    assert_poses_speak(puppet)


def test_the_editor_takes_the_present_pose_and_shows_it_again(puppet, cue_file):
    bpy.ops.object.mode_set(mode="POSE")
    bpy.ops.pose.select_all(action="DESELECT")
    for shape in POSES:
        pose(puppet, shape)
        lipsync.take_shape(target=f"shape {shape}")
    lipsync.show_shape(target="shape D")
    assert shown(puppet, 1) == pytest.approx(POSES["D"], abs=1e-4)
    lipsync.show_shape(target="shape X")
    speak(cue_file)
    assert_poses_speak(puppet)


def test_a_mapping_that_names_a_missing_pose_changes_nothing(puppet, tmp_path):
    make_poses(puppet)
    (path := tmp_path / "m.json").write_text(
        '{"lipsync_mapping": 1, "shapes": {"A": ["mouth_A"], "D": ["Yawn"]}}'
    )
    assert_refused("Yawn", lipsync.load_mapping, filepath=str(path))


def test_a_hand_key_on_a_posed_bone_stays(puppet, cue_file):
    make_poses(puppet)
    speak(cue_file)
    puppet.pose.bones["Lips"].location.z = 0.07
    puppet.pose.bones["Lips"].keyframe_insert("location", index=2, frame=AH)
    puppet.lipsync.strength = 0.8
    assert_refused("hand-made", lipsync.bake_line)
    lipsync.bake_line(hand_keys="KEEP")
    assert shown(puppet, AH)[1] == pytest.approx(0.07)


def drive(struct, path, source, source_path, expression="x", index=-1):
    driver = struct.driver_add(path, index).driver
    variable = driver.variables.new()
    variable.name, driver.expression = "x", expression
    variable.targets[0].id_type, variable.targets[0].id = source.id_type, source
    variable.targets[0].data_path = source_path


@pytest.mark.parametrize("control", ["bone", "property", "chain"])
def test_a_driven_key_is_moved_through_its_control(avatar, cue_file, control):
    speak(cue_file)
    plain = play(range(60))
    lipsync.remove_all()
    avatar["open"] = avatar["between"] = 0.0
    avatar.update_tag()
    source, expression = {
        "bone": ('pose.bones["Spine"].location[0]', "x * -20"),
        "property": ('["open"]', "x"),
        "chain": ('["between"]', "x * 2"),
    }[control]
    if control == "chain":
        drive(avatar, '["between"]', avatar, '["open"]', "x / 2")
    drive(key("viseme_aa"), "value", avatar, source, expression)
    speak(cue_file)
    assert plain[:, VISEME_KEYS.index("viseme_aa")].max() > 0.5
    np.testing.assert_allclose(play(range(60)), plain, atol=0.04)
    assert len(bpy.data.objects[HEAD].data.shape_keys.animation_data.drivers) == 1


@pytest.mark.parametrize("upgraded", [False, True])
def test_a_rigify_face_speaks_with_lips_corners_and_jaw(scene, cue_file, upgraded):
    lipsync_addon.register()
    bpy.ops.preferences.addon_enable(module="rigify")
    try:
        bpy.ops.object.armature_human_metarig_add()
        metarig = bpy.context.object
        bpy.ops.object.mode_set(mode="EDIT")
        bones = metarig.data.edit_bones
        for limb in [bone for bone in bones if bone.name.startswith(("shoulder", "thigh", "breast", "pelv"))]:
            for bone in (*limb.children_recursive, limb):  # they only take time
                bones.remove(bone)
        bpy.ops.object.mode_set(mode="OBJECT")
        if upgraded:
            bpy.ops.pose.rigify_upgrade_face()
        bpy.ops.pose.rigify_generate()
    finally:
        bpy.ops.preferences.addon_disable(module="rigify")
    activate("rig")
    speak(cue_file)

    def mouth(frame):
        scene.frame_set(frame)
        bones = bpy.data.objects["rig"].pose.bones
        top, bottom = (bones[f"DEF-lip.{lip}.L"].head for lip in "TB")
        return top.z - bottom.z, 2 * bones["DEF-lip.T.L.001"].tail.x, bones["DEF-chin"].head.z

    rest, ah, shut, oo = (np.array(mouth(frame)) for frame in (REST, AH, CLOSURE, OO))
    width = rest[1]
    assert (ah - rest)[0] > 0.15 * width and (ah - rest)[2] < -0.1 * width
    assert shut[0] < rest[0] and oo[1] < 0.8 * width
