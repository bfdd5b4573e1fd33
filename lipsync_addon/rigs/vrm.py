"""The expression presets of VRM, by their names in version 1.0."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .bindings import Weights
from .detection import detect
from .face import FULL_LOOK_DEGREES
from .mapping import Mapping

BINDS = "lipsync_vrm"  # a mesh's custom property. JSON: for each preset, the weight of each shape key
RULES = "lipsync_vrm_rules"  # another. JSON: what `rules_of` gives

_FAINTEST_VOWEL = 0.2  # that a preset shows which is either on or off
_VOWELS = ("aa", "ih", "ou", "ee", "oh")
_WAYS = ("VerticalUp", "VerticalDown", "HorizontalInner", "HorizontalOuter")
_LOOKS = ("lookUp", "lookDown", "lookLeft", "lookRight")
PRESETS = (
    *_VOWELS,
    "blink",
    "blinkLeft",
    "blinkRight",
    "happy",
    "angry",
    "sad",
    "relaxed",
    "surprised",
    *_LOOKS,
)
_OF_VERSION_0 = {
    **{preset.lower(): preset for preset in PRESETS},
    **dict(zip("aiueo", _VOWELS, strict=True)),
    **{"blink_l": "blinkLeft", "blink_r": "blinkRight", "joy": "happy", "sorrow": "sad", "fun": "relaxed"},
}


def control(preset: str) -> str:
    """Apart from shape keys, which may have the same names."""
    return f"vrm.{preset}"


def preset_of(preset_name: str, name: str) -> str:
    """The preset of a group of version 0.x, or an empty string. Surprise had only a name then."""
    return _OF_VERSION_0.get(preset_name.lower()) or _OF_VERSION_0.get(name.lower(), "")


def snake_case(preset: str) -> str:
    return re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", preset)


def is_mood(name: str) -> bool:
    return name in map(control, ("happy", "angry", "sad", "relaxed", "surprised"))


def rules_of(extensions: dict[str, Any]) -> dict[str, Any]:
    """From a file's extensions: the controls that are either on or off, and how far its eyes turn."""
    if new := extensions.get("VRMC_vrm"):
        presets, look = new.get("expressions", {}).get("preset", {}), new.get("lookAt", {})
        ranges = [look.get(f"rangeMap{way}", {}).get("outputScale", 0) for way in _WAYS]
    else:
        old = extensions.get("VRM", {})
        groups, look = old.get("blendShapeMaster", {}).get("blendShapeGroups", ()), old.get("firstPerson", {})
        presets = {preset_of(each.get("presetName", ""), each.get("name", "")): each for each in groups}
        ranges = [look.get(f"lookAt{way}", {}).get("yRange", 0) for way in _WAYS]
    return {
        "binary": [control(name) for name, each in presets.items() if each.get("isBinary")],
        "look_ranges": [float(each) for each in ranges],
    }


def reach(ranges: Sequence[float]) -> tuple[float, float] | None:
    """From the degrees up, down, inwards and outwards. The eyes turn alike, so a pair's least counts."""
    if len(ranges) != len(_WAYS) or not all(0 < each <= 90 for each in ranges):
        return None
    # For eyes that look by expressions, a range is the largest weight.
    degrees = [each if each > 1 else each * FULL_LOOK_DEGREES for each in ranges]
    return min(degrees[:2]), min(degrees[2:])


def with_binary(weights: Weights, binary: Collection[str]) -> Weights:
    """Binary presets show from 0.5, which most vowels never reach. So the strongest is turned on."""
    vowels = [weights[name] for name in map(control, _VOWELS) if name in weights]
    strongest = np.maximum(np.max(vowels, axis=0), _FAINTEST_VOWEL) if vowels else 0.5
    least = {name: strongest if name in map(control, _VOWELS) else 0.5 for name in weights if name in binary}
    return weights | {name: (weights[name] >= each).astype(np.float32) for name, each in least.items()}


def mapping(controls: Collection[str]) -> Mapping | None:
    found = detect({"mouth": [name for name in map(control, _VOWELS) if name in controls]})
    return replace(found, rig="VRM") if found else None
