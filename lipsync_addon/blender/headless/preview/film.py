"""Rendering a scene as an MP4 with its sound."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
from bpy.types import Scene

from .... import files
from ....notices import Notice
from ...calls import call
from ...sequencer import strips
from ...words import timeline


def render(
    path: Path, size: int, with_subtitles: bool, progress: Callable[[float], object], finish: files.Finish
) -> None:
    """Frames are rendered one by one, because Ctrl-C cannot stop Blender's rendering of an animation."""
    scene = bpy.context.scene
    output = scene.render
    output.resolution_x, output.resolution_y, output.resolution_percentage = size, size, 100
    output.pixel_aspect_x = output.pixel_aspect_y = scene.frame_step = 1
    output.use_border = output.use_compositing = output.use_sequencer = output.film_transparent = False
    output.use_file_extension, output.dither_intensity = False, 0.0
    scene.display.render_aa = "FXAA"  # several samples a pixel are slow without a GPU
    _set_format(scene, "IMAGE", "JPEG")
    output.image_settings.quality = 97
    frames, failure = (
        range(scene.frame_start, scene.frame_end + 1),
        Notice("cannot-render", "{path}: cannot be rendered", path=path),
    )
    with files.whole_file(path, finish) as unfinished, TemporaryDirectory() as folder:
        unfinished.touch()  # so that a folder that cannot be written to is refused before the long part
        pictures = [Path(folder, f"{frame}.jpg") for frame in frames]
        for done, (frame, picture) in enumerate(zip(frames, pictures, strict=True), 1):
            scene.frame_current, output.filepath = frame, str(picture)
            call(bpy.ops.render.render, failure, write_still=True)
            progress(done / len(frames))
        _show_pictures(scene, pictures, with_subtitles)
        _set_format(scene, "VIDEO", "FFMPEG")
        video = output.ffmpeg
        video.format, video.codec, video.constant_rate_factor, video.audio_codec = (
            "MPEG4",
            "H264",
            "HIGH",
            "AAC",
        )
        output.filepath = str(Path(folder, "film.mp4"))
        call(bpy.ops.render.render, failure, animation=True)
        shutil.copyfile(output.filepath, unfinished)  # Blender's encoder would not notice a full disk


def _show_pictures(scene: Scene, pictures: list[Path], with_subtitles: bool) -> None:
    scene.sequence_editor_create()
    channel = max((strip.channel for strip in strips.everything(scene)), default=0) + 1
    strip = strips.top_level(scene).new_image("Frames", str(pictures[0]), channel, scene.frame_start)
    for picture in pictures[1:]:
        strip.elements.append(picture.name)
    if with_subtitles:
        timeline.put(scene, "SUBTITLES", "PHRASES")  # on the channels above the pictures
    scene.render.use_sequencer, scene.view_settings.exposure = True, 0.0  # they have been exposed once


def _set_format(scene: Scene, media_type: str, file_format: str) -> None:
    if hasattr(scene.render.image_settings, "media_type"):  # from Blender 5.0
        scene.render.image_settings.media_type = media_type  # type: ignore[assignment]
    scene.render.image_settings.file_format = file_format  # type: ignore[assignment]
