"""The controls of an avatar, such as its shape keys, that show each viseme or Rhubarb shape."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..track import SHAPES, VISEMES, VOWELS

Mix = tuple[tuple[str, float], ...]  # (control, weight)
Parts = dict[str, Sequence[str]]  # each part of an avatar, such as a mesh, and the names of its controls
Row = tuple[str, str, float]  # (viseme or shape, control, weight)

HEAVIEST = 10.0  # the limit of a weight, either way
JAW_DEGREES = 10.0
# What the mapping can say of the eyes and brows, by ARKit's names.
EXPRESSIONS = (
    *("eyeBlinkLeft", "eyeBlinkRight"),
    *("browInnerUp", "browOuterUpLeft", "browOuterUpRight", "browDownLeft", "browDownRight"),
)
JAW_ONLY, JAW_BONE = "Jaw only", "Jaw bone"  # the rigs of last resort
# Rigs whose names told nothing:
MEASURED_KEYS, MEASURED_CONTROLS, MEASURED_JAW = "Measured shape keys", "Measured controls", "Measured jaw"


@dataclass(frozen=True)
class Mapping:
    """It is false if it moves nothing."""

    rig: str = "Custom"
    visemes: dict[str, Mix] = field(default_factory=dict)
    shapes: dict[str, Mix] = field(default_factory=dict)  # apart, since E is both a viseme and a shape
    jaw_bone: str = ""
    jaw_degrees: float = JAW_DEGREES  # how far the bone turns for a full aa
    missing: tuple[str, ...] = ()  # controls that this kind of rig has, and the avatar lacks
    switched: bool = False  # whether one shape shows at a time, even on controls that could blend
    guessed: bool = False  # whether it rests on the order of controls that have only numbers
    measured: bool = False  # whether it was guessed from what the controls do, and not from their names
    face: dict[str, Mix] = field(default_factory=dict)  # for `EXPRESSIONS`, in place of what is detected

    @classmethod
    def of_rows(
        cls,
        visemes: Iterable[Row],
        shapes: Iterable[Row] = (),
        jaw_bone: str = "",
        jaw_degrees: float = JAW_DEGREES,
        rig: str = "Custom",
        face: Iterable[Row] = (),
    ) -> Mapping:
        """A mapping from the rows of an editor. Rows without a control are passed over."""
        mouth = _mixes(visemes, VISEMES), _mixes(shapes, SHAPES)
        return cls(rig, *mouth, jaw_bone, jaw_degrees, face=_mixes(face, EXPRESSIONS))

    def __bool__(self) -> bool:
        return bool(self.matched or self.jaw_bone)

    @property
    def has_lips(self) -> bool:
        """False where detection found nothing, or only a jaw to flap."""
        return bool(self) and self.rig not in (JAW_ONLY, JAW_BONE, MEASURED_JAW)

    @property
    def rest(self) -> Mix:
        """What shows a mouth at rest, if anything is mapped to it."""
        return self.shapes.get("X") or self.visemes.get("sil", ())

    @property
    def opener(self) -> Mix:
        """What opens the mouth wide, but for a jaw bone."""
        mixes = [*map(self.visemes.get, ("aa", "O", "E")), *map(self.shapes.get, "DC")]
        return next(filter(None, mixes), ())

    @property
    def viseme_rows(self) -> list[Row]:
        return _rows(self.visemes)

    @property
    def shape_rows(self) -> list[Row]:
        return _rows(self.shapes)

    @property
    def rows(self) -> dict[str, list[Row]]:
        """All of them, by the kind of their targets."""
        return {"viseme": self.viseme_rows, "shape": self.shape_rows, "face": _rows(self.face)}

    @cached_property
    def matched(self) -> tuple[str, ...]:
        """Every control that it names for the mouth, once."""
        return tuple(dict.fromkeys(control for _, control, _ in self.viseme_rows + self.shape_rows))

    @property
    def vowels_only(self) -> bool:
        """Whether no consonant parts the lips, so that vowels have to carry them, as in an .adxlip."""
        shown = {viseme for viseme, mix in self.visemes.items() if mix}
        return bool(shown & set(VOWELS)) and shown <= {"sil", "PP", *VOWELS}

    def absent_from(self, parts: Parts) -> tuple[str, ...]:
        """The controls that it names and no part has."""
        present = {control for controls in parts.values() for control in controls}
        return tuple(control for control in self.matched if control not in present)


def weight_table(mixes: dict[str, Mix], names: Sequence[str]) -> dict[str, np.ndarray]:
    """Each control's weight in the mix of each of `names`."""
    table: dict[str, np.ndarray] = {}
    for column, name in enumerate(names):
        for control, weight in mixes.get(name, ()):
            table.setdefault(control, np.zeros(len(names), np.float32))[column] += weight
    return table


def _rows(mixes: dict[str, Mix]) -> list[Row]:
    return [(name, control, weight) for name, mix in mixes.items() for control, weight in mix]


def _mixes(rows: Iterable[Row], names: Sequence[str]) -> dict[str, Mix]:
    mixes: dict[str, list[tuple[str, float]]] = {name: [] for name in names}
    for name, control, weight in rows:
        if control:
            mixes[name].append((control, weight))
    return {name: tuple(mix) for name, mix in mixes.items() if mix}
