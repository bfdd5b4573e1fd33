"""Adding Lip Sync to Blender, and taking all of it away again."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import bpy
from bpy.props import CollectionProperty, PointerProperty, StringProperty

from . import gltf_export, migrations
from .keying import rest_values
from .storage import mouth_properties, path_remapping, schema, settings
from .transaction import transaction
from .ui import (
    base,
    clip_operators,
    cue_operators,
    direction_operators,
    editors,
    face_operators,
    fields,
    file_operators,
    line_operators,
    live,
    make_mouth_operators,
    mapping_operators,
    panels,
    redrawing,
    scene_operators,
    speech_operators,
    subtitle_operators,
    translations,
    widgets,
    word_operators,
)
from .words import markers

CLASSES: tuple[Any, ...] = (
    settings.LipSyncMappingRow,
    settings.LipSyncAvatar,
    schema.LipSyncLedgerPage,
    schema.LipSyncAnalysis,
    schema.LipSyncLine,
    schema.LipSyncScene,
    fields.LipSyncFields,
    base.LIPSYNC_OT_ask,
    *line_operators.CLASSES,
    *scene_operators.CLASSES,
    *face_operators.CLASSES,
    *file_operators.CLASSES,
    *cue_operators.CLASSES,
    *word_operators.CLASSES,
    *mapping_operators.CLASSES,
    *make_mouth_operators.CLASSES,
    *speech_operators.CLASSES,
    *clip_operators.CLASSES,
    *direction_operators.CLASSES,
    *subtitle_operators.CLASSES,
    *widgets.CLASSES,
    *panels.PANELS,
)

_registered = ExitStack()


@bpy.app.handlers.persistent
def _keep_overridden_settings(*_: object) -> None:
    """Blender 5 loses an override's settings unless the linked object has some, which reading makes."""
    for part in bpy.data.objects:
        if part.override_library:
            getattr(part.override_library.reference, "lipsync", None)


@bpy.app.handlers.persistent
def _upgrade_file(*_: object) -> None:
    migrations.upgrade_file()


def _upgrade_open_file(undo: ExitStack) -> None:
    """While Blender enables an add-on, it hides the file's data."""
    if hasattr(bpy.data, "scenes"):
        migrations.upgrade_file()
    else:
        bpy.app.timers.register(_upgrade_file)
        undo.callback(_cancel_timer, _upgrade_file)


def _cancel_timer(function: Any) -> None:
    if bpy.app.timers.is_registered(function):
        bpy.app.timers.unregister(function)


def register() -> None:
    """Does nothing if Lip Sync is registered already."""
    if hasattr(bpy.types.Scene, "lipsync"):
        return
    with transaction() as undo:
        for cls in CLASSES:
            bpy.utils.register_class(cls)
            undo.callback(bpy.utils.unregister_class, cls)
        for owner, group in (
            (bpy.types.Scene, schema.LipSyncScene),
            (bpy.types.Object, settings.LipSyncAvatar),
        ):
            owner.lipsync = PointerProperty(type=group, override=settings.OVERRIDABLE)  # type: ignore[union-attr]
            undo.callback(delattr, owner, "lipsync")
        bpy.types.Action.lipsync_ledger = CollectionProperty(type=schema.LipSyncLedgerPage)  # type: ignore[attr-defined]
        undo.callback(delattr, bpy.types.Action, "lipsync_ledger")
        bpy.types.Scene.lipsync_fields = PointerProperty(type=fields.LipSyncFields)  # type: ignore[attr-defined]
        undo.callback(delattr, bpy.types.Scene, "lipsync_fields")
        setattr(bpy.types.TimelineMarker, markers.TAG, StringProperty(options={"HIDDEN"}))
        undo.callback(delattr, bpy.types.TimelineMarker, markers.TAG)
        setattr(
            bpy.types.ID,
            rest_values.PROPERTY,
            StringProperty(options={"HIDDEN"}, override=settings.OVERRIDABLE),
        )
        undo.callback(delattr, bpy.types.ID, rest_values.PROPERTY)
        migrations.register(undo)
        editors.register(undo)
        gltf_export.register(undo)
        hooks: tuple[tuple[Any, Any], ...] = (
            (bpy.app.handlers.load_post, _upgrade_file),
            (getattr(bpy.app.handlers, "blend_import_post", []), _upgrade_file),  # from Blender 4.3
            (mouth_properties.on_change, live.show_change),
            (bpy.types.TOPBAR_MT_file_import, file_operators.draw_import),
            (bpy.types.TOPBAR_MT_file_export, file_operators.draw_export),
            (bpy.types.VIEW3D_MT_image_add, mapping_operators.draw_add),
            (bpy.app.handlers.frame_change_post, redrawing.after_frame_change),
            (bpy.app.handlers.depsgraph_update_post, redrawing.after_edit),
            (bpy.app.handlers.undo_post, redrawing.after_undo_or_load),
            (bpy.app.handlers.redo_post, redrawing.after_undo_or_load),
            (bpy.app.handlers.load_post, redrawing.after_undo_or_load),
            (bpy.app.handlers.save_pre, _keep_overridden_settings),
            (bpy.app.handlers.save_pre, path_remapping.before_save),
            (bpy.app.handlers.save_post, path_remapping.after_save),
            (bpy.app.handlers.save_post_fail, path_remapping.after_save),
        )
        for hook, function in hooks:
            hook.append(function)
            undo.callback(hook.remove, function)
        bpy.app.translations.register(__name__, translations.dictionary())
        undo.callback(bpy.app.translations.unregister, __name__)
        _upgrade_open_file(undo)
        if not bpy.app.background:
            bpy.app.timers.register(redrawing.watch, persistent=True)
            undo.callback(_cancel_timer, redrawing.watch)
        _registered.push(undo.pop_all())


def unregister() -> None:
    _registered.close()
