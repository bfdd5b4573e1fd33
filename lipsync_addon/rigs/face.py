"""From the performance of a face's layer to the weights of the controls that an avatar has for it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

import numpy as np

from ..directions import EMOTIONS
from ..motion import Layer, Performance
from .bindings import Weights
from .captured import captured_weights
from .expressions import KNOWN, Expressions
from .names import plain, words

FULL_LOOK_DEGREES = 23.0  # how far a control such as eyeLookUp turns Ready Player Me's eyes
ARKIT_GRIN = 0.07  # measured on our mixes of Ready Player Me's ARKit shape keys
_ON_THE_LIDS = re.compile("eye|blink|笑い|じと目|びっくり", re.IGNORECASE)


@lru_cache(maxsize=128)
def known_sets(layer: Layer, controls: tuple[str, ...]) -> list[Expressions]:
    """Each known set for the layer that these controls have some of, in their own spelling, fullest first."""
    spellings = {plain(name): name for name in sorted(controls, key=len, reverse=True)}
    sets = [_spelled(expressions, spellings) for expressions in KNOWN.get(layer, ())]
    return sorted((each for each in sets if each.keys() - {"wink"}), key=len, reverse=True)


def controls_in(expressions: Expressions) -> list[str]:
    return list(dict.fromkeys(control for mix in expressions.values() for control in mix))


def face_weights(
    expressions: Expressions,
    played: Performance,
    parting: Collection[str] = (),
    grin: float = ARKIT_GRIN,
) -> Weights:
    """`parting` are the controls that part the lips. They give way to closures, as the lids' do to blinks.

    `grin` is the amount of the rig's frown that undoes what a full I lifts the corners of its mouth.
    """
    channels = _CHANNELS[played.layer](played, expressions)
    channels = channels | {"level": grin * played.curves.get("level", np.zeros(1))}
    weights = {control: np.zeros(len(played)) for control in controls_in(expressions)}
    for channel, mix in expressions.items():
        for control, weight in mix.items():
            weights[control] += weight * channels[channel]
    closing, shut, lopsided = (played.curves.get(name, 0.0) for name in ("closing", "shut", "lopsided"))
    for control, values in weights.items():
        values = np.minimum(values * (1 + lopsided * _side(control)), 1)
        if control in parting:
            values *= 1 - closing
        if _ON_THE_LIDS.search(control):
            values *= 1 - shut
        weights[control] = values
    weights = captured_weights(weights, played)
    return {control: np.clip(values, 0, 1).astype(np.float32) for control, values in weights.items()}


def arkit_face_curves(layers: dict[Layer, Performance]) -> Weights:
    """ARKit's blendshapes for a face with no rig, and the head's whole turn in degrees."""
    turn = layers[Layer.HEAD]["turn"] + layers[Layer.BODY]["neck"] + layers[Layer.BODY]["chest"]
    gaze = layers[Layer.GAZE]["gaze"] - turn[:, :2]  # the eyes hold a target straight ahead
    layers = layers | {Layer.GAZE: layers[Layer.GAZE].with_curves(gaze=gaze)}
    curves: Weights = {}
    for layer, sets in KNOWN.items():
        names = {
            channel: {name: weight for entry, weight in mix.items() for name, *_ in _sides(entry)}
            for channel, mix in sets[0].items()
        }
        curves |= face_weights(names, layers[layer])
    return dict(sorted(curves.items())) | dict(zip(("headPitch", "headYaw", "headRoll"), turn.T, strict=True))


def _of_blinks(played: Performance, expressions: Expressions) -> Weights:
    if "wink" in expressions:
        return played.curves | {"wink": played["wink"] * (1 - played["lids"])}  # or a lid would pass shut
    return {"lids": np.maximum(played["lids"], played["wink"])}  # a rig that cannot wink shuts both eyes


def _of_gaze(played: Performance, _expressions: Expressions) -> Weights:
    up, left = played["gaze"].T / FULL_LOOK_DEGREES
    ways = {"up": up, "down": -up, "left": left, "right": -left}
    return {way: np.maximum(amount, 0) for way, amount in ways.items()}


def _of_mood(played: Performance, _expressions: Expressions) -> Weights:
    channels = played.curves | dict(zip(EMOTIONS, played["emotions"].T, strict=True))
    # Smiles do not add up, or a happy laugh would split the face.
    laughter, smile = np.minimum(channels["laughter"], 1), channels.get("smile", 0 * channels["happy"])
    happy = channels["happy"] * (1 - 0.6 * np.minimum(smile, 1))
    return channels | {"happy": happy * (1 - laughter), "smile": smile * (1 - laughter)}


def _of_brows(played: Performance, expressions: Expressions) -> Weights:
    channels = _of_mood(played, expressions)
    scowl = channels["angry"] + channels["disgusted"] + channels["knit"]
    return channels | {"raised": played["raised"] * np.clip(1 - 1.5 * scowl, 0.25, 1)}  # a scowl hardly lifts


# For each layer, what makes the rows of its `Expressions` from its curves.
_CHANNELS = {Layer.BLINKS: _of_blinks, Layer.GAZE: _of_gaze, Layer.BROWS: _of_brows, Layer.MOOD: _of_mood}


def _side(control: str) -> int:
    """1 for the character's left, -1 for its right, and 0 for both."""
    last = words(control)[-1:]
    return 1 if last in (["left"], ["l"]) else -1 if last in (["right"], ["r"]) else 0


def _spelled(expressions: Expressions, spellings: dict[str, str]) -> Expressions:
    mixes = {
        channel: {
            control: weight
            for entry, weight in mix.items()
            for names in _sides(entry)
            if (control := _find(names, spellings))
        }
        for channel, mix in expressions.items()
    }
    return {channel: mix for channel, mix in mixes.items() if mix}


def _sides(entry: str) -> Iterator[list[str]]:
    """The spellings of each control that an entry of the table stands for."""
    for endings in (("Left", "_L"), ("Right", "_R")) if "*" in entry else (("",),):
        yield [name.replace("*", ending) for name in entry.split("|") for ending in endings]


def _find(names: list[str], spellings: dict[str, str]) -> str:
    """MMD's names are too short to allow a prefix."""
    for name in names:
        ending = plain(name)
        found = [p for p in spellings if p == ending or (name.isascii() and p.endswith(ending))]
        if found:
            return spellings[min(found, key=len)]
    return ""
