"""The add-on's preferences: which Whisper transcribes, and fetching a larger one."""

from __future__ import annotations

import time
from collections.abc import Generator
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import AddonPreferences, Context, Event, Operator

from ... import steps
from ...errors import LipSyncError, refusal
from ...speech import encoder_file
from ...speech.whisper import model_files
from .. import paths
from ..messages import shown, wording
from .base import HIDDEN, Outcome

ADDON = __name__.rpartition(".blender.")[0]
_SLICE_S = 0.07
_SIZES = [
    ("tiny", "Tiny", "Comes with the add-on"),
    ("base", "Base", "Makes fewer mistakes, and takes about twice as long"),
    ("small", "Small", "Makes the fewest mistakes, but is several times slower and needs 2 GB of memory"),
]


class LipSyncPreferences(AddonPreferences):
    bl_idname = ADDON

    transcriber: EnumProperty(
        name="Transcriber",
        description="The size of the Whisper model that writes down words",
        items=[
            ("AUTO", "Best Installed", "The largest that is installed"),
            *_SIZES,
            ("FOLDER", "Folder", "A multilingual Whisper model of your own"),
        ],
    )
    transcriber_folder: StringProperty(
        name="Folder", description="It holds the model's model.safetensors and vocab.json", subtype="DIR_PATH"
    )

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.prop(self, "transcriber")
        if self.transcriber == "FOLDER":
            layout.prop(self, "transcriber_folder")
        installed = model_files.installed()
        for name, release in model_files.RELEASES.items():
            row = layout.row()
            row.label(
                text=f"whisper-{name}", icon="CHECKMARK" if name in installed else "BLANK1", translate=False
            )
            if name in LIPSYNC_OT_download_transcriber.progress:
                share = LIPSYNC_OT_download_transcriber.progress[name]
                row.progress(
                    text=wording("{share:.0%}. Esc stops", share=share), factor=share, translate=False
                )
                continue
            text = (
                wording("Check and Repair")
                if name in installed
                else wording("Download {size:.0f} MB", size=release.size / 1e6)
            )
            row.operator("lipsync.download_transcriber", text=text, translate=False).size = name
        if not bpy.app.online_access:
            layout.label(text="To download, turn on System > Network > Allow Online Access", icon="INFO")


def transcriber(context: Context) -> str:
    """As `AnalysisSettings.transcriber`. A script that only calls `register` has no preferences."""
    addon: Any = context.preferences.addons.get(ADDON)
    chosen = addon.preferences if addon else None
    if not isinstance(chosen, LipSyncPreferences) or chosen.transcriber == "AUTO":
        return ""
    if chosen.transcriber != "FOLDER":
        return chosen.transcriber
    if not chosen.transcriber_folder:
        raise refusal("transcriber-not-chosen", "Choose the transcriber's folder in the add-on's preferences")
    return str(paths.absolute(chosen.transcriber_folder))


class LIPSYNC_OT_download_transcriber(Operator):
    bl_idname = "lipsync.download_transcriber"
    bl_label = "Download Transcriber"
    bl_description = "Fetch this Whisper model from huggingface.co, unless it is there and undamaged"
    bl_options = {"INTERNAL"}

    size: EnumProperty(items=_SIZES, default="base", options=HIDDEN)

    progress: dict[str, float] = {}  # the share done of each size that is being fetched

    def execute(self, context: Context) -> Outcome:
        try:
            steps.finish(self._download())
        except LipSyncError as error:
            self.report({"ERROR"}, shown(error.notice))
            return {"CANCELLED"}
        return {"FINISHED"}

    def invoke(self, context: Context, event: Event) -> Outcome:
        if bpy.app.background or not context.window:
            return self.execute(context)
        self._job = self._download()
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        if event.type not in ("ESC", "TIMER"):
            return {"PASS_THROUGH"}
        outcome = {"CANCELLED"}
        try:
            if event.type == "TIMER":
                until = time.monotonic() + _SLICE_S
                while time.monotonic() < until:
                    self.progress[self.size] = next(self._job)
                outcome = {"PASS_THROUGH"}
        except StopIteration:
            outcome = {"FINISHED"}
        except LipSyncError as error:
            self.report({"ERROR"}, shown(error.notice))
        finally:
            if outcome != {"PASS_THROUGH"}:
                self.cancel(context)
        if context.area:
            context.area.tag_redraw()
        return outcome

    def cancel(self, context: Context) -> None:
        self._job.close()
        self.progress.pop(self.size, None)
        context.window_manager.event_timer_remove(self._timer)

    def _download(self) -> Generator[float, None, None]:
        from ...speech import download

        if not download.is_installed(self.size, encoder_file.searched_folders()[0]):
            folder = encoder_file.download_folder()
            if not (bpy.app.online_access or download.is_installed(self.size, folder)):
                raise refusal("offline", "To download, turn on System > Network > Allow Online Access")
            yield from download.install(self.size, folder)
        self.report({"INFO"}, wording("whisper-{size} is installed", size=self.size))


CLASSES = (LipSyncPreferences, LIPSYNC_OT_download_transcriber)
