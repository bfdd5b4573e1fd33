from dataclasses import replace

import numpy as np
import pytest

from lipsync_addon import rigs
from lipsync_addon.motion import MouthSettings
from lipsync_addon.track import SHAPES, VISEMES

NATURAL, CLASSIC = MouthSettings(), MouthSettings(style="classic")
AA = VISEMES.index("aa")


def curves_of(meshes, poses, mouth_settings=NATURAL, mapping=None):
    weights = rigs.mouth_weights(mapping or rigs.detect(meshes), meshes, poses, mouth_settings)
    return {(mesh, key): curve for mesh, curves in weights.items() for key, curve in curves.items()}


def of_mesh(curves, mesh):
    return {key: curve for (name, key), curve in curves.items() if name == mesh}


def test_head_and_beard_get_the_visemes_and_the_eyes_nothing(one_by_one, viseme_keys):
    keys = [*viseme_keys, "mouthOpen", "mouthSmile"]
    curves = curves_of(dict.fromkeys(["Wolf3D_Head.001", "Wolf3D_Beard", "EyeLeft.001"], keys), one_by_one)
    assert set(curves) == {(mesh, key) for mesh in ("Wolf3D_Head.001", "Wolf3D_Beard") for key in viseme_keys}
    np.testing.assert_array_equal([curves["Wolf3D_Beard", key] for key in viseme_keys], np.eye(15))


@pytest.mark.parametrize("mesh", ["Popeye", "Blue Eyes", "Wolf3D_Avatar"])
def test_the_only_mesh_is_the_face_whatever_its_name(one_by_one, viseme_keys, mesh):
    assert len(curves_of({mesh: viseme_keys}, one_by_one)) == 15


@pytest.mark.parametrize(
    ("mouth_settings", "aa_to_u"),
    [
        (NATURAL, [0.8, 0.43, 0, 0.73, 0]),
        (MouthSettings(teeth=0.5), [0.4, 0.215, 0, 0.365, 0]),
        (CLASSIC, [1] * 5),
    ],
)
def test_teeth_go_by_mouth_open_alone(one_by_one, viseme_keys, mouth_settings, aa_to_u):
    keys = [*viseme_keys, "mouthOpen", "jawOpen"]
    teeth = of_mesh(
        curves_of({"Head": keys, "Wolf3D_Teeth": keys}, one_by_one, mouth_settings), "Wolf3D_Teeth"
    )
    assert list(teeth) == ["mouthOpen"]
    assert teeth["mouthOpen"] == pytest.approx([0] * AA + aa_to_u)


def test_classic_teeth_take_the_largest_vowel_and_not_the_sum(one_by_one, viseme_keys):
    poses = one_by_one.with_curves(visemes=np.tile(np.float32([0] * AA + [0.3, 0, 0.5, 0.2, 0]), (15, 1)))
    assert (
        curves_of({"Head": viseme_keys, "Teeth": ["mouthOpen"]}, poses, CLASSIC)["Teeth", "mouthOpen"][0]
        == 0.5
    )


def test_teeth_without_it_use_their_visemes_or_else_jaw_open(one_by_one, viseme_keys):
    own = curves_of({"Head": viseme_keys, "Teeth": [*viseme_keys, "jawOpen"]}, one_by_one)
    assert list(of_mesh(own, "Teeth")) == viseme_keys
    jaw = curves_of({"Head": viseme_keys, "Teeth": ["jawOpen"]}, one_by_one)["Teeth", "jawOpen"]
    assert jaw[AA:] == pytest.approx([0.22, 0.12, 0, 0.2, 0], abs=0.005)


def test_teeth_follow_the_jaw_of_an_arkit_or_jaw_only_head(one_by_one, arkit_keys):
    arkit = curves_of(dict.fromkeys(["Head", "Teeth"], [*arkit_keys, "mouthOpen"]), one_by_one)
    assert list(of_mesh(arkit, "Teeth")) == ["mouthOpen"]
    assert arkit["Teeth", "mouthOpen"] == pytest.approx(arkit["Head", "jawOpen"] * 2.2)
    plain = curves_of(dict.fromkeys(["Head", "Teeth"], ["mouthOpen"]), one_by_one)
    np.testing.assert_array_equal(plain["Teeth", "mouthOpen"], plain["Head", "mouthOpen"])
    assert plain["Head", "mouthOpen"].max() == 1


