"""Calling Blender's file operators, which chatter on the console and fail with tracebacks."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ...errors import LipSyncError


def call(operator: Callable[..., set[str]], failure: str, **options: object) -> None:
    """Run an operator quietly. If it fails, raise `LipSyncError` with `failure` and Blender's reason."""
    try:
        with _silenced():
            finished = "FINISHED" in operator(**options)
    except RuntimeError as error:
        lines = [line for line in str(error).splitlines() if line and not line.startswith("Location: ")]
        if lines[-1].startswith("KeyboardInterrupt"):  # Blender turns even this into a report
            raise KeyboardInterrupt from None
        raise LipSyncError(f"{failure}: {lines[-1].removeprefix('Error: ')}") from error
    if not finished:
        raise LipSyncError(failure)


@contextmanager
def _silenced() -> Iterator[None]:
    _flush()
    kept = {stream: os.dup(stream) for stream in (1, 2)}
    nowhere = os.open(os.devnull, os.O_WRONLY)
    try:
        for stream in kept:
            os.dup2(nowhere, stream)
        yield
    finally:
        _flush()
        for stream, original in kept.items():
            os.dup2(original, stream)
            os.close(original)
        os.close(nowhere)


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)  # Blender's own buffers
