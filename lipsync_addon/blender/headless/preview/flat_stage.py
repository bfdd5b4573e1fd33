"""Staging a drawn mouth for a film: seen squarely, in flat light."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ....notices import Notice
from ... import avatars, picture_mouths
from ...drawn import PENCIL_TYPES
from ...sequencer import strips
from ..loaded_avatar import LoadedAvatar
from ..loading import scenes
from ..options import SceneOptions

_PAPER = (0.9, 0.9, 0.9)
_MARGIN = 1.15
_SAMPLES = 8  # a flat card under an even sky has little noise


def load_pictures(folder: Path, options: SceneOptions) -> tuple[LoadedAvatar, list[Notice]]:
    scenes.start(None, options.fps)
    root, warnings = picture_mouths.add(folder, bpy.context.scene.collection)
    loaded = LoadedAvatar(folder, options, avatars.find(root))
    set_stage(loaded)
    return loaded, warnings


def set_stage(loaded: LoadedAvatar) -> None:
    """Show the whole character, since a drawing does not tell where its face is."""
    scene: Any = bpy.context.scene  # the stubs lack the engines, views and lights
    for part in scene.objects:
        part.hide_render |= part not in loaded.avatar.members
    for strip in strips.everything(scene):
        strip.mute = True
    for marker in scene.timeline_markers:
        marker.camera = None
    drawn = [part for part in loaded.avatar.members if part.type in ("MESH", "CURVE", *PENCIL_TYPES)]
    scene.camera = _camera(np.concatenate([_points(part) for part in drawn or [loaded.avatar.root]]))
    scene.view_settings.view_transform, scene.view_settings.exposure = "Standard", 0.0
    scene.world = bpy.data.worlds.new("Paper")
    scene.world.color = _PAPER
    if any(map(_is_switched_by_nodes, drawn)):  # which Workbench ignores
        _use_cycles(scene)
    else:
        scene.render.engine = "BLENDER_WORKBENCH"
        scene.display.shading.light, scene.display.shading.color_type = "FLAT", "TEXTURE"


def _use_cycles(scene: Any) -> None:
    scene.render.engine = "CYCLES"
    scene.cycles.device, scene.cycles.samples, scene.cycles.use_denoising = "CPU", _SAMPLES, False
    if scene.world.node_tree:  # from Blender 5.0, where a world's plain colour gives no light
        sky = next(node for node in scene.world.node_tree.nodes if node.type == "BACKGROUND")
        sky.inputs["Color"].default_value = (*_PAPER, 1)


def _is_switched_by_nodes(part: Any) -> bool:
    trees = (slot.material.node_tree for slot in part.material_slots if slot.material)
    return any(
        (tree.animation_data and tree.animation_data.drivers)
        or any(node.type == "MAPPING" for node in tree.nodes)
        for tree in trees
        if tree
    )


def _points(part: Any) -> np.ndarray:
    """In the world. A hidden object has no bounds, and those of Grease Pencil are of one drawing."""
    places = [corner[:] for corner in part.bound_box]
    if part.type == "MESH":
        places = [vertex.co[:] for vertex in part.data.vertices] or places
    elif part.type == "GREASEPENCIL":
        drawings = (frame.drawing for layer in part.data.layers for frame in layer.frames)
        positions = (each.attributes.get("position") for each in drawings)
        places = [point.vector[:] for each in positions if each for point in each.data] or places
    bpy.context.view_layer.update()
    matrix = np.array(part.matrix_world)
    return np.array(places) @ matrix[:3, :3].T + matrix[:3, 3]


def _camera(points: np.ndarray) -> Any:
    """It looks from the front, the right or the top: along the axis on which the drawing is flat."""
    sizes = np.ptp(points, axis=0)
    flat = int(np.argmin(sizes * (3, 1, 3)))
    towards_camera = Vector(((1, 0, 0), (0, -1, 0), (0, 0, 1))[flat])
    lens = bpy.data.cameras.new("Face Camera")
    lens.type, lens.ortho_scale = "ORTHO", max(sizes.max(), 1e-3) * _MARGIN
    lens.clip_start, lens.clip_end = lens.ortho_scale / 10, lens.ortho_scale * 10
    camera = bpy.data.objects.new(lens.name, lens)
    bpy.context.scene.collection.objects.link(camera)
    camera.location = (
        Vector((points.min(axis=0) + sizes / 2).tolist()) + towards_camera * 2 * lens.ortho_scale
    )
    camera.rotation_euler = ((np.pi / 2, 0, np.pi / 2), (np.pi / 2, 0, 0), (0, 0, 0))[flat]
    return camera
