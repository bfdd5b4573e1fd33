"""A stylised head, built in code, with Ready Player Me's mesh and shape key names."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import bpy
import numpy as np
from mathutils import Color

from . import geometry
from .geometry import EXPRESSIONS, Expression, Patch

Shape = Callable[[Expression], Iterable[Patch]]

HEIGHT = 1.65  # of the middle of the head, in metres
# Mesh name: its shape, the bone that carries it, and whether it has shape keys.
MESHES: dict[str, tuple[Shape, str, bool]] = {
    "Wolf3D_Head": (geometry.head, "Head", True),
    "Wolf3D_Teeth": (geometry.teeth, "Head", True),
    "EyeLeft": (partial(geometry.eye, side=1), "Head", True),
    "EyeRight": (partial(geometry.eye, side=-1), "Head", True),
    "Wolf3D_Hair": (geometry.hair, "Head", False),
    "Wolf3D_Outfit_Top": (geometry.shirt, "Spine", False),
}
BONES = {"Spine": (-0.28, -0.14), "Neck": (-0.14, -0.07), "Head": (-0.07, 0.11)}
COLOURS = {
    "Skin": "f6c29c",
    "Nose": "f2a784",
    "Blush": "f7b094",
    "Lips": "dc6a68",
    "Mouth": "4a1420",
    "Tongue": "f07f8c",
    "Teeth": "fffdf5",
    "White": "ffffff",
    "Iris": "3f9c8f",
    "Pupil": "2a1a1c",
    "Hair": "7a3f2a",
    "Shirt": "f2b134",
}


def build_head() -> bpy.types.Object:
    """Add the head to the scene, and return its armature, which is left selected and active."""
    armature = _armature()
    materials = {name: _material(name, colour) for name, colour in COLOURS.items()}
    for name, (shape, bone, has_keys) in MESHES.items():
        mesh = bpy.data.meshes.new(name)
        part = bpy.data.objects.new(name, mesh)
        bpy.context.scene.collection.objects.link(part)
        _fill(mesh, list(shape(Expression())), materials)
        if has_keys:
            for key, expression in {"Basis": Expression(), **EXPRESSIONS}.items():
                block = part.shape_key_add(name=key, from_mix=False)
                block.data.foreach_set("co", _points(shape(expression)).ravel())
                block.value = 0.0
        part.parent = armature
        part.vertex_groups.new(name=bone).add(range(len(mesh.vertices)), 1.0, "REPLACE")
        part.modifiers.new("Armature", "ARMATURE").object = armature  # type: ignore[attr-defined]
    return armature


def _armature() -> bpy.types.Object:
    skeleton = bpy.data.armatures.new("Armature")
    armature = bpy.data.objects.new("Armature", skeleton)
    bpy.context.scene.collection.objects.link(armature)
    skeleton.display_type = "STICK"
    bpy.ops.object.select_all(action="DESELECT")
    armature.select_set(True)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    parent = None
    for name, (start, end) in BONES.items():
        bone = skeleton.edit_bones.new(name)
        bone.head, bone.tail, bone.parent = (0, 0.02, HEIGHT + start), (0, 0.02, HEIGHT + end), parent
        parent = bone
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def _material(name: str, srgb: str) -> bpy.types.Material:
    colour = (*Color([byte / 255 for byte in bytes.fromhex(srgb)]).from_srgb_to_scene_linear()[:], 1.0)
    material: Any = bpy.data.materials.new(name)
    material.diffuse_color, material.roughness = colour, 0.6
    if not material.node_tree:
        material.use_nodes = True
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = colour
    return material


def _points(patches: Iterable[Patch]) -> np.ndarray:
    centimetres = np.concatenate([patch.rings.reshape(-1, 3) for patch in patches])
    return (centimetres / 100 + (0, 0, HEIGHT)).astype(np.float32)


def _fill(mesh: bpy.types.Mesh, patches: list[Patch], materials: dict[str, bpy.types.Material]) -> None:
    names = list(dict.fromkeys(patch.material for patch in patches))
    quads, slots, first = [], [], 0
    for material, rings in patches:
        grid = first + np.arange(rings.size // 3).reshape(rings.shape[:2])
        beside = np.roll(grid, -1, axis=1)
        quads.append(np.stack([grid[:-1], grid[1:], beside[1:], beside[:-1]], -1).reshape(-1, 4))
        slots += [names.index(material)] * len(quads[-1])
        first += grid.size
    mesh.from_pydata(_points(patches).tolist(), [], np.concatenate(quads).tolist(), shade_flat=False)
    mesh.polygons.foreach_set("material_index", slots)
    for name in names:
        mesh.materials.append(materials[name])
