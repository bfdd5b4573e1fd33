"""Enabling and disabling, tooltips and translations."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import bpy

import lipsync_addon
from lipsync_addon import directions, formats, motion
from lipsync_addon.blender import registration
from lipsync_addon.blender.baking.status import State
from lipsync_addon.blender.ui import cue_names, editors, panels, translations
from tests.blender.stage import lipsync, one, speak, states

CLASSES = (*registration.CLASSES, *editors.CLASSES)
STORED_ONLY = {"rna_type", "name", "filepath", "version", "sliders", "own_mapping", "rig", "rows", "lines"}


def traces():
    handlers = {
        name: len(hook)
        for name in dir(bpy.app.handlers)
        if isinstance(hook := getattr(bpy.app.handlers, name), list)
    }
    menus = (bpy.types.TOPBAR_MT_file_import, bpy.types.TOPBAR_MT_file_export, bpy.types.GRAPH_HT_header)
    return (
        handlers,
        [len(menu._dyn_ui_initialize()) for menu in menus],
        [cls.__name__ for cls in CLASSES if cls.is_registered],
        dir(lipsync),
        [hasattr(owner, "lipsync") for owner in (bpy.types.Scene, bpy.types.Object)],
    )


def controls():
    """The properties that panels and file browsers show."""
    for cls in CLASSES:
        if issubclass(cls, bpy.types.Operator):
            rna = getattr(lipsync, cls.bl_idname.partition(".")[2]).get_rna_type()
            yield from (p for p in rna.properties if not p.is_hidden and p.identifier != "rna_type")
        elif issubclass(cls, bpy.types.PropertyGroup):
            folder = Path(panels.__file__).parent
            drawn = "".join(
                path.read_text()
                for path in (*folder.glob("*_panel.py"), folder / "widgets.py", folder / "editors.py")
            )
            yield from (
                p
                for p in cls.bl_rna.properties
                if p.identifier not in STORED_ONLY and f'"{p.identifier}"' in drawn
            )


def sentences():
    """All that the interface can show, from Blender's own lists and from the source."""
    for control in controls():
        yield from (control.name, control.description)
        for item in getattr(control, "enum_items", ()):
            yield from (item.description, item.name if len(item.name) > 3 else "")
    for cls in CLASSES:
        yield from (getattr(cls, name, "") for name in ("bl_label", "bl_description"))
    yield from (
        *(state.value for state in State),
        *map(str.title, motion.PRESETS),
        *map(
            str.title, (*directions.GESTURES, *directions.MOODS, *directions.MOUTH_SIZES, *directions.LOOKS)
        ),
        *map(cue_names.label, cue_names.VISEME_NAMES.values()),
        *(text for name, tab in panels.TABS.items() for text in (name, tab.description)),
    )
    for path in Path(registration.__file__).parent.rglob("*.py"):
        for node in () if "headless" in path.parts else ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Call):
                shown = node.args[:1] if getattr(node.func, "id", "") == "wording" else []
                shown += [word.value for word in node.keywords if word.arg in ("text", "placeholder")]
                yield from (text.value for text in shown if isinstance(text, ast.Constant))


def test_disabling_leaves_nothing_behind_and_loses_nothing(avatar, cue_file):
    speak(cue_file)
    enabled = traces()
    ours = [
        handler
        for name in enabled[0]
        for handler in getattr(bpy.app.handlers, name)
        if handler.__module__.startswith("lipsync_addon")
    ]
    lipsync_addon.unregister()
    disabled = traces()
    assert disabled[2:] == ([], [], [False, False])
    assert sum(enabled[0].values()) - sum(disabled[0].values()) == len(ours) > 0
    assert [before - after for before, after in zip(enabled[1], disabled[1], strict=True)] == [1, 1, 1]
    assert one("viseme_aa", [13])[0] > 0.3
    for _ in range(2):
        lipsync_addon.register()
        assert traces() == enabled
    assert states() == ["CURRENT"]
    assert lipsync.bake_all() == {"FINISHED"}


def test_the_panel_is_in_both_editors(avatar):
    assert {panel.bl_space_type for panel in panels.PANELS if panel.is_registered} == {
        "VIEW_3D",
        "SEQUENCE_EDITOR",
    }


def test_every_control_has_a_tooltip(avatar):
    assert [control.identifier for control in controls() if not control.description] == []
    buttons = [cls for cls in CLASSES if issubclass(cls, bpy.types.Operator | bpy.types.Menu)]
    assert [cls for cls in buttons if not getattr(cls, "bl_description", "")] == []


def test_all_is_translated(avatar):
    japanese = translations.words()["ja_JP"]
    wanted = {
        text
        for text in sentences()
        if text and not re.fullmatch(r"(CRI|Rhubarb|Moho|Praat|Papagayo|SubRip|WebVTT) .*\(\.\w+\)", text)
    }
    assert sorted(wanted - set(japanese)) == []
    for text, translated in japanese.items():
        assert sorted(re.findall(r"\{\w.*?\}", translated)) == sorted(re.findall(r"\{\w.*?\}", text))


def test_files_can_be_dropped(avatar):
    handlers = {cls.bl_import_operator: cls for cls in CLASSES if issubclass(cls, bpy.types.FileHandler)}
    assert set(handlers["lipsync.import_file"].bl_file_extensions.split(";")) == set(formats.READABLE)
    assert {".wav", ".m4a"} < set(handlers["lipsync.bake"].bl_file_extensions.split(";"))


def test_registering_loads_no_library_of_our_wheels_so_that_windows_can_remove_them(root):
    script = "import bpy, sys, lipsync_addon as a; a.register(); print(*sys.modules, flush=True); "
    script += "a.system.exit_at_once(0)"
    loaded = subprocess.run([sys.executable, "-c", script], cwd=root, stdout=subprocess.PIPE, check=True)
    modules = set(loaded.stdout.decode().split())
    assert "lipsync_addon.blender.ui.panels" in modules
    assert not modules & {"soundfile", "_cffi_backend", "scipy_openblas32", "espeakng_loader"}
