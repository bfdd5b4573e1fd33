"""How an avatar's face acts, as properties."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Object

from ...motion import FACE_LAYERS, Layer
from ...motion.face import MOODS, Acting
from ...motion.face.acting import MOST
from ..avatars import Avatar
from . import mouth_properties
from .mouth_properties import FIXED

_LIVE: Any = {"update": mouth_properties.announcing("face"), **FIXED}
_LOOK_AT = [
    ("speaker", "Speaker", "Whoever else is speaking. With nobody there, a camera that is in front"),
    ("camera", "Camera", "The scene's camera"),
    ("object", "Object", "An object, or another avatar's eyes"),
    ("ahead", "Ahead", "Wherever the body points the head"),
]


def amount_name(layer: Layer) -> str:
    return "mood_strength" if layer is Layer.MOOD else f"{layer}_amount"


def switch_name(layer: Layer) -> str:
    return f"use_{layer}"


def _switch(name: str, description: str) -> Any:
    return BoolProperty(name=name, description=description, default=True, **_LIVE)


def _amount(description: str) -> Any:
    return FloatProperty(name="Amount", description=description, default=1, min=0, max=MOST, **_LIVE)


class AvatarActing:
    face: BoolProperty(
        name="Act with the Whole Face",
        description="Also key blinks, gaze, brows, head and mood, in lines and between them",
        **FIXED,
    )
    seed: IntProperty(name="Take", description="Another number gives another take of the face", **_LIVE)
    use_blinks: _switch("Blinks", "Blink")
    use_gaze: _switch("Gaze", "Hold a target with the eyes, with darts and looks away")
    use_brows: _switch("Brows", "Raise the brows on some accents, and show the mood in them")
    use_head: _switch("Head", "Nod with the voice, drift, and turn to the target")
    use_mood: _switch("Mood", "Show a mood, and smile in a laugh")
    blinks_amount: _amount("How often the eyes blink")
    gaze_amount: _amount("How far the eyes dart and look away")
    brows_amount: _amount("How far the brows rise")
    head_amount: _amount("How far the head moves")
    look_at: EnumProperty(name="Look At", description="What the eyes hold", items=_LOOK_AT, **_LIVE)
    look_object: PointerProperty(name="Object", description="What to look at", type=Object, **_LIVE)
    face_from_rest: BoolProperty(
        name="From and to Rest",
        description="Be at rest on the scene's first and last frames, as a game's clip should",
        **FIXED,
    )
    face_clip: IntProperty(**FIXED)  # tells apart the lines of a batch, which all start on frame 1
    face_baked: StringProperty(**FIXED)  # a hash of what the keyframes were made from, while there are any


def of_avatar(avatar: Avatar) -> Acting:
    settings = avatar.settings
    sizes = {layer: round(getattr(settings, amount_name(layer)), 6) for layer in FACE_LAYERS} | {
        Layer.MOOD: 1
    }
    amounts = {layer: size * getattr(settings, switch_name(layer)) for layer, size in sizes.items()}
    actor, strength = f"{avatar.name} {settings.face_clip}", round(settings.mood_strength, 6)
    return Acting(settings.mood, strength, settings.seed, amounts, actor, settings.face_from_rest)


def of_line(line: Any) -> tuple[str, float]:
    """A line's own mood and its strength, or no mood."""
    return ("", 1.0) if line.mood == "avatar" else (line.mood, round(line.mood_strength, 6))


def keyed_moods(avatar: Avatar, frames: np.ndarray) -> tuple[np.ndarray | None, np.ndarray | None]:
    """Each frame's index in `MOODS`, and its strength, or None for what is not keyed."""
    moods, strengths = (
        mouth_properties.over_time(avatar.root, name, frames) for name in ("mood", "mood_strength")
    )
    return (
        None if moods is None else np.clip(np.rint(moods), 0, len(MOODS) - 1),
        None if strengths is None else np.clip(strengths, 0, MOST),
    )


def summary(avatar: Avatar) -> object:
    """All the settings, in a form that stays the same as the playhead moves through their keyframes."""
    settings = avatar.settings
    fcurves = {name: mouth_properties.keyed(avatar.root, name) for name in ("mood", "mood_strength")}
    hashes: dict[str, Any] = {
        name: mouth_properties.keys_hash(each) for name, each in fcurves.items() if each
    }
    return replace(of_avatar(avatar), **hashes), settings.look_at, getattr(settings.look_object, "name", "")
