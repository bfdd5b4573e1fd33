"""The options of the commands that write lip sync files."""

from __future__ import annotations

import argparse
from pathlib import Path

from .. import formats
from ..notices import Notice

FORMATS = tuple(suffix[1:] for suffix in formats.WRITABLE)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--arkit", action="store_true", help="write a .csv with ARKit's curves, not visemes")
    parser.add_argument(
        "--preston-blair", action="store_true", help="write a .dat with Preston Blair's names"
    )


def options(args: argparse.Namespace) -> formats.FileOptions:
    return formats.FileOptions(
        dat_fps=args.dat_fps, preston_blair=args.preston_blair, arkit=args.arkit, speaker=args.speaker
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
