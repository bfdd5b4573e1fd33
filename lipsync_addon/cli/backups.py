"""No command destroys a file that it did not write, or that was changed since: it is kept as NAME.bak."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial
from itertools import count
from pathlib import Path

from .. import files
from ..notices import Notice
from . import records

Warn = Callable[[Notice], object]


def kept(warn: Warn) -> AbstractContextManager[None]:
    """In this block, each file that `files.whole_file` would destroy is kept, and `warn` is told."""
    return files.finished_by(partial(_put_in_place, warn))


def make_way(output: Path, warn: Warn) -> None:
    """For a file that is written bit by bit, such as a log. Call `claim` when it is complete."""
    if (
        output.is_file()
        and output.stat().st_size
        and records.checksum(output) not in records.contents(output)
    ):
        target = output.resolve()
        backup = _backup_name(target)
        target.replace(backup)
        warn(_notice(output, backup))


def claim(output: Path) -> None:
    with suppress(OSError):
        if output.is_file():
            records.note_contents(output, [records.checksum(output)])


def _put_in_place(warn: Warn, unfinished: Path, target: Path, output: Path) -> None:
    """`target` is the file that `output` names, which may be a link."""
    new = records.checksum(unfinished)
    # An empty file is how a calling program reserves a name.
    old = records.checksum(target) if target.exists() and target.stat().st_size else new
    is_ours = old == new or old in records.contents(output)
    # Noted first, so that the record is true wherever a kill lands.
    records.note_contents(output, [old, new] if is_ours else [new])
    if is_ours:
        unfinished.replace(target)
        return
    backup = _backup_name(target)
    try:
        target.replace(backup)
        unfinished.replace(target)
    except BaseException:
        if not target.exists():
            backup.replace(target)
        raise
    warn(_notice(output, backup))


def _backup_name(path: Path) -> Path:
    """The first that is free, or that holds this very content. No batch takes such a name for an input."""
    names = (path.with_name(f"{path.name}.{n}.bak" if n > 1 else f"{path.name}.bak") for n in count(1))
    return next(name for name in names if not os.path.lexists(name) or _is_copy(name, path))


def _is_copy(one: Path, other: Path) -> bool:
    is_as_long = one.is_file() and one.stat().st_size == other.stat().st_size
    return is_as_long and records.checksum(one) == records.checksum(other)


def _notice(output: Path, backup: Path) -> Notice:
    return Notice(
        "backup-kept",
        "{path} was not written by Lip Sync, or was changed since. A backup is kept as {backup}",
        path=output,
        backup=backup.name,
    )
