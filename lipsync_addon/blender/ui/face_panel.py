"""The Face tab: mood, gaze, and each part's switch and amount."""

from __future__ import annotations

import bpy
from bpy.types import Context, UILayout

from ...motion import FACE_LAYERS, Layer
from ..avatars import Avatar
from ..baking import face
from ..messages import wording
from ..storage import face_properties
from . import current, file_operators, overview
from .translations import CONTEXT
from .widgets import live

_LABEL_SHARE = 0.32  # of the width


def draw(layout: UILayout, context: Context, avatar: Avatar) -> None:
    settings = avatar.settings
    whole, layout = layout, layout.column()
    layout.active = settings.face
    column = live(layout, context)
    _labelled(column, "Mood").prop(settings, "mood", text="", text_ctxt=CONTEXT)
    if line := current.current_line(context, avatar):
        _labelled(column, "This Line").prop(line, "mood", text="", text_ctxt=CONTEXT)
        if line.mood != "avatar":
            _labelled(column, "").prop(line, "mood_strength", text="Amount", slider=True)
    _look(live(layout, context), context, avatar)
    column, absent = layout.column(align=True), overview.remembered(context, avatar, face.lacking)
    for layer in FACE_LAYERS:
        _part(column, context, avatar, layer, layer in absent)
    layout.prop(settings, "face_from_rest")
    row = layout.row(align=True)
    live(row, context).prop(settings, "seed", text="Take", text_ctxt=CONTEXT)
    row.operator("lipsync.bake_face")
    row.operator("lipsync.remove_face", text="", icon="TRASH")
    if line:
        file_operators.draw_capture(whole, context, line)


def _look(column: UILayout, context: Context, avatar: Avatar) -> None:
    _labelled(column, "Look At").prop(avatar.settings, "look_at", text="", text_ctxt=CONTEXT)
    if avatar.settings.look_at == "object":
        _labelled(column, "").prop(avatar.settings, "look_object", text="")
    column.label(
        text=overview.remembered(context, avatar, _what_is_looked_at), icon="HIDE_OFF", translate=False
    )


def _what_is_looked_at(avatar: Avatar) -> str:
    name = face.look_target_name(bpy.context.scene, avatar)
    return wording("Looks at {name}", name=name) if name else wording("Looks ahead")


def _part(column: UILayout, context: Context, avatar: Avatar, layer: Layer, is_absent: bool) -> None:
    split = column.split(factor=_LABEL_SHARE, align=True)
    live(split, context).prop(
        avatar.settings, face_properties.switch_name(layer), text=layer.title(), text_ctxt=CONTEXT
    )
    row = split.row(align=True)
    if is_absent:
        row.label(text="Not on this rig")
        return
    live(row, context).prop(avatar.settings, face_properties.amount_name(layer), text="Amount", slider=True)
    row.operator("lipsync.bake_face", text="", icon="FILE_REFRESH").part = layer.name
    row.operator("lipsync.remove_face", text="", icon="X").part = layer.name


def _labelled(layout: UILayout, label: str) -> UILayout:
    split = layout.split(factor=_LABEL_SHARE, align=True)
    split.label(text=label, text_ctxt=CONTEXT)
    return split.row(align=True)
