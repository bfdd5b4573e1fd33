"""From the mouth's performance to the weights of each part's controls, and the turn of a jaw bone."""

from __future__ import annotations

import math

import numpy as np

from ..motion import MouthSettings, Performance
from ..motion.classic import CLASSIC_VISEMES
from ..motion.viseme_table import VOWEL_COLUMNS
from ..track import SHAPES, VISEMES
from .bindings import Binding, Weights
from .known import OPENINGS
from .mapping import Mapping, Parts, weight_table
from .names import ending_in, is_eye, is_teeth
from .teeth import teeth_weights


def mouth_weights(
    mapping: Mapping, parts: Parts, mouth: Performance, mouth_settings: MouthSettings
) -> dict[str, Weights]:
    """The weights of the controls that speech moves, by part."""
    mouth, binding = _for_rig(mapping, mouth), _binding(mapping, mouth_settings.style)
    blended, faces = binding.weights(mouth), face_parts(mapping, parts)
    # A control that only the eyes or the teeth have was put in the mapping for them.
    not_on_a_face = blended.keys() - {control for part in faces for control in parts[part]}
    weights: dict[str, Weights] = {}
    for part, controls in parts.items():
        own = [name for name in blended if name in controls and (part in faces or name in not_on_a_face)]
        weights[part] = {name: blended[name] for name in own}
        if faces and is_teeth(part) and part not in faces:
            weights[part] |= teeth_weights(controls, blended, mouth["visemes"], mouth["jaw"], mouth_settings)
        elif mouth["jaw"].any() and not is_eye(part) and (jaw := ending_in("jawOpen", controls)):
            weights[part].setdefault(jaw, mouth["jaw"])  # the face, and with it a beard or a tongue
    return {part: moved for part, moved in weights.items() if moved}


def jaw_angles(mapping: Mapping, mouth: Performance) -> np.ndarray:
    """How far the jaw bone has opened on each frame, in radians, with any gain that calibration gave it."""
    opening = _for_rig(mapping, mouth)["visemes"] @ OPENINGS * mouth.curves.get("jaw_bone_gain", 1)
    return opening * math.radians(mapping.jaw_degrees)


def has_deep_jaw(mapping: Mapping) -> bool:
    """Whether a wide vowel leaves its jaw room to open farther."""
    return bool(mapping.jaw_bone or ending_in("jawOpen", mapping.matched))


def exact_frames(mapping: Mapping, mouth: Performance) -> np.ndarray:
    """The frames on which thinning must not stray.

    Besides closures, that is every frame where values have rules to keep or are not ours to change,
    unless each is a mix of controls, which would need too many keyframes.
    """
    one_control_each = all(len(mix) <= 1 for mix in (*mapping.visemes.values(), *mapping.shapes.values()))
    return mouth["closed"] | (mapping.vowels_only or (mouth.verbatim and one_control_each))


def face_parts(mapping: Mapping, parts: Parts) -> list[str]:
    """The parts that take the mapping as it is: not eyes or teeth, unless no other has its controls."""
    mapped = set(mapping.matched)
    moved = [part for part, controls in parts.items() if not mapped.isdisjoint(controls)]
    return [part for part in moved if not is_eye(part) and not is_teeth(part)] or moved


def _binding(mapping: Mapping, style: str) -> Binding:
    if mapping.shapes and (style == "classic" or not mapping.visemes):
        mixes = {shape: mapping.visemes.get(CLASSIC_VISEMES[shape], ()) for shape in SHAPES} | mapping.shapes
        return Binding("shapes", weight_table(mixes, SHAPES))
    return Binding("visemes", weight_table(mapping.visemes, VISEMES))


def _for_rig(mapping: Mapping, mouth: Performance) -> Performance:
    """On a rig with no consonants, the vowels of an .adxlip carry them."""
    if not mapping.vowels_only:
        return mouth
    visemes = mouth["visemes"].copy()
    visemes[:, VOWEL_COLUMNS] = mouth["vowels"]
    return mouth.with_curves(visemes=visemes)
