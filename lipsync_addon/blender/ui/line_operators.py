"""Baking, adding and removing lines."""

from __future__ import annotations

import re
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event, OperatorFileListElement, Scene

from ... import steps
from ...errors import LipSyncError, refusal
from ...motion import PRESETS
from ...notices import Notice, few
from .. import baking, paths
from ..avatars import Avatar
from ..baking import BakeSteps, channels, ownership, status
from ..sequencer import choice, strips
from ..storage import lines, mouth_properties
from ..storage.schema import RELATIVE, Line
from ..transaction import assign, transaction
from . import live
from .base import HIDDEN, AvatarOperator, JobOperator, Outcome, file_path, hand_keys


class _Baking(JobOperator):
    hand_keys: baking.HandKeys

    def bake(
        self,
        scene: Scene,
        avatar: Avatar,
        numbers: list[int],
        undo: ExitStack,
        improve: bool = False,
        skipped: dict[int, Notice] | None = None,
    ) -> BakeSteps:
        if not any(line.baked for line in lines.store(scene).lines):  # once, so that it can be turned off
            assign(scene, "use_audio_scrub", True, undo)
        warnings = yield from baking.bake_lines(
            scene, avatar, numbers, self.hand_keys, undo, improve, skipped
        )
        if numbers:
            self.name_the_rig(avatar)
        asked = set(numbers) - set(skipped or ())
        done = [line for line in lines.of_avatar(scene, avatar) if line.number in asked and line.baked]
        self.baked = [*self.baked, *((line.name, avatar.name) for line in done)]
        return warnings

    def bake_many(
        self, scene: Scene, avatar: Avatar, numbers: list[int], undo: ExitStack, improve: bool = False
    ) -> BakeSteps:
        """A bad line does not stop the others. If all are bad, that is an error."""
        skipped: dict[int, Notice] = {}
        warnings = yield from self.bake(scene, avatar, numbers, undo, improve, skipped)
        if skipped and skipped.keys() >= set(numbers):
            raise LipSyncError(next(iter(skipped.values())))
        return [*skipped.values(), *warnings]


class LIPSYNC_OT_bake(_Baking):
    bl_idname = "lipsync.bake"
    bl_label = "Bake Lip Sync"
    bl_description = "Make the character speak the sound strip"

    strip: StringProperty(description="The name of a strip, in place of the chosen one", options=HIDDEN)
    filepath: file_path()
    text: StringProperty(description="The name of a text block with the transcript", options=HIDDEN)
    text_file: StringProperty(description="A file with the transcript", options=HIDDEN)
    hand_keys: hand_keys()

    def job(self, context: Context, avatar: Avatar) -> BakeSteps:
        scene, edit = context.scene, strips.edit_scene(context)
        if self.text and self.text not in bpy.data.texts:
            raise refusal("text-block-unknown", "There is no text block named {name}", name=self.text)
        with baking.changing(scene, avatar) as undo:
            if self.filepath:
                chosen = [_add_sound(edit, avatar, self.filepath, undo)]
            else:
                chosen = choice.chosen(edit, self.strip or avatar.settings.strip)
            numbers = lines.for_strips(scene, avatar, chosen, undo)
            for line in (lines.numbered(scene, number) for number in numbers if self.text or self.text_file):
                line.transcript = ""
                line.text, line.text_file = bpy.data.texts.get(self.text), self.text_file
            shared = _spoken_by_others(scene, avatar, numbers)
            return (yield from self.bake(scene, avatar, numbers, undo)) + shared


class LIPSYNC_OT_bake_line(_Baking):
    bl_idname = "lipsync.bake_line"
    bl_label = "Bake Line"
    bl_description = "Bake the chosen line again, and leave the others alone"

    hand_keys: hand_keys()

    def job(self, context: Context, avatar: Avatar) -> BakeSteps:
        scene = context.scene
        with baking.changing(scene, avatar) as undo:
            number = chosen_line(scene, avatar).number
            return (yield from self.bake(scene, avatar, [number], undo))


class LIPSYNC_OT_bake_all(_Baking):
    bl_idname = "lipsync.bake_all"
    bl_label = "Bake All Lines"
    bl_description = "Bake the character's lines. Those that are up to date and edited by hand are left alone"

    hand_keys: hand_keys()

    def job(self, context: Context, avatar: Avatar) -> BakeSteps:
        scene = context.scene
        with baking.changing(scene, avatar) as undo:
            chosen_line(scene, avatar)
            channels.add_new(scene, avatar, undo)
            others = _warn_of_other_avatars(scene, avatar)
            due = baking.due(scene, avatar, self.hand_keys)
            return (yield from self.bake_many(scene, avatar, due, undo)) + others


