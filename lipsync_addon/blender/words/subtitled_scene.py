"""A scene that shows another's render under its subtitles.

Blender renders either a scene's camera or its Sequencer, and a scene strip cannot show its own scene.
So a second scene lays the one over the other. It holds nothing of its own, and so never goes out of date.
"""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import bpy
from bpy.types import Scene

from ...errors import refusal
from ..sequencer import strips
from . import subtitles, timeline

_TAG = "lipsync_subtitled"  # a custom property of our two strips
_SETTINGS = ("render", "render.image_settings", "render.ffmpeg", "display_settings", "view_settings")
# These decide which values the others may take.
_FIRST = ("media_type", "file_format", "format", "codec", "view_transform")


def to_render(scene: Scene) -> Scene:
    """The scene to render, with the same output settings. Adds subtitles if there are none."""
    is_video_edit = scene.render.use_sequencer and subtitles.has_other_pictures(scene)
    if not (is_video_edit or scene.camera):
        raise refusal("subtitles-no-camera", "The scene has no camera to render")
    if not subtitles.ours(scene):
        timeline.put(scene, "SUBTITLES", "PHRASES")
    if is_video_edit:
        return scene  # its render has all of its strips
    edit = next((each for each in bpy.data.scenes if _strips_showing(scene, each)), None)
    edit = edit or bpy.data.scenes.new(f"{scene.name} Subtitled")
    edit.sequence_editor_create()
    for strip in _strips_showing(scene, edit):
        strips.top_level(edit).remove(strip)
    for path in _SETTINGS:
        _copy(scene.path_resolve(path), edit.path_resolve(path))
    edit.render.use_sequencer = True
    edit.frame_start, edit.frame_end, edit.frame_step = scene.frame_start, scene.frame_end, scene.frame_step
    edit.frame_current = scene.frame_current
    for channel, scene_input in enumerate(("CAMERA", "SEQUENCER"), 1):
        strip = strips.top_level(edit).new_scene(scene_input.title(), scene, channel, scene.frame_start)
        strip.scene_input, strip.blend_type, strip[_TAG] = scene_input, "ALPHA_OVER", True
        strip.volume = float(scene_input == "CAMERA")  # each of the two would play the scene's audio
    return edit


def _strips_showing(scene: Scene, edit: Scene) -> list[Any]:
    found = strips.top_level(edit) if edit.sequence_editor else ()
    return [strip for strip in found if strip.get(_TAG) and strip.scene == scene]


def _copy(source: Any, target: Any) -> None:
    names = [each.identifier for each in source.bl_rna.properties if not each.is_readonly]
    for name in sorted(names, key=lambda name: _FIRST.index(name) if name in _FIRST else len(_FIRST)):
        with suppress(TypeError):  # a choice that the file format does not offer
            setattr(target, name, getattr(source, name))
