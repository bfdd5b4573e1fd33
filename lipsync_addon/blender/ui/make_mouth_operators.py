"""Giving a head a mouth, and taking it away again."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.props import EnumProperty, FloatVectorProperty
from bpy.types import Context, Event, UILayout
from bpy_extras import view3d_utils
from mathutils import Vector

from ...errors import LipSyncError, refusal
from .. import make_mouth
from ..messages import wording
from .base import UNREMEMBERED, AvatarOperator, Outcome

_KINDS = [
    ("SHAPES", "Own Lips", "Shape keys move the head's own lips. Sealed lips are cut open and get teeth"),
    ("DRAWN", "Drawn Mouth", "A flat mouth lies on the surface, and the head stays as it is"),
]
_STYLES = [
    ("CARTOON", "Cartoon", "A dark outline, with teeth and a tongue"),
    ("LIPS", "Full Lips", "Red lips, with teeth and a tongue"),
    ("ROBOT", "Robot", "A square slot with two bars of light"),
]
_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "NUMPAD")


class LIPSYNC_OT_make_mouth(AvatarOperator):
    bl_idname = "lipsync.make_mouth"
    bl_label = "Make Mouth"
    bl_description = (
        "Give a head with no mouth rig the shape keys to speak. "
        "If no human-like mouth is found, or with Shift, click its two corners"
    )
    bl_options = {"REGISTER", "UNDO"}

    kind: EnumProperty(name="Kind", description="What speaks", items=_KINDS, options=UNREMEMBERED)
    style: EnumProperty(name="Style", description="How a drawn mouth looks", items=_STYLES)
    left: FloatVectorProperty(
        name="Left Corner",
        description="The corner on the character's own left, in the world",
        subtype="TRANSLATION",
        options=UNREMEMBERED,
    )
    right: FloatVectorProperty(
        name="Right Corner",
        description="The corner on the character's own right, in the world",
        subtype="TRANSLATION",
        options=UNREMEMBERED,
    )

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        self.layout.prop(self, "kind")
        if self.kind == "DRAWN":
            self.layout.prop(self, "style")
        if self.properties.is_property_set("left"):
            self.layout.prop(self, "left")
            self.layout.prop(self, "right")

    def execute(self, context: Context) -> Outcome:
        return self.attempt(lambda: self._make(context))

    def invoke(self, context: Context, event: Event) -> Outcome:
        can_click = not bpy.app.background and context.area and context.area.type == "VIEW_3D"
        if not can_click or self.properties.is_property_set("left"):
            return self.execute(context)
        return self.attempt(lambda: self._make_or_ask(context, event))

    def modal(self, context: Context, event: Event) -> Outcome:
        if event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        if event.type.startswith(_NAVIGATION) or (event.alt and event.type == "LEFTMOUSE"):
            return {"PASS_THROUGH"}
        if (event.type, event.value) != ("LEFTMOUSE", "PRESS") or not (hit := _clicked(context, event)):
            return {"RUNNING_MODAL"}
        self._clicks.append(hit)
        if len(self._clicks) == 1:
            context.area.header_text_set(wording("Now click the other corner. Esc cancels"))
            return {"RUNNING_MODAL"}
        self.cancel(context)
        # The character faces the user, so its own left is on the right of the screen.
        self.right, self.left = (point for _, point in sorted(self._clicks, key=lambda click: click[0]))
        return self.execute(context)

    def cancel(self, context: Context) -> None:
        context.area.header_text_set(None)
        context.window.cursor_modal_restore()

    def _make(self, context: Context) -> Outcome:
        given = [getattr(self, side) for side in ("left", "right") if self.properties.is_property_set(side)]
        if len(given) == 1:
            raise refusal("one-corner", "Give both corners of the mouth, left and right, or neither")
        face = make_mouth.make(context.view_layer.objects.active, self.kind, given or None, self.style)
        return self.succeed((), wording("{name} can speak now", name=face.name))

    def _make_or_ask(self, context: Context, event: Event) -> Outcome:
        """A drawn mouth goes where the user wants it, so it is never searched for."""
        make_mouth.speechless_meshes(context.view_layer.objects.active)
        if self.kind == "SHAPES" and not event.shift:
            try:
                return self._make(context)
            except LipSyncError as error:
                if error.code != "mouth-not-found":
                    raise
        self._clicks: list[tuple[int, Vector]] = []
        context.area.header_text_set(wording("Click one corner of the mouth. Esc cancels"))
        context.window.cursor_modal_set("CROSSHAIR")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}


class LIPSYNC_OT_remove_mouth(AvatarOperator):
    bl_idname = "lipsync.remove_mouth"
    bl_label = "Remove Mouth"
    bl_description = "Take away all that Make Mouth added, and give the original mesh back"

    def execute(self, context: Context) -> Outcome:
        return self.attempt(lambda: self.succeed(make_mouth.remove(context.view_layer.objects.active)))


def draw_buttons(layout: UILayout, context: Context) -> None:
    """They need no avatar, since a plain mesh is none until it has a mouth."""
    if make_mouth.has_made_mouth(context.view_layer.objects.active):
        layout.operator("lipsync.remove_mouth", icon="X")
        return
    row = layout.row(align=True)
    row.operator("lipsync.make_mouth", icon="SHAPEKEY_DATA").kind = "SHAPES"
    row.operator("lipsync.make_mouth", text="Draw Mouth", icon="GREASEPENCIL").kind = "DRAWN"


def _clicked(context: Context, event: Event) -> tuple[int, Vector] | None:
    """The mouse's x, and the point of the scene under it. The context's own region is the sidebar."""
    for region in context.area.regions:
        mouse = (event.mouse_x - region.x, event.mouse_y - region.y)
        if region.type == "WINDOW" and 0 <= mouse[0] < region.width and 0 <= mouse[1] < region.height:
            origin = view3d_utils.region_2d_to_origin_3d(region, region.data, mouse)
            direction = view3d_utils.region_2d_to_vector_3d(region, region.data, mouse)
            point = make_mouth.first_hit(context.view_layer.objects.active, origin, direction)
            return None if point is None else (event.mouse_x, point)
    return None


CLASSES: tuple[Any, ...] = (LIPSYNC_OT_make_mouth, LIPSYNC_OT_remove_mouth)