class LIPSYNC_OT_bake_scene(_Baking):
    bl_idname = "lipsync.bake_scene"
    bl_label = "Bake Scene"
    bl_description = "Bake every line that is new or out of date, of all the scene's characters"

    hand_keys: hand_keys()

    def job(self, context: Context, avatar: Avatar) -> BakeSteps:
        scene, warnings = context.scene, []
        cast = {each.root: each for each in (avatar, *ownership.speakers(scene))}.values()
        due = [each for each in cast if baking.has_work(scene, each)]
        yield 0
        failures = []
        with ExitStack() as whole_job:  # so that Esc, or a question, takes back every avatar's part
            for done, each in enumerate(due):
                try:
                    work = self._bake_avatar(scene, each, whole_job)
                    warnings += yield from steps.scaled(work, done / len(due), 1 / len(due))
                except baking.HandKeysInTheWay:
                    raise
                except LipSyncError as error:
                    is_named = error.code == "not-baked"
                    failures.append(error.notice if is_named else baking.left_as_it_was(each.name, error))
            if failures and len(failures) == len(due):
                raise LipSyncError(failures[0])
        return failures + warnings

    def _bake_avatar(self, scene: Scene, avatar: Avatar, whole_job: ExitStack) -> BakeSteps:
        with ExitStack() as own:
            undo = own.enter_context(baking.changing(scene, avatar))
            channels.add_new(scene, avatar, undo)
            numbers = [number for number, line in status.of_lines(scene, avatar).items() if line.needs_baking]
            warnings = yield from self.bake_many(scene, avatar, numbers, undo)
            whole_job.push(own.pop_all())
        return warnings


class LIPSYNC_OT_improve(_Baking):
    bl_idname = "lipsync.improve"
    bl_label = "Improve Lines"
    bl_description = "Analyse and bake again the lines that this version of Lip Sync would do better"

    hand_keys: hand_keys()

    def job(self, context: Context, avatar: Avatar) -> BakeSteps:
        scene = context.scene
        with baking.changing(scene, avatar) as undo:
            numbers = [number for number, line in status.of_lines(scene, avatar).items() if line.can_improve]
            return (yield from self.bake_many(scene, avatar, numbers, undo, improve=True))


class LIPSYNC_OT_add_lines(AvatarOperator):
    bl_idname = "lipsync.add_lines"
    bl_label = "Add Lines"
    bl_description = "Give the character sound strips to speak, without baking them yet"

    channel: IntProperty(description="A whole channel; with 0, the selected strips", min=0, options=HIDDEN)

    def run(self, context: Context, avatar: Avatar) -> None:
        edit = strips.edit_scene(context)
        with baking.changing(context.scene, avatar) as undo:
            if self.channel:
                channels.add_whole(context.scene, edit, avatar, self.channel, undo)
            else:
                lines.for_strips(context.scene, avatar, choice.selected(edit), undo)


class LIPSYNC_OT_add_sound(AvatarOperator):
    bl_idname = "lipsync.add_sound"
    bl_label = "Add Sound"
    bl_description = "Add audio or video files as strips, one after another from the playhead"

    filepath: file_path()
    directory: StringProperty(subtype="DIR_PATH", options=HIDDEN | RELATIVE)
    files: CollectionProperty(type=OperatorFileListElement, options=HIDDEN)
    filter_folder: BoolProperty(default=True, options=HIDDEN)
    filter_sound: BoolProperty(default=True, options=HIDDEN)
    filter_movie: BoolProperty(default=True, options=HIDDEN)

    def invoke(self, context: Context, event: Event) -> Outcome:
        self.filepath = ""  # or the browser suggests the .blend file
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context, avatar: Avatar) -> None:
        edit, names = strips.edit_scene(context), sorted((each.name for each in self.files), key=_as_numbered)
        if len(names) < 2:
            path = str(paths.absolute(self.directory) / names[0]) if any(names) and self.directory else ""
            with transaction() as undo:
                _add_sound(edit, avatar, path or self.filepath, undo)
            return
        folder = paths.absolute(self.directory) if self.directory else paths.absolute(self.filepath).parent
        with baking.changing(context.scene, avatar) as undo:
            added = _add_in_a_row(edit, avatar, [folder / name for name in names], undo)
            lines.for_strips(context.scene, avatar, added, undo)  # so that Bake All takes them all


class _Removal(AvatarOperator):
    """A script keeps hand-made keyframes unless it says otherwise. A person is asked."""

    def invoke(self, context: Context, event: Event) -> Outcome:
        if not self.properties.is_property_set("hand_keys"):
            self.hand_keys = "ASK"
        return self.execute(context)


