"""Fixtures for using the add-on as a user would. `stage.py` has the plain helpers."""

import importlib.util
import shutil

import pytest

import lipsync_addon
from lipsync_addon import motion
from lipsync_addon.track import Cue

if not importlib.util.find_spec("bpy"):
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture
def avatar(head):
    """The demo head's armature, with the add-on registered."""
    lipsync_addon.register()
    return head


@pytest.fixture
def cue_file(tmp_path):
    """Two seconds of Rhubarb cues: rest, ah, a closure at 0.8 s, oo, a closure at 1.4 s, ah, rest."""
    times = (0, 0.25, 0.75, 0.88, 1.35, 1.48, 1.8, 2)
    cues = [Cue(start, end, shape) for start, end, shape in zip(times, times[1:], "XDAFADX", strict=False)]
    lipsync_addon.write(motion.from_cues(cues, 2), tmp_path / "cues.json")
    return tmp_path / "cues.json"


@pytest.fixture
def voice(avatar, demo_line, tmp_path):
    """A copy of the demo's sound."""
    import bpy

    if not bpy.app.build_options.audaspace:
        pytest.skip("this bpy was built without sound")
    return shutil.copyfile(demo_line, tmp_path / "voice.ogg")


@pytest.fixture(scope="session")
def spoken(demo_line):
    """The track of the demo's sound."""
    return lipsync_addon.analyze(demo_line)


@pytest.fixture
def analyses(monkeypatch):
    """The names of the files that are analysed from now on."""
    from lipsync_addon import pipeline

    names, analysis = [], pipeline.analysis
    monkeypatch.setattr(
        pipeline, "analysis", lambda path, text, **how: names.append(path.name) or analysis(path, text, **how)
    )
    return names


@pytest.fixture
def actor(avatar):
    """The avatar, set to act with its whole face."""
    avatar.lipsync.face = True
    return avatar


@pytest.fixture
def line(actor, scene, spoken):
    """The demo's line, from frame 21 to about 150, with the face."""
    from lipsync_addon.blender import baking

    baking.bake_track(scene, actor, spoken, frame=21)
    return scene.lipsync.lines[0]
