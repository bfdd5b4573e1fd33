"""Run by a real Blender, with a window and the extension installed. It prints PASSED at its end."""

import os
import sys
import traceback
from pathlib import Path

import bpy
import numpy as np
from bl_ext.user_default.lipsync_addon.blender.headless import demo_head
from bl_ext.user_default.lipsync_addon.blender.ui import base, panels

lipsync, drawn = bpy.ops.lipsync, set()
window = bpy.context.window_manager.windows[0]
view = next(area for area in window.screen.areas if area.type == "VIEW_3D")
sidebar = next(region for region in view.regions if region.type == "UI")


def open_all_panels():
    for panel in reversed(panels.PANELS):
        bpy.utils.unregister_class(panel)
    for panel in panels.PANELS:

        def noting(draw):
            return lambda self, context: draw(self, context) or drawn.add(self.bl_label)

        panel.bl_options, panel.draw = set(), noting(panel.draw)
        bpy.utils.register_class(panel)


def redraw():
    drawn.clear()
    while len(drawn) <= len(panels.SECTIONS):
        sidebar.tag_redraw()
        yield


def click(operator, **options):
    with bpy.context.temp_override(window=window, area=view):
        return operator("INVOKE_DEFAULT", True, **options)


def is_speaking():
    return bool(bpy.data.objects["Wolf3D_Head"].data.shape_keys.animation_data)


def session(folder):
    import soundfile

    samples, rate = soundfile.read(Path(demo_head.__file__).with_name("line") / "hello.ogg")
    soundfile.write(folder / "long.wav", np.tile(samples, 40), rate)
    bpy.data.batch_remove(bpy.data.objects)
    with bpy.context.temp_override(window=window, area=view):
        demo_head.build_head()
        bpy.ops.ed.undo_push(message="Head")
    open_all_panels()
    view.spaces[0].show_region_ui = True
    while sidebar.active_panel_category == "UNSUPPORTED":
        yield
    sidebar.active_panel_category = "Lip Sync"
    yield from redraw()

    assert click(lipsync.bake, filepath=str(folder / "long.wav")) == {"RUNNING_MODAL"}
    window.event_simulate("ESC", "PRESS")
    while base.JobOperator.progress:
        yield
    assert not is_speaking() and not bpy.data.sounds and not bpy.context.scene.lipsync.lines

    click(lipsync.bake, filepath=str(folder / "long.wav"))
    shares = set()
    while base.JobOperator.progress:
        shares.add(base.JobOperator.progress[0])
        yield
    assert is_speaking() and len(shares) > 2  # this timer ran, so the window was alive
    yield from redraw()
    for step, speaks in ((bpy.ops.ed.undo, False), (bpy.ops.ed.redo, True)):
        with bpy.context.temp_override(window=window):
            step()
        assert is_speaking() == speaks

    click(lipsync.edit_mapping)
    bpy.context.preferences.view.language = "ja_JP"
    yield from redraw()
    assert bpy.app.translations.pgettext_iface("Bake All Lines", "Operator") == "すべてのセリフをベイク"
    assert "ベイク中" in base.wording("Baking {share:.0%}. Esc stops", share=0)


def advance(steps):
    try:
        next(steps)
        return 0.01
    except StopIteration:
        print("PASSED")
    except Exception:
        traceback.print_exc()
    sys.stdout.flush()
    os._exit(0)


steps = session(Path(sys.argv[-1]))
bpy.app.timers.register(lambda: advance(steps), persistent=True)
