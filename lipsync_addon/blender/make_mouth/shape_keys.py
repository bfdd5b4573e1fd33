"""Writing the made shape keys to a mesh."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

import numpy as np

from ...mouth_geometry.space import MouthSpace
from . import record
from .rest_pose import coordinates, mirror_planes, mixed_points, transformed


def add(part: Any, shapes: dict[str, np.ndarray], space: MouthSpace, undo: ExitStack) -> None:
    """`shapes` are offsets in mouth space. A shape key that has one of their names is left as it is."""
    added: list[str] = []
    undo.callback(remove, part, added)
    if not part.data.shape_keys:
        added.append(part.shape_key_add(name="Basis", from_mix=False).name)
    keys = part.data.shape_keys
    basis, places = coordinates(keys.reference_key.data), transformed(mixed_points(part), part.matrix_world)
    to_local = np.linalg.inv(np.array(part.matrix_world)[:3, :3]).T
    seams = [
        (np.abs((places - point) @ normal) <= reach, normal) for point, normal, reach in mirror_planes(part)
    ]
    for name in [name for name in shapes if name not in keys.key_blocks]:
        offsets = space.offsets_to_world(shapes[name])
        for on_seam, normal in seams:  # or the halves would come apart
            offsets[on_seam] -= np.outer(offsets[on_seam] @ normal, normal)
        key = part.shape_key_add(name=name, from_mix=False)
        added.append(key.name)
        key.data.foreach_set("co", (basis + offsets @ to_local).astype(np.float32).ravel())
        key.value = 0
    record.write(part, undo, shape_keys=added)
    part.data.update()


def remove(part: Any, names: Iterable[str]) -> None:
    """The basis goes only if it is among them, and no other shape key needs it."""
    keys, names = part.data.shape_keys, set(names)
    if not keys:
        return
    for key in keys.key_blocks[1:]:
        if key.name in names:
            part.shape_key_remove(key)
    if len(keys.key_blocks) == 1 and keys.reference_key.name in names:
        part.shape_key_clear()
