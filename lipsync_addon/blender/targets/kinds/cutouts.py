"""Mouths that are objects, of which one is visible."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property

import bpy
from bpy.types import Object

from ....rigs.mapping import Mix
from ...animation.actions import Owner
from ...avatars import Avatar
from ..target import Part, Target
from .switch import State, Switch

_PATHS = ("hide_viewport", "hide_render")


class Cutouts(Switch):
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

    def controls(self) -> list[str]:
        return list(self._objects)

    def animated(self) -> list[Owner]:
        return [
            each for top in self._objects.values() for each in self._with_children(top) if _is_animated(each)
        ]

    def state(self, control: str) -> State:
        return {
            Target(each, path): float(name != control)
            for name, objects in self._drawings.items()
            for each in objects
            for path in _PATHS
        }

    def present(self) -> Mix:
        """The active one."""
        active = bpy.context.view_layer.objects.active  # type: ignore[union-attr]
        return ((active.name, 1.0),) if active and active.name in self._objects else ()

    def prepare(self, undo: ExitStack) -> None:
        """The eye in the Outliner cannot be keyed, and would keep a drawing hidden."""
        in_view = bpy.context.view_layer.objects  # type: ignore[union-attr]
        for each in (each for objects in self._drawings.values() for each in objects):
            if each.name in in_view and each.hide_get():
                undo.callback(each.hide_set, True)
                each.hide_set(False)

    @cached_property
    def _drawings(self) -> dict[str, list[Object]]:
        return {name: self._with_children(self._objects[name]) for name in self.members}

    def _with_children(self, top: Object) -> list[Object]:
        """Hiding an object does not hide its teeth and tongue."""
        return [
            top,
            *(each for child in self.avatar.children.get(top, ()) for each in self._with_children(child)),
        ]


def _is_animated(part: Object) -> bool:
    return part.animation_data is not None
