"""The buttons that find words and speakers, and the list of the speakers that were found."""

from __future__ import annotations

from bpy.types import Context, UILayout

from ...speech.voices.turns import MOST_SPEAKERS
from .. import avatars
from ..avatars import Avatar
from ..baking import conversations
from ..messages import wording
from ..storage import analysis_cache
from ..storage.analysis_settings import turns_of
from ..storage.schema import Line
from . import current, turn_list
from .widgets import paragraph

POOR_CONFIDENCE = {"best": 0.8, "fast": 0.7}  # below most clean speech, and above most in a noisy room


def draw_buttons(layout: UILayout, context: Context, avatar: Avatar) -> None:
    row = layout.row(align=True)
    row.operator("lipsync.transcribe", icon="TEXT").strip = current.new_strip(context, avatar)
    row.menu("LIPSYNC_MT_find_speakers", icon="COMMUNITY")


def offer_transcribing(layout: UILayout, context: Context, line: Line | None) -> None:
    if line and is_heard_poorly(line):
        box = layout.box()
        text = wording("This audio is hard to follow. Its words would help the lips")
        paragraph(box, context, text, "INFO")
        box.operator("lipsync.transcribe", icon="TEXT")


def is_heard_poorly(line: Line) -> bool:
    """Whether the model was unsure of the phonemes, and had no transcript to help."""
    if not (line.strip_id and line.analysis) or line.transcript or line.text or line.text_file:
        return False
    analysis = analysis_cache.analysis(line)
    return 0 < (analysis.confidence or 0) < POOR_CONFIDENCE.get(analysis.quality, 0)


def draw_speakers(layout: UILayout, context: Context, avatar: Avatar, line: Line) -> None:
    """Draws nothing until speakers have been found."""
    if not line.turns:
        return
    box, names = layout.box(), conversations.names(line)
    heading = box.row()
    heading.label(text="Speakers and Their Characters")
    heading.operator("lipsync.forget_speakers", text="", icon="X", emboss=False)
    column = box.column(align=True)
    column.context_pointer_set("lipsync_line", line)
    for place, name in enumerate(names[:MOST_SPEAKERS]):
        row = column.row(align=True)
        row.operator("lipsync.play_speaker", text="", icon="PLAY").speaker = name
        row.operator("lipsync.rename_speaker", text=name, translate=False).speaker = name
        cast = [avatars.find(each.avatar).name for each in conversations.lines_of(line, name) if each.avatar]
        row.menu(
            f"LIPSYNC_MT_character_{place}", text=cast[0] if cast else wording("Nobody"), translate=False
        )
    if not line.speaker.strip():
        paragraph(
            box,
            context,
            wording("{avatar} says every turn until given a speaker", avatar=avatar.name),
            "INFO",
        )
    _turn(box.column(align=True), context, line, names)


def _turn(column: UILayout, context: Context, line: Line, names: list[str]) -> None:
    """The one at the playhead, with a button for each speaker that it can be given to."""
    turns, index = turns_of(line), turn_list.at_playhead(line, context.scene)
    row = column.row(align=True)
    for other, icon in ((index - 1, "PREV_KEYFRAME"), (index, "PLAY"), (index + 1, "NEXT_KEYFRAME")):
        frames = turn_list.frames(line, *turns[other][:2]) if 0 <= other < len(turns) else range(0)
        cell = row.row(align=True)
        cell.enabled = bool(frames)
        text = wording("Turn {place} of {count}", place=index + 1, count=len(turns)) if other == index else ""
        button = cell.operator("lipsync.play_word", text=text, icon=icon, translate=False)  # type: ignore[arg-type]
        button.first, button.stop = frames.start, frames.stop
    row.operator("lipsync.split_turn", text="", icon="SPLIT_VERTICAL")
    grid = column.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
    for name in names:
        button = grid.operator(
            "lipsync.give_turn", text=name, depress=name == turns[index].speaker, translate=False
        )
        button.speaker, button.index = name, index
