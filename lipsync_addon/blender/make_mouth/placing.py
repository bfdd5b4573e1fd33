"""Where the mouth goes: on the lips that are found, or between two corners that the user gave."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from mathutils.geometry import barycentric_transform

from ...errors import refusal
from ...mouth_geometry import finding, lips
from ...mouth_geometry.lips import Located
from ...mouth_geometry.space import MouthSpace, axes_of
from ...mouth_geometry.surface import Surface
from .character import meshes_of, root_of
from .head import Head
from .rest_pose import rest_pose, shown_surface

_FARTHEST_CORNER = 0.5  # from the skin, in widths of the mouth


def first_hit(part: Any, origin: Vector, direction: Vector) -> Vector | None:
    """Where a ray meets the character. It passes through other objects."""
    hits = []
    for mesh in meshes_of(part):
        to_local = mesh.matrix_world.inverted_safe()
        is_met, point, *_ = mesh.ray_cast(to_local @ origin, to_local.to_3x3() @ direction)
        hits += [mesh.matrix_world @ point] if is_met else []
    return min(hits, key=direction.dot, default=None)


def at_rest(meshes: Sequence[Any], corners: np.ndarray, name: str) -> np.ndarray:
    """Where two points on the posed character are at rest. Raises `LipSyncError` if they are off it."""
    posed = Surface.joined([shown_surface(mesh) for mesh in meshes])
    with rest_pose(meshes):
        rest = Surface.joined([shown_surface(mesh) for mesh in meshes])
    width = float(np.linalg.norm(corners[0] - corners[1]))
    if not 1e-4 < width / np.ptp(posed.points, axis=0).max() < 1.5:
        raise refusal(
            "corners-unusable", "The mouth's corners must be two different points on {name}", name=name
        )
    kept = posed.areas > 0
    tree = BVHTree.FromPolygons(posed.points.tolist(), posed.triangles[kept].tolist())
    found = []
    for corner in map(Vector, corners):
        _, _, index, distance = tree.find_nearest(corner)
        if index is None or distance is None or distance > _FARTHEST_CORNER * width:
            raise off_the_head(name)
        triangle = posed.triangles[kept][index]
        # A modifier such as Decimate may give the two poses different vertices.
        after = rest if len(rest.points) == len(posed.points) else posed
        found.append(barycentric_transform(corner, *posed.points[triangle], *after.points[triangle]))
    return np.array(found)


def locate(head: Head, corners: np.ndarray | None, name: str, guess: MouthSpace | None = None) -> Located:
    """The lips between these corners, or else near a guess, or else wherever they are found."""
    if corners is not None:
        if not (found := lips.locate(head.surface, between(head, head.surface, corners, name), True)):
            raise off_the_head(name)
        return found
    space = guess or finding.find(head.surface, frames(head))
    if space is None or not (found := lips.locate(head.surface, space, corners_are_known=False)):
        raise refusal(
            "mouth-not-found",
            "No human-like mouth was found on {name}. In Blender, press Make Mouth and click the mouth's "
            "two corners; in a script, give them as left and right",
            name=name,
        )
    return found


def between(head: Head, surface: Surface, corners: np.ndarray, name: str) -> MouthSpace:
    if not (space := finding.between(surface, corners[0], corners[1], frames(head))):
        raise off_the_head(name)
    return space


def off_the_head(name: str) -> Exception:
    return refusal(
        "corners-off-head",
        "The mouth's corners are not on the surface of {name}, or there is too little of it around them",
        name=name,
    )


def frames(head: Head) -> list[np.ndarray]:
    """The axes of the world, and of the objects that the character may have been turned by."""
    largest = max(head.meshes, key=lambda mesh: len(mesh.data.vertices))
    matrices = [np.array(each.matrix_world)[:3, :3] for each in (largest, root_of(largest))]
    return [np.eye(3), *(axes_of(matrix[:, 0], matrix[:, 2]) for matrix in matrices)]
