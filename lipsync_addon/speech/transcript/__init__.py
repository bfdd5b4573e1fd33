"""Letting the text of a line guide its analysis, wherever the audio bears the text out."""

from .guidance import Aligner

__all__ = ["Aligner"]
