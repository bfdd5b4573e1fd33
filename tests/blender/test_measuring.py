"""Mouths are measured on their mesh, whatever their names. The faces are the demo head and a mask."""

import bpy
import numpy as np
import pytest
from mathutils import Vector

import lipsync_addon
from lipsync_addon.blender import avatars
from lipsync_addon.blender.animation import actions
from lipsync_addon.blender.baking import bake_track
from lipsync_addon.blender.storage import settings
from lipsync_addon.blender.targets.measuring import meshes
from lipsync_addon.blender.ui import rig_panel
from scripts.benchmarks import measuring as mask
from tests.blender.stage import (
    HEAD,
    assert_refused,
    curve,
    fcurves,
    hand_key,
    key,
    lipsync,
    one,
    shape_keys,
    speak,
    states,
    vertices,
)
from tests.blender.test_poses import drive
from tests.blender.test_rigs import add_jaw, keep_only

AH, CLOSURE, OO, REST = 13, 21, 28, 70  # frames of `cue_file`


def rig():
    return settings.rig(avatars.find(bpy.context.view_layer.objects.active))


def panel():
    return rig_panel._survey(rig().avatar)


def number_the_keys():
    """As Blender names those of a glTF file that has no names. Returns the head's new name for each."""
    names = {}
    for keys in bpy.data.shape_keys:
        for number, block in enumerate(keys.key_blocks[1:]):
            names.setdefault(block.name, f"target_{number}")
            block.name = f"target_{number}"
    return names


class Mask:
    """A face with a slit for a mouth, whose lips are read on the evaluated mesh, in millimetres."""

    def __init__(self, controls, sealed=False, vertex_count=6400):
        lipsync_addon.register()
        self.face, self.points = mask.build_mask(vertex_count, sealed)
        if controls == "bones":
            mask.add_bones(self.face, self.points, 14)
        else:
            mask.add_shape_keys(self.face, self.points, 20, named=controls == "visemes")
        self.armature, self.keys = self.face.parent, meshes.key_blocks(self.face)
        places = ((0, 0.001), (0, -0.001), (0.023, 0.002), (-0.023, 0.002))
        self.spots = [np.hypot(*(self.points[:, ::2] - place).T).argmin() for place in places]

    def lips(self, frame):
        """Their gap and their width, beyond those of the mask as it was built."""
        upper, lower, left, right = 1000 * (vertices(frame, "Face") - self.points)[self.spots]
        return upper[2] - lower[2], left[0] - right[0]

    def assert_speaks(self, rounds=True):
        assert 6 < self.lips(AH)[0] < 26
        assert -4 < self.lips(CLOSURE)[0] < 1.5
        assert not rounds or self.lips(OO)[1] < self.lips(AH)[1] - 2

    def model_open(self, millimetres):
        drop = mask.jaw_share(self.points)[:, None] * np.float32((0, 0, -millimetres / 1000))
        for block in self.keys or ():
            block.points.foreach_set("co", (meshes.points(block) + drop).astype(np.float32).ravel())
        self.face.data.vertices.foreach_set("co", (self.points + drop).astype(np.float32).ravel())
        self.face.data.update()

    def keep_only(self, *names):
        for block in [block for block in self.keys[1:] if block.name not in names]:
            self.face.shape_key_remove(block)

    def keep_only_the_jaw(self):
        groups = self.face.vertex_groups
        for group in [group for group in groups if group.name not in ("Head", "Bone.000")]:
            groups.remove(group)
        for index, share in enumerate(mask.jaw_share(self.points).tolist()):
            groups["Bone.000"].add([index], share, "REPLACE")
            groups["Head"].add([index], 1 - share, "REPLACE")


@pytest.mark.parametrize(("controls", "found"), [("keys", "Measured shape keys"), ("bones", "Face bones")])
def test_controls_whose_names_say_nothing_part_meet_and_round(scene, cue_file, capsys, controls, found):
    face = Mask(controls)
    speak(cue_file)
    face.assert_speaks()
    said = capsys.readouterr().out
    assert found in said and "Warning" not in said
    assert any(note.startswith("Mouth guessed by measuring") for note in panel().notes)


