"""Which meshes make up the character that gets a mouth."""

from __future__ import annotations

from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...errors import refusal

_LOOSE_REACH = 0.5  # how far from a mesh its loose parts may lie, as a share of its size


def meshes_of(part: Object | None) -> list[Object]:
    """The visible meshes under the same armature or parent, and loose ones that lie on or in them."""
    if part is None or not part.users_scene:
        raise refusal("no-head-selected", "No head is selected. Click the mesh that should get a mouth")
    shown = _shown_meshes(part.users_scene[0])
    own = [mesh for mesh in shown if root_of(mesh) == root_of(part)]
    if not own:
        raise refusal(
            "no-head-mesh",
            "{name} has no visible mesh with faces. Click the mesh that should get a mouth",
            name=part.name,
        )
    if root_of(part).type == "ARMATURE":
        return own
    low, high = _bounds(own)
    loose = [mesh for mesh in shown if mesh not in own and root_of(mesh).type != "ARMATURE"]
    return own + [mesh for mesh in loose if _lies_within(mesh, low, high)]


def largest_mesh(scene: Scene) -> Object | None:
    """The likeliest part of a character, where the user has named none."""
    meshes: list[Any] = _shown_meshes(scene)
    return max(meshes, key=lambda mesh: (bool(mesh.find_armature()), len(mesh.data.vertices)), default=None)


def check_editable(mesh: Any, topology: bool = False) -> None:
    """Raises `LipSyncError` if it cannot take new shape keys, or with `topology` new vertices."""
    if mesh.library or mesh.data.library or mesh.override_library or mesh.data.override_library:
        raise refusal(
            "head-linked",
            "{name} is linked from another file. Change its mouth there, or make it local first",
            name=mesh.name,
        )
    if mesh.data.shape_keys and not mesh.data.shape_keys.use_relative:
        raise refusal(
            "head-absolute-keys",
            "{name} has absolute shape keys, which cannot be mixed with a mouth. Use Draw Mouth",
            name=mesh.name,
        )
    bound = [each for each in mesh.modifiers if each.type == "MULTIRES" or _is_bound(each)]
    if topology and bound:
        raise refusal(
            "modifier-needs-vertices",
            "The lips of {name} have to be cut, which would break its modifier {modifier}. "
            "Apply or unbind that first, or use Draw Mouth",
            name=mesh.name,
            modifier=bound[0].name,
        )


def _is_bound(modifier: Any) -> bool:
    return getattr(modifier, "is_bound", False) or getattr(modifier, "is_bind", False)


def root_of(part: Object) -> Object:
    """Its armature, or without one its topmost parent."""
    if part.type == "ARMATURE":
        return part
    return part.find_armature() or (root_of(part.parent) if part.parent else part)


def _shown_meshes(scene: Scene) -> list[Any]:
    objects: Any = scene.objects
    return [each for each in objects if each.type == "MESH" and each.data.polygons and each.visible_get()]


def _bounds(meshes: list[Object]) -> tuple[np.ndarray, np.ndarray]:
    corners = np.vstack(
        [np.c_[np.array(m.bound_box), np.ones(8)] @ np.array(m.matrix_world).T for m in meshes]
    )
    return corners[:, :3].min(axis=0), corners[:, :3].max(axis=0)


def _lies_within(mesh: Object, low: np.ndarray, high: np.ndarray) -> bool:
    """A beard or a tooth does. A floor or a neighbour does not."""
    own_low, own_high = _bounds([mesh])
    reach = _LOOSE_REACH * (high - low).max()
    overlaps = (own_low < high).all() and (own_high > low).all()
    return bool(overlaps and (own_low > low - reach).all() and (own_high < high + reach).all())
