#!/usr/bin/env python3
"""Fit the mixes of lipsync_addon/rigs/arkit.py to an avatar that has both visemes and ARKit keys.

    python scripts/fit_arkit.py AVATAR.glb

Needs bpy. Prints the table, with the share of each viseme's movement that its mix leaves out.
"""

from __future__ import annotations

import argparse
import os
import sys

import bpy
import numpy as np

# The keys that each viseme may use; one with two sides stands for both. Every key that speech
# moves often costs about 12 keyframes a second, so the visemes share a few. Smiles are the
# animator's, and mouthClose makes the lips cross on most rigs unless it equals jawOpen.
CHOICES = {
    "PP": "mouthRollLower mouthRollUpper",
    "FF": "mouthShrugUpper mouthRollLower",
    "TH": "jawOpen mouthShrugUpper",
    "DD": "jawOpen",
    "kk": "jawOpen",
    "CH": "mouthFunnel mouthShrugUpper",
    "SS": "mouthShrugUpper mouthDimple",
    "nn": "jawOpen",
    "RR": "jawOpen mouthFunnel",
    "aa": "jawOpen",
    "E": "jawOpen mouthDimple",
    "I": "jawOpen mouthDimple",
    "O": "jawOpen mouthFunnel",
    "U": "mouthFunnel mouthPucker",
}
GAP_WEIGHT = 30  # the gap between the lips counts as much as this number squared of vertices


def key_moves(avatar: str, mesh: str) -> dict[str, np.ndarray]:
    """How far each key moves each vertex."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=avatar)
    keys = bpy.data.objects[mesh].data.shape_keys.key_blocks
    points = {key.name: np.array([point.co for point in key.data]) for key in keys}
    return {name: moved - points[keys[0].name] for name, moved in points.items()}


def features(moves: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Each key's moves, and how far it parts the lips, which are what the two roll keys move most."""
    upper, lower = (np.sum(moves[key] ** 2, axis=1) ** 2 for key in ("mouthRollUpper", "mouthRollLower"))
    parting = upper / upper.sum() - lower / lower.sum()
    return {key: np.append(move, GAP_WEIGHT * parting @ move[:, 2]) for key, move in moves.items()}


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
    keys = features(key_moves(args.avatar, args.mesh))
    for viseme, choice in CHOICES.items():
        groups = [[key] if key in keys else [f"{key}Left", f"{key}Right"] for key in choice.split()]
        columns = np.array([sum(keys[key] for key in group) for group in groups])
        wanted = keys[f"viseme_{viseme}"]
        weights = bounded_fit(columns, wanted).round(2)
        left = np.linalg.norm(wanted - weights @ columns) / np.linalg.norm(wanted)
        mix = [f'"{key}": {w}' for group, w in zip(groups, weights, strict=True) for key in group if w]
        print(f'    "{viseme}": {{{", ".join(mix)}}},  # {left:.0%}')


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)  # bpy 4.x hangs or crashes while Python shuts down
