"""Mouth shapes, blinks and brows for a face that has bones and no poses.

Each is drawn as a movement of the skin, and the bones are fitted to it, so their names do not matter.
"""

from __future__ import annotations

import numpy as np

from .. import face_bones
from ..face_controls import CORNERS, JAW, JAW_DROP, WIDEST_TURN
from .bone_fit import BoneFit, BoneMove, BoneMoves, some_of, visible
from .eyes import Eye, brow_spots, find_lids
from .jaws import Jaw
from .lips import LEFT_CORNER, LOWER, RIGHT_CORNER, UPPER, WIDTH_MM
from .skin import Skin
from .surface import FORWARD, LEFT, UP, Spots, Surface

_LEAST_ROUNDING = 0.3  # of the wanted narrowing; bones that manage less are no lips
_STIFFNESSES = (4.0, 1.5, 0.0)  # the smoothest fit that still rounds the lips is taken
_FOLDING = ("Lips Round", "Lips Wide", *CORNERS)  # the others need no stiffness
_MOST_BOOST = 1.3  # a fit falls short where weights are soft, and is scaled up by at most this


def mouth_moves(skin: Skin, surface: Surface, jaw: Jaw) -> dict[str, BoneMoves]:
    """For each of the controls in `MAPPING` and `CORNERS`. Empty if the jaw bone alone would do as well."""
    mouth = _Mouth(skin, surface.along(jaw.lips.axes), jaw)
    lips = mouth.lip_moves()
    if jaw.holds_the_lip and not lips:
        return {}
    return {JAW: mouth.jaw_moves(), **lips, **mouth.tongue_moves()}


