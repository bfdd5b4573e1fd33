"""Writing down the words of a strip, telling its speakers apart, and giving each to a character."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Event, Menu, Scene

from ... import steps
from ...errors import refusal
from ...notices import Notice, few
from ...speech.voices.turns import MOST_SPEAKERS
from .. import avatars, baking
from ..avatars import Avatar
from ..baking import BakeSteps, conversations
from ..messages import wording
from ..sequencer import choice, strips
from ..storage import lines
from ..storage.analysis_settings import turns_of
from ..storage.schema import Line
from . import current, preferences, redrawing, turn_list
from .base import HIDDEN, UNREMEMBERED, AvatarOperator, JobOperator, Outcome, hand_keys

_FINDING = 0.85  # its share of the progress; the rest goes on the bake


def _speaker() -> Any:
    return StringProperty(description="The speaker's name, such as Speaker 1", options=HIDDEN)


def _strip() -> Any:
    return StringProperty(description="The name of a strip, in place of the chosen line", options=HIDDEN)


class _Finding(JobOperator):
    """Finds something in the audio of the chosen line, and bakes the line with it."""

    strip: str
    hand_keys: baking.HandKeys

    def find(self, context: Context, line: Line, strip: strips.Strip, undo: ExitStack) -> BakeSteps:
        raise NotImplementedError

    def job(self, context: Context, avatar: Avatar) -> BakeSteps:
        scene = context.scene
        with baking.changing(scene, avatar) as undo:
            strip = self._chosen_strip(context, avatar)
            number = lines.for_strip(scene, avatar, strip, undo)
            finding = self.find(context, lines.numbered(scene, number), strip, undo)
            warnings = yield from steps.scaled(finding, 0, _FINDING)
            bake = baking.bake_lines(scene, avatar, [number], self.hand_keys, undo)
            warnings += yield from steps.scaled(bake, _FINDING, 1 - _FINDING)
            self.baked = [(strip.name, avatar.name)]
        current.note_lines_added()
        return warnings

    def means_other_strip(self, context: Context) -> bool:
        """A button names the strip that the panel shows. A script means one that it has just added."""
        active = None if self.options.is_invoke else strips.active(strips.edit_scene(context))
        is_new = active and not all(map(strips.mark_of, strips.sounds_of(active)))
        return bool(self.strip or is_new)

    def _chosen_strip(self, context: Context, avatar: Avatar) -> strips.Strip:
        line = lines.chosen(context.scene, avatar)
        if not line or self.means_other_strip(context):
            return choice.chosen(strips.edit_scene(context), self.strip or avatar.settings.strip)[0]
        if marked := lines.marked_strips(context.scene).get(line.strip_id):
            return marked[0]
        raise refusal("line-without-audio", "The line {line} has no sound strip to listen to", line=line.name)


class LIPSYNC_OT_transcribe(_Finding):
    bl_idname = "lipsync.transcribe"
    bl_label = "Transcribe"
    bl_description = "Write down the words of the audio in a new text block, and bake the line with them"

    strip: _strip()
    hand_keys: hand_keys()

    def find(self, context: Context, line: Line, strip: strips.Strip, undo: ExitStack) -> BakeSteps:
        return conversations.transcribe(line, strip, preferences.transcriber(context), undo)


class LIPSYNC_OT_find_speakers(_Finding):
    bl_idname = "lipsync.find_speakers"
    bl_label = "Find Speakers"
    bl_description = "Tell the voices in the audio apart, so that each can be given to a character"

    count: IntProperty(description="How many speak; 0 finds out", min=0, max=MOST_SPEAKERS, options=HIDDEN)
    strip: _strip()
    hand_keys: hand_keys()

    def find(self, context: Context, line: Line, strip: strips.Strip, undo: ExitStack) -> BakeSteps:
        return conversations.find_speakers(line, strip, self.count, undo)


def _line_with_turns(scene: Scene, avatar: Avatar, speaker: str | None = None) -> Line:
    line = lines.chosen(scene, avatar)
    if not (line and line.turns):
        raise refusal(
            "no-turns", "The chosen line of {avatar} has no speakers. Use Find Speakers", avatar=avatar.name
        )
    if speaker is not None and speaker not in (names := conversations.names(line)):
        raise refusal(
            "no-such-speaker",
            "There is no speaker {speaker}, only {names}",
            speaker=speaker,
            names=few(names),
        )
    return line


class LIPSYNC_OT_play_speaker(AvatarOperator):
    bl_idname = "lipsync.play_speaker"
    bl_label = "Play Speaker"
    bl_description = "Play a few seconds of this speaker"
    bl_options = {"INTERNAL"}

    speaker: _speaker()

    def run(self, context: Context, avatar: Avatar) -> None:
        line = _line_with_turns(context.scene, avatar, self.speaker)
        if not (frames := turn_list.sample(line, self.speaker)):
            raise refusal(
                "speaker-not-heard",
                "{speaker} says nothing in the baked part of this strip",
                speaker=self.speaker,
            )
        bpy.ops.lipsync.play_word("INVOKE_DEFAULT", first=frames.start, stop=frames.stop)  # type: ignore[attr-defined]


class LIPSYNC_OT_rename_speaker(AvatarOperator):
    bl_idname = "lipsync.rename_speaker"
    bl_label = "Name Speaker"
    bl_description = "Name this speaker. The name of another speaker joins the two"
    bl_property = "name"

    speaker: _speaker()
    name: StringProperty(name="Name", description="What to call this speaker", options=UNREMEMBERED)

    def invoke(self, context: Context, event: Event) -> Outcome:
        self.name = self.speaker
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context, avatar: Avatar) -> None:
        with baking.changing(context.scene, avatar) as undo:
            line = _line_with_turns(context.scene, avatar, self.speaker)
            conversations.rename(line, self.speaker, self.name, undo)


class LIPSYNC_OT_cast_speaker(AvatarOperator):
    bl_idname = "lipsync.cast_speaker"
    bl_label = "Choose Character"
    bl_description = "This character says the speaker's turns from the next bake on, in place of any other"

    speaker: _speaker()
    character: StringProperty(description="The name of any object of the character", options=HIDDEN)

    def run(self, context: Context, avatar: Avatar) -> list[Notice]:
        scene = context.scene
        if self.character not in scene.objects:
            raise refusal("character-unknown", "The scene has no object named {name}", name=self.character)
        chosen = avatars.find(scene.objects[self.character])
        number = _line_with_turns(scene, avatar, self.speaker).number
        with baking.changing(scene, chosen) as undo:
            idle = conversations.cast(scene, number, self.speaker, chosen, undo)
            warnings = []
            for root, idle_number in [(line.avatar, line.number) for line in idle]:
                warnings += baking.remove_lines(scene, root, [idle_number])
            return warnings


class LIPSYNC_OT_give_turn(AvatarOperator):
    bl_idname = "lipsync.give_turn"
    bl_label = "Give Turn"
    bl_description = "Give the turn at the playhead to this speaker"

    speaker: _speaker()
    index: IntProperty(description="The turn; by default the one at the playhead", default=-1, options=HIDDEN)

    def run(self, context: Context, avatar: Avatar) -> None:
        with baking.changing(context.scene, avatar) as undo:
            line = _line_with_turns(context.scene, avatar, self.speaker)
            turns = list(turns_of(line))
            index = self.index if self.index >= 0 else turn_list.at_playhead(line, context.scene)
            if index >= len(turns):
                raise refusal(
                    "no-such-turn", "There are only {count} turns, counted from 0", count=len(turns)
                )
            turns[index] = turns[index]._replace(speaker=self.speaker)
            conversations.set_turns(line, turns, undo)


class LIPSYNC_OT_split_turn(_Finding):
    bl_idname = "lipsync.split_turn"
    bl_label = "Split Turn"
    bl_description = "Split the turn at the playhead, so that a part of it can go to another speaker"

    strip = ""
    hand_keys: hand_keys("KEEP")

    def means_other_strip(self, context: Context) -> bool:
        return False

    def find(self, context: Context, line: Line, strip: strips.Strip, undo: ExitStack) -> BakeSteps:
        scene = context.scene
        line = _line_with_turns(scene, avatars.find(line.avatar))
        second = round(turn_list.playhead_second(line, scene), 2)
        return conversations.split_turn(line, strip, turn_list.at_playhead(line, scene), second, undo)


class LIPSYNC_OT_forget_speakers(AvatarOperator):
    bl_idname = "lipsync.forget_speakers"
    bl_label = "Forget Speakers"
    bl_description = "Drop the turns that were found, so that the names in the transcript say who speaks"

    def run(self, context: Context, avatar: Avatar) -> None:
        with baking.changing(context.scene, avatar):
            conversations.forget_speakers(_line_with_turns(context.scene, avatar))


class LIPSYNC_MT_find_speakers(Menu):
    bl_label = "Find Speakers"
    bl_description = "Tell the voices apart. It is more reliable when you give their number"

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        for count in (0, *range(2, MOST_SPEAKERS + 1)):
            text = wording("{count} Speakers", count=count) if count else wording("Count Them")
            button = self.layout.operator("lipsync.find_speakers", text=text, translate=False)
            button.count, button.strip = count, current.new_strip(context, redrawing.avatar(context))


def _character_menu(place: int) -> type[Menu]:
    """A menu takes no argument, so each row of the list of speakers has its own."""

    def draw(menu: Menu, context: Context) -> None:
        speaker = conversations.names(context.lipsync_line)[place]  # type: ignore[attr-defined]
        for avatar in avatars.in_scene(context.scene):
            button = menu.layout.operator("lipsync.cast_speaker", text=avatar.name, translate=False)
            button.speaker, button.character = speaker, avatar.root.name

    about = {"bl_label": "Choose Character", "bl_description": "The character who says this speaker's turns"}
    return type(f"LIPSYNC_MT_character_{place}", (Menu,), {**about, "draw": draw})


CLASSES = (
    *preferences.CLASSES,
    LIPSYNC_OT_transcribe,
    LIPSYNC_OT_find_speakers,
    LIPSYNC_OT_play_speaker,
    LIPSYNC_OT_rename_speaker,
    LIPSYNC_OT_cast_speaker,
    LIPSYNC_OT_give_turn,
    LIPSYNC_OT_split_turn,
    LIPSYNC_OT_forget_speakers,
    LIPSYNC_MT_find_speakers,
    *map(_character_menu, range(MOST_SPEAKERS)),
)
