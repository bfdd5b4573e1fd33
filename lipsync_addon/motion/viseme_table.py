"""The visemes that show each phone and each Rhubarb shape.

Viseme weights are set for Ready Player Me's keys, of which `kk`, `nn` and `DD` part the lips nearly
as far as `aa`, and `O` much farther.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..track import VISEMES, VOWELS

LEANS = "~"  # in place of a shape: the sound takes a neighbour's


class Entry(NamedTuple):
    shape: str
    visemes: dict[str, float]
    vowel: str = ""  # its .adxlip column; without one, the sound carries a neighbouring vowel
    opening: float = 0.45  # the weight in that column
    carry: float = 0.0  # the share of the carried vowel's visemes that shows through
    tongue: float = 0.0


_SOUNDS = {
    "sil": Entry("X", {}, carry=0.5),
    "breath": Entry(LEANS, {}, carry=0.5),  # a silence too short to rest in
    "m p b": Entry("A", {}, opening=0.7, carry=0.7),
    "f v": Entry("G", {}, opening=0.3, carry=0.5),
    "fu": Entry("F", {"U": 0.5, "FF": 0.2}, "U"),
    "w": Entry("F", {"U": 0.8}, "U", 0.7),
    "y": Entry("B", {"I": 0.5}, "I", 0.6),
    "hh": Entry(LEANS, {}, opening=0.6, carry=0.75),
    "th dh": Entry(LEANS, {"TH": 0.4}, carry=0.15, tongue=0.8),
    "t d": Entry(LEANS, {"DD": 0.22}, carry=0.15, tongue=1),
    "dx": Entry(LEANS, {"DD": 0.15}, opening=0.6, carry=0.45, tongue=0.8),
    "n": Entry(LEANS, {"nn": 0.2}, carry=0.15, tongue=1),
    "l": Entry(LEANS, {"nn": 0.22}, carry=0.3, tongue=1),
    "k g ng": Entry(LEANS, {"kk": 0.18}, carry=0.3),
    "r": Entry(LEANS, {"RR": 0.35}, carry=0.2, tongue=0.3),
    "s z ts": Entry("B", {"SS": 0.6}, opening=0.35, tongue=0.6),
    "sh zh ch jh": Entry("B", {"CH": 0.45}, opening=0.4, tongue=0.5),
    "aa a ay aw": Entry("D", {"aa": 0.8}, "aa", 0.85),
    "ae": Entry("D", {"aa": 0.55, "E": 0.28}, "aa", 0.8),
    "ah": Entry("C", {"aa": 0.5}, "aa", 0.6),
    "eh e ey": Entry("C", {"E": 0.78}, "E", 0.8),
    "ih": Entry("B", {"I": 0.6}, "I", 0.65),
    "iy i": Entry("B", {"I": 0.7}, "I", 0.8),
    "ao oy": Entry("E", {"O": 0.52}, "O", 0.8),
    "ow o": Entry("E", {"O": 0.42, "U": 0.2}, "O", 0.8),
    "er": Entry("E", {"RR": 0.42}, "U", 0.6, tongue=0.3),
    "uh": Entry("F", {"U": 0.62}, "U", 0.7),
    "uw u ue": Entry("F", {"U": 0.78}, "U", 0.8),
}
_SHAPES = {
    "X": _SOUNDS["sil"],
    "A": _SOUNDS["m p b"],
    "B": Entry("B", {"I": 0.3, "kk": 0.12}, "I", 0.5),
    "C": _SOUNDS["eh e ey"],
    "D": _SOUNDS["aa a ay aw"],
    "E": _SOUNDS["ao oy"],
    "F": _SOUNDS["uw u ue"],
    "G": _SOUNDS["f v"],
    "H": Entry("H", {"nn": 0.25, "aa": 0.25}, "aa", 0.4, tongue=1),
}
ENTRIES = {name: entry for names, entry in (_SOUNDS | _SHAPES).items() for name in names.split()}
GLIDES = {"ay": "ih", "ey": "ih", "oy": "ih", "aw": "uh", "ow": "uh"}  # where each diphthong ends
PRESS, BITE = 0.85, 0.65  # the weights of PP in a closure, and of FF with the teeth on the lip

# How far each of VISEMES parts the lips of Ready Player Me's head, and lowers its chin, in millimetres.
GAP_MM = np.array([0, 0, 7.2, 12.6, 14.2, 16, 14.8, 6.7, 15.3, 14.1, 16.8, 12.1, 9.3, 24.4, 9.4], np.float32)
CHIN_MM = np.array([0, 0, 0, 3, 0, 0, 0, 0, 0, 3.2, 13, 3.7, 0.5, 12.9, 0], np.float32)
# How far each lifts the corners of that mouth.
CORNER_MM = np.array([0, 3.5, 5.6, 2.9, 2.3, 2.3, 2.3, 4.1, 2.3, 0.2, -3, 5, 6.5, -5.7, 0.5], np.float32)
JAW_OPEN_MM = 39.1

# The same table as arrays, indexed by an entry's number.
NUMBER = {name: number for number, name in enumerate(ENTRIES)}
SHAPE = np.array([entry.shape for entry in ENTRIES.values()])
WEIGHTS = np.array(
    [[entry.visemes.get(name, 0) for name in VISEMES] for entry in ENTRIES.values()], np.float32
)
VOWEL = np.array([VOWELS.index(entry.vowel) if entry.vowel else -1 for entry in ENTRIES.values()])
OPENING = np.array([entry.opening for entry in ENTRIES.values()], np.float32)
CARRY = np.array([entry.carry for entry in ENTRIES.values()], np.float32)
TONGUE = np.array([entry.tongue for entry in ENTRIES.values()], np.float32)
GLIDE = np.array([NUMBER[GLIDES[name]] if name in GLIDES else -1 for name in ENTRIES])

# Columns of a row of visemes.
SIL, PP, FF, AA = (VISEMES.index(name) for name in ("sil", "PP", "FF", "aa"))
PARTING = slice(FF, None)  # all that part the lips
VOWEL_COLUMNS = [VISEMES.index(name) for name in VOWELS]


def among(*names: str) -> np.ndarray:
    """For each entry's number, whether it is one of `names`."""
    return np.array([name in names for name in ENTRIES])
