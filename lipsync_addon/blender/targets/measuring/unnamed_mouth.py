"""Finding the mouth's shape keys by what they do, where their names say nothing. It only reads."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ....motion.viseme_table import AA, GAP_MM
from ....rigs import Mapping, known
from ....rigs.geometry import solver
from ....rigs.geometry.lips import WIDTH_MM, Lips, LipShape, largest_jump, midlines
from ....rigs.geometry.surface import FORWARD, LEFT, UP, Profile, Spots
from ....rigs.mapping import MEASURED_JAW, MEASURED_KEYS
from ....rigs.names import on_mesh
from .body import Body

_MOST_OPENERS = 4  # that are tried, of the shape keys that part the middle of a mesh most
_SAMPLE = 1000  # vertices on which a shape key is checked for what else it moves
_EVEN = 0.25  # a shape key that moves one side more by a smaller share is meant to be symmetrical
# In millimetres:
_OPENS = (5.0, 100.0)
_FAINTEST = 0.7
_ROUNDS = 4.0  # by which U is narrower than I, or else there is only a jaw
_TEETH_SHARE = 0.9  # of the chin's drop by which the lower teeth drop


class Guess(NamedTuple):
    mapping: Mapping
    meshes: tuple[str, ...]  # that speak by it. Another mesh's Key 1 may be anything


class Opener(NamedTuple):
    mesh: str
    shape_key: str  # the one that parts the lips most
    lips: Lips


def guess(body: Body) -> Guess | None:
    return body.remembered("guessed mouth", lambda: _guess(body))


def opener(body: Body) -> Opener | None:
    return body.remembered("opener", lambda: _first_opener(body))


def mapping_alone(body: Body) -> Mapping | None:
    """For controls that each move all the meshes, so that nothing has to follow. It is not cached."""
    if not (found := _first_opener(body)):
        return None
    shapes, strays = lip_shapes(body, found.mesh, found.lips)
    return _mapping(shapes, strays, found.shape_key, found.lips) if found.shape_key in shapes else None


def names_mislead(body: Body, face: str, named: Mapping) -> bool:
    """Whether the shape key that is named for a wide vowel parts no lips, or the one for p parts them."""

    def check() -> bool:
        opening = body.mix_moves(face, named.opener)
        if not (lips := body.lips(opening, face)):
            return True
        pressing = body.mix_moves(face, named.visemes.get("PP") or named.shapes.get("A", ()))
        wide, pressed = (lips.shape(lips.spots.of(moves)).gap for moves in (opening, pressing))
        return wide < _OPENS[0] or pressed > wide / 2

    return body.remembered(("misleads", face, named.matched), check)


def _guess(body: Body) -> Guess | None:
    if not (found := opener(body)):
        return None
    name, key, lips = found
    shapes, strays = lip_shapes(body, name, lips)
    if key not in shapes:
        return None
    return _with_followers(body, name, lips, _mapping(shapes, strays, key, lips), shapes)


def _first_opener(body: Body) -> Opener | None:
    return next(
        filter(None, (_opener(body, name) for name in body.tallest_first() if body.shape_keys(name))), None
    )


def _opener(body: Body, name: str) -> Opener | None:
    jumps = _jumps(body, name, midlines(body.surface(name), body.up))
    for _, key, axes in sorted(jumps, key=lambda jump: -jump[0])[:_MOST_OPENERS]:
        moves = body.key_moves(name, key)
        if (lips := body.lips(moves, name)) and lips.axes[FORWARD] @ axes[FORWARD] > 0:
            shape = lips.shape(lips.spots.of(moves))
            is_even = shape.unevenness < shape.gap / 4
            if _OPENS[0] < shape.gap < _OPENS[1] and shape.sneer < 0.8 * shape.gap and is_even:
                return Opener(name, key, lips) if _is_central(body, lips) else None
    return None


def _is_central(body: Body, lips: Lips) -> bool:
    """An eye that is a mesh of its own also parts down its middle, but not down the face's."""
    places = (body.points[:: 1 + len(body.points) // 20_000] @ lips.axes.T - lips.middle) / lips.width
    level = places[np.abs(places[:, UP]) < 2, LEFT]
    return bool(len(level) and abs(np.median(level)) < 1)


def _jumps(
    body: Body, name: str, views: list[tuple[np.ndarray, Profile]]
) -> Iterator[tuple[float, str, np.ndarray]]:
    """How far each shape key parts the middle of a mesh, as seen along each set of axes."""
    seen = [profile.spots.vertices.ravel() for _, profile in views]
    vertices = np.unique(np.concatenate([np.zeros(0, int), *seen]))
    spots = [Spots(np.searchsorted(vertices, p.spots.vertices), p.spots.shares) for _, p in views]
    for key in body.shape_keys(name):
        if (drops := -body.key_moves(name, key, vertices) @ body.up).any():
            sizes = (largest_jump(each.of(drops)).size for each in spots)
            yield from ((size, key, axes) for size, (axes, _) in zip(sizes, views, strict=True) if size > 0)


def lip_shapes(body: Body, name: str, lips: Lips) -> tuple[dict[str, LipShape], dict[str, float]]:
    """Of the shape keys that move the lips, and not the eyes or the body. Also what else they move."""
    own = body.vertices_of(name)
    places = (body.points[own] @ lips.axes.T - lips.middle) / lips.width
    is_away = (places[:, UP] > 1.1) | (np.linalg.norm(places, axis=1) > 3.5)
    near, away = (_sample(own[which]) for which in (np.linalg.norm(places, axis=1) < 1, is_away))
    marks = lips.spots.vertices.ravel()
    spots, vertices = Spots(np.arange(marks.size).reshape(-1, 4), lips.spots.shares), np.r_[marks, near, away]
    shapes, strays, across = {}, {}, (body.points[near] @ lips.axes[LEFT] - lips.middle[LEFT]) / lips.width
    sides = np.sign(across) * (np.abs(across) > 0.05)
    for key in body.shape_keys(name):
        moves = body.key_moves(name, key, vertices)
        travels = np.linalg.norm(moves, axis=1) * WIDTH_MM / lips.width
        groups = np.split(travels, np.cumsum([marks.size, near.size]))
        on_lips, around, far = (float(each.max(initial=0)) for each in groups)
        if on_lips > _FAINTEST and far < on_lips / 4:
            # The spots would miss a shape key that pulls only one half of a lip.
            lean = float(sides @ groups[1] / max(np.abs(sides) @ groups[1], 1e-9))
            shape = lips.shape(spots.of(moves))
            shapes[key] = shape._replace(lean=lean * around * (abs(lean) > _EVEN))
            strays[key] = max(around - 1.7 * on_lips, 0) + 3 * far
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
    for name in (name for name in body.meshes if name != face and body.shape_keys(name)):
        drops = _drops(body, name, lips)
        if sum(drops.get(key, 0) * weight for key, weight in mapping.opener) > 1:
            speaking.append(name)
        elif drops and drops[key := max(drops, key=drops.__getitem__)] > 2:
            speaking.append(name)
            for viseme, mix in mapping.visemes.items():
                shape = solver.shape_of(mix, shapes)
                weight = round(float(_TEETH_SHARE * shape.chin / drops[key]), 2)
                mixes[viseme] += ((on_mesh(name, key), weight),) if weight >= 0.05 else ()
    return Guess(Mapping(mapping.rig, mixes, measured=True), tuple(speaking))


def _drops(body: Body, name: str, lips: Lips) -> dict[str, float]:
    """The millimetres by which each shape key lowers what a mesh has under the lips, if it stays level."""
    own = body.vertices_of(name)
    places = (body.points[own] @ lips.axes.T - lips.middle) / lips.width
    low = _sample(own[(np.linalg.norm(places, axis=1) < 1) & (places[:, UP] < 0)])
    found = {}
    for key in body.shape_keys(name) if len(low) else ():
        moves = body.key_moves(name, key, low) @ lips.axes.T * WIDTH_MM / lips.width
        found[key] = float(np.median(-moves[:, UP] - 2 * np.abs(moves[:, LEFT])))
    return found
