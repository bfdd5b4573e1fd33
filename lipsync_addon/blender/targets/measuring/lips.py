"""Measuring a mesh's lips."""

from __future__ import annotations

import numpy as np
from mathutils.kdtree import KDTree

from ....rigs import Mapping
from ..kinds.shape_keys import MeshShapeKeys, offsets, points


def wide_vowel(face: MeshShapeKeys, mapping: Mapping) -> dict[str, float]:
    """The values of the face's shape keys for a full aa."""
    return {name: weight for name, weight in mapping.visemes.get("aa", ()) if name in face.key_blocks}


def gaps(face: MeshShapeKeys, open_mouth: dict[str, float]) -> dict[str, float]:
    """How far each shape key parts the lips, where the values in `open_mouth` together part them by 1."""
    parted = partings(face, open_mouth)
    whole = max(sum(parted[name] * value for name, value in open_mouth.items()), 1e-10)
    return {name: gap / whole for name, gap in parted.items()}


def partings(face: MeshShapeKeys, open_mouth: dict[str, float]) -> dict[str, float]:
    """The same in the mesh's units. `open_mouth` tells where the lips are, and which way they part."""
    shape_keys = face.key_blocks
    rest = points(shape_keys[0])
    moves = np.zeros_like(rest)
    for name, value in open_mouth.items():
        moves += offsets(shape_keys[name]) * value if value else 0
    upper, lower = _lip_vertices(rest, moves)
    apart = moves[lower] - moves[upper]
    apart /= max(float(np.linalg.norm(apart)), 1e-10)

    def gap(name: str) -> float:
        return float(np.array(shape_keys[name].points[lower].co - shape_keys[name].points[upper].co) @ apart)

    return {each.name: gap(each.name) - gap(each.relative_key.name) for each in shape_keys}


def _lip_vertices(rest: np.ndarray, moves: np.ndarray) -> tuple[int, int]:
    """Of the vertices that touch at rest, the two that an open mouth takes farthest apart."""
    distances = np.linalg.norm(moves, axis=1)
    tree = KDTree(len(rest))
    for index, point in enumerate(rest.tolist()):
        tree.insert(point, index)
    tree.balance()
    pairs = [
        (near, int(moved))
        for moved in np.flatnonzero(distances > distances.max() / 2)
        for _, near, _ in tree.find_range(rest[moved], distances.max() / 4)
    ]
    if not pairs:
        return 0, 0
    upper, lower = np.transpose(pairs)
    best = np.linalg.norm(moves[lower] - moves[upper], axis=1).argmax()
    return int(upper[best]), int(lower[best])
