"""A drawn character blinks where it has drawings of its eyes."""

from itertools import groupby

import bpy
import pytest

import lipsync_addon
from lipsync_addon.blender import avatars, baking, drawn
from tests.blender.stage import activate, lipsync, snapshot, speak
from tests.blender.test_drawn_mouths import SHAPES, in_viewport, pencil, save_pictures, sheet
from tests.blender.test_one_drawing import add_object, all_fcurves, changed, duplicate_all, plane

FRAMES = range(1, 251)
EYES = ("eyes_open", "eyes_half", "eyes_closed")
MOUTHS = [f"mouth_{shape}" for shape in SHAPES]


@pytest.fixture(autouse=True)
def _registered(scene):
    lipsync_addon.register()


def from_pictures(folder):
    lipsync.add_mouths(directory=str(save_pictures(folder, [*MOUTHS, *EYES])))


def beside_the_mouth(folder):
    character = add_object("Anna")
    for group, names in (("Mouth", MOUTHS), ("Eyes", EYES)):
        parent = add_object(group, None, character)
        for name in names:
            plane(name, parent)
    activate("Mouth")


def loose(folder):
    for name in (*MOUTHS, *EYES):
        plane(name)
    activate(MOUTHS[0])


def pencil_layers(folder):
    part = pencil("Face")
    for name in (*MOUTHS, *EYES):
        part.data.layers.new(name).frames.new(1)


def shown_eyes(names=EYES):
    if "Face" in bpy.data.objects:
        return [name for name in names if not drawn.layers_by_name(bpy.data.objects["Face"])[name].hide]
    rendered = [name for name in names if not bpy.data.objects[name].hide_render]
    assert in_viewport(bpy.data.objects[name] for name in names) == rendered
    return rendered


def blink_lengths(shown, shut="eyes_closed"):
    return [len(list(hold)) for is_shut, hold in groupby(shut in each for each in shown) if is_shut]


def act(cue_file):
    avatar = avatars.find(bpy.context.object)
    avatar.settings.face = True
    speak(cue_file)
    assert not baking.has_work(bpy.context.scene, avatar)


@pytest.mark.parametrize("make", [from_pictures, beside_the_mouth, loose, pencil_layers])
def test_eyes_blink_with_one_drawing_at_a_time(make, cue_file, tmp_path):
    make(tmp_path / "pictures")
    before = snapshot(), shown_eyes()
    act(cue_file)
    shown = sheet(shown_eyes, FRAMES)
    assert {len(each) for each in shown} == {1} and ["eyes_half"] in shown
    assert shown.count(["eyes_open"]) > 0.8 * len(FRAMES)
    assert 2 <= len(blink_lengths(shown)) <= 8 and set(blink_lengths(shown[:-2])) <= {2, 3, 4, 5}
    lipsync.remove_all()
    assert (snapshot(), shown_eyes()) == before


def test_a_picture_of_shut_eyes_alone_blinks_with_no_setting(cue_file, tmp_path, capfd):
    lipsync.add_mouths(directory=str(save_pictures(tmp_path / "pictures", ["open", "closed", "blink"])))
    assert shown_eyes(["blink"]) == []
    speak(cue_file)
    assert "Warning" not in capfd.readouterr().out
    assert 2 <= len(blink_lengths(sheet(lambda: shown_eyes(["blink"]), FRAMES), "blink")) <= 8


def test_an_edited_blink_stays_one_drawing_and_a_duplicate_blinks_apart(cue_file, tmp_path):
    from_pictures(tmp_path / "pictures")
    act(cue_file)
    (fcurve,) = [each for each in all_fcurves() if "eyes" in each.data_path]
    point = next(each for each in fcurve.keyframe_points if each.co.y == drawn.SHUT and each.co.x > 10)
    frame = point.co_ui.x = int(point.co.x) - 4
    changed(fcurve)
    lipsync.bake_face(hand_keys="KEEP")
    original = sheet(shown_eyes, FRAMES)
    assert original[frame - 1] == ["eyes_closed"] and {len(each) for each in original} == {1}
    duplicate_all()
    activate("Mouth.001")
    speak(cue_file, hand_keys="REPLACE")
    copied = sheet(lambda: shown_eyes([f"{name}.001" for name in EYES]), FRAMES)
    assert blink_lengths(copied, "eyes_closed.001")
    assert [each[0][:-4] for each in copied] != [each[0] for each in sheet(shown_eyes, FRAMES)]


def test_eyes_among_two_mouths_are_nobodys(cue_file):
    loose(None)
    root = add_object("Other")
    for shape in SHAPES:
        plane(f"other_{shape}", root)
    act(cue_file)
    assert shown_eyes() == list(EYES)


@pytest.mark.parametrize(
    ("names", "parent", "found"),
    [
        (
            "Eye.L Eye.R EyeClosed.L EyeClosed.R eye_shadow",
            "",
            ["Eye.L Eye.R", "", "EyeClosed.L EyeClosed.R"],
        ),
        ("open half-closed closed", "Eyes", ["open", "half-closed", "closed"]),
        ("lisa-eyes lisa-blink lisa-A", "", ["lisa-eyes", "", "lisa-blink"]),
        ("open closed", "Mouth", ["", "", ""]),
        ("EyeLeft EyeRight", "", ["", "", ""]),
    ],
)
def test_eyes_are_known_by_their_names(names, parent, found):
    lids = drawn.eye_drawings(names.split(), parent)
    assert [" ".join(lids.get(lid, ())) for lid in range(3)] == found


def test_solid_view_shows_the_pictures(tmp_path):
    from_pictures(tmp_path / "pictures")
    views = [area.spaces[0] for area in bpy.data.screens["Layout"].areas if area.type == "VIEW_3D"]
    assert [view.shading.color_type for view in views] == ["TEXTURE"]
    assert bpy.data.objects["mouth_X"].active_material.node_tree.nodes.active.image.name == "mouth_X.png"
