"""The demo head on its stage, acting with its whole face."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import bpy

from .... import files
from ....notices import Notice
from ....track import Track
from ... import avatars
from ..loaded_avatar import LoadedAvatar
from ..loading import scenes
from ..options import SceneOptions
from ..preview import portrait
from .demo_head import build_head


def load(options: SceneOptions) -> LoadedAvatar:
    scenes.start(None, options.fps)
    demo = LoadedAvatar(Path("the demo head"), options, avatars.find(build_head()))
    demo.avatar.settings.face = True
    portrait.set_stage(demo)
    return demo


def save(track: Track, sound: Path, path: Path, finish: files.Finish) -> list[Notice]:
    """Save a scene that opens on the face and needs no other file. Returns warnings."""
    with load(SceneOptions()).saying(track, sound) as warnings:
        for packable in bpy.data.sounds:
            packable.pack()
        for area in (area for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D"):
            view: Any = area.spaces.active
            view.region_3d.view_perspective, view.show_region_ui = "CAMERA", True
            view.shading.type, view.shading.light = "SOLID", "STUDIO"
            view.shading.studio_light, view.shading.show_specular_highlight = "paint.sl", False
        scenes.save(path, finish)
    return warnings
