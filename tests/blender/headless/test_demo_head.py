import numpy as np
import pytest

from lipsync_addon.track import VISEMES

bpy = pytest.importorskip("bpy")


def points(name, material, **weights):
    """The evaluated vertices, in millimetres, of a mesh's faces that have a material."""
    part = bpy.data.objects[name]
    for block in part.data.shape_keys.key_blocks:
        block.value = weights.get(block.name, 0.0)
    mesh = part.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    slot = part.data.materials.find(material)
    chosen = sorted(
        {index for face in mesh.polygons if face.material_index == slot for index in face.vertices}
    )
    return np.array([mesh.vertices[index].co for index in chosen]) * 1000


def lips(viseme):
    """The gap at the middle of the lips, their width, and how far forward they reach."""
    found = points("Wolf3D_Head", "Lips", **{f"viseme_{viseme}": 1.0})
    heights = np.sort(found[np.abs(found[:, 0]) < 0.01, 2])
    half = len(heights) // 2
    return heights[half] - heights[half - 1], np.ptp(found[:, 0]), -found[:, 1].min()


@pytest.mark.parametrize("mesh", ["Wolf3D_Head", "Wolf3D_Teeth", "EyeLeft", "EyeRight"])
def test_it_has_ready_player_mes_names(head, mesh):
    wanted = [*(f"viseme_{name}" for name in VISEMES), "mouthOpen", "mouthSmile", "eyesClosed"]
    assert bpy.data.objects[mesh].data.shape_keys.key_blocks.keys()[1 : len(wanted) + 1] == wanted
    assert bpy.data.objects[mesh].find_armature() == head


def test_each_viseme_has_the_look_of_its_sound(head):
    gap, width, reach = (
        dict(zip(VISEMES, column, strict=True)) for column in np.transpose([*map(lips, VISEMES)])
    )
    assert {name for name in VISEMES if gap[name] < 0.5} == {"sil", "PP"}
    assert set(sorted(gap, key=gap.get)[-2:]) == {"aa", "O"}  # as on Ready Player Me
    assert sorted(width, key=width.get)[:2] == ["U", "O"]
    assert max(width, key=width.get) == "I"
    assert max(reach, key=reach.get) == "U"


def test_the_tongue_comes_between_the_teeth_for_th_alone(head):
    teeth = points("Wolf3D_Teeth", "Teeth")[:, 1].min()
    tips = {name: points("Wolf3D_Head", "Tongue", **{f"viseme_{name}": 1.0})[:, 1].min() for name in VISEMES}
    assert [name for name, tip in tips.items() if tip < teeth] == ["TH"]


def test_the_lower_teeth_drop_and_the_eyes_shut(head):
    shut, wide = points("Wolf3D_Teeth", "Teeth"), points("Wolf3D_Teeth", "Teeth", mouthOpen=1.0)
    assert wide[:, 2].max() == shut[:, 2].max()
    assert wide[:, 2].min() < shut[:, 2].min() - 20
    lashes = points("EyeLeft", "Pupil", eyesClosed=1.0)
    middle = np.abs(lashes[:, 0] - np.median(lashes[:, 0])) < 1
    assert np.ptp(lashes[middle, 2]) < 5 < 30 < np.ptp(points("EyeLeft", "White")[:, 2])
