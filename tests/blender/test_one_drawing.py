"""Cut-outs and Grease Pencil layers show exactly one drawing whatever is done to them, and can be copied."""

import json
from itertools import groupby
from pathlib import Path

import bpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lipsync_addon
from lipsync_addon.blender import drawn
from lipsync_addon.blender.storage.schema import VERSION
from tests.blender.stage import (
    activate,
    assert_refused,
    fcurves,
    lines,
    lipsync,
    reopen,
    snapshot,
    speak,
    states,
)
from tests.blender.test_drawn_mouths import SAID, SHAPES, in_viewport, pencil, save_pictures, sheet

STORED = Path(__file__).with_name("stored") / "scene-2-4.2.blend"


@pytest.fixture(autouse=True)
def _registered(scene):
    lipsync_addon.register()


def add_object(name, data=None, parent=None):
    part = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(part)
    part.parent = parent
    return part


def plane(name, parent=None):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(0, 0, 0), (1, 0, 0), (0, 0, 1)], [], [(0, 1, 2)])
    return add_object(name, mesh, parent)


def image_empty(name, parent):
    part = add_object(name, None, parent)
    part.empty_display_type = "IMAGE"
    return part


def pencil_object(name, parent):
    part = pencil(name)
    part.parent, frame = parent, part.data.layers.new("Lines").frames.new(1)
    if part.type == "GPENCIL":
        frame.strokes.new().points.add(3)
    else:
        frame.drawing.add_strokes([3])
    return part


def from_pictures(folder):
    lipsync.add_mouths(directory=str(save_pictures(folder, [f"mouth_{shape}" for shape in SHAPES])))
    return "Mouth"


def own_objects(folder, make=plane):
    root = add_object("Mouth")
    for shape in SHAPES:
        make(f"mouth_{shape}", root)
    return "Mouth"


def own_image_empties(folder):
    return own_objects(folder, image_empty)


def own_pencil_objects(folder):
    return own_objects(folder, pencil_object)


def loose_objects(folder):
    for shape in SHAPES:
        plane(f"mouth_{shape}")
    return "mouth_D"


def pencil_layers(folder):
    part = pencil("Mouth")
    for shape in SHAPES:
        part.data.layers.new(f"mouth_{shape}").frames.new(1)
    return "Mouth"


KINDS = [from_pictures, own_objects, own_image_empties, own_pencil_objects, loose_objects, pencil_layers]


def showing(prefix="mouth_", copy=""):
    """The shapes of the drawings that show, which are the same in renders and in the viewport."""
    names = [f"{prefix}{shape}{copy}" for shape in SHAPES]
    if names[0] not in bpy.data.objects:
        layers = drawn.layers_by_name(bpy.data.objects[f"Mouth{copy}"])
        return "".join(shape for shape in SHAPES if not layers[prefix + shape].hide)
    rendered = [name for name in names if not bpy.data.objects[name].hide_render]
    assert in_viewport(bpy.data.objects[name] for name in names) == rendered
    return "".join(name.removeprefix(prefix)[0] for name in rendered)


def said(frames, **which):
    return "-".join(shown for shown, _ in groupby(sheet(lambda: showing(**which), frames)))


def all_fcurves():
    pencils = (part.data for part in bpy.data.objects if part.type in drawn.PENCIL_TYPES)
    return [each for owner in (*bpy.data.objects, *pencils) for each in fcurves(owner)]


def duplicate_all():
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.duplicate()


def changed(fcurve):
    fcurve.update()
    fcurve.id_data.update_tag()


@pytest.mark.parametrize("make", KINDS)
def test_a_duplicate_has_all_drawings_and_speaks_for_itself(make, cue_file, tmp_path):
    clicked = make(tmp_path / "pictures")
    activate(clicked)
    speak(cue_file)
    count = len(bpy.data.objects)
    duplicate_all()
    assert len(bpy.data.objects) == 2 * count
    activate(f"{clicked}.001")
    lipsync.remove_all()
    speak(cue_file, 101)
    reopen(tmp_path / "scene.blend")
    assert said(range(1, 60)) == said(range(101, 160), copy=".001") == "-".join(SAID)
    assert said(range(101, 160, 3)) == said(range(1, 60, 3), copy=".001") == "X"


