"""Exporting a character's lines as clips for a game."""

from typing import Any

CLASSES: tuple[Any, ...] = ()
