"""The sidebar's row of words, and the settings by which a transcript is read."""

from __future__ import annotations

from bpy.types import Context, UILayout

from ...dialog.phrases import width_of
from ..messages import wording
from ..sequencer import stretching
from ..storage import analysis_cache, lines
from ..storage.schema import Line
from ..words import word_list
from ..words.word_list import WordList
from .widgets import cells

# A page of words has a fixed height, so that nothing below it jumps during playback.
_ROWS, _WORDS_IN_A_ROW = 2, 4
_WIDEST_WORD = 14  # letters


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
    row.prop(line, "speaker", placeholder="Everyone")
    row.context_pointer_set("lipsync_line", line)
    row.menu("LIPSYNC_MT_speakers", text="", icon="DOWNARROW_HLT")
    column.prop(line, "channel", placeholder="All")
    store, column = lines.store(context.scene), layout.column(align=True)
    column.label(text="Pronunciations, for All Lines")
    column.prop(store, "pronunciations", text="")
    row = column.row(align=True)
    row.active = not store.pronunciations
    row.prop(store, "pronunciations_file", text="", placeholder="or a text file")
    layout.operator("lipsync.find_transcripts", icon="VIEWZOOM")


def draw_page(layout: UILayout, context: Context, words: WordList) -> None:
    """The words around the playhead. A click picks one and plays it."""
    current, size = words.index_at(stretching.playhead(context.scene)), _ROWS * _WORDS_IN_A_ROW
    first = current - (current - words.heard.start) % size
    page = layout.row(align=True)
    column = page.column(align=True)
    if len(words.heard) > size:
        arrows = page.column(align=True)
        _play(arrows, words, first - size, text="", icon="TRIA_UP")
        _play(arrows, words, first + size, text="", icon="TRIA_DOWN")
    for start in range(first, first + min(size, len(words.heard)), _WORDS_IN_A_ROW):
        row, indices = column.row(align=True), range(start, min(start + _WORDS_IN_A_ROW, words.heard.stop))
        if not indices:
            row.label(text="")
        widths = [min(width_of(words.words[index].text), _WIDEST_WORD) + 2 for index in indices]
        for index, cell in zip(indices, cells(row, widths), strict=True):
            cell.alert = index in words.doubtful
            _play(cell, words, index, text=words.words[index].text, depress=index == current)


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
