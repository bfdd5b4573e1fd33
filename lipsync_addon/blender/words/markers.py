"""Words as timeline markers."""

from __future__ import annotations

from collections.abc import Sequence

from bpy.types import Scene

from . import labels
from .labels import Label, Tagged

TAG = "lipsync_words"  # a registered property, since Blender 5 gives markers no custom ones

_NAME_BYTES = 63
_MORE = "…"


def ours(scene: Scene) -> list[Tagged]:
    """One that has been bound to a camera is the animator's."""
    free = (marker for marker in scene.timeline_markers if not marker.camera)
    found = (labels.tagged(marker, getattr(marker, TAG), marker.name) for marker in free)
    return list(filter(None, found))


def replace(scene: Scene, old: Sequence[Tagged], new: Sequence[Label]) -> None:
    for each in old:
        scene.timeline_markers.remove(each.item)
    for label in new:
        marker = scene.timeline_markers.new(_name(label.text), frame=label.first)
        marker.select = False
        setattr(marker, TAG, labels.tag(label, marker.name))


def _name(text: str) -> str:
    name = text.replace("\n", " ").encode()
    if len(name) <= _NAME_BYTES:
        return name.decode()
    return name[: _NAME_BYTES - len(_MORE.encode())].decode(errors="ignore") + _MORE
