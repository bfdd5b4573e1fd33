"""The demo head on its stage, acting with its whole face."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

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
    options = replace(options, acting={"face": True} | options.acting)
    demo = LoadedAvatar(Path("the demo head"), options, avatars.find(build_head()))
    portrait.set_stage(demo)
    return demo


def save(track: Track, sound: Path, path: Path) -> list[Notice]:
    """Save a scene that opens on the face and needs no other file. Returns warnings."""
    with load(SceneOptions()).saying(track, sound, audible=True) as warnings:
        for packable in bpy.data.sounds:
            packable.pack()
        for area in (area for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D"):
            view: Any = area.spaces.active
            view.region_3d.view_perspective, view.show_region_ui = "CAMERA", True
            view.shading.type, view.shading.light = "SOLID", "STUDIO"
            view.shading.studio_light, view.shading.show_specular_highlight = "paint.sl", False
        scenes.save(path)
    return warnings
