"""Words as text strips in the Sequencer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import Scene

from ..sequencer import strips
from ..sequencer.strips import Strip
from ..storage import lines
from . import labels
from .labels import Label, Tagged

_TAG = "lipsync_words"  # a custom property
_CHANNELS = 128
_MARGIN, _LETTER_HEIGHT = 0.06, 0.05  # of the picture's height
_NARROW_HEIGHT = 0.036  # of its width: with larger letters, a whole line does not fit a square picture
_ROW_HEIGHT = 2.6 * _LETTER_HEIGHT  # where two speak at once, one subtitle stands above the other


def ours(scene: Scene) -> list[Tagged]:
    """Those that have been put into a meta strip are the animator's."""
    texts = (strip for strip in _top_level(scene) if strip.type == "TEXT")
    found = (labels.tagged(strip, strip.get(_TAG, ""), strip.text) for strip in texts)
    return list(filter(None, found))


def replace(scene: Scene, old: Sequence[Tagged], new: Sequence[Label]) -> None:
    """New subtitles take the channel and the look of the first one that is there."""
    present = [each.item for each in ours(scene)]
    model = min(present, key=lambda strip: (strip.channel, strips.frames_of(strip).start), default=None)
    look = _look_of(model) if model else _first_look(scene)
    lowest = model.channel if model else max((strip.channel for strip in _top_level(scene)), default=0) + 1
    had_pictures = _has_pictures(scene)
    for each in old:
        strips.top_level(scene).remove(each.item)

    taken = _taken_frames(scene)
    upwards = [*range(lowest, _CHANNELS + 1), *range(1, lowest)]
    for label in sorted(new):
        frames = range(label.first, label.stop)
        if channel := next((channel for channel in upwards if taken[channel].isdisjoint(frames)), None):
            row = len([below for below in range(lowest, channel) if not taken[below].isdisjoint(frames)])
            taken[channel].update(frames)
            _add(scene, label, channel, look).location[1] += row * _ROW_HEIGHT
    _keep_the_render(scene, had_pictures)


def has_other_pictures(scene: Scene) -> bool:
    return any(strip.type not in ("SOUND", "TEXT") for strip in _top_level(scene))


def _add(scene: Scene, label: Label, channel: int, look: dict[str, Any]) -> Strip:
    if not scene.sequence_editor:
        scene.sequence_editor_create()
    extent = {"length": label.stop - label.first} if bpy.app.version >= (5, 0) else {"frame_end": label.stop}
    strip = strips.top_level(scene).new_effect(
        f"Subtitle {label.first}", "TEXT", channel, label.first, **extent
    )
    for name, value in look.items():
        if hasattr(strip, name):
            setattr(strip, name, value)
    strip.text, strip.select, strip.blend_type = label.text, False, "ALPHA_OVER"
    strip[_TAG] = labels.tag(label, strip.text)
    return strip


def _first_look(scene: Scene) -> dict[str, Any]:
    return {
        "font_size": min(
            scene.render.resolution_y * _LETTER_HEIGHT, scene.render.resolution_x * _NARROW_HEIGHT
        ),
        "location": (0.5, _MARGIN),
        "anchor_y": "BOTTOM",
        "align_y": "BOTTOM",  # its name before Blender 4.4
        "use_shadow": True,
        "use_box": True,  # a dark band keeps white letters readable on any picture
        "box_color": (0.0, 0.0, 0.0, 0.6),
        "wrap_width": 0.94,
        "alignment_x": "CENTER",
    }


def _look_of(strip: Strip) -> dict[str, Any]:
    """The settings that only text strips have."""
    general = strip.bl_rna.base.properties
    own = [each for each in strip.bl_rna.properties if not (each.is_readonly or each.identifier in general)]
    values = {each.identifier: getattr(strip, each.identifier) for each in own}
    return {name: value[:] if hasattr(value, "__len__") else value for name, value in values.items()}


def _taken_frames(scene: Scene) -> dict[int, set[int]]:
    taken: dict[int, set[int]] = defaultdict(set)
    for strip in _top_level(scene):
        taken[strip.channel].update(strips.frames_of(strip))
    return taken


def _keep_the_render(scene: Scene, had_pictures: bool) -> None:
    """As soon as the Sequencer has any strip but sound, Blender renders that in place of the 3D scene."""
    store, has_pictures = lines.store(scene), _has_pictures(scene)
    if has_pictures and not had_pictures and scene.render.use_sequencer:
        scene.render.use_sequencer, store.has_paused_sequencer = False, True
    elif not has_pictures and store.has_paused_sequencer:
        scene.render.use_sequencer, store.has_paused_sequencer = True, False


def _has_pictures(scene: Scene) -> bool:
    return any(strip.type != "SOUND" for strip in _top_level(scene))


def _top_level(scene: Scene) -> list[Strip]:
    return list(strips.top_level(scene)) if scene.sequence_editor else []
