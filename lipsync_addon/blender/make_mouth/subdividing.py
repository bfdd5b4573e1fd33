"""Dividing the cage of a Subdivision Surface, so that cutting it does not change the shape that it shows."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import bmesh
import bpy
import numpy as np

from . import character, mesh_copies
from .rest_pose import coordinates

_SETTINGS = ("uv_smooth", "boundary_smooth", "use_creases")


def smoother(part: Any) -> Any:
    """Its Subdivision Surface modifier, if that rounds it."""
    for each in part.modifiers:
        if each.type == "SUBSURF" and each.subdivision_type == "CATMULL_CLARK" and each.render_levels:
            return each if each.show_viewport or each.show_render else None
    return None


def subdivide(part: Any, undo: ExitStack) -> None:
    """One Catmull-Clark step, in each shape key too. The finer cage has the same limit surface."""
    character.check_editable(part, topology=True)
    mesh_copies.work_on_copy(part, undo)
    keys = part.data.shape_keys.key_blocks if part.data.shape_keys else ()
    with ExitStack() as temporary:
        cage = _cage(part, temporary)
        shapes = [_divided_points(cage, coordinates(key.data)) for key in keys]
        if keys:
            _divided_points(cage, coordinates(keys[0].data))
        mesh = bmesh.new()
        temporary.callback(mesh.free)
        mesh.from_object(cage, bpy.context.evaluated_depsgraph_get())
        mesh.to_mesh(part.data)
    for key, points in zip(keys, shapes, strict=True):
        key.data.foreach_set("co", points.astype(np.float32).ravel())
    part.data.update()


def _cage(part: Any, temporary: ExitStack) -> Any:
    """An object with that mesh, one level of that modifier and nothing else."""
    cage: Any = bpy.data.objects.new("Cage", part.data.copy())
    temporary.callback(bpy.data.batch_remove, (cage, cage.data))
    cage.shape_key_clear()
    scene: Any = bpy.context.scene
    scene.collection.objects.link(cage)
    step = cage.modifiers.new("Step", "SUBSURF")
    step.levels, step.use_limit_surface = 1, False
    for name in _SETTINGS:
        setattr(step, name, getattr(smoother(part), name))
    return cage


def _divided_points(cage: Any, points: np.ndarray) -> np.ndarray:
    cage.data.vertices.foreach_set("co", points.astype(np.float32).ravel())
    cage.data.update()
    return coordinates(cage.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices)