class _Mouth:
    def __init__(self, skin: Skin, surface: Surface, jaw: Jaw) -> None:
        self.skin, self.surface, self.jaw, self.lips = skin, surface, jaw, jaw.lips
        self.points, self.pivots = surface.points, skin.pivots @ jaw.lips.axes.T
        self.centres = self._from_the_mouth(skin.centres(self.points))
        self.is_tongue = np.array([face_bones.is_tongue(name) for name in skin.names])
        self.is_inside = self.is_tongue | [face_bones.is_teeth(name) for name in skin.names]
        self.is_lower = skin.carries[jaw.bone] if jaw.holds_the_lip else self._lower_bones()
        self.is_of_the_face = (skin.masses > 0) & ~skin.carries[:, jaw.bone] & ~self._body_bones()

    def lip_moves(self) -> dict[str, BoneMoves]:
        middle, width = self.lips.middle, self.lips.width
        acrosses = middle[LEFT] + np.linspace(-1.1, 1.1, 24) * width
        seen = visible(
            self.surface,
            acrosses,
            middle[UP] + np.linspace(-0.8, 0.6, 36) * width,
        )
        bones = self.is_of_the_face & ~self.is_inside & (np.linalg.norm(self.centres, axis=1) < 0.9)
        if not (bones & (self.skin.can_shift | self.skin.can_turn)).any():
            return {}
        is_far = np.linalg.norm(self._from_the_mouth(self.points), axis=1) > 1.1
        spots = Spots.joined(
            [seen, some_of(is_far & (self.skin.share(self.skin.carries[bones].any(axis=0)) > 0.05))]
        )
        fit = BoneFit(self.skin, self.points, self.pivots, bones, spots, turning=False)
        fit.link_grid(len(seen.vertices), acrosses[1] - acrosses[0])
        wanted, at_lips = (
            _lip_fields(self._from_the_mouth(each.of(self.points)), self.skin.share_at(each, self.is_lower))
            for each in (spots, self.lips.spots)
        )

        def fitted(control: str) -> tuple[np.ndarray, np.ndarray]:
            """The bones' amounts, and how they move the lips."""
            amounts = fit.solve(wanted[control] * width)
            return amounts, fit.result(amounts, self.lips.spots) / width

        for stiffness in _STIFFNESSES:
            fit.stiffness = stiffness
            if _narrowing(fitted("Lips Round")[1]) >= _LEAST_ROUNDING * _narrowing(at_lips["Lips Round"]):
                break
        else:
            return {}
        moves = {}
        for control in wanted:
            fit.stiffness = stiffness if control in _FOLDING else 0
            amounts, moved = fitted(control)
            achieved = self._share_achieved(moved, at_lips[control])
            moves[control] = fit.moves(amounts / np.clip(achieved, 1 / _MOST_BOOST, _MOST_BOOST))
        return moves

    def jaw_moves(self) -> BoneMoves:
        pivot = self.pivots[self.jaw.bone]
        reach = max(self.lips.middle[FORWARD] - pivot[FORWARD], 1e-9)
        turn = np.array([0, min(JAW_DROP * self.lips.width / reach, WIDEST_TURN), 0])
        if self.jaw.holds_the_lip:
            return {self.skin.names[self.jaw.bone]: BoneMove(np.zeros(3), turn)}
        is_near = (np.linalg.norm(self.centres, axis=1) < 2.6) & (self.centres[:, UP] < 0.5)
        bones = (self.is_of_the_face & is_near) | (self.is_lower & (self.skin.masses > 0))
        spots = some_of(self.skin.share(bones) > 0.05)
        fit = BoneFit(self.skin, self.points, self.pivots, bones, spots, turning=True)
        # The lips part fully in the middle. From the corners outwards, the skin goes part of the way.
        _, across, up = self._from_the_mouth(fit.places).T
        blended = np.clip(4 * np.abs(across) - 1.2, 0, 1) * (1 - self.skin.share_at(spots, self.is_inside))
        share = (1 - blended) * self.skin.share_at(spots, self.is_lower) + blended * np.clip(
            0.35 - 1.2 * up, 0, 1
        )
        amounts = fit.solve(share[:, None] * np.cross(turn, fit.places - pivot))
        moved = fit.result(amounts, self.lips.spots)
        achieved = (moved[UPPER, UP] - moved[LOWER, UP]) / (turn[LEFT] * reach)
        return fit.moves(amounts / np.clip(achieved, 1 / _MOST_BOOST, 1))

    def tongue_moves(self) -> dict[str, BoneMoves]:
        bones = self.is_tongue & self.is_of_the_face
        spots = some_of(self.skin.share(bones) > 0.5)
        if not len(spots.vertices):
            return {}
        fit = BoneFit(self.skin, self.points, self.pivots, bones, spots, turning=False)
        forward = fit.places[:, FORWARD]
        tip = np.clip(1 - (forward.max() - forward) / self.lips.width, 0, 1)[:, None] * self.lips.width
        ways = {"Tongue Up": (0.03, 0, 0.12), "Tongue Out": (0.2, 0, 0.08)}
        return {control: fit.moves(fit.solve(tip * way)) for control, way in ways.items()}

    def _from_the_mouth(self, places: np.ndarray) -> np.ndarray:
        """In mouth widths."""
        return (places - self.lips.middle) / self.lips.width

    def _body_bones(self) -> np.ndarray:
        """Where parents are lost, the skull and the neck are known by holding skin far from the mouth."""
        is_far = np.linalg.norm(self._from_the_mouth(self.points), axis=1) > 3.3
        far = np.bincount(
            self.skin.bones, self.skin.weights * is_far[self.skin.vertices], len(self.skin.names)
        )
        return (far > 0.05 * self.skin.masses) | [face_bones.is_spine(name) for name in self.skin.names]

    def _lower_bones(self) -> np.ndarray:
        named = np.array([face_bones.is_lower_face(name) for name in self.skin.names])
        return self.skin.carries[named].any(axis=0)

    @staticmethod
    def _share_achieved(moved: np.ndarray, wanted: np.ndarray) -> float:
        """On the lips and their corners."""
        return float((moved[:4] * wanted[:4]).sum() / (wanted[:4] ** 2).sum())


def _narrowing(moves: np.ndarray) -> float:
    return float(moves[RIGHT_CORNER, LEFT] - moves[LEFT_CORNER, LEFT])


def _lip_fields(places: np.ndarray, lower: np.ndarray) -> dict[str, np.ndarray]:
    """How each control moves skin at these places, in mouth widths. `lower` is 1 on the lower lip."""
    forward, across, up = places.T
    side = np.clip(2 * across, -1, 1)  # 1 at the left corner
    beyond = np.maximum(np.abs(across) - 0.5, 0)
    is_near = forward > -1
    around = np.exp(-((beyond / 0.4) ** 2) - (up / 0.38) ** 2) * is_near
    on_lips = np.exp(-((up / 0.3) ** 2)) * (1 - side**2) * is_near
    upper, none = 1 - lower, np.zeros(len(places))
    fields = {
        "Lips Round": (
            0.12 * around,
            -0.15 * side * np.abs(side) ** 0.5 * around,
            0.02 * (upper - lower) * on_lips,
        ),
        "Lips Wide": (-0.05 * side**2 * around, 0.1 * side * around, 0.02 * side**2 * around),
        "Lips Part": (none, none, (0.06 * upper - 0.08 * lower) * on_lips),
        "Lips Press": (-0.03 * on_lips, none, 1.2 / WIDTH_MM * (lower - upper) * on_lips),
        "Lip Bite": ((0.01 * upper - 0.11 * lower) * on_lips, none, 0.05 * on_lips),
    }
    for control, (way, (outwards, forwards, upwards)) in CORNERS.items():
        corner = np.maximum(way * side, 0) ** 2 * around
        fields[control] = (forwards * corner, way * outwards * corner, upwards * corner)
    return {control: np.column_stack(field) for control, field in fields.items()}


