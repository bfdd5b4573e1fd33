"""Whether the animator gives a target its value during a line. It reads only that line's keyframes."""

from __future__ import annotations

from bisect import bisect_left, bisect_right

from bpy.types import Keyframe

from ...motion import Span
from ..targets.target import Target

_STILL = 1e-4


def is_in_use(target: Target, span: Span) -> bool:
    """Whether anything but our own keyframes takes it from its rest on these frames."""
    if getattr(target.struct(), "mute", False):
        return False
    if target.is_driven() or target.nla_fcurves():
        return True
    rest = target.unposed_value()
    if not (fcurve := target.fcurve()) or not fcurve.keyframe_points:
        return abs(target.value() - rest) > _STILL
    before, inside, after = _keyframes_at(target, span)
    reaching = inside if any(map(_is_ours, inside)) else [*before, *inside, *after]
    return any(abs(each.co.y - rest) > _STILL for each in reaching if not _is_ours(each))


def has_their_keyframes(target: Target, span: Span) -> bool:
    """Like `is_in_use`, but their keyframes own only the frames from their first to their last."""
    fcurve = target.fcurve()
    if not is_in_use(target, span):
        return False
    if target.is_driven() or target.nla_fcurves() or not fcurve or not fcurve.keyframe_points:
        return True
    before, inside, after = _keyframes_at(target, span)
    return bool(inside or (before and after and not any(map(_is_ours, before + after))))


def _keyframes_at(target: Target, span: Span) -> tuple[list, list, list]:
    """The last one before the span, those within it, and the first one after it."""
    points = target.fcurve().keyframe_points  # type: ignore[union-attr]
    first = bisect_left(points, span[0], key=lambda point: point.co.x)
    end = bisect_right(points, span[1], key=lambda point: point.co.x)
    before, inside, after = range(max(first - 1, 0), first), range(first, end), range(end, len(points))[:1]
    return [points[i] for i in before], [points[i] for i in inside], [points[i] for i in after]


def _is_ours(keyframe: Keyframe) -> bool:
    """We write every keyframe with this type, and Blender gives it to none that an animator inserts."""
    return keyframe.type == "GENERATED"
