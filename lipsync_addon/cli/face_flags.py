"""The flags of the whole face."""

import argparse
from typing import Any

from ..motion.face.acting import MOODS
from ..notices import Notice
from . import console

_LARGEST_SEED = 2**31 - 1


def add_arguments(parser: argparse.ArgumentParser, face_help: str) -> None:
    add = parser.add_argument_group("the whole face").add_argument
    add("--face", action="store_const", const=True, help=face_help)
    add("--mood", type=str.lower, choices=MOODS, help="default: auto, as the voice suggests")
    add("--seed", type=_seed, metavar="N", help="another number gives another take")


def given(args: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in ("face", "mood", "seed") if (value := getattr(args, name)) is not None}


def warn_if_idle(args: argparse.Namespace) -> None:
    """For a command whose face acts only with the flag."""
    if given(args) and not args.face:
        console.say(f"warning: {Notice('needs-face-flag', '--mood and --seed do nothing without --face')}")


def _seed(text: str) -> int:
    if not (text.removeprefix("-").isdecimal() and abs(int(text)) <= _LARGEST_SEED):
        raise argparse.ArgumentTypeError(
            Notice("seed-number", "it must be a whole number, up to {largest:,}", largest=_LARGEST_SEED)
        )
    return int(text)
