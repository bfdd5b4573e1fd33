"""The mouth moves, or a message says exactly why not."""

import bpy
import numpy as np
import pytest

import lipsync_addon
from lipsync_addon.blender import avatars
from lipsync_addon.blender.storage import settings
from lipsync_addon.blender.targets.measuring.meshes import points
from lipsync_addon.rigs import Mapping
from tests.blender.stage import (
    HEAD,
    TEETH,
    VISEME_KEYS,
    activate,
    assert_refused,
    assert_speaks,
    curve,
    hand_key,
    key,
    lipsync,
    one,
    play,
    push_down,
    reopen,
    shape_keys,
    speak,
    states,
    vertices,
)


def share_the_mesh():
    twin = bpy.data.objects.new("Twin", bpy.data.objects[HEAD].data)
    bpy.context.scene.collection.objects.link(twin)


def solo_a_track():
    hand_key("eyesClosed", {1: 0, 5: 1})
    push_down(shape_keys()).is_solo = True


def subtract_the_action():
    hand_key("eyesClosed", {1: 0, 5: 1})
    push_down(shape_keys())
    shape_keys().animation_data.action_blend_type = "SUBTRACT"


def for_all_visemes(change):
    return lambda: [change(key(name)) for name in ("viseme_sil", *VISEME_KEYS)]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (share_the_mesh, "Wolf3D_Head shares its mesh.*Make Single User"),
        (lambda: setattr(bpy.data.objects[HEAD], "show_only_shape_key", True), "Wolf3D_Head is pinned"),
        (lambda: setattr(shape_keys(), "use_relative", False), "are absolute"),
        (lambda: setattr(shape_keys().animation_data_create(), "action_influence", 0), "no influence"),
        (solo_a_track, "plays solo"),
        (subtract_the_action, "multiplies or subtracts"),
        (for_all_visemes(lambda block: setattr(block, "mute", True)), "viseme_.* is muted"),
        (for_all_visemes(lambda block: setattr(block, "slider_max", 0)), "ends at 0"),
        (for_all_visemes(lambda block: block.driver_add("value")), "a driver controls viseme_"),
    ],
)
def test_a_face_that_cannot_move_is_refused(avatar, cue_file, spoil, words):
    spoil()
    assert_refused(words, lipsync.import_file, filepath=str(cue_file))


def test_single_keys_that_cannot_move_are_named(avatar, cue_file, capsys):
    key("viseme_O").mute = True
    key("mouthOpen", TEETH).driver_add("value").driver.expression = "0.25"
    hand_key("viseme_U", {200: 0.5})
    curve("viseme_U").lock = True
    speak(cue_file)
    said = capsys.readouterr().out
    assert "Wolf3D_Head: viseme_O is muted" in said
    assert "Wolf3D_Teeth: a driver controls mouthOpen" in said
    assert "the F-curve of viseme_U is muted or locked" in said
    assert one("viseme_aa", [13])[0] > 0.3
    assert one("mouthOpen", [13], TEETH)[0] == pytest.approx(0.25)
    assert len(curve("viseme_U").keyframe_points) == 1


def test_keys_that_were_never_sculpted_are_reported(avatar, cue_file, capsys):
    for name in VISEME_KEYS:
        key(name).data.foreach_set("co", points(key("Basis")).ravel())
    speak(cue_file)
    assert "move no vertex" in capsys.readouterr().out


def test_keys_that_a_vertex_group_hides_are_reported(avatar, cue_file, capsys):
    mask = bpy.data.objects[HEAD].vertex_groups.new(name="Mask")
    for name in VISEME_KEYS:
        key(name).vertex_group = mask.name
    speak(cue_file)
    np.testing.assert_array_equal(vertices(13), vertices(70))
    assert "check their vertex group" in capsys.readouterr().out
    mask.add(range(len(vertices(70))), 1, "REPLACE")
    speak(cue_file)
    assert "Warning" not in capsys.readouterr().out


@pytest.mark.parametrize(("target", "weight"), [("aa", 0), ("aa", -1), ("TH", 1)])
def test_a_mapping_that_moves_nothing_is_reported(avatar, cue_file, capsys, target, weight):
    settings.set_mapping(avatars.find(avatar), Mapping(visemes={target: (("viseme_aa", weight),)}))
    speak(cue_file)
    assert not play(range(60)).any()
    assert "The mapping moves nothing" in capsys.readouterr().out


def test_a_line_that_was_pushed_down_is_not_doubled(avatar, cue_file):
    speak(cue_file)
    push_down(shape_keys())
    assert_refused("pushed down", lipsync.bake_line)


@pytest.fixture
def linked(avatar, scene, tmp_path):
    """The avatar's collection, linked into a new file."""
    collection = bpy.data.collections.new("Character")
    for part in list(scene.objects):
        collection.objects.link(part)
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {collection})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.collections = ["Character"]
    return wanted.collections[0]


def test_a_linked_avatar(linked, cue_file):
    bpy.context.scene.collection.children.link(linked)
    activate(HEAD)
    assert_refused("linked from another file.*Library Override", lipsync.import_file, filepath=str(cue_file))


def test_an_instance_of_a_linked_avatar(linked, cue_file):
    bpy.ops.object.collection_instance_add(collection=linked.name)
    assert_refused("instance of a collection.*Library Override", lipsync.import_file, filepath=str(cue_file))


def test_an_overridden_avatar(linked, cue_file, tmp_path):
    bpy.context.scene.collection.children.link(linked)
    override = linked.override_hierarchy_create(
        bpy.context.scene, bpy.context.view_layer, do_fully_editable=True
    )
    activate(HEAD)
    if bpy.data.objects[HEAD].data.library:
        assert_refused("mesh data of Wolf3D_Head is linked", lipsync.import_file, filepath=str(cue_file))
    for part in (override.objects[HEAD], override.objects[TEETH]):
        part.data = part.data.override_create() if part.data.library else part.data
        part.data.override_library.is_system_override = False
    override.objects["Armature"].lipsync.strength = 0.8
    lipsync.edit_mapping()
    speak(cue_file)
    reopen(tmp_path / "shot.blend")
    assert states() == ["CURRENT"]
    reopen(tmp_path / "shot.blend")
    assert_speaks(lipsync_addon.read(cue_file), range(60), strength=0.8)
    assert states() == ["CURRENT"]