def test_a_mouth_can_be_duplicated_before_any_bake(cue_file, tmp_path):
    from_pictures(tmp_path / "pictures")
    duplicate_all()
    activate("mouth_A.001")
    speak(cue_file)
    assert (said(range(1, 60)), said(range(1, 60), copy=".001")) == ("X", "-".join(SAID))


def test_a_duplicate_keeps_the_mapping_of_its_original(cue_file):
    root = add_object("Mouth")
    for name in ("Smirk", "Yell"):
        plane(name, root)
    for shape, name in (("X", "Smirk"), ("D", "Yell")):
        activate(name)
        lipsync.take_shape(target=f"shape {shape}")
    duplicate_all()
    activate("Yell.001")
    speak(cue_file)
    copies = bpy.data.objects["Mouth.001"].children
    assert sheet(lambda: in_viewport(copies), [1, 13]) == [["Smirk.001"], ["Yell.001"]]


EDIT = st.tuples(
    st.sampled_from(["move", "delete", "value", "insert", "smooth"]), st.integers(0, 99), st.integers(-4, 12)
)


@pytest.mark.parametrize("make", [from_pictures, own_objects, pencil_layers])
@settings(max_examples=6)
@given(edits=st.lists(EDIT, min_size=1, max_size=4))
def test_one_drawing_shows_whatever_is_done_to_the_keyframes(make, cue_file, tmp_path, edits):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    activate(make(tmp_path / "pictures"))
    speak(cue_file)
    for edit, index, amount in edits:
        fcurve = all_fcurves()[index % len(all_fcurves())]
        point = fcurve.keyframe_points[index % len(fcurve.keyframe_points)]
        if edit == "move":
            point.co_ui.x += amount + 0.5
        elif edit == "delete":
            fcurve.keyframe_points.remove(point)
        elif edit == "value":
            point.co_ui.y = amount * 1.3
        elif edit == "insert":
            fcurve.keyframe_points.insert(index, amount)
        else:
            point.interpolation = "ELASTIC"
        changed(fcurve)

    def move_the_line():
        bpy.context.scene.lipsync.lines[0].frame += 20
        lipsync.bake_line(hand_keys="KEEP")

    for step in (lambda: None, move_the_line, lipsync.remove_all):
        step()
        if all_fcurves() or make is from_pictures:  # else the animator's drawings are as they were before
            assert {len(shown) for shown in sheet(showing, range(0, 110, 2))} == {1}


@pytest.mark.parametrize("make", KINDS[1:])
def test_own_drawings_are_left_as_they_were(make, cue_file, tmp_path):
    def drawings():
        parts = bpy.data.objects
        modifiers = [[*part.modifiers, *getattr(part, "grease_pencil_modifiers", ())] for part in parts]
        holders = (*parts, *(part.data for part in parts if part.data))
        return showing(), modifiers, [[key for key in each.keys() if "shown" in key] for each in holders]  # noqa: SIM118

    activate(make(tmp_path))
    for name in ("mouth_B", "mouth_X"):
        if part := bpy.data.objects.get(name):
            part.hide_viewport = part.hide_render = True
        else:
            drawn.layers_by_name(bpy.context.object)[name].hide = True
    before = snapshot(), drawings()
    speak(cue_file)
    assert said(range(1, 60)) == "-".join(SAID)
    lipsync.remove_all()
    assert (snapshot(), drawings()) == before


def test_a_refused_bake_leaves_own_drawings_alone(cue_file, tmp_path):
    activate(own_objects(tmp_path))
    bpy.context.object.animation_data_create().action_influence = 0
    assert_refused("no influence", lipsync.import_file, filepath=str(cue_file))
    assert showing() == SHAPES and not any(part.modifiers for part in bpy.data.objects)


