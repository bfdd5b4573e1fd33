"""Telling shape keys apart by what they do, where their names say nothing. It only reads."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ....motion.viseme_table import AA, GAP_MM
from ....rigs import Mapping, known
from ....rigs.geometry import eyes, solver
from ....rigs.geometry.lips import WIDTH_MM, Lips, LipShape, find_lips, largest_jump, midlines
from ....rigs.geometry.surface import FORWARD, LEFT, UP, Profile, Spots
from ....rigs.mapping import MEASURED_JAW, MEASURED_KEYS, Mix
from . import features, meshes
from .body import Body

_MOST_OPENERS = 4  # that are tried, of the shape keys that part the middle of a mesh most
_SAMPLE = 2000  # vertices on which a shape key is checked for what else it moves
# In millimetres:
_OPENS = (5.0, 100.0)
_FAINTEST = 0.7
_ROUNDS = 4.0  # by which U is narrower than I, or else there is only a jaw
_TEETH_SHARE = 0.45  # of the lips' gap by which lower teeth drop, as on Ready Player Me


class Guess(NamedTuple):
    mapping: Mapping
    meshes: tuple[str, ...]  # that speak by it. Another mesh's Key 1 may be anything


def mouth(body: Body) -> Guess | None:
    return body.remembered("guessed mouth", lambda: _guess_mouth(body))


def expressions(body: Body) -> dict[str, Mix]:
    """The shape keys that blink and move the brows, under ARKit's names."""
    return body.remembered("guessed expressions", lambda: _guess_expressions(body))


def _keys(body: Body, name: str) -> list[str]:
    return list(meshes.key_blocks(body.meshes[name]).keys())[1:]


def _guess_mouth(body: Body) -> Guess | None:
    for name in (name for name in body.tallest_first() if _keys(body, name)):
        if found := _opener(body, name):
            opener, lips = found
            shapes, strays = _lip_shapes(body, name, lips)
            if opener in shapes and (mapping := _mapping(shapes, strays, opener, lips)):
                return _with_followers(body, name, lips, mapping, shapes)
    return None


def _opener(body: Body, name: str) -> tuple[str, Lips] | None:
    """The shape key that parts the lips most, and those lips."""
    surface, jumps = body.surface(name), []
    for axes, profile in midlines(surface, body.up):
        jumps += [(size, key, axes) for key, size in _jumps(body, name, profile).items() if size > 0]
    for _, key, axes in sorted(jumps, key=lambda jump: -jump[0])[:_MOST_OPENERS]:
        moves = body.key_moves(name, key)
        if (lips := find_lips(surface, moves, body.up)) and lips.axes[FORWARD] @ axes[FORWARD] > 0:
            shape = lips.shape(lips.spots.of(moves))
            is_even = abs(shape.skew) + abs(shape.tilt) < shape.gap / 4
            if _OPENS[0] < shape.gap < _OPENS[1] and shape.sneer < 0.8 * shape.gap and is_even:
                return key, lips
    return None


def _jumps(body: Body, name: str, profile: Profile) -> dict[str, float]:
    vertices, indices = np.unique(profile.spots.vertices.ravel(), return_inverse=True)
    spots = Spots(indices.reshape(-1, 4), profile.spots.shares)
    drops = {key: -body.key_moves(name, key, vertices) @ body.up for key in _keys(body, name)}
    return {key: largest_jump(spots.of(each)).size for key, each in drops.items() if each.any()}


def _lip_shapes(body: Body, name: str, lips: Lips) -> tuple[dict[str, LipShape], dict[str, float]]:
    """Of the shape keys that move the lips, and not the eyes or the body. Also what else they move."""
    own = body.vertices_of(name)
    places = (body.points[own] @ lips.axes.T - lips.middle) / lips.width
    is_away = (places[:, UP] > 1.1) | (np.linalg.norm(places, axis=1) > 3.5)
    near, away = (_sample(own[which]) for which in (np.linalg.norm(places, axis=1) < 1, is_away))
    marks = lips.spots.vertices.ravel()
    spots, vertices = Spots(np.arange(marks.size).reshape(-1, 4), lips.spots.shares), np.r_[marks, near, away]
    shapes, strays = {}, {}
    for key in _keys(body, name):
        moves = body.key_moves(name, key, vertices)
        travels = np.linalg.norm(moves, axis=1) * WIDTH_MM / lips.width
        on_lips, around, far = (
            each.max(initial=0) for each in np.split(travels, np.cumsum([marks.size, near.size]))
        )
        if on_lips > _FAINTEST and far < on_lips / 4:
            shapes[key], strays[key] = lips.shape(spots.of(moves)), max(float(around - 1.7 * on_lips), 0)
    return shapes, strays


