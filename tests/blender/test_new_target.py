"""The architecture page's example is all that a new kind of target needs."""

import re

import numpy as np
import pytest

import lipsync_addon
from lipsync_addon.blender.animation import actions
from lipsync_addon.blender.targets import kinds
from lipsync_addon.track import VISEMES
from tests.blender.stage import THINNED, expected, lines, lipsync, snapshot, speak

NAMES = [f"viseme_{name}" for name in VISEMES]


@pytest.fixture
def kind(avatar, root, monkeypatch):
    """The example's class, as the only kind that the avatar has."""
    example = re.search(r"```python\n(.*?)```", (root / "docs/architecture.md").read_text(), re.S)[1]
    module = {"__package__": kinds.__package__}
    exec(example, module)
    monkeypatch.setattr(kinds, "PARTS", [module["CustomProperties"]])
    for name in NAMES:
        avatar[name] = 0.0
    return module["CustomProperties"]


def play(scene, avatar, frames):
    return np.array([scene.frame_set(frame) or [avatar[name] for name in NAMES] for frame in frames])


def test_it_is_detected_baked_edited_exported_and_removed(kind, scene, avatar, cue_file, tmp_path):
    before = snapshot()
    speak(cue_file)
    wanted = expected(lipsync_addon.read(cue_file), range(60))
    np.testing.assert_allclose(play(scene, avatar, range(60))[:, 1:], wanted, atol=THINNED)

    for point in actions.fcurves(avatar.animation_data).find('["viseme_U"]').keyframe_points:
        point.co.y = 0
    assert lines()[0].edited
    lipsync.export_file(filepath=str(tmp_path / "out.json"))
    assert "F" not in {cue.shape for cue in lipsync_addon.read(tmp_path / "out.json").cues}

    lipsync.remove_all(hand_keys="REPLACE")
    assert snapshot() == before and not play(scene, avatar, range(60)).any()


def test_switched_it_shows_exactly_one_control(kind, scene, avatar, cue_file):
    kind.switched = True
    speak(cue_file)
    played = play(scene, avatar, range(60))
    assert set(played.ravel()) == {0, 1} and (played.sum(axis=1) == 1).all()
    assert [VISEMES[index] for index in played[[2, 13, 21, 28, 58]].argmax(axis=1)] == [
        "sil",
        "aa",
        "PP",
        "U",
        "sil",
    ]
