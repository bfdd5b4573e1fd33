"""Mouths that have numbers in place of names, such as the frames of an image sequence."""

from __future__ import annotations

from collections.abc import Sequence

from ..track import SHAPES, VISEMES
from .mapping import Mapping

RHUBARB_ORDER = "ABCDEFGHX"
_BY_OPENING = {2: "XD", 3: "XBD", 4: "XBCD", 5: "XBCDF"}  # too few for Rhubarb's six basic shapes


def in_order(kind: str, controls: Sequence[str]) -> Mapping:
    """The usual order for so many mouths. It is false if there are fewer than two."""
    if len(controls) == len(VISEMES):
        visemes = {viseme: ((name, 1.0),) for viseme, name in zip(VISEMES, controls, strict=True)}
        return Mapping(kind, dict(visemes), guessed=True)
    order = _BY_OPENING.get(len(controls), RHUBARB_ORDER) if len(controls) > 1 else ""
    return of_shapes(kind, dict(zip(order, controls, strict=False)), guessed=True)


def of_shapes(kind: str, controls: dict[str, str], guessed: bool = False) -> Mapping:
    """The mapping that shows each of Rhubarb's shapes with one control."""
    return Mapping(kind, shapes={s: ((controls[s], 1.0),) for s in SHAPES if s in controls}, guessed=guessed)
