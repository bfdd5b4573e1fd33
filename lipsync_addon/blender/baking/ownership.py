"""Whose keyframes are whose, when avatars and scenes are shared, copied and rebuilt.

The ledger names a keyframe's author by the number of its line. That line may be this scene's, another
scene's that shows the same avatar, or nobody's, as in a duplicate or an appended avatar.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from bpy.types import Object, Scene

from ...errors import LipSyncError
from ...motion import Span
from ...notices import Notice
from .. import avatars
from ..avatars import Avatar
from ..keying.hand_edits import edits
from ..spans import merged
from ..storage import analysis_cache, face_properties, ledger, lines
from ..storage.schema import Line
from ..targets import kinds


def authors(avatar: Avatar) -> set[int]:
    return _lines_among(ledger.count(kinds.owners_of(avatar)))


def speakers(scene: Scene) -> list[Avatar]:
    """The scene's avatars that have lines, and then those that only listen."""
    roots, found = [*(line.avatar for line in lines.store(scene).lines), *face_properties.actors(scene)], []
    for root in filter(_is_alive, dict.fromkeys(roots)):
        with suppress(LipSyncError):  # it has lost its face
            found.append(avatars.find(root))
    return found


def lines_of_other_scenes(scene: Scene, avatar: Avatar) -> dict[int, Line]:
    """The lines whose keyframes this scene plays, but another owns, by number."""
    own = {line.number: line for line in lines.of_avatar(scene, avatar)}
    return {
        line.number: line
        for other in avatar.root.users_scene
        for line in (lines.of_avatar(other, avatar) if other != scene else ())
        if line.baked and (line.number not in own or _claim(line) < _claim(own[line.number]))
    }


def plays_alike(line: Line, other: Line) -> bool:
    return line.baked == other.baked and analysis_cache.identity(line) == analysis_cache.identity(other)


def part_from_originals(scene: Scene, avatar: Avatar, numbers: list[int]) -> list[int]:
    """In a copy of a scene, a line that is to change becomes a line of its own. Returns the new numbers."""
    originals, parted = lines_of_other_scenes(scene, avatar), []
    for number in numbers:
        if number in originals:
            line, number = lines.numbered(scene, number), lines.new_number()
            line.split_from = line.number
            line.number, line.baked, line.key_count = number, "", 0
        parted.append(number)
    return parted


def inherited_lines(scene: Scene, avatar: Avatar) -> list[Line]:
    """Lines whose keyframes have passed to this avatar, as they do when its armature is replaced."""
    others = [line for line in lines.store(scene).lines if line.avatar != avatar.root and line.baked]
    here = authors(avatar) if others else set()
    candidates = [line for line in others if line.number in here]
    still_theirs = {root: _authors_under(scene, root) for root in {line.avatar for line in candidates}}
    return [line for line in candidates if line.number not in still_theirs[line.avatar]]


def abandoned_lines(scene: Scene) -> list[int]:
    """The lines of deleted avatars, which would keep them in the file, unless another has their keyframes."""
    lost = {line.number for line in lines.store(scene).lines if not _is_alive(line.avatar)}
    for avatar in avatars.in_scene(scene) if lost else ():
        lost -= authors(avatar)
    return list(lost)


def strays(scene: Scene, avatar: Avatar) -> set[int]:
    """The authors of keyframes that no line owns."""
    known = (*lines.of_avatar(scene, avatar), *inherited_lines(scene, avatar))
    players = [owner.animation_data for owner in kinds.owners_of(avatar)]
    in_active_actions = _lines_among({*ledger.count_in(players), *ledger.lines_with_parked_edits(players)})
    return in_active_actions - {line.number for line in known} - set(lines_of_other_scenes(scene, avatar))


def stray_spans(scene: Scene, avatar: Avatar) -> list[Span]:
    """The frames of the speech that no line owns."""
    found, spans = strays(scene, avatar), []
    for listing in edits.listings(kinds.owners_of(avatar)).values() if found else ():
        for author in found:
            frames = listing.entries["written"][listing.entries["author"] == author, 0]
            spans += [(int(frames.min()), int(frames.max()))] if len(frames) else []
    return merged(spans)


def warn_of_others(scene: Scene, avatar: Avatar) -> list[Notice]:
    """Tell of speech that plays here, and that no line of this scene owns."""
    warnings, own = [], {line.number for line in lines.of_avatar(scene, avatar)}
    if strays(scene, avatar):
        warnings.append(
            Notice(
                "stray-speech",
                "{avatar} was copied or appended with speech that no line here owns. "
                "A bake replaces what it covers, and Remove All Lines deletes it",
                avatar=avatar.name,
            )
        )
    elsewhere = {
        line.id_data.name for n, line in lines_of_other_scenes(scene, avatar).items() if n not in own
    }
    return warnings + [
        Notice(
            "avatar-shared",
            "{avatar} also speaks in the scene {scene}, and both scenes play all of its keyframes",
            avatar=avatar.name,
            scene=name,
        )
        for name in sorted(elsewhere)
    ]


def _lines_among(authors: Iterable[int]) -> set[int]:
    """The layers of the face have negative numbers."""
    return {number for number in authors if number > 0}


def _claim(line: Line) -> tuple[bool, int]:
    """Copying a scene copies its lines. The lowest claim wins: the scene that baked it, else the oldest."""
    return line.scene_name != line.id_data.name, line.id_data.session_uid


def _is_alive(root: Object | None) -> bool:
    return bool(root and root.users_collection)


def _authors_under(scene: Scene, root: Object) -> set[int]:
    if not _is_alive(root):
        return set()
    return authors(next((each for each in avatars.in_scene(scene) if each.root == root), Avatar(root, ())))
