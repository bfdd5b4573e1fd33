"""A hash of all that decides where an object or a character's head is, on any frame.

It tells that a camera was moved or a body clip swapped without playing the scene, and it is the same
wherever the playhead stands. Our own keyframes do not count.
"""

from __future__ import annotations

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from bpy.types import Constraint, Curve, Object

from ....rigs import face_bones
from ...animation import actions, keyframes
from ...hashes import named_hash
from ...storage import ledger
from ...targets.bones import additive_rotation, channels

_SHAPE = ("co", "handle_left", "handle_right", "interpolation")
_DELTAS = ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale")
# These follow the selection or the playhead, or only show in the interface
_NO_SETTINGS = re.compile("active|select|show_|is_|strip_time|action_slot|set_inverse")
_BY_THE_PLAYHEAD = re.compile("frame_current|frame_float|matrix")
_COMPONENT = re.compile(r"(\.[xyzw]|\[\d\])$")


def hash_of(thing: Object) -> str:
    bones: Any = thing.pose.bones if thing.pose else {}
    structs = [bones.get(face_bones.head_bone(bones.keys())) or thing]
    animation_of, states = cache(_Animation), list[object]()
    for struct in structs:  # both loops grow their own lists
        properties = [(struct.id_data, struct.path_from_id(name), name) for name in _deciding(struct)]
        defaults, sources = _defaults(struct.bl_rna), list(_followed_by(struct))
        for owner, path, name in properties:
            if state := animation_of(owner).state_of(path, defaults.get(name, 0)):
                states.append([name, state])
            for kind, source in animation_of(owner).read_by_drivers_of(path):
                if kind != "SINGLE_PROP":
                    sources.append(_bone_or_object(source.id, source.bone_target))
                elif not _BY_THE_PLAYHEAD.search(source.data_path):
                    read = source.id, _COMPONENT.sub("", source.data_path), ""
                    properties += [] if read in properties else [read]
        states.append(_points_of(struct) if isinstance(struct, Curve) else getattr(struct, "type", ""))
        structs += [each for each in dict.fromkeys(sources) if each not in structs]
    return named_hash(states=states)


def is_still(thing: Object) -> bool:
    """Whether it has the same place and pose on every frame, but for our keyframes."""
    animation, bones = thing.animation_data, thing.pose.bones if thing.pose else ()
    ours = ledger.read(animation)
    is_keyed = any(
        (each.data_path, each.array_index) not in ours and not each.data_path.startswith("lipsync.")
        for each in actions.fcurves(animation)
    )
    constraints = (constraint for each in (thing, *bones) for constraint in _constraints(each))
    followed = {other.id_data for each in constraints for other in _followed_by(each)} - {thing, thing.parent}
    moves = is_keyed or actions.nla_strips(thing) or (animation and animation.drivers) or thing.rigid_body
    return not (moves or followed) and (not thing.parent or is_still(thing.parent))


class _Animation:
    """What animates the properties of one data-block, by data path."""

    def __init__(self, owner: Any) -> None:
        self._owner, animation = owner, getattr(owner, "animation_data", None)
        self._fcurves: dict[str, list[tuple[Any, Any]]] = defaultdict(list)
        self._ours: set[tuple[str, int]] = set()
        for player in (animation, *actions.nla_strips(owner)) if animation else ():
            ours = ledger.read(player).keys()
            self._ours |= ours
            for fcurve in actions.fcurves(player):
                if (fcurve.data_path, fcurve.array_index) not in ours and not fcurve.mute:
                    self._fcurves[fcurve.data_path].append((fcurve, player))
        for fcurve in animation.drivers if animation else ():
            if not fcurve.mute:
                self._fcurves[fcurve.data_path].append((fcurve, None))

    def state_of(self, path: str, default: Any) -> list[object]:
        """Its F-curves, and the values that none of them sets. It is empty for a property at its default."""
        try:
            values = np.ravel(self._owner.path_resolve(path))
        except ValueError:  # a broken driver reads it
            return []
        fcurves = self._fcurves.get(path, [])
        state: list[object] = [_of_fcurve(*each) for each in fcurves]
        keyed = {fcurve.array_index for fcurve, _ in fcurves}
        for index, (value, usual) in enumerate(np.broadcast(values, default)):
            if index not in keyed and (path, index) not in self._ours and _plain(value) != _plain(usual):
                state.append([index, _plain(value)])
        return state

    def read_by_drivers_of(self, path: str) -> Iterator[tuple[str, Any]]:
        drivers = (fcurve.driver for fcurve, player in self._fcurves.get(path, ()) if not player)
        for variable in (variable for driver in drivers for variable in driver.variables):
            yield from ((variable.type, source) for source in variable.targets if source.id)


