"""The top of the sidebar: who speaks, the current line, and the one button that bakes."""

from __future__ import annotations

import math

from bpy.types import Context, UILayout

from ...notices import few
from ..avatars import Avatar
from ..messages import shown, translated, wording
from ..sequencer import strips
from ..storage import settings
from ..storage.schema import Line
from . import current, make_mouth_operators, overview, speakers_panel
from .base import JobOperator, progress_text
from .overview import Overview
from .playback_operators import is_looping
from .widgets import paragraph, state_icon


def draw(layout: UILayout, context: Context, avatar: Avatar) -> None:
    known = overview.of(context, avatar)
    line, new_strip = current.current_line(context, avatar), current.new_strip(context, avatar)
    _avatar(layout.row(align=True), context, avatar)
    _sound_and_words(layout, context, known, line, new_strip)
    layout.prop(avatar.settings, "face")
    row = layout.row(align=True)
    row.scale_y = 1.6
    if JobOperator.progress:
        row.progress(text=progress_text(), factor=JobOperator.progress[0], translate=False)
    else:
        _main_button(row, context, known, line, new_strip)
    row = layout.row()
    _state(row, known, line, new_strip)
    if line:
        _playback(row.row(align=True), context)
    speakers_panel.offer_transcribing(layout, context, line)
    _hints(layout, context, avatar, known)


def _avatar(row: UILayout, context: Context, avatar: Avatar) -> None:
    row.menu("LIPSYNC_MT_avatars", text=avatar.name, icon="OUTLINER_OB_ARMATURE", translate=False)
    overlay = context.space_data.overlay if context.space_data.type == "VIEW_3D" else None  # type: ignore[attr-defined]
    if overlay and not overlay.show_bones:  # the way back from Frame Face
        row.prop(overlay, "show_bones", text="", icon="BONE_DATA")
    button = row.row(align=True)
    button.alignment = "RIGHT"
    button.operator("lipsync.frame_face")


def _playback(row: UILayout, context: Context) -> None:
    row.operator("lipsync.loop_line", text="", icon="LOOP_FORWARDS", depress=is_looping(context))
    row.prop(context.scene, "use_audio_scrub", text="", icon="SPEAKER")


def _sound_and_words(
    layout: UILayout, context: Context, known: Overview, line: Line | None, new_strip: str
) -> None:
    column = layout.column(align=True)
    row, name = column.row(align=True), known.statuses[line.number].name if line else new_strip
    row.menu("LIPSYNC_MT_sounds", text=name or wording("Choose the audio"), icon="SOUND", translate=False)
    row.operator("lipsync.add_sound", text="", icon="FILE_FOLDER")
    words = column.row(align=True)
    words.enabled = bool(new_strip or (line and line.strip_id))
    if line and not line.transcript and (line.text or line.text_file):
        words.prop(line, "text" if line.text else "text_file", text="")
    else:
        fields = context.scene.lipsync_fields  # type: ignore[attr-defined]
        words.prop(fields, "transcript", text="", icon="TEXT", placeholder="What is said (optional)")


def _main_button(row: UILayout, context: Context, known: Overview, line: Line | None, new_strip: str) -> None:
    """It says what it will do."""
    due = sum(known.due.values())
    if new_strip:
        text = wording("Bake {line}", line=new_strip)
        row.operator("lipsync.bake", text=text, icon="PLAY_SOUND", translate=False).strip = new_strip
    elif due:
        is_just_this = due == 1 and line and known.statuses[line.number].needs_baking
        text = wording("Bake") if is_just_this else wording("Bake All ({count})", count=due)
        row.operator("lipsync.bake_scene", text=text, icon="PLAY_SOUND", translate=False)
    elif line:
        row.operator("lipsync.bake_line", text="Bake Again", icon="FILE_REFRESH")
    elif strips.sounds(strips.edit_scene(context)):
        row.operator("wm.call_menu", text="Choose the audio", icon="SOUND").name = "LIPSYNC_MT_sounds"
    else:
        row.operator("lipsync.add_sound", icon="FILE_FOLDER")


def _state(row: UILayout, known: Overview, line: Line | None, new_strip: str) -> None:
    """Always one row, so that an edit moves nothing below it from under the mouse."""
    if not line:
        row.label(text="Not baked yet" if new_strip else "No lines yet", icon="RADIOBUT_OFF")
        return
    found = known.statuses[line.number]
    text = translated(found.state.value)
    if (found.edited or line.cues) and not found.needs_baking:
        text = wording("{state}, with your edits", state=text)
    row.label(text=text, icon=state_icon(found.state), translate=False)


def _has_no_mouth(avatar: Avatar) -> bool:
    return not settings.mapping(avatar)


def _hints(layout: UILayout, context: Context, avatar: Avatar, known: Overview) -> None:
    """What a first-time user would trip over, each with its fix."""
    scene = context.scene
    if overview.remembered(context, avatar, _has_no_mouth):
        paragraph(layout, context, wording("No mouth was found. Make one, or map yours under Rig"), "ERROR")
        make_mouth_operators.draw_buttons(layout, context)
    if other := current.other_speaker(context, avatar):
        text = wording("{line} is a line of {avatar}", line=other[0], avatar=other[1])
        layout.operator("lipsync.choose_avatar", text=text, icon="FORWARD", translate=False).name = other[1]
    if others := [name for name in known.due if name != avatar.name]:
        paragraph(layout, context, wording("{names} has lines to bake too", names=few(others)), "INFO")
    for warning in known.warnings:
        paragraph(layout, context, shown(warning), "INFO")
    if (last := math.ceil(known.last_frame) - 1) > scene.frame_end:
        text = wording("Extend the Scene to Frame {frame}", frame=last)
        layout.operator("lipsync.fit_scene", text=text, icon="ERROR", translate=False)
    if known.speakers and scene.sync_mode != "AUDIO_SYNC":
        layout.operator("lipsync.sync_audio", text="Sync Playback to Audio", icon="INFO")
