"""A line as it is acted with no avatar, for the formats that hold a whole face."""

from __future__ import annotations

import numpy as np

from .. import motion
from ..directions import unknown_tags
from ..motion import Layer, MouthSettings, Performance, Placement
from ..motion.face import Acting, act_alone, directed_mouth
from ..notices import Notice
from ..rigs import arkit_curves
from ..rigs.face import arkit_face_curves
from ..track import VISEMES, Track
from .options import FaceOptions, FileOptions


def directed(track: Track, options: FileOptions) -> Track:
    """With the mouth that its directions and its mood ask for."""
    if options.is_mouth_final:
        return track
    acting, directions = _acting(options.face), track.analysis.directions if track.analysis else ()
    own = [direction for direction in directions if not direction.actor]
    return directed_mouth(track, own, acting.mood if options.face.face else "", acting.mood_strength)


def mouth(track: Track, options: FileOptions, fps: float) -> Performance:
    """From frame 0, on which it is at rest, until it is back at rest."""
    return motion.perform(directed(track, options), Placement(0), fps, MouthSettings()).starting_on(0)


def face(track: Track, options: FileOptions, fps: float, frames: int) -> dict[Layer, Performance]:
    """Each layer on so many frames from 0, or none if only the mouth is to move."""
    if not (options.face.face or track.capture):
        return {}
    return held_for(act_alone(track, _acting(options.face), seed=options.line_seed, fps=fps), frames)


def held_for(layers: dict[Layer, Performance], frames: int) -> dict[Layer, Performance]:
    """The mouth takes a moment longer than the audio to come to rest. The face holds its last pose."""
    return {
        layer: played.with_curves(
            **{
                name: values.take(np.arange(frames), axis=0, mode="clip")
                for name, values in played.curves.items()
            }
        )
        for layer, played in layers.items()
    }


def as_arkit(
    visemes: np.ndarray, jaw: np.ndarray | None, layers: dict[Layer, Performance]
) -> dict[str, np.ndarray]:
    """The ARKit shape keys that move and, with a face, headPitch, headYaw and headRoll in degrees."""
    visemes = visemes.copy()
    visemes[:, VISEMES.index("aa")] += 0 if jaw is None else jaw
    spoken, acted = arkit_curves(visemes), arkit_face_curves(layers) if layers else {}
    return spoken | acted | {name: np.maximum(spoken[name], acted[name]) for name in spoken.keys() & acted}


def head_turn(layers: dict[Layer, Performance]) -> np.ndarray:
    """In degrees up, left and tilted, with what the neck and the chest add."""
    return layers[Layer.HEAD]["turn"] + layers[Layer.BODY]["neck"] + layers[Layer.BODY]["chest"]


def eyes_in_head(layers: dict[Layer, Performance]) -> np.ndarray:
    """In degrees up and left. The eyes hold a target that is straight ahead."""
    return layers[Layer.GAZE]["gaze"] - head_turn(layers)[:, :2]


def warnings(track: Track, options: FaceOptions) -> list[Notice]:
    """Of what was asked for, and cannot be acted."""
    acts = bool(options.face or track.capture)
    tags = track.analysis.directions if acts and track.analysis else ()
    unknown = unknown_tags((tag, track.words) for tag in tags)
    return [*options.warnings(acts), *filter(None, [unknown])]


def _acting(options: FaceOptions) -> Acting:
    strength = 1.0 if options.mood_strength is None else options.mood_strength
    return Acting(options.mood or "auto", strength, options.seed or 0)
