"""Finding the inputs in a folder."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ... import files, formats
from ...speech.sound import SUFFIXES


def walk(top: Path, leave_out: Iterable[Path | None]) -> Iterator[Path]:
    """Each sound and lip sync file at any depth, in the same order on every computer. Not hidden ones."""
    unwanted = {os.path.realpath(path) for path in leave_out if path}
    entered = {os.path.realpath(top)}
    unreadable: list[OSError] = []
    for folder, subfolders, names in os.walk(top, onerror=unreadable.append, followlinks=True):
        here = Path(os.path.realpath(folder))
        real = {name: os.path.realpath(here / name) for name in sorted(subfolders) if name[0] != "."}
        subfolders[:] = [name for name in real if real[name] not in unwanted and real[name] not in entered]
        entered.update(real[name] for name in subfolders)  # so that a loop of links ends
        sounds = {Path(name).stem for name in names if Path(name).suffix.lower() in SUFFIXES}
        for name in sorted(names):
            if Path(name).suffix.lower() in formats.ALIGNMENTS and Path(name).stem in sounds:
                continue  # it is that sound's transcript
            if name[0] != "." and str(here / name) not in unwanted and _is_input(here / name):
                yield Path(folder, name)
    for error in unreadable:
        if Path(error.filename) == top:
            raise files.unreadable(top, error)
        yield Path(error.filename)  # so that it is reported like a bad file, and the others go on


def _is_input(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix != ".csv":
        return suffix in SUFFIXES or suffix in formats.READABLE
    try:  # most .csv files among voice lines are scripts and job lists; CRI's have its header
        with path.open("rb") as file:
            return b"msec" in file.read(4096).lower()
    except OSError:
        return True  # and is reported as unreadable
