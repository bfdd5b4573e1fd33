"""What the commands that need Blender have in common: finding it, and the options of a performance."""

from __future__ import annotations

import argparse
import sys
from importlib import import_module
from pathlib import Path

from .. import rigs
from ..blender.headless.options import SceneOptions
from ..errors import LipSyncError, refusal
from ..motion import LIMITS, PRESETS, MouthSettings
from ..motion.mouth_settings import SETTINGS, STYLES
from . import face_flags, inputs
from .process import UsageError

DEMO_SOUND = Path(__file__).parents[1] / "blender" / "headless" / "demo" / "line" / "hello.ogg"
_SLOWEST_FPS, _FASTEST_FPS = 1, 240
_SLIDERS = {
    "strength": "how far the mouth moves",
    "smoothness": "how softly shapes change",
    "lead": "seconds by which the mouth is early",
    "loudness": "how much wider loud syllables open",
    "teeth": "how far the teeth follow the jaw",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("performance", "What is not given is as the avatar has it.").add_argument
    add("--object", metavar="NAME", help="any part of the avatar that speaks, if the file has several")
    add("--mapping", type=Path, metavar="FILE", help="a saved mapping, in place of the detected rig")
    add("--make-mouth", action="store_true", help="first give a head with no mouth shapes its own")
    fps = inputs.frame_rate(_SLOWEST_FPS, _FASTEST_FPS)
    add("--fps", type=fps, metavar="N", help="frames a second (default: the file's, else 24)")
    add("--style", choices=STYLES, help="default: natural")
    add("--preset", choices=PRESETS, help="a starting point for the settings below")
    for name, meaning in _SLIDERS.items():
        limits = "{:g} to {:g}, default {:g}".format(*LIMITS[name], getattr(MouthSettings, name))
        add(f"--{name}", type=float, metavar="X", help=f"{meaning} ({limits})")
    add("--stepped", action="store_const", const=True, help="hold each pose for two frames")
    face_flags.add_arguments(parser, "also blinks, gaze, brows, head and mood", has_scene=True)


def options(args: argparse.Namespace) -> SceneOptions:
    mouth_settings = {name: getattr(PRESETS[args.preset], name) for name in SETTINGS if args.preset}
    mouth_settings |= {name: given for name in SETTINGS if (given := getattr(args, name)) is not None}
    try:
        MouthSettings(**mouth_settings)
    except LipSyncError as error:
        raise UsageError(error.notice) from None
    mapping = rigs.read_mapping(args.mapping) if args.mapping else None
    return SceneOptions(
        _open_scene(), args.object, args.fps, mouth_settings, mapping, make_mouth=args.make_mouth
    )


def start_blender() -> None:
    """Call this before importing anything that needs `bpy`."""
    try:
        import_module("..blender.headless.loaded_avatar", __package__)
    except ImportError as error:
        raise refusal(
            "blender-missing",
            "this command needs Blender ({cause}). In the project's folder run pip install "
            '".[blender]" on Python 3.11 or 3.13, or install the extension and run blender -c '
            "lipsync",
            cause=str(error),
        ) from None


def decode(source: Path, target: Path) -> None:
    """Blender's decoder, for m4a and video. Call `start_blender` first."""
    from ..blender.headless.loading import scenes

    scenes.decode(source, target)


def _open_scene() -> Path | None:
    """The SCENE.blend of `blender -b SCENE.blend …`."""
    bpy = sys.modules.get("bpy")
    return Path(bpy.data.filepath) if bpy and bpy.app.binary_path and bpy.data.filepath else None
