"""Bringing an avatar's face into view."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix, Vector

from ...errors import refusal
from ..avatars import Avatar
from ..storage import settings
from ..targets.head_bones import HeadRig
from .base import AvatarOperator

_VIEW_IN_EYE_DISTANCES = 5.5  # a head is nearly four of them tall
_VIEW_IN_HEAD_BONES = 2.5
_MARGIN = 1.3  # around a mouth or a head that is a whole object
_SIDE_STEPS = (0, 25, -25, 45, -45, 65, -65)  # degrees, as a partner may stand right in front of the face
_SENSOR_MM = 72  # that the 3D View's focal length refers to, across its longer side


class LIPSYNC_OT_frame_face(AvatarOperator):
    bl_idname = "lipsync.frame_face"
    bl_label = "Frame Face"
    bl_description = "Look at the face from the front, and hide the bones in this 3D View"
    bl_options = set()

    def run(self, context: Context, avatar: Avatar) -> None:
        areas = (context.area, *context.screen.areas) if context.screen else ()
        area: Any = next((area for area in areas if area and area.type == "VIEW_3D"), None)
        if not area:
            raise refusal("no-3d-view", "There is no 3D View to show the face in. Open one first")
        middle, forward, up, size = _face(context, avatar)
        front = Matrix(np.column_stack((np.cross(up[:], forward[:]), up[:], forward[:])).tolist())
        space = area.spaces.active
        view, longer = space.region_3d, max(area.width, area.height) / max(min(area.width, area.height), 1)
        if view.view_perspective == "CAMERA":  # or a camera that is locked to the view would move
            view.view_perspective = "PERSP"
        view.view_location, view.view_distance = middle, size * longer * space.lens / _SENSOR_MM
        views = [Matrix.Rotation(math.radians(degrees), 3, up[:]) @ front for degrees in _SIDE_STEPS]
        clearest = min(views, key=lambda axes: _obstacles(context, middle, axes, view.view_distance, size))
        view.view_rotation = clearest.to_quaternion()
        space.overlay.show_bones = False


def _obstacles(context: Context, middle: Vector, axes: Matrix, distance: float, size: float) -> int:
    """Of nine lines of sight to the face, how many end on something well in front of it."""
    graph, eye = context.evaluated_depsgraph_get(), middle + axes @ Vector((0, 0, distance))
    points = [middle + axes @ Vector((x, y, 0)) * size / 4 for x in (-1, 0, 1) for y in (-1, 0, 1)]
    reach = max(distance - size / 2, 0)
    return sum(
        context.scene.ray_cast(graph, eye, (point - eye).normalized(), distance=reach)[0] for point in points
    )


def _face(context: Context, avatar: Avatar) -> tuple[Vector, Vector, Vector, float]:
    """Its middle, its forward and up, and how much has to be in view. All in the world, as posed now."""
    rig = settings.rig(avatar)
    head, matrix = HeadRig.of(rig), avatar.root.matrix_world
    if head.head:
        matrix = matrix @ head.head.matrix @ head.head.bone.matrix_local.inverted()
    forward, _, up = ((matrix.to_3x3() @ Vector(axis)).normalized() for axis in head.axes.tolist())
    middle, scale = matrix @ Vector(head.middle.tolist()), matrix.median_scale
    if head.eye_distance:
        eye_distance = head.eye_distance * scale
        return middle - up * eye_distance / 4, forward, up, _VIEW_IN_EYE_DISTANCES * eye_distance
    if head.head:
        return middle, forward, up, _VIEW_IN_HEAD_BONES * head.head.bone.length * scale
    corners = _corners(context, [part for part in avatar.members if part.type != "EMPTY"] or avatar.members)
    low, high = corners.min(axis=0), corners.max(axis=0)
    return Vector((low + high) / 2), forward, up, _MARGIN * float((high - low).max()) or 1.0


def _corners(context: Context, parts: list[Object]) -> np.ndarray:
    graph = context.evaluated_depsgraph_get()
    evaluated = [part.evaluated_get(graph) for part in parts]
    return np.array([part.matrix_world @ Vector(corner) for part in evaluated for corner in part.bound_box])


CLASSES = (LIPSYNC_OT_frame_face,)
