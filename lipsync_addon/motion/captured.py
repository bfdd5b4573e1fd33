"""A capture in the place of the face's own acting, for as long as it plays."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ..capture import ARKIT, UPPER_FACE, Capture
from .performance import Layer, Performance
from .performing import Placement

Layers = dict[Layer, Performance]

_RAISED_BROW = 0.45  # the weight of ARKit's brow keys that counts as fully raised
_SMILE = 0.6  # and of mouthSmile or mouthFrown, as a full smile or frown


def with_captures(
    layers: Layers, lines: Iterable[tuple[Capture | None, Placement]], fps: float, aim: np.ndarray | None
) -> Layers:
    """Layers that a capture touches also get the curves `arkit`, its weights, and `captured`, their shares.

    A rig with ARKit's shape keys plays those. Any other plays the usual curves, which follow the capture too.
    """
    frames = layers[Layer.HEAD].frames
    for capture, placement in lines:
        if capture:
            seconds = placement.seconds(frames, fps)
            outside_s = np.maximum(placement.first - frames, frames - placement.last) / fps
            presence = capture.presence(seconds, outside_s)
            layers = _with_turns(layers, capture, seconds, presence, aim)
            layers = _with_expression(layers, capture, seconds, presence)
    return layers


def _with_turns(
    layers: Layers, capture: Capture, seconds: np.ndarray, presence: np.ndarray, aim: np.ndarray | None
) -> Layers:
    """The app often records no head. Ours then goes on moving."""
    head, body = layers[Layer.HEAD], layers[Layer.BODY]
    if capture.head.any():
        turn = capture.at(seconds, capture.head) - body["neck"] - body["chest"]
        head = _faded(head, {"turn": turn}, presence)
    facing = (head["turn"] + body["neck"] + body["chest"])[:, :2]
    off_target = capture.at(seconds, capture.gaze) + facing - (0 if aim is None else aim)
    return layers | {Layer.HEAD: head, Layer.GAZE: _faded(layers[Layer.GAZE], {"gaze": off_target}, presence)}


def _with_expression(layers: Layers, capture: Capture, seconds: np.ndarray, presence: np.ndarray) -> Layers:
    weights = capture.at(seconds, capture.weights)

    def mean(*beginnings: str) -> np.ndarray:
        return weights[:, [name.startswith(beginnings) for name in ARKIT]].mean(axis=1)

    lids, nothing = mean("eyeBlink"), np.zeros(1)
    usual = {
        Layer.BLINKS: {"lids": lids, "wink": nothing},
        Layer.BROWS: {
            "raised": mean("browInnerUp", "browOuterUp") / _RAISED_BROW,
            "knit": mean("browDown"),
            **dict.fromkeys(("emotions", "laughter"), nothing),
        },
        Layer.MOOD: {"shut": lids, "wide": mean("eyeWide")},
    }
    if capture.with_mouth:
        usual[Layer.MOOD] |= {"smile": mean("mouthSmile") / _SMILE, "frown": mean("mouthFrown") / _SMILE}
        usual[Layer.MOOD] |= dict.fromkeys(("emotions", "laughter", "parted", "pressed", "level"), nothing)
    shares = np.outer(presence, [capture.with_mouth or name in UPPER_FACE for name in ARKIT])
    changed = {}
    for layer, curves in usual.items():
        played = _faded(layers[layer], curves, presence)
        earlier_shares, earlier = (played.curves.get(name, 0 * shares) for name in ("captured", "arkit"))
        changed[layer] = played.with_curves(
            captured=np.maximum(shares, earlier_shares),
            arkit=np.where(shares > earlier_shares, weights, earlier),
        )
    return layers | changed


def _faded(played: Performance, curves: dict[str, np.ndarray], presence: np.ndarray) -> Performance:
    ours = {name: played[name].T for name in curves.keys() & played.curves.keys()}
    return played.with_curves(**{name: (v + (curves[name].T - v) * presence).T for name, v in ours.items()})
