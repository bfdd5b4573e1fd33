"""Make Mouth and Remove Mouth, on heads that the tests build and on real ones."""

import json
import math

import bpy

# isort: split
import bmesh  # which exists once bpy is imported
import numpy as np
import pytest
from mathutils import Euler, Matrix, Vector

import lipsync_addon
from lipsync_addon import cli
from tests.blender import bare_heads as heads
from tests.blender.bare_heads import BALL_CORNERS, BALL_MOUTH, DEMO_MOUTH, MADE_KEYS, everything, ray, shown
from tests.blender.stage import HEAD, TEETH, THINNED, activate, lipsync, play, reopen

KINDS = ("SHAPES", "DRAWN")


@pytest.fixture
def potato(scene):
    lipsync_addon.register()
    return heads.ball()


@pytest.fixture
def bare(avatar):
    """The demo head without its shape keys. Its lips are parted, and it has teeth and a tongue."""
    heads.strip_shape_keys()
    return avatar


def speaking_mesh():
    return bpy.data.objects.get("Mouth") or bpy.data.objects.get(HEAD) or bpy.data.objects["Sphere"]


def assert_refused(words, operator=None, **options):
    before = everything()
    with pytest.raises(RuntimeError, match=words) as refusal:
        (operator or lipsync.make_mouth)(**options)
    assert "Traceback" not in str(refusal.value)
    assert everything() == before


# Lips that part


def test_parted_lips_are_found_and_only_get_shape_keys(bare):
    before = everything()
    lipsync.make_mouth()
    heads.assert_speaks(DEMO_MOUTH)
    assert bpy.data.objects[HEAD].data.shape_keys.key_blocks.keys() == ["Basis", *MADE_KEYS]
    after = everything()
    for name in (HEAD, TEETH):
        after[name] |= {"keys": None, "properties": []}
    assert after == before


def test_lower_teeth_and_tongue_follow_the_jaw_and_upper_teeth_stay(bare):
    lipsync.make_mouth()
    teeth, face = bpy.data.objects[TEETH], bpy.data.objects[HEAD]
    upper, lower = np.split((shown(teeth) - shown(teeth, viseme_aa=1))[:, 2], 2)
    assert not upper.any() and lower.min() > 0.005
    slot = face.material_slots.find("Tongue")
    tongue = [index for each in face.data.polygons if each.material_index == slot for index in each.vertices]
    assert (shown(face) - shown(face, mouthOpen=1))[tongue, 2].min() > 0.005
    assert shown(face, viseme_TH=1)[tongue, 1].min() < shown(face)[tongue, 1].min() - 0.005


def test_separate_teeth_are_baked_exactly_as_the_face_is(bare, cue_file):
    lipsync.make_mouth()
    lipsync.import_file(filepath=str(cue_file))
    face, teeth = (play(range(1, 49), mesh, MADE_KEYS) for mesh in (HEAD, TEETH))
    assert face.max() > 0.8 and teeth == pytest.approx(face, abs=THINNED)


def test_a_smile_lifts_the_corners_and_a_frown_lowers_them(bare):
    lipsync.make_mouth()
    face = bpy.data.objects[HEAD]
    rest = shown(face)
    for side in (1, -1):
        corner = np.linalg.norm(rest - (side * 0.029, -0.083, 1.615), axis=1).argmin()
        assert shown(face, mouthSmile=1)[corner, 2] > rest[corner, 2] + 0.003
        assert shown(face, mouthFrown=1)[corner, 2] < rest[corner, 2] - 0.003


@pytest.mark.parametrize("is_loose", [False, True])
def test_a_beard_follows_the_chin_whatever_it_is_called(bare, is_loose):
    beard = heads.ball(radius=0.02, location=(0, -0.072, 1.572))
    beard.name = "Fuzz"
    if is_loose:
        bpy.data.objects[HEAD].modifiers.clear()
        for name in (HEAD, TEETH):
            bpy.data.objects[name].parent = None
    else:
        beard.parent = bare
    before = everything()
    activate(HEAD)
    lipsync.make_mouth()
    assert (shown(beard) - shown(beard, mouthOpen=1))[:, 2].min() > 0.008
    assert not bpy.data.objects["Wolf3D_Hair"].data.shape_keys
    heads.show()
    lipsync.remove_mouth()
    assert everything() == before


