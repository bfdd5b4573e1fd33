"""Painting the band over an editor."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import blf
import bpy
import numpy as np
from bpy.types import Context, Region

from ....errors import LipSyncError
from ...sequencer import stretching
from ...storage import lines
from .. import redrawing
from .contents import Item
from .layout import Band, Label, Picture, View

# What Blender itself draws at the edges of these editors, in pixels at an interface scale of 1.
_SCROLL_BAR, _MARKERS, _FRAME_NUMBERS, _SUMMARY_KEYFRAMES = 12, 42, 23, 18
_FONT, _FONT_SIZE, _INDENT = 0, 11, 1
_FEWEST_LETTERS = 3  # of a label that is cut short. The "e" of "ee" would name another sound
_TEXT, _DIM_TEXT = (0.95, 0.95, 0.95, 1), (0.62, 0.62, 0.64, 1)
# A rectangle is two triangles. These are the columns of left, bottom, right and top that give their corners.
_CORNERS = [(0, 1), (2, 1), (2, 3), (0, 1), (2, 3), (0, 3)]

dragged: list[Item] = []  # where the item would land, during a drag


def band_of(context: Context) -> Band | None:
    """None in an editor that has no band, or while no avatar is selected."""
    scene, region = context.scene, context.region
    if not (has_band(context) and scene.lipsync_fields.show_band):  # type: ignore[attr-defined]
        return None
    try:
        avatar = redrawing.avatar(context)
        lines.require_known_version(scene, avatar)
    except LipSyncError:
        return None
    edges: list[Any] = [region.view2d.region_to_view(x, 0) for x in (0, region.width)]
    first, last = (frame * stretching.factor(scene) for frame, _ in edges)
    scale = context.preferences.system.ui_scale
    view = View(first, last, region.width, *_free_part(context, region), scale, hangs=_is_graph(context))
    return Band(scene, avatar, view)


def _is_graph(context: Context) -> bool:
    """Most keyframes of a face are near 0, so there the band keeps to the top."""
    return context.area.type == "GRAPH_EDITOR"


def free_height(context: Context) -> float:
    """At an interface scale of 1. In the Timeline of a new file it is less than nothing."""
    bottom, top = _free_part(context, next(each for each in context.area.regions if each.type == "WINDOW"))
    return (top - bottom) / context.preferences.system.ui_scale


def _free_part(context: Context, region: Region) -> tuple[float, float]:
    """Its bottom and its top."""
    has_markers = context.space_data.show_markers and len(context.scene.timeline_markers)  # type: ignore[attr-defined]
    scale = context.preferences.system.ui_scale
    below = _MARKERS if has_markers else _SCROLL_BAR
    above = _FRAME_NUMBERS + (0 if _is_graph(context) else _SUMMARY_KEYFRAMES)
    return below * scale, region.height - above * scale


def has_band(context: Context) -> bool:
    is_right_editor = context.area and context.area.ui_type in redrawing.BAND_EDITORS
    return bool(is_right_editor and len(lines.store(context.scene).lines))


def draw() -> None:
    if not (band := band_of(bpy.context)):
        return
    picture = band.picture(dragged[0] if dragged else None)
    if picture.rectangles:
        _paint(picture)
        _write(picture.labels, band.view.scale)
    if not picture.is_complete:  # Blender ignores a request for a redraw that is made during one
        bpy.app.timers.register(redrawing.redraw_bands)


def _paint(picture: Picture) -> None:
    import gpu  # Blender as a Python module may have no graphics at all
    from gpu_extras.batch import batch_for_shader

    shader = gpu.shader.from_builtin("FLAT_COLOR")
    corners: Any = np.ascontiguousarray(np.concatenate(picture.rectangles)[:, _CORNERS].reshape(-1, 2))
    colours: Any = np.repeat(np.concatenate(picture.colours), len(_CORNERS), axis=0)
    gpu.state.blend_set("ALPHA")
    batch_for_shader(shader, "TRIS", {"pos": corners, "color": colours}).draw(shader)
    gpu.state.blend_set("NONE")


def _write(labels: list[Label], scale: float) -> None:
    size, indent = _FONT_SIZE * scale, _INDENT * scale
    blf.size(_FONT, size)
    for x, middle, room, text, is_dim in labels:
        if fitting := _shortened(text, int(room - indent), size):
            blf.color(_FONT, *(_DIM_TEXT if is_dim else _TEXT))
            blf.position(_FONT, round(x + indent), round(middle - size / 3), 0)
            blf.draw(_FONT, fitting)


@lru_cache(maxsize=4096)
def _shortened(text: str, room: int, size: float) -> str:
    """As much of the text as fits, in the font as it is set. `size` only keeps the answers apart."""
    for count in range(len(text), min(len(text), _FEWEST_LETTERS) - 1, -1):
        if blf.dimensions(_FONT, text[:count])[0] <= room:
            return text[:count]
    return ""
