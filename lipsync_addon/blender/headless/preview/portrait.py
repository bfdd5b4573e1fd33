"""Framing and lighting an avatar's face, whatever its size and whichever way it looks."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector

from .... import motion
from ....notices import Notice
from ....track import Cue
from ...avatars import Avatar
from ...sequencer import strips
from ...storage import settings
from ...targets.head_bones import HeadRig
from ...transaction import assign
from ..loaded_avatar import LoadedAvatar
from . import skins

_LENS_MM, _SENSOR_MM = 85, 36
_BACKDROP = (0.13, 0.22, 0.31)
_TURN = 0.16  # of the camera around the face: a pout does not show from straight ahead


def set_stage(loaded: LoadedAvatar) -> list[Notice]:
    """Hold the body still, with a camera on the face and a look that needs no GPU. Returns warnings."""
    scene: Any = bpy.context.scene  # the stubs lack the engines, views and lights
    parts = _parts(loaded.avatar)
    for part in scene.objects:
        if part.animation_data:
            part.animation_data.action, part.animation_data.use_nla = None, False
        part.hide_render |= part not in parts
    for strip in strips.everything(scene):
        strip.mute = True
    scene.timeline_markers.clear()  # they may switch cameras
    scene.camera = _camera(*_find_face(loaded, [p for p in parts if p.type == "MESH" and not p.hide_render]))
    scene.render.engine = "BLENDER_WORKBENCH"
    scene.render.resolution_x = scene.render.resolution_y = 720
    scene.view_settings.view_transform, scene.view_settings.exposure = "Standard", 0.2
    scene.world = bpy.data.worlds.new("Backdrop")
    scene.world.color = _BACKDROP
    shading = scene.display.shading
    shading.light, shading.studio_light, shading.color_type = "STUDIO", "paint.sl", "TEXTURE"
    shading.show_specular_highlight = False
    return skins.prepare(parts)


def _parts(avatar: Avatar) -> set[Object]:
    top = avatar.root
    while top.parent:
        top = top.parent
    skinned = {part for part in bpy.context.scene.objects if part.find_armature() == avatar.root}
    return {top, *top.children_recursive, *avatar.meshes, *skinned}


def _find_face(loaded: LoadedAvatar, meshes: list[Object]) -> tuple[np.ndarray, np.ndarray, float]:
    """The middle of the picture, the way the face looks, and the picture's height.

    The mouth is what moves when the avatar says "ah", and the head is all that lies above it.
    """
    shut = _points(meshes)
    with ExitStack() as restore:
        assign(loaded.avatar.settings, "face", False, restore)
        restore.enter_context(loaded.saying(motion.from_cues([Cue(0, 2, "D")], 2)))
        travel = [np.linalg.norm(a - b, axis=1) ** 2 for a, b in zip(_points(meshes), shut, strict=True)]
    points = np.concatenate(shut)
    mouth = np.average(points, axis=0, weights=np.concatenate(travel) + 1e-20)
    head = points[points[:, 2] >= mouth[2]]
    middle = (np.percentile(head, 2, axis=0) + np.percentile(head, 98, axis=0)) / 2
    tall = head[:, 2].max() - mouth[2]
    facing, head_rig = (mouth - middle) * (1, 1, 0), HeadRig.of(settings.rig(loaded.avatar))
    if head_rig.pupils is not None:  # hair and hats say little of where a face ends
        eyes = np.array(loaded.avatar.root.matrix_world @ Vector(head_rig.middle.tolist()))
        if 0.15 * tall < (to_eyes := eyes[2] - mouth[2]) < 0.8 * tall:
            return np.array([*mouth[:2], mouth[2] + 0.6 * to_eyes]), facing, min(3.3 * to_eyes, 1.5 * tall)
    return np.array([*mouth[:2], mouth[2] + 0.27 * tall]), facing, 1.5 * tall


def _points(meshes: list[Any]) -> list[np.ndarray]:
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
    lens = bpy.data.cameras.new("Face Camera")
    camera = bpy.data.objects.new(lens.name, lens)
    bpy.context.scene.collection.objects.link(camera)
    bearing, distance = np.arctan2(facing[0], -facing[1]) + _TURN, height * _LENS_MM / _SENSOR_MM
    camera.location = Vector(target.tolist()) + Vector((np.sin(bearing), -np.cos(bearing), 0)) * distance
    camera.rotation_euler = (np.pi / 2, 0, bearing)
    lens.lens, lens.sensor_width = _LENS_MM, _SENSOR_MM
    lens.clip_start, lens.clip_end = distance / 10, distance * 100
    return camera
