"""Adding clips to an avatar's FBX, or writing them with no avatar. FBX calls a clip an animation stack."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from . import fbx, quaternions
from .clip import STILL, Clip, Transform, keyframes, tolerances
from .fbx import Record

_TICKS_PER_S = 46_186_158_000
_WEIGHT = "DeformPercent"
_PROPERTIES = {"translation": "Lcl Translation", "rotation": "Lcl Rotation", "scale": "Lcl Scaling"}
_CURVE_NODE_NAMES = {"Lcl Translation": "T", "Lcl Rotation": "R", "Lcl Scaling": "S"}
_TOLERANCES = {"weights": 1e-3, "rotation": 0.02}  # FBX has them in percent and in degrees
_LINEAR = 0x4  # a keyframe's flag
_CURVE_VERSION = 4008

Channel = tuple[int, str]  # an object's id, and the property that moves


class _Link(NamedTuple):
    """A connection: the child belongs to the parent, or to one of its properties."""

    child: int
    parent: int
    property: str = ""

    def record(self) -> Record:
        if self.property:
            return Record.of("C", "SLLS", "OP", *self)
        return Record.of("C", "SLL", "OO", self.child, self.parent)


class FbxModel:
    """A file that Blender has exported. Its animation, the body's, plays on under each line."""

    def __init__(self, content: bytes) -> None:
        self._file = fbx.File.parse(content)
        self._objects = {each.value(): each for each in self._file.root.child("Objects").children}
        self._links = [
            _Link(*map(each.value, range(1, len(each.values))))
            for each in self._file.root.child("Connections").children
        ]
        self._children: dict[int, list[int]] = defaultdict(list)
        self._parents: dict[int, list[int]] = defaultdict(list)
        for link in self._links:
            self._children[link.parent].append(link.child)
            self._parents[link.child].append(link.parent)
        self._body = dict(self._exported_curves())
        self._bones, self._shape_keys = dict(self._find_bones(0)), dict(self._find_shape_keys())
        self._rests: dict[int, Transform] = {}

    def clip_names(self) -> set[str]:
        return set()

    def lacking(self, clip: Clip) -> list[str]:
        missing = [bone.name for bone in clip.bones if bone[:2] not in self._bones]
        keys = [(mesh, key) for mesh, curves in clip.weights.items() for key in curves]
        return missing + [f"{key} of {mesh}" for mesh, key in keys if (mesh, key) not in self._shape_keys]

    def encode(self, clips: Sequence[Clip], animation_only: bool) -> list[bytes]:
        tracks = [self._tracks(clip, with_body=not (animation_only or clip.is_loop)) for clip in clips]
        # Every clip sets all that any clip moves, so that none leaves another's shapes on.
        channels = list(dict.fromkeys(channel for each in tracks for channel in each))
        if animation_only:
            objects = self._stand_ins({number for number, _ in channels})
        else:
            objects = {n: each for n, each in self._objects.items() if not each.name.startswith("Animation")}
        present = {0, *objects}  # 0 is the scene
        links = [link for link in self._links if link.child in present and link.parent in present]
        animation = _Animation(number for number in count(1) if number not in self._objects)
        for clip, own in zip(clips, tracks, strict=True):
            for channel in (channel for channel in channels if channel not in own):
                own[channel] = np.tile(self._resting(*channel), (len(clip.seconds), 1))
            animation.add(clip, own)
        return self._with([*objects.values(), *animation.objects], links + animation.links, animation.takes)

    def _tracks(self, clip: Clip, with_body: bool) -> dict[Channel, np.ndarray]:
        tracks = {
            channel: np.column_stack([np.interp(clip.seconds, *curve) for curve in curves])
            for channel, curves in (self._body.items() if with_body else ())
        }
        for mesh, curves in clip.weights.items():
            for key, values in curves.items():
                tracks[self._shape_keys[mesh, key], _WEIGHT] = 100 * values[:, None]
        for bone, motion in clip.bones.items():
            rest = self._rest(number := self._bones[bone[:2]])
            for path, values in motion.from_rest(rest).items():
                body = tracks.get(channel := (number, _PROPERTIES[path]))
                if path == "rotation":
                    values = _in_degrees(values if body is None else _on_top(body, values, rest[path]))
                tracks[channel] = values
        return tracks

    def _rest(self, bone: int) -> Transform:
        if bone not in self._rests:
            rest = {path: self._resting(bone, name) for path, name in _PROPERTIES.items()}
            self._rests[bone] = rest | {"rotation": quaternions.of_euler(np.radians(rest["rotation"]))}
        return self._rests[bone]

    def _resting(self, number: int, name: str) -> np.ndarray:
        owner = self._objects[number]
        if name == _WEIGHT:
            return np.array([owner.child(_WEIGHT).value()])
        for each in owner.child("Properties70").children:
            if each.value() == name:  # three texts about its type come before its values
                return np.array([each.value(index) for index in range(4, len(each.values))])
        return np.full(3, float(name == _PROPERTIES["scale"]))

    def _below(self, number: int, kind: str) -> list[int]:
        return [child for child in self._children[number] if self._objects[child].name == kind]

    def _name(self, number: int) -> str:
        return self._objects[number].value(1).partition("\0")[0]

    def _find_bones(self, parent: int, armature: str = "") -> Iterator[tuple[tuple[str, str], int]]:
        for model in self._below(parent, "Model"):
            is_bone = self._objects[model].value(2) == "LimbNode"
            if is_bone:
                yield (armature, self._name(model)), model
            yield from self._find_bones(model, armature if is_bone else self._name(model))

    def _find_shape_keys(self) -> Iterator[tuple[tuple[str, str], int]]:
        for model in (number for number, each in self._objects.items() if each.name == "Model"):
            for geometry in self._below(model, "Geometry"):
                for deformer in self._below(geometry, "Deformer"):
                    for key in self._below(deformer, "Deformer"):
                        if self._objects[key].value(2) == "BlendShapeChannel":
                            yield (self._name(model), self._name(key)), key

    def _exported_curves(self) -> Iterator[tuple[Channel, list[tuple[np.ndarray, np.ndarray]]]]:
        """The seconds and the values of each component of what moves."""
        for link in self._links:
            if link.property in (_WEIGHT, *_CURVE_NODE_NAMES):
                found = [self._objects[curve] for curve in self._below(link.child, "AnimationCurve")]
                ticks = [curve.child("KeyTime").value() for curve in found]
                values = [curve.child("KeyValueFloat").value() for curve in found]
                if any(np.ptp(each) > 100 * STILL for each in values):  # in degrees or percent
                    seconds = [(each - each[0]) / _TICKS_PER_S for each in ticks]
                    yield (link.parent, link.property), list(zip(seconds, values, strict=True))

    def _stand_ins(self, moving: set[int]) -> dict[int, Record]:
        """What moves and all that it belongs to. A shape key needs a mesh: a triangle with no size."""
        moving = moving.union(*map(self._shape_keys_before, moving))
        kept, waiting = set(), list(moving or self._below(0, "Model")[:1])
        while waiting:
            kept.add(number := waiting.pop())
            owners = (each for each in self._parents[number] if each and each not in kept)
            waiting += [each for each in owners if self._objects[each].value(2) != "Cluster"]  # of a skin
            waiting += [each for each in self._one_bone_of_skin(number) if each not in kept]
        kept.update(*(self._below(number, "NodeAttribute") for number in kept))
        kept.update(*(self._below(number, "Geometry") for number in moving))
        return {number: _with_no_size(each) for number, each in self._objects.items() if number in kept}

    def _one_bone_of_skin(self, geometry: int) -> list[int]:
        """A cluster and its bone. Godot puts only a skinned mesh under the skeleton, and binds by paths."""
        deformers = self._below(geometry, "Deformer")
        skins = [each for each in deformers if self._objects[each].value(2) == "Skin"]
        clusters = [cluster for skin in skins for cluster in self._below(skin, "Deformer")]
        return [clusters[0], *self._below(clusters[0], "Model")] if clusters else []

    def _shape_keys_before(self, number: int) -> list[int]:
        """three.js binds a shape key by its place on the mesh, so those before it must be there too."""
        if self._objects[number].value(2) != "BlendShapeChannel":
            return []
        keys = self._below(self._parents[number][0], "Deformer")
        return keys[: keys.index(number)]

    def _with(self, objects: list[Record], links: list[_Link], takes: list[Record]) -> list[bytes]:
        """The file with other content."""
        kinds = Counter(["GlobalSettings", *(each.name for each in objects)])
        templates = {
            each.value(): each.children[1:]
            for each in self._file.root.child("Definitions").children
            if each.name == "ObjectType"
        }
        definitions = [Record.of("Version", "I", 100), Record.of("Count", "I", kinds.total())]
        for kind, number in kinds.items():
            children = [Record.of("Count", "I", number), *templates.get(kind, ())]
            definitions.append(Record.of("ObjectType", "S", kind, children=children))
        content = {
            "Definitions": definitions,
            "Objects": objects,
            "Connections": [link.record() for link in links],
            "Takes": [Record.of("Current", "S", ""), *takes],
        }
        top = [
            each._replace(children=content.get(each.name, each.children)) for each in self._file.root.children
        ]
        return self._file._replace(root=Record("", (), top)).encode()