def test_a_dense_face_of_bones_speaks_from_a_sample_of_its_stepped_weights(scene, cue_file, monkeypatch):
    face, read, weights = Mask("bones", vertex_count=250_000), [], meshes.weights

    def counted(mesh, chosen=None):
        read.append(len(face.points if chosen is None else chosen))
        return weights(mesh, chosen)

    monkeypatch.setattr(meshes, "weights", counted)
    speak(cue_file)
    assert rig().mapping.rig == "Face bones" and rig().measured.lips.width == pytest.approx(0.055, abs=0.01)
    assert 0 < sum(read) < len(face.points) / 5


def test_numbered_shape_keys_speak_and_the_editor_changes_the_guess(avatar, cue_file):
    names = number_the_keys()
    speak(cue_file)
    wide, rounded = (vertices(frame) - vertices(REST) for frame in (AH, OO))
    assert wide[:, 2].min() < -0.008 and np.abs(rounded[:, 0]).max() > np.abs(wide[:, 0]).max() + 0.002
    lipsync.edit_mapping()
    assert states() == ["CURRENT"]
    for row in (row for row in avatar.lipsync.rows if row.target == "viseme aa"):
        row.key, row.weight = names["mouthSmile"], 1
    lipsync.bake_all()
    assert one(names["mouthSmile"], [AH])[0] > 0.5


@pytest.mark.parametrize("kind", ["properties", "poses"])
def test_properties_and_poses_of_any_name_are_tried(scene, cue_file, kind):
    face = Mask("bones")
    bpy.ops.object.mode_set(mode="EDIT")
    face.armature.data.edit_bones["Bone.000"].head = (0, 0.005, -0.02)  # a chin that slides, and has no hinge
    bpy.ops.object.mode_set(mode="OBJECT")
    shifts = {"p1": {"Bone.000": (0, 0, -0.02)}, "p2": {"Bone": (-0.007, 0, 0), "Bone.004": (0.007, 0, 0)}}
    for name, own in shifts.items():
        bones = {face.armature.pose.bones[bone]: Vector(shift) for bone, shift in own.items()}
        values = {
            (b, i): x
            for b, shift in bones.items()
            for i, x in enumerate(shift @ b.bone.matrix_local.to_3x3())
        }
        if kind == "poses":
            actions.new_pose(name, {(bone.path_from_id("location"), i): x for (bone, i), x in values.items()})
            continue
        face.armature[name] = 0.0
        for (bone, index), value in values.items():
            drive(bone, "location", face.armature, f'["{name}"]', f"x * {value:f}", index)
    speak(cue_file)
    face.assert_speaks()
    assert panel().name.startswith("Measured controls") and states() == ["CURRENT"]


def test_names_that_measuring_proves_wrong_give_way(scene, cue_file):
    face = Mask("visemes")
    shut, wide = face.keys["viseme_PP"], face.keys["viseme_aa"]
    shut.name, wide.name, shut.name = "spare", "viseme_PP", "viseme_aa"
    speak(cue_file)
    face.assert_speaks()


def test_another_meshs_key_1_is_left_alone_and_teeth_follow_by_their_own(scene, cue_file):
    face = Mask("keys")
    for name, place in (("Pouch", (0, 0, -0.6)), ("Lower", (0, 0.012, -0.008))):
        bpy.ops.mesh.primitive_cube_add(size=0.01, location=place)
        part = bpy.context.object
        part.name, part.parent = name, face.face
        for number in range(13):
            block = part.shape_key_add(name=f"Key {number}", from_mix=False)
            block.value, way = 0, (0, 0, -0.01) if number == 3 else (0.01, 0, 0) if number else (0, 0, 0)
            block.points.foreach_set("co", (meshes.points(block) + way).astype(np.float32).ravel())
    speak(cue_file)
    face.assert_speaks()
    assert not shape_keys("Pouch").animation_data
    moved = vertices(AH, "Lower") - vertices(REST, "Lower")
    assert moved[:, 2].max() < -0.004 and not moved[:, 0].any()


