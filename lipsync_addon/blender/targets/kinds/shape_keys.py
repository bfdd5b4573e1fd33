"""The shape keys of a mesh."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from bpy.types import Object, Scene, ShapeKey

from ....notices import Notice
from ....rigs import Weights
from ....rigs.mapping import Mix
from ....rigs.names import on_mesh
from ... import avatars
from ...animation.actions import Owner
from ...avatars import Avatar
from ..driven import driven_keys, drivers
from ..driven.driven_keys import Lever
from ..measuring.meshes import offsets
from ..sampling import sample
from ..target import Curve, Part, Target, why_override_is_locked


class ShapeKeyValue(Target):
    is_keyed_on_purpose = True

    @classmethod
    def is_at(cls, owner: Owner, data_path: str) -> bool:
        return owner.id_type == "KEY" and data_path.endswith(".value")

    def clipped(self, values: np.ndarray) -> np.ndarray:
        return np.clip(values, self.struct().slider_min, self.struct().slider_max)

    def why_blocked(self, subject: str) -> Notice | None:
        if self.struct().mute:
            return Notice(
                "shape-key-muted",
                "{subject}: {names} is muted. Tick it in the list of shape keys",
                subject=subject,
                names=self.name(),
            )
        if self.struct().slider_max <= 0.01:
            return Notice(
                "shape-key-range",
                "{subject}: the range of {names} ends at 0. Raise its maximum below the list of shape keys",
                subject=subject,
                names=self.name(),
            )
        return None


class MeshShapeKeys(Part):
    is_sculpted = True

    def __init__(self, avatar: Avatar, holder: Object) -> None:
        super().__init__(avatar, holder)
        self._levers: dict[Target, Lever | None] = {}  # of driven keys. Finding them takes many trials

    @classmethod
    def find(cls, avatar: Avatar) -> Iterable[Part]:
        return [cls(avatar, mesh) for mesh in avatar.meshes]

    @property
    def label(self) -> str:
        return avatars.label(self.holder)

    @property
    def owners(self) -> list[Owner]:
        shape_keys = avatars.shape_keys(self.holder)
        return [shape_keys, *drivers.owners_behind(shape_keys)]

    @property
    def key_blocks(self) -> Any:
        return avatars.shape_keys(self.holder).key_blocks

    def size(self) -> int:
        return len(self.key_blocks[0].points)

    def controls(self) -> list[str]:
        """All but the basis. A mapping may single the mesh out, since two meshes' Key 1 may differ."""
        keys, mapped = self.key_blocks.keys()[1:], self.mapping.matched
        own = [name for name in mapped if name not in keys and self._key_name(name) in keys]
        return [*own, *(key for key in keys if key not in mapped)] if own else keys

    def shape_key(self, control: str) -> ShapeKey:
        return self.key_blocks.get(control) or self.key_blocks[self._key_name(control)]

    def target(self, name: str) -> Target:
        return ShapeKeyValue(avatars.shape_keys(self.holder), self.shape_key(name).path_from_id("value"))

    def curves(self, weights: Weights) -> dict[Target, Curve]:
        """A driven key is moved by its control. One that has none stays, for preflight to explain."""
        wanted = {self.target(name): values for name, values in weights.items()}
        if untried := [key for key in wanted if key not in self._levers and key.is_driven()]:
            self._levers |= dict.fromkeys(untried) | driven_keys.levers(untried)
        levers = {key: lever for key in wanted if (lever := self._levers.get(key))}
        driven = driven_keys.curves(levers, {key: wanted.pop(key) for key in levers})
        return driven | {key: Curve(values) for key, values in wanted.items()}

    def targets(self, controls: Collection[str]) -> list[Target]:
        """A driver may also read the body, whose keyframes are no edit, so each key stands for itself."""
        return list(map(self.target, controls))

    def lowest(self, control: str) -> float:
        return max(self.shape_key(control).slider_min, -1)

    def present(self) -> Mix:
        return tuple((key.name, round(key.value, 3)) for key in self.key_blocks[1:] if abs(key.value) > 0.005)

    def played(self, scene: Scene, controls: Collection[str], frames: np.ndarray) -> Weights:
        return dict(zip(controls, sample(scene, self.targets(controls), frames), strict=True))

    def why_blocked(self) -> Notice | None:
        mesh: Any = self.holder
        is_keyed_itself = not any(self._levers.values())
        if mesh.data.library and is_keyed_itself:
            return Notice(
                "mesh-linked",
                "The mesh data of {subject} is linked. "
                "Shift-click the chain icon in its Data tab to override it",
                subject=mesh.name,
            )
        if mesh.show_only_shape_key:
            return Notice(
                "shape-key-pinned",
                "{subject} is pinned to one shape key. Turn off the pin below its list of shape keys",
                subject=mesh.name,
            )
        if not mesh.data.shape_keys.use_relative:
            return Notice(
                "shape-keys-absolute",
                "The shape keys of {subject} are absolute. Turn on Relative below their list",
                subject=mesh.name,
            )
        others = (other for scene in mesh.users_scene for other in scene.objects)
        if any(other.data == mesh.data and other not in self.avatar.meshes for other in others):
            return Notice(
                "mesh-shared",
                "{subject} shares its mesh with another object, which would speak too. "
                "Use Object > Relations > Make Single User > Object & Data",
                subject=mesh.name,
            )
        return why_override_is_locked(mesh.data, mesh.name) if is_keyed_itself else None

    def why_still(self, moving: Collection[Target]) -> Notice | None:
        keys = [key for key, lever in self._levers.items() if lever and lever.control in moving]
        keys += [target for target in moving if isinstance(target, ShapeKeyValue)]
        if any(self._deforms(key.struct()) for key in keys):
            return None
        return Notice(
            "shape-keys-empty",
            "The mouth's shape keys of {subject} move no vertex. "
            "Sculpt them, check their vertex group, or map others",
            subject=self.holder.name,
        )

    def _key_name(self, control: str) -> str:
        return control.removeprefix(on_mesh(self.holder.name, ""))

    def _deforms(self, shape_key: ShapeKey) -> bool:
        moved = np.flatnonzero(offsets(shape_key).any(axis=1)).tolist()
        if not (mask := self.holder.vertex_groups.get(shape_key.vertex_group)):
            return bool(moved)
        vertices = self.holder.data.vertices
        return any(
            member.group == mask.index and member.weight for i in moved for member in vertices[i].groups
        )
