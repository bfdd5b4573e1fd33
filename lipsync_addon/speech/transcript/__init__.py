"""Letting the text of a line guide its analysis, wherever the sound bears the text out."""

from .guidance import Aligner, Transcript

__all__ = ["Aligner", "Transcript"]
