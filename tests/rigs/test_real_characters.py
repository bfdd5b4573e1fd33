"""Real characters speak with no mapping. The lips are measured by the shared benchmark."""

import math

import numpy as np
import pytest

import lipsync_addon
from lipsync_addon import motion
from lipsync_addon.speech.phones import PHONES
from lipsync_addon.track import RATE, Phone

bpy = pytest.importorskip("bpy")

LIPS_TABLE = {
    "lips_close": (0.95, 1),
    "closures_earned": (0.85, 1),
    "lips_open": (0.95, 1),
    "lips_narrow": (0.9, 1),
    "widest_mm": (10, 26),
    "depth_mm": (10, 150),
}
MPFB = (0, 1.4869, 0.044)
SECONDS = 12


@pytest.fixture
def character(shared, scene):
    from lipsync_addon.blender.headless.loading import scenes
    from lipsync_addon.blender.headless.options import SceneOptions

    def opened(name):
        avatar = scenes.open_avatar(shared / "characters" / name, SceneOptions(fps=24))
        bpy.context.view_layer.objects.active = avatar.root
        return avatar

    return opened


@pytest.fixture
def lips(shared, monkeypatch):
    """Bakes the start of the labelled take, and gives the warnings and what lies outside the lips table."""
    monkeypatch.syspath_prepend(shared / "bench")
    import lips

    from lipsync_addon.blender.baking import bake_track

    labels = shared / "speech/eval/take/take.lab"
    labelled = [phone for phone in lips.read_labels(labels, "arpabet") if phone.end < SECONDS + 1]
    phones = [Phone(p.start, p.end, p.symbol if p.symbol in PHONES else "ah") for p in labelled]
    track = motion.from_phones(phones, np.zeros(math.ceil(phones[-1].end * RATE)), phones[-1].end)

    def faults(avatar, mouth):
        bpy.context.scene.frame_end = 24 * SECONDS
        warnings = [
            each for each in bake_track(bpy.context.scene, avatar.root, track) if each.code != "rig-found"
        ]
        figures = lips.measure(labels, *mouth)
        return warnings + [
            (n, figures[n]) for n, (least, most) in LIPS_TABLE.items() if not least <= figures[n] <= most
        ]

    return faults


def number_the_keys():
    for keys in bpy.data.shape_keys:
        for number, block in enumerate(keys.key_blocks[1:]):
            block.name = f"target_{number}"


def blinks_and_brows(avatar):
    """The farthest, in millimetres, that the skin goes down for a blink and up for the brows."""

    def heights(target):
        bpy.ops.lipsync.show_shape(target=f"face {target}")
        shown = (mesh.evaluated_get(bpy.context.evaluated_depsgraph_get()) for mesh in avatar.root.children)
        return np.array(
            [(m.matrix_world @ v.co).z for m in shown if m.type == "MESH" for v in m.data.vertices]
        )

    rest = heights("browDownRight")
    blink, brows = (heights(target) - rest for target in ("eyeBlinkLeft", "browOuterUpLeft"))
    return -1000 * blink.min(), 1000 * brows.max()


@pytest.mark.parametrize("name", ["mpfb-bones.blend", "mpfb-rigify.glb"])
def test_a_face_of_bones_speaks_blinks_and_raises_its_brows(character, lips, name):
    avatar = character(name)
    blink, brows = blinks_and_brows(avatar)
    assert 6 < blink < 16 and 3 < brows < 14
    assert not lips(avatar, MPFB)


@pytest.mark.parametrize("name", ["mpfb-bones.blend", "mpfb-rigify.glb"])
def test_a_smile_of_bones_keeps_to_the_lips_table(character, lips, name):
    avatar = character(name)
    own = avatar.settings
    own.face, own.use_head, own.use_body, own.mood = True, False, False, "happy"
    for frame, strength in ((0, 0), (6, 0), (12, 1)):  # the benchmark picks its spots on frame 0, at rest
        own.mood_strength = strength
        own.keyframe_insert("mood_strength", frame=frame)
    assert not lips(avatar, MPFB)


