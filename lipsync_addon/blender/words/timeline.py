"""Putting a scene's words on its timeline, keeping them in step with its lines, and taking them away."""

from __future__ import annotations

import zlib
from types import ModuleType

from bpy.types import Scene

from ...errors import refusal
from ...notices import Notice
from ..storage import bake_record, lines
from ..storage.schema import Line
from . import labels, markers, subtitles

MOST_SUBTITLES = 5000  # Blender takes longer over each further strip

_KINDS: dict[str, ModuleType] = {"MARKERS": markers, "SUBTITLES": subtitles}


def put(scene: Scene, kind: str, unit: labels.Unit) -> list[Notice]:
    """Show the words of all baked lines, in place of ours of that kind. Returns warnings."""
    all_lines = lines.store(scene).lines
    new = [label for line in all_lines for label in labels.of_line(line, unit)]
    if not new and unit == "DOUBTFUL":
        raise refusal("no-doubtful-words", "No word is doubtful")
    if not new:
        raise refusal("no-words-baked", "There are no words. Give a line a transcript, and bake it")
    if kind == "SUBTITLES" and len(new) > MOST_SUBTITLES:
        raise refusal(
            "too-many-subtitles",
            "That is more than the limit of {limit:,} strips. Use phrases or markers, or export an .srt file",
            limit=MOST_SUBTITLES,
        )
    follow(scene)
    rendered_strips = scene.render.use_sequencer
    _KINDS[kind].replace(scene, _KINDS[kind].ours(scene), new)
    for line in all_lines:
        line.labelled = _stamp(line)
    if rendered_strips == scene.render.use_sequencer:
        return []
    return [
        Notice(
            "sequencer-paused",
            "Sequencer was turned off under Output > Post Processing, or renders would show only subtitles. "
            "Use Render with Subtitles to see both",
        )
    ]


def remove(scene: Scene) -> None:
    for kind in _KINDS.values():
        kind.replace(scene, kind.ours(scene), [])


def follow(scene: Scene) -> None:
    """Renew the markers and subtitles of the lines that have changed, if the scene has any."""
    shown = {kind: found for kind in _KINDS.values() if (found := kind.ours(scene))}
    if not shown:
        return
    all_lines = lines.store(scene).lines
    changed = [line for line in all_lines if line.labelled != _stamp(line)]
    unchanged = {line.number for line in all_lines} - {line.number for line in changed}
    for kind, found in shown.items():
        old = [each for each in found if each.line not in unchanged]
        new = [label for line in changed for label in labels.of_line(line, found[0].unit)]
        if old or new:
            kind.replace(scene, old, new)
    for line in changed:
        line.labelled = _stamp(line)


def _stamp(line: Line) -> str:
    """It changes with all that decides the line's labels."""
    record = bake_record.read(line)
    place = record and (record.timing, record.retiming, record.fps)
    return f"{zlib.crc32(ascii((line.number, line.analysis, line.word_starts, place)).encode()):x}"
