"""Reading and writing users' files, with every failure as a `LipSyncError`."""

from __future__ import annotations

import errno
import os
import re
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from . import system
from .errors import LipSyncError, refusal
from .notices import Notice

_UNFINISHED = ".lipsync-part-"
_WRITER = re.compile(r"(?P<computer>[0-9a-f]{4})(?P<pid>[0-9]{1,9})\b")  # how such a name goes on
_ABANDONED_AFTER_S = 24 * 3600

# Is given the complete temporary file, the real file that it replaces, and the path that was asked for.
Finish = Callable[[Path, Path, Path], object]


def read_text(path: Path, largest_mb: int = 32) -> str:
    """The text of a file, with "\\n" for every line end. It is UTF-8, unless a byte-order mark says UTF-16.

    A stray byte becomes U+FFFD. That does no harm in a comment, so each reader checks the parts that it uses.
    """
    import webencodings  # an analysis with no text should not wait for it

    try:
        if path.stat().st_size > largest_mb * 2**20:
            raise refusal(
                "file-too-large",
                "{path}: larger than the limit of {largest_mb} MB",
                path=path,
                largest_mb=largest_mb,
            )
        text, _ = webencodings.decode(path.read_bytes(), "utf-8")
    except OSError as error:
        raise unreadable(path, error) from error
    if "\0" in text:
        raise refusal(
            "not-utf8",
            "{path}: not UTF-8 text. Save it again as plain text, with the encoding UTF-8",
            path=path,
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_bytes(path: Path, chunks: Iterable[bytes], finish: Finish | None = None) -> None:
    """Write a file whole or not at all."""
    with whole_file(path, finish) as unfinished, unfinished.open("wb") as file:
        file.writelines(chunks)


@contextmanager
def whole_file(path: Path, finish: Finish | None = None) -> Iterator[Path]:
    """Give a temporary path with the same folder and suffix, which becomes `path` if the block succeeds.

    Missing folders are made. After any failure, Ctrl-C included, an earlier file is as it was.
    """
    try:
        if path.is_dir():
            raise refusal("output-is-folder", "{path}: cannot be written: it is a folder", path=path)
        if path.is_char_device() or path.is_fifo():  # /dev/stdout is written to, never replaced
            yield path
            return
        target = Path(os.path.realpath(path))
        if target.exists() and not os.access(target, os.W_OK):
            raise refusal("output-read-only", "{path}: cannot be written: it is read-only", path=path)
        target.parent.mkdir(parents=True, exist_ok=True)
        unfinished = target.with_name(
            f"{_unfinished_name(target)}-{_this_computer()}{os.getpid()}{path.suffix}"
        )
        try:
            yield unfinished
            if target.exists():
                unfinished.chmod(target.stat().st_mode)
            if finish:
                finish(unfinished, target, path)
            else:
                unfinished.replace(target)
        finally:
            with suppress(OSError):
                unfinished.unlink()
    except OSError as error:
        raise unwritable(path, error) from error


def unwritable(path: Path, error: OSError) -> LipSyncError:
    cause = error.strerror or str(error)
    if isinstance(error, FileExistsError):
        cause = Notice("file-for-folder", "a file stands where a folder is needed")
    elif system.is_in_use(error):
        cause = Notice("file-in-use", "it is open in another program")
    return refusal("unwritable", "{path}: cannot be written: {cause}", path=path, cause=cause)


def unreadable(path: Path, error: OSError) -> LipSyncError:
    # Windows calls a name with a wildcard an invalid argument.
    is_pattern = error.errno == errno.EINVAL and set("*?") & set(str(path))
    cause = os.strerror(errno.ENOENT) if is_pattern else error.strerror
    return refusal("unreadable", "{path}: cannot be read: {cause}", path=path, cause=cause)


def empty(path: Path) -> LipSyncError:
    return refusal("file-empty", "{path}: the file is empty", path=path)


def discard_unfinished(paths: Iterable[Path]) -> None:
    """Delete what a killed process left behind while it wrote any of these files."""
    names = {path.with_name(_unfinished_name(path)) for path in paths}
    for folder in {name.parent for name in names}:
        for leftover in folder.glob(f"{_UNFINISHED}*"):
            name, _, writer = leftover.name.rpartition("-")
            with suppress(OSError):
                if leftover.with_name(name) in names and _is_abandoned(leftover, writer):
                    leftover.unlink()


def same_file(one: Path, other: Path) -> bool:
    """Whether both exist and are one file, however each is spelled or linked."""
    try:
        return one.samefile(other)
    except OSError:
        return False


def valid_name(name: str) -> str:
    """A file's name may not be UTF-8, but the names in Blender and glTF must be."""
    return os.fsencode(name).decode(errors="replace")


def _is_abandoned(leftover: Path, writer: str) -> bool:
    """Another batch may be writing the same output. If it runs on another computer, only time tells."""
    if (found := _WRITER.match(writer)) and found["computer"] == _this_computer():
        pid = int(found["pid"])
        if pid == os.getpid() or not system.is_running(pid):
            return True
    return time.time() - leftover.stat().st_mtime > _ABANDONED_AFTER_S


def _this_computer() -> str:
    return f"{zlib.crc32(os.fsencode(system.computer_name())) % 0x10000:04x}"


def _unfinished_name(path: Path) -> str:
    # A checksum, because the name itself may already be as long as the file system allows.
    return f"{_UNFINISHED}{zlib.crc32(os.fsencode(path.name)):08x}"
