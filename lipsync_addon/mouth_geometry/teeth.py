"""Teeth and a tongue for a mouth that has none."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from .enclosure import Enclosure
from .followers import Role
from .front_view import steps
from .lips import SHALLOWEST_INSIDE, Lips
from .pieces import Piece, points_of

_UPPER_WIDTHS = (8.0, 6.4, 6.8, 6.4, 6.4, 8.0)  # from the middle outward
_LOWER_WIDTHS = (5.4, 5.6, 6.2, 6.4, 6.6, 8.0)
_HALF_ARCH, _ARCH_DEPTH = 23.0, 40.0  # of the half ellipse that the upper teeth stand on
_LIP_THICKNESS, _OVERJET, _CLEARANCE = 6.5, 2.6, 4.5
_SIZES = (1, 0.9, 0.8, 0.7, 0.6, 0.5)
_AROUND = np.linspace(0, 2 * np.pi, 9) + np.pi / 8


def build(lips: Lips, room: float, with_tongue: bool, with_throat: bool) -> list[tuple[Piece, Role]] | None:
    """As large as fits inside the head, or None. `room` is how deep the inside of the mouth may reach."""
    front, level = _front_of_teeth(lips), float(np.median(lips.line[60:-60]))
    upper = [(piece, Role.STILL) for piece in _row(_UPPER_WIDTHS, inset=0, edge=-0.4, height=9.5)]
    lower = [(piece, Role.JAW) for piece in _row(_LOWER_WIDTHS, inset=_OVERJET, edge=-1.4, height=-8.5)]
    parts = [*upper, *lower, *[(_tongue(), Role.TONGUE)] * with_tongue]
    squeeze, enclosure = np.clip((room - front) / 45, 0.2, 1), Enclosure(lips)
    for size in _SIZES:
        scale, origin = np.array([1, squeeze, 1]) * size, (0, front, level)
        if not enclosure.is_outside(points_of([piece for piece, _ in parts]) * scale + origin).any():
            placed = [(Piece(material, grid * scale + origin), role) for (material, grid), role in parts]
            throat = enclosure.drawn_in(_throat().reshape(-1, 3) * scale + origin).reshape(_throat().shape)
            return [*placed, *[(Piece("Inside", throat), Role.THROAT)] * with_throat]
    return None


def _front_of_teeth(lips: Lips) -> float:
    """As far forward as leaves every tooth and its gum behind the skin."""
    x, z = np.meshgrid(steps(-21, 21, 1.5), steps(-15, 15, 0.5))
    skin = lips.view.sample(lips.view.depth, x, z)
    skin = np.where(
        skin < lips.front(x) + SHALLOWEST_INSIDE, skin, -np.inf
    )  # not the throat, between open lips
    arch = _ARCH_DEPTH * (1 - np.sqrt(1 - (x / _HALF_ARCH) ** 2))
    needed = skin + np.where(z > -2, _CLEARANCE, _CLEARANCE - _OVERJET / 2) - 0.8 * arch
    return float(max(needed.max(), lips.front(np.zeros(1))[0] + _LIP_THICKNESS))


def _row(widths: tuple[float, ...], inset: float, edge: float, height: float) -> Iterator[Piece]:
    """`edge` is the z of the biting edge, and `height` leads from there to the gum."""
    ends = np.cumsum(widths)
    rise, fullness = np.array([[0, 0, 0.1, 0.6, 1.1], [0, 0.8, 1, 1, 0.8]])[..., None]
    for middle, width in zip(ends - np.array(widths) / 2, widths, strict=True):
        thickness = np.interp(middle, [10, 35], [1.3, 3.2])
        for sign in (1, -1):
            along = sign * middle + 0.53 * width * fullness * _squarish(np.cos(_AROUND))
            inward = inset + thickness * (1 + fullness * _squarish(np.sin(_AROUND)))
            yield Piece("Teeth", _on_arch(along, inward, edge + height * rise)[:: 1 if height > 0 else -1])
    along = np.linspace(-ends[-1], ends[-1], 25)
    turn = _AROUND[:, None]
    gum = _on_arch(along, inset + 2.2 - 2.4 * np.cos(turn), edge + 1.15 * height + 2.6 * np.sin(turn))
    yield Piece("Gums", gum)


def _on_arch(along: np.ndarray, inward: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Points by their distance along the arch from its middle, and into it."""
    angles = np.linspace(-np.pi / 2, np.pi / 2, 65)
    lengths = np.cumsum(np.hypot(_HALF_ARCH * np.cos(angles), _ARCH_DEPTH * np.sin(angles))) * np.pi / 64
    angle = np.interp(along, lengths - lengths[32], angles)
    x, y = (_HALF_ARCH - inward) * np.sin(angle), _ARCH_DEPTH - (_ARCH_DEPTH - inward) * np.cos(angle)
    return np.stack(np.broadcast_arrays(x, y, z), -1)


def _tongue() -> Piece:
    polar, turn = np.linspace(0, np.pi, 9)[:, None], np.linspace(0, 2 * np.pi, 17)
    x, y = 14 * np.sin(polar) * _squarish(np.cos(turn)), 18 * np.sin(polar) * np.sin(turn)
    z = -3.4 * np.cos(polar) + 0.08 * y - 0.008 * x**2
    return Piece("Tongue", np.stack([x, y + 25, z - 5.5], -1))


def _throat() -> np.ndarray:
    """A dark wall behind the teeth. An inside of the skin's colour glares where there are no shadows."""
    turn, rise = np.linspace(-2.0, 2.0, 17), np.linspace(-1, 1, 11)[:, None]
    fullness = np.sqrt(1 - 0.8 * rise**2)
    x, y = 24 * np.sin(turn) * fullness, 20 + 16 * np.cos(turn) * fullness
    return np.stack(np.broadcast_arrays(x, y, 14 * rise), -1)


def _squarish(wave: np.ndarray) -> np.ndarray:
    return np.sign(wave) * np.abs(wave) ** 0.7
