"""The Rig sub-panel: what was detected, a preview of each shape, and the mapping editor."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from bpy.types import Context, UILayout

from ...notices import few
from ...rigs.mapping import EXPRESSIONS
from ...track import SHAPES, VISEMES
from ..avatars import Avatar
from ..messages import shown, wording
from ..storage import settings
from ..targets.kinds.bone_face import BoneEyes, BoneMixer, BoneMouth
from ..targets.kinds.mapped_expressions import MappedExpressions
from ..targets.mapping import reporting
from ..targets.rig import Rig
from ..targets.target import Part
from . import make_mouth_operators, overview
from .widgets import paragraph


class _View(NamedTuple):
    """What the panel says of a rig."""

    name: str  # empty if nothing was found
    notes: list[str]
    problems: list[str]
    shapes: dict[str, str]  # the controls of each row's target
    expressions: dict[str, str]  # the same for the lids and brows
    can_blend: bool
    has_lips: bool


_cache: list[tuple[object, _View]] = []


def draw(layout: UILayout, context: Context, avatar: Avatar) -> None:
    view, own = _view(context, avatar), avatar.settings
    if view.name:
        layout.label(text=view.name, icon="CHECKMARK", translate=False)
    elif not own.own_mapping:
        paragraph(layout, context, wording("No known mouth rig. Map yours with Edit Mapping"), "ERROR")
    for note in view.notes:
        paragraph(layout, context, note)
    for problem in view.problems:
        paragraph(layout, context, problem, "ERROR")
    if view.name and not view.has_lips:
        make_mouth_operators.draw_buttons(layout, context)
    if own.own_mapping:
        _draw_shapes(layout, view.shapes)
        header, body = layout.panel("lipsync_expressions", default_closed=True)
        header.label(text="Eyes and Brows")
        if body:
            _draw_shapes(body, view.expressions)
        _draw_rows(layout, avatar, view)
    elif view.name:
        _draw_previews(layout, view)
    buttons = layout.column(align=True)
    buttons.operator("lipsync.reset_mapping" if own.own_mapping else "lipsync.edit_mapping")
    row = buttons.row(align=True)
    row.operator("lipsync.load_mapping", text="Load", icon="FILE_FOLDER")
    row.operator("lipsync.save_mapping", text="Save", icon="FILE_TICK")


def _draw_previews(layout: UILayout, view: _View) -> None:
    grid = layout.grid_flow(row_major=True, columns=5, even_columns=True, align=True)
    for target in view.shapes:
        grid.operator("lipsync.show_shape", text=target.split()[1], translate=False).target = target


def _draw_shapes(layout: UILayout, shapes: dict[str, str]) -> None:
    """A row for each shape: its preview, what shows it, and a button that takes the present mouth."""
    column = layout.column(align=True)
    column.scale_y = 0.8  # so that the editor fits a laptop's screen
    for target, controls in shapes.items():
        kind, name = target.split()
        split = column.split(factor=0.5, align=True)
        text = name if kind == "viseme" else (settings.SHAPE_LABELS | settings.EXPRESSION_LABELS)[name]
        split.operator("lipsync.show_shape", text=text, translate=kind != "viseme").target = target
        row = split.row(align=True)
        row.label(text=f" {controls}", translate=False)
        row.operator("lipsync.take_shape", text="", icon="EYEDROPPER").target = target


def _draw_rows(layout: UILayout, avatar: Avatar, view: _View) -> None:
    own = avatar.settings
    if view.can_blend:
        layout.prop(own, "switched")
    header, body = layout.panel("lipsync_rows", default_closed=True)
    header.label(text="Controls and Weights")
    if not body:
        return
    row = body.row()
    row.template_list("LIPSYNC_UL_mapping", "", own, "rows", own, "row_index", rows=6)
    side = row.column(align=True)
    side.operator("lipsync.add_mapping_row", text="", icon="ADD")
    side.operator("lipsync.remove_mapping_row", text="", icon="REMOVE")
    for chosen in own.rows[own.row_index : own.row_index + 1]:
        fields = body.split(factor=0.27, align=True)
        fields.prop(chosen, "target", text="")
        fields.prop(chosen, "key", text="", icon="SHAPEKEY_DATA")
    if avatar.armature:
        body.prop(own, "jaw_bone", text="", icon="BONE_DATA", placeholder="Jaw Bone")
    if own.jaw_bone:
        body.prop(own, "jaw_degrees")


def _view(context: Context, avatar: Avatar) -> _View:
    """Worked out again only when the scene has changed."""
    known = overview.of(context, avatar)
    if not _cache or _cache[0][0] is not known:
        _cache[:] = [(known, _survey(avatar))]
    return _cache[0][1]


def _survey(avatar: Avatar) -> _View:
    rig = settings.rig(avatar)
    mapping, unused = rig.mapping, rig.unused_names()
    kind, names, mixes = (
        ("viseme", VISEMES, mapping.visemes) if mapping.visemes else ("shape", SHAPES, mapping.shapes)
    )
    problems = [shown(warning) for warning in reporting.warnings(rig)] if mapping else []
    if mapping.missing:
        problems.append(wording("Missing: {names}", names=", ".join(mapping.missing)))
    notes = [wording("Unused: {names}", names=", ".join(unused))] if unused else []
    notes += _guesses(rig)
    return _View(
        reporting.description(rig) if mapping else "",
        notes + ([wording("Jaw bone: {name}", name=mapping.jaw_bone)] if rig.jaw else []),
        problems,
        {f"{kind} {name}": few(control for control, _ in mixes.get(name, ())) for name in names},
        {f"face {name}": _player_of(rig, name) for name in EXPRESSIONS},
        not (rig.face and rig.face.switched),
        mapping.has_lips,
    )


def _guesses(rig: Rig) -> Iterator[str]:
    """What was found by measuring, and not by its name."""
    if rig.mapping.measured:
        names = (
            _bones(rig.face, rig.face_controls) if isinstance(rig.face, BoneMouth) else rig.mapping.matched
        )
        yield wording("Mouth guessed by measuring: {names}", names=few(names or [rig.mapping.jaw_bone]))
    for part in rig.parts.values():
        if isinstance(part, BoneEyes | MappedExpressions):
            guessed = [name for name in rig.controls[part.label] if name not in rig.mapping.face]
            if names := [each for name in guessed for each in _movers(part, name)]:
                yield wording("Lids and brows guessed by measuring: {names}", names=few(names))


def _player_of(rig: Rig, expression: str) -> str:
    parts = (part for part in rig.parts.values() if expression in rig.controls[part.label])
    return few(name for part in parts for name in _movers(part, expression))


def _movers(part: Part, control: str) -> list[str]:
    """The shape keys or bones behind a control."""
    if isinstance(part, MappedExpressions):
        return [name for name, _ in part.mixes[control]]
    return _bones(part, [control]) if isinstance(part, BoneMixer) else [control]


def _bones(part: BoneMixer, controls: list[str]) -> list[str]:
    return [bone for control in controls for bone in part.bone_moves(control)]