def eye_moves(
    skin: Skin, surface: Surface, axes: np.ndarray, eyes: list[Eye], is_taken: np.ndarray
) -> dict[str, BoneMoves]:
    """Blinks and brows, by ARKit's names. `surface` is along the `axes`, and has no eyeballs.

    Bones that are `is_taken` are left alone. No bone both blinks and moves a brow: each has its own layer.
    """
    moves: dict[str, BoneMoves] = {}
    for eye, side, outwards in zip(eyes, ("Left", "Right"), (1, -1), strict=True):
        socket = _Socket(skin, surface, skin.pivots @ axes.T, eye, outwards, is_taken)
        blink = socket.blink()
        inner, outer, down = socket.brows(blink)
        moves |= {f"eyeBlink{side}": blink, f"browOuterUp{side}": outer, f"browDown{side}": down}
        moves["browInnerUp"] = moves.get("browInnerUp", {}) | inner
    return {control: each for control, each in moves.items() if each}


class _Socket:
    """The skin around one eye. Lengths are shares of the distance between the eyes."""

    def __init__(
        self, skin: Skin, surface: Surface, pivots: np.ndarray, eye: Eye, outwards: int, is_taken: np.ndarray
    ) -> None:
        self.skin, self.surface, self.pivots, self.eye, self.outwards = skin, surface, pivots, eye, outwards
        self.centres = self._from_the_iris(skin.centres(surface.points))
        self.is_free = (skin.masses > 0) & ~is_taken
        self.spots = visible(
            surface,
            eye.iris[LEFT] + np.linspace(-0.45, 0.45, 19) * eye.size,
            eye.iris[UP] + np.linspace(-0.3, 0.7, 61) * eye.size,
        )

    def blink(self) -> BoneMoves:
        if not (lids := find_lids(self.surface, self.eye)):
            return {}
        _, outwards, up = self.centres.T
        fit = self._fit((np.abs(outwards) < 0.3) & (up > 0) & (up < 0.2) & (self.centres[:, FORWARD] > -0.3))
        _, outwards, up = self._from_the_iris(fit.places).T
        edge = self._from_the_iris(lids.spots.of(self.surface.points))[0, UP]
        share = np.clip(1 - (outwards / 0.3) ** 2, 0, 1) * np.clip(1 - (up - edge) / 0.14, 0, 1) * (up > 0)
        amounts = fit.solve(share[:, None] * np.cross((0, 1, 0), fit.places - self.eye.pivot))
        upper, lower = fit.result(amounts, lids.spots)[:, UP]
        # A turn of one radian closes any human eye, so bones that would need far more are no lids.
        return (
            fit.moves(amounts * 1.1 * lids.opening / (lower - upper))
            if lower - upper > lids.opening / 3
            else {}
        )

    def brows(self, blink: BoneMoves) -> tuple[BoneMoves, ...]:
        """The inner end raised, the outer end raised, and the whole brow lowered."""
        _, outwards, up = self.centres.T
        is_brow = (np.abs(outwards) < 0.47) & (up >= 0.2) & (up < 0.7) & (self.centres[:, FORWARD] > -0.5)
        fit = self._fit(is_brow & ~np.isin(self.skin.names, list(blink)), turning=False)
        _, outwards, up = self._from_the_iris(fit.places).T
        height = np.exp(-(((up - 0.33) / 0.22) ** 2)) * (up > 0.1) * self.eye.size
        inner, outer = (np.exp(-(((outwards - end) / 0.3) ** 2)) * height for end in (-0.25, 0.2))
        lift, knit = (0, 0, 0.11), (0.01, -0.03 * self.outwards, -0.07)
        fields = (inner[:, None] * lift, outer[:, None] * lift, (inner + outer / 2)[:, None] * knit)
        has_brow = brow_spots(self.surface, self.eye, self.outwards)
        return tuple(fit.moves(fit.solve(field)) if has_brow else {} for field in fields)

    def _fit(self, bones: np.ndarray, turning: bool = True) -> BoneFit:
        return BoneFit(self.skin, self.surface.points, self.pivots, bones & self.is_free, self.spots, turning)

    def _from_the_iris(self, places: np.ndarray) -> np.ndarray:
        """Forward, outwards and up."""
        return (places - self.eye.iris) / self.eye.size * (1, self.outwards, 1)
