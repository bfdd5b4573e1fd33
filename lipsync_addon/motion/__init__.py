"""An `Analysis` to a `Track`, and a `Track` to a `Performance` on scene frames."""

from .blending import blend
from .cues import gap_free
from .mouth_settings import LIMITS, PRESETS, MouthSettings
from .performance import FACE_LAYERS, MOTION_VERSION, Layer, Performance, Span
from .performing import Placement, perform
from .thinning import thin
from .tracks import analysis_of, from_analysis, from_cues, from_phones, from_visemes, from_vowels, with_cues
from .vowels import lawful_vowels

__all__ = [
    "FACE_LAYERS",
    "LIMITS",
    "PRESETS",
    "MouthSettings",
    "Placement",
    "MOTION_VERSION",
    "Layer",
    "Performance",
    "Span",
    "analysis_of",
    "blend",
    "from_analysis",
    "from_cues",
    "from_phones",
    "from_visemes",
    "from_vowels",
    "gap_free",
    "lawful_vowels",
    "perform",
    "thin",
    "with_cues",
]
