"""A character's jaw, skull and eyes, from its weights and its mesh. A panel may call it: it only reads."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ....rigs import face_bones
from ....rigs.detection import jaw_bone
from ....rigs.geometry import eyes, jaws, skulls
from ....rigs.geometry.surface import Surface, nearest_axis
from ...avatars import Avatar
from ..bones import additive_rotation
from .body import Body

_EYES_APART, _EYES_ABOVE = 1.25, 1.35  # in mouth widths, on a face whose eyes cannot be found
_HEAD_SAMPLE = 400  # vertices that tell whether a bone moves any skin


class Eyes(NamedTuple):
    axes: np.ndarray  # rows: forward, left and up
    both: list[eyes.Eye]  # the left and the right
    eyeballs: np.ndarray  # their vertices


def jaw(body: Body) -> jaws.Jaw | None:
    def find() -> jaws.Jaw | None:
        names = body.avatar.bone_names()
        named, head = jaw_bone(names), face_bones.head_bone(names)
        has_candidates = named or not head or body.avatar.root.data.bones[head].children  # type: ignore[union-attr]
        return jaws.find_jaw(body.skin, body.surface(), body.up, named) if has_candidates else None

    return body.remembered("jaw", find) if body.avatar.armature and body.meshes else None


def skull(body: Body, pupils: np.ndarray | None) -> skulls.Skull | None:
    """None where the bone that is named for the head will do, or where there is no face to go by."""

    def find() -> skulls.Skull | None:
        if (named := face_bones.head_bone(body.avatar.bone_names())) and _may_move_skin(body, named):
            return None
        if pupils is not None:
            middle, size = pupils.mean(axis=0), float(np.linalg.norm(pupils[0] - pupils[1]))
        elif found := jaw(body):
            lips = found.lips
            middle, size = (
                lips.middle @ lips.axes + _EYES_ABOVE * lips.width * body.up,
                _EYES_APART * lips.width,
            )
        else:
            return None
        return skulls.find_skull(body.skin, body.points, middle, size, body.up)

    return body.remembered(("skull", pupils is None), find) if body.avatar.armature and body.meshes else None


def _may_move_skin(body: Body, name: str) -> bool:
    """By its own weights or its children's, or as a control that constraints follow."""
    bones: Any = body.avatar.root.pose.bones  # type: ignore[union-attr]
    if not bones[name].bone.use_deform and any(map(additive_rotation.other_constraints, bones)):
        return True
    return bool(len(body.held_by(name, np.arange(0, len(body.points), 1 + len(body.points) // _HEAD_SAMPLE))))


def eye_bones(avatar: Avatar) -> tuple[Any, ...]:
    """The left pose bone and the right, or none."""
    bones: Any = avatar.armature.pose.bones if avatar.armature and avatar.armature.pose else {}
    moving = [name for name, bone in bones.items() if bone.bone.use_deform or bone.bone.children]
    if is_exported_rigify(avatar):
        moving = [name for name in moving if name.startswith("DEF-")]
    names = face_bones.eye_bones(moving) or (_unnamed_eye_bones(Body(avatar)) if bones else ())
    return tuple(bones[name] for name in names)


def is_exported_rigify(avatar: Avatar) -> bool:
    """An export keeps the controls and drops their constraints, so only the deform bones move anything."""
    bones: Any = avatar.armature.pose.bones if avatar.armature and avatar.armature.pose else {}
    return "MCH-ROT-head" in bones and not additive_rotation.other_constraints(bones["MCH-ROT-head"])


def eyes_of(body: Body) -> Eyes | None:
    return body.remembered("eyes", lambda: _find_eyes(body))


def mesh_with_lids(body: Body) -> str:
    """Its name, or an empty string."""

    def has_lids(name: str, found: Eyes) -> bool:
        skin, eye = skin_around(body, found, name), found.both[0]
        return bool(eyes.find_lids(skin, eye) and eyes.brow_spots(skin, eye, 1))

    def find() -> str:
        found = eyes_of(body)
        return next((name for name in body.tallest_first() if has_lids(name, found)), "") if found else ""

    return body.remembered("lids", find)


def skin_around(body: Body, found: Eyes, name: str) -> Surface:
    """A mesh along the face's axes, without any eyeballs."""
    is_eyeball = np.zeros(len(body.points), bool)
    is_eyeball[found.eyeballs] = True
    return body.surface(name).without(is_eyeball).along(found.axes)


def _unnamed_eye_bones(body: Body) -> tuple[str, ...]:
    found = jaw(body)
    return body.remembered(
        "eye bones", lambda: eyes.eyeball_bones(body.skin, body.points, found.lips) if found else ()
    )


def _find_eyes(body: Body) -> Eyes | None:
    if not (bones := eye_bones(body.avatar)):
        return None
    pivots = np.array([bone.bone.head_local for bone in bones])
    left = nearest_axis(pivots[0] - pivots[1])
    axes = np.array([np.cross(left, body.up), left, body.up])
    if not axes[0].any():
        return None
    # Large flat eyes have their pivots deep in the head, and close together.
    reach = 3 * np.linalg.norm(pivots[0] - pivots[1])
    is_near = (np.abs((body.points - pivots.mean(axis=0)) @ axes.T) < reach * np.array((1, 0.6, 0.3))).all(
        axis=1
    )
    near = np.flatnonzero(is_near & ~body.masked)
    held = [body.held_by(bone.name, near) for bone in bones]
    found = eyes.eyes_of(pivots @ axes.T, [body.points[each] @ axes.T for each in held])
    return Eyes(axes, found, np.concatenate(held))
