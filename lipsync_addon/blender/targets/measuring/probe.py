"""How a character's vertices move when some targets take other values.

Shape keys add up, so what they do is read. Anything else is tried on a stand-in.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np

from ..driven import drivers
from ..target import Part, Target
from . import meshes
from .body import Body
from .stand_in import COPIED, StandIn, stand_in

Change = dict[Target, tuple[float, float]]  # each target's value at rest, and the one to try
_Shown = tuple[np.ndarray, dict[str, float]]  # a mesh's points, and the values of its shape keys


def identity(change: Change) -> Hashable:
    """For the cache, which may hold none of Blender's data."""
    return frozenset(
        (t.owner.session_uid, t.data_path, t.array_index, round(rest, 5), round(value, 5))
        for t, (rest, value) in change.items()
    )


def changes_of(part: Part, mixes: list[dict[str, float]], beside: Sequence[str] = ()) -> list[Change]:
    """What each mix of a part's controls changes, while the controls `beside` them are at 0."""
    names = [*beside, *(name for mix in mixes for name in mix)]
    curves = part.curves({name: np.array([mix.get(name, 0) for mix in mixes], np.float32) for name in names})
    values = [{t: (c.rest, float(c.values[index])) for t, c in curves.items()} for index in range(len(mixes))]
    return [{target: pair for target, pair in each.items() if pair != (0, 0)} for each in values]


def can_try(change: Change) -> bool:
    return all(target.owner.id_type in COPIED for target in change)


def moves(
    body: Body, changes: Sequence[Change], names: Sequence[str], vertices: np.ndarray | None = None
) -> list[np.ndarray]:
    """For each change, the moves of all the body's vertices or of some. Only the named meshes count."""
    watched, found = _read_by_drivers(body, names), []
    wanted = {} if vertices is None else {body.meshes[n]: body.own_vertices(n, vertices) for n in names}
    with ExitStack() as scope:
        copy, rests = None, dict[Hashable, list[_Shown]]()
        for change in changes:
            if all(target.owner.id_type == "KEY" and target not in watched for target in change):
                pieces = _read(body, change, names, vertices)
            else:
                copy = copy or scope.enter_context(stand_in(body.avatar.root, wanted))
                pieces = _tried(body, copy, change, names, vertices, rests)
            found.append(sum(pieces, body.no_moves(vertices)))
    return found


def _read(
    body: Body, change: Change, names: Sequence[str], vertices: np.ndarray | None
) -> Iterator[np.ndarray]:
    for target, (rest, value) in change.items():
        for name in (name for name in names if body.meshes[name].data.shape_keys == target.owner):
            yield np.float32(value - rest) * body.key_moves(name, target.name(), vertices)


def _tried(
    body: Body,
    copy: StandIn,
    change: Change,
    names: Sequence[str],
    vertices: np.ndarray | None,
    rests: dict[Hashable, list[_Shown]],
) -> Iterator[np.ndarray]:
    def shown(which: int) -> list[_Shown]:
        copy.set({target: values[which] for target, values in change.items()})
        return [
            (_at_rest_space(body, copy, body.meshes[name]), copy.key_values(body.meshes[name]))
            for name in names
        ]

    resting = {target: rest for target, (rest, _) in change.items()}
    if (known := frozenset(resting.items())) not in rests:
        rests[known] = shown(0)
    changed, at_rest = shown(1), rests[known]
    copy.set(resting)
    for name, (points, keys), (rest_points, rest_keys) in zip(names, changed, at_rest, strict=True):
        yield body.moves(name, points, vertices, rest_points)
        for key in (key for key in keys if keys[key] != rest_keys[key]):
            yield np.float32(keys[key] - rest_keys[key]) * body.key_moves(name, key, vertices)


def _at_rest_space(body: Body, copy: StandIn, mesh: Any) -> np.ndarray:
    """A mesh that hangs from a bone moves as an object, and its vertices stay."""
    matrix = (np.linalg.pinv(meshes.to_root(body.avatar, mesh)) @ copy.matrix(mesh)).astype(np.float32)
    points = copy.points(mesh)
    return points if np.allclose(matrix, np.eye(4), atol=1e-6) else points @ matrix[:3, :3].T + matrix[:3, 3]


def _read_by_drivers(body: Body, names: Sequence[str]) -> set[Target]:
    """Shape keys among these may turn a jaw bone, or raise a corrective shape key."""
    owners = [body.avatar.root, *(body.meshes[name].data.shape_keys for name in names)]
    fcurves = (
        (owner, each)
        for owner in owners
        if owner and owner.animation_data
        for each in owner.animation_data.drivers
    )
    driven = (Target(owner, each.data_path, each.array_index) for owner, each in fcurves)
    return {control for each in driven if each.is_driven() for control in drivers.controls_behind(each)}
