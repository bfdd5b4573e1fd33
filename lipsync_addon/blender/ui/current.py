"""The current line: the one that every part of the panel shows and works on.

It is the one that the user pointed at last: in the list, by clicking its strip, or with the playhead.
A clicked strip that is no line yet takes its place, until it is baked or a line is chosen.
"""

from __future__ import annotations

from dataclasses import dataclass

from bpy.types import Context

from ...errors import LipSyncError
from ..avatars import Avatar
from ..sequencer import choice, strips
from ..storage import lines
from ..storage.schema import Line
from . import overview


@dataclass
class _Pointing:
    """What was seen last, by which a click or a move of the playhead is noticed."""

    scene: int = 0
    active_strip: str = ""
    frame: float = 0
    clicked: str = ""  # the name of a strip, until a line is chosen
    unstored: int = 0  # the number of the current line, while the scene still names another


_seen = _Pointing()


def current_line(context: Context, avatar: Avatar) -> Line | None:
    """None if the avatar has no lines, or the user has clicked a strip that is not one of them."""
    if new_strip(context, avatar):
        return None
    known, stored = overview.of(context, avatar), lines.store(context.scene)
    chosen = known.rows[stored.line_index] if 0 <= stored.line_index < len(known.rows) else 0
    for number in (_seen.unstored, chosen):
        if number in known.statuses:
            return lines.numbered(context.scene, number)
    own = [number for number in known.rows if number in known.statuses]
    return lines.numbered(context.scene, own[-1]) if own else None


def new_strip(context: Context, avatar: Avatar) -> str:
    """The name of the strip that the user means, if it is nobody's line yet."""
    known = overview.of(context, avatar)
    name = known.implied_strip or _seen.clicked
    return "" if name in known.speakers else name


def other_speaker(context: Context, avatar: Avatar) -> tuple[str, str] | None:
    """The clicked strip and the avatar that says it, if that is not this one."""
    speakers = overview.of(context, avatar).speakers.get(_seen.clicked)
    return (_seen.clicked, next(iter(speakers))) if speakers and avatar.name not in speakers else None


def follow(context: Context, avatar: Avatar) -> None:
    """Notice what the user has pointed at. It changes nothing in the scene, so a panel may call it."""
    scene, known = context.scene, overview.of(context, avatar)
    active, frame = _active_name(context), scene.frame_current
    if _seen.scene != scene.session_uid:
        _seen.scene, _seen.clicked, _seen.unstored = scene.session_uid, "", 0
    elif active != _seen.active_strip:
        _point_at(context, avatar, active)
    elif frame != _seen.frame and (number := known.line_at(frame)):
        line = current_line(context, avatar)
        found = line and known.statuses[line.number]
        if found and not found.frame <= frame < found.end:
            _seen.unstored, _seen.clicked = number, ""
    _seen.active_strip, _seen.frame = active, frame


def has_unnoticed_click(context: Context) -> bool:
    return _active_name(context) != _seen.active_strip


def store(context: Context) -> None:
    """Make the current line the scene's chosen one, which operators work on."""
    number, _seen.unstored = _seen.unstored, 0
    if number and any(line.number == number for line in lines.store(context.scene).lines):
        lines.choose(context.scene, number)


def choose_line(context: Context, avatar: Avatar, number: int) -> None:
    """Show a line everywhere: its strip becomes the active one, and the playhead goes to it."""
    scene, found = context.scene, overview.of(context, avatar).statuses[number]
    lines.choose(scene, number)
    if strip := lines.marked_strips(scene).get(lines.numbered(scene, number).strip_id):
        strips.activate(strip[0])
    if not found.frame <= scene.frame_current < found.end:
        scene.frame_current = round(found.frame)
    _seen.active_strip, _seen.frame = _active_name(context), scene.frame_current
    _seen.clicked, _seen.unstored = "", 0


def choose_strip(context: Context, avatar: Avatar, strip: strips.Strip) -> None:
    """As a click on it in the Sequencer does."""
    strips.activate(strip)
    overview.forget()
    _point_at(context, avatar, strip.name)
    _seen.scene, _seen.active_strip = context.scene.session_uid, _active_name(context)
    store(context)


def note_lines_added() -> None:
    """The clicked strip has become a line, which the scene now names as its chosen one."""
    _seen.clicked, _seen.unstored = "", 0
    overview.forget()


def _point_at(context: Context, avatar: Avatar, name: str) -> None:
    try:
        meant = [sound.name for sound in strips.sounds_of(choice.named(strips.edit_scene(context), name))]
    except LipSyncError:  # a picture, or no strip at all
        meant = []
    speakers = overview.of(context, avatar).speakers
    _seen.clicked = next((each for each in meant if each in speakers), name if meant else "")
    _seen.unstored = speakers.get(_seen.clicked, {}).get(avatar.name, 0)
    if not overview.of(context, avatar).statuses:
        overview.forget()  # its implied strip has changed


def _active_name(context: Context) -> str:
    active = strips.active(strips.edit_scene(context))
    return active.name if active else ""
