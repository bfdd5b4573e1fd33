"""What all our operators share: finding the avatar, reporting, and keeping the window alive."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Operator

from ... import steps
from ...errors import LipSyncError
from ...notices import Notice, few
from .. import avatars, migrations
from ..avatars import Avatar
from ..baking import BakeSteps, HandKeysInTheWay
from ..messages import shown, wording
from ..storage import settings
from ..storage.schema import RELATIVE
from ..targets.mapping import reporting
from . import current, overview
from .redrawing import redraw_sidebars

Outcome = set[Any]

UNREMEMBERED: Any = {"SKIP_SAVE"}
HIDDEN: Any = {"SKIP_SAVE", "HIDDEN"}
_FATE = "What becomes of keyframes that were made or edited by hand"
_ANSWERS = [
    (
        "KEEP",
        "Keep My Work",
        "Your keyframes stay, and move with their line. Those that you deleted stay deleted",
    ),
    ("REPLACE", "Replace My Work", "Your keyframes within the line are deleted"),
]
_SLICE_S = 0.07
_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "MOUSEMOVE")


def hand_keys(default: str = "ASK") -> Any:
    items = [("ASK", "Ask", "Change nothing until the user has chosen"), *_ANSWERS]
    return EnumProperty(description=_FATE, items=items, default=default, options=HIDDEN)


def file_path() -> Any:
    return StringProperty(name="File Path", subtype="FILE_PATH", options=HIDDEN | RELATIVE)


class AvatarOperator(Operator):
    """Works on the active object's avatar. It has no `poll`, so that a script is told why it cannot run."""

    bl_options = {"UNDO"}

    warned: list[str] = []  # by the last one to finish; Blender hides the warnings of a nested operator

    def run(self, context: Context, avatar: Avatar) -> Iterable[Notice] | None:
        """Do the work and return any warnings, or raise `LipSyncError`."""
        raise NotImplementedError

    def execute(self, context: Context) -> Outcome:
        return self.attempt(lambda: self.succeed(self.run(context, active_avatar(context))))

    def attempt(self, work: Callable[[], Outcome], may_ask: bool = False) -> Outcome:
        try:
            migrations.upgrade_file()  # an appended scene or avatar may be an earlier release's
            if self.options.is_invoke:
                current.store(bpy.context)
            return work()
        except HandKeysInTheWay as error:
            if may_ask or (self.options.is_invoke and not bpy.app.background):
                self._ask(shown(error.notice))
            else:
                advice = Notice(
                    "choose-hand-keys",
                    "{question}. Call again with hand_keys='KEEP' or 'REPLACE'",
                    question=error.notice,
                )
                self.report({"ERROR"}, shown(advice))
        except LipSyncError as error:
            self.report({"ERROR"}, shown(error.notice))
        return {"CANCELLED"}

    def name_the_rig(self, avatar: Avatar) -> None:
        self.report({"INFO"}, shown(reporting.summary(settings.rig(avatar))))

    def succeed(self, warnings: Iterable[Notice] | None, summary: str = "") -> Outcome:
        """The status bar shows the last report, so they go from the least important to the most."""
        if summary:
            self.report({"INFO"}, summary)
        AvatarOperator.warned[:] = map(shown, dict.fromkeys(warnings or ()))
        for warning in AvatarOperator.warned:
            self.report({"WARNING"}, warning)
        overview.forget()
        redraw_sidebars()
        return {"FINISHED"}

    def _ask(self, question: str) -> None:
        given = {name: v for name, v in self.as_keywords().items() if self.properties.is_property_set(name)}
        call = json.dumps([self.bl_idname.removeprefix("LIPSYNC_OT_"), given])
        _operator("ask")("INVOKE_DEFAULT", question=question, call=call)


