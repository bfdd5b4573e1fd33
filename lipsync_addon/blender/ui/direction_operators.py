"""Giving a line directions, editing its beats, and asking for another take of it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.props import FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Scene

from ... import directions, steps
from ...analysis import Word
from ...directions import Direction
from ...errors import refusal
from ...motion.face import Beat
from ...notices import Notice
from .. import avatars, baking
from ..avatars import Avatar
from ..baking import face, status
from ..baking.face.controls import FaceRig
from ..baking.face.dialogue import Dialogue
from ..baking.status import State
from ..sequencer import stretching
from ..storage import analysis_cache, bake_record, line_directions, lines, settings
from ..storage.bake_record import BakeRecord
from ..storage.schema import Line
from ..transaction import assign
from ..words import word_list
from . import direction_edits
from .base import HIDDEN, UNREMEMBERED, AvatarOperator, Outcome, active_avatar
from .line_operators import chosen_line

_NEAR_S = 1.0  # how far before or after its line a direction may be put


class _OfLine:
    """Blender takes properties from a base class only if that is no operator."""

    line: IntProperty(description="The line's number; by default the chosen line", options=HIDDEN)

    def own_line(self, scene: Scene, avatar: Avatar) -> Line:
        named = (line for line in lines.of_avatar(scene, avatar) if line.number == self.line)
        return next(named, None) or chosen_line(scene, avatar)


class _LineEdit(_OfLine, AvatarOperator):
    def edit(self, line: Line, avatar: Avatar) -> None:
        raise NotImplementedError

    def run(self, context: Context, avatar: Avatar) -> list[Notice]:
        number = self.own_line(context.scene, avatar).number
        return direction_edits.with_bake(context.scene, avatar, number, lambda line: self.edit(line, avatar))


def _own_names(operator: Any, context: Context, typed: str) -> list[str]:
    rig = settings.rig(active_avatar(context))
    names = dict.fromkeys(name for names in rig.controls.values() for name in names)
    return [name for name in names if name not in rig.mapping.matched]


class LIPSYNC_OT_direct(_OfLine, AvatarOperator):
    bl_idname = "lipsync.direct"
    bl_label = "Add Direction"
    bl_description = "Act this on the picked word, or at the playhead if the line has no text"

    tag: StringProperty(
        name="Tag",
        description="As in a transcript: angry 0.7, look Ben, Ben: nod, or the name of a shape key or pose",
        search=_own_names,
        options=UNREMEMBERED,
    )
    word: StringProperty(description="A word, or the words to hold it through", options=HIDDEN)

    def invoke(self, context: Context, event: Event) -> Outcome:
        return self.execute(context) if self.tag else context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context, avatar: Avatar) -> list[Notice]:
        scene, direction, warnings = context.scene, _actable(directions.parse(self.tag), context, avatar), []
        with baking.changing(scene, avatar) as undo:
            line = self.own_line(scene, avatar)
            number = line.number
            if status.of_line(scene, avatar, line).state not in (State.CURRENT, State.SETTINGS):
                # Its words, or their frames, are not known yet.
                warnings = steps.finish(baking.bake_lines(scene, avatar, [number], "KEEP", undo))
                line = lines.numbered(scene, number)
            if not line.baked:
                raise refusal("line-not-heard", "{line} is muted. Unmute its strip first", line=line.name)
            placed = _on_words(direction, line, self.word) if self.word else _at_playhead(direction, line)
            direction_edits.add(line, _with_end(placed, line))
            if direction.action not in directions.MOUTH_SIZES:
                actor = Dialogue(scene, avatar).named(direction.actor) if direction.actor else avatar.root
                assign(avatars.find(actor).settings, "face", True, undo)
            return warnings + steps.finish(baking.bake_lines(scene, avatar, [number], "KEEP", undo))


class LIPSYNC_OT_remove_direction(_LineEdit):
    bl_idname = "lipsync.remove_direction"
    bl_label = "Remove Direction"
    bl_description = "Stop acting this direction. A tag stays in your text, and is passed over"

    index: IntProperty(description="Its row in the list", min=0, options=HIDDEN)

    def edit(self, line: Line, avatar: Avatar) -> None:
        direction_edits.replace(line, _item(direction_edits.listed(line), self.index, line), None)


class LIPSYNC_OT_reset_directions(_LineEdit):
    bl_idname = "lipsync.reset_directions"
    bl_label = "Reset Directions"
    bl_description = "Discard the directions given here. Deleted beats and the text's own tags come back"

    def edit(self, line: Line, avatar: Avatar) -> None:
        line_directions.set_given(line, [])


class LIPSYNC_OT_new_take(_LineEdit):
    bl_idname = "lipsync.new_take"
    bl_label = "Another Take"
    bl_description = "Act this line again with other blinks, glances and nods. Its directions stay"

    def edit(self, line: Line, avatar: Avatar) -> None:
        line.seed += 1


class _OfBeat:
    index: IntProperty(description="Its place among the line's beats", min=0, options=HIDDEN)

    def beat(self, line: Line, avatar: Avatar) -> Beat:
        return _item(face.beats(line.id_data, avatar, line) if line.baked else [], self.index, line)


class LIPSYNC_OT_move_beat(_OfBeat, _LineEdit):
    bl_idname = "lipsync.move_beat"
    bl_label = "Move Beat"
    bl_description = "Start this beat earlier or later, and keep it in every take"

    frames: FloatProperty(default=1, options=HIDDEN)

    def edit(self, line: Line, avatar: Avatar) -> None:
        beat, record = self.beat(line, avatar), bake_record.read(line)
        frame = record.placement.frames(np.array(beat.start), record.fps) + self.frames
        direction_edits.move_beat(line, beat, _second(record, float(frame)) - beat.start)


class LIPSYNC_OT_keep_beat(_OfBeat, _LineEdit):
    bl_idname = "lipsync.keep_beat"
    bl_label = "Keep Beat"
    bl_description = "Make this proposed beat a direction, so that every take has it"

    def edit(self, line: Line, avatar: Avatar) -> None:
        if not (beat := self.beat(line, avatar)).directed:
            direction_edits.move_beat(line, beat, 0)


class LIPSYNC_OT_delete_beat(_OfBeat, _LineEdit):
    bl_idname = "lipsync.delete_beat"
    bl_label = "Delete Beat"
    bl_description = "Leave this beat out. Reset Directions brings it back"

    def edit(self, line: Line, avatar: Avatar) -> None:
        direction_edits.delete_beat(line, self.beat(line, avatar))


def _item(items: Sequence[Any], index: int, line: Line) -> Any:
    if index >= len(items):
        raise refusal("no-such-direction", "{line} has no such direction or beat", line=line.name)
    return items[index]


def _actable(direction: Direction, context: Context, avatar: Avatar) -> Direction:
    """In a transcript an unknown name is only a warning. Asked for by itself, it is an error."""
    dialogue, target = Dialogue(context.scene, avatar), direction.target if direction.action == "look" else ""
    is_fixed = target in directions.LOOKS and (target != "camera" or context.scene.camera)
    for name in (direction.actor, "" if is_fixed else target):
        if name and not dialogue.named(name):
            raise refusal("nobody-named", "The scene has no character or object named {name}", name=name)
    if direction.actor:  # whose own bake looks for the shape key
        return direction
    if not (found := FaceRig(settings.rig(avatar)).resolved(direction)):
        raise refusal(
            "tag-unknown",
            "[{tag}] is no direction, and {avatar} has no shape key or pose of that name",
            tag=direction.target,
            avatar=avatar.name,
        )
    return found


def _with_end(direction: Direction, line: Line) -> Direction:
    """What forbids a motion lasts to the end of the line, as an unclosed tag does."""
    if direction.action not in ("no blink", "still") or direction.last_word is not None:
        return direction
    analysis = analysis_cache.analysis(line)
    if analysis.words:
        return direction._replace(last_word=len(analysis.words) - 1)
    return direction._replace(length=round(max(analysis.duration - direction.offset, 0), 3))


def _on_words(direction: Direction, line: Line, text: str) -> Direction:
    """At the first place where the text is said, whatever its case, spaces and punctuation."""
    words = analysis_cache.analysis(line).words
    if not words:
        raise refusal(
            "line-without-words",
            "{line} has no words. Give it a transcript, or leave the word out to use the playhead",
            line=line.name,
        )
    heard = found.heard if (found := word_list.of_line(line)) else range(0)
    for first in heard:
        if (last := _end_of_match(words, first, _letters(text))) is not None:
            return direction._replace(word=first, last_word=last if last > first else None)
    raise refusal("word-not-said", "{line} does not have the word {word}", line=line.name, word=text)


def _end_of_match(words: Sequence[Word], first: int, wanted: str) -> int | None:
    said = ""
    for index in range(first, len(words)):
        said += _letters(words[index].text)
        if not said or not wanted.startswith(said):
            return None
        if said == wanted:
            return index
    return None


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())


def _at_playhead(direction: Direction, line: Line) -> Direction:
    """On the word that is said there. In a pause, at that very moment."""
    record, frame = bake_record.read(line), stretching.playhead(line.id_data)
    if not record.span[0] - _NEAR_S * record.fps <= frame <= record.span[1] + _NEAR_S * record.fps:
        raise refusal(
            "direction-outside",
            "The playhead is outside {line}. Pick a word, or move the playhead into the line",
            line=line.name,
        )
    if words := word_list.of_line(line):
        index = words.index_at(frame)
        if words.starts[index] <= frame < words.ends[index]:
            return direction._replace(word=index)
    return direction_edits.at_second(direction, _second(record, frame), analysis_cache.analysis(line).words)


def _second(record: BakeRecord, frame: float) -> float:
    return float(record.placement.seconds(np.array(frame), record.fps))


CLASSES = (
    LIPSYNC_OT_direct,
    LIPSYNC_OT_remove_direction,
    LIPSYNC_OT_reset_directions,
    LIPSYNC_OT_new_take,
    LIPSYNC_OT_move_beat,
    LIPSYNC_OT_keep_beat,
    LIPSYNC_OT_delete_beat,
)
