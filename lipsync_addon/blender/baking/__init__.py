"""Baking and removing lines. Each job either succeeds, or leaves the scene as it was."""

from .changing import changing
from .hand_edits import HandKeys, HandKeysInTheWay
from .jobs import bake_face, bake_lines, bake_track, due, has_work, left_as_it_was, rekey_face, remove_lines
from .rekeying import BakeSteps

__all__ = [
    "BakeSteps",
    "HandKeys",
    "HandKeysInTheWay",
    "bake_face",
    "bake_lines",
    "bake_track",
    "changing",
    "due",
    "has_work",
    "left_as_it_was",
    "rekey_face",
    "remove_lines",
]
