"""Going from word to word, and playing one line over and over."""

from __future__ import annotations

import bpy
from bpy.props import BoolProperty
from bpy.types import Context, Operator

from ...errors import LipSyncError
from ..sequencer import stretching
from ..storage import bake_record, lines
from ..words import word_list
from . import current, overview, redrawing
from .base import HIDDEN, Outcome

_own_ranges: dict[int, tuple[int, int, bool]] = {}  # by scene: the user's preview range, while a line loops


class _Shortcut(Operator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        try:
            return bool(lines.chosen(context.scene, redrawing.avatar(context)))
        except LipSyncError:
            return False


class LIPSYNC_OT_next_word(_Shortcut):
    bl_idname = "lipsync.next_word"
    bl_label = "Jump to Word"
    bl_description = "Move the playhead to the next or the previous word, from line to line"

    backwards: BoolProperty(options=HIDDEN)

    def execute(self, context: Context) -> Outcome:
        scene, avatar = context.scene, redrawing.avatar(context)
        way = -1 if self.backwards else 1  # frames times this rise in the direction of travel
        here, best = stretching.playhead(scene) * way, None
        records = [
            (line, record) for line in lines.of_avatar(scene, avatar) if (record := bake_record.read(line))
        ]
        for line, record in sorted(records, key=lambda each: each[1].span[::way][0] * way):
            near, far = (frame * way for frame in record.span[::way])
            if far <= here or (best and near > best[0]):  # its words need not be unpacked
                continue
            words = word_list.of_line(line)
            starts = [words.starts[index] for index in words.heard] if words else [record.timing.first]
            ahead = [
                (start * way, line.number)
                for start in starts
                if (stretching.scene_frame(scene, start) - scene.frame_current) * way > 0
            ]
            best = min([*ahead, best] if best else ahead, default=None)
        if not best:
            return {"CANCELLED"}
        current.choose_line(context, avatar, best[1])
        scene.frame_current = stretching.scene_frame(scene, best[0] * way)
        return {"FINISHED"}


class LIPSYNC_OT_loop_line(_Shortcut):
    bl_idname = "lipsync.loop_line"
    bl_label = "Loop Line"
    bl_description = "Play the current line over and over, as the preview range. Press again to stop"

    def execute(self, context: Context) -> Outcome:
        scene, is_on = context.scene, not is_looping(context)
        if is_on:
            own = scene.frame_preview_start, scene.frame_preview_end, scene.use_preview_range
            _own_ranges[scene.session_uid] = _own_ranges.get(scene.session_uid, own) if own[2] else own
            if not (frames := _frames_of_current_line(context)):
                return {"CANCELLED"}
            _set_range(context, *frames, True)
            scene.frame_current = frames[0]
        else:
            _set_range(
                context, *_own_ranges.pop(scene.session_uid, (scene.frame_start, scene.frame_end, False))
            )
        if not bpy.app.background and overview.is_playing(context) != is_on:
            bpy.ops.screen.animation_play()  # which also stops
        return {"FINISHED"}


def is_looping(context: Context) -> bool:
    scene = context.scene
    shown = scene.frame_preview_start, scene.frame_preview_end
    return scene.use_preview_range and shown == _frames_of_current_line(context)


def _frames_of_current_line(context: Context) -> tuple[int, int] | None:
    avatar = redrawing.avatar(context)
    current.follow(context, avatar)
    if not (line := current.current_line(context, avatar)):
        return None
    found = overview.of(context, avatar).statuses[line.number]
    return round(found.frame), max(round(found.end) - 1, round(found.frame))


def _set_range(context: Context, first: int, last: int, is_used: bool) -> None:
    """Blender keeps the start at or before the end, so the end is set on both sides of it."""
    scene = context.scene
    scene.use_preview_range = is_used
    scene.frame_preview_end, scene.frame_preview_start, scene.frame_preview_end = last, first, last


CLASSES = (LIPSYNC_OT_next_word, LIPSYNC_OT_loop_line)