@pytest.mark.parametrize(
    ("turn", "scale", "is_applied"),
    [((0, 0, 180), 100, True), ((90, 0, 40), 0.01, False), ((0, 0, 35), 1, True), ((0, 0, 0), -2, False)],
)
def test_the_mouth_is_found_however_the_character_stands(bare, turn, scale, is_applied):
    sizes = (scale, abs(scale), abs(scale))
    placed = bare.matrix_world = Matrix.LocRotScale((3, -2, 1), Euler(np.radians(turn)), sizes)
    if is_applied:
        bpy.ops.object.select_all(action="SELECT")
        bpy.ops.object.transform_apply()
    bpy.context.view_layer.update()
    lipsync.make_mouth()
    bare.matrix_world = placed.inverted() if is_applied else Matrix()
    heads.assert_speaks(DEMO_MOUTH)


@pytest.mark.parametrize("has_corners", [False, True])
def test_a_posed_head_gets_the_mouth_of_its_rest_pose(bare, has_corners):
    bone = bare.pose.bones["Head"]
    bone.rotation_quaternion = Euler((0.3, 0.9, 0.2)).to_quaternion()
    bpy.context.view_layer.update()
    posed = bone.matrix @ bone.bone.matrix_local.inverted()
    corners = {name: posed @ Vector((x, -0.083, 1.615)) for name, x in (("left", 0.028), ("right", -0.028))}
    lipsync.make_mouth(**corners if has_corners else {})
    assert bare.data.pose_position == "POSE"
    bone.rotation_quaternion.identity()
    heads.assert_speaks(DEMO_MOUTH)


# Sealed lips


