"""Custom properties: sliders that are named for shapes, and whole numbers that pick one."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene

from ....rigs import Mapping, Weights
from ....rigs.detection import jaw_bone
from ....rigs.mapping import Mix
from ....rigs.names import is_mouth
from ...animation.actions import Owner
from ...avatars import Avatar
from ..driven import drivers
from ..sampling import sample
from ..target import Curve, Part, Target
from .switch import Numbered, State

_MOST_VALUES = 32
_USUAL_VALUES = 9  # of a number that has no limits


def custom_properties(avatar: Avatar, kind: type) -> Iterator[tuple[Any, str]]:
    """Those of one type on the avatar's root, its armature and its bones: what has each, and its name."""
    armature = avatar.armature
    bones = (armature.data, *armature.pose.bones) if armature and armature.pose else ()
    for struct in (avatar.root, *bones):
        yield from ((struct, name) for name, value in struct.items() if type(value) is kind and name)  # type: ignore[union-attr]


def property_target(struct: Any, name: str) -> Target:
    base = "" if struct == struct.id_data else struct.path_from_id()
    return Target(struct.id_data, f'{base}["{bpy.utils.escape_identifier(name)}"]')


def _name(struct: Any, name: str) -> str:
    return name if struct == struct.id_data else f"{struct.name}: {name}"


class Sliders(Part):
    """Numbers from 0 to 1 that drive the face, as those of a Daz figure do."""

    kind = "Properties"

    @classmethod
    def find(cls, avatar: Avatar) -> Iterable[Part]:
        return [cls(avatar, avatar.root)]

    @property
    def label(self) -> str:
        return "(properties)"

    @property
    def owners(self) -> list[Owner]:
        return [self.holder, self.holder.data] if self.avatar.armature else [self.holder]

    def controls(self) -> list[str]:
        return list(self._sliders)

    def curves(self, weights: Weights) -> dict[Target, Curve]:
        return {self._target(name): Curve(values) for name, values in weights.items()}

    def played(self, scene: Scene, controls: Collection[str], frames: np.ndarray) -> Weights:
        return dict(zip(controls, sample(scene, self.targets(controls), frames), strict=True))

    def present(self) -> Mix:
        values = {name: self._target(name).value() for name in self._sliders if name in self.mapping.matched}
        return tuple((name, value) for name, value in values.items() if value)

    def _target(self, name: str) -> Target:
        return property_target(*self._sliders[name])

    @cached_property
    def _sliders(self) -> dict[str, tuple[Any, str]]:
        """A driven one is a step on the way, and no control."""
        found = custom_properties(self.avatar, float)
        return {_name(*each): each for each in found if not property_target(*each).is_driven()}


class WholeNumber(Numbered):
    """An integer or a menu, whose drivers show a mouth for each value."""

    kind = "Integer property"

    def __init__(self, avatar: Avatar, struct: Any, name: str) -> None:
        super().__init__(avatar, avatar.root)
        self._struct, self._property = struct, name

    @classmethod
    def find(cls, avatar: Avatar) -> Iterable[Part]:
        return [cls(avatar, *each) for each in custom_properties(avatar, int)]

    @property
    def label(self) -> str:
        return f"{_name(self._struct, self._property)} ="

    @property
    def is_named(self) -> bool:  # type: ignore[override]
        return bool(self._items)

    def controls(self) -> list[str]:
        return list(self._items) or super().controls()

    def numbers(self) -> list[int]:
        lowest, highest = self._settings.get("min", 0), self._settings.get("max", 0)
        if highest - lowest < _MOST_VALUES:
            return list(range(lowest, highest + 1))
        return list(range(max(lowest, 0), max(lowest, 0) + _USUAL_VALUES))

    def animated(self) -> list[Owner]:
        return [self._struct.id_data]

    @property
    def owners(self) -> list[Owner]:
        """Only its own drivers are followed. Rigify has a dozen such numbers, and hundreds of drivers."""
        behind = drivers.controls_behind(property_target(self._struct, self._property))
        return [*self.animated(), *(control.owner for control in behind)]

    def state(self, control: str) -> State:
        return self.state_of(self._items[control]) if self._items else super().state(control)

    def state_of(self, number: int) -> State:
        return {property_target(self._struct, self._property): number}

    def is_meant(self) -> bool:
        is_switch = len(self.numbers()) < 3  # such as a rig's "lip lock"
        if is_switch or not is_mouth(self.label):
            return False
        # A shader or a game may read it with no driver. But an exporter's number on a lip bone is no mouth.
        stands_alone = is_mouth(self._property) and not jaw_bone(self.avatar.bone_names())
        return stands_alone or drivers.is_read(property_target(self._struct, self._property))

    def stored_numbers(self) -> dict[str, int]:
        """They do not say which property they are for, so it must be the only one."""
        numbers = super().stored_numbers()
        return numbers if numbers and len(list(custom_properties(self.avatar, int))) == 1 else {}

    def suggestion(self) -> Mapping | None:
        return None if self._items and self.stored_numbers() else super().suggestion()

    @cached_property
    def _settings(self) -> dict[str, Any]:
        return self._struct.id_properties_ui(self._property).as_dict()

    @cached_property
    def _items(self) -> dict[str, int]:
        return {f"{self.label} {item[1]}": item[-1] for item in self._settings.get("items") or ()}
