"""From any input that a command takes to a `Track`, and the options that steer that."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from .. import files, formats, pipeline, steps
from ..analysis import AnalysisSettings
from ..dialog import file_beside, unused
from ..errors import LipSyncError
from ..formats.options import FASTEST_DAT_FPS, SLOWEST_DAT_FPS
from ..notices import Notice
from ..pipeline import Decoder
from ..speech import passes
from ..speech.quality import FAST, QUALITIES, asked_for, chosen
from ..track import Track
from . import console

_DEFAULTS = AnalysisSettings()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    dialog = parser.add_mutually_exclusive_group()
    dialog.add_argument(
        "--dialog",
        type=Path,
        metavar="FILE",
        help="what is said, as plain text, subtitles or a TextGrid; it need not be exact",
    )
    dialog.add_argument(
        "--dialog-beside",
        action="store_true",
        help="read the text that is named like each audio file, such as NAME.txt or NAME.srt",
    )
    add = parser.add_argument
    add("--transcribe", action="store_true", help="write the words down where no text is given")
    add(
        "--transcriber",
        default="",
        metavar="SIZE|FOLDER",
        help="transcribe with this Whisper: tiny, base, small or a folder (default: the best installed)",
    )
    add(
        "--speakers",
        type=argument_type(speaker_count),
        metavar="auto|N",
        help='tell voices apart, as "Speaker 1", "Speaker 2" and so on',
    )
    add(
        "--language",
        type=argument_type(language),
        metavar="CODE",
        help="of the words, such as es (default: found from the text or the audio)",
    )
    add("--pronunciations", type=Path, metavar="FILE", help="a list with lines such as: Siobhan = shivawn")
    add("--channel", type=argument_type(channel), metavar="left|right|N", help="hear this channel only")
    add_speaker(parser)
    parser.add_argument(
        "--quality",
        type=str.lower,
        choices=QUALITIES,
        help="default: best if `lipsync download` has fetched its encoder, else fast",
    )
    add_dat_fps(parser)


def add_speaker(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--speaker", default="", metavar="NAME", help="move the mouth only for this speaker's lines"
    )


def add_dat_fps(parser: argparse.ArgumentParser) -> None:
    fps = frame_rate(SLOWEST_DAT_FPS, FASTEST_DAT_FPS)
    parser.add_argument(
        "--dat-fps",
        type=fps,
        metavar="N",
        help="frame rate of .dat files, and of a .pgo to write (default: 24)",
    )


def frame_rate(slowest: int, fastest: int) -> Callable[[str], float]:
    """An argument's type."""

    def number(text: str) -> float:
        if not slowest <= float(text) <= fastest:
            raise argparse.ArgumentTypeError(
                Notice(
                    "fps-range",
                    "it must be from {slowest} to {fastest} fps",
                    slowest=slowest,
                    fastest=fastest,
                )
            )
        return float(text)

    return number


def file_or_folder(text: str) -> Path:
    """An argument's type. A script's unset variable must not stand for the whole working folder."""
    if not text:
        raise argparse.ArgumentTypeError(Notice("path-empty", "the path is empty"))
    return Path(text)


def language(code: str) -> str:
    """The same code. Raises `LipSyncError` if it is unknown."""
    from ..speech.transcript import languages
    from ..speech.whisper import languages as transcribed_languages

    if not transcribed_languages.named(code):
        languages.named(code)
    return code


def speaker_count(text: str) -> int | str:
    """Raises `LipSyncError` unless it is auto or a number within the limit."""
    from ..speech.voices import turns

    return turns.speaker_count(text) or turns.AUTO


def channel(text: str) -> str:
    """Its number. Raises `LipSyncError` unless it is left, right or a number."""
    from ..speech import sound

    return str(sound.channel_number(text))


