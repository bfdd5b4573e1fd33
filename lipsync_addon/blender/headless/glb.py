"""Adding face clips to a GLB file. All that was in it stays as it was, to the byte."""

from __future__ import annotations

import json
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from mathutils import Quaternion

from ... import files
from ...errors import refusal

_FLOAT = 5126
_LARGEST = 2**32 - 1


class Clip(NamedTuple):
    name: str
    seconds: np.ndarray
    weights: dict[str, dict[str, np.ndarray]]  # mesh object: shape key: its value at each moment
    turns: dict[tuple[str, str], list[Quaternion]]  # (armature, bone): its turn from rest at each moment


class Model:
    """A GLB file that Blender has read or written, and so is known to be sound."""

    def __init__(self, content: bytes) -> None:
        (length,) = struct.unpack_from("<I", content, 12)
        self._document: dict[str, Any] = json.loads(content[20 : 20 + length])
        size = struct.unpack_from("<I", content, 20 + length)[0] if len(content) > 20 + length else 0
        self._binary = content[28 + length : 28 + length + size]
        self._nodes: list[dict[str, Any]] = self._document.get("nodes", [])

    def clip_names(self) -> set[str]:
        return {animation.get("name") for animation in self._document.get("animations", [])}

    def node_name(self, mesh: str) -> str | None:
        """The name of the one node that shows the mesh of this name."""
        meshes = self._document.get("meshes", [])
        found = [node for node in self._nodes if "mesh" in node and meshes[node["mesh"]].get("name") == mesh]
        return found[0].get("name") if len(found) == 1 else None

    def is_self_contained(self) -> bool:
        parts = [*self._document.get("buffers", []), *self._document.get("images", [])]
        return bool(self._binary) and all(part.get("uri", "data:").startswith("data:") for part in parts)

    def lacking(self, clip: Clip) -> list[str]:
        """The meshes and shape keys that the clip moves and that cannot be found by name."""
        missing = []
        for mesh, curves in clip.weights.items():
            targets = self._targets(node) if (node := self._mesh_node(mesh)) is not None else {}
            missing += [f"{key} of {mesh}" for key in curves if key not in targets]
        return missing

    def write(self, clips: Sequence[Clip], path: Path) -> None:
        """Write the model with these animations after its own."""
        views, accessors = list(self._document["bufferViews"]), list(self._document["accessors"])
        blocks = [self._binary + bytes(-len(self._binary) % 4)]
        size = len(blocks[0])

        def store(values: np.ndarray, kind: str, **bounds: list[float]) -> int:
            nonlocal size
            blocks.append(values.astype("<f4").tobytes())
            views.append({"buffer": 0, "byteOffset": size, "byteLength": len(blocks[-1])})
            size += len(blocks[-1])
            count = len(values) if kind == "VEC4" else values.size
            accessors.append(
                {"bufferView": len(views) - 1, "componentType": _FLOAT, "count": count, "type": kind} | bounds
            )
            return len(accessors) - 1

        # Every clip sets all that any clip moves, so that none leaves another's shapes on.
        meshes = list(dict.fromkeys(mesh for clip in clips for mesh in clip.weights))
        bones = list(dict.fromkeys(bone for clip in clips for bone in clip.turns))
        animations = list(self._document.get("animations", []))
        for clip in clips:
            seconds = clip.seconds.astype(np.float32)
            times = store(seconds, "SCALAR", min=[float(seconds[0])], max=[float(seconds[-1])])
            targets = [self._weights(clip, mesh) for mesh in meshes]
            targets += [self._rotations(clip, bone) for bone in bones]
            channels = [{"sampler": n, "target": target} for n, (target, _, _) in enumerate(targets)]
            samplers = [{"input": times, "output": store(values, kind)} for _, values, kind in targets]
            animations.append({"name": clip.name, "channels": channels, "samplers": samplers})

        buffers = [{**self._document["buffers"][0], "byteLength": size}, *self._document["buffers"][1:]]
        added = {"buffers": buffers, "bufferViews": views, "accessors": accessors, "animations": animations}
        text = json.dumps(self._document | added, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        if (total := 28 + len(text) + size) > _LARGEST:
            raise refusal(
                "glb-too-large",
                "{path}: a GLB file cannot hold more than 4 GB. Put fewer lines in it",
                path=path,
            )
        head = struct.pack("<4sIII4s", b"glTF", 2, total, len(text), b"JSON")
        files.write_bytes(path, [head, text, struct.pack("<I4s", size, b"BIN\0"), *blocks])

    def _weights(self, clip: Clip, mesh: str) -> tuple[dict[str, object], np.ndarray, str]:
        node = self._mesh_node(mesh)
        curves, still = clip.weights.get(mesh, {}), np.ones(len(clip.seconds), np.float32)
        columns = [curves.get(key, weight * still) for key, weight in self._targets(node).items()]
        return {"node": node, "path": "weights"}, np.column_stack(columns), "SCALAR"

    def _rotations(self, clip: Clip, bone: tuple[str, str]) -> tuple[dict[str, object], np.ndarray, str]:
        armature = self._named(bone[0], range(len(self._nodes)))
        node = next(joint for root in armature for joint in self._named(bone[1], self._below(root)))
        x, y, z, w = self._nodes[node].get("rotation", (0, 0, 0, 1))
        turns = clip.turns.get(bone, [Quaternion()] * len(clip.seconds))
        rotations = np.array([(Quaternion((w, x, y, z)) @ turn).normalized() for turn in turns])
        return {"node": node, "path": "rotation"}, np.roll(rotations, -1, axis=1), "VEC4"

    def _mesh_node(self, name: str) -> int | None:
        found = self._named(name, (n for n, node in enumerate(self._nodes) if "mesh" in node))
        return found[0] if len(found) == 1 else None

    def _targets(self, index: Any) -> dict[str, float]:
        """A node's morph targets, in order, with their resting weights."""
        node = self._nodes[index]
        mesh = self._document["meshes"][node["mesh"]]
        names = mesh.get("extras", {}).get("targetNames", [])
        targets = dict(zip(names, node.get("weights", mesh.get("weights", [0] * len(names))), strict=False))
        return targets if len(targets) == len(mesh["primitives"][0].get("targets", [])) else {}

    def _named(self, name: str, among: Iterator[int] | range) -> list[int]:
        return [index for index in among if self._nodes[index].get("name") == name]

    def _below(self, index: int) -> Iterator[int]:
        for child in self._nodes[index].get("children", []):
            yield child
            yield from self._below(child)
