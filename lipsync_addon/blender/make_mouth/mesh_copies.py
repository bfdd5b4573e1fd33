"""Working on a copy of a mesh, so that the original can be given back."""

from __future__ import annotations

import zlib
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np

from . import record
from .rest_pose import coordinates


def work_on_copy(part: Any, undo: ExitStack) -> None:
    if record.original_mesh(part):
        return
    original, copy = part.data, part.data.copy()
    copy.name, copy.use_fake_user = f"{original.name} with Mouth", False
    undo.callback(bpy.data.meshes.remove, copy)
    record.keep_original_mesh(part, undo)
    record.write(part, undo)
    undo.callback(swap, part, original)
    swap(part, copy)


def swap(part: Any, mesh: Any) -> None:
    """Give an object another version of its mesh, whose shape keys take over the animation and drivers."""
    former, keys = part.data.shape_keys, mesh.shape_keys
    part.data = mesh
    if not (former and keys):
        return
    for owner in (*bpy.data.objects, *bpy.data.shape_keys, *bpy.data.armatures, *bpy.data.node_groups):
        drivers = owner.animation_data.drivers if owner.animation_data and not owner.library else ()
        for target in (t for each in drivers for variable in each.driver.variables for t in variable.targets):
            if target.id == former:
                target.id = keys
    if former.animation_data and former.animation_data.action:
        animation = keys.animation_data_create()
        animation.action = former.animation_data.action
        if hasattr(animation, "action_slot"):
            animation.action_slot = former.animation_data.action_slot


def fingerprint(part: Any) -> int:
    """It changes when the mesh is sculpted, unwrapped or painted, or gains a material or a shape key."""
    mesh = part.data
    keys = mesh.shape_keys.key_blocks if mesh.shape_keys else ()
    arrays = [coordinates(each) for each in (mesh.vertices, *(key.data for key in keys))]
    for layer in mesh.uv_layers:
        arrays.append(np.empty(2 * len(layer.uv), np.float32))
        layer.uv.foreach_get("vector", arrays[-1])
    weights = (
        [member.weight for each in mesh.vertices for member in each.groups] if part.vertex_groups else []
    )
    arrays.append(np.array([len(mesh.materials), len(mesh.polygons), *weights], np.float32))
    return zlib.crc32(b"".join(zlib.crc32(each.tobytes()).to_bytes(4) for each in arrays))
