"""Shape keys that blink and move the brows, under names that say nothing of it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ....motion import Layer
from ....rigs import Weights, vrm
from ....rigs.face import known_sets
from ....rigs.mapping import Mix
from ... import avatars
from ...animation.actions import Owner
from ...avatars import Avatar
from ..geometry import features, guessing
from ..geometry.body import Body
from ..target import Curve, Part, Target
from .bone_face import has_named_blink
from .mixing import Mixer, Moves
from .shape_keys import MeshShapeKeys


class MeasuredExpressions(Mixer):
    """It offers them under ARKit's names."""

    is_named = False
    is_sculpted = True

    @classmethod
    def find(cls, avatar: Avatar) -> Iterable[Part]:
        is_vrm = any(vrm.BINDS in mesh.data for mesh in avatar.meshes)  # type: ignore[operator]
        may_have = avatar.meshes and not is_vrm and not has_named_blink(avatar) and features.eye_bones(avatar)
        return [cls(avatar, avatar.root)] if may_have else []

    @property
    def label(self) -> str:
        return "(lid and brow shape keys)"

    @property
    def owners(self) -> list[Owner]:
        return list(map(avatars.shape_keys, self.avatar.meshes))

    def controls(self) -> list[str]:
        return list(self.mixes)

    def moves(self, controls: tuple[str, ...]) -> Moves:
        weights = [{self._face.target(key): weight for key, weight in self.mixes[name]} for name in controls]
        return Moves.of_shape_keys(weights)

    def curves(self, weights: Weights) -> dict[Target, Curve]:
        """Two of its controls may raise the same shape key."""
        return {t: c._replace(values=np.minimum(c.values, 1)) for t, c in super().curves(weights).items()}

    @cached_property
    def mixes(self) -> dict[str, Mix]:
        """Brows that have names of their own keep them."""
        found = guessing.expressions(Body(self.avatar))
        has_brows = found and known_sets(Layer.BROWS, tuple(self._face.controls()))
        return {name: mix for name, mix in found.items() if not (has_brows and name.startswith("brow"))}

    @cached_property
    def _face(self) -> MeshShapeKeys:
        body = Body(self.avatar)
        return MeshShapeKeys(self.avatar, body.meshes[features.mesh_with_lids(body)])
