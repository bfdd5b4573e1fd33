"""`lipsync analyze`: sounds to lip sync files."""

from __future__ import annotations

import argparse

from .. import files, formats
from ..track import Track
from . import batch, inputs, outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input",
        nargs="*",
        type=inputs.file_or_folder,
        metavar="SOUND|FOLDER",
        help="sounds, lip sync files, or folders of them",
    )
    parser.add_argument("-o", "--output", metavar="FILE|FOLDER", help="default: beside each input")
    parser.add_argument(
        "-f",
        "--format",
        type=str.lower,
        choices=outputs.FORMATS,
        help="default: the output's suffix, else json",
    )
    outputs.add_arguments(parser)
    batch.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    options = outputs.options(args)

    def write(job: batch.BatchJob, track: Track) -> list[str]:
        files.write_bytes(job.output, formats.encode(track, f".{job.format}", options))
        return []

    return batch.run(args, batch.Task(write, outputs.FORMATS, settings=options))
