"""Channels that were given to an avatar whole. Strips that are put on one later are its lines too."""

from __future__ import annotations

from contextlib import ExitStack

from bpy.types import Scene

from ..avatars import Avatar
from ..sequencer import choice, strips
from ..storage import lines


def add_whole(scene: Scene, edit: Scene, avatar: Avatar, channel: int, undo: ExitStack) -> None:
    for number in lines.for_strips(scene, avatar, choice.on_channel(edit, channel), undo):
        lines.numbered(scene, number).whole_channel = channel


def new_strips(scene: Scene, avatar: Avatar) -> list[strips.Strip]:
    """Those that are heard and were never a line. One whose line was removed is left alone."""
    whole = [line for line in lines.of_avatar(scene, avatar) if line.whole_channel]
    if not whole:
        return []
    marked = lines.marked_strips(scene)
    edits = {marked[line.strip_id][0].id_data for line in whole if line.strip_id in marked} or {scene}
    originals, numbers = {found[0] for found in marked.values()}, {line.whole_channel for line in whole}
    return [
        strip
        for edit in edits
        for strip in strips.sounds(edit)
        if strip not in originals and strips.channel_of(strip) in numbers and strips.is_audible(strip)
    ]


def add_new(scene: Scene, avatar: Avatar, undo: ExitStack) -> None:
    found = new_strips(scene, avatar)
    with lines.choice_kept(scene):
        for strip, number in zip(found, lines.for_strips(scene, avatar, found, undo), strict=True):
            lines.numbered(scene, number).whole_channel = strips.channel_of(strip)
