"""From a target's value on every frame to the few keyframes that are written."""

from __future__ import annotations

import numpy as np
from bpy.types import FCurve

from ... import motion
from ...motion import Span
from ..animation import keyframes
from ..spans import within
from ..targets.target import Curve, Target
from . import rest_values
from .hand_edits import edits, gaps
from .hand_edits.edits import ANIMATOR, History
from .hand_edits.gaps import Gap
from .rewrite import CurveRange, Rewrite


def around(
    target: Target,
    old: History,
    staying: History,
    rest: float,
    left_open: list[Gap],
    rewrite: Rewrite,
    edits_arrive: bool = False,
) -> History:
    """The target's new keyframes. The rows of `old` that stay go on playing as they did."""
    fcurve, kept = target.fcurve(), edits.present(staying)
    # Keyframes that only lie at rest are left out, unless something else would move the target there.
    needs_holding = not edits.untouched(kept).all() if len(old) else abs(target.value() - rest) > 1e-6
    noted = rest_values.of_target(target)
    needs_holding |= target in rewrite.held or (noted is not None and abs(noted - rest) > 1e-6)
    is_animated = ((kept["author"] == ANIMATOR) & ~within(keyframes.frames(kept), rewrite.occupied)).any()
    new = [old[:0]]
    for each in (each for each in rewrite.ranges if target in each.curves):
        values = each.curves[target].values.astype(np.float32)
        if fcurve and len(kept):
            _meet_at_the_ends(values, fcurve, each, rewrite.occupied, bool(is_animated))
        else:
            values[np.array([0, -1])[list(each.cut)]] = rest
        if needs_holding or edits_arrive or (values != rest).any() or (len(kept) and any(each.cut)):
            new.append(_thinned(each, each.curves[target]._replace(values=values), gaps.edges(left_open)))
    return gaps.outside(edits.joined(new), left_open)


def _meet_at_the_ends(
    values: np.ndarray, fcurve: FCurve, curves: CurveRange, occupied: list[Span], is_animated: bool
) -> None:
    """Start and end on the value of a neighbouring line, or of the animator's own curve."""
    for end, is_cut in zip((0, -1), curves.cut, strict=True):
        if is_cut:
            values[end] = fcurve.evaluate(curves.frames[end])
        elif is_animated:
            values[end] = _value_without_speech(fcurve, curves.frames[end], occupied)


def _value_without_speech(fcurve: FCurve, frame: int, speech: list[Span]) -> float:
    for span in speech:
        if span[0] < frame < span[1]:
            return float(np.interp(frame, span, [fcurve.evaluate(end) for end in span]))
    return fcurve.evaluate(frame)


def _thinned(curves: CurveRange, curve: Curve, required_frames: list[float]) -> History:
    """The first and the last frame always get a keyframe."""
    is_held = curve.held or bool(curves.stepped.all())
    anchors = np.flatnonzero(np.isin(curves.frames, curves.anchors)).tolist() if curves.anchors else ()
    shown = (curve.values - curve.rest) * curve.precision
    rows = motion.thin(shown, curves.exact | curve.held, is_held, anchors)
    required = np.flatnonzero(np.isin(curves.frames, required_frames)) if required_frames else ()
    rows = np.union1d(rows, [*required, len(curve.values) - 1])
    held = np.append(np.full(len(rows) - 1, is_held), curve.held or curves.stepped[-1])
    return edits.as_written(
        keyframes.generated(curves.frames[rows], curve.values[rows], held), curves.authors[rows]
    )
