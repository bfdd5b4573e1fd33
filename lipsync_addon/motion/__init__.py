"""Phones, cues or vowels to a `Track`, and a `Track` to poses on scene frames."""

from .cues import gap_free
from .direction import LIMITS, PRESETS, Direction
from .performing import Placement, perform
from .poses import Poses, blend
from .thinning import thin
from .tracks import from_analysis, from_cues, from_phones, from_visemes, from_vowels, with_cues
from .vowels import lawful_vowels

__all__ = [
    "LIMITS",
    "PRESETS",
    "Direction",
    "Placement",
    "Poses",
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