@pytest.mark.parametrize("name", ["Bone.000", "jaw_lower", "Jaw_M", "c_jawbone.x", "Chin", "Kiefer"])
def test_a_jaw_under_any_name_speaks_and_no_number_on_a_lip_bone_beats_it(scene, cue_file, name):
    face = Mask("bones")
    face.keep_only_the_jaw()
    bones = face.armature.pose.bones
    bones["Bone.000"].name, bones["Bone.001"].name, bones["Bone.002"].name = name, "LipLower", "jaw_upper"
    bones["LipLower"]["MaxHandle"] = 57
    speak(cue_file)
    assert rig().mapping.jaw_bone == name
    face.assert_speaks(rounds=False)


@pytest.mark.parametrize("name", ["Open mouth", "open_mouth", "jawDrop", "MouthOpen_h", "Key 1"])
def test_one_shape_key_of_any_name_opens_the_mouth(scene, cue_file, name):
    face = Mask("visemes")
    face.keep_only("viseme_aa")
    face.keys["viseme_aa"].name = name
    speak(cue_file)
    face.assert_speaks(rounds=False)


@pytest.mark.parametrize("shut_by", ["mouthClose", "Key 2", "a negative value", "a bone"])
def test_a_mouth_that_is_modelled_open_shuts_for_p_b_and_m(scene, cue_file, capsys, shut_by):
    face = Mask("bones" if shut_by == "a bone" else "visemes")
    face.model_open(7)
    if shut_by == "a bone":
        face.keep_only_the_jaw()
    else:
        face.keep_only("viseme_aa")
        face.keys["viseme_aa"].name = "mouthOpen"
        if shut_by == "a negative value":
            face.keys["mouthOpen"].slider_min = -1
        else:
            block = face.face.shape_key_add(name=shut_by, from_mix=False)
            block.value = 0
            block.points.foreach_set(
                "co",
                (face.points + np.float32((0, 0, 1)) * 0.003 * mask.jaw_share(face.points)[:, None])
                .astype(np.float32)
                .ravel(),
            )
    speak(cue_file)
    assert face.lips(CLOSURE)[0] < 1.5 and face.lips(AH)[0] > 12
    assert "nothing shuts it" not in capsys.readouterr().out


def test_a_bake_says_when_nothing_shuts_the_lips(scene, cue_file, capsys):
    face = Mask("visemes")
    face.keep_only("viseme_aa")
    face.model_open(7)
    speak(cue_file)
    assert "modelled open, and nothing shuts it" in capsys.readouterr().out


def test_a_bake_says_when_the_lips_are_joined(scene, cue_file, capsys):
    Mask("visemes", sealed=True)
    speak(cue_file)
    assert "are joined, so the skin only stretches" in capsys.readouterr().out


def test_a_bake_says_when_the_lips_do_not_part(scene, cue_file, capsys):
    face = Mask("visemes")
    for block in face.keys[1:]:
        block.points.foreach_set("co", (face.points + np.float32((0, -0.004, 0))).ravel())
    speak(cue_file)
    assert "do not part as it speaks" in capsys.readouterr().out


def test_a_jaw_with_an_empty_vertex_group_is_reported(avatar, cue_file, capsys):
    keep_only({})
    chin = add_jaw(avatar, (0, -0.1, 0), 0)
    bpy.data.objects[HEAD].vertex_groups["CC_Base_JawRoot"].remove(chin)
    speak(cue_file)
    assert "CC_Base_JawRoot moves no vertex" in capsys.readouterr().out


def test_a_character_with_no_mouth_is_offered_make_mouth(avatar, cue_file):
    keep_only({})
    assert_refused("Press Make Mouth", lipsync.import_file, filepath=str(cue_file))
    bpy.ops.mesh.primitive_monkey_add()
    assert_refused("Press Make Mouth", lipsync.import_file, filepath=str(cue_file))


