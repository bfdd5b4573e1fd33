"""The mouth shapes that a cue can have, each named by its sound."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from bpy.types import Context

from ...edited_cues import EditedCue, in_full
from ...motion import segments, viseme_table
from ...track import RATE, Phone
from ..avatars import Avatar
from ..storage import settings
from . import overview


class Name(NamedTuple):
    sound: str  # short enough for the band
    example: str  # words in which to hear it


VISEME_NAMES = {
    "sil": Name("–", "rest"),
    "PP": Name("m", "map, pop, bob"),
    "FF": Name("f", "fat, vat"),
    "TH": Name("th", "thin, that"),
    "DD": Name("t", "tip, dot"),
    "kk": Name("k", "cat, got"),
    "CH": Name("ch", "chair, she, joy"),
    "SS": Name("s", "sit, zoo"),
    "nn": Name("n", "not, lot"),
    "RR": Name("r", "red"),
    "aa": Name("ah", "car"),
    "E": Name("eh", "bed"),
    "I": Name("ee", "see, sit"),
    "O": Name("oh", "go, law"),
    "U": Name("oo", "you, wet"),
}
SHAPE_NAMES = {
    "X": VISEME_NAMES["sil"],
    "A": VISEME_NAMES["PP"],
    "B": Name("k s ee", "most consonants"),
    "C": VISEME_NAMES["E"],
    "D": VISEME_NAMES["aa"],
    "E": VISEME_NAMES["O"],
    "F": VISEME_NAMES["U"],
    "G": VISEME_NAMES["FF"],
    "H": Name("l", "tongue up"),
}
_NARROW_VISEMES = ("TH", "DD", "kk", "CH", "SS", "nn", "RR", "I")


def of_cue(cue: EditedCue, phones: Sequence[Phone]) -> Name:
    """Shape B stands for many sounds, so it is named for the one that is heard in its middle."""
    viseme = in_full(cue).viseme
    if not viseme and cue.shape == "B" and phones:
        heard = (cue.start + cue.end) / 2 + segments.LEAD / RATE
        phone = phones[max(bisect_right(phones, heard, key=lambda phone: phone.start) - 1, 0)]
        weights = viseme_table.ENTRIES[phone.name].visemes
        viseme = next((name for name in _NARROW_VISEMES if name in weights), "")
    return VISEME_NAMES.get(viseme) or SHAPE_NAMES[cue.shape]


def label(name: Name) -> str:
    return f"{name.sound}  ({name.example})"


def visemes_of_rig(context: Context, avatar: Avatar) -> list[str]:
    """Empty if its mapping has only Rhubarb's shapes."""
    return overview.remembered(context, avatar, mapped_visemes)


def choice_for(context: Context, avatar: Avatar, style: str) -> str:
    """The property by which a cue's operator is to be told its shape. The classic style has no visemes."""
    return "viseme" if style != "classic" and visemes_of_rig(context, avatar) else "shape"


def mapped_visemes(avatar: Avatar) -> list[str]:
    """Any mouth can rest and close, with no control for it."""
    mapped = settings.mapping(avatar).visemes
    return [name for name in VISEME_NAMES if name in mapped or name in ("sil", "PP")] if mapped else []
