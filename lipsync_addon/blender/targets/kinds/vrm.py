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

_WAYS = ("vertical_up", "vertical_down", "horizontal_inner", "horizontal_outer")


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
        snapping = _noted_rules(self.avatar).get("binary", ())
        return [name for name in self._binds if not (vrm.is_mood(name) and name in snapping)]

    def moves(self, controls: tuple[str, ...]) -> Moves:
        return Moves.of_shape_keys([self._binds[name] for name in controls])

    def curves(self, weights: Weights) -> dict[Target, Curve]:
        return super().curves(vrm.with_binary(weights, _noted_rules(self.avatar).get("binary", ())))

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

    can_be_measured = False  # the add-on's handlers move the shape keys

    @classmethod
    def find(cls, avatar: Avatar) -> Iterable[Part]:
        return [cls(avatar, avatar.root)] if _expressions(avatar) else []

    @property
    def owners(self) -> list[Owner]:
        return [self.holder.data]

    def controls(self) -> list[str]:
        """A mood that the model says would stop speech or blinks, or that can only snap on, is not shown."""
        expressions = _expressions(self.avatar)
        return [name for name, each in expressions.items() if not (vrm.is_mood(name) and _disturbs(each))]

    def rewrites(self) -> Collection[str]:
        binds = (
            getattr(each, "binds", None) or getattr(each, "morph_target_binds", ())
            for each in _expressions(self.avatar).values()
        )
        return {bind.index for each in binds for bind in each}  # the add-on keeps a shape key's name there

    def curves(self, weights: Weights) -> dict[Target, Curve]:
        expressions = _expressions(self.avatar)
        return {
            Target(self.holder.data, expressions[name].path_from_id("preview")): Curve(values)
            for name, values in vrm.with_binary(
                weights, [n for n in weights if expressions[n].is_binary]
            ).items()
        }

    def played(self, scene: Scene, controls: Collection[str], frames: np.ndarray) -> Weights:
        return dict(zip(controls, sample(scene, self.targets(controls), frames), strict=True))


def eye_reach(avatar: Avatar) -> tuple[float, float] | None:
    """The degrees up or down, and sideways, that a VRM allows its eyes."""
    if not (extension := _extension(avatar)) or not _expressions(avatar):
        return vrm.reach(_noted_rules(avatar).get("look_ranges", ()))
    if extension.spec_version == "0.0":
        return vrm.reach([getattr(extension.vrm0.first_person, f"look_at_{way}").y_range for way in _WAYS])
    return vrm.reach([getattr(extension.vrm1.look_at, f"range_map_{way}").output_scale for way in _WAYS])


def _noted_rules(avatar: Avatar) -> dict[str, Any]:
    return json.loads(next(filter(None, (mesh.data.get(vrm.RULES) for mesh in avatar.meshes)), "{}"))  # type: ignore[union-attr]


def _disturbs(expression: Any) -> bool:
    mouth, *eyes = (getattr(expression, f"override_{what}", "none") for what in ("mouth", "blink", "look_at"))
    return expression.is_binary or mouth != "none" or "block" in eyes


def _extension(avatar: Avatar) -> Any:
    return getattr(avatar.root.data, "vrm_addon_extension", None) if avatar.armature else None


def _expressions(avatar: Avatar) -> dict[str, Any]:
    """The add-on's presets that bind anything, by the name of their control."""
    if not (extension := _extension(avatar)):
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
