"""The words and the speakers of a strip, which all the characters who have a line on it share."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import ExitStack

import bpy
from bpy.types import Scene, Text

from ...analysis import Turn
from ...errors import LipSyncError, refusal
from ...notices import Notice
from ...speech import editable_text, passes
from ...steps import scaled
from ..avatars import Avatar
from ..sequencer import sounds
from ..sequencer.strips import Strip
from ..storage import analysis_settings, lines
from ..storage.analysis_settings import sharing, turns_of
from ..storage.schema import Line
from . import analysing

Steps = Generator[float, None, list[Notice]]  # yields the share done, and returns warnings

_OURS = "lipsync_transcribed"  # marks a text block that Transcribe made, into which names may be written
_FINDING = 0.9  # its share of the progress; the rest goes on writing names


def transcribe(line: Line, strip: Strip, transcriber: str, undo: ExitStack) -> Steps:
    """Give the line a new text block with its words, and so each other line that had the same transcript."""
    from ...speech.whisper import transcription

    sound = analysing.sound_of(strip)
    asked = analysing.settings_with(line, None)._replace(
        transcribe=True, transcriber=transcriber, language=line.language.strip()
    )
    try:
        found = yield from scaled(sounds.transcribed(sound, asked), 0, _FINDING)
    finally:
        transcription.loaded.cache_clear()  # it fills up to 1 GB, and is seldom needed again
    if found.transcript is None:
        raise LipSyncError(passes.no_words().about(strip.name))
    warnings = []
    if line.transcript.strip():
        typed = _new_text(f"{strip.name} (typed)", line.transcript, undo)
        warnings.append(
            Notice("typed-text-kept", "What you typed is now in the text block {name}", name=typed.name)
        )
    block, earlier = _new_text(strip.name, found.transcript, undo), _sources(line)
    block[_OURS] = True
    for each in [each for each in sharing(line) if _sources(each) in (earlier, ("", None, ""))]:
        each.transcript, each.text, each.text_file, each.language = "", block, "", found.language
        analysis_settings.set_doubts(each, found.doubts)
    yield from scaled(_write_names(line, strip, undo), _FINDING, 1 - _FINDING)
    return warnings


def find_speakers(line: Line, strip: Strip, count: int, undo: ExitStack) -> Steps:
    """Tell so many voices apart, or with 0 as many as there are."""
    sound = analysing.sound_of(strip)
    asked = analysing.settings_of(line)._replace(speaker="", turns=(), speakers=count or "auto")
    found = yield from scaled(sounds.analysis(sound, asked), 0, _FINDING)
    if not found.turns:
        raise refusal("no-voices", "{strip}: no speech was heard", strip=strip.name)
    turns = _with_earlier_names(found.turns, turns_of(line))
    for each in sharing(line):
        analysis_settings.set_turns(each, turns)
        each.turns_sound_hash = sounds.content_hash(sound)
    yield from scaled(_write_names(line, strip, undo), _FINDING, 1 - _FINDING)
    return []


def names(line: Line) -> list[str]:
    return list(dict.fromkeys(turn.speaker for turn in turns_of(line)))


def lines_of(line: Line, speaker: str) -> list[Line]:
    """Those among the lines that share these turns that say a speaker's."""
    return [each for each in sharing(line) if each.speaker.strip().casefold() == speaker.casefold()]


def rename(line: Line, speaker: str, name: str, undo: ExitStack) -> None:
    """The name of another speaker joins the two."""
    if not (name := " ".join(name.split())):
        raise refusal("speaker-name-empty", "A speaker needs a name")
    name = next(
        (other for other in names(line) if other != speaker and other.casefold() == name.casefold()), name
    )
    for each in lines_of(line, speaker):
        each.speaker = name
    set_turns(
        line,
        [turn._replace(speaker=name) if turn.speaker == speaker else turn for turn in turns_of(line)],
        undo,
    )


def set_turns(line: Line, turns: Sequence[Turn], undo: ExitStack) -> None:
    if block := _own_text(line):
        _rewrite(block, editable_text.with_names(block.as_string(), turns), undo)
    for each in sharing(line):
        analysis_settings.set_turns(each, turns)


def forget_speakers(line: Line) -> None:
    for each in sharing(line):
        analysis_settings.set_turns(each, ())


