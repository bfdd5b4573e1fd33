"""What the sidebar costs with many lines. It needs a window, and the extension installed:

    blender --python scripts/benchmarks/panel.py

A redraw is the time in our panels' own code during playback, with all of them open. A survey is what the
panel works out once after each edit.
"""

from __future__ import annotations

import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

import bpy

PACKAGE = next(name for name in sys.modules if name.endswith(".lipsync_addon"))
avatars, demo_head, overview, panels = (
    import_module(f"{PACKAGE}.blender.{name}")
    for name in ("avatars", "headless.demo_head", "ui.overview", "ui.panels")
)
LINE = Path(str(demo_head.__file__)).with_name("line") / "hello.ogg"
LINE_FRAMES, REDRAWS = 160, 60

lipsync: Any = bpy.ops.lipsync  # type: ignore[attr-defined]
window = bpy.data.window_managers[0].windows[0]
view: Any = next(area for area in window.screen.areas if area.type == "VIEW_3D")
sidebar = next(region for region in view.regions if region.type == "UI")
spent: list[float] = []  # seconds, for each redraw


def timed(draw: Callable[[Any, Any], None], is_main: bool) -> Callable[[Any, Any], None]:
    def timed_draw(panel: bpy.types.Panel, context: bpy.types.Context) -> None:
        began = time.thread_time()
        draw(panel, context)
        if is_main:
            spent.append(0)
        spent[-1] += time.thread_time() - began

    return timed_draw


def open_and_time_the_panels() -> None:
    for panel in reversed(panels.PANELS):
        bpy.utils.unregister_class(panel)
    for panel in panels.PANELS:
        panel.bl_options, panel.draw = set(), timed(panel.draw, panel.bl_label == "Lip Sync")
        bpy.utils.register_class(panel)


def bake_lines(count: int) -> float:
    """Add lines up to so many, and return the seconds that Bake All takes over all of them."""
    scene: Any = bpy.context.scene
    editor = scene.sequence_editor_create()
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences
    for number in range(len(strips), count):
        strips.new_sound(f"line {number}", str(LINE), 1, 1 + number * LINE_FRAMES)
    scene.frame_end = count * LINE_FRAMES
    lipsync.add_lines(channel=1)
    lipsync.bake_all()
    began = time.thread_time()
    lipsync.bake_all()
    return time.thread_time() - began


def survey() -> float:
    overview.forget()
    began = time.thread_time()
    overview.of(bpy.context, avatars.find(window.view_layer.objects.active))
    return time.thread_time() - began


def session() -> Iterator[None]:
    bpy.data.batch_remove(bpy.data.objects)
    with bpy.context.temp_override(window=window, area=view):
        demo_head.build_head()
    open_and_time_the_panels()
    view.spaces[0].show_region_ui = True
    while sidebar.active_panel_category == "UNSUPPORTED":
        yield
    sidebar.active_panel_category = "Lip Sync"
    for count in (50, 200):
        with bpy.context.temp_override(window=window, area=view):
            rebake_s, survey_s = bake_lines(count), min(survey() for _ in range(3))
            bpy.ops.screen.animation_play()
        spent.clear()
        while len(spent) < REDRAWS:
            yield
        with bpy.context.temp_override(window=window, area=view):
            bpy.ops.screen.animation_cancel()
        print(
            f"{count} lines: redraw {median(spent) * 1000:.2f} ms, survey {survey_s * 1000:.0f} ms,", end=" "
        )
        print(f"baking all again {rebake_s:.2f} s")


def advance(steps: Iterator[None]) -> float:
    try:
        next(steps)
        return 0.01
    except StopIteration:
        pass
    except Exception:
        traceback.print_exc()
    sys.stdout.flush()
    os._exit(0)


steps = session()
bpy.app.timers.register(lambda: advance(steps), persistent=True)
