"""Adding, finding and removing lines. Adding or removing one spoils every reference to another."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from bpy.types import Scene

from ..avatars import Avatar
from ..keying import obstacles
from ..keying.keys import LARGEST_LINE_NUMBER
from ..messages import refusal
from ..sequencer import strips
from ..transaction import assign, transaction
from . import takes
from .properties import VERSION, Line, LipSyncLine

_FIELDS = ("name", *LipSyncLine.__annotations__)
ANALYSIS = ("take", "sound_name", "sound_print", "text_print", "notes")


def of(scene: Scene) -> Any:
    return scene.lipsync  # type: ignore[attr-defined]


def require_known_version(scene: Scene, avatar: Avatar) -> None:
    if max(of(scene).version, avatar.settings.version) > VERSION:
        raise refusal(
            "This file was saved with a newer Lip Sync. Update the add-on; the keys play as they are"
        )


@contextmanager
def changing(scene: Scene, avatar: Avatar) -> Iterator[ExitStack]:
    """A transaction in which lines and keys may change."""
    require_known_version(scene, avatar)
    obstacles.require_editable(avatar)
    store = of(scene)
    try:
        with transaction() as undo:
            undo.callback(_restore, store, [_values(line) for line in store.lines], store.line_index)
            assign(store, "version", VERSION, undo)
            assign(avatar.settings, "version", VERSION, undo)
            yield undo
        for number in [line.number for line in store.lines if not _is_alive(line)]:
            remove(scene, number)
    finally:
        takes.discard_unused(store)


def lines(scene: Scene, avatar: Avatar) -> list[Line]:
    return [line for line in of(scene).lines if line.avatar == avatar.root]


def line(scene: Scene, number: int) -> Line:
    return of(scene).lines[_index(scene, number)]


def active(scene: Scene, avatar: Avatar) -> Line | None:
    """The chosen line, or the avatar's latest if the chosen one is another's."""
    own = lines(scene, avatar)
    chosen = [line for line in own if _index(scene, line.number) == of(scene).line_index]
    return (chosen or own or [None])[-1]


def choose(scene: Scene, number: int) -> None:
    of(scene).line_index = _index(scene, number)


def add(scene: Scene, avatar: Avatar, name: str, **values: object) -> int:
    """Add a line, and return its number, which is unlikely to be on any keys from another scene or file."""
    taken = {line.number for line in of(scene).lines} | {0}
    while (number := secrets.randbelow(LARGEST_LINE_NUMBER)) in taken:
        pass
    _fill(of(scene).lines.add(), {"name": name, "avatar": avatar.root, "number": number} | values)
    choose(scene, number)
    return number


def for_strip(scene: Scene, avatar: Avatar, strip: strips.Strip, undo: ExitStack) -> int:
    """The number of the avatar's line for a strip. A new one starts as what it was split or copied from."""
    known = {line.strip_id: line for line in lines(scene, avatar)}
    source = known.get(strips.mark_of(strip) or None)
    former_name = strips.name_when_marked(strip)
    identity = strips.mark(strip, undo)
    if identity in known:
        if avatar.settings.strip == former_name:  # which the new mark no longer leads to
            assign(avatar.settings, "strip", strip.name, undo)
        choose(scene, known[identity].number)
        return known[identity].number
    inherited = {name: getattr(source, name) for name in (*ANALYSIS, "cues", "text", "text_file") if source}
    return add(scene, avatar, strip.name, strip_id=identity, **inherited)


def for_file(scene: Scene, avatar: Avatar, name: str, frame: int) -> int:
    """The number of the line for an imported file. Importing it again at the same frame replaces it."""
    for line in lines(scene, avatar):
        if not line.strip_id and (line.name, line.frame) == (name, frame):
            choose(scene, line.number)
            return line.number
    return add(scene, avatar, name, frame=frame)


def marked_strips(scene: Scene) -> dict[str, list[strips.Strip]]:
    """The strips of each id. A copy of the scene has copies of its lines, and their strips are its own."""
    own = {line.number for line in of(scene).lines}

    def is_a_copys(identity: str, source: Scene) -> bool:
        return source != scene and any(o.number in own and o.strip_id == identity for o in of(source).lines)

    return {i: found for i, found in strips.by_identity(scene).items() if not is_a_copys(i, found[0].id_data)}


def with_pieces(scene: Scene, avatar: Avatar, numbers: list[int], undo: ExitStack) -> list[int]:
    """These lines, and new ones for what was split off their strips and is heard on the same channel."""
    marked = marked_strips(scene)
    families = [marked.get(line(scene, number).strip_id, []) for number in numbers]
    pieces = [
        p for found in families for p in found[1:] if strips.channel_of(p) == strips.channel_of(found[0])
    ]
    chosen = of(scene).line_index
    numbers = numbers + [for_strip(scene, avatar, piece, undo) for piece in filter(strips.is_audible, pieces)]
    of(scene).line_index = chosen
    return numbers


def remove(scene: Scene, number: int) -> None:
    index = _index(scene, number)
    of(scene).lines.remove(index)
    of(scene).line_index -= 0 < of(scene).line_index >= index


def _index(scene: Scene, number: int) -> int:
    return [line.number for line in of(scene).lines].index(number)


def _is_alive(line: Line) -> bool:
    """A line must not keep a deleted avatar in the file."""
    return bool(line.avatar and line.avatar.users_collection)


def _values(line: Line) -> dict[str, object]:
    return {name: getattr(line, name) for name in _FIELDS}


def _fill(line: Line, values: dict[str, object]) -> None:
    for name, value in values.items():
        setattr(line, name, value)


def _restore(store: Any, lines: list[dict[str, object]], index: int) -> None:
    store.lines.clear()
    for values in lines:
        _fill(store.lines.add(), values)
    store.line_index = index
