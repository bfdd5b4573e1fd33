"""Changing a scene wholly or not at all."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

_afterwards: dict[ExitStack, list[Callable[[], object]]] = {}


@contextmanager
def transaction() -> Iterator[ExitStack]:
    """Give a stack on which each change leaves its inverse. They run after an error, Ctrl-C or Esc."""
    with ExitStack() as undo:
        last_steps = _afterwards[undo] = []
        try:
            yield undo
        finally:
            del _afterwards[undo]
        undo.pop_all()
    for step in last_steps:
        step()


def afterwards(undo: ExitStack, step: Callable[..., object], *arguments: object) -> None:
    """Leave a step that has no way back until the transaction has succeeded."""
    _afterwards[undo].append(partial(step, *arguments))


def assign(owner: object, name: str, value: object, undo: ExitStack) -> None:
    undo.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)
