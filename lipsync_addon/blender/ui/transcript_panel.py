"""The Transcript sub-panel: where the current line's words come from, and who says them."""

from __future__ import annotations

from bpy.types import Context, UILayout

from ..avatars import Avatar
from ..messages import shown, wording
from ..storage import analysis_cache
from . import speakers_panel, words_panel
from .current import current_line, new_strip
from .widgets import paragraph


def draw(layout: UILayout, context: Context, avatar: Avatar) -> None:
    line = current_line(context, avatar)
    if (line and line.strip_id) or new_strip(context, avatar):
        speakers_panel.draw_buttons(layout, context, avatar)
    if not line or not line.strip_id:
        paragraph(layout, context, wording("Bake the audio first, or type its words above"), "INFO")
        return
    speakers_panel.draw_speakers(layout, context, avatar, line)
    block = layout.row()
    block.active = not line.transcript
    block.template_ID(line, "text", open="text.open")
    file = layout.row()
    file.active = not (line.transcript or line.text)
    file.prop(line, "text_file", text="", placeholder="or a text file")
    words_panel.draw_listening(layout, context, line)
    for warning in analysis_cache.analysis(line).warnings if line.analysis else ():
        paragraph(layout, context, shown(warning), "ERROR")
