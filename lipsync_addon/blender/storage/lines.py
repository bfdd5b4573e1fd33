"""Adding, finding and removing lines. Adding or removing one spoils every reference to another."""

from __future__ import annotations

import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from bpy.types import Scene

from ..avatars import Avatar
from ..sequencer import strips
from ..transaction import assign
from . import captures, mouth_properties, schema, speech_properties
from .schema import Line, LipSyncLine

ANALYSIS_FIELDS = ("analysis", "analyser_version", "quality", "sound_name", "sound_hash", "text_hash")
_SETTINGS = ("transcript", "text", "text_file", "language", "speaker", "channel")
_INHERITED = (
    *ANALYSIS_FIELDS,
    *mouth_properties.LINE_FIELDS,
    *_SETTINGS,
    *speech_properties.LINE_FIELDS,
    *captures.FIELDS,
    "cues",
    "directions",
    "word_starts",
)  # by a piece of a split strip
_FIELDS = (
    "name",
    *LipSyncLine.__annotations__,
    *mouth_properties.LINE_FIELDS,
    *captures.FIELDS,
    *speech_properties.LINE_FIELDS,
)
_LARGEST_NUMBER = 2**31 - 1

_indices: dict[int, int] = {}  # where each line stood when it was last looked for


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
    return store(scene).lines[index_of(scene, number)]


def index_of(scene: Scene, number: int) -> int:
    stored, index = store(scene).lines, _indices.get(number)
    if index is None or index >= len(stored) or stored[index].number != number:
        numbers = [line.number for line in stored]
        _indices.update({each: place for place, each in enumerate(numbers)})
        index = numbers.index(number)
    return index


def chosen(scene: Scene, avatar: Avatar) -> Line | None:
    """The chosen line, or the avatar's latest if the chosen one is another's."""
    stored = store(scene)
    if 0 <= stored.line_index < len(stored.lines) and stored.lines[stored.line_index].avatar == avatar.root:
        return stored.lines[stored.line_index]
    own = of_avatar(scene, avatar)
    return own[-1] if own else None


def choose(scene: Scene, number: int) -> None:
    store(scene).line_index = index_of(scene, number)


@contextmanager
def choice_kept(scene: Scene) -> Iterator[None]:
    """Lines that are added meanwhile do not become the chosen one."""
    index = store(scene).line_index
    yield
    store(scene).line_index = index


def new_number() -> int:
    """A random one, which no other line of any scene or file is likely to have."""
    while (number := 1 + secrets.randbelow(_LARGEST_NUMBER)) in _indices:
        pass
    return number


def add(scene: Scene, avatar: Avatar, name: str, **values: object) -> int:
    """Add a line and choose it. Returns its number."""
    stored, number = store(scene), new_number()
    _fill(stored.lines.add(), {"name": name, "avatar": avatar.root, "number": number} | values)
    stored.line_index = _indices[number] = len(stored.lines) - 1
    return number


def for_strip(scene: Scene, avatar: Avatar, strip: strips.Strip, undo: ExitStack) -> int:
    return for_strips(scene, avatar, [strip], undo)[0]


def for_strips(scene: Scene, avatar: Avatar, found: Sequence[strips.Strip], undo: ExitStack) -> list[int]:
    """The numbers of the avatar's lines for strips. A new one starts as what it was split or copied from."""
    known = {line.strip_id: line.number for line in of_avatar(scene, avatar) if line.strip_id}
    marked, numbers = {edit: strips.by_identity(edit) for edit in {strip.id_data for strip in found}}, []
    for strip in found:
        source, former_name = known.get(strips.mark_of(strip)), strips.name_when_marked(strip)
        identity = strips.mark(strip, marked[strip.id_data], undo)
        if identity in known:
            if avatar.settings.strip == former_name:  # which the new mark no longer leads to
                assign(avatar.settings, "strip", strip.name, undo)
            choose(scene, known[identity])
        else:
            inherited = (
                {name: getattr(numbered(scene, source), name) for name in _INHERITED} if source else {}
            )
            parent = source and (numbered(scene, source).split_from or source)
            known[identity] = add(
                scene, avatar, strip.name, strip_id=identity, split_from=parent or 0, **inherited
            )
        numbers.append(known[identity])
    return numbers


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
    with choice_kept(scene):
        return numbers + for_strips(scene, avatar, list(filter(strips.is_audible, pieces)), undo)


def remove(scene: Scene, number: int) -> None:
    stored, index = store(scene), index_of(scene, number)
    stored.lines.remove(index)
    if stored.line_index >= index:
        stored.line_index = max(stored.line_index - 1, 0)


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
