"""`lipsync analyze`: audio to lip sync files."""

from __future__ import annotations

import argparse
from pathlib import Path

from .. import files, formats
from ..track import Track
from . import batch, inputs, outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input",
        nargs="*",
        type=inputs.file_or_folder,
        metavar="AUDIO|FOLDER",
        help="audio files, lip sync files, or folders of them",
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
    named = Path(args.output or "").suffix.lower()[1:]
    if args.live_link and not (args.format or named):
        args.format = "csv"
    options = outputs.options(args, args.format or named)

    def write(job: batch.BatchJob, track: Track, finish: files.Finish) -> batch.Outcome:
        own = options._replace(face=job.face, clip_name=job.clip_name)
        files.write_bytes(job.output, formats.encode(track, f".{job.format}", own), finish)
        return batch.Outcome(outputs.face_warnings(track, job.face))

    return batch.run(args, batch.Task(write, outputs.FORMATS, settings=options))
