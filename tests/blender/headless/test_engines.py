import json
import struct

import numpy as np
import pytest

import lipsync_addon
from lipsync_addon import cli

bpy = pytest.importorskip("bpy")

FACE = ("Wolf3D_Head", "Wolf3D_Teeth", "Wolf3D_Beard")


def chunks(path):
    content = path.read_bytes()
    (length,) = struct.unpack_from("<I", content, 12)
    return json.loads(content[20 : 20 + length]), content[28 + length :]


def assert_same_face(shown, wanted, meshes=FACE, first=0):
    for mesh in meshes:
        assert max(map(max, wanted[mesh].values())) > 0.2
        for key, values in wanted[mesh].items():
            assert shown[mesh][key][first:][: len(values)] == pytest.approx(values, abs=1e-3), (mesh, key)


@pytest.mark.parametrize(("suffix", "fps"), [(".glb", 24), (".blend", 60), (".fbx", 30000 / 1001)])
def test_three_js_plays_what_blender_shows(suffix, fps, head_files, demo_line, baked, played, clients):
    avatar, rate = head_files[suffix], ("--fps", round(fps, 2))
    found = clients(baked(avatar, demo_line, "line.glb", *rate), fps)
    assert found["errors"] == []
    assert list(found["clips"])[-1] == "hello"
    assert_same_face(
        found["clips"]["hello"]["weights"], played(baked(avatar, demo_line, "line.blend", *rate))
    )
    assert any(np.ptp(clip["bones"]["Head"], axis=0).max() > 0.1 for clip in found["clips"].values())


@pytest.mark.parametrize("name", ["rpm-full", "rpm-no-mouthopen", "rpm-arkit-only"])
def test_real_avatars_get_no_new_error(name, shared, demo_line, baked, played, clients):
    avatar = shared / "avatars" / f"{name}.glb"
    found = clients(baked(avatar, demo_line, "line.glb"))
    assert found["errors"] == clients(avatar)["errors"]
    wanted = played(baked(avatar, demo_line, "line.blend"))
    assert_same_face(found["clips"]["hello"]["weights"], wanted, FACE[:2])


def test_all_that_a_glb_held_is_unchanged(head_files, demo_line, baked):
    before, before_bytes = chunks(head_files[".glb"])
    after, after_bytes = chunks(baked(head_files[".glb"], demo_line, "line.glb"))
    assert after_bytes.startswith(before_bytes)
    assert [clip["name"] for clip in after["animations"]] == ["Nod", "hello"]
    for part in before.keys() - {"buffers"}:
        assert (after[part][: len(before[part])] if isinstance(after[part], list) else after[part]) == before[
            part
        ]


def test_a_glb_that_has_a_face_clip_is_unchanged_too(tmp_path, head_files, demo_line, baked):
    (tmp_path / "ah.tsv").write_text("0\tD\n0.5\tX\n")
    first = baked(head_files[".glb"], tmp_path / "ah.tsv", "first.glb")
    (before, before_bytes), (after, after_bytes) = chunks(first), chunks(baked(first, demo_line, "both.glb"))
    assert after_bytes.startswith(before_bytes)
    assert after["nodes"] == before["nodes"]
    moved = {
        after["nodes"][channel["target"]["node"]]["name"] for channel in after["animations"][2]["channels"]
    }
    assert moved == set(FACE)


@pytest.mark.parametrize("mapping", ['"visemes": {"aa": ["viseme_aa"]}', '"jaw_bone": "Head"'])
def test_a_silent_line_is_a_valid_clip(mapping, tmp_path, head_files, baked, clients):
    (tmp_path / "hush.tsv").write_text("0\tX\n1\tX\n")
    (tmp_path / "rig.json").write_text(f'{{"lipsync_mapping": 1, {mapping}}}')
    found = clients(
        baked(head_files[".glb"], tmp_path / "hush.tsv", "hush.glb", "--mapping", tmp_path / "rig.json")
    )
    assert found["errors"] == []
    shown = found["clips"]["hush"]["weights"]["Wolf3D_Head"]
    assert len(shown["viseme_aa"]) == 25
    assert max(map(max, shown.values())) == 0


def test_a_name_that_is_not_utf8_still_names_its_take(tmp_path, head_files, baked):
    (line := tmp_path / "caf\udce9.tsv").write_text("0\tD\n0.2\tX\n")
    assert "caf\ufffd".encode() in baked(head_files[".blend"], line, "line.fbx").read_bytes()


def test_a_line_past_blenders_last_frame_is_refused(tmp_path, head_files, capfd):
    (line := tmp_path / "long.tsv").write_text("0\tX\n4400\tX\n")
    assert (
        cli.main(["bake", "--avatar", str(head_files[".blend"]), "--input", str(line), "--fps", "240"]) == 1
    )
    assert "limit of 1,048,574 frames" in capfd.readouterr().err


def test_one_file_has_a_clip_for_each_line_that_sets_the_whole_face(tmp_path, head_files, baked, clients):
    (tmp_path / "lines" / "act 2").mkdir(parents=True)
    for name, shape in (("ah", "D"), ("act 2/oo", "F"), ("hush", "X")):
        (tmp_path / "lines" / f"{name}.tsv").write_text(f"0\tX\n0.2\t{shape}\n1\tX\n")
    output = baked(head_files[".glb"], tmp_path / "lines", "all.glb", "--one-file")
    found = clients(output)
    assert found["errors"] == []
    assert list(found["clips"]) == ["Nod", "ah", "hush", "act 2/oo"]
    ah, oo = (found["clips"][name]["weights"]["Wolf3D_Head"] for name in ("ah", "act 2/oo"))
    assert min(max(ah["viseme_aa"]), max(oo["viseme_U"])) > 0.3
    assert max(*ah["viseme_U"], *oo["viseme_aa"]) < 0.1
    assert {values[-1] for face in (ah, oo) for values in face.values()} == {0}
    document, _ = chunks(output)
    for clip in document["animations"][1:]:
        assert {document["nodes"][c["target"]["node"]]["name"] for c in clip["channels"]} == set(FACE)


