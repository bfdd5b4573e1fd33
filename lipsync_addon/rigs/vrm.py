"""The expression presets of VRM, by their names in version 1.0."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace

from .detection import detect
from .mapping import Mapping

BINDS = "lipsync_vrm"  # a mesh's custom property. JSON: for each preset, the weight of each shape key

_VOWELS = ("aa", "ih", "ou", "ee", "oh")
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


def mapping(controls: Collection[str]) -> Mapping | None:
    found = detect({"mouth": [name for name in map(control, _VOWELS) if name in controls]})
    return replace(found, rig="VRM") if found else None