class _Animation:
    """The objects and connections of clips. `takes` is the file's list of them, under FBX's older name."""

    def __init__(self, free_ids: Iterable[int]) -> None:
        self._ids = iter(free_ids)
        self.objects: list[Record] = []
        self.links: list[_Link] = []
        self.takes: list[Record] = []

    def add(self, clip: Clip, tracks: dict[Channel, np.ndarray]) -> None:
        ticks = np.rint(clip.seconds * _TICKS_PER_S).astype(np.int64)
        end = int(ticks[-1])
        limits = [  # Godot takes a clip that lacks its start as having no length
            Record.of("P", "SSSSL", name + limit, "KTime", "Time", "", tick)
            for name in ("Local", "Reference")
            for limit, tick in (("Start", 0), ("Stop", end))
        ]
        stack = self._new("AnimationStack", clip.name, [Record("Properties70", (), limits)])
        layer = self._new("AnimationLayer", clip.name)
        self.links.append(_Link(layer, stack))
        paths = {name: path for path, name in _PROPERTIES.items()} | {_WEIGHT: "weights"}
        tolerance = tolerances((paths[name], values) for (_, name), values in tracks.items()) | _TOLERANCES
        for channel, values in tracks.items():
            frames = keyframes(values, tolerance[paths[channel[1]]])
            self._add_track(layer, channel, ticks[frames], values[frames])
        spans = [Record.of(f"{name}Time", "LL", 0, end) for name in ("Local", "Reference")]
        file_name = Record.of("FileName", "S", f"{clip.name}.tak")
        self.takes.append(Record.of("Take", "S", clip.name, children=[file_name, *spans]))

    def _add_track(self, layer: int, channel: Channel, ticks: np.ndarray, values: np.ndarray) -> None:
        components = [f"d|{_WEIGHT}"] if channel[1] == _WEIGHT else ["d|X", "d|Y", "d|Z"]
        defaults = [
            Record.of("P", "SSSSD", name, "Number", "", "A", value)
            for name, value in zip(components, values[0], strict=True)
        ]
        name = _CURVE_NODE_NAMES.get(channel[1], _WEIGHT)
        node = self._new("AnimationCurveNode", name, [Record("Properties70", (), defaults)])
        self.links += [_Link(node, layer), _Link(node, *channel)]
        times = Record.of("KeyTime", "l", ticks)
        interpolation = [
            Record.of("KeyAttrFlags", "i", [_LINEAR]),
            Record.of("KeyAttrDataFloat", "f", [0, 0, 0, 0]),
            Record.of("KeyAttrRefCount", "i", [len(ticks)]),
        ]
        for component, column in zip(components, values.T, strict=True):
            start = [Record.of("Default", "D", column[0]), Record.of("KeyVer", "I", _CURVE_VERSION)]
            keys = [times, Record.of("KeyValueFloat", "f", column)]
            self.links.append(
                _Link(self._new("AnimationCurve", "", start + keys + interpolation), node, component)
            )

    def _new(self, kind: str, name: str, children: Sequence[Record] = ()) -> int:
        """FBX puts an object's class after its name."""
        number, full_name = next(self._ids), f"{name}\0\1{kind.replace('Animation', 'Anim')}"
        self.objects.append(Record.of(kind, "LSS", number, full_name, "", children=children))
        return number


