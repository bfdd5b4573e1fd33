"""The head, the eyes and the moods of a rig that is measured on its mesh."""

import json
import math

import bpy
import numpy as np
import pytest
from mathutils import Vector

from lipsync_addon.blender.clips.performing import Performer
from lipsync_addon.blender.storage import face_properties
from lipsync_addon.blender.targets.measuring import meshes
from tests.blender.stage import (
    HEAD,
    activate,
    key,
    lipsync,
    one,
    reopen,
    speak,
    vertices,
)
from tests.blender.test_measuring import AH, CLOSURE, Mask, panel, rig


def loosen_the_face(armature, skull):
    """As Rigify's exports have it: no face bone hangs from the skull, and the head's name is on a control."""
    armature.data.bones["Head"].name, armature.data.bones["Bone.000"].name = "Top", "Jaw"
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    for name, parent, height in (("A", "", -0.6), ("B", "A", -0.14), ("C", "A", -0.6), (skull, "A", -0.05)):
        bone = bones.new(name)
        bone.head, bone.tail, bone.parent = (0, 0.09, height), (0, 0.09, height + 0.05), bones.get(parent)
    for bone in bones["Top"].children:
        bone.parent = bones["C"]
    bones["Top"].parent = bones["B"]
    bpy.ops.object.mode_set(mode="OBJECT")


@pytest.mark.parametrize("control", ["head", "D"])
def test_a_head_turns_whole_with_face_bones_that_do_not_hang_from_it(scene, cue_file, control):
    face = Mask("bones")
    loosen_the_face(face.armature, control)
    root = face.armature.pose.bones["A"]  # a body clip carries all, and must not be added twice
    root.rotation_mode, root.rotation_euler, root.location = "XYZ", (0, 0.3, 0), (0.4, 0, 0)
    own, before = face.armature.lipsync, vertices(AH, "Face")
    speak(cue_file)
    spoken = vertices(AH, "Face")
    bpy.ops.object.empty_add(location=(2, -1.5, 1))
    own.face, own.look_at, own.look_object, own.mood_strength = True, "object", bpy.context.object, 0
    activate(face.armature.name)
    lipsync.bake_all()
    turned = vertices(AH, "Face")
    places = np.column_stack([spoken, np.ones(len(spoken))])
    rigidly = places @ np.linalg.lstsq(places, turned, rcond=None)[0]
    assert np.abs(turned - spoken).max() > 0.02 and np.abs(turned - rigidly).max() < 0.0005

    performer = Performer(rig())
    clip = performer.clip("idle", performer.loop(face_properties.of_avatar(rig().avatar), listening=False))
    assert {"Top", "B", "Jaw"} <= {bone.name for bone in clip.bones}
    lipsync.remove_all()
    assert not any(bone.constraints for bone in face.armature.pose.bones)
    np.testing.assert_allclose(vertices(AH, "Face"), before, atol=1e-5)


@pytest.mark.parametrize(("mood", "way"), [("happy", 1), ("sad", -1)])
def test_a_face_of_bones_smiles_and_frowns_while_it_speaks(scene, cue_file, mood, way):
    face = Mask("bones")
    own = face.armature.lipsync
    own.face, own.use_head, own.mood = True, False, mood
    speak(cue_file)
    face.assert_speaks()
    upper, _, left, right = 1000 * (vertices(CLOSURE, "Face") - face.points)[face.spots, 2]
    assert min(way * (left - upper), way * (right - upper)) > 1.5
    lipsync.remove_all()
    assert list(face.armature.children) == [face.face]


def add_eye_bones(armature, depth):
    bpy.ops.object.mode_set(mode="EDIT")
    for side in ("Left", "Right"):
        ball, bone = bpy.data.objects[f"Eye{side}"], armature.data.edit_bones.new(f"{side}Eye")
        bone.head = meshes.basis(ball).mean(axis=0) + np.array((0, depth, 0))
        bone.tail, bone.parent = bone.head + Vector((0, -0.02, 0)), armature.data.edit_bones["Head"]
        ball.vertex_groups["Head"].name = bone.name
    bpy.ops.object.mode_set(mode="OBJECT")


def test_eyes_that_turn_about_a_deep_pivot_turn_less_and_the_head_more(avatar, cue_file, scene):
    add_eye_bones(avatar, depth=0.07)
    bpy.ops.object.empty_add(location=(1, -1.5, 1.65))
    own = avatar.lipsync
    own.face, own.look_at, own.look_object = True, "object", bpy.context.object
    activate(avatar.name)
    speak(cue_file)
    turned = []
    for frame in range(10, 48, 3):
        scene.frame_set(frame)
        head, eye = (avatar.pose.bones[name] for name in ("Head", "LeftEye"))
        head, eye = (
            (bone.matrix @ bone.bone.matrix_local.inverted()).to_quaternion() for bone in (head, eye)
        )
        turned.append((math.degrees(head.angle), math.degrees(head.rotation_difference(eye).angle)))
    heads, eyes = np.transpose(turned)
    assert eyes.max() < 11 and np.median(heads) > 24


def test_the_editor_chooses_what_blinks(avatar, cue_file, scene, tmp_path):
    avatar.lipsync.face, scene.frame_end = True, 200
    key("eyesClosed").name = "Heavy"
    lipsync.edit_mapping()
    key("Heavy").value = 0.8
    activate(HEAD)
    lipsync.take_shape(target="face eyeBlinkLeft")
    lipsync.take_shape(target="face eyeBlinkRight")
    key("Heavy").value = 0
    assert panel().expressions["face eyeBlinkLeft"] == "Heavy"
    lipsync.save_mapping(filepath=str(tmp_path / "mapping.json"))
    assert json.loads((tmp_path / "mapping.json").read_text())["face"]["eyeBlinkLeft"] == {"Heavy": 0.8}
    lipsync.reset_mapping()
    lipsync.load_mapping(filepath=str(tmp_path / "mapping.json"))
    reopen(tmp_path / "scene.blend")
    speak(cue_file)
    assert one("Heavy", range(200)).max() == pytest.approx(0.8, abs=0.05)
