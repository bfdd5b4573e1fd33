"""Giving a head a mouth, and taking it away again."""

from typing import Any

CLASSES: tuple[Any, ...] = ()
