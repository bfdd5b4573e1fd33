"""Fixtures that every part of the suite may use."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from lipsync_addon import LipSyncError, system
from tests import parts

ROOT = Path(__file__).resolve().parent.parent
EXIT_STATUS = pytest.StashKey[int]()

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

# Most tests are not about hearing, and should be quick and alike everywhere. See the fixture `quality`.
os.environ["LIPSYNC_QUALITY"] = "fast"


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return ROOT


@pytest.fixture(scope="session", autouse=True)
def records_apart(tmp_path_factory):
    """The commands' records of what they wrote stay out of the developer's home."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def shared():
    """Real speech, avatars and samples, which may not be redistributed with the project."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the test material in ../shared")
    return folder


@pytest.fixture(scope="session")
def demo_line():
    """The demo's sound. Its text is beside it, with the suffix .txt."""
    return ROOT / "lipsync_addon" / "blender" / "headless" / "demo" / "line" / "hello.ogg"


@pytest.fixture(scope="session")
def encoder():
    """The path of the installed encoder."""
    from lipsync_addon.speech import encoder_file

    return encoder_file.find() or pytest.skip("needs the encoder: run `lipsync download`")


@pytest.fixture(scope="session")
def talk_models():
    """Skips unless words can be written down and voices told apart."""
    from lipsync_addon.speech.voices import model_file
    from lipsync_addon.speech.whisper import model_files

    try:
        model_files.required("tiny"), model_file.required()
    except LipSyncError:
        pytest.skip("needs the decoder and the voice encoder: run `lipsync download`")


@pytest.fixture(scope="session")
def dialogue(tmp_path_factory, demo_line, talk_models):
    """The demo's line, the same played slowly as a man's voice, and the line again. Gives its turns too."""
    import numpy as np
    import soundfile

    line, rate = soundfile.read(demo_line)
    low = np.fft.irfft(np.fft.rfft(line), round(len(line) / 0.75))
    pieces = [np.pad(each, (0, rate // 2)) for each in (line, low, line)]
    soundfile.write(path := tmp_path_factory.mktemp("dialogue") / "talk.wav", np.concatenate(pieces), rate)
    ends = np.cumsum([len(piece) for piece in pieces]) / rate
    return path, list(zip([0, *ends], ends, ["Speaker 1", "Speaker 2", "Speaker 1"], strict=False))


@pytest.fixture(scope="session")
def release(tmp_path_factory, encoder):
    """A release folder. CI builds it once, and names it in $LIPSYNC_RELEASE."""
    if built := os.environ.get("LIPSYNC_RELEASE"):
        return Path(built).absolute()
    folder = tmp_path_factory.mktemp("dist")
    command = [sys.executable, ROOT / "scripts" / "build_extension.py", "--output", folder]
    subprocess.run(command, env=os.environ | {"LIPSYNC_ENCODER": str(encoder.parent)}, check=True)
    return folder


@pytest.fixture(scope="session")
def zips(release):
    return {path.stem.split("-", 2)[2]: path for path in release.glob("*.zip")}


@pytest.fixture(params=["best", "fast"])
def quality(request, monkeypatch):
    """Runs a test with each quality as the default, in the programs that it starts too."""
    if request.param == "best":
        request.getfixturevalue("encoder")
    monkeypatch.setenv("LIPSYNC_QUALITY", request.param)
    return request.param


@pytest.fixture
def scene():
    """An empty scene in a new file."""
    bpy = pytest.importorskip("bpy")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


@pytest.fixture
def head(scene):
    """The armature of the demo head, active in an empty scene."""
    from lipsync_addon.blender.headless.demo.demo_head import build_head

    return build_head()


@pytest.fixture(scope="session")
def head_files(tmp_path_factory):
    """The demo head with a beard and a body clip named Nod, saved as each kind of avatar, by suffix."""
    bpy = pytest.importorskip("bpy")
    from lipsync_addon.blender.headless.demo.demo_head import build_head

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    armature = build_head()
    beard = bpy.data.objects["Wolf3D_Head"].copy()
    beard.name, beard.data = "Wolf3D_Beard", beard.data.copy()
    bpy.context.scene.collection.objects.link(beard)
    neck = armature.pose.bones["Neck"]
    for frame, neck.rotation_quaternion in ((1, (1, 0, 0, 0)), (13, (0.99, 0.14, 0, 0)), (25, (1, 0, 0, 0))):
        neck.keyframe_insert("rotation_quaternion", frame=frame)
    armature.animation_data.action.name, bpy.context.scene.frame_end = "Nod", 25
    folder = tmp_path_factory.mktemp("аватар 顔")
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "head.blend"), copy=True)
    bpy.ops.export_scene.gltf(filepath=str(folder / "head.glb"))
    bpy.ops.export_scene.fbx(
        filepath=str(folder / "head.fbx"), bake_anim_use_nla_strips=False, bake_anim_use_all_actions=False
    )
    return {suffix: folder / f"head{suffix}" for suffix in (".blend", ".glb", ".fbx")}


@pytest.fixture
def played():
    """Open or import a file, and give each shape key's evaluated values from frame 1, by mesh and key."""
    bpy = pytest.importorskip("bpy")

    def played(path, last_frame=None):
        if Path(path).suffix.lower() == ".blend":
            bpy.ops.wm.open_mainfile(filepath=str(Path(path).absolute()), use_scripts=False)
        else:
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            bpy.ops.import_scene.fbx(filepath=str(Path(path).absolute()))
        scene, values = bpy.context.scene, {}
        for frame in range(1, (last_frame or scene.frame_end) + 1):
            scene.frame_set(frame)
            for part in (part for part in scene.objects if part.type == "MESH" and part.data.shape_keys):
                for block in part.data.shape_keys.key_blocks[1:]:
                    values.setdefault(part.name, {}).setdefault(block.name, []).append(block.value)
        return values

    return played


def pytest_addoption(parser):
    parser.addoption("--part", choices=parts.PARTS, help="run only this part of tests/parts.py")


def pytest_ignore_collect(collection_path, config):
    part = config.getoption("part")
    if part and collection_path.match("test_*.py") and not parts.has_file(part, collection_path):
        return True
    return None


def pytest_collection_modifyitems(config, items):
    if part := config.getoption("part"):
        items[:] = [item for item in items if parts.has_test(part, item.path, item.name)]


def pytest_sessionfinish(session, exitstatus):
    session.config.stash[EXIT_STATUS] = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """Leave at once: bpy 4.5 hangs, and 4.2 crashes, while Python shuts down."""
    if "bpy" in sys.modules:
        sys.stdout.flush()
        sys.stderr.flush()
        system.exit_at_once(config.stash.get(EXIT_STATUS, pytest.ExitCode.INTERNAL_ERROR))


def pytest_runtest_setup(item):
    if item.get_closest_marker("posix") and sys.platform == "win32":
        pytest.skip("needs POSIX files")
