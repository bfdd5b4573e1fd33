"""Whose a word or a passage is."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache
from unicodedata import normalize

from ..analysis import Turn

_BETWEEN_NAMES = re.compile(r"(?i)\s*(?:[&/+,＆、]|\band\b)\s*")
_EVERYONE = ("all", "both", "everyone", "everybody", "together", "全員", "一同")
_LEEWAY_S = 0.02  # a turn that was found from the voices may start just after its first word


def names_in(speaker: str) -> list[str]:
    """There are two in "BEN & CARL", and "ALL" is nobody's name."""
    return [name for name in _BETWEEN_NAMES.split(speaker) if name and name.casefold() not in _EVERYONE]


@lru_cache(maxsize=1000)
def includes(speaker: str, name: str) -> bool:
    """Whether the lines of `speaker`, which may be several people, are said by `name`."""
    speaker, name = plain_name(speaker), plain_name(name)
    return speaker in (name, *_EVERYONE) or name in names_in(speaker)


def plain_name(name: str) -> str:
    """As names are compared."""
    return " ".join(normalize("NFC", name).casefold().split())


def speaker_finder(turns: Sequence[Turn]) -> Callable[[float], str]:
    """Gives the speaker of a word by its start: the one who last began to speak."""
    starts = [turn.start for turn in turns]
    return lambda time: turns[max(0, bisect_right(starts, time + _LEEWAY_S) - 1)].speaker if turns else ""
