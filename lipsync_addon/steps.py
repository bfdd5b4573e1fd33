"""Long work as a generator that yields the share done, so that a window stays alive without threads."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import TypeVar

Result = TypeVar("Result")


def finish(
    steps: Generator[float, None, Result], progress: Callable[[float], object] | None = None
) -> Result:
    """Run the work to its end."""
    while True:
        try:
            done = next(steps)
        except StopIteration as stop:
            return stop.value
        if progress:
            progress(done)


def scaled(
    steps: Generator[float, None, Result], start: float, share: float
) -> Generator[float, None, Result]:
    """One part of a longer job."""
    try:
        while True:
            yield start + share * next(steps)
    except StopIteration as stop:
        return stop.value
    finally:
        steps.close()