@pytest.mark.parametrize("segments", [8, 32, 160])
def test_a_sealed_surface_is_cut_and_gets_teeth_and_a_tongue(scene, segments):
    lipsync_addon.register()
    potato = heads.ball(segments=segments, ring_count=segments // 2 + 2)
    lipsync.make_mouth(**BALL_CORNERS)
    heads.assert_speaks(BALL_MOUTH)
    heads.show(viseme_aa=1)
    seen = {ray((0.03, -9, z))[2] for z in np.arange(-0.65, -0.2, 0.005)}
    assert {"Mouth Teeth", "Mouth Tongue", "Mouth Inside"} <= seen
    mesh = bmesh.new()
    mesh.from_mesh(potato.data)
    assert all(edge.is_manifold for edge in mesh.edges)


@pytest.mark.parametrize("half_width", [0.35, 0.7])
def test_nothing_of_the_inside_comes_through_the_skin(potato, half_width):
    y = -math.sqrt(1 - 0.32**2 - half_width**2)
    lipsync.make_mouth(left=(half_width, y, -0.32), right=(-half_width, y, -0.32))
    around = [Vector(point) for point in np.random.default_rng(1).normal(size=(1500, 3))]
    around = [each.normalized() for each in around if abs(each.normalized().z + 0.45) > 0.4 or each.y > 0]
    for key in ("viseme_sil", "viseme_PP", "viseme_aa", "viseme_U", "viseme_I", "mouthSmile"):
        heads.show(**{key: 1})
        assert not any(ray(each * 5, -each)[2] for each in around), key


def test_uvs_weights_materials_modifiers_and_shape_keys_survive_a_cut(potato):
    potato.data.materials.append(bpy.data.materials.new("Peel"))
    armature = heads.skin_to_a_bone(potato)
    uvs = potato.data.uv_layers.new(name="Front")
    for corner in potato.data.loops:
        uvs.uv[corner.index].vector = potato.data.vertices[corner.vertex_index].co.xz
    height = potato.vertex_groups.new(name="Height")
    for vertex in potato.data.vertices:
        height.add([vertex.index], (vertex.co.z + 1) / 2, "REPLACE")
    potato.shape_key_add(name="Basis")
    tall = potato.shape_key_add(name="Tall")
    tall.data.foreach_set("co", (heads.coordinates(tall.data) * (1, 1, 2)).ravel())
    tall.value = 0
    tall.driver_add("value").driver.expression = "0"
    lipsync.make_mouth(**BALL_CORNERS)

    mesh = potato.data
    points = heads.coordinates(mesh.vertices)
    outer = np.linalg.norm(points, axis=1) > 0.985
    assert outer.sum() > 600
    assert all(
        (mesh.uv_layers["Front"].uv[each.index].vector - mesh.vertices[each.vertex_index].co.xz).length
        < 0.005
        for each in mesh.loops
        if outer[each.vertex_index]
    )
    weights = np.array(
        [[group.weight(vertex.index) for group in potato.vertex_groups] for vertex in mesh.vertices]
    )
    assert weights[:, 0] == pytest.approx(1)
    assert weights[outer, 1] == pytest.approx((points[outer, 2] + 1) / 2, abs=0.005)
    tall = heads.coordinates(mesh.shape_keys.key_blocks["Tall"].data)
    assert tall[outer] == pytest.approx(points[outer] * (1, 1, 2), abs=0.005)
    assert len(mesh.shape_keys.animation_data.drivers) == 1
    assert potato.modifiers["Armature"].object == armature and ray((0, -9, 0.1))[2] == "Peel"


def test_a_mirrored_and_subdivided_cage_keeps_its_shape(scene):
    lipsync_addon.register()
    bpy.ops.mesh.primitive_cube_add()
    cage = bpy.context.object
    mesh = bmesh.new()
    mesh.from_mesh(cage.data)
    bmesh.ops.bisect_plane(
        mesh, geom=[*mesh.verts, *mesh.edges, *mesh.faces], plane_no=(1, 0, 0), clear_inner=True
    )
    mesh.to_mesh(cage.data)
    cage.modifiers.new("Mirror", "MIRROR")
    cage.modifiers.new("Subdivision", "SUBSURF").levels = 2
    cage.shape_key_add(name="Basis")
    lifted = cage.shape_key_add(name="Lifted")
    lifted.data.foreach_set("co", (heads.coordinates(lifted.data) + (0, 0, 1)).ravel())
    lifted.value = 0
    before, points = everything(), shown(cage)
    lipsync.make_mouth(left=ray((0.3, -9, -0.25))[0], right=ray((-0.3, -9, -0.25))[0])
    heads.assert_speaks((0, -0.25, 0.6))
    heads.show()
    assert max((cage.closest_point_on_mesh(each)[1] - Vector(each)).length for each in points) < 0.015
    keys = cage.data.shape_keys.key_blocks
    assert np.allclose(
        heads.coordinates(keys["Lifted"].data) - heads.coordinates(keys[0].data), (0, 0, 1), atol=1e-4
    )
    lipsync.remove_mouth()
    assert everything() == before


def test_another_object_with_the_same_mesh_stays_as_it_was(potato):
    twin = potato.copy()
    twin.location.x = 9
    bpy.context.scene.collection.objects.link(twin)
    before = everything()[twin.name]
    lipsync.make_mouth(**BALL_CORNERS)
    assert everything()[twin.name] == before


def test_corners_may_be_given_in_either_order(potato):
    lipsync.make_mouth(left=BALL_CORNERS["right"], right=BALL_CORNERS["left"])
    moved = (shown(potato, mouthOpen=1) - shown(potato))[:, 2]
    assert moved.min() < -0.2 and moved.max() < 0.02


def test_clicks_that_are_nearly_level_give_a_level_mouth(potato):
    lipsync.make_mouth(kind="DRAWN", left=(0.35, -0.88, -0.31), right=(-0.35, -0.875, -0.34))
    x, _, z = shown(bpy.data.objects["Mouth"]).T
    assert z[x > 0.3].mean() == pytest.approx(z[x < -0.3].mean(), abs=0.004)


# Muzzles


def beak(has_jaws):
    """A ball with a cone ahead of it, or with two flat ones. Its corners are at y = -0.95."""
    bird = heads.ball(segments=64, ring_count=64)
    for vertex in bird.data.vertices:
        x, y, z = vertex.co
        bumps = [(0.13, 0.13), (-0.13, 0.11)] if has_jaws else [(0, 0.25)]
        vertex.co.y -= (y < 0) * sum(
            max(1 - (x / 0.3) ** 2 - ((z - at) / high) ** 2, 0) for at, high in bumps
        )
    return bird, {"left": (0.3, -0.95, 0), "right": (-0.3, -0.95, 0)}


def test_a_muzzle_opens_its_whole_lower_jaw(scene):
    lipsync_addon.register()
    bird, corners = beak(has_jaws=True)
    lipsync.make_mouth(**corners)
    rest = shown(bird)
    upper, lower = ((rest[:, 1] < -1.6) & (side * rest[:, 2] > 0) for side in (1, -1))
    opened, shut = ((shown(bird, **{key: 1}) - rest)[:, 2] for key in ("viseme_aa", "viseme_PP"))
    assert not opened[upper].any() and opened[lower].max() < -0.06
    assert not shut[upper].any() and shut[lower].min() > 0.04
    assert not opened[rest[:, 1] > 0].any()


def test_a_sealed_muzzle_is_refused(scene):
    lipsync_addon.register()
    _, corners = beak(has_jaws=False)
    for kind in KINDS:
        assert_refused("muzzle.*narrower mouth", kind=kind, **corners)


# Drawn mouths


@pytest.mark.parametrize("style", ["CARTOON", "LIPS", "ROBOT"])
def test_a_drawn_mouth_lies_on_the_surface_in_every_blend(potato, style):
    before = everything()["Sphere"]
    lipsync.make_mouth(kind="DRAWN", style=style, **BALL_CORNERS)
    mouth = bpy.data.objects["Mouth"]
    assert everything()["Sphere"] == before
    assert mouth.data.shape_keys.key_blocks.keys() == ["Basis", *MADE_KEYS]
    blends = [{key: weight} for key in MADE_KEYS for weight in (0.5, 1)] + [
        {"viseme_aa": 0.5, "viseme_U": 0.5}
    ]
    for weights in blends:
        points = [Vector(each) for each in shown(mouth, **weights)[::7]]
        heights = [each.length - potato.closest_point_on_mesh(each)[1].length for each in points]
        assert min(heights) > 0 and max(heights) < 0.06, weights

    def seen(**weights):
        heads.show(**weights)
        return {ray((0.01, -9, z))[2].removeprefix("Mouth ") for z in np.arange(-0.7, -0.1, 0.005)}

    inside = {"Inside", "Light"} if style == "ROBOT" else {"Inside", "Teeth", "Tongue"}
    assert inside <= seen(viseme_aa=1) and not seen(viseme_PP=1) & (inside - {"Inside"})


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("carrier", ["weights", "bone parent", "object"])
def test_what_is_added_follows_the_head(potato, kind, carrier):
    mover = potato if carrier == "object" else heads.skin_to_a_bone(potato).pose.bones["Head"]
    if carrier == "bone parent":
        potato.modifiers.clear()
        potato.parent_type, potato.parent_bone = "BONE", "Head"
        potato.matrix_world = Matrix()
    bpy.context.view_layer.update()
    lipsync.make_mouth(kind=kind, **BALL_CORNERS)
    added = bpy.data.objects["Mouth" if kind == "DRAWN" else "Mouth Inside"]
    distances = lambda: np.linalg.norm(shown(added)[::50, None] - shown(potato)[::50], axis=2)  # noqa: E731
    before, place = distances(), shown(added)
    mover.rotation_mode, mover.rotation_euler, mover.location = "XYZ", (0.4, 1, 0.2), (1, 2, 3)
    assert np.abs(shown(added) - place).max() > 1
    assert distances() == pytest.approx(before, abs=1e-4)


# Speaking, exporting and removing


@pytest.mark.parametrize("kind", KINDS)
def test_a_made_mouth_is_baked_and_exported(potato, cue_file, tmp_path, kind):
    heads.skin_to_a_bone(potato)
    lipsync.make_mouth(kind=kind, **BALL_CORNERS)
    lipsync.import_file(filepath=str(cue_file))
    speakers = [each.data.shape_keys for each in heads.meshes() if each.data.shape_keys]
    for frame, key in ((12, "viseme_aa"), (21, "viseme_PP")):
        bpy.context.scene.frame_set(frame)
        assert all(each.key_blocks[key].value > 0.5 for each in speakers), key

    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "out.glb"), export_extras=True)
    data = (tmp_path / "out.glb").read_bytes()
    gltf = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    assert [mesh["extras"]["targetNames"] for mesh in gltf["meshes"] if "weights" in mesh] == [
        MADE_KEYS
    ] * len(speakers)
    assert len(gltf["meshes"]) == 2 and all("skin" in node for node in gltf["nodes"] if "mesh" in node)
    played = [
        each
        for clip in gltf["animations"]
        for each in clip["channels"]
        if each["target"]["path"] == "weights"
    ]
    assert len(played) == len(speakers)


