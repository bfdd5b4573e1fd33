"""What Lip Sync adds to Blender's own editors: the band, its switch, and the shortcuts."""

from __future__ import annotations

from contextlib import ExitStack


def register(undo: ExitStack) -> None:
    """Each addition leaves its inverse on `undo`."""
