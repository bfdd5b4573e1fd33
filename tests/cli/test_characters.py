"""Real characters of each kind, from the command line with no mapping."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

bpy = pytest.importorskip("bpy")

AH_THEN_OO = "0.00\tX\n0.25\tD\n0.75\tA\n0.90\tF\n1.50\tX\n2.00\tX\n"
REST, AH, OO = 1, 13, 30


@pytest.fixture
def bake(lipsync, shared, save):
    def bake(name, *words, output="line.blend"):
        avatar, line = shared / "characters" / name, save("line.tsv", AH_THEN_OO)
        outcome = lipsync("bake", "--avatar", avatar, "--input", line, "-o", output, *words)
        assert outcome.status == 0, outcome.err
        return outcome.err

    return bake


def reopened(name):
    if name.endswith(".blend"):
        bpy.ops.wm.open_mainfile(filepath=str(Path(name).absolute()))
        return
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    importer = bpy.ops.import_scene.gltf if name.endswith(".glb") else bpy.ops.import_scene.fbx
    importer(filepath=str(Path(name).absolute()))


def points(frame):
    """All evaluated vertices, in the world."""
    bpy.context.scene.frame_set(frame)
    found = []
    for part in (part for part in bpy.context.evaluated_depsgraph_get().objects if part.type == "MESH"):
        local = np.empty((len(part.data.vertices), 3), np.float32)
        part.data.vertices.foreach_get("co", local.ravel())
        matrix = np.array(part.matrix_world)
        found.append(local @ matrix[:3, :3].T + matrix[:3, 3])
    return np.concatenate(found)


def assert_only_a_mouth_moves():
    rest = points(REST)
    height = np.ptp(rest[:, 2])
    moved = [np.linalg.norm(points(frame) - rest, axis=1) / height for frame in (AH, OO)]
    for each in moved:
        assert 0.002 < each.max() < 0.05
        assert np.ptp(rest[each > 0.0005, 2]) < 0.2 * height
    assert np.abs(moved[0] - moved[1]).max() > 0.001


@pytest.mark.parametrize(
    ("name", "rig", "output"),
    [
        ("luke.glb", "Amazon Polly (poses)", "line.blend"),
        ("luke.glb", "Amazon Polly (poses)", "line.fbx"),
        ("godette.vrm", "VRM", "line.blend"),
        ("test-kun.fbx", "Oculus visemes", "line.blend"),
    ],
)
def test_it_speaks_and_the_report_names_its_rig(bake, name, rig, output):
    bake(name, "--report", "report.json", output=output)
    assert rig in json.loads(Path("report.json").read_text())[0]["rig"]
    reopened(output)
    assert_only_a_mouth_moves()


def test_poses_reach_a_glb_as_a_clip_of_their_own(bake):
    bake("luke.glb", output="line.glb")
    reopened("line.glb")
    animation = next(part for part in bpy.data.objects if part.type == "ARMATURE").animation_data
    (strip,) = next(track for track in animation.nla_tracks if track.name == "line").strips
    animation.action, animation.use_nla = strip.action, False
    if hasattr(strip, "action_slot"):
        animation.action_slot = strip.action_slot
    assert_only_a_mouth_moves()


@pytest.mark.parametrize("name", ["godette.vrm", "test-kun.fbx", "rpm-no-glasses.glb"])
def test_it_blinks_and_turns_its_head(bake, name):
    said = bake(name, "--face", "--mood", "happy")
    assert not any(part in said for part in ("blinks", "head motion", "mood"))
    reopened("line.blend")
    rest = points(REST)
    assert np.linalg.norm(points(OO) - rest, axis=1)[rest[:, 2].argmax()] > 0.0005 * np.ptp(rest[:, 2])


@pytest.mark.parametrize("name", ["Armature", "GPencil"])
def test_grease_pencil_shows_three_drawings_and_loses_none(bake, shared, name):
    from lipsync_addon.blender import drawn

    def drawings():
        pencils = (part for part in bpy.data.objects if part.type in drawn.PENCIL_TYPES)
        return {part.name: [len(layer.frames) for layer in part.data.layers] for part in pencils}

    def offsets(frame):
        bpy.context.scene.frame_set(frame)
        return [modifier.offset for part in bpy.data.objects for modifier in drawn.time_offsets(part)]

    reopened(str(shared / "characters/grease-pencil.blend"))
    before = drawings()
    bake("grease-pencil.blend", "--object", name, "--hand-keys", "replace", "--fps", "24")
    reopened("line.blend")
    shown = np.transpose([offsets(frame) for frame in (AH, 20, OO)])
    assert 3 in [len(set(each)) for each in shown] and drawings() == before


@pytest.mark.parametrize("folder", ["lisa", "papagayo"])
def test_a_film_of_mouth_pictures(lipsync, shared, save, folder):
    line, mouths = save("line.tsv"), shared / "characters" / folder
    outcome = lipsync("preview", "--mouths", mouths, "--input", line, "-o", "film.mp4", "--size", 64)
    assert outcome.status == 0 and "warning" not in outcome.err
    assert bpy.data.movieclips.load(str(Path("film.mp4").absolute())).frame_duration >= 24


WITH_THE_VRM_ADDON = """
import bpy, addon_utils, json, lipsync_addon, sys
from lipsync_addon import system
addon_utils.enable("io_scene_vrm", default_set=True)
lipsync_addon.register()
bpy.ops.import_scene.vrm(filepath=sys.argv[1])
armature = bpy.context.view_layer.objects.active = bpy.data.objects["Face"].find_armature()
groups = armature.data.vrm_addon_extension.vrm0.blend_shape_master.blend_shape_groups
blink = next(group for group in groups if group.preset_name == "blink")
for frame, blink.preview in ((1, 0), (13, 1), (20, 0)):
    blink.keyframe_insert("preview", frame=frame)
