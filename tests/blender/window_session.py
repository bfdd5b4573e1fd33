"""Run by a real Blender, with a window and the extension installed. It prints PASSED at its end."""

import os
import sys
import traceback
from pathlib import Path

import bpy
import numpy as np
from bl_ext.user_default.lipsync_addon.blender.animation import actions
from bl_ext.user_default.lipsync_addon.blender.headless.demo import demo_head
from bl_ext.user_default.lipsync_addon.blender.ui import base, direction_edits, panels
from bl_ext.user_default.lipsync_addon.blender.ui.band import contents, drawing
from bl_ext.user_default.lipsync_addon.blender.ui.band.contents import Lane, Look
from bpy_extras.view3d_utils import location_3d_to_region_2d

LINE = Path(demo_head.__file__).with_name("line") / "hello.ogg"

lipsync, drawn = bpy.ops.lipsync, set()
window = bpy.context.window_manager.windows[0]
view, timeline = (
    next(a for a in window.screen.areas if a.ui_type == kind) for kind in ("VIEW_3D", "TIMELINE")
)
sidebar = next(region for region in view.regions if region.type == "UI")


def note_each_drawn_tab():
    def noting(name, draw):
        return lambda *arguments: draw(*arguments) or drawn.add(name)

    for name, tab in panels.TABS.items():
        panels.TABS[name] = tab._replace(draw=noting(name, tab.draw))


def redraw():
    drawn.clear()
    for name in panels.TABS:
        bpy.context.window_manager.lipsync_tab = name
        while name not in drawn:
            sidebar.tag_redraw()
            yield


def send(kind, value, x, y, **modifiers):
    window.event_simulate(kind, value, x=round(x), y=round(y), **modifiers)
    yield from (None, None)


def press(key, x, y, **modifiers):
    yield from send("MOUSEMOVE", "NOTHING", x, y)
    for value in ("PRESS", "RELEASE"):
        yield from send(key, value, x, y, **modifiers)


def drag(x, y, right, up=0, ending="LEFTMOUSE"):
    yield from send("MOUSEMOVE", "NOTHING", x, y)
    yield from send("LEFTMOUSE", "PRESS", x, y)
    for share in (0.25, 0.5, 0.75, 1):
        yield from send("MOUSEMOVE", "NOTHING", x + right * share, y + up * share)
    if ending != "LEFTMOUSE":
        yield from press(ending, x + right, y + up)
    yield from send("LEFTMOUSE", "RELEASE", x + right, y + up)


def undo():
    with bpy.context.temp_override(window=window):
        bpy.ops.ed.undo()


def timelines_band():
    region = next(region for region in timeline.regions if region.type == "WINDOW")
    with bpy.context.temp_override(window=window, area=timeline, region=region):
        return drawing.band_of(bpy.context), region


def items():
    """Those that the band has painted, once it has caught up with the line."""
    line = bpy.context.scene.lipsync.lines[0]
    while not contents.is_ready(line, timelines_band()[0].lines[0].acting):
        yield
    return contents.latest(line).items


def place_of(item):
    """A point of the window that is on the item, and the width of a frame."""
    band, region = timelines_band()
    return (
        region.x + band.view.x(item.start) + 2,
        region.y + band.bottoms[item.lane] + 5,
        band.view.frame_width,
    )


def click(operator, **options):
    with bpy.context.temp_override(window=window, area=view):
        return operator("INVOKE_DEFAULT", True, **options)


def is_speaking():
    return bool(bpy.data.objects["Wolf3D_Head"].data.shape_keys.animation_data)


def session(folder):
    bpy.context.preferences.system.viewport_aa = "OFF"  # there is no graphics card
    view.spaces[0].overlay.show_overlays = False
    bpy.data.batch_remove(bpy.data.objects)
    with bpy.context.temp_override(window=window, area=view):
        demo_head.build_head()
        bpy.ops.ed.undo_push(message="Head")
    yield from press("ESC", view.x + view.width / 2, view.y + view.height / 2)  # the splash screen
    note_each_drawn_tab()
    view.spaces[0].show_region_ui = True
    while sidebar.active_panel_category == "UNSUPPORTED":
        yield
    sidebar.active_panel_category = "Lip Sync"
    yield from redraw()
    yield from baking_in_slices(folder)
    undo()
    yield from editing_on_the_band()
    yield from directing_in_two_clicks()
    yield from live_sliders()
    yield from clicking_a_mouths_corners()
    yield from in_japanese()


def baking_in_slices(folder):
    import soundfile

    samples, rate = soundfile.read(LINE)
    soundfile.write(folder / "long.wav", np.tile(samples, 40), rate)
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


