"""Making a line open alike on any head. Motion is worked out for Ready Player Me's, the reference."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..motion import Performance
from ..motion.viseme_table import AA, FF, GAP_MM, JAW_OPEN_MM, PARTING, VOWEL_COLUMNS
from ..track import VISEMES
from .mapping import Mapping

ALIKE = 1.15  # a gain nearer to 1 than this is within the error of measuring, and is left out
LEAST_GAIN, MOST_GAIN = 0.2, 2.0
OWN_GAIN = 1.4  # how far a viseme's gain may differ from the head's, since it also scales its shape
FAINTEST_JAW_MM = 10  # a jawOpen that opens less is not one
ENOUGH = 0.7  # of the reference's aa; controls that open so far need no jaw bone on top

_WIDE = [VISEMES.index(name) for name in ("aa", "E", "O")]


class Gains(NamedTuple):
    visemes: np.ndarray = np.ones(len(VISEMES), np.float32)
    jaw_bone: float = 1.0


def gains(detected: Mapping, mapping: Mapping, gaps: dict[str, float], jaw_bone_gap: float = 0.0) -> Gains:
    """`gaps` are the millimetres by which the face's controls part the lips, and `jaw_bone_gap` the bone's.

    The gains are those of the detected mapping, so that a weight in the user's own mapping still has its say.
    A viseme that they gave to other controls keeps a gain of 1, and so does all beside a jaw bone of theirs.
    """
    mixes = [[(c, w) for c, w in detected.visemes.get(name, ()) if c in gaps] for name in VISEMES]
    opened = np.array([sum(gaps[control] * weight for control, weight in mix) for mix in mixes], float)
    if mapping.jaw_bone and mapping.jaw_bone != detected.jaw_bone:
        return Gains()
    if detected.jaw_bone and opened[AA] < ENOUGH * GAP_MM[AA]:
        lacking = (GAP_MM[AA] - max(opened[AA], 0)) / jaw_bone_gap if jaw_bone_gap > 0 else 1
        return Gains(jaw_bone=float(_unless_alike(np.clip(lacking, LEAST_GAIN, MOST_GAIN))))
    if opened[AA] <= 0:
        return Gains()
    wanted = GAP_MM / np.maximum(opened, 1e-3)
    overall = np.clip(np.median([wanted[AA], *wanted[_WIDE]]), LEAST_GAIN, MOST_GAIN)
    if detected.vowels_only:  # its vowels are near 1 already
        found = np.minimum(np.clip(wanted, overall, overall * OWN_GAIN), 1)
    elif any(len(mix) > 1 for mix in mixes[PARTING]):  # mixes were fitted as a whole
        found = np.full(len(VISEMES), np.clip(wanted[AA], LEAST_GAIN, MOST_GAIN))
    else:
        found = np.where(opened > 0, np.clip(wanted, overall / OWN_GAIN, overall * OWN_GAIN), 1)
        found[FF] = np.median([wanted[FF], overall, 1])  # a bite has to reach the teeth
    counts = np.array(
        [dict(detected.visemes.get(n, ())).keys() == dict(mapping.visemes.get(n, ())).keys() for n in VISEMES]
    )
    counts[: PARTING.start] = False
    return Gains(np.where(counts, _unless_alike(found), 1).astype(np.float32), 0 if detected.jaw_bone else 1)


def fitted(mouth: Performance, gains: Gains, jaw_gap: float, has_deep_jaw: bool) -> Performance:
    """With the gains, and with the opening beyond the visemes given to whatever the head has for it.

    That is a spare jawOpen that opens `jaw_gap`, or else an `aa` that can pass 1, or else what is left of it.
    """
    if mouth.verbatim:  # its values are not ours to change, but the mouth must not open twice over
        return mouth.with_curves(jaw_bone_gain=np.full(len(mouth), gains.jaw_bone > 0, np.float32))
    visemes, wide = mouth["visemes"] * gains.visemes, gains.visemes[AA]
    beyond = mouth["jaw"] + np.maximum(visemes[:, AA] - 1, 0) / wide
    visemes, jaw = np.minimum(visemes, 1), np.zeros(len(mouth), np.float32)
    if jaw_gap >= FAINTEST_JAW_MM:
        jaw = np.minimum(beyond * GAP_MM[AA] / jaw_gap, 1)
    else:
        visemes[:, AA] = np.minimum(
            visemes[:, AA] + beyond * wide, JAW_OPEN_MM / GAP_MM[AA] if has_deep_jaw else 1
        )
    return mouth.with_curves(
        visemes=visemes,
        vowels=mouth["vowels"] * np.minimum(gains.visemes[VOWEL_COLUMNS], 1),
        jaw=jaw,
        jaw_bone_gain=np.full(len(mouth), gains.jaw_bone, np.float32),
    )


def _unless_alike(gain: np.ndarray) -> np.ndarray:
    return np.where(np.abs(np.log(gain)) > np.log(ALIKE), gain, 1)
