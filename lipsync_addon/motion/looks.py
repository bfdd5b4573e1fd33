"""What each sound and each Rhubarb shape looks like.

Viseme weights are set for Ready Player Me's keys, of which `kk`, `nn` and `DD` part the lips nearly
as far as `aa`, and `O` much farther.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..track import VISEMES, VOWELS

LEANS = "~"  # in place of a shape: the sound takes a neighbour's


class Look(NamedTuple):
    shape: str
    visemes: dict[str, float]
    vowel: str = ""  # its .adxlip column; without one, the sound carries a neighbouring vowel
    opening: float = 0.45  # the weight in that column
    carry: float = 0.0  # the share of the carried vowel's visemes that shows through
    tongue: float = 0.0


_SOUNDS = {
    "sil": Look("X", {}, carry=0.5),
    "breath": Look(LEANS, {}, carry=0.5),  # a silence too short to rest in
    "m p b": Look("A", {}, opening=0.7, carry=0.7),
    "f v": Look("G", {}, opening=0.3, carry=0.5),
    "fu": Look("F", {"U": 0.5, "FF": 0.2}, "U"),
    "w": Look("F", {"U": 0.8}, "U", 0.7),
    "y": Look("B", {"I": 0.5}, "I", 0.6),
    "hh": Look(LEANS, {}, opening=0.6, carry=0.75),
    "th dh": Look(LEANS, {"TH": 0.4}, carry=0.15, tongue=0.8),
    "t d": Look(LEANS, {"DD": 0.22}, carry=0.15, tongue=1),
    "dx": Look(LEANS, {"DD": 0.15}, opening=0.6, carry=0.45, tongue=0.8),
    "n": Look(LEANS, {"nn": 0.2}, carry=0.15, tongue=1),
    "l": Look(LEANS, {"nn": 0.22}, carry=0.3, tongue=1),
    "k g ng": Look(LEANS, {"kk": 0.18}, carry=0.3),
    "r": Look(LEANS, {"RR": 0.35}, carry=0.2, tongue=0.3),
    "s z ts": Look("B", {"SS": 0.6}, opening=0.35, tongue=0.6),
    "sh zh ch jh": Look("B", {"CH": 0.45}, opening=0.4, tongue=0.5),
    "aa a ay aw": Look("D", {"aa": 0.8}, "aa", 0.85),
    "ae": Look("D", {"aa": 0.55, "E": 0.28}, "aa", 0.8),
    "ah": Look("C", {"aa": 0.5}, "aa", 0.6),
    "eh e ey": Look("C", {"E": 0.78}, "E", 0.8),
    "ih": Look("B", {"I": 0.6}, "I", 0.65),
    "iy i": Look("B", {"I": 0.7}, "I", 0.8),
    "ao oy": Look("E", {"O": 0.52}, "O", 0.8),
    "ow o": Look("E", {"O": 0.42, "U": 0.2}, "O", 0.8),
    "er": Look("E", {"RR": 0.42}, "U", 0.6, tongue=0.3),
    "uh": Look("F", {"U": 0.62}, "U", 0.7),
    "uw u ue": Look("F", {"U": 0.78}, "U", 0.8),
}
_SHAPES = {
    "X": _SOUNDS["sil"],
    "A": _SOUNDS["m p b"],
    "B": Look("B", {"I": 0.3, "kk": 0.12}, "I", 0.5),
    "C": _SOUNDS["eh e ey"],
    "D": _SOUNDS["aa a ay aw"],
    "E": _SOUNDS["ao oy"],
    "F": _SOUNDS["uw u ue"],
    "G": _SOUNDS["f v"],
    "H": Look("H", {"nn": 0.25, "aa": 0.25}, "aa", 0.4, tongue=1),
}
LOOKS = {name: look for names, look in (_SOUNDS | _SHAPES).items() for name in names.split()}
GLIDES = {"ay": "ih", "ey": "ih", "oy": "ih", "aw": "uh", "ow": "uh"}  # where each diphthong ends
PRESS, BITE = 0.85, 0.75  # the weights of PP in a closure, and of FF with the teeth on the lip

# The same table as arrays, indexed by a look's number.
NUMBER = {name: number for number, name in enumerate(LOOKS)}
SHAPE = np.array([look.shape for look in LOOKS.values()])
WEIGHTS = np.array([[look.visemes.get(name, 0) for name in VISEMES] for look in LOOKS.values()], np.float32)
VOWEL = np.array([VOWELS.index(look.vowel) if look.vowel else -1 for look in LOOKS.values()])
OPENING = np.array([look.opening for look in LOOKS.values()], np.float32)
CARRY = np.array([look.carry for look in LOOKS.values()], np.float32)
TONGUE = np.array([look.tongue for look in LOOKS.values()], np.float32)
GLIDE = np.array([NUMBER[GLIDES[name]] if name in GLIDES else -1 for name in LOOKS])

# Columns of a row of visemes.
SIL, PP, FF = (VISEMES.index(name) for name in ("sil", "PP", "FF"))
PARTING = slice(FF, None)  # all that part the lips
VOWEL_COLUMNS = [VISEMES.index(name) for name in VOWELS]


def among(*names: str) -> np.ndarray:
    """For each look's number, whether it is one of `names`."""
    return np.array([name in names for name in LOOKS])
