"""Render docs/images/made-mouths.webp: Make Mouth on heads that are built here. Needs bpy.

python scripts/made_mouths.py [OUTPUT]
"""

from __future__ import annotations

import os
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Color, Euler, Vector

sys.path.insert(0, str(Path(__file__).parents[1]))

from lipsync_addon.blender import make_mouth  # noqa: E402
from lipsync_addon.blender.headless.demo.demo_head import build_head  # noqa: E402
from lipsync_addon.mouth_geometry.space import bell  # noqa: E402

SHAPES = (
    "viseme_PP",
    "viseme_FF",
    "viseme_aa",
    "viseme_E",
    "viseme_O",
    "viseme_U",
    "mouthSmile",
    "mouthFrown",
)
PIXELS = 120
context: Any = bpy.context
# Of a sculpt on a unit ball: x, z, half width, half height, and how far each bump stands out.
FEATURES = (
    (0, 0.0, 0.15, 0.12, 0.2),
    (0, 0.2, 0.09, 0.25, 0.1),
    (0, -0.28, 0.27, 0.07, 0.07),
    (0, -0.44, 0.23, 0.07, 0.09),
    (0, -0.36, 0.33, 0.025, -0.035),
    (0, -0.75, 0.3, 0.15, 0.14),
)


def paint(part: Object, srgb: str) -> Object:
    material: Any = bpy.data.materials.new("Paint")
    material.diffuse_color = (
        *Color([byte / 255 for byte in bytes.fromhex(srgb)]).from_srgb_to_scene_linear()[:],
        1,
    )
    mesh: Any = part.data
    mesh.materials.append(material)
    bpy.ops.object.shade_smooth()
    return part


def front(x: float, z: float) -> tuple[float, ...]:
    return context.scene.ray_cast(context.evaluated_depsgraph_get(), (x, -9, z), (0, 1, 0))[1][:]


def finish(head: Object, kind: str, style: str = "CARTOON", half_width: float = 0.36) -> tuple[Vector, float]:
    """Give it eyes and a mouth. Returns the middle and the size of its picture."""
    corners, eyes = ([front(side * x, z) for side in (1, -1)] for x, z in ((half_width, -0.36), (0.33, 0.28)))
    for eye in eyes:
        bpy.ops.mesh.primitive_uv_sphere_add(radius=0.09, location=eye)
        paint(context.object, "2a1a1c")
    make_mouth.make(head, kind, corners, style)
    return Vector((0, 0, -0.08)), 2.3


def parted_lips() -> tuple[Vector, float]:
    armature = build_head()
    for part in armature.children:
        part.shape_key_clear()
    make_mouth.make(armature)
    return Vector((0, -0.02, 1.65)), 0.24


def sealed_lips() -> tuple[Vector, float]:
    bpy.ops.mesh.primitive_uv_sphere_add(segments=160, ring_count=160)
    head: Any = paint(context.object, "e3a984")
    for vertex in head.data.vertices:
        x, y, z = vertex.co
        vertex.co.y -= (y < 0) * sum(
            out * bell(x - a, wide) * bell(z - b, high) for a, b, wide, high, out in FEATURES
        )
    return finish(head, "SHAPES", half_width=0.32)


def ball(srgb: str, style: str) -> tuple[Vector, float]:
    bpy.ops.mesh.primitive_uv_sphere_add(segments=48, ring_count=32)
    return finish(paint(context.object, srgb), "DRAWN", style)


def robot() -> tuple[Vector, float]:
    bpy.ops.mesh.primitive_cube_add(size=1.7)
    head: Any = paint(context.object, "c4ccd6")
    bevel = head.modifiers.new("Bevel", "BEVEL")
    bevel.width, bevel.segments, bevel.harden_normals = 0.2, 6, True
    return finish(head, "DRAWN", "ROBOT")


def row(middle: Vector, size: float, scratch: Path) -> np.ndarray:
    scene = context.scene
    turn = Euler((np.pi / 2, 0, 0.2))
    bpy.ops.object.camera_add(location=middle + turn.to_matrix() @ Vector((0, 0, 5)), rotation=turn)
    scene.camera = context.object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", size
    scene.render.engine, scene.render.filepath = "BLENDER_WORKBENCH", str(scratch)
    scene.render.resolution_x = scene.render.resolution_y = PIXELS
    scene.render.film_transparent = True
    scene.view_settings.view_transform, scene.view_settings.exposure = "Standard", 0.8
    pictures = []
    for shape in SHAPES:
        for key in (key for keys in bpy.data.shape_keys for key in keys.key_blocks):
            key.value = key.name == shape
        bpy.ops.render.render(write_still=True)
        picture: Any = bpy.data.images.load(str(scratch))
        pictures.append(np.reshape(picture.pixels[:], (PIXELS, PIXELS, 4)))
    return np.hstack(pictures)


def main(output: Path) -> None:
    rows = []
    heads = (
        parted_lips,
        sealed_lips,
        partial(ball, "d9b36c", "CARTOON"),
        partial(ball, "a8d8b0", "LIPS"),
        robot,
    )
    with tempfile.TemporaryDirectory() as folder:
        for build in heads:
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            rows.append(row(*build(), Path(folder) / "shape.png"))
    pixels = np.vstack(rows[::-1])
    sheet: Any = bpy.data.images.new("Sheet", pixels.shape[1], pixels.shape[0], alpha=True)
    sheet.pixels, sheet.file_format = pixels.ravel().tolist(), output.suffix[1:].upper()
    sheet.save(filepath=str(output), quality=85)


if __name__ == "__main__":
    default = Path(__file__).parents[1] / "docs/images/made-mouths.webp"
    main(Path(sys.argv[1]).absolute() if len(sys.argv) > 1 else default)
    os._exit(0)  # bpy 4 hangs while Python shuts down
