"""Teeth and beards follow a face whose curves were polished by hand."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ... import rigs
from ...motion.thinning import TOLERANCE
from ...rigs import Weights
from ...rigs.names import is_teeth
from ...rigs.teeth import teeth_weights
from ..keying.hand_edits import edits
from ..keying.rewrite import CurveRange
from ..keying.splice import Spliced
from ..targets.kinds.shape_keys import MeshShapeKeys
from ..targets.rig import Rig
from ..targets.target import Curve, Part, Target
from . import opening
from .overlap import Blended


def followers(
    rig: Rig, blended: list[Blended], spliced: dict[Target, Spliced]
) -> dict[int, dict[Target, Curve]]:
    """Better curves for the other meshes, by the index of the range. The face must be keyed already."""
    if not isinstance(rig.face, MeshShapeKeys):
        return {}
    face = {name: rig.face.target(name) for name in rig.face_controls}
    if jaw := opening.spare_jaws(rig).get(rig.face):
        face[jaw.name()] = jaw
    polished = {
        name for name, t in face.items() if t in spliced and not edits.untouched(spliced[t].after).all()
    }
    found = {}
    for index, each in enumerate(blended if polished else ()):
        planned = {name: each.curves.curves[t].values for name, t in face.items() if t in each.curves.curves}
        played = {
            name: _played(face[name], each.curves, values) if name in polished else values
            for name, values in planned.items()
        }
        if any((played[name] != planned[name]).any() for name in planned):
            found[index] = _following(rig, each, planned, played)
    return found


def with_followers(ranges: list[CurveRange], found: dict[int, dict[Target, Curve]]) -> list[CurveRange]:
    return [replace(each, curves=each.curves | found.get(index, {})) for index, each in enumerate(ranges)]


def _played(target: Target, curves: CurveRange, planned: np.ndarray) -> np.ndarray:
    """What the target plays, where that differs by more than thinning would. A range still ends at rest."""
    fcurve = target.fcurve()
    values = np.array(
        [fcurve.evaluate(frame) if fcurve else target.value() for frame in curves.frames.tolist()]
    )
    differs = np.abs(values - planned) > TOLERANCE + 1e-4
    differs[[0, -1]] = False
    return np.where(differs, target.clipped(values), planned)


def _following(rig: Rig, each: Blended, planned: Weights, played: Weights) -> dict[Target, Curve]:
    curves, better = each.curves.curves, {}
    for part in {part for part in each.parts.values() if isinstance(part, MeshShapeKeys)} - {rig.face}:
        before, after = (part.curves(_weights(rig, part, each, face)) for face in (planned, played))
        for target in before.keys() & after.keys() & curves.keys():
            if (change := after[target].values - before[target].values).any():
                values = target.clipped(curves[target].values + change)
                better[target] = curves[target]._replace(values=values)
    return better


def _weights(rig: Rig, part: Part, each: Blended, face: Weights) -> Weights:
    """What a part does beside a face with these weights."""
    controls = part.controls()
    if not is_teeth(part.label):
        return {name: values for name, values in face.items() if name in controls}
    visemes = rigs.visemes_of(rig.mapping, face, near=each.visemes)
    mapped = {name: values for name, values in face.items() if name in rig.face_controls}
    jaw = sum((values for name, values in face.items() if name not in mapped), np.zeros(len(visemes)))
    return teeth_weights(controls, mapped, visemes, jaw, each.mouth_settings)
