#!/usr/bin/env python3
"""Fit the mixes of lipsync_addon/rigs/arkit.py to an avatar that has both visemes and ARKit keys.

    python scripts/fit_arkit.py AVATAR.glb

Needs bpy. Prints the rows of the table.
"""

from __future__ import annotations

import argparse
import os
import sys
from typing import Any

import bpy
import numpy as np

# The keys that each viseme may use; those joined by + get one weight. Every key that speech
# moves often costs about 12 keyframes a second, so the visemes share a few. Smiles are the
# animator's, and mouthClose makes the lips cross on most rigs unless it equals jawOpen.
CHOICES = {
    "PP": "mouthRollLower mouthRollUpper",
    "FF": "mouthShrugUpper+mouthRollLower",
    "TH": "jawOpen mouthShrugUpper",
    "DD": "jawOpen",
    "kk": "jawOpen",
    "CH": "mouthFunnel mouthShrugUpper",
    "SS": "jawOpen mouthShrugUpper",
    "nn": "jawOpen",
    "RR": "jawOpen mouthFunnel",
    "aa": "jawOpen",
    "E": "jawOpen mouthDimpleLeft+mouthDimpleRight",
    "I": "jawOpen mouthDimpleLeft+mouthDimpleRight",
    "O": "jawOpen mouthFunnel",
    "U": "mouthFunnel mouthPucker",
}
GAP_WEIGHT = 45  # the gap between the lips counts as much as this number squared of vertices
TOUCHING = 0.003  # metres


def key_points(avatar: str, mesh: str) -> dict[str, np.ndarray]:
    """Where each key puts each vertex, the basis first."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=avatar)
    head: Any = bpy.data.objects[mesh]
    return {key.name: np.array([point.co for point in key.data]) for key in head.data.shape_keys.key_blocks}


def features(points: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """How far each key moves each vertex, and how far it parts the lips."""
    rest = next(iter(points.values()))
    moves = {key: moved - rest for key, moved in points.items()}
    # The lips' edges are the neighbours that the jaw pulls farthest apart.
    drop = moves["jawOpen"][:, 2]
    neighbours = np.linalg.norm(rest[:, None] - rest, axis=2) < TOUCHING
    upper, lower = np.unravel_index(np.argmax((drop[:, None] - drop) * neighbours), neighbours.shape)
    return {key: np.append(move, GAP_WEIGHT * (move[upper] - move[lower])[2]) for key, move in moves.items()}


def bounded_fit(columns: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Least squares with each weight from 0 to 1."""
    weights = np.zeros(len(columns))
    for _ in range(200):
        for index, column in enumerate(columns):
            step = column @ (wanted - weights @ columns) / (column @ column)
            weights[index] = np.clip(weights[index] + step, 0, 1)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("avatar")
    parser.add_argument("--mesh", default="Wolf3D_Head")
    args = parser.parse_args()
    keys = features(key_points(args.avatar, args.mesh))
    for viseme, choice in CHOICES.items():
        groups = [group.split("+") for group in choice.split()]
        columns = np.array([sum(keys[key] for key in group) for group in groups])
        wanted = keys[f"viseme_{viseme}"]
        weights = bounded_fit(columns, wanted).round(2)
        mix = [f'"{key}": {w}' for group, w in zip(groups, weights, strict=True) for key in group if w]
        print(f'    "{viseme}": {{{", ".join(mix)}}},')


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)  # bpy 4.x hangs or crashes while Python shuts down
