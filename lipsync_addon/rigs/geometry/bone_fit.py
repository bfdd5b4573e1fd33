"""Moving a face's bones so that its skin follows a wanted movement, by least squares on their weights."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from .skin import Skin
from .surface import Spots, Surface

_RIDGE = 0.01  # of a bone's own leverage; it keeps neighbours from pulling against each other
_FAINT = 0.07  # a bone that does less than this share of the most is left alone, which saves F-curves
_MOST_VERTICES = 1500


class BoneMove(NamedTuple):
    """Along the face's axes, on top of what the bone's parents do."""

    shift: np.ndarray
    turn: np.ndarray  # about its pivot: along the axis, and as long as the angle in radians


BoneMoves = dict[str, BoneMove]


def visible(surface: Surface, acrosses: np.ndarray, heights: np.ndarray) -> Spots:
    """The skin that is seen from the front on a grid. Teeth and the inside of the mouth are not among it."""
    near = surface.between(heights[0], heights[-1])
    return Spots.joined([near.profile(across, heights).spots for across in acrosses.tolist()])


def some_of(vertices: np.ndarray) -> Spots:
    """Spots on a sample of the vertices, which are given as a mask."""
    chosen = np.flatnonzero(vertices)
    chosen = chosen[:: 1 + len(chosen) // _MOST_VERTICES]
    return Spots(chosen[:, None].repeat(4, axis=1), np.full((len(chosen), 4), 0.25))


class BoneFit:
    """For some bones, and some spots of the skin. Points and pivots are along the face's axes."""

    def __init__(
        self,
        skin: Skin,
        points: np.ndarray,
        pivots: np.ndarray,
        bones: np.ndarray,
        spots: Spots,
        turning: bool,
    ) -> None:
        """A bone shifts if it can. It turns if it cannot, or with `turning` as well."""
        self._skin, self._points, self._pivots = skin, points, pivots
        self.places = spots.of(points)
        ways = np.column_stack([skin.can_shift, skin.can_turn & (turning | ~skin.can_shift)]) & bones[:, None]
        self._freedoms = np.argwhere(ways)  # a bone, and 0 to shift or 1 to turn
        self._effects = self._effects_on(spots)
        self._neighbours, self.stiffness = np.zeros((2, 0), int), 0.0

    def link_grid(self, count: int, step: float) -> None:
        """The first spots are a grid. With `stiffness`, folds between its neighbours count as errors."""
        places = self.places[:count].astype(np.float32)
        misses = sum(
            (places[:, None, axis] + offset - places[:, axis]) ** 2
            for axis, offset in enumerate((0, step, 0))
        )
        has_one = np.flatnonzero(np.min(misses, axis=1) < (0.9 * step) ** 2)
        self._neighbours = np.array([has_one, np.argmin(misses, axis=1)[has_one]])

    def solve(self, wanted: np.ndarray) -> np.ndarray:
        """The amounts of each freedom that move the spots most nearly so."""
        effects, folds, (gram, fold_gram) = self._system
        grams = gram + self.stiffness**2 * fold_gram
        pulls = wanted.ravel() @ effects + self.stiffness**2 * (self._folds(wanted).ravel() @ folds)
        kept, amounts = np.ones(len(self._freedoms), bool), np.zeros((len(self._freedoms), 3))
        for _ in range(2 if wanted.any() and len(kept) else 0):
            columns = kept.repeat(3)
            own = grams[np.ix_(columns, columns)]
            leverage = own.diagonal().reshape(-1, 3).mean(axis=1)
            ridge = np.diag(_RIDGE * (leverage + self._typical(leverage, kept)).repeat(3) + 1e-20)
            amounts[:] = 0
            amounts[kept] = np.linalg.solve(own + ridge, pulls[columns]).reshape(-1, 3)
            each = np.einsum("fk,fkfl,fl->f", amounts, gram.reshape(*amounts.shape, *amounts.shape), amounts)
            done = np.sqrt(np.maximum(each, 0))
            kept = done >= _FAINT * done.max()
        return amounts

    def result(self, amounts: np.ndarray, spots: Spots) -> np.ndarray:
        """How these amounts move any spots."""
        return np.einsum("rfk,fk->r", self._effects_on(spots), amounts).reshape(-1, 3)

    def moves(self, amounts: np.ndarray) -> BoneMoves:
        found: dict[str, np.ndarray] = {}
        for (bone, way), amount in zip(self._freedoms.tolist(), amounts, strict=True):
            if amount.any():
                found.setdefault(self._skin.names[bone], np.zeros((2, 3)))[way] = amount
        return {name: BoneMove(*each) for name, each in found.items()}

    @cached_property
    def _system(self) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
        """What each amount does to the spots and to the folds, and the Gram matrices of both."""
        by_spot = self._effects.reshape(len(self.places), 3, 3 * len(self._freedoms))
        effects, folds = (
            each.reshape(3 * len(each), each.shape[2]) for each in (by_spot, self._folds(by_spot))
        )
        return effects, folds, [each.T @ each for each in (effects, folds)]

    def _folds(self, by_spot: np.ndarray) -> np.ndarray:
        one, other = self._neighbours
        return by_spot[one] - by_spot[other]

    def _typical(self, leverage: np.ndarray, kept: np.ndarray) -> np.ndarray:
        """Of shifts or of turns. Without it, a bone that barely touches the spots would be flung far."""
        ways = self._freedoms[kept, 1]
        return np.array([leverage[ways == way].mean() for way in ways.tolist()])

    def _effects_on(self, spots: Spots) -> np.ndarray:
        """Coordinates of the spots x freedoms x 3. Turns are taken to be small."""
        bones, ways = self._freedoms.T
        held = self._skin.table_at(spots) @ self._skin.carries[bones].T
        levers = spots.of(self._points)[:, None] - self._pivots[bones[ways == 1]]
        effects = np.tile(np.eye(3), (*held.shape, 1, 1))  # spots x freedoms x axis x coordinate
        effects[:, ways == 1] = np.cross(np.eye(3), levers[:, :, None])
        effects *= held[:, :, None, None]
        return effects.transpose(0, 3, 1, 2).reshape(3 * len(held), len(bones), 3)