def test_the_command_line_makes_a_mouth(bare, cue_file, tmp_path, played):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "bare.blend"))
    command = ["bake", "--avatar", tmp_path / "bare.blend", "--input", cue_file, "-o", tmp_path / "out.fbx"]
    assert cli.main([*map(str, command), "--make-mouth"]) == 0
    assert max(played(tmp_path / "out.fbx", 48)[HEAD]["viseme_aa"]) > 0.5


@pytest.mark.parametrize("kind", KINDS)
def test_remove_mouth_gives_the_original_back_after_saving(potato, tmp_path, kind):
    before = everything()
    lipsync.make_mouth(kind=kind, **BALL_CORNERS)
    bpy.data.orphans_purge(do_recursive=True)
    reopen(tmp_path / "saved.blend")
    activate("Mouth" if kind == "DRAWN" else "Mouth Inside")
    lipsync.remove_mouth()
    assert everything() == before


@pytest.mark.parametrize("kind", KINDS)
def test_a_mouth_can_be_made_again_under_a_baked_line(potato, cue_file, kind):
    heads.skin_to_a_bone(potato)
    lipsync.make_mouth(kind=kind, **BALL_CORNERS)
    lipsync.import_file(filepath=str(cue_file))
    lipsync.remove_mouth()
    lipsync.make_mouth(kind=kind, **BALL_CORNERS)
    lipsync.bake_scene()
    bpy.context.scene.frame_set(12)
    assert speaking_mesh().data.shape_keys.key_blocks["viseme_aa"].value > 0.5


