import numpy as np
import pytest

from lipsync_addon.formats.clips import quaternions

TURNS = quaternions.normalised(np.random.default_rng(0).normal(size=(200, 4)))
RIGHT_ANGLES = quaternions.of_euler(np.radians([[30, 90, 10], [180, 0, 0], [0, -90, 170], [0, 180, 0]]))


@pytest.mark.parametrize("turns", [TURNS, RIGHT_ANGLES], ids=["any", "right angles"])
def test_matrices_and_euler_angles_give_the_same_rotation_back(turns):
    matrices = np.stack(
        [quaternions.rotated(turns, np.tile(axis, (len(turns), 1))) for axis in np.eye(3)], -1
    )
    for again in (quaternions.of_matrices(matrices), quaternions.of_euler(quaternions.to_euler(turns))):
        assert np.abs((again * turns).sum(axis=1)) == pytest.approx(1)


def test_a_turn_about_z_takes_x_to_y():
    turn = quaternions.of_vectors(np.array([0, 0, np.pi / 2]))
    assert quaternions.rotated(turn, np.array([1.0, 0, 0])) == pytest.approx([0, 1, 0])
