"""A VRM's expression presets, each of which binds any shape keys."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Scene

from ....rigs import Mapping, Weights, vrm
from ... import avatars
from ...animation.actions import Owner
from ...avatars import Avatar
from ..sampling import sample
from ..target import Curve, Part, Target
from .mixing import Mixer, Moves
from .shape_keys import MeshShapeKeys


class _Presets(Part):
    kind = "Presets"
    is_named = False
    is_sculpted = True
    overrules_names = True

    @property
    def label(self) -> str:
        return "(VRM)"

    def suggestion(self) -> Mapping | None:
        return vrm.mapping(self.controls())


class ImportedPresets(_Presets, Mixer):
    """As our own import notes them on each mesh. The shape keys themselves are keyed."""

    @classmethod
    def find(cls, avatar: Avatar) -> Iterable[Part]:
        is_noted = any(vrm.BINDS in mesh.data for mesh in avatar.meshes)  # type: ignore[operator]
        return [cls(avatar, avatar.root)] if is_noted and not _expressions(avatar) else []

    @property
    def owners(self) -> list[Owner]:
        return list(map(avatars.shape_keys, self.avatar.meshes))

    def controls(self) -> list[str]:
        return list(self._binds)

    def moves(self, controls: tuple[str, ...]) -> Moves:
        binds = [self._binds[name] for name in controls]
        targets = list(dict.fromkeys(target for each in binds for target in each))
        offsets = np.array([[each.get(target, 0) for target in targets] for each in binds])
        return Moves(targets, np.zeros(len(targets)), offsets.reshape(len(binds), len(targets)))

    @cached_property
    def _binds(self) -> dict[str, dict[Target, float]]:
        binds: dict[str, dict[Target, float]] = {}
        for mesh in (MeshShapeKeys(self.avatar, mesh) for mesh in self.avatar.meshes):
            for preset, weights in json.loads(mesh.holder.data.get(vrm.BINDS, "{}")).items():  # type: ignore[union-attr]
                for key in (key for key in weights if key in mesh.key_blocks):
                    binds.setdefault(vrm.control(preset), {})[mesh.target(key)] = weights[key]
        return binds


class AddonPresets(_Presets):
    """The VRM add-on rewrites every bound shape key while any expression is keyed, so its own are keyed."""

    @classmethod
    def find(cls, avatar: Avatar) -> Iterable[Part]:
        return [cls(avatar, avatar.root)] if _expressions(avatar) else []

    @property
    def owners(self) -> list[Owner]:
        return [self.holder.data]

    def controls(self) -> list[str]:
        return list(_expressions(self.avatar))

    def curves(self, weights: Weights) -> dict[Target, Curve]:
        expressions = _expressions(self.avatar)
        return {
            Target(self.holder.data, expressions[name].path_from_id("preview")): Curve(values)
            for name, values in weights.items()
        }

    def played(self, scene: Scene, controls: Collection[str], frames: np.ndarray) -> Weights:
        return dict(zip(controls, sample(scene, self.targets(controls), frames), strict=True))


def _expressions(avatar: Avatar) -> dict[str, Any]:
    """The add-on's presets that bind anything, by the name of their control."""
    extension = getattr(avatar.root.data, "vrm_addon_extension", None) if avatar.armature else None
    if not extension:
        return {}
    if extension.spec_version == "0.0":
        groups = extension.vrm0.blend_shape_master.blend_shape_groups
        named = {vrm.preset_of(group.preset_name, group.name): group for group in groups}
        return {
            vrm.control(p): each for p, each in named.items() if p and (each.binds or each.material_values)
        }
    presets = extension.vrm1.expressions.preset
    named = {preset: getattr(presets, vrm.snake_case(preset)) for preset in vrm.PRESETS}
    return {vrm.control(p): e for p, e in named.items() if e.morph_target_binds or e.texture_transform_binds}
