"""How the controls of a Rigify face make each of `face_controls`. Lengths are shares of the mouth's width."""

from __future__ import annotations

Shift = tuple[float, float, float]  # outwards, forwards and up

_UPPER, _LOWER = "lip.T.{}.001", "lip.B.{}.001"  # halfway between the middle and each corner
SHIFTS: dict[str, dict[str, Shift]] = {
    "Lips Round": {
        "corner": (-0.22, 0.16, 0),
        _UPPER: (-0.11, 0.14, 0.01),
        _LOWER: (-0.11, 0.14, -0.01),
        "lip.T": (0, 0.13, 0.02),
        "lip.B": (0, 0.13, -0.02),
    },
    "Lips Wide": {"corner": (0.1, -0.05, 0.02), _UPPER: (0.05, -0.02, 0.01), _LOWER: (0.05, -0.02, 0)},
    "Lips Part": {_UPPER: (0, 0, 0.05), _LOWER: (0, 0, -0.06), "lip.T": (0, 0, 0.06), "lip.B": (0, 0, -0.08)},
    "Lips Press": {
        _UPPER: (0, -0.02, -0.02),
        _LOWER: (0, -0.02, 0.02),
        "lip.T": (0, -0.03, -0.025),
        "lip.B": (0, -0.03, 0.025),
    },
    "Lip Bite": {
        _UPPER: (0, 0, 0.04),
        _LOWER: (0, -0.08, 0.04),
        "lip.T": (0, 0.01, 0.05),
        "lip.B": (0, -0.11, 0.05),
    },
    "Tongue Up": {"tongue": (0, 0.08, 0.2)},
    "Tongue Out": {"tongue": (0, 0.35, 0.14)},
}
_INNER_BROW, _MIDDLE_BROW, _OUTER_BROW = "brow.T.{}.003", "brow.T.{}.002", "brow.T.{}.001"
# By ARKit's names. A * stands for a side.
BROWS: dict[str, dict[str, Shift]] = {
    "browInnerUp": {_INNER_BROW: (0, 0, 0.15), _MIDDLE_BROW: (0, 0, 0.06)},
    "browOuterUp*": {_MIDDLE_BROW: (0, 0, 0.1), _OUTER_BROW: (0, 0, 0.14)},
    "browDown*": {_INNER_BROW: (-0.04, 0.01, -0.1), _MIDDLE_BROW: (-0.03, 0.01, -0.07)},
}
UPPER_LID, LOWER_LID = "lid.T.{}.002", "lid.B.{}.002"  # their middles, which the rest of each lid follows


def with_corner(shift: Shift) -> dict[str, Shift]:
    """A corner takes the lips beside it part of the way."""
    outwards, forwards, up = shift
    beside = (0.4 * outwards, 0.3 * forwards, 0.25 * up)
    return {"corner": shift, _UPPER: beside, _LOWER: beside}


def less_what_follows(shifts: dict[str, Shift]) -> dict[str, Shift]:
    """In the upgraded face, the halfway controls go along with the middle and the corner by themselves."""
    return {role: shift for role, shift in shifts.items() if role not in (_UPPER, _LOWER)}