def _in_degrees(turns: np.ndarray) -> np.ndarray:
    return np.degrees(quaternions.to_euler(turns))


def _on_top(body_degrees: np.ndarray, turns: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """The face's turn away from the rest pose, added to the body's own."""
    added = quaternions.product(quaternions.inverse(rest), turns)
    return quaternions.product(quaternions.of_euler(np.radians(body_degrees)), added)


def _with_no_size(record: Record) -> Record:
    if record.name == "Geometry" and record.value(2) == "Mesh":
        corners = Record.of("PolygonVertexIndex", "i", [0, 1, ~2])  # a polygon's last index is inverted
        content = [record.child("GeometryVersion"), Record.of("Vertices", "d", np.zeros(9)), corners]
    elif record.name == "Geometry":
        moved = [Record.of("Indexes", "i", [0]), Record.of("Vertices", "d", np.zeros(3))]
        content = [record.child("Version"), *moved]
    elif record.value(2) == "BlendShapeChannel":
        content = [record.child("Version"), record.child(_WEIGHT), Record.of("FullWeights", "d", [100])]
    elif record.value(2) == "Cluster":
        content = [child for child in record.children if child.name not in ("Indexes", "Weights")]
        content += [Record.of("Indexes", "i", [0, 1, 2]), Record.of("Weights", "d", np.ones(3))]
    else:
        return record
    return record._replace(children=content)
