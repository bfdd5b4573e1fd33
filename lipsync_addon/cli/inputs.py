"""From any input that a command takes to a `Track`, and the options that steer that."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from .. import files, formats, pipeline, steps
from ..errors import LipSyncError
from ..formats.options import FASTEST_DAT_FPS, SLOWEST_DAT_FPS
from ..notices import Notice
from ..track import Track
from . import console


def add_arguments(parser: argparse.ArgumentParser) -> None:
    dialog = parser.add_mutually_exclusive_group()
    dialog.add_argument(
        "--dialog", type=Path, metavar="FILE", help="text of what is said; it need not be exact"
    )
    dialog.add_argument("--dialog-beside", action="store_true", help="read NAME.txt beside each sound")
    add_dat_fps(parser)


def add_dat_fps(parser: argparse.ArgumentParser) -> None:
    fps = frame_rate(SLOWEST_DAT_FPS, FASTEST_DAT_FPS)
    parser.add_argument("--dat-fps", type=fps, metavar="N", help="frame rate of .dat files (default: 24)")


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


def is_sound(path: Path) -> bool:
    """Whatever is not named like a lip sync file: a sound is known by its content, not its suffix."""
    return path.suffix.lower() not in formats.READABLE


def dialog_file(path: Path, args: argparse.Namespace) -> Path | None:
    if not (args.dialog_beside and is_sound(path) and path.name):
        return args.dialog
    with suppress(OSError):  # a path that cannot be looked at must fail its own job, not the batch
        if path.with_suffix(".TXT").exists():
            return path.with_suffix(".TXT")
    return path.with_suffix(".txt")


def load(
    path: Path,
    dialog: Path | str | None = None,
    dat_fps: float | None = None,
    progress: Callable[[float], object] | None = None,
    dialog_required: bool = True,
) -> Track:
    """Analyse a sound, or read a lip sync file. `dialog` is the spoken text, or a file that holds it."""
    if is_sound(path):
        text, warnings = _dialog_text(dialog, dialog_required)
        track = steps.finish(pipeline.analysis(path, text), progress)
    else:
        unused = Notice("text-needs-sound", "the text was not used, as only a sound can be aligned to one")
        warnings = (unused,) if dialog else ()
        track = formats.read(path, formats.FileOptions(dat_fps=dat_fps))
    return replace(track, warnings=(*warnings, *track.warnings))


def load_one(path: Path, args: argparse.Namespace) -> Track:
    """`load` for a command with one input and our `add_arguments`. Shows progress and warnings."""
    with console.Progress() as progress:
        track = load(path, dialog_file(path, args), args.dat_fps, progress.show, not args.dialog_beside)
    for warning in track.warnings:
        console.say(f"warning: {path}: {warning}")
    return track


def _dialog_text(dialog: Path | str | None, required: bool) -> tuple[str | None, tuple[Notice, ...]]:
    """A text only helps, so one that is there but cannot be used is no reason to fail the line."""
    try:
        text = files.read_text(dialog) if isinstance(dialog, Path) else dialog
    except LipSyncError as error:
        if required and not Path(dialog or "").is_file():
            raise
        return None, (Notice("text-unreadable", "the text was not used: {cause}", cause=error.notice),)
    if text and "\ufffd" in text:
        return text, (
            Notice(
                "text-not-utf8",
                "some letters of the text were lost, as it is not UTF-8. Save it again as UTF-8",
            ),
        )
    return text, ()
