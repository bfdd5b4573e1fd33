"""Giving a line the analysis of its strip's sound and its transcript."""

from __future__ import annotations

import json
import zlib
from collections.abc import Generator
from pathlib import Path

from bpy.types import Sound

from ...analysis import AnalysisSettings
from ...errors import LipSyncError, refusal
from ...files import read_text
from ...notices import Notice
from ...speech import version
from ...speech.quality import FAST
from .. import paths
from ..sequencer import sounds
from ..sequencer.strips import Strip
from ..storage import analysis_cache, analysis_settings, lines
from ..storage.schema import Line


def analyse(line: Line, strip: Strip, improve: bool = False) -> Generator[float, None, list[Notice]]:
    """Analyse the sound, unless that has been done for this line or another. Returns warnings."""
    sound = sound_of(strip)
    _join_conversation(line)
    settings, path = settings_of(line), sounds.path_of(sound)
    hashes = sounds.content_hash(sound), text_hash(settings)
    if not hashes[0]:
        return [_do_without_the_sound(line, path, hashes[1])]
    if analysed := _analysed_already(line, hashes, improve):
        for name in lines.ANALYSIS_FIELDS:
            setattr(line, name, getattr(analysed, name))
    else:
        analysis = yield from sounds.analysis(sound, settings)
        yield 1  # for a long recording, packing and unpacking each fill a slice
        analysis_cache.keep(line, analysis)
        yield 1
    note_source(line, strip)
    warnings = list(analysis_cache.analysis(line).warnings)
    if line.turns and line.turns_sound_hash not in ("", line.sound_hash):
        warnings.append(
            Notice("turns-of-other-audio", "its speakers were found in other audio. Use Find Speakers again")
        )
    return [warning.about(strip.name) for warning in warnings]


def sound_of(strip: Strip) -> Sound:
    if not strip.sound:
        raise refusal(
            "strip-without-sound",
            "The strip {strip} has no audio. Choose one in its Source panel",
            strip=strip.name,
        )
    return strip.sound


def can_hear_better(line: Line) -> bool:
    return bool(line.strip_id) and version.can_improve(
        line.analyser_version, line.quality, _wanted_quality(line)
    )


def note_source(line: Line, strip: Strip) -> None:
    """Record that the line's analysis is that of the strip's sound and the line's transcript."""
    line.sound_name, line.sound_hash = sounds.path_of(strip.sound).name, sounds.content_hash(strip.sound)
    line.text_hash = text_hash(settings_of(line))


def has_new_sound(line: Line, strip: Strip) -> bool:
    if not strip.sound:
        return True
    found = sounds.content_hash(strip.sound)
    return found != line.sound_hash if found else sounds.path_of(strip.sound).name != line.sound_name


def has_new_transcript(line: Line) -> bool:
    try:
        return text_hash(settings_of(line)) != line.text_hash
    except LipSyncError:
        return True


def transcript(line: Line) -> str | None:
    if line.transcript.strip():
        return line.transcript
    if line.text:
        return line.text.as_string()
    return read_text(paths.absolute(line.text_file)) if line.text_file else None


def settings_of(line: Line) -> AnalysisSettings:
    """Raises `LipSyncError` if a file of the transcript or the pronunciations cannot be read."""
    return settings_with(line, transcript(line))


def settings_with(line: Line, text: str | None) -> AnalysisSettings:
    return analysis_settings.of_line(line, text)._replace(quality=_wanted_quality(line))


def _join_conversation(line: Line) -> None:
    """A new line on a strip whose speakers have been found can pick one of them."""
    if not (line.analysis or line.turns):
        for other in [other for other in analysis_settings.sharing(line) if other.turns][:1]:
            analysis_settings.share(other, line)


def _wanted_quality(line: Line) -> str | None:
    """None stands for the best that is installed, so that a scene bakes anywhere."""
    return FAST if lines.store(line.id_data).quality == FAST else None


def _analysed_already(line: Line, hashes: tuple[str, str], improve: bool) -> Line | None:
    """A line keeps its own analysis however old, unless it is to improve. It borrows only the best."""
    for other in (line, *lines.store(line.id_data).lines):
        is_same = other.analysis and (other.sound_hash, other.text_hash) == hashes
        if is_same and ((other == line and not improve) or not can_hear_better(other)):
            return other
    return None


def _do_without_the_sound(line: Line, path: Path, wanted_hash: str) -> Notice:
    if not line.analysis or (line.sound_name, line.text_hash) != (path.name, wanted_hash):
        raise refusal(
            "sound-missing",
            "{path}: the audio is missing. Use File > External Data > Find Missing Files",
            path=path,
        )
    return Notice("stored-analysis-used", "{path} is missing, so its stored analysis was used", path=path)


def text_hash(settings: AnalysisSettings) -> str:
    """The checksum of the transcript, and then that of the other settings, if any is not its default."""
    named = settings._replace(transcript=None, quality=None).named()
    parts = [settings.transcript, json.dumps(named, sort_keys=True)] if named else [settings.transcript]
    return "-".join("" if part is None else f"{zlib.crc32(part.encode()):x}" for part in parts)