def test_an_exported_rigify_head_takes_its_face_along(character):
    from lipsync_addon.blender.storage import settings
    from lipsync_addon.blender.targets.head_bones import HeadRig

    found = HeadRig.of(settings.rig(character("mpfb-rigify.glb")))
    assert (found.head.name, found.neck.name) == ("DEF-spine.006", "DEF-spine.005")
    along = {each.name for bone in found.followers(found.head) for each in (bone, *bone.children_recursive)}
    assert {"DEF-eye.L", "DEF-teeth.B", "DEF-jaw", "DEF-lip.T.R.001", "DEF-ear.R"} <= along
    assert not any("shoulder" in name or "breast" in name for name in along)


def test_rigify_blinks_and_still_speaks_after_an_export_that_keeps_its_controls(character, lips, tmp_path):
    avatar = character("mpfb-rigify.blend")
    blink, brows = blinks_and_brows(avatar)
    assert 6 < blink < 16 and 4 < brows < 14
    for part in bpy.context.view_layer.objects:
        part.select_set(part == avatar.root or part.find_armature() == avatar.root)
    path = tmp_path / "rigify.glb"
    bpy.ops.export_scene.gltf(
        filepath=str(path), use_selection=True, export_apply=True, export_animations=False
    )
    assert not lips(character(path), MPFB)


@pytest.mark.parametrize(
    ("name", "mouth", "numbered"),
    [
        ("valid.glb", (0, 1.5366, 0.05), False),
        ("valid.glb", (0, 1.5366, 0.05), True),
        ("rpm-no-glasses.glb", (0, 1.5635, 0.05), True),
    ],
)
def test_the_lips_table_with_shape_keys(character, lips, name, mouth, numbered):
    avatar = character(name)
    if numbered:
        number_the_keys()
    assert not lips(avatar, mouth)


@pytest.mark.parametrize("has_eye_bones", [True, False])
def test_numbered_shape_keys_blink(character, has_eye_bones):
    from lipsync_addon.blender.ui import rig_panel

    avatar = character("rpm-no-glasses.glb")
    keys = bpy.data.objects["Wolf3D_Head"].data.shape_keys.key_blocks
    lid = keys["eyeBlinkLeft"]
    number_the_keys()
    for side in () if has_eye_bones else ("Left", "Right"):
        avatar.root.data.bones[f"{side}Eye"].name = "Bone"
    bpy.ops.lipsync.show_shape(target="face eyeBlinkLeft")
    assert [key for key in keys[1:] if key.value] == [lid]
    assert any(note.startswith("Lids and brows guessed") for note in rig_panel._survey(avatar).notes)


def test_eye_bones_are_found_with_no_name_at_all(character):
    from lipsync_addon.blender.targets.measuring import features

    avatar = character("luke.glb")
    eyes = tuple(avatar.root.pose.bones[f"char:def_{side}_eye"] for side in "lr")
    for number, eye in enumerate(eyes):
        eye.name = f"Bone.{number:03}"
    assert features.eye_bones(avatar) == eyes


@pytest.mark.parametrize("name", ["fox.glb", "kaiju.glb"])
def test_a_creatures_jaw_is_found_with_no_name_at_all(character, name):
    from lipsync_addon.blender.storage import settings

    avatar = character(name)
    chin = avatar.root.data.bones["Chin"]
    for number, bone in enumerate(avatar.root.data.bones):
        bone.name = f"Bone.{number:03}"
    rig = settings.rig(avatar)
    assert rig.mapping.jaw_bone == chin.name
    assert rig.measured.rest_gap > 5 and rig.closers.least_gap < 1.5


def test_a_vrm_turns_its_eyes_no_farther_than_it_says(character):
    from lipsync_addon.blender.storage import settings
    from lipsync_addon.blender.targets.head_bones import HeadRig

    lipsync_addon.register()
    assert 7 <= HeadRig.of(settings.rig(character("godette.vrm"))).eye_reach[1] <= 10
