"""Adding, finding and removing lines. Adding or removing one spoils every reference to another."""

from __future__ import annotations

import secrets
from contextlib import ExitStack
from typing import Any

from bpy.types import Scene

from ..avatars import Avatar
from ..sequencer import strips
from ..transaction import assign
from . import schema
from .schema import Line, LipSyncLine

ANALYSIS_FIELDS = ("analysis", "analyser_version", "quality", "sound_name", "sound_hash", "text_hash")
_FIELDS = ("name", *LipSyncLine.__annotations__)
_LARGEST_NUMBER = 2**31 - 1


def store(scene: Scene) -> Any:
    return scene.lipsync  # type: ignore[attr-defined]


def require_known_version(scene: Scene, avatar: Avatar) -> None:
    schema.require_known(max(store(scene).version, avatar.settings.version))


def restore_on_failure(scene: Scene, undo: ExitStack) -> None:
    stored = store(scene)
    undo.callback(_restore, stored, [_values(line) for line in stored.lines], stored.line_index)


def of_avatar(scene: Scene, avatar: Avatar) -> list[Line]:
    return [line for line in store(scene).lines if line.avatar == avatar.root]


def numbered(scene: Scene, number: int) -> Line:
    return store(scene).lines[_index(scene, number)]


def chosen(scene: Scene, avatar: Avatar) -> Line | None:
    """The chosen line, or the avatar's latest if the chosen one is another's."""
    stored = store(scene)
    if 0 <= stored.line_index < len(stored.lines) and stored.lines[stored.line_index].avatar == avatar.root:
        return stored.lines[stored.line_index]
    own = of_avatar(scene, avatar)
    return own[-1] if own else None


def choose(scene: Scene, number: int) -> None:
    store(scene).line_index = _index(scene, number)


def new_number(scene: Scene) -> int:
    """A random one, which no line of another scene or file is likely to have."""
    taken = {line.number for line in store(scene).lines} | {0}
    while (number := secrets.randbelow(_LARGEST_NUMBER)) in taken:
        pass
    return number


def add(scene: Scene, avatar: Avatar, name: str, **values: object) -> int:
    """Add a line and choose it. Returns its number."""
    number = new_number(scene)
    _fill(store(scene).lines.add(), {"name": name, "avatar": avatar.root, "number": number} | values)
    choose(scene, number)
    return number


def for_strip(scene: Scene, avatar: Avatar, strip: strips.Strip, undo: ExitStack) -> int:
    """The number of the avatar's line for a strip. A new one starts as what it was split or copied from."""
    known = {line.strip_id: line for line in of_avatar(scene, avatar)}
    source = known.get(strips.mark_of(strip) or None)
    former_name = strips.name_when_marked(strip)
    identity = strips.mark(strip, undo)
    if identity in known:
        if avatar.settings.strip == former_name:  # which the new mark no longer leads to
            assign(avatar.settings, "strip", strip.name, undo)
        choose(scene, known[identity].number)
        return known[identity].number
    inherited = {
        name: getattr(source, name) for name in (*ANALYSIS_FIELDS, "cues", "text", "text_file") if source
    }
    return add(scene, avatar, strip.name, strip_id=identity, **inherited)


def for_file(scene: Scene, avatar: Avatar, name: str, frame: int) -> int:
    """The number of the line for an imported file. Importing it again at the same frame replaces it."""
    for line in of_avatar(scene, avatar):
        if not line.strip_id and (line.name, line.frame) == (name, frame):
            choose(scene, line.number)
            return line.number
    return add(scene, avatar, name, frame=frame)


def marked_strips(scene: Scene) -> dict[str, list[strips.Strip]]:
    """The strips of each id. A copy of the scene has copies of its lines, and their strips are its own."""
    own = {line.number for line in store(scene).lines}

    def is_a_copys(identity: str, source: Scene) -> bool:
        return source != scene and any(
            o.number in own and o.strip_id == identity for o in store(source).lines
        )

    return {i: found for i, found in strips.by_identity(scene).items() if not is_a_copys(i, found[0].id_data)}


def with_pieces(scene: Scene, avatar: Avatar, numbers: list[int], undo: ExitStack) -> list[int]:
    """These lines, and new ones for what was split off their strips and is heard on the same channel."""
    marked = marked_strips(scene)
    families = [marked.get(numbered(scene, number).strip_id, []) for number in numbers]
    pieces = [
        p for found in families for p in found[1:] if strips.channel_of(p) == strips.channel_of(found[0])
    ]
    chosen_index = store(scene).line_index
    numbers = numbers + [for_strip(scene, avatar, piece, undo) for piece in filter(strips.is_audible, pieces)]
    store(scene).line_index = chosen_index
    return numbers


def remove(scene: Scene, number: int) -> None:
    stored, index = store(scene), _index(scene, number)
    stored.lines.remove(index)
    if stored.line_index >= index:
        stored.line_index = max(stored.line_index - 1, 0)


def _index(scene: Scene, number: int) -> int:
    return [line.number for line in store(scene).lines].index(number)


def _values(line: Line) -> dict[str, object]:
    return {name: getattr(line, name) for name in _FIELDS}


def _fill(line: Line, values: dict[str, object]) -> None:
    for name, value in values.items():
        setattr(line, name, value)


def _restore(stored: Any, lines: list[dict[str, object]], index: int) -> None:
    stored.lines.clear()
    for values in lines:
        _fill(stored.lines.add(), values)
    stored.line_index = index
