"""The progress of a job whose stages follow one another."""

from __future__ import annotations

from collections.abc import Generator

from ..steps import Result, scaled


class Stages:
    def __init__(self, total_time: float) -> None:
        self._total, self._done = total_time, 0.0

    def next(self, steps: Generator[float, None, Result], time: float) -> Generator[float, None, Result]:
        start, self._done = self._done, self._done + time
        return scaled(steps, start / self._total, time / self._total)

    def last(self, steps: Generator[float, None, Result]) -> Generator[float, None, Result]:
        return self.next(steps, self._total - self._done)
