"""Keeping the head's motion out of body clips in File > Export > glTF.

The exporter plays each of an armature's actions in turn, and our constraints would add to all of them.
"""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import bpy
from bpy.types import Action, Object

from .animation import actions
from .targets.bones import additive_rotation
from .transaction import assign

_ADDON = __name__.rpartition(".blender.")[0]


def register(undo: ExitStack) -> None:
    """The exporter takes hooks only from the add-ons in the preferences, where a script does not put us."""
    preferences: Any = bpy.context.preferences
    if bpy.app.background and _ADDON not in preferences.addons:  # a window would save the preferences
        preferences.addons.new().module = _ADDON
        undo.callback(_leave_preferences)


def _leave_preferences() -> None:
    preferences: Any = bpy.context.preferences
    if addon := preferences.addons.get(_ADDON):
        preferences.addons.remove(addon)


class BodyClipsAlone:
    """The exporter calls these methods by name, with arguments that differ between its versions."""

    def __init__(self) -> None:
        self._restore = ExitStack()

    def post_animation_switch_hook(self, *arguments: object) -> None:
        self._restore.close()
        armature = next(each for each in arguments if isinstance(each, Object))
        action = next(each for each in arguments if isinstance(each, Action))
        if not actions.is_exported_with(action, additive_rotation.empties_of(armature)):
            for constraint in additive_rotation.constraints_of(armature):
                assign(constraint, "enabled", False, self._restore)

    def animation_switch_loop_hook(self, *_: object) -> None:
        self._restore.close()
