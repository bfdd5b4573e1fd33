"""How a command behaves as a process: its cores, its signals and the ways it ends."""

from __future__ import annotations

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from .. import system
from ..errors import LipSyncError
from ..notices import Notice, quoted

STOPPED = 130  # what a shell reports after Ctrl-C
WORKER_VARIABLE = "LIPSYNC_WORKER"
ONE_THREAD = dict.fromkeys(
    (
        "OPENBLAS_NUM_THREADS",
        "OMP_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "LIPSYNC_THREADS",
    ),
    "1",
)


class UsageError(LipSyncError):
    """The options cannot work together. The exit status is 2."""


def cause(error: BaseException) -> Notice:
    """Any error in one line, for a user who should never be shown a traceback."""
    if isinstance(error, LipSyncError):
        return error.notice
    if isinstance(error, OSError) and error.strerror:
        return quoted(error.strerror).about(error.filename) if error.filename else quoted(error.strerror)
    if isinstance(error, MemoryError):
        return Notice("out-of-memory", "not enough memory")
    if isinstance(error, KeyboardInterrupt):
        return Notice("stopped", "stopped")
    if sys.flags.dev_mode:  # python -X dev
        sys.excepthook(type(error), error, error.__traceback__)
    return Notice("unexpected", "unexpected {kind}: {cause}", kind=type(error).__name__, cause=str(error))


def is_worker() -> bool:
    return WORKER_VARIABLE in os.environ


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def tune() -> None:
    """Set the process up for many small arrays, and for a caller that has closed standard error."""
    sys.stderr = sys.stderr or Path(os.devnull).open("w")  # noqa: SIM115 - it stays open to the end
    # Threads are slow to start, so only a long sound gets them, and only as many as the caller allows.
    if "numpy" not in sys.modules:
        allowed = os.environ.get("OPENBLAS_NUM_THREADS") or os.environ.get("OMP_NUM_THREADS")
        os.environ.setdefault("LIPSYNC_THREADS", allowed or str(cores()))
        for name, value in ONE_THREAD.items():
            os.environ.setdefault(name, value)


def leave(status: int) -> NoReturn:
    if "bpy" in sys.modules:  # which hangs or crashes while Python shuts down
        sys.stdout.flush()
        sys.stderr.flush()
        system.exit_at_once(status)
    gc.freeze()  # collecting garbage on the way out would take longer than analysing a line
    sys.exit(status)


@contextmanager
def stoppable() -> Iterator[None]:
    """Make Ctrl-C and a scheduler's SIGTERM raise KeyboardInterrupt, so that unfinished files are deleted."""
    before = {
        signal.SIGINT: signal.signal(signal.SIGINT, signal.default_int_handler),
        signal.SIGTERM: signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT)),
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)  # None: Blender's own
