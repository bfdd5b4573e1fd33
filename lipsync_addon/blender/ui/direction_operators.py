"""Giving a line directions from the panel."""

from typing import Any

CLASSES: tuple[Any, ...] = ()
