"""The options of the commands that write lip sync files."""

from __future__ import annotations

import argparse
from pathlib import Path

from .. import formats
from ..notices import Notice
from . import face_flags
from .process import UsageError

FORMATS = tuple(suffix[1:] for suffix in formats.WRITABLE)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--arkit", action="store_true", help="write a .csv with ARKit's curves, not visemes")
    parser.add_argument(
        "--preston-blair", action="store_true", help="write a .dat with Preston Blair's names"
    )
    face_flags.add_arguments(parser, "with --arkit: also the curves of eyes, brows, head and mood")


def options(args: argparse.Namespace) -> formats.FileOptions:
    if args.face and not args.arkit:
        raise UsageError(
            Notice("face-needs-arkit", "only ARKit's curves hold a face: add --arkit and -f csv")
        )
    face_flags.warn_if_idle(args)
    face = (args.mood or "auto", args.seed or 0) if args.face else None
    return formats.FileOptions(
        args.dat_fps, args.preston_blair, arkit=args.arkit, speaker=args.speaker, face=face
    )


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
