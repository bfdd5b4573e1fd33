"""What an avatar has for each part of the face, and whether the animator is using it."""

from __future__ import annotations

from typing import Any

import numpy as np

from ....motion import FACE_LAYERS, Layer, Performance
from ....rigs import face_bones
from ....rigs.expressions import Expressions
from ....rigs.face import controls_in, face_weights, known_sets
from ....rigs.names import is_eye, is_teeth
from ...animation import actions, keyframes
from ...avatars import Avatar
from ...keying import commit
from ...keying.hand_edits import edits
from ...storage import settings
from ...targets import kinds
from ...targets.bones import additive_rotation
from ...targets.kinds.shape_keys import MeshShapeKeys, ShapeKeyValue
from ...targets.measuring import lips
from ...targets.measuring.head_bones import HeadRig
from ...targets.rig import Rig
from ...targets.target import Curve, Part, Target

_PARTS_THE_LIPS = 0.06  # of the gap that a wide vowel makes


def lacking(avatar: Avatar) -> list[Layer]:
    head_rig = HeadRig.of(rig := settings.rig(avatar))
    return [layer for layer in FACE_LAYERS if not (bones_of(head_rig, layer) or _sets(rig, layer))]


def bones_of(head_rig: HeadRig, layer: Layer) -> tuple[Any, ...]:
    return {Layer.HEAD: (head_rig.head,) if head_rig.head else (), Layer.GAZE: head_rig.eyes}.get(layer, ())


def is_the_animators(rig: Rig, head_rig: HeadRig, layer: Layer) -> bool:
    """Whether they animate the part in any of the ways that the rig offers. A body's clip leaves the head."""
    listed = edits.listings(kinds.owners_of(rig.avatar))
    names = {name for each in _sets(rig, layer) for name in controls_in(each)}
    own = {part: [name for name in part.controls() if name in names] for part in _parts(rig)}
    targets = [target for part in own if own[part] for target in part.targets(own[part])]
    bones = bones_of(head_rig, layer)
    if layer is Layer.GAZE and any(
        set(eye.constraints) - {additive_rotation.constraint_of(eye)} for eye in bones
    ):
        return True
    if layer is Layer.GAZE or (bones and not _has_body_clip(head_rig, listed)):
        targets += [target for bone in bones for target in additive_rotation.channels(bone)]
    return any(_is_animated(target) for target in targets if target not in listed)


def curves(rig: Rig, head_rig: HeadRig, played: Performance) -> dict[Part, dict[Target, Curve]]:
    """For the named controls, on every part that has them: lashes blink too, and a beard smiles."""
    if not (sets := _sets(rig, played.layer)):
        return {}
    parts = _parts(rig)
    if played.layer is Layer.GAZE and head_rig.eyes:
        # The bones turn the eyes. Where those are meshes of their own, the face's controls move only lids.
        lids = [part for part in parts if not is_eye(part.label)]
        parts = lids if len(lids) < len(parts) else []
    weights = face_weights(sets[0], played, _parting(rig, sets[0]) if played.layer is Layer.MOOD else ())
    own_weights = {
        part: {name: weights[name] for name in part.controls() if name in weights} for part in parts
    }
    found = {part: part.curves(own) for part, own in own_weights.items() if own}
    return {
        part: {t: _from_the_slider(rig, t, curve) for t, curve in own.items() if _shows(part, t)}
        for part, own in found.items()
    }


def _parts(rig: Rig) -> list[Part]:
    return [part for part in rig.parts.values() if not part.switched and not is_teeth(part.label)]


def _sets(rig: Rig, layer: Layer) -> list[Expressions]:
    names = dict.fromkeys(name for part in _parts(rig) for name in rig.controls[part.label])
    spoken_with = set(rig.mapping.matched)
    return known_sets(layer, tuple(name for name in names if name not in spoken_with))


def _shows(part: Part, target: Target) -> bool:
    """Ready Player Me's eyeballs have every shape key of the face, most of them empty."""
    return not (is_eye(part.label) and part.why_still([target]))


def _parting(rig: Rig, expressions: Expressions) -> list[str]:
    names = controls_in(expressions)
    if not isinstance(rig.face, MeshShapeKeys):
        return names
    gaps = lips.gaps(rig.face, lips.wide_vowel(rig.face, rig.mapping))
    return [name for name in names if gaps.get(name, 0) > _PARTS_THE_LIPS]


def _from_the_slider(rig: Rig, target: Target, curve: Curve) -> Curve:
    """A value that the animator set without a keyframe, such as heavy lids, is the character's rest."""
    rest = commit.unkeyed_value(rig.avatar, target) if isinstance(target, ShapeKeyValue) else 0
    return curve._replace(values=rest + (1 - rest) * curve.values, rest=rest) if rest else curve


def _is_animated(target: Target) -> bool:
    """Imported clips and keyed poses hold still each channel that they do not move."""
    found = [keyframes.read(each, keyframes.MAIN_FIELDS) for each in (target.fcurve(), *target.nla_fcurves())]
    if target.is_keyed_on_purpose and (keyframes.is_curved(found[0]) or keyframes.values(found[0]).any()):
        return True
    return target.is_driven() or any(len(each) and np.ptp(keyframes.values(each)) > 1e-3 for each in found)


def _has_body_clip(head_rig: HeadRig, listed: dict[Target, Any]) -> bool:
    """Whether bones other than the neck, the head and those on it are animated."""
    armature, on_head = head_rig.head.id_data, {head_rig.head, *head_rig.head.children_recursive}
    body = [b for b in armature.pose.bones if b not in on_head and not face_bones.is_neck(b.name)]
    paths = tuple(bone.path_from_id() + "." for bone in body)
    players = (armature.animation_data, *actions.nla_strips(armature))
    return any(
        each.data_path.startswith(paths) and Target(armature, each.data_path, each.array_index) not in listed
        for player in players
        for each in actions.fcurves(player)
    )