def split_turn(line: Line, strip: Strip, index: int, second: float, undo: ExitStack) -> Steps:
    """At a second of the audio, or at the nearest gap between words."""
    turns = list(turns_of(line))
    if not turns[index].start < second < turns[index].end:
        raise refusal("playhead-outside-turn", "Put the playhead inside a turn")
    turns[index : index + 1] = turns[index]._replace(end=second), turns[index]._replace(start=second)
    set_turns(line, turns, undo)
    yield from _write_names(line, strip, undo)
    return []


def cast(scene: Scene, number: int, speaker: str, avatar: Avatar, undo: ExitStack) -> list[Line]:
    """Make an avatar say a speaker's turns, on each strip that has them.

    Whoever said them before takes the avatar's former speaker, or one that nobody has. Returns the lines
    for which none was left.
    """
    marked, shared = lines.marked_strips(scene), sharing(lines.numbered(scene, number))
    identities = dict.fromkeys(each.strip_id for each in shared)
    former = [each.speaker for each in shared if each.avatar == avatar.root]
    with lines.choice_kept(scene):
        numbers = lines.for_strips(
            scene, avatar, [marked[each][0] for each in identities if each in marked], undo
        )
    for line in (lines.numbered(scene, each) for each in numbers):
        analysis_settings.share(lines.numbered(scene, number), line)
        line.speaker = speaker
    return _recast_others(lines.numbered(scene, number), speaker, avatar, former)


def _recast_others(line: Line, speaker: str, avatar: Avatar, preferred: list[str]) -> list[Line]:
    free = [name for name in names(line) if not lines_of(line, name)]
    free.sort(key=lambda name: name not in preferred)
    saying = [*lines_of(line, speaker), *lines_of(line, "")]  # a line with no speaker says every turn
    others = [each for each in saying if each.avatar and each.avatar != avatar.root]
    new_speakers = dict(zip(dict.fromkeys(each.avatar for each in others), free, strict=False))
    for each in others:
        each.speaker = new_speakers.get(each.avatar, each.speaker)
    return [each for each in others if each.avatar not in new_speakers]


def _with_earlier_names(turns: Sequence[Turn], earlier: Sequence[Turn]) -> list[Turn]:
    """Each name stays with the voice that has most of its time, so that characters keep their speakers."""
    overlaps: Counter[tuple[str, str]] = Counter()
    for new in turns:
        for old in earlier:
            if old.start < new.end and new.start < old.end:
                overlaps[new.speaker, old.speaker] += round(
                    1000 * (min(new.end, old.end) - max(new.start, old.start))
                )
    renamed: dict[str, str] = {}
    for (new_name, old_name), _ in overlaps.most_common():
        if new_name not in renamed and old_name not in renamed.values():
            renamed[new_name] = old_name
    for turn in turns:
        if turn.speaker not in renamed:
            free = (f"Speaker {number}" for number in itertools.count(len(renamed) + 1))
            renamed[turn.speaker] = next(name for name in free if name not in renamed.values())
    return [turn._replace(speaker=renamed[turn.speaker]) for turn in turns]


def _write_names(line: Line, strip: Strip, undo: ExitStack) -> Generator[float, None, None]:
    if line.turns and (block := _own_text(line)):
        everyone = analysing.settings_of(line)._replace(speaker="")
        analysis = yield from sounds.analysis(strip.sound, everyone)
        _rewrite(block, editable_text.cut_at_turns(block.as_string(), analysis.words, analysis.turns), undo)
        for each in sharing(line):
            analysis_settings.set_turns(each, analysis.turns)  # they now lie between the words


def _own_text(line: Line) -> Text | None:
    return line.text if line.text and line.text.get(_OURS) and not line.transcript.strip() else None


def _sources(line: Line) -> tuple[str, Text | None, str]:
    return line.transcript, line.text, line.text_file


def _new_text(name: str, content: str, undo: ExitStack) -> Text:
    block = bpy.data.texts.new(name)
    undo.callback(bpy.data.texts.remove, block)
    _fill(block, content)
    return block


def _rewrite(block: Text, content: str, undo: ExitStack) -> None:
    undo.callback(_fill, block, block.as_string())
    _fill(block, content)


def _fill(block: Text, content: str) -> None:
    block.from_string(content)
    block.cursor_set(0)
