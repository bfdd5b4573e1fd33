"""How long measuring a rig takes, beside the bake of a 10 s line on the same character.

    python scripts/benchmarks/measuring.py [--vertices 100000 1000000] [--controls 200]

Needs bpy. Times are processor times, best of three. The character is a made-up head with a slit for a mouth.
Its controls are shape keys with viseme names, shape keys without, or bones. `bake_s` is the Bake button's
whole job on a rig that is measured already, and `measuring_s` is how much longer the first one takes.
`check_s` is what each later job spends on making sure that the measurements still hold.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import soundfile

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

import lipsync_addon  # noqa: E402
from lipsync_addon.blender import avatars  # noqa: E402
from lipsync_addon.blender.storage import settings  # noqa: E402
from lipsync_addon.blender.targets.measuring import cache  # noqa: E402
from lipsync_addon.blender.targets.measuring.body import Body  # noqa: E402
from lipsync_addon.track import VISEMES  # noqa: E402

DEMO_LINE = ROOT / "lipsync_addon/blender/headless/demo/line/hello.ogg"
HALF_MOUTH = 0.025  # metres; the mouth is at the origin, and the face looks along -Y
context: Any = bpy.context
lipsync: Any = bpy.ops.lipsync  # type: ignore[attr-defined]


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def build_mask(vertices: int, sealed: bool = False) -> tuple[Any, np.ndarray]:
    """The front half of a head, as a grid. Returns its object and its points."""
    side = 2 * round(math.sqrt(vertices) / 2)
    x, z = (each.ravel() for each in np.meshgrid(*np.linspace((-0.08, -0.12), (0.08, 0.12), side).T))
    z -= np.sign(z) * 0.9 * np.abs(z).min()  # so that the lips nearly touch
    points = np.column_stack([x, 8 * x**2 + 3 * z**2, z]).astype(np.float32)
    firsts = np.arange(side * side).reshape(side, side)[:-1, :-1].ravel()
    quads = firsts[:, None] + (0, 1, side + 1, side)
    is_slit = (z[firsts] < 0) & (z[firsts + side] > 0) & (np.abs(x[quads]).max(axis=1) < HALF_MOUTH)
    mesh = bpy.data.meshes.new("Face")
    mesh.from_pydata(points, [], quads[~is_slit | sealed].tolist())
    face = bpy.data.objects.new("Face", mesh)
    context.scene.collection.objects.link(face)
    context.view_layer.objects.active = face
    return face, points


def jaw_share(points: np.ndarray) -> np.ndarray:
    """It jumps between the lips, and is smooth on the cheeks."""
    softness = np.maximum(np.abs(points[:, 0]) - 0.8 * HALF_MOUTH, 1e-6)
    return np.clip(0.5 - points[:, 2] / softness / 2, 0, 1) * np.exp(-((points[:, 0] / 0.05) ** 4))


def bump(points: np.ndarray, x: float, z: float, size: float) -> np.ndarray:
    near = ((points[:, 0] - x) ** 2 + (points[:, 2] - z) ** 2) / size**2
    return np.maximum(1 - near, 0) ** 2


def add_shape_keys(face: bpy.types.Object, points: np.ndarray, count: int, named: bool) -> None:
    rng = np.random.default_rng(0)
    jaw = jaw_share(points)[:, None] * (0, 0, -0.017) * (points[:, 2:] > -0.07)
    pucker = bump(points, 0, 0, 0.05)[:, None] * ((0, -0.005, 0) - points * (0.35, 0, 0))
    roundings = {"O": 1, "U": 1, "E": -0.6, "I": -0.6}
    openings = {"PP": -0.1, "aa": 1, "O": 1.1}
    face.shape_key_add(name="Basis")
    for number in range(count):
        if number + 1 < len(VISEMES):
            viseme = VISEMES[number + 1]
            name, moves = (
                f"viseme_{viseme}",
                openings.get(viseme, 0.5) * jaw + roundings.get(viseme, 0) * pucker,
            )
        else:
            name, moves = (
                "",
                bump(points, rng.uniform(-0.07, 0.07), rng.uniform(-0.07, 0.07), 0.02)[:, None]
                * rng.normal(0, 0.002, 3),
            )
        key = face.shape_key_add(name=name if named and name else f"Key {number + 1}", from_mix=False)
        key.points.foreach_set("co", (points + moves).astype(np.float32).ravel())
        key.value = 0


def add_bones(face: bpy.types.Object, points: np.ndarray, count: int) -> None:
    """A head, a jaw, eight bones on the lips, and others all over the face. Their names say nothing."""
    rng = np.random.default_rng(0)
    on_lips = [(HALF_MOUTH * math.cos(a), 0.006 * math.sin(a)) for a in np.arange(8) * math.pi / 4]
    places = [*on_lips, *rng.uniform((-0.07, 0.03), (0.07, 0.11), (count - 10, 2))]
    bpy.ops.object.armature_add(enter_editmode=True)
    armature: Any = context.object
    head, jaw = armature.data.edit_bones[0], armature.data.edit_bones.new("Bone.000")
    head.name, head.head, head.tail = "Head", (0, 0.09, -0.05), (0, 0.09, 0.1)
    jaw.head, jaw.tail, jaw.parent = (0, 0.08, 0.01), (0, 0, -0.04), head
    weights = {}
    for x, z in places:
        bone = armature.data.edit_bones.new("Bone")
        bone.head, bone.tail, bone.parent = (x, 0, z), (x, -0.01, z), jaw if z < -1e-6 else head
        weights[bone.name] = bump(points, x, z, 0.014) * (points[:, 2] * z > -1e-9)
    free = np.maximum(1 - sum(weights.values()), 0)
    weights |= {"Head": free * (1 - jaw_share(points)), "Bone.000": free * jaw_share(points)}
    bpy.ops.object.mode_set(mode="OBJECT")
    for name, each in weights.items():
        group, tenths = face.vertex_groups.new(name=name), np.round(each * 10)
        for tenth in range(1, 11):
            group.add(np.flatnonzero(tenths == tenth).tolist(), tenth / 10, "REPLACE")
    modifier: Any = face.modifiers.new("Armature", "ARMATURE")
    face.parent = modifier.object = armature


def figures(kind: str, vertices: int, controls: int, lines: list[Path]) -> dict[str, Any]:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    face, points = build_mask(vertices)
    if kind == "bones":
        add_bones(face, points, controls)
    else:
        add_shape_keys(face, points, controls, named=kind == "named shape keys")
    context.view_layer.update()
    times = []
    for number, line in enumerate(lines):
        if number % 2 == 0:
            cache.forget()
        times.append(seconds(partial(lipsync.bake, filepath=str(line))))
        lipsync.remove_all()
        context.scene.sequence_editor_clear()
    first, later, avatar = min(times[::2]), min(times[1::2]), avatars.find(face)
    cache.distrust()
    check = seconds(lambda: Body(avatar))
    return {
        "controls": kind,
        "vertices": len(points),
        "found_as": settings.mapping(avatar).rig,
        "bake_s": round(later, 3),
        "measuring_s": round(first - later, 3),
        "measuring_over_bake": round(first / later - 1, 2),
        "check_s": round(check, 3),
    }


def write_lines(folder: Path, count: int) -> list[Path]:
    """They differ a little, since what was heard in an audio file is cached too."""
    speech, rate = soundfile.read(DEMO_LINE, always_2d=True)
    lines, rng = [folder / f"{number}.wav" for number in range(count)], np.random.default_rng()
    for line in lines:
        soundfile.write(line, np.resize(speech[:, 0], 10 * rate) + rng.normal(0, 1e-4, 10 * rate), rate)
    return lines


def main() -> None:
    kinds = ["named shape keys", "unnamed shape keys", "bones"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vertices", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--controls", type=int, default=200)
    parser.add_argument("--kinds", nargs="+", choices=kinds, default=kinds)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    lipsync_addon.register()
    for vertices in args.vertices:
        for kind in args.kinds:
            with tempfile.TemporaryDirectory() as folder:
                lines = write_lines(Path(folder), 2 * args.rounds)
                print(json.dumps(figures(kind, vertices, args.controls, lines)), flush=True)
    os._exit(0)  # bpy 4 hangs or crashes while Python shuts down


if __name__ == "__main__":
    main()
