"""Fixtures that every part of the suite may use."""

import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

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


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return ROOT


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
    return ROOT / "lipsync_addon" / "blender" / "headless" / "demo_line" / "hello.ogg"


@pytest.fixture
def scene():
    """An empty scene in a new file."""
    bpy = pytest.importorskip("bpy")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


@pytest.fixture
def head(scene):
    """The armature of the demo head, active in an empty scene."""
    from lipsync_addon.blender.headless.demo_head import build_head

    return build_head()


def pytest_sessionfinish(session, exitstatus):
    session.config.stash[EXIT_STATUS] = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """Leave at once: bpy 4.5 hangs, and 4.2 crashes, while Python shuts down."""
    if "bpy" in sys.modules:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(config.stash.get(EXIT_STATUS, pytest.ExitCode.INTERNAL_ERROR))
