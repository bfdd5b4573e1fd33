import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipsync_addon.motion import MouthSettings, Placement, from_cues, perform
from lipsync_addon.track import SHAPES, VISEMES, Cue

CLASSIC = MouthSettings(style="classic")
KEYS = dict(zip("XABCDEFGH", ["sil", "PP", "kk", "I", "aa", "O", "U", "FF", "TH"], strict=True))


def played(cues, fps, viseme):
    """One viseme's value on each frame from second 0."""
    poses = perform(from_cues(cues, cues[-1].end), Placement(0), fps, CLASSIC)
    return poses["visemes"][-poses.first_frame :, VISEMES.index(viseme)]


@pytest.mark.parametrize(("shape", "viseme"), KEYS.items())
def test_each_shape_has_its_key(shape, viseme):
    poses = perform(from_cues([Cue(0, 1, shape)], 1), Placement(0), 24, CLASSIC)
    assert poses["visemes"][12 - poses.first_frame].tolist() == [name == viseme for name in VISEMES]


def test_the_lerp_against_values_worked_out_by_hand():
    # The factor is 1/12, 2/12, 3/12...: 1/12, then 1/12 + 11/12 * 2/12 = 17/72, then 17/72 + 55/72 * 3/12.
    cues = [Cue(0, 0.05, "D"), Cue(0.05, 1, "F")]
    reached = 41 / 96
    expected = [1 / 12, 17 / 72, reached, reached * 11 / 12, reached * 11 / 12 * 10 / 12]
    assert played(cues, 60, "aa")[:5] == pytest.approx(expected)
    assert played(cues, 60, "U")[:5] == pytest.approx([0, 0, 0, 1 / 12, 17 / 72])
    assert played(cues, 60, "U")[14] == 1


def test_a_scene_frame_shows_what_is_on_the_players_screen():
    cues = [Cue(0, 1, "D")]
    assert played(cues, 24, "aa")[:4].tolist() == played(cues, 60, "aa")[[0, 2, 5, 7]].tolist()


@given(st.lists(st.tuples(st.sampled_from(SHAPES), st.integers(1, 30)), min_size=1, max_size=20))
def test_any_cues_play_as_the_players_own_loop_does(parts):
    ends = np.cumsum([rows for _, rows in parts]).tolist()
    cues = [Cue((end - n) / 100, end / 100, shape) for (shape, n), end in zip(parts, ends, strict=True)]
    poses = perform(from_cues(cues, cues[-1].end), Placement(0), 60, CLASSIC)
    values, factor, current = np.zeros(len(VISEMES)), 0, None
    for frame in range(ends[-1] * 60 // 100):
        cue = next(cue for cue in cues if cue.start <= frame / 60 < cue.end)
        factor, current = min((factor if cue is current else 0) + 5 / 60, 1), cue
        values += ((np.array(VISEMES) == KEYS[cue.shape]) - values) * factor
        np.testing.assert_allclose(poses["visemes"][frame - poses.first_frame], values, atol=1e-6)
