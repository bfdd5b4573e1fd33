"""Writing down the words of a sound, and telling its speakers apart."""

from typing import Any

CLASSES: tuple[Any, ...] = ()
