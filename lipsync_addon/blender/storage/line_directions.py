"""A line's directions: its transcript's tags, and those that were given in the panel."""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import lru_cache

from ...directions import Direction
from . import analysis_cache
from .schema import Line


def of_line(line: Line) -> tuple[Direction, ...]:
    """A tag that the panel has overruled is left out."""
    own = _parsed(line.directions)
    omitted = {(each.word, each.offset, each.target) for each in own if each.action == "omit"}
    return *(
        tag for tag in analysis_cache.tags(line) if (tag.word, tag.offset, tag.action) not in omitted
    ), *own


def given(line: Line) -> list[Direction]:
    """They are stored on the line, and never in the user's text."""
    return list(_parsed(line.directions))


def set_given(line: Line, directions: Iterable[Direction]) -> None:
    rows = [direction._asdict() for direction in directions]
    line.directions = json.dumps(rows) if rows else ""


@lru_cache(maxsize=4096)
def _parsed(text: str) -> tuple[Direction, ...]:
    return tuple(Direction(**row) for row in json.loads(text or "[]"))
