"""The options of the commands that write lip sync files."""

from __future__ import annotations

import argparse
from pathlib import Path

from .. import formats
from ..formats.options import FaceOptions
from ..notices import Notice
from ..track import Track
from . import face_flags
from .process import UsageError

FORMATS = tuple(suffix[1:] for suffix in formats.WRITABLE)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    curves = parser.add_mutually_exclusive_group()
    curves.add_argument("--arkit", action="store_true", help="write a .csv with ARKit's curves, not visemes")
    curves.add_argument("--live-link", action="store_true", help="write a .csv as Live Link Face records it")
    parser.add_argument(
        "--preston-blair", action="store_true", help="write a .dat with Preston Blair's names"
    )
    face_flags.add_arguments(parser, "in a .vrma, or with --arkit or --live-link: eyes, brows, head and mood")


def options(args: argparse.Namespace, file_format: str) -> formats.FileOptions:
    """Raises `UsageError` if the format cannot hold what was asked for."""
    if args.live_link and file_format != "csv":
        raise UsageError(Notice("live-link-needs-csv", "--live-link writes a .csv: add -f csv"))
    if args.face and not (file_format == "vrma" or args.arkit or args.live_link):
        raise UsageError(
            Notice(
                "face-needs-format",
                "--face needs a format that holds a face: -f vrma, or -f csv with --arkit or --live-link",
            )
        )
    return formats.FileOptions(
        args.dat_fps,
        args.preston_blair,
        arkit=args.arkit,
        speaker=args.speaker,
        face=face_flags.face(args),
        live_link=args.live_link,
    )


def face_warnings(track: Track, face: FaceOptions) -> list[Notice]:
    if not face.given():
        return []
    from ..formats import acted  # slow to import, and most runs have no face

    return acted.warnings(track, face)


def replaces_input(path: Path) -> Notice:
    return Notice(
        "output-is-input",
        "{path} is an input, and the output would replace it. Choose another output",
        path=path,
    )


def format_conflict(path: Path, name: str) -> Notice:
    return Notice(
        "format-conflict", "{path}: its suffix and -f {format} name different formats", path=path, format=name
    )
