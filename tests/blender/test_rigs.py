"""Other rigs, jaw bones and the mapping editor, on the demo head with other names."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import lipsync_addon
from lipsync_addon import rigs
from lipsync_addon.blender import baking
from lipsync_addon.blender.animation import actions
from lipsync_addon.blender.headless.demo.demo_head import build_head
from tests.blender.stage import (
    HEAD,
    TEETH,
    activate,
    assert_refused,
    hand_key,
    key,
    lipsync,
    one,
    play,
    reopen,
    snapshot,
    speak,
    states,
    vertices,
)

VOWELS = ("aa", "I", "U", "E", "O")


def keep_only(names):
    """Leave the head with these keys alone, renamed from {old: new}."""
    for part in (bpy.data.objects[name] for name in (HEAD, TEETH, "EyeLeft", "EyeRight")):
        for block in part.data.shape_keys.key_blocks[1:]:
            if part.name == HEAD and block.name in names:
                block.name = names[block.name]
            else:
                part.shape_key_remove(block)


@pytest.mark.parametrize("names", ["あいうえお", [f"Face.M_F00_000_Fcl_MTH_{name}" for name in "AIUEO"]])
def test_five_vowel_rigs_keep_the_adxlip_rules(avatar, spoken, scene, names):
    keep_only({f"viseme_{vowel}": name for vowel, name in zip(VOWELS, names, strict=True)})
    baking.bake_track(scene, avatar, spoken)
    played = play(range(135), names=names)
    assert played.max() > 0.4
    assert (played > 1e-4).sum(axis=1).max() <= 2 and played.sum(axis=1).max() <= 1.0001


def test_one_key_is_enough(avatar, cue_file):
    keep_only({"mouthOpen": "jawOpen"})
    speak(cue_file)
    assert one("jawOpen", [13])[0] > 0.15 and one("jawOpen", [21])[0] == 0


@pytest.mark.parametrize("parent", [HEAD, ""])
def test_meshes_without_an_armature(avatar, cue_file, parent):
    other = build_head()
    for part in other.children:
        part.location.x = 1
    bpy.data.batch_remove([avatar, other])
    bpy.data.objects[TEETH].parent = bpy.data.objects.get(parent)
    bpy.context.view_layer.update()
    activate(TEETH)
    speak(cue_file)
    assert one("viseme_aa", [13])[0] > 0.3 and one("mouthOpen", [13], TEETH)[0] > 0.2
    assert one("viseme_aa", [13], f"{HEAD}.001")[0] == one("mouthOpen", [13], f"{TEETH}.001")[0] == 0


def add_jaw(armature, tail, roll):
    """A jaw bone that carries the chin. Returns the chin's vertices."""
    bpy.ops.object.mode_set(mode="EDIT")
    bone = armature.data.edit_bones.new("CC_Base_JawRoot")
    bone.head, bone.parent = (0, 0, 1.62), armature.data.edit_bones["Head"]
    bone.tail, bone.roll = np.add(bone.head, tail), roll
    bpy.ops.object.mode_set(mode="OBJECT")
    rest, face = vertices(1), bpy.data.objects[HEAD]
    chin = np.flatnonzero((rest[:, 2] < 1.6) & (rest[:, 1] < -0.04)).tolist()
    face.vertex_groups["Head"].remove(chin)
    face.vertex_groups.new(name="CC_Base_JawRoot").add(chin, 1, "REPLACE")
    return chin


@pytest.mark.parametrize(
    ("tail", "roll", "mode", "turn"),
    [
        ((0, -0.1, -0.03), 0, "QUATERNION", 0),
        ((0, 0, 0.1), 1.0, "YZX", 0),
        ((0.1, 0, 0), 2.0, "AXIS_ANGLE", 0),
        ((0, -0.1, 0), 0, "XYZ", math.pi / 2),
    ],
)
def test_a_jaw_bone_opens_downwards_whatever_its_axes(avatar, cue_file, tail, roll, mode, turn):
    keep_only({})
    chin = add_jaw(avatar, tail, roll)
    avatar.pose.bones["CC_Base_JawRoot"].rotation_mode = mode
    for data in (avatar.data, bpy.data.objects[HEAD].data):  # a character that was modelled facing sideways
        data.transform(Matrix.Rotation(turn, 4, "Z"), **{} if data == avatar.data else {"shape_keys": True})
    bpy.data.objects[HEAD].update_tag()
    rest, before = vertices(1), snapshot()
    speak(cue_file)
    moved = (vertices(13) - rest)[chin].mean(axis=0)
    assert moved[2] < -0.004 and abs(moved[1 if turn else 0]) < 1e-4
    for shut in (21, 70):
        np.testing.assert_allclose(vertices(shut), rest, atol=1e-5)
    bpy.context.scene.frame_set(13)
    lipsync.remove_all()
    np.testing.assert_allclose(vertices(13), rest, atol=1e-5)
    assert snapshot() == before


def test_a_jaw_bone_speaks_during_a_walk_cycle_that_keys_it(avatar, cue_file):
    keep_only({})
    add_jaw(avatar, (0, -0.1, 0), 0)
    spine, jaw = avatar.pose.bones["Spine"], avatar.pose.bones["CC_Base_JawRoot"]
    for frame, sway in ((1, 0), (12, 0.1), (24, 0)):
        spine.rotation_quaternion.z = sway
        for bone in (spine, jaw):
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    speak(cue_file)
    bpy.context.scene.frame_set(12)
    assert spine.rotation_quaternion.z == pytest.approx(0.1)
    assert jaw.rotation_quaternion.angle > 0.05


