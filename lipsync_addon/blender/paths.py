"""Paths as Blender stores them, which may start at the .blend file and come from another system."""

from contextlib import suppress
from pathlib import Path

import bpy
from bpy.types import Library


def absolute(stored: str, library: Library | None = None) -> Path:
    """Blender's own paths take a backslash as a separator on every system, so ours do too."""
    as_given = Path(bpy.path.abspath(stored, library=library))
    if "\\" not in stored or as_given.exists():
        return as_given
    return Path(bpy.path.abspath(stored.replace("\\", "/"), library=library))


def as_stored(path: Path) -> str:
    """Relative to a saved file, unless the user has turned that off, as Blender's own operators do."""
    preferences = bpy.context.preferences
    if bpy.data.filepath and preferences and preferences.filepaths.use_relative_paths:
        return relative(path, Path(bpy.data.filepath).parent)
    return str(path)


def relative(path: Path, folder: Path) -> str:
    with suppress(ValueError):  # it is on another drive
        return bpy.path.relpath(str(path), start=str(folder)).replace("\\", "/")
    return str(path)
