"""The mix of controls that comes nearest to each viseme, given only what each control does to the lips."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from ...motion.viseme_table import GAP_MM
from ...track import VISEMES
from ..mapping import Mix
from .lips import LipShape

# Measured on Ready Player Me's visemes, for which motion is worked out. Their gaps are GAP_MM. Their corners
# rise twice as far, which reads as a grin, and their consonants lift the lip where other heads lower the jaw.
WANTED = {
    "PP": LipShape(gap=-3, pout=-1.7, bite=-1, sneer=-2),
    "FF": LipShape(width=1.2, pout=-0.8, smile=1.5, bite=5.3, sneer=7.5, chin=-1),
    "TH": LipShape(width=2.6, pout=-0.8, smile=0.8, bite=4, sneer=7.4, chin=2.6),
    "DD": LipShape(width=-1.1, pout=1.8, smile=0.7, bite=2.3, sneer=5, chin=4),
    "kk": LipShape(width=-1.1, pout=2.1, smile=0.7, bite=1.7, sneer=5, chin=5),
    "CH": LipShape(width=-2, pout=3, smile=0.5, bite=2.1, sneer=5, chin=3),
    "SS": LipShape(width=4.3, pout=-2.8, smile=1.3, bite=1.1, sneer=3.7),
    "nn": LipShape(width=-1.1, pout=1.5, smile=0.7, bite=2.8, sneer=5, chin=4),
    "RR": LipShape(width=-4, pout=2, bite=2.8, sneer=5.2, chin=3.1),
    "aa": LipShape(width=0.5, pout=-3.4, smile=-1.7, bite=5.9, sneer=0.5, chin=13.7),
    "E": LipShape(width=6.6, pout=-4, smile=1.9, bite=1.8, sneer=5.1, chin=4.7),
    "I": LipShape(width=6.5, pout=-3.4, smile=2.3, bite=0.8, sneer=4.8, chin=1.2),
    "O": LipShape(width=-10.9, pout=2.9, smile=-4.1, bite=7.7, sneer=3.2, chin=12.8),
    "U": LipShape(width=-9.9, pout=5, smile=0.4, bite=0.8, sneer=4.9),
}
# How much an error in each shows. A lopsided mouth is worse than a wrong one.
_IMPORTANCE = np.array(
    LipShape(gap=2, width=1.2, pout=1, smile=0.8, bite=0.4, sneer=0.4, chin=0.4, skew=3, tilt=2, lean=2)
)
_MIRROR = np.array(LipShape(1, 1, 1, 1, 1, 1, 1, skew=-1, tilt=-1, lean=-1))
_MOST_CONTROLS = 3  # or pairs, in one mix; more would be hard to edit
_COST_OF_A_CONTROL = 20.0  # square millimetres of error that one more must save
_HEAVIEST = 1.3  # visemes seldom pass 0.8, and a control stops at 1
_DEEPEST_BITE = 12.0  # on a face that slopes back to its chin, any opening measures as more
_SWEEPS = 40

Group = tuple[str, ...]  # one control, or a left and a right one that go together


def solve(shapes: dict[str, LipShape], strays: dict[str, float], rest_gap: float = 0.0) -> dict[str, Mix]:
    """`strays` are the millimetres by which each control moves something else, such as a tongue."""
    groups = [(name,) for name in shapes] + list(_mirrored_pairs(shapes))
    effects = np.array([np.sum([shapes[name] for name in group], axis=0) for group in groups])
    bite = LipShape._fields.index("bite")
    effects[:, bite] = np.clip(effects[:, bite], -_DEEPEST_BITE, _DEEPEST_BITE)
    effects *= _IMPORTANCE
    stray = np.array([max(strays[name] for name in group) for group in groups])
    gram = effects @ effects.T + np.diag(stray**2 + 1e-6)
    mixes = {}
    for viseme, shape in WANTED.items():
        gap = shape.gap - rest_gap if viseme == "PP" else GAP_MM[VISEMES.index(viseme)]
        chosen, weights = _sparse_fit(gram, effects @ (np.array(shape._replace(gap=gap)) * _IMPORTANCE))
        mix: dict[str, float] = {}
        for index, weight in zip(chosen, weights.tolist(), strict=True):
            mix |= {name: round(mix.get(name, 0) + weight, 2) for name in groups[index] if weight >= 0.02}
        if mix:
            mixes[viseme] = tuple(mix.items())
    return mixes


def shape_of(mix: Mix, shapes: dict[str, LipShape]) -> LipShape:
    return LipShape(*sum((np.array(shapes[name]) * weight for name, weight in mix), np.array(LipShape())))


def _mirrored_pairs(shapes: dict[str, LipShape]) -> Iterator[Group]:
    lopsided = {name: np.array(shape) for name, shape in shapes.items() if shape.unevenness > 1}
    for one, other in combinations(lopsided, 2):
        if np.linalg.norm(lopsided[one] - lopsided[other] * _MIRROR) < 0.3 * np.linalg.norm(lopsided[one]):
            yield one, other


def _sparse_fit(gram: np.ndarray, pull: np.ndarray) -> tuple[list[int], np.ndarray]:
    """Least squares with bounds, adding the column that helps most for as long as that is worth it."""
    chosen, weights, saved = list[int](), np.zeros(0), 0.0
    while len(chosen) < min(_MOST_CONTROLS, len(pull)):
        trials = np.array([[*chosen, other] for other in range(len(pull)) if other not in chosen])
        grams, pulls = gram[trials[:, :, None], trials[:, None, :]], pull[trials]
        found = np.zeros(trials.shape)
        for _ in range(_SWEEPS if chosen else 1):
            for column in range(trials.shape[1]):
                step = (pulls[:, column] - (grams[:, column] * found).sum(axis=1)) / grams[:, column, column]
                found[:, column] = np.clip(found[:, column] + step, 0, _HEAVIEST)
        savings = 2 * (pulls * found).sum(axis=1) - np.einsum("ti,tij,tj->t", found, grams, found)
        best = int(savings.argmax())
        if savings[best] - saved < _COST_OF_A_CONTROL:
            break
        chosen, weights, saved = trials[best].tolist(), found[best], savings[best]
    return chosen, weights
