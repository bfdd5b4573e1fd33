"""Grease Pencil mouths. Only what picks a drawing is keyed, so no drawing is ever changed."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from bpy.types import Object

from .... import rigs
from ....rigs import Mapping
from ....rigs.mapping import Mix
from ....rigs.names import is_elsewhere
from ...animation.actions import Owner
from ...avatars import Avatar
from ...drawn import PENCIL_TYPES, layers_by_name, time_offsets
from ..target import Part, Target
from .selector import MOUTH, Drawing, Selector
from .switch import Numbered, OneVisible, State


class PencilLayers(OneVisible):
    """Layers, or groups of layers, of which one is visible."""

    kind = "Grease Pencil layers"

    @classmethod
    def find(cls, avatar: Avatar) -> Iterable[Part]:
        return [cls(avatar, each) for each in avatar.members if each.type in PENCIL_TYPES]

    @property
    def label(self) -> str:
        return f"{self.holder.name} (layers)"

    def controls(self) -> list[str]:
        return list(layers_by_name(self.holder))

    def animated(self) -> list[Owner]:
        return [self.holder.data]

    @property
    def selector(self) -> Selector:
        return Selector(self.holder.data, MOUTH)

    def drawing(self, control: str) -> Drawing:
        return [layers_by_name(self.holder)[control]]

    def present(self) -> Mix:
        """The active layer."""
        active = self.holder.data.layers.active  # type: ignore[union-attr]
        return tuple((name, 1.0) for name, layer in layers_by_name(self.holder).items() if layer == active)


class PencilDrawings(Numbered):
    """The keyframes of a layer, of which a Time Offset modifier shows one."""

    kind = "Grease Pencil drawings"

    def __init__(self, avatar: Avatar, holder: Object, modifier: Any) -> None:
        super().__init__(avatar, holder)
        self._modifier = modifier

    @classmethod
    def find(cls, avatar: Avatar) -> Iterable[Part]:
        return [cls(avatar, each, modifier) for each in avatar.members for modifier in time_offsets(each)]

    @property
    def label(self) -> str:
        is_alone = len(time_offsets(self.holder)) == 1
        return self.holder.name if is_alone else f"{self.holder.name} {self._modifier.name}"

    @property
    def clues(self) -> str:
        return f"{self.holder.name} {self._modifier.name} {self._filter()}"

    def numbers(self) -> list[int]:
        """The frames of the layer that has the most drawings."""
        layers = layers_by_name(self.holder)
        chosen = layers.get(self._filter())
        candidates = [chosen] if hasattr(chosen, "frames") else layers.values()
        frames = ([frame.frame_number for frame in getattr(layer, "frames", ())] for layer in candidates)
        return max(frames, key=len, default=[])

    def animated(self) -> list[Owner]:
        return [self.holder]

    def state_of(self, number: int) -> State:
        return {Target(self.holder, self._modifier.path_from_id("offset")): number}

    def is_meant(self) -> bool:
        return not is_elsewhere(self.clues)

    def suggestion(self) -> Mapping | None:
        return self._by_markers() or super().suggestion()

    def _by_markers(self) -> Mapping | None:
        """Artists name the drawings of a chart with markers on their frames."""
        numbers = set(self.numbers())
        markers = (marker for scene in self.holder.users_scene for marker in scene.timeline_markers)
        named = {marker.name: self.control(marker.frame) for marker in markers if marker.frame in numbers}
        mapping = rigs.detect({"": list(named)}, with_rest=[""])
        if not mapping.has_lips or not self.is_meant():
            return None
        visemes, shapes = (
            {shape: tuple((named[name], weight) for name, weight in mix) for shape, mix in mixes.items()}
            for mixes in (mapping.visemes, mapping.shapes)
        )
        return replace(mapping, visemes=visemes, shapes=shapes)

    def _filter(self) -> str:
        """The setting has another name in each of Blender 4.2, 4.3 and 4.5."""
        names = ("tree_node_filter", "layer_filter", "layer")
        return next((getattr(self._modifier, name) for name in names if hasattr(self._modifier, name)), "")
