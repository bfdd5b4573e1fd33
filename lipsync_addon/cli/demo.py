"""`lipsync demo`: a head that acts a directed script, from nothing but this package."""

from __future__ import annotations

import argparse
from pathlib import Path

from .. import backups
from ..notices import Notice
from . import console, inputs, staging
from .process import UsageError

SOUND = staging.DEMO_SOUND.with_name("directed.ogg")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("demo.blend"), metavar="FILE", help="default: demo.blend"
    )


def run(args: argparse.Namespace) -> int:
    if args.output.suffix.lower() != ".blend":
        raise UsageError(
            Notice("wrong-suffix", "{path}: the name must end in {suffix}", path=args.output, suffix=".blend")
        )
    staging.start_blender()
    from ..blender.headless.demo import stage

    script = SOUND.with_suffix(".txt")
    for warning in stage.save(inputs.load(SOUND, script), SOUND, args.output, backups.keeping(console.warn)):
        console.say(f"warning: {warning}")
    for sentence in script.read_text(encoding="utf-8").splitlines():
        console.say(sentence)
    console.say(f"Saved {args.output}. Open it in Blender and press Space to see it act this script.")
    return 0
