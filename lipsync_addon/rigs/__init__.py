"""Which of an avatar's controls show each viseme, and the weights that a performance gives them."""

from .arkit import arkit_curves
from .bindings import Weights
from .detection import detect
from .mapping import HEAVIEST, Mapping
from .mapping_file import read_mapping, write_mapping
from .mouth import exact_frames, face_parts, has_deep_jaw, jaw_angles, mouth_weights
from .unmixing import opened_to, visemes_of
from .unused_shapes import unused

__all__ = [
    "HEAVIEST",
    "Mapping",
    "Weights",
    "arkit_curves",
    "detect",
    "exact_frames",
    "face_parts",
    "has_deep_jaw",
    "jaw_angles",
    "mouth_weights",
    "opened_to",
    "read_mapping",
    "unused",
    "visemes_of",
    "write_mapping",
]
