"""From the performance of a face to what one rig has for it: curves of controls, and turns of bones."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .... import directions
from ....directions import Direction
from ....motion import Layer, Performance
from ....motion.face import Acting
from ....rigs import Weights
from ....rigs.expressions import Expressions
from ....rigs.face import controls_in, face_weights, known_sets
from ....rigs.names import is_eye, is_teeth
from ...animation import keyframes
from ...avatars import Avatar
from ...keying import rest_values
from ...storage import settings
from ...targets.bones import additive_rotation
from ...targets.head_bones import HeadRig
from ...targets.kinds.bone_face import BoneMixer
from ...targets.kinds.shape_keys import MeshShapeKeys, ShapeKeyValue
from ...targets.rig import Rig
from ...targets.target import Curve, Part, Target
from . import grin
from .layers import LAYERS
from .look_targets import Sight, eye_turns

_PARTS_THE_LIPS = 0.06  # of the gap that a wide vowel makes
_MOST_INWARD_DEGREES = 6.0  # for a near target. More looks like a squint
_OWN = "own:"  # heads the name of a curve for one of the character's own shape keys or poses

# By pose bone: a rotation vector for each frame, in the bone's own space. A lip bone has a shift beside it.
Turns = dict[Any, np.ndarray]


class Posed(NamedTuple):
    curves: dict[Part, dict[Target, Curve]]
    turns: Turns


class FaceRig:
    def __init__(self, rig: Rig) -> None:
        self.rig, self.head_rig = rig, HeadRig.of(rig)
        self._parts = [part for part in rig.parts.values() if not part.switched and not is_teeth(part.label)]
        names = dict.fromkeys(name for part in self._parts for name in rig.controls[part.label])
        self._free = tuple(name for name in names if name not in set(rig.mapping.matched))

    @property
    def lacking(self) -> list[Layer]:
        return [layer for layer in LAYERS if not (self._bones(layer) or self._expressions(layer))]

    def fitted(self, acting: Acting) -> Acting:
        """The head takes over what this rig's neck and eyes cannot do."""
        boneless = {layer for layer in self.lacking if LAYERS[layer].bones}
        return replace(acting, parts=acting.parts - boneless, eye_reach=self.head_rig.eye_reach)

    def resolved(self, direction: Direction) -> Direction | None:
        """None if it names a shape key or a pose that the rig lacks, or that the mouth speaks with."""
        return directions.among(direction, self._free) if direction.action == "own" else direction

    def keyed_rests(self, layer: Layer) -> dict[Target, float]:
        """The rest of each target of a layer that has an F-curve, in any of the ways that the rig offers."""
        names = {name for each in known_sets(layer, self._free) for name in controls_in(each)}
        at_rest = self._curves(self._parts, dict.fromkeys(names, np.zeros(1, np.float32)))
        return {t: curve.rest for own in at_rest.values() for t, curve in own.items() if t.fcurve()}

    def posed(self, layer: Layer, played: dict[Layer, Performance], sight: Sight, above: Turns) -> Posed:
        """`above` are the turns of chest, neck and head, against which the eyes hold their target."""
        if LAYERS[layer].bones:
            return Posed({}, self._spine_turns(layer, played))
        if layer is Layer.GAZE:
            return self._gaze(played[layer], sight, above)
        weights, face = self._weights(layer, played), self._smiling_bones
        added = (
            face.added({name: each for name, each in weights.items() if name in face.moods}) if face else {}
        )
        turned = {bone for each in LAYERS for bone in self._bones(each)}  # a bone has one empty
        added = {bone: each for bone, each in added.items() if bone not in turned}
        return Posed(self._curves(self._parts, weights), added)

    @property
    def _smiling_bones(self) -> BoneMixer | None:
        """Shape keys that were sculpted for moods come first."""
        face = self.rig.face
        return face if isinstance(face, BoneMixer) and not known_sets(Layer.MOOD, self._free) else None

    def _bones(self, layer: Layer) -> list[Any]:
        spine = [getattr(self.head_rig, name) for name, _ in LAYERS[layer].bones]
        return list(self.head_rig.eyes if layer is Layer.GAZE else filter(None, spine))

    def _expressions(self, layer: Layer) -> Expressions:
        face = self._smiling_bones if layer is Layer.MOOD else None
        return next(iter(known_sets(layer, tuple(face.moods) if face else self._free)), {})

    def _spine_turns(self, layer: Layer, played: dict[Layer, Performance]) -> Turns:
        """The share of a bone that the rig lacks goes to the next one up."""
        turns, unplayed = {}, 0.0
        for each in (each for each in LAYERS if each in played):
            for name, curve in LAYERS[each].bones:
                unplayed = unplayed + played[each][curve]
                if bone := getattr(self.head_rig, name):
                    up, left, tilt = np.radians(unplayed).T
                    turns[bone], unplayed = (
                        self.head_rig.turns_of(bone, np.column_stack([tilt, -up, left])),
                        0.0,
                    )
        return {bone: turns[bone] for bone in self._bones(layer)}

    def _gaze(self, played: Performance, sight: Sight, above: Turns) -> Posed:
        eyes, reach = self.head_rig.eyes, np.array(self.head_rig.eye_reach)
        if any(map(additive_rotation.is_aimed, eyes)):  # the rig's own target has them, so we only glance
            sight, above = Sight.ahead(len(played)), {}
        gaze = np.clip(
            sight.from_turned_head(*self._carried(above, len(played)), played["gaze"]), -reach, reach
        )
        half_way = (self.head_rig.eye_distance or 0) / 2
        inward = np.minimum(np.degrees(np.arctan(half_way * sight.nearness)), _MOST_INWARD_DEGREES)
        turns = {
            eye: self.head_rig.turns_of(eye, eye_turns(gaze + np.outer(side * inward, (0, 1))))
            for eye, side in zip(eyes, (-1, 1), strict=False)
        }
        # Bones turn the eyes. Where those are meshes of their own, the face's controls move only the lids.
        lids = [part for part in self._parts if not is_eye(part.label)]
        parts = self._parts if not eyes else lids if len(lids) < len(self._parts) else []
        weights = face_weights(self._expressions(Layer.GAZE), played.with_curves(gaze=gaze))
        return Posed(self._curves(parts, weights), turns)

    def _carried(self, turns: Turns, frame_count: int) -> tuple[np.ndarray, np.ndarray]:
        """How these turns rotate the head and shift the eyes, along forward, left and up."""
        axes, middle = self.head_rig.axes, self.head_rig.middle
        rotations, places = np.tile(np.eye(3), (frame_count, 1, 1)), np.tile(middle, (frame_count, 1))
        for bone in (
            bone for bone in (*self._bones(Layer.BODY), *self._bones(Layer.HEAD))[::-1] if bone in turns
        ):
            to_root = np.array(bone.bone.matrix_local)
            rotation, pivot = additive_rotation.matrices(turns[bone] @ to_root[:3, :3].T), to_root[:3, 3]
            rotations, places = (
                rotation @ rotations,
                np.einsum("nij,nj->ni", rotation, places - pivot) + pivot,
            )
        return axes @ rotations @ axes.T, (places - middle) @ axes.T

    def _weights(self, layer: Layer, played: dict[Layer, Performance]) -> Weights:
        """A control that a direction names adds to the layer that has it, and otherwise to the mood."""
        expressions = self._expressions(layer)
        parting = self._parting(expressions) if "closing" in played[layer].curves else ()
        spread = grin.of(self.rig, expressions.get("level", {}))
        weights = face_weights(expressions, played[layer], parting, spread)
        for name, values in played[Layer.MOOD].curves.items():
            if (control := name.removeprefix(_OWN)) != name and self._layer_of(control) is layer:
                weights[control] = np.minimum(weights.get(control, 0) + values, 1)
        return weights

    def _layer_of(self, control: str) -> Layer:
        return next(
            (layer for layer in LAYERS if control in controls_in(self._expressions(layer))), Layer.MOOD
        )

    def _parting(self, expressions: Expressions) -> list[str]:
        names, face = controls_in(expressions), self.rig.face
        if self._smiling_bones:  # they move both lips alike
            return []
        if not (isinstance(face, MeshShapeKeys) and self.rig.measured.lips):
            return names
        gaps = self.rig.measured.gaps(face, [name for name in names if name in self.rig.controls[face.label]])
        return [name for name in names if gaps.get(name, 0) > _PARTS_THE_LIPS * self.rig.measured.widest_gap]

    def _curves(self, parts: Iterable[Part], weights: Weights) -> dict[Part, dict[Target, Curve]]:
        """On every part that has the controls: lashes blink too, and a beard smiles."""
        found = {}
        for part in parts:
            if own := {name: weights[name] for name in self.rig.controls[part.label] if name in weights}:
                found[part] = {t: _from_rest(t, c) for t, c in part.curves(own).items() if _shows(part, t)}
        return found


def lacking(avatar: Avatar) -> list[Layer]:
    return FaceRig(settings.rig(avatar)).lacking


def _shows(part: Part, target: Target) -> bool:
    """Ready Player Me's eyeballs have every shape key of the face, most of them empty."""
    return not (is_eye(part.label) and part.why_still([target]))


def _from_rest(target: Target, curve: Curve) -> Curve:
    """A value that the animator gave a shape key throughout, such as heavy lids, is its rest."""
    if not isinstance(target, ShapeKeyValue):
        return curve
    if (rest := rest_values.of_target(target)) is None:
        values = keyframes.values(keyframes.read(target.fcurve(), ("co",)))
        is_steady = not target.nla_fcurves() and (not len(values) or np.ptp(values) < 1e-4)
        rest = (float(values[0]) if len(values) else target.value()) if is_steady else 0
    return curve._replace(values=rest + (1 - rest) * curve.values, rest=rest) if rest else curve
