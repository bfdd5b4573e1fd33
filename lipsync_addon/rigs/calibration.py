"""Making a line open alike on any head. Motion is worked out for Ready Player Me's, the reference."""

from __future__ import annotations

import numpy as np

from ..motion import Performance
from ..motion.viseme_table import AA, GAP_MM, JAW_OPEN_MM, PARTING
from ..track import VISEMES
from .mapping import Mapping

EYE_DISTANCE_MM = 68.0  # the reference's; other heads are measured as if theirs were the same
ALIKE = 1.15  # a gain nearer to 1 than this is within the error of measuring, and is left out
LEAST_GAIN, MOST_GAIN = 0.2, 2.0
OWN_GAIN = 1.4  # how far a viseme's gain may differ from the head's, since it also scales its shape
FAINTEST_JAW_MM = 10  # a jawOpen that opens less is not one

_WIDE = [VISEMES.index(name) for name in ("aa", "E", "O")]


def gains(detected: Mapping, mapping: Mapping, gaps: dict[str, float]) -> np.ndarray:
    """A factor for each viseme, given how far each control parts the lips, in the reference's millimetres.

    They are those of the detected mapping, so that a weight in the user's own mapping still has its say.
    A viseme that they gave to other controls keeps a gain of 1, and so does a head with a jaw bone.
    """
    mixes = [detected.visemes.get(name, ()) for name in VISEMES]
    opened = np.array([sum(gaps.get(control, 0) * weight for control, weight in mix) for mix in mixes])
    if detected.jaw_bone or mapping.jaw_bone or opened[AA] <= 0:
        return np.ones(len(VISEMES), np.float32)
    wanted = GAP_MM / np.maximum(opened, 1e-3)
    overall = np.clip(np.median([wanted[AA], *wanted[_WIDE]]), LEAST_GAIN, MOST_GAIN)
    if detected.vowels_only:  # its vowels are near 1 already
        found = np.full(len(VISEMES), min(overall, 1))
    elif any(len(mix) > 1 for mix in mixes):  # mixes were fitted as a whole
        found = np.full(len(VISEMES), np.clip(wanted[AA], LEAST_GAIN, MOST_GAIN))
    else:
        found = np.where(opened > 0, np.clip(wanted, overall / OWN_GAIN, overall * OWN_GAIN), 1)
    is_as_detected = [
        dict(mix).keys() == dict(mapping.visemes.get(n, ())).keys()
        for n, mix in zip(VISEMES, mixes, strict=True)
    ]
    counts = np.array(is_as_detected) & (np.abs(np.log(found)) > np.log(ALIKE))
    counts[: PARTING.start] = False
    return np.where(counts, found, 1).astype(np.float32)


def fitted(mouth: Performance, gains: np.ndarray, jaw_gap: float, has_deep_jaw: bool) -> Performance:
    """With the gains, and with the opening beyond the visemes given to whatever the head has for it.

    That is a spare jawOpen that opens `jaw_gap`, or else an `aa` that can pass 1, or else what is left of it.
    """
    visemes = mouth["visemes"] * gains
    beyond = mouth["jaw"] + np.maximum(visemes[:, AA] - 1, 0) / gains[AA]
    visemes, jaw = np.minimum(visemes, 1), np.zeros(len(mouth), np.float32)
    if jaw_gap >= FAINTEST_JAW_MM:
        jaw = np.minimum(beyond * GAP_MM[AA] / jaw_gap, 1)
    else:
        visemes[:, AA] = np.minimum(
            visemes[:, AA] + beyond * gains[AA], JAW_OPEN_MM / GAP_MM[AA] if has_deep_jaw else 1
        )
    return mouth.with_curves(visemes=visemes, vowels=mouth["vowels"] * gains[AA], jaw=jaw)
