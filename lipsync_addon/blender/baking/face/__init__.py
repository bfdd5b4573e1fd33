"""Keying the face beyond the mouth. It spans the scene, and belongs to no one line."""

from .characters import is_out_of_date
from .controls import lacking
from .keying import bake, follow

__all__ = ["bake", "follow", "is_out_of_date", "lacking"]
