"""Showing a changed setting at once, on the line under the playhead, with no new analysis."""

from __future__ import annotations

from dataclasses import replace

from bpy.types import Scene

from ... import steps
from ...motion import MOTION_VERSION
from ..avatars import Avatar
from ..sequencer import stretching
from ..storage import bake_record, lines, settings
from ..storage.schema import Line
from . import face, ownership, status
from .changing import changing
from .rekeying import rekey

_AROUND_S = 5  # of the face, on each side of a playhead that is on no line
_FADE_S = 1  # on each side of a line, in which its own mood has faded


def line_under_playhead(scene: Scene, avatar: Avatar) -> Line | None:
    """Of those that are baked, and of two the later."""
    spans = {
        line: record.span for line in lines.of_avatar(scene, avatar) if (record := bake_record.read(line))
    }
    under = [line for line, (first, last) in spans.items() if first <= stretching.playhead(scene) <= last]
    return max(under, key=spans.__getitem__, default=None)


def adjust_mouth(scene: Scene, avatar: Avatar, line: Line) -> None:
    """Hand edits are kept. A line that is out of date in another way stays so."""
    record = bake_record.read(line)
    if not record or line.number in ownership.lines_of_other_scenes(scene, avatar):
        return
    now = status.bake_record_now(record, line, settings.mouth_settings(avatar), record.mapping)
    if now != record:
        with changing(scene, avatar) as undo:
            wanted = replace(now, motion_version=MOTION_VERSION)
            steps.finish(rekey(scene, avatar, {line.number: wanted}, "KEEP", undo, with_face=False))


def adjust_face(scene: Scene, avatar: Avatar, line: Line | None) -> None:
    """The rest of the scene follows at the next bake."""
    if avatar.settings.face and avatar.settings.face_baked:
        record, reach = line and bake_record.read(line), round(_AROUND_S * stretching.keyed_rate(scene))
        playhead = stretching.playhead(scene)
        fade = round(_FADE_S * stretching.keyed_rate(scene))
        window = (
            (record.span[0] - fade, record.span[1] + fade) if record else (playhead - reach, playhead + reach)
        )
        if line:
            adjust_mouth(scene, avatar, line)  # which gives way to a mood
        with changing(scene, avatar) as undo:
            steps.finish(face.update(scene, avatar, undo, face.Request(window=window)))
