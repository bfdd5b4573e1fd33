"""Finding the shape keys that blink and move the brows by what they do. It only reads."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ....rigs.geometry import eyes
from ....rigs.geometry.eyes import Eye, Lids
from ....rigs.geometry.surface import LEFT, UP, Spots, Surface
from ....rigs.mapping import Mix
from . import features, unnamed_mouth
from .body import Body

_SAMPLE = 4000  # vertices of the upper face on which each shape key is tried for a lid
_MOST_LIDS = 6  # that are tried, of the shape keys that lower something beside the nose


class Guess(NamedTuple):
    mixes: dict[str, Mix]  # under ARKit's names
    meshes: tuple[str, ...]  # the face, and lashes or brows that have the same shape keys


class _UpperFace(NamedTuple):
    mesh: str
    axes: np.ndarray
    surface: Surface  # along the axes
    eyes: list[Eye]  # the left and the right
    lids: list[Lids]


def guess(body: Body) -> Guess:
    def measure() -> Guess:
        face = _around_eyeballs(body) or _by_moving_lids(body)
        mixes = eyes.expression_mixes(_effects(body, face)) if face else {}
        keys = {key for mix in mixes.values() for key, _ in mix}
        return Guess(mixes, tuple(name for name in body.meshes if face and _follows(body, face, name, keys)))

    return body.remembered("guessed eyes", measure)


def _around_eyeballs(body: Body) -> _UpperFace | None:
    if not ((found := features.eyes_of(body)) and (name := features.mesh_with_lids(body))):
        return None
    surface = features.skin_around(body, found, name)
    left, right = (eyes.find_lids(surface, eye) for eye in found.both)
    return _UpperFace(name, found.axes, surface, found.both, [left, right]) if left and right else None


def _by_moving_lids(body: Body) -> _UpperFace | None:
    """With no eye bones to go by, an eye is where a shape key draws an edge of skin down, above the mouth."""
    if not (mouth := unnamed_mouth.opener(body)):
        return None
    name, lips, own = mouth.mesh, mouth.lips, body.vertices_of(mouth.mesh)
    forward, across, up = ((body.points[own] @ lips.axes.T - lips.middle) / lips.width).T
    beside_the_nose = own[(forward > -1.5) & (across > 0.2) & (across < 1.8) & (up > 0.6) & (up < 3)]
    if not len(tried := beside_the_nose[:: 1 + len(beside_the_nose) // _SAMPLE]):
        return None
    drops = {key: -body.key_moves(name, key, tried) @ lips.axes[UP] for key in body.shape_keys(name)}
    surface = body.surface(name).along(lips.axes)
    for key in sorted(drops, key=lambda key: -drops[key].max())[:_MOST_LIDS]:
        place = surface.points[tried[drops[key].argmax()]]
        if found := eyes.under_lid(surface, -body.key_moves(name, key) @ lips.axes[UP], place, lips):
            return _UpperFace(name, lips.axes, surface, *found)
    return None


def _effects(body: Body, face: _UpperFace) -> dict[str, eyes.EyeShape]:
    """Of the shape keys that leave the mouth alone."""
    (left, right), size = face.lids, face.eyes[0].size
    brows = [eyes.brow_spots(face.surface, eye, way) for eye, way in zip(face.eyes, (1, -1), strict=True)]
    if not (brows[0] and brows[1]):
        return {}
    middle = (face.eyes[0].iris + face.eyes[1].iris) / 2
    mouth = face.surface.profile(middle[LEFT] + size / 5, middle[UP] - np.linspace(1.5, 0.8, 8) * size).spots
    spots, effects = Spots.joined([left.spots, right.spots, brows[0], brows[1], mouth]), {}
    for key in body.shape_keys(face.mesh):
        around_eyes, at_mouth = np.split(spots.blend(body.key_moves(face.mesh, key, spots.vertices)), [8])
        if np.abs(at_mouth).max(initial=0) < 0.02 * size:
            lids, raised = np.split(around_eyes @ face.axes[UP], [4])
            uppers, lowers = lids.reshape(2, 2).T / (left.opening, right.opening)
            effects[key] = eyes.EyeShape(*(lowers - uppers), *lowers, *(raised / size))
    return effects


def _follows(body: Body, face: _UpperFace, name: str, keys: set[str]) -> bool:
    """Whether a mesh has some of these shape keys, and they move nothing far from the eyes."""
    if name == face.mesh or not (shared := keys.intersection(body.shape_keys(name))):
        return name == face.mesh
    travels = np.abs(body.mix_moves(name, dict.fromkeys(shared, 1.0).items())).sum(axis=1)
    heights = body.points[travels > travels.max() / 4] @ face.axes[UP] - face.eyes[0].iris[UP]
    return bool(len(heights) and np.abs(heights).max() < 0.6 * face.eyes[0].size)