def _followed_by(struct: Any) -> Iterator[Any]:
    """The objects, bones, constraints and paths that carry or steer this one."""
    if isinstance(struct, Constraint):
        for each in (each for each in getattr(struct, "targets", [struct]) if getattr(each, "target", None)):
            yield _bone_or_object(each.target, getattr(each, "subtarget", ""))
    elif not isinstance(struct, Curve):
        yield from _constraints(struct)
        if struct != struct.id_data:
            yield struct.parent or struct.id_data
        elif struct.parent:
            yield _bone_or_object(struct.parent, struct.parent_bone)
        if getattr(struct, "type", "") == "CURVE":
            yield struct.data


def _deciding(struct: Any) -> list[str]:
    """The names of the properties that have a say in where it is."""
    if isinstance(struct, Constraint):
        return list(_defaults(struct.bl_rna))
    if isinstance(struct, Curve):
        return ["use_path", "path_duration", "eval_time"]
    deltas = _DELTAS if isinstance(struct, Object) else ()
    return ["location", channels.rotation_path(struct), "scale", *deltas]


def _bone_or_object(thing: Any, bone: str) -> Any:
    return thing.pose.bones.get(bone, thing) if thing.pose else thing


def _constraints(posable: Any) -> list[Any]:
    return additive_rotation.other_constraints(posable)


def _of_fcurve(fcurve: Any, player: Any) -> list[object]:
    """The player is animation data or an NLA strip, and None for a driver."""
    if not player:
        how: object = [fcurve.driver.type, fcurve.driver.expression]
    elif hasattr(player, "action_influence"):
        how = _plain(player.action_influence)
    else:
        influence = [_checksum(each) for each in player.fcurves]
        how = [influence, _settings(player) | {"influence": None}]
    modifiers = [[each.type, _settings(each)] for each in fcurve.modifiers]
    return [fcurve.array_index, _checksum(fcurve), fcurve.extrapolation, modifiers, how]


def _checksum(fcurve: Any) -> int:
    return zlib.crc32(keyframes.read(fcurve, _SHAPE).tobytes())


def _points_of(path: Any) -> list[object]:
    ends = ("co", "handle_left", "handle_right")
    points = (point for spline in path.splines for point in (*spline.points, *spline.bezier_points))
    return [_plain(value) for point in points for end in ends for value in getattr(point, end, ())]


def _settings(struct: Any) -> dict[str, object]:
    """Those that are not their defaults, so that a new one in another Blender changes no hash."""
    values = {name: np.ravel(getattr(struct, name)) for name in _defaults(struct.bl_rna)}
    return {
        name: list(map(_plain, values[name]))
        for name, default in _defaults(struct.bl_rna).items()
        if not np.array_equal(values[name], np.ravel(default))
    }


@cache
def _defaults(kind: Any) -> dict[str, Any]:
    """Of the numbers, ticks and menus that a user can set."""
    return {
        each.identifier: each.default_array[:] if getattr(each, "is_array", False) else each.default
        for each in kind.properties
        if each.type in ("BOOLEAN", "INT", "FLOAT", "ENUM")
        if not (each.is_readonly or _NO_SETTINGS.match(each.identifier))
    }


def _plain(value: Any) -> object:
    return round(float(value), 4) + 0.0 if np.asarray(value).dtype.kind in "biuf" else str(value)