def editing_on_the_band():
    window.view_layer.objects.active.lipsync.face = True
    click(lipsync.bake, filepath=str(LINE), text_file=str(LINE.with_suffix(".txt")))
    while base.JobOperator.progress:
        yield
    yield from press("LEFTMOUSE", timeline.x + timeline.width - 70, timeline.y + timeline.height - 13)
    while timeline.height < 150:  # that was the button Show Words
        yield
    for timeline.ui_type in ("FCURVES", "TIMELINE"):
        yield from redraw()
        baked = yield from items()
        word, cue = (
            next(item for item in baked if item.lane == lane and item.place > 0 and item.end - item.start > 6)
            for lane in (Lane.WORDS, Lane.CUES)
        )
        beat = next(
            item for item in baked if item.look is Look.PROPOSED and item.label == "Blink" and item.start > 1
        )
        for item in (word, cue, beat):
            yield from dragging(item, baked)
        for item in (cue, beat):
            yield from press("X", *place_of(item)[:2])
            assert item[1:2] + item[3:] not in [each[1:2] + each[3:] for each in (yield from items())]
            undo()
            assert (yield from items()) == baked

    x, y, _ = place_of(word)
    yield from press("LEFTMOUSE", x, y)
    assert bpy.context.scene.frame_current == word.start
    yield from press("RIGHT_ARROW", x, y, shift=True, alt=True)
    assert bpy.context.scene.frame_current == baked[baked.index(word) + 1].start
    for is_looping in (True, False):
        yield from press("L", x, y, shift=True, alt=True)
        assert window.screen.is_animation_playing == bpy.context.scene.use_preview_range == is_looping
    for item in (word, cue, beat):  # each menu draws
        yield from press("RIGHTMOUSE", *place_of(item)[:2])
        yield from press("ESC", *place_of(item)[:2])


def directing_in_two_clicks():
    bpy.context.window_manager.lipsync_tab, line = "Directions", window.scene.lipsync.lines[0]
    window.scene.frame_current = 1
    x, y = yield from find_field("Directions", "seed", across=0.2)
    yield from press("LEFTMOUSE", x + 50, y + 160)  # "mouth", in the second row of words
    while window.screen.is_animation_playing:
        yield
    yield from press("LEFTMOUSE", x + 96, y + 91)
    assert [(each.action, each.word) for each in direction_edits.listed(line)] == [("smile", 7)]
    for tag in ("sad", "look away"):  # each rewrites a part of curves that are there
        click(lipsync.direct, tag=tag, word="Pop")
    yield from redraw()


def dragging(item, baked):
    """Esc changes nothing. A drop moves the item, and is one undo step."""
    x, y, frame_width = place_of(item)
    yield from drag(x, y, 3 * frame_width, ending="ESC")
    assert (yield from items()) == baked
    yield from drag(x, y, 3 * frame_width)
    alike = [each for each in (yield from items()) if (each.lane, each.label) == (item.lane, item.label)]
    assert any(abs(each.start - item.start - 3) < 0.3 for each in alike), (item, alike)
    undo()
    assert (yield from items()) == baked


def find_field(tab, name, across=0.52):
    """Move the mouse down the sidebar until it is over a property, and return the place."""
    bpy.context.window_manager.lipsync_tab, x = tab, sidebar.x + sidebar.width * across
    sidebar.tag_redraw()
    for y in range(sidebar.y + sidebar.height - 260, sidebar.y, -10):
        yield from send("MOUSEMOVE", "NOTHING", x, y)
        with bpy.context.temp_override(window=window, area=view, region=sidebar):
            under = bpy.context.property
        if under and under[1].rpartition(".")[2] == name:
            return x, y
    raise AssertionError(f"{name} does not show in the tab {tab}")


def keyframes():
    fcurves = actions.fcurves(bpy.data.objects["Wolf3D_Head"].data.shape_keys.animation_data)
    return [point.co[:] for fcurve in fcurves for point in fcurve.keyframe_points]


def live_sliders():
    """Each changes the keyframes with no bake, in one undo step."""
    vowel = next(
        item for item in (yield from items()) if item.look is Look.OPEN and item.end - item.start > 3
    )
    for tab, name in (("Mouth", "strength"), ("Directions", "direction_amounts"), ("Cues", "cue_amount")):
        window.scene.frame_current, before = round(vowel.start) + 1, keyframes()
        yield from drag(*(yield from find_field(tab, name)), -30)
        assert keyframes() != before, name
        undo()
        assert keyframes() == before, name
    yield from press("LEFTMOUSE", *(place := (yield from find_field("Face", "mood"))))
    yield from press("S", *place)  # in the open menu, the key of Sad
    assert window.view_layer.objects.active.lipsync.mood == "sad" and keyframes() != before


def in_japanese():
    click(lipsync.edit_mapping)
    bpy.context.preferences.view.language = "ja_JP"
    yield from redraw()
    assert bpy.app.translations.pgettext_iface("Bake All Lines", "Operator") == "すべてのセリフをベイク"
    assert "ベイク中" in base.wording("Baking {share:.0%}. Esc stops", share=0)


def clicking_a_mouths_corners():
    """Esc changes nothing. Two clicks make a mouth between them, in one undo step."""
    region = next(region for region in view.regions if region.type == "WINDOW")
    with bpy.context.temp_override(window=window, area=view):
        bpy.ops.mesh.primitive_cube_add(location=(0, -3, 0))
        bpy.ops.ed.undo_push(message="Cube")
    corners = [location_3d_to_region_2d(region, region.data, (x, -4, -0.4)) for x in (0.5, -0.5)]
    for keys in (("LEFTMOUSE", "ESC"), ("LEFTMOUSE", "LEFTMOUSE")):
        assert "Mouth" not in bpy.data.objects
        assert click(lipsync.make_mouth, kind="DRAWN") == {"RUNNING_MODAL"}
        for key, corner in zip(keys, corners, strict=True):
            yield from press(key, region.x + corner.x, region.y + corner.y)
    assert abs(bpy.data.objects["Mouth"].dimensions.x - 1) < 0.15
    undo()
    assert "Mouth" not in bpy.data.objects and "Cube" in bpy.data.objects
    undo()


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
