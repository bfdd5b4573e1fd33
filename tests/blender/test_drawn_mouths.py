"""Mouths that show exactly one shape on each frame."""

from itertools import groupby

import bpy
import numpy as np
import pytest

import lipsync_addon
from lipsync_addon.blender import drawn
from tests.blender.stage import activate, assert_refused, lipsync, play, reopen, snapshot, speak, states

SHAPES, FRAMES = "ABCDEFGHX", range(1, 61)
SAID = "XDAFADX"  # by the cue file


@pytest.fixture(autouse=True)
def _registered(scene):
    lipsync_addon.register()


def save_pictures(folder, names, size=(4, 4)):
    folder.mkdir(exist_ok=True)
    for name in names:
        image = bpy.data.images.new(name, *size)
        image.file_format = "PNG"
        image.save(filepath=str(folder / f"{name}.png"))
        bpy.data.images.remove(image)
    return folder


def sheet(showing, frames=FRAMES):
    """What shows on each frame."""
    return [bpy.context.scene.frame_set(frame) or showing() for frame in frames]


def holds(showing):
    return [shown for shown, _ in groupby(sheet(showing))]


def in_viewport(objects):
    """The names of those that have something to see there."""
    graph = bpy.context.evaluated_depsgraph_get()

    def shows(part):
        if part.type == "EMPTY":
            return part.empty_display_type == "IMAGE" and part.show_empty_image_orthographic
        if part.type == "MESH":
            return len(part.data.polygons)
        frames = (frame for layer in part.data.layers for frame in layer.frames)
        return any(len(getattr(frame, "drawing", frame).strokes) for frame in frames)

    return [part.name for part in objects if part.visible_get() and shows(part.evaluated_get(graph))]


def visible_cutout():
    (name,) = [part.name for part in bpy.data.objects["Mouth"].children if not part.hide_render]
    assert in_viewport(bpy.data.objects["Mouth"].children) == [name]
    return name


def card(image):
    bpy.ops.mesh.primitive_plane_add()
    plane, material = bpy.context.object, bpy.data.materials.new("Mouth")
    plane.name = "Mouth"
    if not material.node_tree:
        material.use_nodes = True
    plane.data.materials.append(material)
    node = material.node_tree.nodes.new("ShaderNodeTexImage")
    node.image = image
    return plane, node


def cutouts(folder):
    lipsync.add_mouths(directory=str(save_pictures(folder, [f"anna-{shape}" for shape in SHAPES])))
    return lambda: visible_cutout()[-1]


def pencil(name):
    data = getattr(bpy.data, "grease_pencils_v3", bpy.data.grease_pencils).new(name)
    part = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(part)
    activate(name)
    return part


def pencil_layers(folder):
    part = pencil("Face")
    for name in ("Eyes", *(f"mouth {shape}" for shape in SHAPES)):
        part.data.layers.new(name).frames.new(1)

    def showing():
        eyes, mouth = sorted(name for name, layer in drawn.layers_by_name(part).items() if not layer.hide)
        assert eyes == "Eyes"
        return mouth[-1]

    return showing


def pencil_drawings(folder):
    part = pencil("Mouth")
    layer = part.data.layers.new("Lips")
    for frame in range(1, 10):
        layer.frames.new(frame)
    if part.type == "GPENCIL":
        modifier = part.grease_pencil_modifiers.new("Time", "GP_TIME")
    else:
        modifier = part.modifiers.new("Time", "GREASE_PENCIL_TIME")
    modifier.mode = "FIX"
    return lambda: SHAPES[modifier.offset - 1] if len(layer.frames) == 9 else "a drawing is lost"


def whole_number(folder):
    bpy.ops.object.empty_add()
    part = bpy.context.object
    part["mouth"] = 8
    part.id_properties_ui("mouth").update(min=0, max=8)
    return lambda: SHAPES[part["mouth"]]


def image_sequence(folder):
    image = bpy.data.images.load(str(save_pictures(folder, [f"m{n}" for n in range(1, 10)]) / "m1.png"))
    image.source = "SEQUENCE"
    user = card(image)[1].image_user
    return lambda: SHAPES[user.frame_offset] if user.frame_duration == 1 else "the sequence runs on"


def sprite_sheet(folder):
    plane, node = card(bpy.data.images.new("Sheet", 12, 12))
    for corner in plane.data.uv_layers[0].data:
        corner.uv /= 3
    tree = node.id_data
    mapping = tree.nodes.new("ShaderNodeMapping")
    tree.links.new(mapping.outputs[0], node.inputs["Vector"])

    def showing():
        column, row = np.rint(np.array(mapping.inputs["Location"].default_value[:2]) * 3).astype(int)
        return SHAPES[(2 - row) * 3 + column]

    return showing


KINDS = [cutouts, pencil_layers, pencil_drawings, whole_number, image_sequence, sprite_sheet]