class LIPSYNC_OT_remove_line(_Removal):
    bl_idname = "lipsync.remove_line"
    bl_label = "Remove Line"
    bl_description = "Remove the chosen line and the keyframes that it made. Its strip stays"

    hand_keys: hand_keys("KEEP")

    def run(self, context: Context, avatar: Avatar) -> list[Notice]:
        number = chosen_line(context.scene, avatar).number
        return baking.remove_lines(context.scene, avatar.root, [number], self.hand_keys)


class LIPSYNC_OT_remove_all(_Removal):
    bl_idname = "lipsync.remove_all"
    bl_label = "Remove All Lines"
    bl_description = "Remove all the character's lines and the keyframes that they made. Strips stay"

    hand_keys: hand_keys("KEEP")

    def run(self, context: Context, avatar: Avatar) -> list[Notice]:
        return baking.remove_lines(context.scene, avatar.root, None, self.hand_keys)


class LIPSYNC_OT_preset(AvatarOperator):
    bl_idname = "lipsync.preset"
    bl_label = "Mouth Preset"
    bl_description = "Set all of the mouth's sliders at once"

    preset: EnumProperty(items=[(name, name.title(), "") for name in PRESETS], options=HIDDEN)

    def run(self, context: Context, avatar: Avatar) -> None:
        line = lines.chosen(context.scene, avatar)
        holder = line if line and line.directed else avatar.settings
        mouth_properties.assign_to(holder, replace(PRESETS[self.preset], style=holder.style))
        if self.options.is_invoke and not bpy.app.background:
            live.show_change(holder, "mouth")


def chosen_line(scene: Scene, avatar: Avatar) -> Line:
    if line := lines.chosen(scene, avatar):
        return line
    raise refusal(
        "no-lines", "{avatar} has no lines. Bake a strip, or add some with the + button", avatar=avatar.name
    )


def _warn_of_other_avatars(scene: Scene, avatar: Avatar) -> list[Notice]:
    others = [each for each in ownership.speakers(scene) if each.root != avatar.root]
    if due := [each.name for each in others if baking.has_work(scene, each)]:
        return [Notice("other-avatars-due", "{names} has lines to bake too", names=few(due))]
    return []


def _spoken_by_others(scene: Scene, avatar: Avatar, numbers: list[int]) -> list[Notice]:
    """It is easy to choose the next character and leave the last one's strip active."""
    identities = {lines.numbered(scene, number).strip_id for number in numbers}
    others = (line for line in lines.store(scene).lines if line.avatar and line.avatar != avatar.root)
    return [
        Notice(
            "strip-shared", "{line} is a line of {avatar} as well", line=line.name, avatar=line.avatar.name
        )
        for line in others
        if line.strip_id in identities
    ]


def _as_numbered(name: str) -> list[tuple[int, str]]:
    """A sorting key by which line 2 comes before line 10."""
    return [(int(digits or -1), text) for digits, text in re.findall(r"(\d*)(\D*)", name.casefold())]


def _add_in_a_row(scene: Scene, avatar: Avatar, files: list[Path], undo: ExitStack) -> list[strips.Strip]:
    added = [_add_sound(scene, avatar, str(files[0]), undo)]
    for path in files[1:]:
        added.append(_add_sound(scene, avatar, str(path), undo, strips.frames_of(added[-1]).stop))
        added[-1].channel = added[0].channel
    return added


def _add_sound(
    scene: Scene, avatar: Avatar, filepath: str, undo: ExitStack, frame: int | None = None
) -> strips.Strip:
    """Add a strip, by default at the playhead, as the one that is baked next."""
    strip = strips.add(scene, paths.absolute(filepath), scene.frame_current if frame is None else frame)
    if strip is None:
        raise refusal(
            "built-without-sound",
            "This Blender was built without audio. Analyse on the command line, and import the result",
        )
    undo.callback(strips.remove, strip)
    if not strip.sound.library:
        strip.sound.filepath = paths.as_stored(paths.absolute(filepath))
    assign(scene.sequence_editor, "active_strip", strip, undo)
    assign(avatar.settings, "strip", "", undo)
    return strip


CLASSES = (
    LIPSYNC_OT_bake,
    LIPSYNC_OT_bake_line,
    LIPSYNC_OT_bake_all,
    LIPSYNC_OT_bake_scene,
    LIPSYNC_OT_improve,
    LIPSYNC_OT_add_lines,
    LIPSYNC_OT_add_sound,
    LIPSYNC_OT_remove_line,
    LIPSYNC_OT_remove_all,
    LIPSYNC_OT_preset,
)
