"""The Advanced tab: the quality of the analysis."""

from __future__ import annotations

from bpy.types import Context, UILayout

from ...speech import encoder_file
from ...speech.quality import BEST
from ..avatars import Avatar
from ..messages import wording
from ..storage import lines
from .widgets import paragraph


def draw(layout: UILayout, context: Context, avatar: Avatar) -> None:
    stored = lines.store(context.scene)
    layout.label(text="Quality")
    layout.row().prop(stored, "quality", expand=True)
    if stored.quality == BEST and not encoder_file.find():
        paragraph(layout, context, wording("Fast is used until you run `lipsync download`"), "INFO")
