"""A copy of a character at rest in a scene of its own, on which any value can be tried.

It has the bones, constraints, drivers and deforming modifiers, and no animation. Its meshes have no shape
keys, since Blender copies all of those for each evaluation. Their values live on meshes of one vertex.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...animation import actions
from ..driven import drivers
from ..target import Target
from . import meshes

_DEFORMING = {"ARMATURE", "CURVE", "HOOK", "LATTICE", "MESH_DEFORM", "SURFACE_DEFORM", "WARP"}
_POINTERS = ("object", "target", "pole_target", "space_object", "object_from", "object_to")
COPIED = ("OBJECT", "ARMATURE", "KEY")  # the kinds of data-block whose values can be tried


@contextmanager
def stand_in(root: Any, wanted: dict[Any, np.ndarray]) -> Iterator[StandIn]:
    """`wanted` has, for any mesh, the only vertices whose places will be read."""
    made: list[Any] = [bpy.data.scenes.new(actions.NAME)]
    try:
        made[0].frame_current = root.users_scene[0].frame_current
        yield StandIn(root, made, wanted)
    finally:
        bpy.data.batch_remove(made)


class StandIn:
    def __init__(self, root: Any, made: list[Any], wanted: dict[Any, np.ndarray]) -> None:
        # Bones move each vertex by itself, so the others can be left out. Hooks and bindings count on them.
        kinds = {each.type for mesh in wanted for each in mesh.modifiers if each.show_viewport}
        self._wanted = wanted if kinds & _DEFORMING <= {"ARMATURE"} else {}
        self._root, self._made, self._scene = root, made, made[0]
        self._copies: dict[Any, Any] = {}

    def set(self, values: dict[Target, float]) -> None:
        for target, value in values.items():
            own = type(target)(self._copy(target.owner), target.data_path, target.array_index)
            own.set_value(value)
            own.owner.update_tag()

    def points(self, mesh: Any) -> np.ndarray:
        """Its vertices as its modifiers move them, in its own space."""
        found = meshes.positions(self._evaluated(mesh).data)
        if mesh not in self._wanted:
            return found
        every = np.zeros((len(mesh.data.vertices), 3), np.float32)
        every[self._wanted[mesh]] = found
        return every

    def matrix(self, part: Any) -> np.ndarray:
        """From an object's space to the root's."""
        self._copy(part)
        return np.array(
            self._evaluated(self._root).matrix_world.inverted_safe() @ self._evaluated(part).matrix_world
        )

    def key_values(self, mesh: Any) -> dict[str, float]:
        keys = mesh.data.shape_keys
        return {key.name: key.value for key in self._evaluated(keys).key_blocks[1:]} if keys else {}

    def _evaluated(self, original: Any) -> Any:
        copy, view_layer = self._copy(original), self._scene.view_layers[0]
        view_layer.update()
        return copy.evaluated_get(view_layer.depsgraph)

    def _copy(self, original: Any) -> Any:
        if original is None or original.id_type not in COPIED or original in self._copies.values():
            return original
        if original not in self._copies:
            {"OBJECT": self._copy_object, "ARMATURE": self._copy_plainly, "KEY": self._copy_keys}[
                original.id_type
            ](original)
            self._redirect_drivers(self._copies[original])
        return self._copies[original]

    def _copy_plainly(self, original: Any) -> Any:
        copy = self._copies[original] = self._kept(original.copy())
        if animation := copy.animation_data:
            animation.action, animation.use_nla = None, False
        return copy

    def _copy_object(self, original: Any) -> None:
        copy = self._copy_plainly(original)
        self._scene.collection.objects.link(copy)
        copy.hide_viewport = False
        if original in self._wanted:
            self._keep_only(copy, original, self._wanted[original])
        elif original.type == "MESH":
            copy.data = self._without_keys(original)
        elif original.type == "ARMATURE":
            copy.data = self._copy(original.data)
            copy.data.pose_position = "POSE"
        if original.parent:
            copy.parent = self._copy(original.parent)
            copy.parent_type, copy.parent_bone = original.parent_type, original.parent_bone
            copy.matrix_parent_inverse = original.matrix_parent_inverse
        for modifier in copy.modifiers:
            modifier.show_viewport &= modifier.type in _DEFORMING
        for each in (*copy.modifiers, *copy.constraints):
            self._redirect(each)
        for bone in copy.pose.bones if copy.pose else ():
            bone.matrix_basis = Matrix.Identity(4)
            for constraint in bone.constraints:  # a look-at target, say, must not turn the head
                constraint.enabled &= getattr(constraint, "target", None) in (None, copy, original)
                self._redirect(constraint)

    def _without_keys(self, mesh: Any) -> Any:
        data = self._kept(bpy.data.meshes.new_from_object(mesh))
        data.attributes["position"].data.foreach_set("vector", meshes.rest_points(mesh).ravel())
        data.materials.clear()
        return data

    def _keep_only(self, copy: Any, mesh: Any, vertices: np.ndarray) -> None:
        copy.data = self._kept(bpy.data.meshes.new(actions.NAME))
        copy.data.from_pydata(meshes.rest_points(mesh)[vertices].tolist(), [], [])
        groups = [copy.vertex_groups.new(name=group.name) for group in mesh.vertex_groups]
        for vertex, group, weight in zip(*meshes.weights(mesh, vertices.tolist()), strict=True):
            groups[group].add([int(np.searchsorted(vertices, vertex))], float(weight), "REPLACE")

    def _copy_keys(self, original: Any) -> None:
        data = self._kept(bpy.data.meshes.new(actions.NAME))
        data.vertices.add(1)
        holder = self._kept(bpy.data.objects.new(actions.NAME, data))
        self._scene.collection.objects.link(holder)
        for key in original.key_blocks:
            own = holder.shape_key_add(name=key.name, from_mix=False)
            own.slider_min, own.slider_max, own.value = key.slider_min, key.slider_max, 0
        self._copies[original] = data.shape_keys
        for fcurve in original.animation_data.drivers if original.animation_data else ():
            data.shape_keys.animation_data_create().drivers.from_existing(src_driver=fcurve)

    def _redirect(self, user: Any) -> None:
        """Let a modifier or a constraint use the copies."""
        for each in (user, *getattr(user, "targets", ())):
            for name in (name for name in _POINTERS if getattr(each, name, None)):
                if (copy := self._copy(getattr(each, name))) != getattr(each, name):
                    setattr(each, name, copy)

    def _redirect_drivers(self, copy: Any) -> None:
        for fcurve in copy.animation_data.drivers if copy.animation_data else ():
            fcurve.is_valid = fcurve.driver.is_valid = True
            for variable in fcurve.driver.variables:
                for source in (source for source in variable.targets if source.id):
                    start = source.id
                    if variable.type == "SINGLE_PROP" and "shape_keys." in source.data_path:
                        for read in drivers.at_path(start, source.data_path):
                            source.id_type, source.data_path, start = "KEY", read.data_path, read.owner
                    source.id = self._copy(start)

    def _kept(self, new: Any) -> Any:
        self._made.append(new)
        return new