def test_remove_mouth_keeps_later_work(potato):
    lipsync.make_mouth(**BALL_CORNERS)
    potato.shape_key_add(name="Blink")
    lipsync.remove_mouth()
    assert len(potato.data.vertices) == 482
    assert "Blink" in next(each for each in bpy.data.meshes if each.use_fake_user).shape_keys.key_blocks


def test_remove_mouth_leaves_the_heads_own_shape_keys(bare):
    face = bpy.data.objects[HEAD]
    for name in ("Basis", "mouthSmile"):
        face.shape_key_add(name=name).value = 0
    lipsync.make_mouth()
    face.shape_key_add(name="Blink")
    lipsync.remove_mouth()
    assert face.data.shape_keys.key_blocks.keys() == ["Basis", "mouthSmile", "Blink"]


@pytest.mark.parametrize("kind", KINDS)
def test_making_is_one_undo_step(potato, kind):
    before = everything()
    bpy.ops.ed.undo_push(message="Before")
    lipsync.make_mouth("EXEC_DEFAULT", True, kind=kind, **BALL_CORNERS)
    made = everything()
    bpy.ops.ed.undo()
    assert everything() == before != made
    bpy.ops.ed.redo()
    assert everything() == made


# Refusals


def test_corners_that_make_no_mouth_are_refused(potato):
    assert_refused("No human-like mouth was found on Sphere.*click")
    assert_refused("both corners", left=BALL_CORNERS["left"])
    assert_refused("two different points", left=(0, -1, 0), right=(0, -1, 0))
    assert_refused("two different points", left=(math.nan, -1, 0), right=(0, -1, 0))
    for kind in KINDS:
        assert_refused("not on the surface", kind=kind, left=(0.3, -3, 0), right=(-0.3, -3, 0))
    assert_refused("no mouth from Make Mouth", lipsync.remove_mouth)


def test_heads_that_cannot_be_changed_are_refused(potato):
    potato.modifiers.new("Sculpt", "MULTIRES")
    assert_refused("would break its modifier Sculpt", **BALL_CORNERS)
    potato.modifiers.clear()
    bpy.ops.object.mode_set(mode="EDIT")
    with pytest.raises(RuntimeError, match="Edit Mode"):
        lipsync.make_mouth(**BALL_CORNERS)
    bpy.ops.object.mode_set(mode="OBJECT")
    lipsync.make_mouth(**BALL_CORNERS)
    assert_refused("has a mouth already", **BALL_CORNERS)
    bpy.context.view_layer.objects.active = None
    assert_refused("No head is selected")


def test_a_refusal_after_the_cut_leaves_no_trace(potato, monkeypatch):
    monkeypatch.setattr("lipsync_addon.mouth_geometry.teeth._SIZES", (9,))
    assert_refused("no room for teeth|tangled", **BALL_CORNERS)


def test_the_refusal_of_a_character_with_no_mouth_names_the_button(bare, cue_file):
    assert_refused("Make Mouth", lipsync.import_file, filepath=str(cue_file))


def test_the_refusal_of_a_plain_mesh_names_the_button(potato, cue_file):
    assert_refused("Make Mouth", lipsync.import_file, filepath=str(cue_file))


# Real heads


@pytest.mark.parametrize(
    ("file", "mouth", "voxel"),
    [
        ("sintel.glb", (-0.003, 1.589, 0.044), None),
        ("rpm-no-glasses.glb", (0, 1.5635, 0.047), None),
        ("mpfb-visemes.blend", (0, 1.4869, 0.044), None),
        ("mpfb-visemes.blend", (0, 1.4869, 0.044), 0.006),
        ("mpfb-visemes.blend", (0, 1.4869, 0.044), 0.003),
    ],
)
def test_a_real_head_speaks(scene, shared, file, mouth, voxel):
    lipsync_addon.register()
    path = str(shared / "characters" / file)
    (bpy.ops.import_scene.gltf if file.endswith("glb") else bpy.ops.wm.open_mainfile)(filepath=path)
    heads.strip_shape_keys()
    if voxel:
        heads.remeshed(mouth[1] - 0.1, voxel)
    activate(heads.meshes()[0].name)
    lipsync.make_mouth()
    heads.assert_speaks(mouth)
