"""From the performance of a face's layer to the weights of the controls that an avatar has for it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

import numpy as np

from ..directions import EMOTIONS
from ..motion import Layer, Performance
from .bindings import Weights
from .expressions import KNOWN, Expressions
from .names import plain

FULL_LOOK_DEGREES = 23.0  # how far a control such as eyeLookUp turns Ready Player Me's eyes
_ON_THE_LIDS = re.compile("eye|blink|笑い|じと目|びっくり", re.IGNORECASE)


@lru_cache(maxsize=128)
def known_sets(layer: Layer, controls: tuple[str, ...]) -> list[Expressions]:
    """Each known set for the layer that these controls have some of, in their own spelling, fullest first."""
    spellings = {plain(name): name for name in sorted(controls, key=len, reverse=True)}
    sets = [_spelled(expressions, spellings) for expressions in KNOWN.get(layer, ())]
    return sorted(filter(None, sets), key=len, reverse=True)


def controls_in(expressions: Expressions) -> list[str]:
    return list(dict.fromkeys(control for mix in expressions.values() for control in mix))


def face_weights(expressions: Expressions, played: Performance, parting: Collection[str] = ()) -> Weights:
    """`parting` are the controls that part the lips. They give way to closures, as the lids' do to blinks."""
    channels = _channels(played)
    weights = {control: np.zeros(len(played)) for control in controls_in(expressions)}
    for channel, mix in expressions.items():
        for control, weight in mix.items():
            weights[control] += weight * channels[channel]
    for control in weights if played.layer is Layer.MOOD else ():
        weights[control] = np.minimum(weights[control], 1)
        if control in parting:
            weights[control] *= 1 - played["closing"]
        if _ON_THE_LIDS.search(control):
            weights[control] *= 1 - played["lids"]
    return {control: np.clip(values, 0, 1).astype(np.float32) for control, values in weights.items()}


def arkit_face_curves(layers: dict[Layer, Performance]) -> Weights:
    """ARKit's keys for a face with no rig, and the head's turn in degrees."""
    curves: Weights = {}
    for layer, sets in KNOWN.items():
        names = {
            channel: {name: weight for entry, weight in mix.items() for name, *_ in _sides(entry)}
            for channel, mix in sets[0].items()
        }
        played = layers[layer]
        if layer is Layer.GAZE:  # the eyes hold a target straight ahead
            played = played.with_curves(gaze=played["gaze"] - layers[Layer.HEAD]["turn"][:, :2])
        curves |= face_weights(names, played)
    head = zip(("headPitch", "headYaw", "headRoll"), layers[Layer.HEAD]["turn"].T, strict=True)
    return dict(sorted(curves.items())) | dict(head)


def _channels(played: Performance) -> Weights:
    if played.layer is Layer.GAZE:
        up, left = played["gaze"].T / FULL_LOOK_DEGREES
        ways = {"up": up, "down": -up, "left": left, "right": -left}
        return {way: np.maximum(amount, 0) for way, amount in ways.items()}
    if played.layer is Layer.BLINKS:
        return played.curves
    emotions = dict(zip(EMOTIONS, played["emotions"].T, strict=True))
    if played.layer is Layer.BROWS:  # a frown does not lift
        emotions["raised"] = played["raised"] * np.clip(1 - emotions["angry"], 0.3, 1)
    return played.curves | emotions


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
