"""`lipsync convert`: one lip sync format to another."""

from __future__ import annotations

import argparse
from pathlib import Path

from .. import formats
from . import console, inputs, outputs
from .process import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="IN", help=", ".join(formats.READABLE))
    parser.add_argument("output", type=Path, metavar="OUT", help="its suffix names the format")
    outputs.add_arguments(parser)
    inputs.add_dat_fps(parser)


def run(args: argparse.Namespace) -> int:
    if args.output.suffix.lower() not in formats.WRITABLE:
        raise UsageError(formats.unknown_format(args.output, formats.WRITABLE))
    options = outputs.options(args)
    track = formats.read(args.input, options)
    for warning in track.warnings:
        console.say(f"warning: {args.input}: {warning}")
    formats.write(track, args.output, options)
    return 0