@pytest.mark.parametrize("mode", ["QUATERNION", "YZX", "AXIS_ANGLE"])
def test_hand_edits_to_a_jaw_bone_are_exported(avatar, cue_file, tmp_path, mode):
    keep_only({})
    add_jaw(avatar, (0, 0, 0.1), 1.0)
    avatar.pose.bones["CC_Base_JawRoot"].rotation_mode = mode
    speak(cue_file)
    for curve in actions.fcurves(avatar.animation_data):  # shut for the first ah, and wide for the oo
        shut, wide = curve.evaluate(70), curve.evaluate(13)
        for frame, value in (dict.fromkeys(range(3, 21), shut) | dict.fromkeys(range(23, 34), wide)).items():
            curve.keyframe_points.insert(frame, value)
    lipsync.export_file(filepath=str(tmp_path / "out.json"))
    cues = lipsync_addon.read(tmp_path / "out.json").cues
    shown = [next(cue.shape for cue in cues if second < cue.end) for second in (0.5, 0.82, 1.1, 1.42, 1.65)]
    assert shown == list("XADAD")


def test_a_jaw_bone_that_was_not_edited_leaves_edited_shape_keys_in_the_export(avatar, cue_file, tmp_path):
    add_jaw(avatar, (0, -0.1, 0), 0)
    avatar.lipsync.calibrated = False  # or it would leave the opening to the shape keys
    speak(cue_file)
    assert len(list(actions.fcurves(avatar.animation_data))) > 0
    hand_key("viseme_O", {3: 0, 4: 0.8, 5: 0.8, 6: 0})
    lipsync.export_file(filepath=str(tmp_path / "out.json"))
    assert "".join(cue.shape for cue in lipsync_addon.read(tmp_path / "out.json").cues) == "XEDAFADX"


def test_a_jaw_bone_without_weights_is_reported(avatar, cue_file, capsys):
    keep_only({})
    add_jaw(avatar, (0, -0.1, 0), 0)
    speak(cue_file)
    said = capsys.readouterr().out
    assert "only its jaw moves" in said and "moves no vertex" not in said
    groups = bpy.data.objects[HEAD].vertex_groups
    groups.remove(groups["CC_Base_JawRoot"])
    bpy.data.objects[HEAD].data.update_tag()
    speak(cue_file)
    np.testing.assert_array_equal(vertices(13), vertices(70))
    assert "CC_Base_JawRoot moves no vertex" in capsys.readouterr().out


def test_a_jaw_bone_that_cannot_turn_is_refused(avatar, cue_file):
    keep_only({})
    add_jaw(avatar, (0, -0.1, 0), 0)
    avatar.data.pose_position = "REST"
    assert_refused("rest position", lipsync.import_file, filepath=str(cue_file))
    avatar.data.pose_position = "POSE"
    avatar.pose.bones["CC_Base_JawRoot"].constraints.new("COPY_ROTATION").target = avatar
    assert_refused("a constraint turns CC_Base_JawRoot", lipsync.import_file, filepath=str(cue_file))


def test_the_editor_gives_a_viseme_any_keys_with_weights(avatar, cue_file, tmp_path):
    speak(cue_file)
    full = one("viseme_aa", [13])[0]
    lipsync.edit_mapping()
    assert states() == ["CURRENT"]
    rows = avatar.lipsync.rows
    avatar.lipsync.row_index = next(index for index, row in enumerate(rows) if row.key == "viseme_aa")
    lipsync.add_mapping_row()
    rows[avatar.lipsync.row_index].key, rows[avatar.lipsync.row_index].weight = "mouthOpen", 0.5
    avatar.lipsync.row_index -= 1
    lipsync.remove_mapping_row()
    assert states() == ["SETTINGS"]
    reopen(tmp_path / "scene.blend")
    lipsync.bake_all()
    assert one("mouthOpen", [13])[0] == pytest.approx(full / 2, abs=0.045)
    assert not one("viseme_aa", range(60)).any()

    lipsync.save_mapping(filepath=str(tmp_path / "mapping.json"))
    assert rigs.read_mapping(tmp_path / "mapping.json").visemes["aa"] == (("mouthOpen", 0.5),)
    lipsync.reset_mapping()
    lipsync.bake_all()
    assert not one("mouthOpen", range(60)).any()
    lipsync.load_mapping(filepath=str(tmp_path / "mapping.json"))
    lipsync.bake_all()
    assert one("mouthOpen", [13])[0] > 0.1


def test_a_mapping_of_rhubarb_shapes_for_unnamed_keys(avatar, cue_file, capsys):
    keep_only({"viseme_aa": "Key 1", "viseme_U": "Key 2"})
    lipsync.edit_mapping()
    avatar.lipsync.rows.clear()
    for target, name in (("shape D", "Key 1"), ("shape F", "Key 2"), ("shape G", "typo")):
        lipsync.add_mapping_row()
        row = avatar.lipsync.rows[avatar.lipsync.row_index]
        row.target, row.key = target, name
    speak(cue_file)
    assert "names typo" in capsys.readouterr().out
    np.testing.assert_allclose(play([13, 28], names=["Key 1", "Key 2"]), np.eye(2), atol=0.05)
    key("Key 1").name, key("Key 2").name = "one", "two"
    assert_refused("none of the mapping's controls", lipsync.bake_all)
