"""Which objects make up one character."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from bpy.types import Key, Object, Scene
from mathutils import Vector

from ..errors import refusal
from ..rigs.names import is_eye, words


@dataclass(frozen=True)
class Avatar:
    root: Object  # the armature, or without one the parent of the meshes
    meshes: tuple[Object, ...]  # those that have shape keys

    @property
    def name(self) -> str:
        return self.root.name

    @property
    def armature(self) -> Object | None:
        return self.root if self.root.type == "ARMATURE" else None

    @property
    def settings(self) -> Any:
        return self.root.lipsync  # type: ignore[attr-defined]

    def bone_names(self) -> list[str]:
        return self.armature.pose.bones.keys() if self.armature and self.armature.pose else []


def find(part: Object | None) -> Avatar:
    """The avatar that an object belongs to. Raises `LipSyncError` if there is none."""
    if part is None or not part.users_scene:
        raise refusal("no-avatar-selected", "No avatar is selected. Click any part of one, or its armature")
    if part.instance_collection:
        raise refusal(
            "collection-instance",
            "{name} is an instance of a collection, which cannot be keyed. "
            "Use Object > Library Override > Make, or Object > Apply > Make Instances Real",
            name=part.name,
        )
    avatars = {avatar.root: avatar for avatar in in_scene(part.users_scene[0])}
    ancestor: Object | None = part
    while ancestor:  # hair and clothes may have armatures of their own
        if avatar := avatars.get(_root(ancestor)):
            return avatar
        ancestor = ancestor.parent
    below = [avatars[child] for child in part.children_recursive if child in avatars]
    if len(below) > 1:
        raise refusal(
            "several-avatars-below",
            "{name} holds several avatars. Click a part of the one that speaks",
            name=part.name,
        )
    if below:
        return below[0]
    if (root := _root(part)).type == "ARMATURE":
        return Avatar(root, ())  # it may still have a jaw bone
    raise refusal(
        "no-shape-keys",
        "{name} has no shape keys. Click a part of an avatar whose mouth has them",
        name=part.name,
    )


def in_scene(scene: Scene) -> list[Avatar]:
    meshes: dict[Object, list[Object]] = {}
    for part in scene.objects:
        if part.type == "MESH" and shape_keys(part):
            meshes.setdefault(_root(part), []).append(part)
    return [Avatar(root, tuple(parts)) for root, parts in meshes.items()]


def shape_keys(mesh: Object) -> Key:
    return mesh.data.shape_keys  # type: ignore[union-attr, return-value]


def label(mesh: Object) -> str:
    """With the name of its data, by which teeth and eyes are still known after they are renamed."""
    return f"{mesh.name} ({getattr(mesh.data, 'name', '')})"


def _root(part: Object) -> Object:
    return _armature(part) or _group(part)


def _armature(part: Object) -> Object | None:
    if part.type == "ARMATURE":
        return part
    for modifier in part.modifiers:
        if modifier.type == "ARMATURE" and (armature := getattr(modifier, "object", None)):
            return armature
    return _armature(part.parent) if part.parent else None


def _group(part: Object) -> Object:
    if part.type != "MESH":
        return part
    if part.parent:
        return _group(part.parent)
    if _is_mouth_part(part):  # with no parent to say whose it is, it belongs to the nearest face
        loose = [other for scene in part.users_scene for other in scene.objects if not other.parent]
        faces = [o for o in loose if o.type == "MESH" and shape_keys(o) and _may_be_face(o)]
        return min(faces, key=lambda face: (_middle(face) - _middle(part)).length, default=part)
    return part


def _is_mouth_part(mesh: Object) -> bool:
    return not {"teeth", "tongue", "beard"}.isdisjoint(words(label(mesh)))


def _may_be_face(mesh: Object) -> bool:
    return not (_is_mouth_part(mesh) or is_eye(label(mesh)) or _armature(mesh))


def _middle(mesh: Object) -> Vector:
    return mesh.matrix_world @ (sum(map(Vector, mesh.bound_box), Vector()) / 8)
