"""Framing, lighting and filming an avatar's face, whatever its size and whichever way it looks."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector

from ... import files, motion
from ...track import Cue
from ..avatars import Avatar
from ..sequencer import strips
from .calls import call
from .studio import Studio

_LENS_MM, _SENSOR_MM = 85, 36
_BACKDROP = (0.13, 0.22, 0.31)
_TURN = 0.16  # of the camera around the face: a pout does not show from straight ahead


def set_stage(studio: Studio) -> None:
    """Hold the body still, and give the scene a camera on the face and a look that needs no GPU."""
    scene, parts = bpy.context.scene, _parts(studio.avatar)
    for part in scene.objects:
        if part.animation_data:
            part.animation_data.action, part.animation_data.use_nla = None, False
        part.hide_render |= part not in parts
    for strip in strips.everything(scene):
        strip.mute = True
    scene.timeline_markers.clear()  # they may switch cameras
    scene.camera = _camera(*_find_face(studio, [p for p in parts if p.type == "MESH" and not p.hide_render]))
    scene.render.engine = "BLENDER_WORKBENCH"
    scene.render.resolution_x = scene.render.resolution_y = 720
    scene.view_settings.view_transform, scene.view_settings.exposure = "Standard", 0.2
    scene.world = bpy.data.worlds.new("Backdrop")
    scene.world.color = _BACKDROP
    shading = scene.display.shading
    shading.light, shading.studio_light, shading.color_type = "STUDIO", "paint.sl", "TEXTURE"
    shading.show_specular_highlight = False


def film(path: Path, size: int, progress: Callable[[float], object]) -> None:
    """Render the scene's frame range, with its sound, as an MP4."""
    scene = bpy.context.scene
    render = scene.render
    render.resolution_x, render.resolution_y, render.resolution_percentage = size, size, 100
    render.pixel_aspect_x = render.pixel_aspect_y = scene.frame_step = 1
    render.use_border = render.use_compositing = render.film_transparent = False
    render.use_sequencer = True  # or the sound would be left out
    scene.display.render_aa = "FXAA"  # sampling would take five times as long
    if hasattr(render.image_settings, "media_type"):
        render.image_settings.media_type = "VIDEO"
    render.image_settings.file_format = "FFMPEG"
    render.ffmpeg.format, render.ffmpeg.codec, render.ffmpeg.constant_rate_factor = "MPEG4", "H264", "HIGH"
    render.ffmpeg.audio_codec = "AAC"

    def note_frame(*_: object) -> None:
        progress((scene.frame_current - scene.frame_start + 1) / (scene.frame_end - scene.frame_start + 1))

    bpy.app.handlers.render_post.append(note_frame)
    try:
        with files.whole_file(path) as unfinished:
            render.filepath, render.use_file_extension = str(unfinished.absolute()), False
            call(bpy.ops.render.render, f"{path}: cannot be rendered", animation=True)
    finally:
        bpy.app.handlers.render_post.remove(note_frame)


def _parts(avatar: Avatar) -> set[Object]:
    top = avatar.root
    while top.parent:
        top = top.parent
    skinned = {part for part in bpy.context.scene.objects if part.find_armature() == avatar.root}
    return {top, *top.children_recursive, *avatar.meshes, *skinned}


def _find_face(studio: Studio, meshes: list[Object]) -> tuple[np.ndarray, np.ndarray, float]:
    """The middle of the picture, the way the face looks, and the picture's height.

    The mouth is what moves when the avatar says "ah", and the head is all that lies above it.
    """
    shut = _points(meshes)
    with studio.saying(motion.from_cues([Cue(0, 2, "D")], 2)):
        travel = [np.linalg.norm(a - b, axis=1) ** 2 for a, b in zip(_points(meshes), shut, strict=True)]
    points = np.concatenate(shut)
    mouth = np.average(points, axis=0, weights=np.concatenate(travel) + 1e-20)
    head = points[points[:, 2] >= mouth[2]]
    middle = (np.percentile(head, 2, axis=0) + np.percentile(head, 98, axis=0)) / 2
    tall = head[:, 2].max() - mouth[2]
    return np.array([*mouth[:2], mouth[2] + 0.27 * tall]), (mouth - middle) * (1, 1, 0), 1.5 * tall


def _points(meshes: list[Object]) -> list[np.ndarray]:
    """Each mesh's vertices in the world, a second into the scene."""
    scene = bpy.context.scene
    scene.frame_set(scene.render.fps)
    graph, found = bpy.context.evaluated_depsgraph_get(), []
    for mesh in (mesh.evaluated_get(graph) for mesh in meshes):
        points = np.empty((len(mesh.data.vertices), 3), np.float32)
        mesh.data.vertices.foreach_get("co", points.ravel())
        matrix = np.array(mesh.matrix_world)
        found.append(points @ matrix[:3, :3].T + matrix[:3, 3])
    scene.frame_set(1)
    return found


def _camera(target: np.ndarray, facing: np.ndarray, height: float) -> Object:
    camera = bpy.data.objects.new("Face Camera", bpy.data.cameras.new("Face Camera"))
    bpy.context.scene.collection.objects.link(camera)
    bearing, distance = np.arctan2(facing[0], -facing[1]) + _TURN, height * _LENS_MM / _SENSOR_MM
    camera.location = Vector(target) + Vector((np.sin(bearing), -np.cos(bearing), 0)) * distance
    camera.rotation_euler = (np.pi / 2, 0, bearing)
    camera.data.lens, camera.data.sensor_width = _LENS_MM, _SENSOR_MM
    camera.data.clip_start, camera.data.clip_end = distance / 10, distance * 100
    return camera