def _sample(vertices: np.ndarray) -> np.ndarray:
    return vertices[:: 1 + len(vertices) // _SAMPLE]


def _mapping(shapes: dict[str, LipShape], strays: dict[str, float], opener: str, lips: Lips) -> Mapping:
    mixes = solver.solve(shapes, strays, lips.rest_gap)
    spread, rounded = (solver.shape_of(mixes.get(viseme, ()), shapes) for viseme in "IU")
    if "aa" in mixes and spread.width - rounded.width > _ROUNDS:
        return Mapping(MEASURED_KEYS, mixes, measured=True)
    weight = min(GAP_MM[AA] / shapes[opener].gap, 1.2)
    mixes = {viseme: ((opener, round(float(each * weight), 2)),) for viseme, each in known.OPENING.items()}
    return Mapping(MEASURED_JAW, mixes, measured=True)


def _with_followers(
    body: Body, face: str, lips: Lips, mapping: Mapping, shapes: dict[str, LipShape]
) -> Guess:
    """Teeth, a tongue or a beard follow by shape keys of the same names, or by the one that drops them."""
    speaking, mixes = [face], dict(mapping.visemes)
    for name in (name for name in body.meshes if name != face and _keys(body, name)):
        drops = _drops(body, name, lips)
        if sum(drops.get(key, 0) * weight for key, weight in mapping.opener) > 1:
            speaking.append(name)
        elif drops and drops.keys().isdisjoint(mapping.matched):
            key = max(drops, key=drops.__getitem__)
            if drops[key] > 2 and key not in _keys(body, face):
                speaking.append(name)
                for viseme, mix in mapping.visemes.items():
                    shape = solver.shape_of(mix, shapes)
                    weight = round(float(_TEETH_SHARE * (shape.gap - shape.sneer) / drops[key]), 2)
                    mixes[viseme] += ((key, weight),) if weight >= 0.05 else ()
    return Guess(Mapping(mapping.rig, mixes, measured=True), tuple(speaking))


def _drops(body: Body, name: str, lips: Lips) -> dict[str, float]:
    """The millimetres by which each shape key lowers what a mesh has under the lips, if it stays level."""
    own = body.vertices_of(name)
    places = (body.points[own] @ lips.axes.T - lips.middle) / lips.width
    low = _sample(own[(np.linalg.norm(places, axis=1) < 1) & (places[:, UP] < 0)])
    found = {}
    for key in _keys(body, name) if len(low) else ():
        moves = body.key_moves(name, key, low) @ lips.axes.T * WIDTH_MM / lips.width
        found[key] = float(np.median(-moves[:, UP] - 2 * np.abs(moves[:, LEFT])))
    return found


def _guess_expressions(body: Body) -> dict[str, Mix]:
    found = features.eyes_of(body)
    if not (found and (name := features.mesh_with_lids(body))):
        return {}
    surface = features.skin_around(body, found, name)
    lids = [eyes.find_lids(surface, eye) for eye in found.both]
    brows = [eyes.brow_spots(surface, eye, way) for eye, way in zip(found.both, (1, -1), strict=True)]
    left, right = lids
    if not (left and right and brows[0] and brows[1]):
        return {}
    size, middle = found.both[0].size, (found.both[0].iris + found.both[1].iris) / 2
    mouth_at = surface.profile(middle[LEFT] + size / 5, middle[UP] - np.linspace(1.5, 0.8, 8) * size).spots
    spots = Spots.joined([left.spots, right.spots, brows[0], brows[1], mouth_at])
    effects = {}
    for key in _keys(body, name):
        moves = spots.blend(body.key_moves(name, key, spots.vertices))
        if np.abs(moves[8:]).max(initial=0) < 0.02 * size:  # it leaves the mouth alone
            rises = moves[:8] @ found.axes[UP]
            shut = (rises[[1, 3]] - rises[[0, 2]]) / (left.opening, right.opening)
            effects[key] = eyes.EyeShape(*shut, *(rises[[1, 3]] / left.opening), *(rises[4:] / size))
    return eyes.expression_mixes(effects)
