"""Adding clips to an avatar's GLB, whose own content stays as it was, or writing them with no avatar."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from . import glb, quaternions
from .clip import Bone, BoneMotion, Clip, Transform
from .glb import Json

_AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
# Blender's importer and exporter keep each bone's own axes, so only a root bone shows that glTF has Y up.
_Z_UP_TO_Y_UP = quaternions.of_vectors(np.array([-np.pi / 2, 0, 0]))

Channel = tuple[int, str]  # a node, and the path of what moves on it


class GltfModel:
    """A GLB file that Blender has read or written, and so is known to be sound."""

    def __init__(self, content: bytes) -> None:
        self._document, self._binary = glb.parts(content)
        self._nodes: list[Json] = self._document.get("nodes", [])
        self._parents = {
            child: index for index, node in enumerate(self._nodes) for child in node.get("children", ())
        }
        self._by_name: dict[str, list[int]] = defaultdict(list)
        for index, node in enumerate(self._nodes):
            self._by_name[node.get("name", "")].append(index)

    @property
    def is_self_contained(self) -> bool:
        parts = [*self._document.get("buffers", []), *self._document.get("images", [])]
        return bool(self._binary) and all(part.get("uri", "data:").startswith("data:") for part in parts)

    @property
    def is_vrm(self) -> bool:
        return not {"VRM", "VRMC_vrm"}.isdisjoint(self._document.get("extensions", ()))

    def clip_names(self) -> set[str]:
        return {animation.get("name") for animation in self._document.get("animations", [])}

    def drop_clips(self, names: Collection[str]) -> None:
        clips = self._document.get("animations", [])
        self._document["animations"] = [clip for clip in clips if clip.get("name") not in names]

    def node_name(self, mesh: str) -> str | None:
        """The name of the one node that shows the mesh of this name."""
        meshes = self._document.get("meshes", [])
        found = [node for node in self._nodes if "mesh" in node and meshes[node["mesh"]].get("name") == mesh]
        return found[0].get("name") if len(found) == 1 else None

    def hold(self, pose: dict[Bone, BoneMotion]) -> None:
        """Give bones the pose that they are to have while no clip moves them."""
        for (node, path), values in self._bone_tracks(pose):
            self._nodes[node][path] = values[0].tolist()

    def lacking(self, clip: Clip) -> list[str]:
        missing = [bone.name for bone in clip.bones if self._joint(bone) is None]
        for mesh, curves in clip.weights.items():
            targets = self._morph_targets(node) if (node := self._mesh_node(mesh)) is not None else {}
            missing += [f"{key} of {mesh}" for key in curves if key not in targets]
        return missing

    def encode(self, clips: Sequence[Clip], animation_only: bool) -> list[bytes]:
        tracks = [dict([*self._weight_tracks(clip), *self._bone_tracks(clip.bones)]) for clip in clips]
        # Every clip sets all that any clip moves, so that none leaves another's shapes on.
        channels = list(dict.fromkeys(channel for each in tracks for channel in each))
        channels = channels or [self._any_channel()]  # glTF allows no empty animation
        if animation_only:
            writer, numbers = self._stand_in(channels)
        else:
            writer, numbers = glb.Writer(self._document, self._binary), {node: node for node, _ in channels}
        for clip, own in zip(clips, tracks, strict=True):
            for channel in (channel for channel in channels if channel not in own):
                own[channel] = np.tile(self._resting(*channel), (len(clip.seconds), 1))
            numbered = [(numbers[node], path, own[node, path]) for node, path in channels]
            writer.add_animation(clip.name, clip.seconds, numbered, glb.words_extras(clip.words))
        return writer.encode()

    def _weight_tracks(self, clip: Clip) -> Iterator[tuple[Channel, np.ndarray]]:
        """A glTF channel sets all of a mesh's morph targets at once."""
        for mesh, curves in clip.weights.items():
            if (node := self._mesh_node(mesh)) is not None:
                targets = list(self._morph_targets(node))
                values = np.tile(self._resting(node, "weights"), (len(clip.seconds), 1))
                values[:, [targets.index(key) for key in curves]] = np.transpose(list(curves.values()))
                yield (node, "weights"), values

    def _bone_tracks(self, bones: dict[Bone, BoneMotion]) -> Iterator[tuple[Channel, np.ndarray]]:
        for bone, motion in bones.items():
            if (node := self._joint(bone)) is not None:
                if not bone.has_parent:
                    motion = motion._replace(posed=_with_y_up(motion.posed))
                rest = {path: self._resting(node, path) for path in _AT_REST}
                yield from (((node, path), values) for path, values in motion.from_rest(rest).items())

    def _any_channel(self) -> Channel:
        morphed = (n for n, node in enumerate(self._nodes) if "mesh" in node and self._morph_targets(n))
        return next(((node, "weights") for node in morphed), (0, "scale"))

    def _resting(self, node: int, path: str) -> np.ndarray:
        if path == "weights":
            return np.array(list(self._morph_targets(node).values()), np.float32)
        return np.array(self._nodes[node].get(path, _AT_REST[path]), float)

    def _joint(self, bone: Bone) -> int | None:
        """Another armature in the file may have a bone of the same name."""
        found = [node for node in self._by_name.get(bone.name, ()) if "mesh" not in self._nodes[node]]
        if len(found) > 1:
            armatures = set(self._by_name.get(bone.armature, ()))
            found = [node for node in found if not armatures.isdisjoint(self._ancestors(node))]
        return found[0] if len(found) == 1 else None

    def _mesh_node(self, name: str) -> int | None:
        found = [node for node in self._by_name.get(name, ()) if "mesh" in self._nodes[node]]
        return found[0] if len(found) == 1 else None

    def _morph_targets(self, index: int) -> dict[str, float]:
        """A node's morph targets, in order, with their resting weights."""
        node = self._nodes[index]
        mesh = self._document["meshes"][node["mesh"]]
        names = mesh.get("extras", {}).get("targetNames", [])
        targets = dict(zip(names, node.get("weights", mesh.get("weights", [0] * len(names))), strict=False))
        return targets if len(targets) == len(mesh["primitives"][0].get("targets", [])) else {}

    def _ancestors(self, node: int) -> Iterator[int]:
        while node in self._parents:
            yield (node := self._parents[node])

    def _stand_in(self, channels: Sequence[Channel]) -> tuple[glb.Writer, dict[int, int]]:
        """A file with only the nodes that move and those above them, and each one's new index.

        Players bind a clip by names and paths. To find the same ones, they need the joints to be in a skin
        and the morph targets to be on a mesh, so each such mesh is there as a triangle with no size.
        """
        morphed = [node for node, path in channels if path == "weights"]
        skins = [skin["joints"] for skin in self._document.get("skins", ())]
        needed = {node for node, _ in channels}
        needed |= {skins[self._nodes[node]["skin"]][0] for node in morphed if "skin" in self._nodes[node]}
        kept = sorted(needed.union(*map(self._ancestors, needed)))
        numbers = {old: new for new, old in enumerate(kept)}

        nodes = [_bare(self._nodes[old], numbers) for old in kept]
        roots = [numbers[old] for old in kept if old not in self._parents]
        writer = glb.Writer({"scene": 0, "scenes": [{"nodes": roots}], "nodes": nodes})
        new_skins: dict[tuple[int, ...], int] = {}
        skin_numbers = {
            old: new_skins.setdefault(joints, len(new_skins))
            for old, skin in enumerate(skins)
            if (joints := tuple(numbers[joint] for joint in skin if joint in numbers))
        }
        if new_skins:
            writer.document["skins"] = [{"joints": joints} for joints in new_skins]
        for old in morphed:
            meshes = writer.document.setdefault("meshes", [])
            nodes[numbers[old]]["mesh"] = len(meshes)
            meshes.append(self._mesh_with_no_size(old, writer))
            if "skin" in self._nodes[old]:
                nodes[numbers[old]]["skin"] = skin_numbers[self._nodes[old]["skin"]]
        return writer, numbers

    def _mesh_with_no_size(self, node: int, writer: glb.Writer) -> Json:
        mesh, targets = self._document["meshes"][self._nodes[node]["mesh"]], self._morph_targets(node)
        position = {"POSITION": writer.store(np.zeros((3, 3)), bounded=True)}
        attributes = dict(position)
        if "skin" in self._nodes[node]:
            attributes["JOINTS_0"] = writer.store(np.zeros((3, 4), np.uint8))
            attributes["WEIGHTS_0"] = writer.store(np.tile([1.0, 0, 0, 0], (3, 1)))
        primitive = {"attributes": attributes, "targets": [position] * len(targets)}
        return {
            **({"name": mesh["name"]} if "name" in mesh else {}),
            "primitives": [primitive] * len(mesh["primitives"]),  # three.js makes a track for each
            "weights": list(targets.values()),
            "extras": {"targetNames": list(targets)},
        }


def _bare(node: Json, numbers: dict[int, int]) -> Json:
    """A node's name and place, with those of its children that have a new number."""
    bare = {field: np.round(node[field], 7).tolist() for field in ("matrix", *_AT_REST) if field in node}
    bare |= {"name": node["name"]} if "name" in node else {}
    children = [numbers[child] for child in node.get("children", ()) if child in numbers]
    return bare | ({"children": children} if children else {})


def _with_y_up(posed: Transform) -> Transform:
    converters = {"translation": quaternions.rotated, "rotation": quaternions.product}
    return {
        path: converters[path](_Z_UP_TO_Y_UP, values) if path in converters else values
        for path, values in posed.items()
    }