def settings(args: argparse.Namespace) -> AnalysisSettings:
    """All but the transcript. Raises `LipSyncError` if the pronunciation list cannot be read."""
    pronunciations = ""
    if args.pronunciations:
        from ..speech.transcript import corrections

        pronunciations = files.read_text(args.pronunciations, largest_mb=1)
        try:
            corrections.read(pronunciations)
        except LipSyncError as error:
            raise LipSyncError(error.notice.about(args.pronunciations)) from None
    return AnalysisSettings(
        language=args.language or "",
        speaker=args.speaker,
        channel=args.channel or "",
        pronunciations=pronunciations,
        quality=args.quality,
        transcribe=args.transcribe or bool(args.transcriber),
        transcriber=args.transcriber,
        speakers=args.speakers,
    )


def require_models(settings: AnalysisSettings) -> None:
    """Raises `LipSyncError` if one is missing or damaged. Call it before any work on audio."""
    passes.check(settings)


def is_sound(path: Path) -> bool:
    """Whatever is not named like a lip sync file: a sound is known by its content, not its suffix."""
    return path.suffix.lower() not in (*formats.READABLE, *formats.SUBTITLES)


def dialog_file(path: Path, args: argparse.Namespace) -> Path | None:
    if not (args.dialog_beside and is_sound(path) and path.name):
        return args.dialog
    return file_beside(path) or path.with_suffix(".txt")


def load(
    path: Path,
    dialog: Path | str | None = None,
    dat_fps: float | None = None,
    progress: Callable[[float], object] | None = None,
    dialog_required: bool = True,
    *,
    settings: AnalysisSettings = _DEFAULTS,
    decode: Decoder | None = None,
) -> Track:
    """Analyse a sound, or read a lip sync file. `dialog` is the spoken text, or a file that holds it."""
    if is_sound(path):
        text, warnings = _dialog_text(dialog, dialog_required, settings)
        track = steps.finish(pipeline.track(path, settings._replace(transcript=text), decode), progress)
    else:
        needs_sound = Notice("text-needs-sound", "the text was not used, as only audio can be aligned to one")
        warnings = (needs_sound,) if dialog else ()
        track = formats.read(path, formats.FileOptions(dat_fps=dat_fps, speaker=settings.speaker))
    return replace(track, warnings=(*warnings, *track.warnings))


def load_one(path: Path, args: argparse.Namespace, decode: Decoder | None = None) -> Track:
    """`load` for a command with one input and our `add_arguments`. Shows progress and warnings."""
    with console.Progress() as progress:
        track = load(
            path,
            dialog_file(path, args),
            args.dat_fps,
            progress.show,
            not args.dialog_beside,
            settings=settings(args),
            decode=decode,
        )
    for warning in track.warnings:
        console.say(f"warning: {path}: {warning}")
    if is_sound(path):
        suggest_encoder(args.quality)
    return track


def suggest_encoder(wanted: str | None) -> None:
    """Call it once in a run that has heard a sound. It is silent if the user chose the quality."""
    if asked_for(wanted) is None and chosen() == FAST:
        hint = Notice("encoder-hint", "Fast mode was used. For better lip sync, run `lipsync download` once")
        console.say(f"note: {hint}")


def _dialog_text(
    dialog: Path | str | None, required: bool, settings: AnalysisSettings
) -> tuple[str | None, tuple[Notice, ...]]:
    """A text only helps, so one that cannot be used fails the line only if it is to pick out a speaker."""
    try:
        return files.read_text(dialog) if isinstance(dialog, Path) else dialog, ()
    except LipSyncError as error:
        is_missing = not Path(dialog or "").is_file()
        if (required and is_missing) or (settings.speaker and settings.speakers is None):
            raise
        return None, () if is_missing and settings.transcribe else (unused(error.notice),)


def argument_type(convert: Callable[[str], object]) -> Callable[[str], object]:
    """An argument's type, from a function that raises `LipSyncError`."""

    def converted(text: str) -> object:
        try:
            return convert(text)
        except LipSyncError as error:
            raise argparse.ArgumentTypeError(error.notice) from None

    return converted
