"""How an avatar's face acts, as properties."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Object, Scene

from ...motion import FACE_LAYERS, Layer
from ...motion.face import MOODS, MOST, Acting
from ..avatars import Avatar
from ..hashes import named_hash
from ..transaction import assign
from . import captures, mouth_properties
from .bake_record import MouthActing
from .mouth_properties import FIXED
from .schema import Line

_LIVE: Any = {"update": mouth_properties.announcing("face"), **FIXED}
_LOOK_AT = [
    ("speaker", "Speaker", "Whoever speaks or is spoken to. With nobody there, straight ahead"),
    ("camera", "Camera", "The scene's camera"),
    ("object", "Object", "An object, or another character's eyes"),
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
        description="Also keyframe blinks, gaze, brows, head, mood and breath, in lines and between them",
        **FIXED,
    )
    seed: IntProperty(name="Take", description="Another number gives another take of the face", **_LIVE)
    use_blinks: _switch("Blinks", "Blink")
    use_gaze: _switch("Gaze", "Hold a target with the eyes, with darts and looks away")
    use_brows: _switch("Brows", "Raise the brows on some accents, and show the mood in them")
    use_head: _switch("Head", "Nod with the voice, drift, and turn to the target")
    use_mood: _switch("Mood", "Show a mood, and smile in a laugh")
    use_body: _switch("Body", "Move the neck and the chest, and breathe")
    body_amount: _amount("How far the neck and the chest move")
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
    actor: IntProperty(**FIXED)  # tells the scene's characters apart, so that they do not move in step
    face_baked: StringProperty(**FIXED)  # JSON of a `FaceRecord`, while the face has keyframes


def actors(scene: Scene) -> list[Any]:
    """The roots of the characters whose faces act, or still have keyframes."""
    # Reading the property would add it to every object.
    stored: list[Any] = [each for each in scene.objects if each.is_property_set("lipsync")]
    return [root for root in stored if root.lipsync.face or root.lipsync.face_baked]


def cast(scene: Scene, avatar: Avatar, undo: ExitStack) -> None:
    """A character whose number is taken, as a duplicate's is, gets the lowest that is free."""
    stored = avatar.settings
    others = [root for root in actors(scene) if root != avatar.root and root.lipsync.face_baked]
    earlier = [root for root in others if root.session_uid < avatar.root.session_uid or not stored.face_baked]
    if stored.actor in {root.lipsync.actor for root in earlier}:
        assign(
            stored, "actor", min(set(range(len(others) + 1)) - {root.lipsync.actor for root in others}), undo
        )


def of_avatar(avatar: Avatar) -> Acting:
    stored = avatar.settings
    amounts = {layer: round(getattr(stored, amount_name(layer)), 6) for layer in FACE_LAYERS}
    return Acting(
        stored.mood,
        amounts[Layer.MOOD],
        stored.seed,
        amounts | {Layer.MOOD: 1.0},
        stored.actor,
        stored.face_from_rest,
        frozenset(layer for layer in FACE_LAYERS if getattr(stored, switch_name(layer))),
    )


def mouth_acting(line: Line, frame: float) -> MouthActing:
    """For a line that starts on this frame."""
    root, directions = line.avatar, line.directions and named_hash(directions=line.directions)
    if not (root.lipsync.face and root.lipsync.use_mood):
        return MouthActing(directions=directions, capture=captures.identity(line))
    mood, strength = of_line(line)
    if not mood:
        moods, strengths = keyed_moods(Avatar(root, ()), np.array([frame]))
        mood = root.lipsync.mood if moods is None else MOODS[int(moods[0])]
        strength = round(root.lipsync.mood_strength if strengths is None else float(strengths[0]), 6)
    return MouthActing(mood, strength, directions, captures.identity(line))


def of_line(line: Line) -> tuple[str, float]:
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


def summary(avatar: Avatar) -> dict[str, object]:
    """The settings that are not their defaults, in a form that stays the same as the playhead moves."""
    stored, defaults = avatar.settings, avatar.settings.bl_rna.properties
    names = {*AvatarActing.__annotations__, "mood", "mood_strength"} - {"look_object", "face_baked"}
    values = {
        name: getattr(stored, name) for name in names if getattr(stored, name) != defaults[name].default
    }
    fcurves = {name: mouth_properties.keyed(avatar.root, name) for name in ("mood", "mood_strength")}
    keyed = {name: mouth_properties.keys_hash(each) for name, each in fcurves.items() if each}
    return values | keyed
