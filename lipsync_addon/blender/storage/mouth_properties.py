"""The mouth settings and the mood of an avatar, which each line may override, as properties."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty
from bpy.types import FCurve, Object

from ...motion import LIMITS, MouthSettings
from ...motion.face import MOODS, MOST
from ...motion.mouth_settings import SETTINGS
from ..animation import actions, keyframes

OVERRIDABLE: Any = {"LIBRARY_OVERRIDABLE"}
FIXED: Any = {"options": set(), "override": OVERRIDABLE}  # not to be animated
KEYABLE: Any = {"options": {"ANIMATABLE"}, "override": OVERRIDABLE}
LIVE = "lipsync_live"  # a layout sets this member of the context for its sliders
LINE_FIELDS = ("directed", *SETTINGS, "mood", "mood_strength", "seed")

# Each is called with the avatar's settings or the line that a person has changed, and with what changed:
# "mouth", "face" or "directed".
on_change: list[Callable[[Any, str], None]] = []

_AS_THE_AVATAR = ("avatar", "As the Character", "The character's mood", 100)
_MOOD_ITEMS: Any = [
    ("auto", "Auto", "As the voice suggests, and neutral when in doubt", 0),
    *((name, name.title(), "", number) for number, name in enumerate(MOODS) if number),
]


def announcing(what: str) -> Callable[[Any, Any], None]:
    """An `update` for a property. Only the panel's sliders are announced: a script bakes when it chooses."""

    def update(holder: Any, context: Any) -> None:
        if getattr(context, LIVE, None):
            for listener in on_change:
                listener(holder, what)

    return update


def _slider(field: str, name: str, description: str, **more: Any) -> Any:
    lowest, highest = LIMITS[field]
    limits = {"default": getattr(MouthSettings, field), "min": lowest, "max": highest}
    return FloatProperty(
        name=name, description=description, update=announcing("mouth"), **limits, **FIXED | more
    )


def _properties(options: Any, moods: list[Any]) -> dict[str, Any]:
    """`options` are those of what an avatar can key over time."""
    styles = [
        ("natural", "Natural", "Overlapping visemes, with the lips shut on every p, b and m"),
        ("classic", "Classic", "The look of Ready Player Me web apps that play Rhubarb cues"),
    ]
    mouth, face = {"update": announcing("mouth"), **FIXED}, {"update": announcing("face"), **options}
    return {
        "style": EnumProperty(
            name="Style", description="How the mouth goes from shape to shape", items=styles, **mouth
        ),
        "strength": _slider(
            "strength", "Strength", "How far the mouth moves. The lips still close for p, b and m", **options
        ),
        "smoothness": _slider(
            "smoothness", "Smoothness", "Crisp changes of shape below a half, soft ones above"
        ),
        "lead": _slider(
            "lead", "Lead", "How much earlier the whole performance plays", unit="TIME_ABSOLUTE", step=1
        ),
        "loudness": _slider("loudness", "Loudness", "How much wider loud syllables open than quiet ones"),
        "teeth": _slider("teeth", "Teeth", "How far separate teeth follow the jaw"),
        "stepped": BoolProperty(name="On Twos", description="Hold each pose for two frames", **mouth),
        "mood": EnumProperty(
            name="Mood", description="What the face feels", items=moods, default=moods[0][0], **face
        ),
        "mood_strength": FloatProperty(
            name="Mood Strength", description="How much the mood shows", default=1, min=0, max=MOST, **face
        ),
    }


class AvatarMouth:
    __annotations__ = _properties(KEYABLE, _MOOD_ITEMS) | {
        "calibrated": BoolProperty(
            name="Open Like a Real Face",
            description="Measure this head's shape keys, and scale them so that its lips open as real ones",
            default=True,
            update=announcing("mouth"),
            **FIXED,
        )
    }


class LineMouth:
    if TYPE_CHECKING:  # a type checker cannot see through the function that lists them
        style: str
        mood: str
        mood_strength: float
        seed: int
        directed: bool

    __annotations__ = _properties(FIXED, [_AS_THE_AVATAR, *_MOOD_ITEMS]) | {
        "seed": IntProperty(
            name="Take",
            description="Another number gives another take of this line",
            update=announcing("face"),
            **FIXED,
        ),
        "directed": BoolProperty(
            name="This Line Only",
            description="Play this line with settings of its own, in place of the character's",
            update=announcing("directed"),
            **FIXED,
        ),
    }


def of_holder(holder: Any) -> MouthSettings:
    """Blender keeps single precision, in which 0.7 is not 0.7."""
    values = {name: getattr(holder, name) for name in SETTINGS}
    return MouthSettings(**values | {name: round(values[name], 6) for name in LIMITS})


def of_avatar(root: Any) -> MouthSettings:
    mouth_settings = replace(of_holder(root.lipsync), calibrated=root.lipsync.calibrated)
    fcurve = keyed(root, "strength")
    return (
        replace(mouth_settings, strength=1.0, strength_keys=keys_hash(fcurve)) if fcurve else mouth_settings
    )


def of_line(line: Any, avatars_settings: MouthSettings) -> MouthSettings:
    return (
        replace(of_holder(line), calibrated=avatars_settings.calibrated)
        if line.directed
        else avatars_settings
    )


def assign_to(holder: Any, mouth_settings: MouthSettings) -> None:
    for name in SETTINGS:
        setattr(holder, name, getattr(mouth_settings, name))


def keyed(root: Object, setting: str) -> FCurve | None:
    fcurves = actions.fcurves(root.animation_data)
    fcurve = fcurves.find(f"lipsync.{setting}") if fcurves else None
    return fcurve if fcurve and not fcurve.mute and len(fcurve.keyframe_points) else None


def keys_hash(fcurve: FCurve) -> str:
    shape = keyframes.read(fcurve, ("co", "handle_left", "handle_right", "interpolation"))
    return f"{zlib.crc32(shape.tobytes()):x}"


def over_time(root: Any, setting: str, frames: np.ndarray) -> np.ndarray | None:
    """A setting on each frame, if it is keyed."""
    fcurve = keyed(root, setting)
    return np.array([fcurve.evaluate(frame) for frame in frames.tolist()]) if fcurve else None
