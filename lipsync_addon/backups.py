"""No export destroys a file that it did not write, or that was changed since: it is kept as NAME.bak."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

from . import files, records
from .notices import Notice

Warn = Callable[[Notice], object]


def keeping(warn: Warn, sources: Iterable[Path | None] = ()) -> files.Finish:
    """For `files.whole_file`. One of the output's own `sources` is kept even if we wrote it."""
    return partial(_put_in_place, warn, [path for path in sources if path])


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


def _put_in_place(warn: Warn, sources: list[Path], unfinished: Path, target: Path, output: Path) -> None:
    """`target` is the file that `output` names, which may be a link."""
    new = records.checksum(unfinished)
    # An empty file is how a calling program reserves a name.
    old = records.checksum(target) if target.exists() and target.stat().st_size else new
    is_source = any(files.same_file(output, source) for source in sources)
    is_ours = old == new or (old in records.contents(output) and not is_source)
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
    warn(_source_notice(output, backup) if is_source else _notice(output, backup))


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


def _source_notice(output: Path, backup: Path) -> Notice:
    return Notice(
        "source-backup-kept",
        "{path} was also an input. A backup is kept as {backup}",
        path=output,
        backup=backup.name,
    )
