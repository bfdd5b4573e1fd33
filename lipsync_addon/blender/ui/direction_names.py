"""What the panel and the band call each direction and beat."""

from __future__ import annotations

from bpy.app.translations import pgettext_iface

from ...directions import LOOKS, Direction
from ...motion.face import Beat
from .translations import CONTEXT


def of_action(action: str, target: str = "") -> str:
    """In Blender's language."""
    if action == "own":
        return target
    whom = pgettext_iface(target.title(), CONTEXT) if target in LOOKS else target
    return f"{pgettext_iface(action.title(), CONTEXT)} {whom}".strip()


def of_direction(direction: Direction) -> str:
    name = of_action(direction.action, direction.target)
    return f"{direction.actor}: {name}" if direction.actor else name


def of_beat(beat: Beat) -> str:
    return of_action(beat.kind, beat.target)
