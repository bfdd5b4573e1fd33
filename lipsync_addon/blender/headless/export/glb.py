"""Adding face clips to a GLB file. All that was in it stays as it was, to the byte."""

from __future__ import annotations

import json
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from mathutils import Matrix, Quaternion

from .... import files
from ....errors import refusal

_FLOAT = 5126
_LARGEST = 2**32 - 1
_TRANSFORM = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3"}
_STILL = 1e-5

Bone = tuple[str, str]  # the names of an armature and of one of its bones


class Clip(NamedTuple):
    name: str
    seconds: np.ndarray
    weights: dict[str, dict[str, np.ndarray]]  # mesh object: shape key: its value at each moment
    poses: dict[Bone, list[Matrix]]  # how far it is from its rest at each moment, in its own space


class Model:
    """A GLB file that Blender has read or written, and so is known to be sound."""

    def __init__(self, content: bytes, poses: dict[Bone, Matrix] | None = None) -> None:
        """`poses` are for the bones to hold while no clip moves them."""
        (length,) = struct.unpack_from("<I", content, 12)
        self._document: dict[str, Any] = json.loads(content[20 : 20 + length])
        size = struct.unpack_from("<I", content, 20 + length)[0] if len(content) > 20 + length else 0
        self._binary = content[28 + length : 28 + length + size]
        self._nodes: list[dict[str, Any]] = self._document.get("nodes", [])
        self._rests: dict[int, Matrix] = {}
        for bone, pose in (poses or {}).items():
            for node in self._joints(bone):
                self._nodes[node] |= {
                    path: rows[0].tolist() for path, rows in self._placed(node, [pose]).items()
                }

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
            count = values.size if kind == "SCALAR" else len(values)
            accessors.append(
                {"bufferView": len(views) - 1, "componentType": _FLOAT, "count": count, "type": kind} | bounds
            )
            return len(accessors) - 1

        # Every clip sets all that any clip moves, so that none leaves another's shapes on.
        meshes = list(dict.fromkeys(mesh for clip in clips for mesh in clip.weights))
        moves = [self._moves(clip) for clip in clips]
        transforms = list(dict.fromkeys(channel for each in moves for channel in each))
        animations = list(self._document.get("animations", []))
        for clip, own in zip(clips, moves, strict=True):
            seconds = clip.seconds.astype(np.float32)
            times = store(seconds, "SCALAR", min=[float(seconds[0])], max=[float(seconds[-1])])
            targets = [self._weights(clip, mesh) for mesh in meshes]
            targets += [self._transform(own, *channel, len(seconds)) for channel in transforms]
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

    def _moves(self, clip: Clip) -> dict[tuple[int, str], np.ndarray]:
        """The rows of each node's rotation, and of its translation and scale if the clip changes them."""
        return {
            (node, path): rows
            for bone, poses in clip.poses.items()
            for node in self._joints(bone)
            for path, rows in self._placed(node, poses).items()
            if path == "rotation" or np.abs(rows - self._still(node, path)).max() > _STILL
        }

    def _transform(
        self, moves: dict[tuple[int, str], np.ndarray], node: int, path: str, count: int
    ) -> tuple[dict[str, object], np.ndarray, str]:
        rows = moves.get((node, path), np.tile(self._still(node, path), (count, 1)))
        return {"node": node, "path": path}, rows, _TRANSFORM[path]

    def _placed(self, node: int, poses: list[Matrix]) -> dict[str, np.ndarray]:
        if node not in self._rests:
            place, (x, y, z, w), size = (self._still(node, path) for path in _TRANSFORM)
            self._rests[node] = Matrix.LocRotScale(place, Quaternion((w, x, y, z)), size)
        places, turns, sizes = map(
            np.array, zip(*((self._rests[node] @ p).decompose() for p in poses), strict=True)
        )
        # q and -q are one rotation, but a player would go the long way from one to the other.
        turns[1:] *= np.cumprod(np.where((turns[1:] * turns[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
        return dict(zip(_TRANSFORM, (places, np.roll(turns, -1, axis=1), sizes), strict=True))

    def _still(self, node: int, path: str) -> Sequence[float]:
        defaults = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
        return self._nodes[node].get(path, defaults[path])

    def _joints(self, bone: Bone) -> list[int]:
        """Its node, if the file has it."""
        armature = self._named(bone[0], range(len(self._nodes)))
        return [joint for root in armature for joint in self._named(bone[1], self._below(root))][:1]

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