def test_a_posed_lip_bone_does_not_keep_the_lips_apart(scene, cue_file):
    face = Mask("bones")
    face.keep_only_the_jaw()
    lip = face.armature.pose.bones["Bone.002"]  # the middle of the upper lip
    near = np.flatnonzero((mask.bump(face.points, 0, 0, 0.012) > 0) & (face.points[:, 2] > 0))
    face.face.vertex_groups.new(name=lip.name).add(near.tolist(), 1, "REPLACE")
    lip.location = lip.bone.matrix_local.to_3x3().inverted() @ Vector((0, 0, 0.008))
    speak(cue_file)
    assert face.lips(REST)[0] > 3 and face.lips(CLOSURE)[0] < 1.5


@pytest.mark.parametrize("is_driven", [True, False])
def test_a_jaw_bone_adds_nothing_to_shape_keys_that_open_the_mouth(avatar, cue_file, capsys, is_driven):
    add_jaw(avatar, (0, -0.1, 0), 0)
    jaw = avatar.pose.bones["CC_Base_JawRoot"]
    if is_driven:  # as Character Creator's own add-on sets it up
        jaw.rotation_mode = "XYZ"
        drive(jaw, "rotation_euler", shape_keys(), 'key_blocks["viseme_aa"].value', "x / -40", 0)
    speak(cue_file)
    assert one("viseme_aa", [AH])[0] > 0.4 and not list(fcurves(avatar))
    assert "Warning" not in capsys.readouterr().out


def test_drivers_that_a_script_has_just_made_are_followed(avatar, cue_file):
    for block in (block for block in shape_keys().key_blocks if block.name.startswith("viseme_")):
        avatar[f"{block.name[7:]}_c"] = 0.0
        drive(block, "value", avatar, f'["{block.name[7:]}_c"]')
    speak(cue_file)
    assert one("viseme_aa", [AH])[0] > 0.4 and not curve("viseme_aa")


def test_one_jaw_keyframe_after_a_line_leaves_the_lines_jaw(avatar, spoken, scene):
    key("mouthOpen").name = "jawOpen"
    avatar.lipsync.strength = 1.8
    bake_track(scene, avatar, spoken)
    before = one("jawOpen", range(130))
    hand_key("jawOpen", {240: 0.5})
    lipsync.bake_line(hand_keys="KEEP")
    assert before.max() > 0.1 and one("jawOpen", [240])[0] == pytest.approx(0.5)
    np.testing.assert_allclose(one("jawOpen", range(130)), before, atol=0.03)


def test_measuring_leaves_the_file_as_it_was(scene):
    face = Mask("bones")
    face.armature.pose.bones["Head"].rotation_quaternion = (0.9, 0.2, 0.1, 0)
    scene.frame_set(17)

    def state():
        data = [
            each.keys() for each in (bpy.data.objects, bpy.data.meshes, bpy.data.scenes, bpy.data.armatures)
        ]
        poses = [bone.matrix_basis.copy() for bone in face.armature.pose.bones]
        return data, poses, scene.frame_current, bpy.context.object, vertices(17, "Face").tolist()

    before = state()
    assert rig().measured.widest_gap > 10
    assert state() == before


def test_a_second_bake_measures_nothing_until_the_mesh_is_sculpted(scene, cue_file, monkeypatch):
    from lipsync_addon.blender.targets.measuring import body

    face, searches, find_lips = Mask("visemes"), [], body.find_lips
    monkeypatch.setattr(body, "find_lips", lambda *given: searches.append(1) or find_lips(*given))
    speak(cue_file)
    first, opened = len(searches), face.lips(AH)[0]
    face.keys["Key 18"].value = 0.5
    lipsync.bake_line()
    assert len(searches) == first > 0
    for block in face.keys[1:15]:
        block.points.foreach_set("co", (2 * meshes.points(block) - face.points).ravel())
    face.face.data.update()
    lipsync.bake_line()
    assert face.lips(AH)[0] == pytest.approx(opened, rel=0.15)
