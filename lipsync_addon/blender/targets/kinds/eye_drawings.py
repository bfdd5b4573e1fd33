"""Eyes that blink by changing their drawing: cut-outs or Grease Pencil layers."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import ExitStack

import numpy as np
from bpy.types import Object, Scene

from ....rigs import Weights
from ... import avatars, drawn
from ...animation.actions import Owner
from ...avatars import Avatar
from ...drawn import HALF_SHUT, OPEN, SHUT
from ..sampling import sample
from ..target import Curve, Part, Target
from .cutouts import reveal
from .selector import EYES, Drawing, Selector, hiding, ticks
from .switch import PRECISION

_CONTROL = "eyesClosed"  # the name by which the face knows a blink
# How far the lids have closed when each drawing comes. Lids that only droop leave the eyes open.
_FROM_WEIGHT = {HALF_SHUT: 0.35, SHUT: 0.75}


class EyeDrawings(Part):
    kind = "Eye drawings"

    def __init__(self, avatar: Avatar, holder: Object, owner: Owner, drawings: dict[int, Drawing]) -> None:
        super().__init__(avatar, holder)
        self._selector = Selector(owner, EYES)
        self._drawings = {OPEN: [], **drawings}  # open eyes may be part of the head's picture

    @classmethod
    def find(cls, avatar: Avatar) -> list[Part]:
        if own := list(cls._among(avatar, avatar.members)):
            return own
        if avatar.armature or avatar.meshes or not avatar.root.users_scene:  # just appended, it has none
            return []
        beside = _beside(avatar)
        found = list(cls._among(avatar, beside))
        others = avatars.in_scene(avatar.root.users_scene[0]) if found else ()
        return [] if any(other.root in beside for other in others) else found

    @classmethod
    def _among(cls, avatar: Avatar, objects: list[Object]) -> Iterator[Part]:
        families: dict[Object | None, dict[str, Object]] = {}
        for each in (each for each in objects if each not in avatar.meshes):
            families.setdefault(each.parent, {})[each.name] = each
            layers = drawn.layers_by_name(each) if each.type in drawn.PENCIL_TYPES else {}
            if names := drawn.eye_drawings(layers, each.name):
                drawings = {lid: [layers[name] for name in own] for lid, own in names.items()}
                yield cls(avatar, each, each.data, drawings)
        for parent, family in families.items():
            if names := drawn.eye_drawings(family, parent.name if parent else ""):
                holder = parent or family[min(names[SHUT])]
                drawings = {
                    lid: [each for name in own for each in avatar.with_descendants(family[name])]
                    for lid, own in names.items()
                }
                yield cls(avatar, holder, holder, drawings)

    @property
    def label(self) -> str:
        return f"{self.holder.name} (eyes)"

    @property
    def owners(self) -> list[Owner]:
        return list(
            dict.fromkeys([self._selector.holder, *(t.owner for t in ticks(self._drawings.values()))])
        )

    def controls(self) -> list[str]:
        return [_CONTROL]

    def curves(self, weights: Weights) -> dict[Target, Curve]:
        shown = self._shown(weights[_CONTROL])
        if self._is_connected():
            return {self._selector.target: Curve(shown.astype(float), OPEN, PRECISION, held=True)}
        return {
            tick: Curve((shown != lid).astype(float), float(lid != OPEN), PRECISION, held=True)
            for lid, drawing in self._drawings.items()
            for tick in ticks([drawing])
        }

    def played(self, scene: Scene, controls: Collection[str], frames: np.ndarray) -> Weights:
        if self._is_connected():
            return {_CONTROL: sample(scene, [self._selector.target], np.floor(frames))[0] / SHUT}
        return {_CONTROL: 1 - sample(scene, hiding(self._drawings[SHUT][0])[:1], np.floor(frames))[0]}

    def prepare(self, undo: ExitStack) -> None:
        if self._selector.can_connect(self._drawings.values()):
            self._selector.connect_temporarily(self._drawings, drawn.LID_LABELS, OPEN, undo)
        reveal((each for own in self._drawings.values() for each in own if isinstance(each, Object)), undo)

    def _is_connected(self) -> bool:
        return self._selector.exists and self._selector.number_of(self._drawings[SHUT][0]) is not None

    def _shown(self, weights: np.ndarray) -> np.ndarray:
        shown = np.full(len(weights), OPEN)
        if HALF_SHUT in self._drawings:
            shown[weights >= _FROM_WEIGHT[HALF_SHUT]] = HALF_SHUT
        is_shut = np.pad(weights >= _FROM_WEIGHT[SHUT], (2, 0))
        just_shut = is_shut[1:-1] & ~is_shut[:-2]  # a drawing that shows for one frame only flickers
        shown[is_shut[2:] | just_shut] = SHUT
        return shown


def _beside(avatar: Avatar) -> list[Object]:
    """A drawn mouth is an avatar by itself, and the character's eyes have the same parent, or none."""
    root = avatar.root
    if root.parent:
        peers = avatar.children.get(root.parent, [])
    else:
        loose = (each for each in root.users_collection[0].objects if not each.parent)
        peers = [each for each in loose if drawn.copy_suffix(each.name) == drawn.copy_suffix(root.name)]
    return [each for top in peers if top not in avatar.members for each in avatar.with_descendants(top)]
