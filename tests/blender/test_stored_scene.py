"""Scenes from earlier releases, baked on Blender 4.2, open, play and bake again. Never make one anew."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest

import lipsync_addon
from tests.blender.stage import TEETH, lines, lipsync, one, play, speak


@pytest.mark.parametrize("name", ["scene-1.blend"])
def test_a_stored_scene(name):
    lipsync_addon.register()
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).with_name("stored") / name))
    scene = bpy.context.scene
    assert bpy.data.version[:2] == (4, 2)
    np.testing.assert_allclose(play(range(0, 350, 5)), json.loads(scene["played"]), atol=1e-3)
    assert [(line.state.name, line.edited) for line in lines()] == [("CURRENT", False), ("CURRENT", True)]

    first, edited = play(range(1, 150)), play(range(190, 350))
    scene.lipsync.lines[0].frame = 401
    lipsync.bake_all()
    assert not play(range(190)).any()
    np.testing.assert_array_equal(play(range(190, 350)), edited)
    assert np.corrcoef(play(range(401, 550)).ravel(), first.ravel())[0, 1] > 0.9  # motion may be refined
    assert one("viseme_FF", range(408, 414)).max() > 0.3  # the edited cue
    assert one("mouthOpen", range(401, 550), TEETH).max() > 0.2

    lipsync.remove_all(hand_keys="REPLACE")
    assert not play(range(550)).any()
    assert one("eyesClosed", [12])[0] == 1


@pytest.mark.parametrize("name", ["mapping-1.json"])
def test_a_stored_mapping(avatar, cue_file, name):
    lipsync.load_mapping(filepath=str(Path(__file__).with_name("stored") / name))
    speak(cue_file)
    wide, extra = play([13], names=["viseme_aa", "mouthOpen"])[0]
    assert wide > 0.3 and extra == pytest.approx(wide / 4, abs=0.04)
