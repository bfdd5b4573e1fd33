"""A hash of all that decides where an object or a character's head is, on any frame.

It tells that a camera was moved or a body clip swapped without playing the scene, and it is the same
wherever the playhead stands. Our own keyframes do not count.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from typing import Any

from bpy.types import Object

from ....rigs import face_bones
from ...animation import actions, keyframes
from ...hashes import named_hash
from ...storage import ledger
from ...targets.bones import additive_rotation, channels

_STRIP = ("frame_start", "frame_end", "action_frame_start", "repeat", "blend_type", "extrapolation")
_SHAPE = ("co", "handle_left", "handle_right", "interpolation")


def hash_of(thing: Object) -> str:
    bones: Any = thing.pose.bones if thing.pose else {}
    moving = [bones.get(face_bones.head_bone(bones.keys())) or thing]
    for each in moving:
        moving += [other for other in _followed_by(each) if other not in moving]
    owners = dict.fromkeys(each.id_data for each in moving)
    return named_hash(
        owners=[_of_owner(owner, [e for e in moving if e.id_data == owner]) for owner in owners]
    )


def is_still(thing: Object) -> bool:
    """Whether it has the same place and pose on every frame, but for our keyframes."""
    animation, bones = thing.animation_data, thing.pose.bones if thing.pose else ()
    ours = ledger.read(animation)
    is_keyed = any(
        (each.data_path, each.array_index) not in ours and not each.data_path.startswith("lipsync.")
        for each in actions.fcurves(animation)
    )
    followed = {other.id_data for each in (thing, *bones) for other in _followed_by(each)} - {
        thing,
        thing.parent,
    }
    moves = is_keyed or actions.nla_strips(thing) or (animation and animation.drivers) or thing.rigid_body
    return not (moves or followed) and (not thing.parent or is_still(thing.parent))


def _followed_by(posable: Any) -> Iterator[Any]:
    """The objects and bones that carry or constrain this one."""
    if posable != posable.id_data:
        yield posable.parent or posable.id_data
    elif posable.parent:
        yield _bone_or_object(posable.parent, posable.parent_bone)
    for constraint in _constraints(posable):
        for each in getattr(constraint, "targets", [constraint]):
            if getattr(each, "target", None):
                yield _bone_or_object(each.target, getattr(each, "subtarget", ""))


def _bone_or_object(thing: Any, bone: str) -> Any:
    return thing.pose.bones.get(bone, thing) if thing.pose else thing


def _constraints(posable: Any) -> list[Any]:
    return [each for each in posable.constraints if each != additive_rotation.constraint_of(posable)]


def _of_owner(owner: Any, posables: list[Any]) -> dict[str, object]:
    """An object, and those of its bones that count."""
    transforms = [
        target
        for each in posables
        for path in ("location", channels.rotation_path(each), "scale")
        for target in channels.channels(each, path)
    ]
    constraints = [constraint for each in posables for constraint in _constraints(each)]
    paths = {target.data_path for target in transforms}
    prefixes = ("delta_", *(constraint.path_from_id() for constraint in constraints))
    strips, keyed, checksum = actions.nla_strips(owner), set(), 0
    for player in (owner.animation_data, *strips):
        ours = ledger.read(player)
        for fcurve in actions.fcurves(player):
            if fcurve.data_path in paths or fcurve.data_path.startswith(prefixes):
                keyed.add(address := (fcurve.data_path, fcurve.array_index))
                if address not in ours and not fcurve.mute:
                    checksum = zlib.crc32(keyframes.read(fcurve, _SHAPE).tobytes(), checksum)
    return {
        "keyframes": checksum,
        "strips": [[getattr(strip, name) for name in _STRIP] for strip in strips if checksum],
        "constraints": [[constraint.type, constraint.enabled] for constraint in constraints],
        "unkeyed": {
            index: round(offset, 4)
            for index, target in enumerate(transforms)
            if (target.data_path, target.array_index) not in keyed and not target.is_driven()
            if abs(offset := target.value() - channels.default_of(*target[1:])) > 1e-4
        },
    }
