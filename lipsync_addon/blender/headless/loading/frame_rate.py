"""Giving a scene another frame rate, while its animation keeps its speed. Frame 1 stays where it is."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import bpy
import numpy as np

from ....notices import Notice, few
from ...animation import actions
from ...sequencer import strips

Retime = Callable[[Any], Any]  # from frames at the old rate to frames at the new one


def set_rate(fps: float) -> None:
    render, whole = bpy.context.scene.render, math.ceil(fps)
    is_ntsc = abs(whole / 1.001 - fps) < 0.005  # 29.97 stands for 30000/1001
    render.fps, render.fps_base = whole, 1.001 if is_ntsc and fps != whole else whole / fps


def change(fps: float) -> list[Notice]:
    """Returns a warning if something cannot follow."""
    scene = bpy.context.scene
    before = strips.frame_rate(scene)
    set_rate(fps)
    factor = strips.frame_rate(scene) / before
    if math.isclose(factor, 1):
        return []

    def retimed(frames: Any) -> Any:
        return 1 + (frames - 1) * factor

    # A pose has no speed, and our own keyframes follow their lines when those are baked again.
    animated = [each for each in bpy.data.actions if not (actions.is_made_by_us(each) or _is_pose(each))]
    for action in filter(actions.is_editable, animated):
        _retime_action(action, retimed)
    for animation in _animation_data():
        for track in animation.nla_tracks:
            _retime_nla(list(track.strips), retimed, is_slower=factor > 1)
    for marker in scene.timeline_markers:
        marker.frame = round(retimed(marker.frame))
    for strip in sorted(strips.sounds(scene), key=lambda each: (1 - factor) * strips.timing(each).origin):
        strips.move(strip, round(retimed(strips.timing(strip).origin) - strips.timing(strip).origin))
    scene.frame_start, scene.frame_end = round(retimed(scene.frame_start)), round(retimed(scene.frame_end))

    left = [each.name for each in animated if not actions.is_editable(each)]
    left += [each.name for each in bpy.data.actions if actions.is_made_by_us(each) and each.users]
    if not left:
        return []
    return [
        Notice(
            "not-retimed",
            "these actions are linked or hold other lines, and play at another speed with --fps: {names}",
            names=few(left),
        )
    ]


def _is_pose(action: Any) -> bool:
    return bool(action.pose_markers) or action.curve_frame_range[0] == action.curve_frame_range[1]


def _retime_action(action: Any, retimed: Retime) -> None:
    for fcurve in (each for slot in actions.fcurves_by_slot(action).values() for each in slot):
        points = np.empty((len(fcurve.keyframe_points), 2), np.float32)
        for part in ("co", "handle_left", "handle_right"):
            fcurve.keyframe_points.foreach_get(part, points.ravel())
            points[:, 0] = retimed(points[:, 0])
            fcurve.keyframe_points.foreach_set(part, points.ravel())
    if action.use_frame_range:
        action.frame_range = retimed(np.array(action.frame_range))
    action.update_tag()


def _retime_nla(found: list[Any], retimed: Retime, is_slower: bool) -> None:
    """Strips cannot pass each other, so the one that makes room goes first."""
    for strip in reversed(found) if is_slower else found:
        start, end = retimed(strip.frame_start), retimed(strip.frame_end)
        if strip.action and actions.is_editable(strip.action) and not actions.is_made_by_us(strip.action):
            first, last = retimed(strip.action_frame_start), retimed(strip.action_frame_end)
            strip.action_frame_end = max(last, strip.action_frame_end)
            strip.action_frame_start, strip.action_frame_end = first, last
        strip.frame_start_raw, strip.frame_end_raw = start, end
        strip.blend_in, strip.blend_out = (
            retimed(1 + each) - 1 for each in (strip.blend_in, strip.blend_out)
        )


def _animation_data() -> Iterator[Any]:
    for owner in bpy.data.user_map():
        if (animation := getattr(owner, "animation_data", None)) and not owner.library:
            yield animation
