import subprocess

import numpy as np
import pytest

bpy = pytest.importorskip("bpy")


def test_the_demo_speaks_acts_its_tags_and_carries_its_sound(start, played):
    process = start("demo", stdout=subprocess.PIPE)
    chatter, messages = process.communicate(timeout=300)
    assert (process.returncode, chatter) == (0, "")
    assert "Saved demo.blend" in messages
    face = played("demo.blend")
    assert min(max(face["Wolf3D_Head"][f"viseme_{name}"]) for name in ("PP", "FF", "aa", "U")) > 0.3
    assert max(face["EyeLeft"]["eyesClosed"]) == 1
    tagged = ("mouthSmileLeft", "eyeLookUp", "browDownRight", "eyeLookDown", "wink")
    assert min(max(face["Wolf3D_Head"][name]) for name in tagged) > 0.3
    firsts = [np.argmax(np.array(face["Wolf3D_Head"][name]) > 0.3) for name in tagged]
    assert firsts == sorted(set(firsts))
    assert bpy.context.scene.camera
    assert [bool(sound.packed_file) for sound in bpy.data.sounds] == [True] * bpy.app.build_options.audaspace