class LIPSYNC_OT_ask(Operator):
    bl_idname = "lipsync.ask"
    bl_label = "Hand-Made Work Is in the Way"
    bl_description = "Go on as chosen"
    bl_options = {"INTERNAL"}

    question: StringProperty(options=HIDDEN)
    call: StringProperty(options=HIDDEN)  # JSON: the operator that met the work, and its properties
    answer: EnumProperty(name="Hand-Made Keyframes", description=_FATE, items=_ANSWERS, options=UNREMEMBERED)

    def invoke(self, context: Context, event: Event) -> Outcome:
        return context.window_manager.invoke_props_dialog(self, width=460)

    def draw(self, context: Context) -> None:
        self.layout.label(text=self.question, icon="GREASEPENCIL", translate=False)
        self.layout.row().prop(self, "answer", expand=True)

    def execute(self, context: Context) -> Outcome:
        name, given = json.loads(self.call)
        AvatarOperator.warned.clear()
        try:
            _operator(name)("INVOKE_DEFAULT", True, **given | {"hand_keys": self.answer})
        except RuntimeError as error:  # how Blender hands on another operator's report
            self.report({"ERROR"}, str(error).removeprefix("Error: "))
        for warning in AvatarOperator.warned:
            self.report({"WARNING"}, warning)
        return {"FINISHED"}


class JobOperator(AvatarOperator):
    """From a script it finishes before it returns. From a button it works in slices, and Esc undoes it."""

    progress: list[float] = []  # the share done, while one runs

    baked: Sequence[tuple[str, str]] = ()  # the names of each line that the job baked, and of its avatar

    def job(self, context: Context, avatar: Avatar) -> BakeSteps:
        raise NotImplementedError

    def run(self, context: Context, avatar: Avatar) -> list[Notice]:
        return steps.finish(self.job(context, avatar))

    def invoke(self, context: Context, event: Event) -> Outcome:
        if bpy.app.background or not context.window:
            return self.execute(context)
        return self.attempt(lambda: self._start(context))

    def modal(self, context: Context, event: Event) -> Outcome:
        if event.type == "ESC":
            self.cancel(context)
            self.report({"INFO"}, wording("Stopped. Nothing was changed"))
            return {"CANCELLED"}
        if event.type != "TIMER":  # nothing may edit the scene, or undo, under a job that is half done
            return {"PASS_THROUGH" if event.type.startswith(_NAVIGATION) else "RUNNING_MODAL"}
        outcome = {"CANCELLED"}
        try:
            outcome = self.attempt(lambda: self._work(context), may_ask=True)
            return outcome
        finally:
            if outcome != {"RUNNING_MODAL"}:
                self.cancel(context)

    def cancel(self, context: Context) -> None:
        self._job.close()
        JobOperator.progress.clear()
        overview.hold(False)
        context.window_manager.event_timer_remove(self._timer)
        self._show(context, None)

    def _start(self, context: Context) -> Outcome:
        self._job = self.job(context, active_avatar(context))
        JobOperator.progress[:] = [next(self._job)]  # it reads the context now, while that is the button's
        overview.hold(True)
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _work(self, context: Context) -> Outcome:
        until = time.monotonic() + _SLICE_S
        try:
            while time.monotonic() < until:
                JobOperator.progress[:] = [next(self._job)]
        except StopIteration as stop:
            return self.succeed(stop.value, _summary(self.baked))
        self._show(context, progress_text())
        return {"RUNNING_MODAL"}

    def _show(self, context: Context, text: str | None) -> None:
        if context.workspace:
            context.workspace.status_text_set(text)
        redraw_sidebars()


def progress_text() -> str:
    return wording("Baking {share:.0%}. Esc stops", share=JobOperator.progress[0])


def _summary(baked: Sequence[tuple[str, str]]) -> str:
    if not baked:
        return wording("There was nothing to bake")
    names, speakers = zip(*baked, strict=True)
    return wording("Baked {lines} for {avatars}", lines=few(names), avatars=few(speakers))


def active_avatar(context: Context) -> Avatar:
    return avatars.find(context.view_layer.objects.active)


def _operator(name: str) -> Any:
    return getattr(bpy.ops.lipsync, name)  # type: ignore[attr-defined]
