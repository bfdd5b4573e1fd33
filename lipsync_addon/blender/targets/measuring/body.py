"""All of a character's meshes as one surface in the root's space, at rest."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import bpy
import numpy as np

from ....rigs.geometry.lips import Lips, find_lips
from ....rigs.geometry.skin import Entries, Skin
from ....rigs.geometry.surface import Surface
from ...avatars import Avatar
from ..bones.channels import is_free
from . import cache, meshes

T = TypeVar("T")

_MOST_SLOTS = 2**15  # of one mesh. Numbers of materials tell the meshes apart too
_ALL_READ, _SAMPLED = 30_000, 12_000  # vertices. Python reads weights one by one, so more are sampled


class _Piece(NamedTuple):
    """The place of one mesh among the body's vertices. A Mirror modifier gives it two."""

    mesh: str
    first: int
    size: int
    matrix: np.ndarray  # to the root's space
    is_mirrored: bool

    @property
    def vertices(self) -> slice:
        return slice(self.first, self.first + self.size)


class Body:
    """It is quick to make, since all that it reads is kept in the cache."""

    def __init__(self, avatar: Avatar) -> None:
        skins = meshes.skins_of(avatar)
        self.avatar, self._known = avatar, cache.measurements(avatar, skins)
        self.meshes: dict[str, Any] = {mesh.name: mesh for mesh in skins}

    def remembered(self, question: Hashable, measure: Callable[[], T]) -> T:
        """The result must hold none of Blender's data, which an undo frees."""
        if question not in self._known.answers:
            self._known.answers[question] = measure()
        return self._known.answers[question]

    def lips(self, opening: np.ndarray, *names: str) -> Lips | None:
        """Those that these moves of the vertices part, on these meshes or on all."""
        question = ("lips", names, zlib.adler32(opening.data))
        return self.remembered(question, lambda: find_lips(self.surface(*names), opening, self.up))

    @property
    def up(self) -> np.ndarray:
        return self.remembered("up", lambda: meshes.up_of(self.avatar))

    @property
    def points(self) -> np.ndarray:
        return self.remembered("points", self._read_points)

    @property
    def masked(self) -> np.ndarray:
        """Which vertices a Mask modifier hides, as it does MakeHuman's helpers."""
        return self.remembered("masked", self._read_masks)

    @cached_property
    def skin(self) -> Skin:
        skin = self.remembered("skin", self._read_skin)
        return replace(skin, read=self._entries) if len(self.points) > _ALL_READ else skin

    def surface(self, *names: str) -> Surface:
        """Of these meshes, or of all. Its points are always the whole body's."""
        return self.remembered(("surface", names), lambda: self._read_surface(names or tuple(self.meshes)))

    def shape_keys(self, name: str) -> list[str]:
        """Of a mesh, but for its basis."""
        return list(meshes.key_blocks(self.meshes[name]).keys())[1:]

    def vertices_of(self, name: str) -> np.ndarray:
        return np.concatenate([np.arange(p.first, p.first + p.size) for p in self._pieces if p.mesh == name])

    def own_vertices(self, name: str, vertices: np.ndarray) -> np.ndarray:
        """Those that lie on a mesh, as it numbers them."""
        own = [vertices[self._inside(p, vertices)] - p.first for p in self._pieces if p.mesh == name]
        return np.unique(np.concatenate(own))

    def meshes_at(self, vertices: np.ndarray) -> list[str]:
        return list(dict.fromkeys(p.mesh for p in self._pieces if self._inside(p, vertices).any()))

    def tallest_first(self) -> list[str]:
        """The meshes' names. A body or a head comes before its beard and its teeth."""
        heights = self.points @ self.up.astype(np.float32)
        return sorted(self.meshes, key=lambda name: -np.ptp(heights[self.vertices_of(name)]))

    def moves_with(self, bone: str) -> bool:
        """Whether a bone may move any vertex. A control that does not deform may turn others that do."""
        is_control = not self.avatar.root.data.bones[bone].use_deform  # type: ignore[union-attr]
        return is_control or bool(self.skin.carries[self.skin.names.index(bone)] @ self.skin.masses > 0)

    def no_moves(self, vertices: np.ndarray | None = None) -> np.ndarray:
        return np.zeros((len(self.points), 3) if vertices is None else (*vertices.shape, 3), np.float32)

    def moves(
        self, name: str, ends: np.ndarray, vertices: np.ndarray | None, starts: np.ndarray
    ) -> np.ndarray:
        """From places of one mesh in its own space, the moves of the body's vertices: some, or all."""
        found = self.no_moves(vertices)
        for piece in (piece for piece in self._pieces if piece.mesh == name):
            turn = np.ascontiguousarray(piece.matrix[:3, :3].T, np.float32)
            if vertices is None:
                found[piece.vertices] = (ends - starts) @ turn
            else:
                inside = self._inside(piece, vertices)
                own = vertices[inside] - piece.first
                found[inside] = (ends.take(own, axis=0) - starts.take(own, axis=0)) @ turn
        return found

    def key_moves(self, name: str, key: str, vertices: np.ndarray | None = None) -> np.ndarray:
        """How a shape key of a mesh moves them at a value of 1."""
        mesh = self.meshes[name]
        block = meshes.key_blocks(mesh)[key]
        relative = block.relative_key
        start = self.remembered(("key", name, relative.name), lambda: self._known.shape_key(mesh, relative))
        shaped = self._known.shape_key(mesh, block)
        if block.vertex_group in mesh.vertex_groups:
            shaped = start + (shaped - start) * self._group(name, block.vertex_group)[:, None]
        return self.moves(name, shaped, vertices, start)

    def mix_moves(self, name: str, mix: Iterable[tuple[str, float]]) -> np.ndarray:
        """The same for those of some weighted shape keys that the mesh has, which stop at 1."""
        own = ((key, weight) for key, weight in mix if key in meshes.key_blocks(self.meshes[name]))
        return sum((np.float32(min(w, 1)) * self.key_moves(name, key) for key, w in own), self.no_moves())

    def held_by(self, bone: str, near: np.ndarray) -> np.ndarray:
        """Those of the vertices `near` that mostly follow a bone. It reads no other weights."""
        family = {bone, *(each.name for each in self.avatar.root.data.bones[bone].children_recursive)}  # type: ignore[union-attr]
        held = []
        for piece in self._pieces:
            mesh, own = self.meshes[piece.mesh], near[self._inside(piece, near)] - piece.first
            groups = [group.index for group in mesh.vertex_groups if group.name in family]
            if self._parent_bone(mesh) in family:
                held.append(own + piece.first)
            elif groups:
                self._known.watch_weights(mesh)
                vertices, group, weights = meshes.weights(mesh, own.tolist())
                held.append(vertices[np.isin(group, groups) & (weights > 0.5)] + piece.first)
        return np.concatenate([near[:0], *held])

    @staticmethod
    def _inside(piece: _Piece, vertices: np.ndarray) -> np.ndarray:
        return (vertices >= piece.first) & (vertices < piece.first + piece.size)

    @property
    def _pieces(self) -> list[_Piece]:
        return self.remembered("pieces", lambda: list(self._find_pieces()))

    def _find_pieces(self) -> Iterator[_Piece]:
        first = 0
        for name, mesh in self.meshes.items():
            matrix, count = meshes.to_root(self.avatar, mesh), len(mesh.data.vertices)
            mirrors = [
                each.use_axis[:] for each in mesh.modifiers if each.type == "MIRROR" and each.show_viewport
            ]
            flips = [np.diag([*np.where(axes, -1, 1), 1]) for axes in mirrors[:1]]
            for index, flip in enumerate([np.eye(4), *flips]):
                yield _Piece(name, first, count, matrix @ flip, is_mirrored=index > 0)
                first += count

    def _read_points(self) -> np.ndarray:
        found = [np.zeros((0, 3), np.float32)]
        for piece in self._pieces:
            matrix = piece.matrix.astype(np.float32)
            found.append(meshes.rest_points(self.meshes[piece.mesh]) @ matrix[:3, :3].T + matrix[:3, 3])
        return np.concatenate(found)

    def _read_surface(self, names: tuple[str, ...]) -> Surface:
        starts, ends, sizes, materials = ([np.zeros(0, np.int32)] for _ in range(4))
        for piece in (piece for piece in self._pieces if piece.mesh in names):
            mesh = self.meshes[piece.mesh]
            corners = meshes.integers(mesh.data, ".corner_vert", len(mesh.data.loops)) + piece.first
            firsts = np.empty(len(mesh.data.polygons), np.int32)
            mesh.data.polygons.foreach_get("loop_start", firsts)
            sizes.append(np.diff(firsts, append=len(corners)))
            starts.append(corners)
            ends.append(np.roll(corners, -1))
            ends[-1][firsts + sizes[-1] - 1] = corners[firsts]
            slots = meshes.integers(mesh.data, "material_index", len(firsts))
            materials.append(slots + _MOST_SLOTS * list(self.meshes).index(piece.mesh))
        counts = np.concatenate(sizes)
        polygons = np.arange(len(counts), dtype=np.int32).repeat(counts)
        found = Surface(
            self.points, np.concatenate(starts), np.concatenate(ends), polygons, np.concatenate(materials)
        )
        return found.without(self.masked) if self.masked.any() else found

    def _read_masks(self) -> np.ndarray:
        masked = np.zeros(len(self.points), bool)
        for piece in self._pieces:
            mesh = self.meshes[piece.mesh]
            for mask in (each for each in mesh.modifiers if each.type == "MASK" and each.show_viewport):
                if mask.mode == "VERTEX_GROUP" and mask.vertex_group in mesh.vertex_groups:
                    is_member = self._group(piece.mesh, mask.vertex_group) > mask.threshold
                    masked[piece.vertices] |= is_member == mask.invert_vertex_group
        return masked

    def _weights(self, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        self._known.watch_weights(self.meshes[name])
        return self.remembered(("weights", name), lambda: meshes.weights(self.meshes[name]))

    def _group(self, name: str, group: str) -> np.ndarray:
        mesh, (vertices, groups, weights) = self.meshes[name], self._weights(name)
        own = groups == mesh.vertex_groups[group].index
        return np.bincount(vertices[own], weights[own], len(mesh.data.vertices)).astype(np.float32)

    def _parent_bone(self, part: Any) -> str:
        """The bone that an object hangs from, itself or by its parents."""
        if part.parent == self.avatar.root:
            return part.parent_bone if part.parent_type == "BONE" else ""
        return self._parent_bone(part.parent) if part.parent else ""

    @cached_property
    def _bones(self) -> list[Any]:
        armature: Any = self.avatar.armature
        return sorted(armature.pose.bones, key=lambda bone: len(bone.parent_recursive)) if armature else []

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {bone.name: number for number, bone in enumerate(self._bones)}

    def _bones_of_groups(self, piece: _Piece) -> np.ndarray:
        """The bone that each vertex group follows, or -1."""
        deforming = {bone.name: number for number, bone in enumerate(self._bones) if bone.bone.use_deform}
        names = self.meshes[piece.mesh].vertex_groups.keys()
        flipped = map(bpy.utils.flip_name, names) if piece.is_mirrored else names
        return np.array([deforming.get(name, -1) for name in flipped], int)

    def _entries(self, wanted: np.ndarray) -> Entries:
        armature, entries = self.avatar.armature, [(np.zeros(0, int), np.zeros(0, int), np.zeros(0))]
        for piece in self._pieces:
            mesh, own = self.meshes[piece.mesh], wanted[self._inside(piece, wanted)]
            if (bone := self._numbers.get(self._parent_bone(mesh))) is not None:
                entries.append((own, np.full(len(own), bone), np.ones(len(own))))
            elif len(own) and armature and mesh.find_armature() == armature:
                self._known.watch_weights(mesh)
                vertices, groups, weights = (
                    self._weights(piece.mesh)
                    if len(own) == piece.size
                    else meshes.weights(mesh, (own - piece.first).tolist())
                )
                held = self.remembered(("groups", piece.first), partial(self._bones_of_groups, piece))[groups]
                counts = (held >= 0) & (weights > 0)
                entries.append((vertices[counts] + piece.first, held[counts], weights[counts]))
        vertices, held, weights = map(np.concatenate, zip(*entries, strict=True))
        rows = np.searchsorted(wanted, vertices)
        return vertices, held, weights / np.bincount(rows, weights)[rows]

    def _read_skin(self) -> Skin:
        bones, count = self._bones, len(self.points)
        # At random, since every nth vertex of a regular grid would leave out whole stripes.
        sample = np.random.default_rng(0).choice(
            count, count if count <= _ALL_READ else _SAMPLED, replace=False
        )
        vertices, held, weights = self._entries(np.sort(sample))
        return Skin(
            names=list(self._numbers),
            parents=[self._numbers[bone.parent.name] if bone.parent else -1 for bone in bones],
            pivots=np.array([bone.bone.head_local for bone in bones]).reshape(-1, 3),
            can_shift=np.array([is_free(bone, "LOCATION") for bone in bones], bool),
            can_turn=np.array([is_free(bone, "ROTATION") for bone in bones], bool),
            vertex_count=count,
            vertices=vertices,
            bones=held,
            weights=weights,
        )
