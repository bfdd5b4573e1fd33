"""Keeping our relative paths true when a file is saved elsewhere. Blender remaps only its own."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
from bpy.app.handlers import persistent

from .. import paths
from . import lines

_before_saving: list[tuple[Any, str, str]] = []  # each remapped property's holder, name and value


@persistent
def before_save(filepath: str, *_: object) -> None:
    folder, home = Path(filepath).parent, Path(bpy.data.filepath).parent
    _before_saving.clear()
    if not (filepath and bpy.data.filepath) or folder == home:
        return
    for holder, name in _path_properties():
        stored = getattr(holder, name)
        # Where the user has copied the file along, the path is right as it is.
        if stored.startswith("//") and not (folder / stored[2:].replace("\\", "/")).is_file():
            _before_saving.append((holder, name, stored))
            setattr(holder, name, paths.relative(paths.absolute(stored), folder))


@persistent
def after_save(filepath: str, *_: object) -> None:
    """After a copy was saved, or a save failed, the open file is still where it was."""
    if Path(filepath) != Path(bpy.data.filepath):
        for holder, name, stored in _before_saving:
            setattr(holder, name, stored)
    _before_saving.clear()


def _path_properties() -> Iterator[tuple[Any, str]]:
    for store in (lines.store(scene) for scene in bpy.data.scenes if not scene.library):
        yield store, "pronunciations_file"
        yield from ((line, "text_file") for line in store.lines)
