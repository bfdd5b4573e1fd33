"""Baking and removing lines. Each job either succeeds, or leaves the scene as it was."""

from .hand_work import HandKeys, HandKeysInTheWay
from .jobs import Job, bake_lines, bake_track, due, remove_lines

__all__ = ["HandKeys", "HandKeysInTheWay", "Job", "bake_lines", "bake_track", "due", "remove_lines"]
