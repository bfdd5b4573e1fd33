"""The flags of the whole face. A job list has a column for each."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..directions import ALIASES, MOODS
from ..errors import refusal
from ..formats.options import FaceOptions
from ..motion.face.acting import MOST
from ..track import LONGEST_S, Track
from .inputs import argument_type

_LARGEST_SEED = 2**31 - 1


class CaptureOptions(NamedTuple):
    """A Live Link Face recording to play with a line."""

    capture: Path | None = None
    capture_offset: float = 0.0  # the second of the line on which it starts
    capture_mouth: bool = False

    def added_to(self, track: Track) -> Track:
        if not self.capture:
            return track
        from ..formats import live_link
        from ..rigs.captured import with_capture

        placed = live_link.read(self.capture)._replace(
            offset=self.capture_offset, with_mouth=self.capture_mouth
        )
        return replace(
            with_capture(track, placed), warnings=(*track.warnings, *placed.warnings(track.duration))
        )


def add_arguments(parser: argparse.ArgumentParser, face_help: str, has_scene: bool = False) -> None:
    add = parser.add_argument_group("the whole face").add_argument
    add("--face", action="store_const", const=True, help=face_help)
    add("--mood", type=str.lower, choices=MOODS, help="default: auto, as the voice suggests")
    add("--mood-strength", type=argument_type(mood_strength), metavar="X", help=f"0 to {MOST:g}, default 1")
    add("--seed", type=argument_type(seed), metavar="N", help="another number gives another take")
    if has_scene:
        add("--look-at", metavar="ahead|camera|NAME", help="what the eyes hold")
    add("--capture", type=Path, metavar="FILE", help="a Live Link Face .csv for the upper face and the head")
    add(
        "--capture-offset",
        type=argument_type(capture_offset),
        default=0.0,
        metavar="SECONDS",
        help="how much later than the audio the capture starts; below 0 if it starts earlier",
    )
    add("--capture-mouth", action="store_true", help="take the mouth from the capture too")


def face(args: argparse.Namespace) -> FaceOptions:
    return FaceOptions(*(getattr(args, name, None) for name in FaceOptions._fields))


def capture(args: argparse.Namespace) -> CaptureOptions:
    return CaptureOptions(args.capture, args.capture_offset, args.capture_mouth)


def mood(text: str) -> str:
    """Also by a word that stands for it in a direction, such as "excited"."""
    name = ALIASES[text.lower()].split()[0] if text.lower() in ALIASES else text.lower()
    if name not in MOODS:
        raise refusal(
            "mood-unknown", "the mood must be one of {moods}, not {text!r}", moods=", ".join(MOODS), text=text
        )
    return name


def mood_strength(text: str) -> float:
    strength = _number(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    if not 0 <= strength <= MOST:
        raise refusal(
            "mood-strength-range",
            "the mood's strength must be a number from 0 to {most:g}, not {text!r}",
            most=MOST,
            text=text,
        )
    return strength


def seed(text: str) -> int:
    number = _number(text)
    if not (number.is_integer() and abs(number) <= _LARGEST_SEED):
        raise refusal(
            "seed-number",
            "the seed must be a whole number, up to {largest:,}, not {text!r}",
            largest=_LARGEST_SEED,
            text=text,
        )
    return int(number)


def capture_offset(text: str) -> float:
    if not abs(seconds := _number(text)) <= LONGEST_S:
        raise refusal("offset-number", "the offset must be a number of seconds, not {text!r}", text=text)
    return seconds


def _number(text: str) -> float:
    """NaN if it is none. A spreadsheet may write a decimal comma."""
    try:
        return float(text.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return float("nan")
