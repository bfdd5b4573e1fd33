"""Fetching mouth poses from the user's asset libraries."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import ExitStack
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action

from .... import rigs
from ...avatars import Avatar
from ..kinds import pose_reading
from ..kinds.poses import Poses

_MOST_FILES = 2000  # of each library
_MOST_SETS = 20  # that are tried on the avatar


def fetch_named(avatar: Avatar, names: Collection[str], undo: ExitStack) -> None:
    """Append those of these poses that a library has and that fit the avatar."""
    wanted = set(names)
    for files in _libraries():
        for name, paths in files.items():
            if name in wanted and (action := _first_fitting(avatar, name, paths)):
                undo.callback(bpy.data.actions.remove, action)
                wanted.remove(name)


def fetch_set(avatar: Avatar, undo: ExitStack) -> None:
    """Append the best set of mouth poses that fits the avatar, if there is one."""
    for files in _libraries():
        names = list(files)
        for _ in range(_MOST_SETS):
            mapping = rigs.detect({"": names}, with_rest=[""], character=avatar.name)
            if not mapping.has_lips:
                break
            found = [a for name in mapping.matched if (a := _first_fitting(avatar, name, files[name]))]
            if len(found) > 1:
                undo.callback(bpy.data.batch_remove, found)
                return
            bpy.data.batch_remove(found)
            names = [name for name in names if name not in mapping.matched]


def _libraries() -> Iterator[dict[str, list[Path]]]:
    """For each library, the files that hold an action asset of each name."""
    preferences: Any = bpy.context.preferences
    for library in preferences.filepaths.asset_libraries:
        files: dict[str, list[Path]] = {}
        paths = Path(bpy.path.abspath(library.path)).rglob("*.blend") if library.path else iter(())
        for path in sorted(islice(paths, _MOST_FILES)):
            if path.is_file() and path != Path(bpy.data.filepath):
                for name in _assets_in(path, path.stat().st_mtime_ns):
                    files.setdefault(name, []).append(path)
        yield files


@lru_cache(maxsize=4 * _MOST_FILES)
def _assets_in(path: Path, _modified: int) -> tuple[str, ...]:
    known = set(bpy.data.libraries)
    try:
        with _assets_of(path) as (offered, _):
            return tuple(offered.actions)
    except OSError:  # a damaged file, or one of a newer Blender, offers nothing
        return ()
    finally:
        bpy.data.batch_remove(list(set(bpy.data.libraries) - known))


def _first_fitting(avatar: Avatar, name: str, paths: list[Path]) -> Action | None:
    for path in paths:
        known = set(bpy.data.libraries)
        with _assets_of(path) as (_, wanted):
            wanted.actions = [name]
        bpy.data.batch_remove(list(set(bpy.data.libraries) - known))
        for action in filter(None, wanted.actions):
            if pose_reading.fits(action, Poses(avatar, avatar.root).owners):
                action.asset_clear()  # or the Asset Browser would show it twice
                action.use_fake_user = True
                return action
            bpy.data.actions.remove(action)
    return None


def _assets_of(path: Path) -> Any:
    return bpy.data.libraries.load(str(path), assets_only=True)