def test_teeth_show_with_their_mouth(cue_file, tmp_path):
    activate(own_objects(tmp_path))
    teeth = plane("Teeth", bpy.data.objects["mouth_D"])
    speak(cue_file)
    assert all(sheet(lambda: (showing() == "D") == bool(in_viewport([teeth])) != teeth.hide_render))


def test_a_drawing_can_be_added_or_deleted_later(cue_file, tmp_path):
    root = bpy.data.objects[own_objects(tmp_path)]
    bpy.data.objects.remove(bpy.data.objects["mouth_G"])
    activate(root.name)
    speak(cue_file)
    root["shown_drawing"] = 6  # H
    root.keyframe_insert('["shown_drawing"]', frame=10)
    plane("mouth_G", root)
    lipsync.change_cue(index=3, shape="G")
    assert said(range(1, 60)) == "X-D-H-A-G-A-D-X"
    bpy.data.objects.remove(bpy.data.objects["mouth_H"])
    lipsync.bake_line(hand_keys="KEEP")
    assert {len(shown) for shown in sheet(lambda: in_viewport(root.children))} == {1}


def test_visibility_that_the_animator_keyed_still_plays(cue_file, tmp_path):
    activate(own_objects(tmp_path))
    for shape in SHAPES:
        part = bpy.data.objects[f"mouth_{shape}"]
        for frame, shown in ((80, "X"), (90, "H"), (100, "")):
            part.hide_viewport = part.hide_render = shape != shown
            part.keyframe_insert("hide_viewport", frame=frame)
            part.keyframe_insert("hide_render", frame=frame)
    speak(cue_file)
    assert said(range(1, 110)) == "-".join([*SAID, "H", ""])


@pytest.mark.parametrize("job", ["bake_line", "remove_all"])
@pytest.mark.parametrize(("comes", "frames"), [(True, -2), (True, 1), (False, 2), (False, -1)])
def test_a_stored_mouth_with_a_curve_for_each_drawing_shows_one_after_an_edit(job, comes, frames):
    lipsync_addon.unregister()  # the edit is made before the upgrade
    bpy.ops.wm.open_mainfile(filepath=str(STORED))
    activate("Mouth")
    fcurve = fcurves(bpy.data.objects["drawing-D"]).find("hide_render")
    point = fcurve.keyframe_points[1 if comes else 2]
    frame = round(point.co.x) + min(frames, 0)
    point.co_ui.x += frames
    changed(fcurve)
    lipsync_addon.register()
    getattr(lipsync, job)(hand_keys="KEEP")
    assert {len(shown) for shown in sheet(lambda: showing("drawing-"), range(450, 500))} == {1}
    if job == "bake_line" and comes == (frames < 0):  # the drawing was to show for longer
        assert said([frame], prefix="drawing-") == "D"


def test_a_stored_mouth_gets_one_curve_and_can_then_be_duplicated():
    bpy.ops.wm.open_mainfile(filepath=str(STORED))
    recorded = json.loads(bpy.context.scene["played"])
    activate("Mouth")
    shown = np.array(sheet(lambda: showing("drawing-"), range(1, 601, 3)))
    assert all((np.equal(shown, shape) == recorded[f"drawing-{shape}/rendered"]).all() for shape in SHAPES)
    assert states() == ["CURRENT"] and not lines()[0].edited
    assert not any(fcurves(part) for part in bpy.data.objects["Mouth"].children)
    duplicate_all()
    assert len(bpy.data.objects["Mouth.001"].children) == len(SHAPES)


@pytest.mark.skipif(bpy.app.version < (4, 3), reason="it tells add-ons of no append")
def test_a_stored_mouth_is_upgraded_before_it_is_in_a_scene():
    with bpy.data.libraries.load(str(STORED)) as (_, wanted):
        wanted.objects = ["Mouth"]
    assert wanted.objects[0].lipsync.version == VERSION
