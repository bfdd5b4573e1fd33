"""`lipsync convert`: one lip sync format to another."""

from __future__ import annotations

import argparse
from pathlib import Path

from .. import backups, files, formats
from ..notices import Notice
from . import console, face_flags, inputs, outputs
from .process import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="IN", help=", ".join(formats.READABLE))
    parser.add_argument(
        "output", type=Path, nargs="?", metavar="OUT", help="default: beside the input, in the format of -f"
    )
    parser.add_argument(
        "-f", "--format", type=str.lower, choices=outputs.FORMATS, help="default: the output's suffix"
    )
    outputs.add_arguments(parser)
    inputs.add_speaker(parser)
    inputs.add_dat_fps(parser)


def run(args: argparse.Namespace) -> int:
    output, suffix = _output(args)
    options = outputs.options(args, suffix[1:])
    track = face_flags.capture(args).added_to(formats.read(args.input, options))
    for warning in (*track.warnings, *outputs.face_warnings(track, options.face)):
        console.say(f"warning: {args.input}: {warning}")
    formats.write(track, output, options, suffix, backups.keeping(console.warn, [args.input, args.capture]))
    return 0


def _output(args: argparse.Namespace) -> tuple[Path, str]:
    """The file to write, and the suffix of its format."""
    if not args.output:
        if not args.format:
            raise UsageError(Notice("no-output", "no output: give a file, or a format with -f"))
        output = args.input.parent / f"{args.input.stem}.{formats.spelt(args.format)}"
        if files.same_file(output, args.input):
            raise UsageError(outputs.replaces_input(output))
        return output, f".{args.format}"
    suffix = args.output.suffix.lower()
    if suffix not in formats.WRITABLE and not args.format:
        raise UsageError(formats.unknown_format(args.output, formats.WRITABLE))
    if suffix in formats.WRITABLE and args.format not in (None, suffix[1:]):
        raise UsageError(outputs.format_conflict(args.output, args.format))
    return args.output, f".{args.format}" if args.format else suffix
