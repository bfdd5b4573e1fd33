"""Blinks and brows whose controls' names say nothing of it: measured shape keys, or the user's own choice."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cached_property

import numpy as np
from bpy.types import Scene

from ....motion import Layer
from ....rigs import Weights, vrm
from ....rigs.face import known_sets
from ....rigs.mapping import Mix
from ...animation.actions import Owner
from ...avatars import Avatar
from ..measuring import meshes, unnamed_eyes
from ..measuring.body import Body
from ..target import Curve, Part, Target
from .bone_face import has_named_blink
from .poses import Poses
from .properties import Sliders
from .shape_keys import MeshShapeKeys


class MappedExpressions(Part):
    """It offers them under ARKit's names, and plays them through the parts that have those controls."""

    is_named = False
    can_speak = False

    @classmethod
    def find(cls, avatar: Avatar) -> Iterable[Part]:
        return [cls(avatar, avatar.root)] if avatar.meshes or avatar.armature else []

    @property
    def label(self) -> str:
        return "(lids and brows)"

    @property
    def owners(self) -> list[Owner]:
        return []  # the other parts list them

    @property
    def mixes(self) -> dict[str, Mix]:
        return self._guess.mixes | self.mapping.face

    def controls(self) -> list[str]:
        return list(self.mixes)

    def rewrites(self) -> Collection[str]:
        return self.mapping.face

    def curves(self, weights: Weights) -> dict[Target, Curve]:
        curves: dict[Target, Curve] = {}
        for part in self._players:
            is_guessed = isinstance(part, MeshShapeKeys) and part.holder.name in self._guess.meshes
            mixes, present = self.mixes if is_guessed else self.mapping.face, part.controls()
            own: Weights = {}
            for name in (name for name in weights if name in mixes):
                for control, weight in (each for each in mixes[name] if each[0] in present):
                    # One shape key may shut both eyes.
                    own[control] = np.maximum(own.get(control, 0), weights[name] * weight)
            curves |= part.curves(own) if own else {}
        return curves

    def played(self, scene: Scene, controls: Collection[str], frames: np.ndarray) -> Weights:
        """Only the mouth is read back."""
        return {}

    @cached_property
    def _players(self) -> list[Part]:
        kinds: tuple[type[Part], ...] = (
            (MeshShapeKeys, Poses, Sliders) if self.mapping.face else (MeshShapeKeys,)
        )
        return [part for kind in kinds for part in kind.find(self.avatar)]

    @cached_property
    def _guess(self) -> unnamed_eyes.Guess:
        """Brows that have names of their own keep them."""
        keyed = self.avatar.meshes
        if not keyed or any(vrm.BINDS in mesh.data for mesh in keyed) or has_named_blink(self.avatar):  # type: ignore[operator]
            return unnamed_eyes.Guess({}, ())
        found = unnamed_eyes.guess(Body(self.avatar))
        if not any(known_sets(Layer.BROWS, tuple(meshes.key_blocks(mesh).keys())) for mesh in keyed):
            return found
        return found._replace(mixes={name: mix for name, mix in found.mixes.items() if "Blink" in name})
