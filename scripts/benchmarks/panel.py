"""What the sidebar and the band cost with many lines. It needs a window, and the extension installed:

    blender --python scripts/benchmarks/panel.py

A redraw is the time in our own drawing code, the median of 9. For the sidebar it is that of the slowest
tab. A survey is what the panel works out once after each edit. The band is timed at several zooms.
"""

from __future__ import annotations

import os
import sys
import time
import traceback
from collections.abc import Callable, Generator, Iterator
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

import bpy

PACKAGE = next(name for name in sys.modules if name.endswith(".lipsync_addon"))
avatars, demo_head, overview, panels, drawing = (
    import_module(f"{PACKAGE}.blender.{name}")
    for name in ("avatars", "headless.demo.demo_head", "ui.overview", "ui.panels", "ui.band.drawing")
)
LINE = Path(str(demo_head.__file__)).with_name("line") / "hello.ogg"
LINES, LINE_FRAMES, REDRAWS = 200, 160, 9
LINES_IN_VIEW = (1, 3, 12, 200)  # with 3 the band is at its fullest, and 12 is the most that show words

lipsync: Any = bpy.ops.lipsync  # type: ignore[attr-defined]
window = bpy.data.window_managers[0].windows[0]
view: Any = next(area for area in window.screen.areas if area.type == "VIEW_3D")
spent: list[float] = []  # seconds, for each redraw


def timed(draw: Callable[..., None]) -> Callable[..., None]:
    def timed_draw(*arguments: object) -> None:
        began = time.thread_time()
        draw(*arguments)
        spent.append(time.thread_time() - began)

    return timed_draw


def seconds_of(work: Callable[[], object]) -> float:
    began = time.thread_time()
    work()
    return time.thread_time() - began


def region(kind: str) -> bpy.types.Region:
    return next(region for region in view.regions if region.type == kind)


def add_lines(count: int) -> None:
    """Each with its words, and bake them."""
    scene: Any = bpy.context.scene
    editor = scene.sequence_editor_create()
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences
    for number in range(count):
        strips.new_sound(f"line {number}", str(LINE), 1, 1 + number * LINE_FRAMES)
    scene.frame_end = count * LINE_FRAMES
    lipsync.add_lines(channel=1)
    for line in scene.lipsync.lines:
        line.text_file = str(LINE.with_suffix(".txt"))
    lipsync.bake_scene()


def redraw(kind: str) -> Generator[None, None, float]:
    spent.clear()
    while len(spent) < REDRAWS:
        region(kind).tag_redraw()
        yield
    return median(spent)


def sidebar() -> Generator[None, None, float]:
    view.ui_type, view.spaces[0].show_region_ui = "VIEW_3D", True
    while region("UI").active_panel_category == "UNSUPPORTED":
        yield
    times = []
    overview.hold(True)  # the survey is timed by itself
    region("UI").active_panel_category = "Lip Sync"  # type: ignore[assignment]
    for bpy.context.window_manager.lipsync_tab in panels.TABS:  # type: ignore[union-attr]
        times.append((yield from redraw("UI")))
    return max(times)


def band(lines_in_view: int) -> Generator[None, None, float]:
    view.ui_type, scene = "TIMELINE", window.scene
    yield
    scene.use_preview_range = True
    scene.frame_preview_start, scene.frame_preview_end = 1, lines_in_view * LINE_FRAMES
    with bpy.context.temp_override(window=window, area=view, region=region("WINDOW")):
        bpy.ops.anim.scene_range_frame()
    yield from redraw("WINDOW")  # in which the lines in view are worked out
    return (yield from redraw("WINDOW"))


def survey() -> None:
    overview.forget()
    overview.of(bpy.context, avatars.find(window.view_layer.objects.active))


def session() -> Iterator[None]:
    view.spaces[0].overlay.show_overlays = False  # they take long to draw without a graphics card
    bpy.data.batch_remove(bpy.data.objects)
    with bpy.context.temp_override(window=window, area=view):
        demo_head.build_head().lipsync.face = True
    panels.draw = timed(panels.draw)  # type: ignore[attr-defined]
    with bpy.context.temp_override(window=window, area=view):
        add_lines(LINES)
        print(
            f"survey of {LINES} lines: {min(seconds_of(survey) for _ in range(3)) * 1000:.0f} ms", flush=True
        )
    bpy.types.SpaceDopeSheetEditor.draw_handler_add(timed(drawing.draw), (), "WINDOW", "POST_PIXEL")
    for lines_in_view in LINES_IN_VIEW:
        redraw_s = yield from band(lines_in_view)
        print(f"band, {lines_in_view} of {LINES} lines in view: {redraw_s * 1000:.2f} ms", flush=True)
    redraw_s = yield from sidebar()
    print(f"sidebar: {redraw_s * 1000:.2f} ms")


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
