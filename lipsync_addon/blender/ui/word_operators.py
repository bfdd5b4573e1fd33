"""Playing and retiming words, and putting them on the timeline."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty
from bpy.types import Context, Event, Menu, Operator, Scene

from ... import dialog, steps
from ...errors import LipSyncError, refusal
from ...notices import Notice
from .. import baking, cue_list
from ..avatars import Avatar
from ..baking import analysing
from ..messages import wording
from ..sequencer import sounds, stretching
from ..storage import lines
from ..storage.schema import Line
from ..words import timeline, word_list
from ..words.word_list import WordList
from .base import HIDDEN, UNREMEMBERED, AvatarOperator, Outcome

_MOST_SPEAKERS = 60
_KINDS = [("MARKERS", "Markers", ""), ("SUBTITLES", "Subtitle Strips", "")]
_UNITS = [("WORDS", "Each Word", ""), ("PHRASES", "Each Phrase", ""), ("DOUBTFUL", "Doubtful Words", "")]


def _line() -> Any:
    return IntProperty(description="The line's number; by default the one at the playhead", options=HIDDEN)


def _index() -> Any:
    return IntProperty(description="The word; by default the one at the playhead", default=-1, options=HIDDEN)


def _find_word(scene: Scene, avatar: Avatar, number: int, index: int) -> tuple[Line, WordList, int]:
    if number:
        line = next((line for line in lines.of_avatar(scene, avatar) if line.number == number), None)
    else:
        line = cues.line if (cues := cue_list.at_playhead(scene, avatar)) else None
    words = word_list.of_line(line) if line else None
    if not words or not (index < 0 or index in words.heard):
        raise refusal(
            "no-such-word",
            "{avatar} has no such word. Bake a line with a transcript first",
            avatar=avatar.name,
        )
    return line, words, words.index_at(stretching.playhead(scene)) if index < 0 else index


class LIPSYNC_OT_play_word(Operator):
    bl_idname = "lipsync.play_word"
    bl_label = "Play Word"
    bl_description = "Move the playhead to this word and play it. A red word fits the audio poorly"
    bl_options = {"INTERNAL"}

    first: IntProperty(options=HIDDEN)
    stop: IntProperty(options=HIDDEN)

    _clicks = 0  # so that a word which is still playing gives way to the next

    def execute(self, context: Context) -> Outcome:
        context.scene.frame_current = stretching.scene_frame(context.scene, self.first)
        return {"FINISHED"}

    def invoke(self, context: Context, event: Event) -> Outcome:
        if bpy.app.background or not context.window:
            return self.execute(context)
        if context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        self.execute(context)
        bpy.ops.screen.animation_play()
        self._click = LIPSYNC_OT_play_word._clicks = LIPSYNC_OT_play_word._clicks + 1
        self._timer = context.window_manager.event_timer_add(0.005, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        if self._click == LIPSYNC_OT_play_word._clicks and context.screen.is_animation_playing:
            if self.first <= stretching.playhead(context.scene) <= self.stop:
                return {"PASS_THROUGH"}
            bpy.ops.screen.animation_cancel(restore_frame=False)
            self.execute(context)
        self.cancel(context)
        return {"FINISHED", "PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        context.window_manager.event_timer_remove(self._timer)


class _WordOperator(AvatarOperator):
    """The mouth follows each edit, around any keyframes made by hand."""

    line: int

    def edit(self, line: Line, words: WordList, index: int) -> None:
        raise NotImplementedError

    def run(self, context: Context, avatar: Avatar) -> list[Notice]:
        scene = context.scene
        with baking.changing(scene, avatar) as undo:
            line, words, index = _find_word(scene, avatar, self.line, getattr(self, "index", -1))
            number, has_playhead = line.number, words.starts[index] == stretching.playhead(scene)
            self.edit(line, words, index)
            lines.choose(scene, number)
            warnings = steps.finish(baking.bake_lines(scene, avatar, [number], "KEEP", undo))
        moved = word_list.of_line(lines.numbered(scene, number))
        if has_playhead and moved and index in moved.heard:  # so that the next click moves the same word
            scene.frame_current = stretching.scene_frame(scene, moved.starts[index])
        return warnings


class LIPSYNC_OT_move_word(_WordOperator):
    bl_idname = "lipsync.move_word"
    bl_label = "Move Word"
    bl_description = "Start this word a frame earlier or later. The mouth follows"

    line: _line()
    index: _index()
    frames: IntProperty(default=1, options=HIDDEN)

    def edit(self, line: Line, words: WordList, index: int) -> None:
        word_list.move(line, index, words.second(words.starts[index] + self.frames))


class LIPSYNC_OT_start_word(_WordOperator):
    bl_idname = "lipsync.start_word"
    bl_label = "Start Word"
    bl_description = "Choose the frame on which this word starts. The mouth follows"

    line: _line()
    index: _index()
    frame: IntProperty(name="Frame", description="The frame on which the word starts", options=UNREMEMBERED)

    def invoke(self, context: Context, event: Event) -> Outcome:
        return context.window_manager.invoke_props_dialog(self, width=220)

    def edit(self, line: Line, words: WordList, index: int) -> None:
        word_list.move(line, index, words.second(self.frame))


class LIPSYNC_OT_reset_words(_WordOperator):
    bl_idname = "lipsync.reset_words"
    bl_label = "Reset Words"
    bl_description = "Put all of this line's words back where the analysis found them"

    line: _line()

    def edit(self, line: Line, words: WordList, index: int) -> None:
        word_list.reset(line)


class LIPSYNC_OT_put_words(AvatarOperator):
    bl_idname = "lipsync.put_words"
    bl_label = "Put Words on Timeline"
    bl_description = "Show the words of all the scene's lines. They follow each later bake"

    kind: EnumProperty(items=_KINDS, options=HIDDEN)
    unit: EnumProperty(items=_UNITS, options=HIDDEN)

    def execute(self, context: Context) -> Outcome:
        return self.attempt(lambda: self.succeed(timeline.put(context.scene, self.kind, self.unit)))


class LIPSYNC_OT_remove_words(AvatarOperator):
    bl_idname = "lipsync.remove_words"
    bl_label = "Remove Words from Timeline"
    bl_description = "Remove the markers and subtitles that Lip Sync made. Those whose text you changed stay"

    def execute(self, context: Context) -> Outcome:
        timeline.remove(context.scene)
        return self.succeed([])


class LIPSYNC_MT_put_words(Menu):
    bl_label = "Put on Timeline"
    bl_description = "Show the words as timeline markers, or as subtitles in the Sequencer"

    def draw(self, context: Context) -> None:
        self.layout.label(text="Markers", icon="MARKER_HLT")
        self._entry("MARKERS", "WORDS", text="Each Word")
        self._entry("MARKERS", "PHRASES", text="Each Phrase")
        self._entry("MARKERS", "DOUBTFUL", text="Doubtful Words")
        self.layout.separator()
        self.layout.label(text="Subtitle Strips", icon="FONT_DATA")
        self._entry("SUBTITLES", "WORDS", text="Each Word")
        self._entry("SUBTITLES", "PHRASES", text="Each Phrase")
        self.layout.separator()
        self.layout.operator("lipsync.render_subtitles", icon="RENDER_ANIMATION")

    def _entry(self, kind: str, unit: str, text: str) -> None:
        entry = self.layout.operator("lipsync.put_words", text=text)
        entry.kind, entry.unit = kind, unit


class LIPSYNC_MT_speakers(Menu):
    bl_label = "Speaker"
    bl_description = "Choose one of the speakers that the transcript names"

    def draw(self, context: Context) -> None:
        from ...dialog import passages

        line, names = context.lipsync_line, []  # type: ignore[attr-defined]
        with suppress(LipSyncError):  # a bake says why
            names = passages.speakers(passages.read(analysing.transcript(line) or "", []))
        for name in ("", *names[:_MOST_SPEAKERS]):
            entry = self.layout.operator(
                "wm.context_set_string", text=name or wording("Everyone"), translate=False
            )
            entry.data_path, entry.value = f"scene.{line.path_from_id('speaker')}", name
        if not names:
            self.layout.label(text="The transcript names no speakers, as in ANNA: Hello")


class LIPSYNC_OT_find_transcripts(AvatarOperator):
    bl_idname = "lipsync.find_transcripts"
    bl_label = "Find Transcripts"
    bl_description = (
        "Give each line that has no transcript the .txt, .srt, .vtt or .TextGrid beside its audio"
    )

    def run(self, context: Context, avatar: Avatar) -> None:
        marked, found = lines.marked_strips(context.scene), 0
        with baking.changing(context.scene, avatar):
            for line in lines.of_avatar(context.scene, avatar):
                strip = marked.get(line.strip_id, [None])[0]
                if line.text or line.text_file or line.transcript or not (strip and strip.sound):
                    continue
                if beside := dialog.file_beside(sounds.path_of(strip.sound)):
                    # Spelt like the sound's path, so that it is relative if that is.
                    line.text_file = strip.sound.filepath.removesuffix(Path(strip.sound.filepath).suffix)
                    line.text_file += beside.suffix
                    found += 1
            if not found:
                raise refusal(
                    "no-transcripts-beside",
                    "No further transcript was found. Name each like its audio: line.txt for line.wav",
                )


CLASSES = (
    LIPSYNC_OT_play_word,
    LIPSYNC_OT_move_word,
    LIPSYNC_OT_start_word,
    LIPSYNC_OT_reset_words,
    LIPSYNC_OT_put_words,
    LIPSYNC_OT_remove_words,
    LIPSYNC_OT_find_transcripts,
    LIPSYNC_MT_put_words,
    LIPSYNC_MT_speakers,
)
