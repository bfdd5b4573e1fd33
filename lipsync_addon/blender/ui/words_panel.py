"""The sidebar's row of words, and the settings by which a transcript is read."""

from __future__ import annotations

from bisect import bisect_right
from functools import lru_cache
from itertools import pairwise

from bpy.types import Context, UILayout

from ...analysis import Word
from ...dialog.phrases import width_of
from ..messages import wording
from ..sequencer import stretching
from ..storage import analysis_cache, lines
from ..storage.schema import Line
from ..words import word_list
from ..words.word_list import WordList
from .translations import CONTEXT
from .widgets import cells, letters_across

_ROWS = 3  # of a page of words. Its height stays the same through a line, so nothing jumps during playback
_WIDEST_WORD, _PADDING = 14, 2  # in letters


def draw_timing(layout: UILayout, context: Context, line: Line) -> None:
    """Draws nothing for a line with no words."""
    if not (words := word_list.of_line(line)):
        return
    layout.separator()
    current = words.index_at(stretching.playhead(context.scene))
    _start(layout.row(align=True), line, words, current)
    if words.doubtful:
        _doubtful(layout.row(align=True), words, current)
    row = layout.row(align=True)
    row.menu("LIPSYNC_MT_put_words", icon="MARKER_HLT")
    row.operator("lipsync.remove_words", text="", icon="X")


def draw_listening(layout: UILayout, context: Context, line: Line) -> None:
    found = analysis_cache.analysis(line).language if line.analysis and not line.language else ""
    column = layout.column(align=True)
    column.use_property_split, column.use_property_decorate = True, False
    automatic = wording("Automatic: {language}", language=found) if found else wording("Automatic")
    column.prop(line, "language", placeholder=automatic)
    row = column.row(align=True)
    row.prop(line, "speaker", text="Speaker", text_ctxt=CONTEXT, placeholder="Everyone")
    row.context_pointer_set("lipsync_line", line)
    row.menu("LIPSYNC_MT_speakers", text="", icon="DOWNARROW_HLT")
    column.prop(line, "channel", placeholder="All")
    layout.operator("lipsync.find_transcripts", icon="VIEWZOOM")
    header, body = layout.panel("lipsync_pronunciations", default_closed=True)
    header.label(text="Pronunciations, for All Lines")
    if body:
        store, column = lines.store(context.scene), body.column(align=True)
        column.prop(store, "pronunciations", text="")
        row = column.row(align=True)
        row.active = not store.pronunciations
        row.prop(store, "pronunciations_file", text="", placeholder="or a text file")


def draw_page(layout: UILayout, context: Context, words: WordList) -> None:
    """The words around the playhead, set as a text. A click picks one and plays it."""
    current, room = words.index_at(stretching.playhead(context.scene)), letters_across(context)
    widths, rows = _rows(words.words, words.heard, room)
    place = bisect_right(rows, current, key=lambda row: row.start) - 1
    first, page = place - place % _ROWS, layout.box().row(align=True)
    column = page.column(align=True)
    column.scale_y = 0.85
    if len(rows) > _ROWS:
        arrows = page.column(align=True)
        arrows.scale_y = column.scale_y * _ROWS / 2
        for other, icon in ((first - _ROWS, "TRIA_UP"), (first + _ROWS, "TRIA_DOWN")):
            _play(arrows, words, rows[other].start if 0 <= other < len(rows) else -1, text="", icon=icon)
    for indices in (*rows[first : first + _ROWS], *[range(0)] * _ROWS)[: min(len(rows), _ROWS)]:
        used = widths[indices.start : indices.stop]
        row = cells(column.row(align=True), (*used, max(room - sum(used), 0.01)))
        for index, cell in zip(indices, row, strict=False):
            cell.alert, is_picked = index in words.doubtful, index == current
            _play(cell, words, index, text=words.words[index].text, depress=is_picked, emboss=is_picked)
        if not indices:
            next(row).label(text="")


@lru_cache(maxsize=2)
def _rows(words: tuple[Word, ...], heard: range, room: int) -> tuple[list[int], list[range]]:
    """The width of each word, and the words of each row."""
    widths = [min(width_of(word.text), _WIDEST_WORD) + _PADDING for word in words]
    starts, used = [heard.start], 0
    for index in heard:
        if used and used + widths[index] > room:
            starts.append(index)
            used = 0
        used += widths[index]
    return widths, [range(*pair) for pair in pairwise((*starts, heard.stop))]


def _start(row: UILayout, line: Line, words: WordList, current: int) -> None:
    earlier = row.operator("lipsync.move_word", text="", icon="TRIA_LEFT")
    text = wording("“{word}” starts on {frame}", word=words.words[current].text, frame=words.starts[current])
    typed = row.operator("lipsync.start_word", text=text, translate=False)
    later = row.operator("lipsync.move_word", text="", icon="TRIA_RIGHT")
    earlier.frames, typed.frame, later.frames = -1, words.starts[current], 1
    for button in (earlier, typed, later):
        button.line, button.index = line.number, current
    reset = row.row(align=True)
    reset.enabled = bool(line.word_starts)
    reset.operator("lipsync.reset_words", text="", icon="LOOP_BACK").line = line.number


def _doubtful(row: UILayout, words: WordList, current: int) -> None:
    following = next((index for index in words.doubtful if index > current), words.doubtful[0])
    place = words.doubtful.index(following) + 1
    text = wording("Next Doubtful Word ({place} of {count})", place=place, count=len(words.doubtful))
    _play(row, words, following, text=text, icon="QUESTION")


def _play(layout: UILayout, words: WordList, index: int, **look: object) -> None:
    cell = layout.row(align=True)
    cell.enabled = index in words.heard
    button = cell.operator("lipsync.play_word", translate=False, **look)  # type: ignore[arg-type]
    if index in words.heard:
        button.first, button.stop = words.starts[index], words.ends[index]
