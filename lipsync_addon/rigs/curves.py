"""From poses to a curve for each key of each mesh, and for the jaw bone."""

from __future__ import annotations

import math

import numpy as np

from ..motion import Direction, Poses
from ..motion.classic import CLASSIC_VISEMES
from ..motion.looks import VOWEL_COLUMNS
from ..track import SHAPES, VISEMES
from .known import OPENINGS
from .mapping import Mapping, Meshes, weight_table
from .names import is_eye, is_teeth
from .teeth import teeth_curves


def key_curves(
    mapping: Mapping, meshes: Meshes, poses: Poses, direction: Direction
) -> dict[tuple[str, str], np.ndarray]:
    """The value on each frame of each (mesh, key) that speech moves."""
    visemes = _visemes(mapping, poses)
    if mapping.shapes and (direction.style == "classic" or not mapping.visemes):
        mixes = {shape: mapping.visemes.get(CLASSIC_VISEMES[shape], ()) for shape in SHAPES} | mapping.shapes
        weights, table = poses.shapes, weight_table(mixes, SHAPES)
    else:
        weights, table = visemes, weight_table(mapping.visemes, VISEMES)
    # Clipping at -1 leaves room for a mix that turns one of the animator's keys backwards.
    face = {key: np.clip(weights @ column, -1, 1) for key, column in table.items()}

    faces = face_meshes(mapping, meshes)
    # A key that only the eyes or the teeth have was put in the mapping for them.
    elsewhere = face.keys() - {key for mesh in faces for key in meshes[mesh]}
    curves = {
        (mesh, key): face[key]
        for mesh, keys in meshes.items()
        for key in face
        if key in keys and (mesh in faces or key in elsewhere)
    }
    for mesh in filter(is_teeth, meshes if faces else ()):
        if mesh not in faces:
            teeth = teeth_curves(meshes[mesh], face, visemes, direction)
            curves |= {(mesh, key): curve for key, curve in teeth.items()}
    return curves


def jaw_curve(mapping: Mapping, poses: Poses, direction: Direction) -> np.ndarray:
    """How far the jaw bone has opened on each frame, in radians."""
    return _visemes(mapping, poses) @ OPENINGS * math.radians(mapping.jaw_degrees)


def exact_frames(mapping: Mapping, poses: Poses) -> np.ndarray:
    """The frames on which thinning must not stray.

    Besides closures, that is every frame where values have rules to keep or are not ours to change,
    unless each is a mix of keys, which would need too many.
    """
    one_key_each = all(len(mix) <= 1 for mix in (*mapping.visemes.values(), *mapping.shapes.values()))
    return poses.closed | (mapping.vowels_only or (poses.verbatim and one_key_each))


def face_meshes(mapping: Mapping, meshes: Meshes) -> list[str]:
    """The meshes that take the mapping as it is: not the eyes or the teeth, unless no other has its keys."""
    mapped = set(mapping.matched)
    keyed = [mesh for mesh, keys in meshes.items() if not mapped.isdisjoint(keys)]
    return [mesh for mesh in keyed if not is_eye(mesh) and not is_teeth(mesh)] or keyed


def _visemes(mapping: Mapping, poses: Poses) -> np.ndarray:
    if not mapping.vowels_only:
        return poses.visemes
    visemes = poses.visemes.copy()
    visemes[:, VOWEL_COLUMNS] = poses.vowels
    return visemes
