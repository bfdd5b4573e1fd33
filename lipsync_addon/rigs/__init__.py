"""Which of an avatar's keys show each viseme, and the curves that they get."""

from .arkit import arkit_curves
from .curves import exact_frames, jaw_curve, key_curves
from .detection import detect
from .mapping import HEAVIEST, Mapping
from .mapping_file import read_mapping, write_mapping
from .unmixing import opened_to, visemes_of

__all__ = [
    "HEAVIEST",
    "Mapping",
    "arkit_curves",
    "detect",
    "exact_frames",
    "jaw_curve",
    "key_curves",
    "opened_to",
    "read_mapping",
    "visemes_of",
    "write_mapping",
]
