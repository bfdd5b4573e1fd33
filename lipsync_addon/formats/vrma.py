"""VRM Animation 1.0: a GLB with no mesh that plays on any VRM. Written only."""

from __future__ import annotations

from pathlib import PurePath

import numpy as np

from ..files import valid_name
from ..motion import Layer, Performance
from ..rigs.face import face_weights, known_sets
from ..track import Track
from . import acted
from .clips import glb, quaternions
from .options import FileOptions

_FPS = 30  # as the specification advises
_VOWELS = ("aa", "ih", "ou", "ee", "oh")  # in the order of `track.VOWELS`
_PRESETS = ("blink", "blinkLeft", "blinkRight", "happy", "angry", "sad", "relaxed", "surprised")
_FAINTEST = 0.02  # on some models, an expression stops the vowels or the blinks at any weight above 0

# The bones that the specification requires, and those that we turn: each one's parent, and its place in
# metres from there in the T-pose. X is left, Y up and Z forward.
_SKELETON: dict[str, tuple[str, tuple[float, float, float]]] = {
    "hips": ("", (0, 0.9, 0)),
    "spine": ("hips", (0, 0.1, 0)),
    "chest": ("spine", (0, 0.15, 0)),
    "neck": ("chest", (0, 0.25, 0)),
    "head": ("neck", (0, 0.1, 0)),
}
for _side, _x in (("left", 1), ("right", -1)):
    _SKELETON |= {
        f"{_side}UpperArm": ("chest", (0.15 * _x, 0.2, 0)),
        f"{_side}LowerArm": (f"{_side}UpperArm", (0.25 * _x, 0, 0)),
        f"{_side}Hand": (f"{_side}LowerArm", (0.25 * _x, 0, 0)),
        f"{_side}UpperLeg": ("hips", (0.1 * _x, -0.05, 0)),
        f"{_side}LowerLeg": (f"{_side}UpperLeg", (0, -0.4, 0)),
        f"{_side}Foot": (f"{_side}LowerLeg", (0, -0.4, 0)),
    }


def encode(track: Track, options: FileOptions) -> list[bytes]:
    mouth = acted.mouth(track, options, _FPS)
    layers = acted.face(track, options, _FPS, len(mouth))
    weights = dict(zip(_VOWELS, mouth["vowels"].T, strict=True)) | _expressions(layers)
    turns = _turns(layers)

    bones = list(_SKELETON) if layers else []
    names = [*bones, *weights, *(["lookAt"] if layers else [])]
    node = {name: {"node": index} for index, name in enumerate(names)}
    extension = {"specVersion": "1.0", "expressions": {"preset": {name: node[name] for name in weights}}}
    if layers:
        extension |= {
            "humanoid": {"humanBones": {name: node[name] for name in bones}},
            "lookAt": node["lookAt"],
        }
    roots = [index for index, name in enumerate(names) if name == "hips" or name not in bones]
    writer = glb.Writer(
        {
            "extensionsUsed": ["VRMC_vrm_animation"],
            "extensions": {"VRMC_vrm_animation": extension},
            "scene": 0,
            "scenes": [{"nodes": roots}],
            "nodes": [_node(name, names) for name in names],
        }
    )
    # An expression's weight is its node's place along X.
    tracks = [
        (names.index(name), "translation", np.outer(values, (1, 0, 0))) for name, values in weights.items()
    ]
    tracks += [(names.index(name), "rotation", values) for name, values in turns.items()]
    name = options.clip_name or valid_name(PurePath(track.sound_file).stem) or "line"
    writer.add_animation(name, mouth.frames / _FPS, tracks, glb.words_extras(track.words))
    return writer.encode()


def _node(name: str, names: list[str]) -> glb.Json:
    if name not in _SKELETON:
        return {"name": name}
    children = [names.index(child) for child, (parent, _) in _SKELETON.items() if parent == name]
    return {"name": name, "translation": _SKELETON[name][1]} | ({"children": children} if children else {})


def _expressions(layers: dict[Layer, Performance]) -> dict[str, np.ndarray]:
    weights: dict[str, np.ndarray] = {}
    for layer in (layer for layer in (Layer.BLINKS, Layer.MOOD) if layer in layers):
        weights |= face_weights(known_sets(layer, _PRESETS)[0], layers[layer])
    return {name: np.where(values < _FAINTEST, 0, values) for name, values in weights.items() if values.any()}


def _turns(layers: dict[Layer, Performance]) -> dict[str, np.ndarray]:
    """The gaze may not be keyed on eye bones: each model turns its own, within its own range."""
    if not layers:
        return {}
    degrees = {
        "head": layers[Layer.HEAD]["turn"],
        **{bone: layers[Layer.BODY][bone] for bone in ("neck", "chest")},
    }
    turns = {bone: quaternions.of_vectors(np.radians(each) * (-1, 1, 1)) for bone, each in degrees.items()}
    up, left = np.radians(acted.eyes_in_head(layers)).T
    return turns | {"lookAt": quaternions.of_euler(np.column_stack([-up, left, np.zeros(len(up))]))}