bpy.ops.lipsync.import_file(filepath=sys.argv[2])
bpy.context.scene.frame_set(13)
keys = bpy.data.objects["Face"].data.shape_keys.key_blocks
print(json.dumps({key.name: key.value for key in keys}), flush=True)
system.exit_at_once(0)
"""


@pytest.mark.skipif(not find_spec("io_scene_vrm"), reason="needs the package bpy-vrm-format")
def test_a_blink_keyed_with_the_vrm_addon_leaves_the_vowels(shared, save, root):
    words = shared / "characters/godette.vrm", save("line.tsv", AH_THEN_OO).absolute()
    said = subprocess.check_output([sys.executable, "-c", WITH_THE_VRM_ADDON, *words], cwd=root, text=True)
    shown = json.loads(said.splitlines()[-1])
    assert shown["blink_left"] == 1 and shown["ah"] > 0.7


A_FACE_UNDER_THE_VRM_ADDON = """
import bpy, addon_utils, json, lipsync_addon, sys
from lipsync_addon import system
addon_utils.enable("io_scene_vrm", default_set=True)
lipsync_addon.register()
bpy.ops.import_scene.vrm(filepath=sys.argv[1])
armature = bpy.data.objects["Face"].find_armature()
extension, keys = armature.data.vrm_addon_extension, bpy.data.objects["Face"].data.shape_keys.key_blocks
bpy.ops.object.empty_add(location=(-1, -2, 1.1))
own = armature.lipsync
own.face, own.mood, own.use_head = True, "happy", False
own.look_at, own.look_object = "object", bpy.context.object
bpy.context.view_layer.objects.active = armature
bpy.context.scene.frame_end = 150

def peaks():
    bpy.ops.lipsync.import_file(filepath=sys.argv[2])
    found = {}
    for frame in range(1, 150):
        bpy.context.scene.frame_set(frame)
        found = {key.name: max(key.value, found.get(key.name, 0)) for key in keys}
    bpy.ops.lipsync.remove_all()
    return found

old = peaks()
extension.spec_version = "1.0"
presets = extension.vrm1.expressions.preset
for preset, key in dict(aa="ah", ih="ih", ou="uu", ee="ee", oh="oh", blink="blink_left", happy="ee").items():
    getattr(presets, preset).morph_target_binds.clear()
    bind = getattr(presets, preset).morph_target_binds.add()
    bind.node.mesh_object_name, bind.index, bind.weight = "Face", key, 1
presets.happy.override_mouth = presets.happy.override_blink = "block"
print(json.dumps([old, peaks()]), flush=True)
system.exit_at_once(0)
"""


@pytest.mark.skipif(not find_spec("io_scene_vrm"), reason="needs the package bpy-vrm-format")
def test_a_happy_vrm_speaks_blinks_and_looks_under_the_vrm_addon(shared, save, root):
    words = shared / "characters/godette.vrm", save("line.tsv", AH_THEN_OO).absolute()
    command = [sys.executable, "-c", A_FACE_UNDER_THE_VRM_ADDON, *words]
    old, new = json.loads(subprocess.check_output(command, cwd=root, text=True).splitlines()[-1])
    assert min(old["ah"], new["ah"]) > 0.7 and min(old["blink_left"], new["blink_left"]) > 0.9
    assert 0.2 < max(old["look_left"], old["look_right"]) < 0.5  # its range is 7 to 10 degrees


def test_a_creature_speaks_over_a_copy_of_the_clip_that_its_importer_left_playing(bake):
    bake("kaiju.glb")
    reopened("line.blend")
    armature = bpy.data.objects["Armature"]
    turns = []
    for frame in (AH, 21):
        bpy.context.scene.frame_set(frame)
        turns.append(armature.pose.bones["Chin"].matrix_basis.to_quaternion())
    assert turns[0].rotation_difference(turns[1]).angle > 0.2
    clips = [strip.action for track in armature.animation_data.nla_tracks for strip in track.strips]
    assert len(clips) == 10 and armature.animation_data.action not in clips
