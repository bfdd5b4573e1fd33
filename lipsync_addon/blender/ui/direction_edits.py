"""Changes to a line's directions. They are stored on the line, and never touch the user's text.

A tag of the transcript, or a beat that the add-on proposed, is overruled by an "omit" at its moment.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from bpy.types import Scene

from ... import steps
from ...analysis import Word
from ...directions import MOODS, Direction
from ...motion.face import Beat
from ...notices import Notice
from .. import baking
from ..avatars import Avatar
from ..storage import analysis_cache, line_directions, lines
from ..storage.schema import Line


def with_bake(scene: Scene, avatar: Avatar, number: int, edit: Callable[[Line], None]) -> list[Notice]:
    """Edit a line and bake it, around any keyframes made by hand."""
    with baking.changing(scene, avatar) as undo:
        edit(lines.numbered(scene, number))
        lines.choose(scene, number)
        return steps.finish(baking.bake_lines(scene, avatar, [number], "KEEP", undo))


def listed(line: Line) -> list[Direction]:
    """In the order of their words, so that a row keeps its place while its offset is dragged."""

    def place(direction: Direction) -> tuple[int, str]:
        return (-1, "") if direction.word is None else (direction.word, direction.action)

    return sorted((each for each in line_directions.of_line(line) if each.action != "omit"), key=place)


def add(line: Line, new: Direction) -> None:
    """It takes the place of one that it repeats or contradicts."""
    for old in listed(line):
        if _slot(old) == _slot(new):
            replace(line, old, None)
    words = analysis_cache.analysis(line).words
    given = sorted([*line_directions.given(line), new], key=lambda each: each.span(words)[0])
    line_directions.set_given(line, given)


def replace(line: Line, old: Direction, new: Direction | None) -> None:
    given, instead = list(line_directions.given(line)), [new] if new else []
    if old in given:
        given[given.index(old) : given.index(old) + 1] = instead
    else:
        given += [Direction("omit", old.word, offset=old.offset, target=old.action), *instead]
    line_directions.set_given(line, given)


def move_beat(line: Line, beat: Beat, seconds: float) -> None:
    """A proposed beat becomes a direction, which later takes keep. So to keep one, move it by nothing."""
    words = analysis_cache.analysis(line).words
    if beat.source is None:
        kept = beat._replace(start=beat.start + seconds).direction(words)
        line_directions.set_given(line, [*line_directions.given(line), beat.omission(words), kept])
        return
    old = line_directions.of_line(line)[beat.source]
    moved = old._replace(offset=round(old.offset + seconds, 3))
    replace(line, old, moved if old.last_word is not None else at_second(old, moved.span(words)[0], words))


def delete_beat(line: Line, beat: Beat) -> None:
    if beat.source is None:
        omission = beat.omission(analysis_cache.analysis(line).words)
        line_directions.set_given(line, [*line_directions.given(line), omission])
    else:
        replace(line, line_directions.of_line(line)[beat.source], None)


def at_second(direction: Direction, second: float, words: Sequence[Word]) -> Direction:
    """Timed from the nearest word, so that it stays with that word."""
    word = min(range(len(words)), key=lambda index: abs(words[index].start - second), default=None)
    return direction._replace(word=word, offset=round(second - (0 if word is None else words[word].start), 3))


def _slot(direction: Direction) -> object:
    """At one moment a face has one mood and one look, and makes a gesture once."""
    kind = "mood" if direction.action in MOODS else direction.action
    return direction.word, direction.offset, direction.actor, kind, kind == "own" and direction.target
