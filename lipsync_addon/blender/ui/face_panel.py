"""The Face sub-panel: mood, gaze, and each part's switch and amount."""

from __future__ import annotations

from bpy.types import Context, UILayout

from ...motion import FACE_LAYERS, Layer
from ..avatars import Avatar
from ..baking import face
from ..storage import face_properties
from . import current, overview
from .translations import CONTEXT

_lacking: list[tuple[object, list[Layer]]] = []  # with the overview for which it was worked out


def draw(layout: UILayout, context: Context, avatar: Avatar) -> None:
    settings = avatar.settings
    layout.active = settings.face
    _mood(layout, settings, "Mood")
    if line := current.current_line(context, avatar):
        _mood(layout, line, "This Line")
    column = layout.column(align=True)
    _labelled(column, "Look At").prop(settings, "look_at", text="", text_ctxt=CONTEXT)
    if settings.look_at == "object":
        _labelled(column, "").prop(settings, "look_object", text="")
    _labelled(layout, "Take").prop(settings, "seed", text="")

    column, absent = layout.column(align=True), _lacking_parts(context, avatar)
    for layer in FACE_LAYERS:
        split = column.split(factor=0.35, align=True)
        split.prop(settings, face_properties.switch_name(layer), text=layer.title(), text_ctxt=CONTEXT)
        row = split.row(align=True)
        if layer in absent:
            row.label(text="Not on this rig")
            continue
        row.prop(settings, face_properties.amount_name(layer), text="", slider=True)
        row.operator("lipsync.bake_face", text="", icon="FILE_REFRESH").part = layer.name
        row.operator("lipsync.remove_face", text="", icon="X").part = layer.name
    layout.prop(settings, "face_from_rest")
    row = layout.row(align=True)
    row.operator("lipsync.bake_face")
    row.operator("lipsync.remove_face", text="", icon="TRASH")


def _mood(layout: UILayout, holder: object, label: str) -> None:
    row = _labelled(layout, label)
    row.prop(holder, "mood", text="", text_ctxt=CONTEXT)
    if getattr(holder, "mood", "") != "avatar":
        row.prop(holder, "mood_strength", text="", slider=True)


def _labelled(layout: UILayout, label: str) -> UILayout:
    split = layout.split(factor=0.35, align=True)
    split.label(text=label, text_ctxt=CONTEXT)
    return split.row(align=True)


def _lacking_parts(context: Context, avatar: Avatar) -> list[Layer]:
    known = overview.of(context, avatar)
    if not _lacking or _lacking[0][0] is not known:
        _lacking[:] = [(known, face.lacking(avatar))]
    return _lacking[0][1]