def test_the_merged_mesh_of_an_atlased_avatar_speaks(head, tmp_path, demo_line, baked, played, clients):
    for part in head.children:
        part.select_set(True)
    head.select_set(False)
    bpy.context.view_layer.objects.active = bpy.data.objects["Wolf3D_Head"]
    bpy.ops.object.join()
    bpy.context.object.name = "Wolf3D_Avatar"
    bpy.ops.export_scene.gltf(filepath=str(avatar := tmp_path / "merged.glb"))
    shown = clients(baked(avatar, demo_line, "line.glb"))["clips"]["hello"]["weights"]
    assert_same_face(shown, played(baked(avatar, demo_line, "line.blend")), ["Wolf3D_Avatar"])


def test_a_line_may_not_take_the_name_of_a_body_clip(tmp_path, head_files, capfd):
    (line := tmp_path / "Nod.tsv").write_text("0\tD\n1\tX\n")
    assert cli.main(["bake", "--avatar", str(head_files[".glb"]), "--input", str(line), "-f", "glb"]) == 1
    assert "already has a clip named Nod" in capfd.readouterr().err
    assert not line.with_suffix(".glb").exists()


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ"])
def test_a_jaw_bone_turns_as_in_blender(mode, head, tmp_path, demo_line, baked, clients):
    bpy.ops.object.mode_set(mode="EDIT")
    jaw = head.data.edit_bones.new("CC_Base_JawRoot")
    jaw.head, jaw.tail, jaw.roll, jaw.parent = (
        (0, 0, 1.62),
        (0, -0.08, 1.57),
        0.7,
        head.data.edit_bones["Head"],
    )
    bpy.ops.object.mode_set(mode="OBJECT")
    head.pose.bones["CC_Base_JawRoot"].rotation_mode = mode
    for mesh in (part for part in head.children if part.data.shape_keys):
        mesh.shape_key_clear()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "jaw.blend"))

    found = clients(baked(tmp_path / "jaw.blend", demo_line, "line.glb"))
    shown = np.reshape(found["clips"]["hello"]["bones"]["CC_Base_JawRoot"], (-1, 4, 4))
    chin = shown[:, 3, :3] + 0.1 * shown[:, 1, :3]
    bpy.ops.wm.open_mainfile(filepath=str(baked(tmp_path / "jaw.blend", demo_line, "line.blend")))
    wanted = []
    for frame in range(1, len(chin) + 1):
        bpy.context.scene.frame_set(frame)
        bone = bpy.data.objects["Armature"].pose.bones["CC_Base_JawRoot"]
        x, y, z = bone.head + 0.1 * bone.y_axis
        wanted.append((x, z, -y))
    assert found["errors"] == []
    assert np.ptp(chin[:, 1]) > 0.005
    assert chin == pytest.approx(np.array(wanted), abs=1e-4)


def test_blenders_own_export_of_a_bake_from_the_panel_works(head, tmp_path, demo_line, played, clients):
    lipsync_addon.register()
    lipsync_addon.write(lipsync_addon.analyze(demo_line), tmp_path / "line.json")
    bpy.ops.lipsync.import_file(filepath=str(tmp_path / "line.json"))
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "own.glb"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "own.blend"))
    found = clients(tmp_path / "own.glb")
    (clip,) = found["clips"].values()
    assert found["errors"] == []
    # Blender puts frame 1 a frame after second 0.
    assert_same_face(clip["weights"], played(tmp_path / "own.blend", 130), FACE[:2], first=1)


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_fbx_carries_the_same_animation(suffix, head_files, demo_line, baked, played):
    wanted = played(baked(head_files[suffix], demo_line, "line.blend", "--fps", 30))
    last_frame = bpy.context.scene.frame_end
    assert_same_face(
        played(baked(head_files[suffix], demo_line, "line.fbx", "--fps", 30), last_frame), wanted
    )
    assert bpy.context.scene.render.fps == 30
    assert all("hello" in action.name for action in bpy.data.actions)


def test_an_fbx_line_leaves_the_body_clip_in_place_for_the_next(tmp_path, head_files, baked, played):
    (tmp_path / "lines").mkdir()
    for name in "ab":
        (tmp_path / "lines" / f"{name}.tsv").write_text("0\tD\n1\tX\n")
    played(baked(head_files[".blend"], tmp_path / "lines", "out", "-f", "fbx") / "b.fbx", 13)
    neck = bpy.data.objects["Armature"].pose.bones["Neck"]
    assert neck.rotation_quaternion.angle == pytest.approx(2 * np.arctan2(0.14, 0.99), abs=1e-3)


def test_each_texture_of_a_glb_reaches_its_own_material_in_the_fbx(head, tmp_path, demo_line, baked, played):
    colours = {"Skin": [1, 0, 0, 1], "Hair": [0, 0, 1, 1]}
    for name, colour in colours.items():
        tree = bpy.data.materials[name].node_tree
        texture = tree.nodes.new("ShaderNodeTexImage")
        texture.image = bpy.data.images.new(name, 1, 1)
        texture.image.pixels = colour
        tree.links.new(texture.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    for part in head.children:
        part.data.uv_layers.new()
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "textured.glb"))
    played(baked(tmp_path / "textured.glb", demo_line, "line.fbx"), 1)
    for name, colour in colours.items():
        shader = bpy.data.materials[name].node_tree.nodes["Principled BSDF"]
        assert list(shader.inputs["Base Color"].links[0].from_node.image.pixels) == colour
