"""What a rig's controls do to the lips on the mesh, whatever kind they are. Lengths are `LipShape`'s."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from ....rigs import Mapping
from ....rigs.geometry.lips import SHUT_MM, Lips
from ...avatars import Avatar
from ..target import Part
from . import meshes, probe
from .body import Body
from .probe import Change
from .unnamed_mouth import lip_shapes


class MeasuredMouth:
    """It may evaluate a copy of the character, so a panel must not use it while it draws."""

    def __init__(self, avatar: Avatar, mapping: Mapping, face: Part | None, jaw: Part | None) -> None:
        self.mapping, self.face, self.jaw = mapping, face, jaw
        self._body = Body(avatar)

    @cached_property
    def can_tell(self) -> bool:
        """Whether there is a mesh to measure, and a mouth that Blender itself would open on it."""
        can_be_tried = not self.face or (self.face.can_be_measured and not self.face.switched)
        return bool(can_be_tried and self._body.meshes and self._opening and probe.can_try(self._opening))

    @cached_property
    def lips(self) -> Lips | None:
        if not self.can_tell:
            return None
        return self._body.remembered(("lips", self._identity), self._find_lips)

    @cached_property
    def meshes(self) -> list[str]:
        """The names of those that have the lips."""
        return self._body.meshes_at(self.lips.spots.vertices) if self.lips else []

    @cached_property
    def rest_gap(self) -> float:
        """How far apart the lips are at rest. A pose at rest may shut a mouth that is modelled open."""
        if not (self.lips and self.lips.rest_gap):
            return 0.0
        posed = {t: (t.unposed_value(), rest) for t, (rest, _) in self._opening.items()}
        posed = {target: values for target, values in posed.items() if abs(values[0] - values[1]) > 1e-6}
        return max(self.lips.rest_gap + (self.gaps_of([posed])[0] if posed else 0), 0)

    @cached_property
    def widest_gap(self) -> float:
        """What the mapping's wide vowel opens."""
        return self.gaps_of([self._opening])[0] if self.lips else 0.0

    def gaps(self, part: Part, controls: Collection[str], weight: float = 1.0) -> dict[str, float]:
        """How far each control parts the lips at this weight. Empty if no lips were found."""
        if not (self.lips and controls):
            return {}
        changes = self._changes(part, [{name: weight} for name in controls])
        return dict(zip(controls, self.gaps_of(changes), strict=True))

    def gaps_of(self, changes: Sequence[Change]) -> list[float]:
        if not (lips := self.lips):
            return [0.0] * len(changes)
        known = self._body.remembered(("gaps", self._identity), dict)
        wanted = [probe.identity(change) for change in changes]
        new = {key: change for key, change in zip(wanted, changes, strict=True) if key not in known}
        tried = probe.moves(self._body, list(new.values()), self.meshes, lips.spots.vertices) if new else []
        for key, moves in zip(new, tried, strict=True):
            known[key] = float(lips.shape(lips.spots.blend(moves)).gap)
        return [known[key] for key in wanted]

    def expressions_of(self, part: Part) -> list[str]:
        """Its shape keys, but for those that the lips were measured with already."""
        body_shapes = self._body.remembered(
            ("body shapes", part.holder.name), lambda: meshes.body_shapes(part.holder)
        )
        return [name for name in part.controls() if name not in body_shapes]

    def closing_keys(self) -> list[str]:
        """The face's shape keys that shut a mouth which is modelled open, and do little else."""
        if not (self.face and self._is_on_one_mesh and (lips := self.lips) and self.rest_gap > SHUT_MM):
            return []
        mesh = self.face.holder.name
        shapes, _ = self._body.remembered(
            ("lip shapes", self._identity), lambda: lip_shapes(self._body, mesh, lips)
        )
        return [
            key for key, s in shapes.items() if -s.gap > 2 * (abs(s.width) + abs(s.smile) + s.unevenness) + 1
        ]

    @property
    def _is_on_one_mesh(self) -> bool:
        return bool(self.face and self.face.is_sculpted and self.face.holder.name in self._body.meshes)

    @cached_property
    def _identity(self) -> object:
        return probe.identity(self._opening)

    @cached_property
    def _opening(self) -> Change:
        change: Change = {}
        if self.face and not self.face.switched:
            controls = set(self.face.controls())
            mix = {name: min(weight, 1) for name, weight in self.mapping.opener if name in controls}
            change |= self._changes(self.face, [mix])[0] if mix else {}
        if self.jaw:
            angle = math.radians(self.mapping.jaw_degrees)
            change |= self._changes(self.jaw, [{self.mapping.jaw_bone: angle}])[0]
        return change

    def _changes(self, part: Part, mixes: list[dict[str, float]]) -> list[Change]:
        """A pose's rest depends on the other poses, so all of the mapping's are asked for together."""
        controls = set(part.controls()) if part == self.face and not part.is_sculpted else set()
        return probe.changes_of(part, mixes, [name for name in self.mapping.matched if name in controls])

    def _find_lips(self) -> Lips | None:
        """On a head rather than on its beard or teeth. A robot's jaw may be a mesh of its own."""
        body = self._body
        is_sculpted = self._is_on_one_mesh and not self.jaw
        names = [self.face.holder.name] if self.face and is_sculpted else body.tallest_first()
        (moves,) = probe.moves(body, [self._opening], names)
        moving = [name for name in names if np.abs(moves[body.vertices_of(name)]).max(initial=0) > 0]
        trials = [(name,) for name in moving] + ([()] if moving and not is_sculpted else [])
        return next(filter(None, (body.lips(moves, *each) for each in trials)), None)
