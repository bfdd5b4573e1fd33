import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipsync_addon.motion import PRESETS, Placement, perform, thin
from lipsync_addon.rigs import arkit_curves

FRAMES = st.lists(st.tuples(st.floats(0, 1) | st.floats(0, 0.1), st.booleans()), min_size=1, max_size=60)


def test_straight_stretches_need_only_their_ends():
    values = np.interp(np.arange(1000), [100, 110, 130], [0, 1, 0])
    assert thin(values, np.zeros(1000, bool)).tolist() == [0, 100, 110, 130, 999]


def test_a_small_wobble_gets_no_keys():
    values = 0.5 + 0.01 * np.sin(np.arange(100))
    assert thin(values, np.zeros(100, bool)).tolist() == [0, 99]
    assert thin(values, np.zeros(100, bool), stepped=True).tolist() == [0]


@given(FRAMES, st.booleans())
def test_keys_stay_within_the_tolerance_and_meet_closures_and_zeros(frames, stepped):
    values, exact = map(np.array, zip(*frames, strict=True))
    keys, every = thin(values, exact, stepped), np.arange(len(values))
    if stepped:
        keyed = values[keys[np.searchsorted(keys, every, side="right") - 1]]
    else:
        keyed = np.interp(every, keys, values[keys])
    error = np.abs(keyed - values)
    assert error.max() <= 0.03
    assert error[exact].max(initial=0) <= 0.0005
    assert error[values == 0].max(initial=0) < 1e-9


@pytest.mark.parametrize("preset", ["normal", "cartoon"])
@pytest.mark.parametrize("rig", ["visemes", "arkit"])
def test_most_frames_of_a_curve_need_no_key(sentence, rig, preset):
    poses = perform(sentence, Placement(1), 24, PRESETS[preset])
    curves = poses["visemes"].T if rig == "visemes" else arkit_curves(poses["visemes"]).values()
    keys = [len(thin(curve, poses["closed"], PRESETS[preset].stepped)) for curve in curves]
    assert np.mean(keys) < 0.4 * len(poses)
