"""What the panel knows of a scene. It is worked out when the scene changes, and not on each redraw.

It holds names and numbers only, since an undo frees all of Blender's data.
"""

from __future__ import annotations

import time
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from bpy.types import Context, Scene

from ...errors import LipSyncError
from ...notices import Notice
from ..avatars import Avatar
from ..baking import channels, face, ownership, status
from ..baking.status import State, Status
from ..sequencer import choice, strips
from ..storage import lines

_RECHECK_S = 2.0  # nothing tells us when a sound or a transcript changes on disk
_REST = 4  # after a survey, wait this many times as long as it took, so that a dragged strip stays smooth

_Answer = TypeVar("_Answer")


@dataclass(frozen=True)
class Overview:
    statuses: dict[int, Status]  # of the active avatar's lines, by number, in the order of time
    numbers: list[int]  # the same order
    starts: list[float]
    rows: list[int]  # the number of each of the scene's lines, as they are stored
    speakers: dict[str, dict[str, int]]  # by the name of a strip: the avatars that say it, and their lines
    due: dict[str, int]  # how many lines Bake All would bake, by the name of their avatar
    implied_strip: str  # what a first bake would take
    last_frame: float  # of all that the avatars say
    can_improve: bool
    warnings: list[Notice]
    answers: dict[object, Any] = field(default_factory=dict)  # of `remembered`

    def line_at(self, frame: float) -> int | None:
        """The number of the line that is heard on a frame. Of two, it is the later one."""
        index = bisect_right(self.starts, frame) - 1
        return self.numbers[index] if index >= 0 and frame < self.statuses[self.numbers[index]].end else None


@dataclass
class _Cache:
    overview: Overview | None = None
    subject: tuple[int, ...] = ()
    made_at: float = 0.0
    took: float = 0.0
    is_stale: bool = False
    is_held: bool = False


_cache = _Cache()


def of(context: Context, avatar: Avatar) -> Overview:
    scene = context.scene
    subject: tuple[int, ...] = scene.session_uid, avatar.root.session_uid, len(lines.store(scene).lines)
    if _cache.is_held:  # a job may put one line in the place of another
        subject += tuple(line.number for line in lines.store(scene).lines)
    if not _cache.overview or subject != _cache.subject or _is_due(context):
        began = time.monotonic()
        _cache.overview = _survey(scene, strips.edit_scene(context), avatar)
        _cache.subject, _cache.made_at, _cache.is_stale = subject, time.monotonic(), False
        _cache.took = _cache.made_at - began
    return _cache.overview


def remembered(context: Context, avatar: Avatar, question: Callable[[Avatar], _Answer]) -> _Answer:
    """What is too slow to ask on each redraw is asked again only after the scene has changed."""
    answers = of(context, avatar).answers
    if question not in answers:
        answers[question] = question(avatar)
    return answers[question]


def note_change() -> None:
    """Something in the scene has changed, and may be changing still."""
    _cache.is_stale = True


def hold(is_held: bool) -> None:
    """A scene that a job has half changed is not worth a survey."""
    _cache.is_held = is_held
    forget()


def is_stale() -> bool:
    return _cache.is_stale


def forget() -> None:
    """The next redraw has to show the scene as it now is."""
    _cache.overview = None


def is_playing(context: Context) -> bool:
    return bool(context.screen and context.screen.is_animation_playing)


def _is_due(context: Context) -> bool:
    if _cache.is_held:
        return False
    age = time.monotonic() - _cache.made_at
    return age >= _REST * _cache.took and (_cache.is_stale or (age > _RECHECK_S and not is_playing(context)))


def _survey(scene: Scene, edit: Scene, avatar: Avatar) -> Overview:
    cast = {each.name: each for each in (avatar, *ownership.speakers(scene))}
    statuses = {name: status.of_lines(scene, each) for name, each in cast.items()}
    own = dict(sorted(statuses[avatar.name].items(), key=lambda item: item[1].frame))
    heard = [
        (name, number, line)
        for name, found in statuses.items()
        for number, line in found.items()
        if line.state is not State.GONE
    ]
    speakers: dict[str, dict[str, int]] = {}
    for name, number, line in heard:
        speakers.setdefault(line.name, {})[name] = number
    due = {name: _count_due(scene, each, statuses[name]) for name, each in cast.items()}
    return Overview(
        statuses=own,
        numbers=list(own),
        starts=[line.frame for line in own.values()],
        rows=[line.number for line in lines.store(scene).lines],
        speakers=speakers,
        due={name: count for name, count in due.items() if count},
        implied_strip="" if own else _implied_strip(edit),
        last_frame=max((line.end for *_, line in heard if line.state is not State.MUTED), default=0),
        can_improve=any(line.can_improve for line in own.values()),
        warnings=ownership.warn_of_others(scene, avatar),
    )


def _count_due(scene: Scene, avatar: Avatar, statuses: dict[int, Status]) -> int:
    waiting = len(channels.new_strips(scene, avatar)) + len(ownership.inherited_lines(scene, avatar))
    due = waiting + sum(line.needs_baking for line in statuses.values())
    return due or int(face.is_out_of_date(scene, avatar))


def _implied_strip(edit: Scene) -> str:
    try:
        found = choice.chosen(edit, "")
    except LipSyncError:
        return ""
    return found[0].name if len(found) == 1 else strips.active(edit).name
