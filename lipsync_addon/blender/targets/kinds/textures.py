"""Mouths that are textures: an image sequence, or a sprite sheet."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, Object

from ....rigs.names import is_elsewhere, is_mouth
from ...animation.actions import Owner
from ...avatars import Avatar
from ...drawn import image_nodes, sheet_mover
from ...transaction import assign
from ..target import Part, Target
from .switch import Numbered, State

_MOST_DRAWINGS = 100  # more are a film, or a tiled texture
_MOST_CORNERS = 4096  # of a mesh that may be a mouth without saying so
_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)")


class _Texture(Numbered):
    def __init__(self, avatar: Avatar, holder: Object, image: Image, struct: Any, material: str = "") -> None:
        super().__init__(avatar, holder)
        self._image, self._material = image, material
        self._struct = struct  # what has the keyed property

    @property
    def label(self) -> str:
        return self._material or self.holder.name

    @property
    def clues(self) -> str:
        return f"{self.holder.name} {self._material} {self._image.name}"

    def animated(self) -> list[Owner]:
        return [self._struct.id_data]

    def is_meant(self) -> bool:
        is_alone = self.holder == self.avatar.root and not self.avatar.meshes
        return is_mouth(self.clues) or (is_alone and not is_elsewhere(self.clues))


class ImageSequence(_Texture):
    kind = "Image sequence"

    @classmethod
    def find(cls, avatar: Avatar) -> Iterator[Part]:
        if not any(image.source == "SEQUENCE" for image in bpy.data.images):
            return
        for member in avatar.members:
            if isinstance(member.data, Image) and member.data.source == "SEQUENCE":
                yield cls(avatar, member, member.data, member.image_user)
            for material, node in image_nodes(member):
                if node.image.source == "SEQUENCE":
                    yield cls(avatar, member, node.image, node.image_user, material.name)

    def numbers(self) -> list[int]:
        """Those of the files beside the image's own."""
        path = Path(bpy.path.abspath(self._image.filepath, library=self._image.library))
        if not (own := _NUMBERED.fullmatch(path.stem)) or not path.parent.is_dir():
            return []
        stems = (
            _NUMBERED.fullmatch(each.stem) for each in path.parent.iterdir() if each.suffix == path.suffix
        )
        numbers = sorted(int(stem[2]) for stem in stems if stem and stem.group(1, 3) == own.group(1, 3))
        return numbers if len(numbers) <= _MOST_DRAWINGS else []

    def state_of(self, number: int) -> State:
        return {Target(self._struct.id_data, self._struct.path_from_id("frame_offset")): number - 1}

    def prepare(self, undo: ExitStack) -> None:
        """A sequence of one frame, repeated, shows the picture after its offset on every frame."""
        for name, value in (("frame_duration", 1), ("use_cyclic", True), ("use_auto_refresh", True)):
            assign(self._struct, name, value, undo)


class SpriteSheet(_Texture):
    """The mesh's UVs cover one cell, and a Mapping node or a UV Warp modifier moves them."""

    kind = "Sprite sheet"

    @classmethod
    def find(cls, avatar: Avatar) -> Iterator[Part]:
        for member in (member for member in avatar.members if member.type == "MESH"):
            for material, node in image_nodes(member):
                mover = sheet_mover(member, node)
                is_small = len(member.data.loops) <= _MOST_CORNERS  # type: ignore[union-attr]
                if mover and (is_small or is_mouth(f"{material.name} {node.image.name}")):
                    yield cls(avatar, member, node.image, mover, material.name)
                    break

    def numbers(self) -> list[int]:
        """Cells count from 1, in the order of reading."""
        cells = int(np.prod(self._grid[0]))
        return list(range(1, cells + 1)) if 1 < cells <= _MOST_DRAWINGS else []

    def state_of(self, number: int) -> State:
        counts, home = self._grid
        row, column = divmod(number - 1, counts[0])
        shift = (np.array([column, counts[1] - 1 - row]) - home) / counts
        if isinstance(self._struct, bpy.types.Modifier):
            path, shift = self._struct.path_from_id("offset"), shift / self._struct.scale[:]  # type: ignore[attr-defined]
        else:
            path = self._struct.inputs["Location"].path_from_id("default_value")
        return {Target(self._struct.id_data, path, axis): float(shift[axis]) for axis in range(2)}

    @cached_property
    def _grid(self) -> tuple[np.ndarray, np.ndarray]:
        """The columns and rows, and which of them the UVs lie in before they are moved."""
        uvs = self._uvs()
        mover = self._struct
        if mover.type == "UV_WARP":
            uvs = (uvs - mover.center[:]) * mover.scale[:] + mover.center[:]
        else:
            uvs = uvs * mover.inputs["Scale"].default_value[:2]
        if not len(uvs) or np.ptp(uvs, axis=0).min() < 1 / _MOST_DRAWINGS:
            return np.zeros(2, int), np.zeros(2)
        counts = np.floor(1 / np.ptp(uvs, axis=0) + 0.1).astype(int)  # the UVs may leave a margin
        return counts, (uvs.min(axis=0) + uvs.max(axis=0)) / 2 * counts - 0.5

    def _uvs(self) -> np.ndarray:
        """Of the faces that have the material."""
        mesh: Any = self.holder.data
        if not mesh.uv_layers or mesh.is_editmode:
            return np.zeros((0, 2))
        uvs = np.empty((len(mesh.loops), 2), np.float32)
        mesh.uv_layers.active.data.foreach_get("uv", uvs.ravel())
        slots, corners = np.empty((2, len(mesh.polygons)), np.int32)
        mesh.polygons.foreach_get("material_index", slots)
        mesh.polygons.foreach_get("loop_total", corners)
        return uvs[np.repeat(slots == self.holder.material_slots.find(self._material), corners)]
