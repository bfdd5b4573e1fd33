"""Calling Blender's file operators, which chatter on the console and fail with tracebacks."""

from __future__ import annotations

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from ..errors import LipSyncError, refusal
from ..notices import Notice


def call(operator: Any, failure: Notice, **options: object) -> None:
    """Run an operator quietly. If it fails, raise `LipSyncError` with `failure` and Blender's reason."""
    try:
        with _interruptible(), silenced():
            finished = "FINISHED" in operator(**options)
    except RuntimeError as error:
        lines = [line for line in str(error).splitlines() if line and not line.startswith("Location: ")]
        cause = lines[-1].removeprefix("Error: ")
        raise refusal("blender-failed", "{failure}: {cause}", failure=failure, cause=cause) from error
    if not finished:
        raise LipSyncError(failure)


def cannot_write(path: Path) -> Notice:
    return Notice("blender-cannot-write", "{path}: cannot be written", path=path)


@contextmanager
def _interruptible() -> Iterator[None]:
    """Blender swallows a KeyboardInterrupt that lands in a handler or an operator, so raise it again."""
    arrived = []

    def interrupt(number: int, _frame: object) -> None:
        arrived.append(number)
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGINT, interrupt)  # the command line turns SIGTERM into this one
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
        if arrived:
            raise KeyboardInterrupt


@contextmanager
def silenced() -> Iterator[None]:
    """Python's streams and, beneath them, the descriptors that Blender's C code writes to."""
    with ExitStack() as restore:
        nowhere = restore.enter_context(Path(os.devnull).open("wb"))
        for descriptor, stream in ((1, sys.stdout), (2, sys.stderr)):
            stream.flush()
            original = os.dup(descriptor)
            restore.callback(os.close, original)
            restore.callback(os.dup2, original, descriptor)
            os.dup2(nowhere.fileno(), descriptor)
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield
