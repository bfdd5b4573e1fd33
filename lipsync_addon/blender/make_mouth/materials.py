"""The materials of a made mouth. They are plain colours, which every exporter carries."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import bpy
from mathutils import Color

# Name: its colour in sRGB, and its roughness.
_LOOKS = {
    "Teeth": ("f4efe2", 0.35),
    "Gums": ("b5545c", 0.5),
    "Tongue": ("cf6672", 0.5),
    "Inside": ("33090f", 1.0),
    "Outline": ("24141a", 1.0),
    "Lips": ("c63a4c", 0.45),
    "Metal": ("30363e", 0.4),
    "Light": ("6ff0ff", 1.0),
}
_MARK = "lipsync_mouth_material"


def material(name: str, undo: ExitStack) -> Any:
    """Each mouth has its own, so that one character's can be recoloured."""
    srgb, roughness = _LOOKS[name]
    colour = (*Color([byte / 255 for byte in bytes.fromhex(srgb)]).from_srgb_to_scene_linear()[:], 1.0)
    made: Any = bpy.data.materials.new(f"Mouth {name}")
    undo.callback(bpy.data.materials.remove, made)
    made[_MARK], made.diffuse_color, made.roughness = True, colour, roughness
    if not made.node_tree:  # from Blender 5, every material has one
        made.use_nodes = True
    inputs = next(node for node in made.node_tree.nodes if node.type == "BSDF_PRINCIPLED").inputs
    inputs["Base Color"].default_value, inputs["Roughness"].default_value = colour, roughness
    if roughness == 1:  # it stands for darkness or ink, which do not shine
        inputs["Specular IOR Level"].default_value = made.specular_intensity = 0
    if name == "Light":
        inputs["Emission Color"].default_value, inputs["Emission Strength"].default_value = colour, 1
    return made


def remove_unused() -> None:
    bpy.data.batch_remove([each for each in bpy.data.materials if each.get(_MARK) and not each.users])
