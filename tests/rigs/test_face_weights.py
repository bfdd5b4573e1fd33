import numpy as np
import pytest

from lipsync_addon.directions import EMOTIONS, Direction
from lipsync_addon.motion import Layer, from_cues
from lipsync_addon.motion.face import Acting, act_alone
from lipsync_addon.rigs.arkit import MIXES
from lipsync_addon.rigs.expressions import KNOWN
from lipsync_addon.rigs.face import arkit_face_curves, controls_in, face_weights, known_sets
from lipsync_addon.track import Cue

TRACK = from_cues([Cue(0, 0.5, "X"), Cue(0.5, 1, "D"), Cue(1, 1.1, "A"), Cue(1.1, 2, "C"), Cue(2, 3, "X")], 3)
ARKIT = tuple(arkit_face_curves(act_alone(TRACK, Acting())))
VRM = ("blink", "blinkLeft", "blinkRight", "happy", "angry", "sad", "surprised")


def weights(layer, controls, *directions, **acting):
    return face_weights(known_sets(layer, controls)[0], act_alone(TRACK, Acting(**acting), directions)[layer])


def test_no_control_has_two_layers_or_is_the_mouths():
    controls = [name for layer in KNOWN for name in controls_in(known_sets(layer, ARKIT)[0])]
    assert len(controls) == len(set(controls))
    assert not {*controls} & {"mouthOpen", *(name for mix in MIXES.values() for name in mix)}


@pytest.mark.parametrize("controls", [ARKIT, VRM, ("Fcl_MTH_Fun", "Fcl_MTH_Angry", "Fcl_EYE_Surprised")])
@pytest.mark.parametrize("mood", EMOTIONS)
def test_every_mood_shows_on_each_family_of_rigs(controls, mood):
    assert max(values[0] for values in weights(Layer.MOOD, controls, mood=mood).values()) > 0.05


@pytest.mark.parametrize(
    ("controls", "shut"), [(ARKIT, "eyeBlinkLeft"), (VRM, "blinkLeft"), (("eyesClosed",),) * 2]
)
def test_a_wink_shuts_one_eye_or_else_both(controls, shut):
    lids = weights(Layer.BLINKS, controls, Direction("wink", offset=1))
    assert [name for name, values in lids.items() if values[115] > 0.9] == list(np.ravel(shut))


def test_a_character_smiles_more_on_one_side_in_every_take():
    def ratio(**acting):
        smile = weights(Layer.MOOD, ARKIT, mood="happy", **acting)
        return smile["mouthSmileLeft"].mean() / smile["mouthSmileRight"].mean()

    assert 0.1 < abs(np.log(ratio())) < 0.3
    assert ratio(seed=5) == pytest.approx(ratio()) != ratio(actor=1)


def test_what_parts_the_lips_gives_way_to_a_closure():
    played = act_alone(TRACK, Acting("disgusted"))[Layer.MOOD]
    sneer = face_weights(known_sets(Layer.MOOD, ARKIT)[0], played, ["mouthUpperUpLeft"])["mouthUpperUpLeft"]
    assert sneer[70] > 0.25 and sneer[103] < 0.01


def test_a_valid_avatar_smiles_with_its_own_shape_keys():
    controls = tuple(
        f"h_expressions.{name}_h" for name in ("LsmileClose", "RsmileClose", "LmouthSad", "Kiss")
    )
    smiling = [
        name for name, values in weights(Layer.MOOD, controls, mood="happy").items() if values[0] > 0.5
    ]
    assert smiling == list(controls[:2])
