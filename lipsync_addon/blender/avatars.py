"""Which objects make up one character."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy
from bpy.types import Key, Object, Scene
from mathutils import Vector

from ..errors import refusal
from ..rigs.names import is_eye, words
from . import drawn

TURNS = "lipsync_turns"  # a custom property of an empty of ours that turns a bone: the bone's name


@dataclass(frozen=True)
class Avatar:
    root: Object  # the armature, or without one the parent of the meshes
    meshes: tuple[Object, ...]  # those that have shape keys
    siblings: tuple[Object, ...] = ()  # cut-out mouths that have no parent, of which the root is one

    @cached_property
    def children(self) -> dict[Object, list[Object]]:
        """Of every object. Blender's own property searches the whole file each time."""
        return _children(self.root.users_scene[0]) if self.root.users_scene else {}

    @cached_property
    def members(self) -> list[Object]:
        """The root and all that belongs to it, short of other characters."""
        scene_objects = self.root.users_scene[0].objects if self.armature and self.root.users_scene else ()
        pencils = [o for o in scene_objects if o.type in drawn.PENCIL_TYPES and _armature(o) == self.root]
        found = list(
            dict.fromkeys([self.root, *self.siblings, *(each for each in pencils if not each.parent)])
        )
        for member in found:
            found += [child for child in self.children.get(member, ()) if not self._is_another(child)]
        return found

    def with_descendants(self, top: Object) -> list[Object]:
        return [top, *(each for child in self.children.get(top, ()) for each in self.with_descendants(child))]

    def _is_another(self, part: Object) -> bool:
        is_face = part.type == "MESH" and shape_keys(part) and part not in self.meshes
        return bool(is_face or part.type == "ARMATURE")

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
        raise refusal(
            "no-avatar-selected", "No character is selected. Click any part of one, or its armature"
        )
    if part.instance_collection:
        raise refusal(
            "collection-instance",
            "{name} is an instance of a collection, which cannot be keyframed. "
            "Use Object > Library Override > Make, or Object > Apply > Make Instances Real",
            name=part.name,
        )
    scene = part.users_scene[0]
    if found := _nearest(part, _with_shape_keys(scene)):
        return found
    if armature := _armature(part):
        return Avatar(armature, ())
    if found := _nearest(part, _without_shape_keys(scene)):
        return found
    if drawn.could_be_mapped(part):
        return Avatar(part, ())
    for group in (part, part.parent):  # of cut-outs that have yet to be mapped
        if group and group.type == "EMPTY" and len(group.children) > 1:
            return Avatar(group, ())
    raise refusal(
        "no-shape-keys",
        "{name} has no shape keys, bones or drawn mouths. "
        "Press Make Mouth to give it a mouth, or click a part of a character that has one",
        name=part.name,
    )


def in_scene(scene: Scene) -> list[Avatar]:
    """Those with shape keys first. Any armature counts, since it may have poses or a jaw."""
    keyed = _with_shape_keys(scene)
    roots = {avatar.root for avatar in keyed}
    others = _without_shape_keys(scene)
    return keyed + [each for each in others if roots.isdisjoint(map(_root, _lineage(each.root)))]


def _nearest(part: Object, candidates: list[Avatar]) -> Avatar | None:
    """The avatar above an object, or else the only one below it."""
    avatars = {each: avatar for avatar in candidates for each in (avatar.root, *avatar.siblings)}
    for ancestor in _lineage(part):  # hair and clothes may have armatures of their own
        if avatar := avatars.get(ancestor) or avatars.get(_root(ancestor)):
            return avatar
    below = [avatar for avatar in candidates if part in _lineage(avatar.root)]
    if len(below) > 1:
        raise refusal(
            "several-avatars-below",
            "{name} holds several characters. Click a part of the one that speaks",
            name=part.name,
        )
    return below[0] if below else None


def _with_shape_keys(scene: Scene) -> list[Avatar]:
    meshes: dict[Object, list[Object]] = {}
    for part in scene.objects:
        if part.type == "MESH" and shape_keys(part):
            meshes.setdefault(_root(part), []).append(part)
    return [Avatar(root, tuple(parts)) for root, parts in meshes.items()]


def _without_shape_keys(scene: Scene) -> list[Avatar]:
    """Armatures, and drawn mouths that have none."""
    children, roots = _children(scene), []
    loose: dict[Any, list[Object]] = {}
    for part in scene.objects:
        if part.type == "ARMATURE":
            roots.append(part)
        elif not _armature(part):
            if (
                _is_mapped(part)
                or drawn.is_mouth_itself(part)
                or drawn.named_set(children.get(part, ()), part.name)
            ):
                roots.append(part)
            if not part.parent:
                loose.setdefault(part.users_collection[0], []).append(part)
    sets = [each for collection, parts in loose.items() for each in drawn.named_sets(parts, collection.name)]
    sets = [sorted(each, key=lambda part: part.name) for each in sets]
    alone = [Avatar(root, ()) for root in roots if not any(root in each for each in sets)]
    return alone + [Avatar(each[0], (), tuple(each)) for each in sets]


def _is_mapped(part: Any) -> bool:
    """Asking first keeps Blender from giving every object our settings."""
    return (
        hasattr(bpy.types.Object, "lipsync") and part.is_property_set("lipsync") and part.lipsync.own_mapping
    )


def _children(scene: Scene) -> dict[Object, list[Object]]:
    """Our own empties are left out, since a job makes and removes them."""
    children: dict[Object, list[Object]] = {}
    for part in scene.objects:
        if part.parent and not part.get(TURNS):
            children.setdefault(part.parent, []).append(part)
    return children


def _lineage(part: Object) -> list[Object]:
    return [part, *_lineage(part.parent)] if part.parent else [part]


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
    for modifier in drawn.pencil_modifiers(part) or part.modifiers:
        if modifier.type.endswith("ARMATURE") and (armature := getattr(modifier, "object", None)):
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
