"""`lipsync demo`: a talking head, from nothing but this package."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..notices import Notice
from . import backups, console, inputs, staging
from .process import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("stage.blend"), metavar="FILE", help="default: stage.blend"
    )


def run(args: argparse.Namespace) -> int:
    if args.output.suffix.lower() != ".blend":
        raise UsageError(
            Notice("wrong-suffix", "{path}: the name must end in {suffix}", path=args.output, suffix=".blend")
        )
    staging.start_blender()
    from ..blender.headless.demo import stage

    track = inputs.load(staging.DEMO_SOUND, staging.DEMO_SOUND.with_suffix(".txt"))
    for warning in stage.save(track, staging.DEMO_SOUND, args.output, backups.keeping(console.warn)):
        console.say(f"warning: {warning}")
    console.say(f"Saved {args.output}. Open it in Blender and press Space.")
    return 0
