"""Mouths that are objects, of which one is visible."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack

import bpy
from bpy.types import Object

from ....rigs.mapping import Mix
from ...animation.actions import Owner
from ...avatars import Avatar
from ...drawn import original_name
from ..target import Part
from .selector import MOUTH, Drawing, Selector
from .switch import OneVisible


class Cutouts(OneVisible):
    """The objects that have one parent, or that lie loose beside the avatar's root."""

    kind = "Cut-outs"

    def __init__(self, avatar: Avatar, holder: Object, objects: Iterable[Object]) -> None:
        super().__init__(avatar, holder)
        self._objects = {each.name: each for each in objects}

    @classmethod
    def find(cls, avatar: Avatar) -> Iterable[Part]:
        families: dict[Object | None, list[Object]] = {}
        for member in avatar.members:
            if member != avatar.root or avatar.siblings:
                families.setdefault(member.parent, []).append(member)
        return [cls(avatar, parent or avatar.root, each) for parent, each in families.items() if each[1:]]

    @property
    def label(self) -> str:
        return f"{self.holder.name} /" if self.holder.name not in self._objects else "/"

    @property
    def selector(self) -> Selector:
        return Selector(self.holder, MOUTH)

    def controls(self) -> list[str]:
        return list(self._by_control())

    def drawing(self, control: str) -> Drawing:
        """Hiding an object does not hide its teeth and tongue."""
        return self.avatar.with_descendants(self._objects.get(control) or self._by_control()[control])

    def animated(self) -> list[Owner]:
        pieces = (each for top in self._objects.values() for each in self.avatar.with_descendants(top))
        holders = [self.holder] if self.selector.exists else []
        return [*holders, *(each for each in pieces if each.animation_data)]

    def present(self) -> Mix:
        """The active one."""
        active = bpy.context.view_layer.objects.active  # type: ignore[union-attr]
        return tuple((control, 1.0) for control, each in self._by_control().items() if each == active)

    def prepare(self, undo: ExitStack) -> None:
        super().prepare(undo)
        reveal((each for name in self.members for each in self.drawing(name)), undo)

    def _by_control(self) -> dict[str, Object]:
        """A duplicate brings along a mapping that names Smile, where it has Smile.001."""
        mapped = self.mapping.matched
        absent = {original_name(name): name for name in mapped if name not in self._objects}
        return {
            name if name in mapped else absent.pop(original_name(name), name): each
            for name, each in self._objects.items()
        }


def reveal(objects: Iterable[Object], undo: ExitStack) -> None:
    """The eye in the Outliner cannot be keyed, and would keep a drawing hidden."""
    in_view = bpy.context.view_layer.objects  # type: ignore[union-attr]
    for each in objects:
        if each.name in in_view and each.hide_get():
            undo.callback(each.hide_set, True)
            each.hide_set(False)