@pytest.mark.parametrize("make", KINDS)
def test_each_kind_bakes_with_no_mapping_and_is_exported_and_removed(make, cue_file, tmp_path):
    showing = make(tmp_path / "pictures")
    before = snapshot()
    speak(cue_file)
    assert "".join(holds(showing)) == SAID and states() == ["CURRENT"]
    lipsync.change_cue(index=3, shape="G")
    assert "".join(holds(showing)) == "XDAGADX"
    lipsync.export_file(filepath=str(tmp_path / "out.json"))
    assert "".join(cue.shape for cue in lipsync_addon.read(tmp_path / "out.json").cues) == "XDAGADX"
    lipsync.remove_all()
    assert snapshot() == before


@pytest.mark.parametrize(
    ("names", "wanted"),
    [
        ("AI E O U MBP FV L WQ etc rest", "rest AI MBP U MBP AI rest"),
        ("A B C D E F", "A D A F A D A"),
        ("open closed", "closed open closed open closed open closed"),
    ],
)
def test_a_set_that_lacks_shapes_falls_back(names, wanted, cue_file, tmp_path):
    lipsync.add_mouths(directory=str(save_pictures(tmp_path / "pictures", names.split())))
    speak(cue_file)
    assert holds(visible_cutout) == wanted.split()


@pytest.mark.parametrize("stepped", [False, True])
def test_speech_never_flickers_and_shows_every_closure(tmp_path, spoken, stepped):
    showing = cutouts(tmp_path / "pictures")
    bpy.context.object.lipsync.stepped = stepped
    lipsync_addon.write(spoken, tmp_path / "line.json")
    speak(tmp_path / "line.json")
    shown = sheet(showing, range(1, round(spoken.duration * 24) + 6))
    assert min(len(list(hold)) for _, hold in groupby(shown)) >= 2
    assert not stepped or shown[0:-1:2] == shown[1::2]
    closures = [cue for cue in spoken.cues if cue.shape == "A"]
    assert len(closures) >= 5
    for start, end, _ in closures:
        assert "A" in shown[int(start * 24) - 2 : int(end * 24) + 2]


def test_shape_keys_can_switch_hard(avatar, cue_file, tmp_path):
    lipsync.edit_mapping()
    avatar.lipsync.switched = True
    lipsync.save_mapping(filepath=str(tmp_path / "hard.json"))
    lipsync.reset_mapping()
    lipsync.load_mapping(filepath=str(tmp_path / "hard.json"))
    speak(cue_file)
    values = play(FRAMES)
    assert set(values.ravel()) == {0, 1} and values.sum(axis=1).max() == 1


def test_layers_that_no_line_shows_stay_hidden_while_any_line_is_left(cue_file, tmp_path):
    showing = pencil_layers(tmp_path)
    speak(cue_file, 1)
    speak(cue_file, 101)
    bpy.context.scene.lipsync.line_index = 0
    lipsync.remove_line()
    assert "".join(shown for shown, _ in groupby(sheet(showing, range(1, 160)))) == SAID


def test_a_drawing_that_was_switched_by_hand_stays(cue_file, tmp_path):
    whole_number(tmp_path)
    speak(cue_file)
    bpy.context.object["mouth"] = SHAPES.index("H")
    bpy.context.object.keyframe_insert('["mouth"]', frame=12)
    reopen(tmp_path / "scene.blend")
    lipsync.bake_line(hand_keys="KEEP")
    assert sheet(lambda: SHAPES[bpy.context.object["mouth"]], [10, 12, 20]) == list("DHA")


def test_the_editor_takes_objects_of_any_names(scene, cue_file):
    bpy.ops.object.empty_add()
    bpy.context.object.name = "Mouth"
    for name in ("Smirk", "Yell", "Whistle"):
        bpy.ops.mesh.primitive_plane_add()
        bpy.context.object.name, bpy.context.object.parent = name, bpy.data.objects["Mouth"]
    for shape, name in (("X", "Smirk"), ("D", "Yell"), ("F", "Whistle")):
        activate(name)
        lipsync.take_shape(target=f"shape {shape}")
    speak(cue_file)
    assert holds(visible_cutout) == ["Smirk", "Yell", "Smirk", "Whistle", "Smirk", "Yell", "Smirk"]


def test_a_folder_that_is_no_set_of_mouths_is_refused(tmp_path):
    assert_refused("cannot be read as a folder", lipsync.add_mouths, directory=str(tmp_path / "absent"))
    folder = save_pictures(tmp_path / "pictures", ["cat", "dog"])
    assert_refused("no set of mouth pictures", lipsync.add_mouths, directory=str(folder))
    (save_pictures(folder, SHAPES) / "D.png").write_text("no picture")
    assert_refused("D.png: Blender cannot read it", lipsync.add_mouths, directory=str(folder))
    assert not bpy.data.objects and not bpy.data.images
