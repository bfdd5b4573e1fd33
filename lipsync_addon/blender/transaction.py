"""Changing a scene wholly or not at all."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def transaction() -> Iterator[ExitStack]:
    """Give a stack on which each change leaves its inverse. They run after an error, Ctrl-C or Esc."""
    with ExitStack() as undo:
        yield undo
        undo.pop_all()


def assign(owner: object, name: str, value: object, undo: ExitStack) -> None:
    undo.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)