def test_a_key_that_only_the_teeth_have_is_keyed_if_mapped(one_by_one):
    mapping = rigs.Mapping.of_rows([("TH", "lips", 1), ("TH", "tongue", 0.5)])
    curves = curves_of({"Head": ["lips"], "Teeth": ["mouthOpen", "tongue"]}, one_by_one, mapping=mapping)
    assert curves["Teeth", "tongue"][VISEMES.index("TH")] == 0.5


def test_five_vowel_rigs_take_the_vowels_and_keep_them_exact(one_by_one):
    meshes = {"顔": list("あいうえお")}
    np.testing.assert_array_equal(
        [curves_of(meshes, one_by_one)["顔", key] for key in "あいうえお"], np.eye(5, 15)
    )
    assert rigs.exact_frames(rigs.detect(meshes), one_by_one).all()


def test_only_closures_are_exact_unless_the_values_are_verbatim(one_by_one, viseme_keys):
    mapping = rigs.detect({"Head": viseme_keys})
    np.testing.assert_array_equal(rigs.exact_frames(mapping, one_by_one), one_by_one["closed"])
    assert rigs.exact_frames(mapping, replace(one_by_one, verbatim=True)).all()


@pytest.mark.parametrize("mouth_settings", [NATURAL, CLASSIC])
def test_a_shape_may_have_a_list_of_keys(one_by_one, mouth_settings):
    mapping = rigs.Mapping.of_rows([], [("D", "jaw", 0.5), ("D", "lips", 1), ("E", "jaw", 0.25)])
    curves = curves_of({"Head": ["jaw", "lips"]}, one_by_one, mouth_settings, mapping)
    assert curves["Head", "jaw"][: len(SHAPES)].tolist() == [0, 0, 0, 0, 0.5, 0.25, 0, 0, 0]
    assert curves["Head", "lips"][SHAPES.index("D")] == 1


def test_in_classic_a_shapes_list_replaces_only_its_own_viseme(one_by_one, viseme_keys):
    meshes = {"Head": viseme_keys}
    mapping = replace(rigs.detect(meshes), shapes={"C": (("viseme_E", 1),)})
    curves = curves_of(meshes, one_by_one, CLASSIC, mapping)
    assert (
        curves["Head", "viseme_E"][SHAPES.index("C")] == curves["Head", "viseme_aa"][SHAPES.index("D")] == 1
    )


def test_the_jaw_bone_opens_for_vowels_and_is_shut_in_closures(one_by_one):
    degrees = np.degrees(rigs.jaw_angles(rigs.Mapping(jaw_bone="Jaw", jaw_degrees=12), one_by_one))
    assert degrees[[0, 1, AA]] == pytest.approx([0, 0, 12])
    assert 0 < degrees[VISEMES.index("SS")] < degrees[VISEMES.index("E")] < 12


def test_arkit_curves_are_those_of_an_arkit_head(one_by_one, arkit_keys):
    head = of_mesh(curves_of({"Head": arkit_keys}, one_by_one), "Head")
    np.testing.assert_equal(rigs.arkit_curves(one_by_one["visemes"]), head)


def test_key_values_lead_back_to_their_visemes(viseme_keys):
    visemes = np.random.default_rng(0).random((20, 15))
    values = dict(zip(viseme_keys, visemes.T, strict=True))
    found = rigs.visemes_of(rigs.detect({"Head": viseme_keys}), values, near=np.full((10, 15), 0.5))
    np.testing.assert_allclose(found, visemes, atol=1e-6)


def test_mixed_keys_lead_back_to_what_was_baked_and_to_an_edit(one_by_one, arkit_keys):
    values = rigs.arkit_curves(one_by_one["visemes"])
    values["jawOpen"][0] = 0.4
    found = rigs.visemes_of(rigs.detect({"Head": arkit_keys}), values, near=one_by_one["visemes"])
    np.testing.assert_allclose(found[1:], one_by_one["visemes"][1:], atol=1e-4)
    assert found[0].argmax() == AA
