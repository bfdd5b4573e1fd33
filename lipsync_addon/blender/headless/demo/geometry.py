"""The demo head's geometry as a function of its expression, in centimetres. It faces -Y."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np


class Expression(NamedTuple):
    jaw: float = 0.0  # how far the chin drops
    upper: float = 0.0  # how far the upper lip rises
    lower: float = 0.0  # how far the lower lip drops, apart from the jaw
    wide: float = 0.0  # how far each corner moves out
    pout: float = 0.0  # how far the lips push forward
    press: float = 0.0  # the share of the lips that rolls in
    bite: float = 0.0  # how far the lower lip tucks under the teeth
    smile: float = 0.0  # how far the corners rise
    tongue_up: float = 0.0
    tongue_out: float = 0.0
    blink: float = 0.0  # 0 to 1
    wide_eyes: float = 0.0  # the share by which they open farther, or with less than 0 squint
    look: tuple[float, float] = (0.0, 0.0)  # how far the irises move to the head's left, and up
    brows: tuple[float, float] = (0.0, 0.0)  # how far their inner and outer ends rise
    side: int = 0  # 1 if only the head's left takes part, and -1 if only its right


EXPRESSIONS = {
    "viseme_sil": Expression(),
    "viseme_PP": Expression(press=0.6, wide=-0.1, smile=-0.2, pout=0.15),
    "viseme_FF": Expression(upper=0.8, lower=0.0, wide=-0.15, bite=1.0, smile=-0.55),
    "viseme_TH": Expression(jaw=0.54, upper=0.45, lower=0.54, tongue_up=0.9, tongue_out=3.3),
    "viseme_DD": Expression(jaw=0.9, upper=0.45, lower=0.41, wide=0.15, tongue_up=0.95, tongue_out=0.6),
    "viseme_kk": Expression(jaw=1.08, upper=0.45, lower=0.45, wide=0.35),
    "viseme_CH": Expression(jaw=0.27, upper=0.72, lower=0.81, wide=-0.8, pout=1.0, smile=-0.3),
    "viseme_SS": Expression(jaw=0.05, upper=0.36, lower=0.42, wide=0.55, tongue_up=-0.6),
    "viseme_nn": Expression(jaw=1.08, upper=0.41, lower=0.36, tongue_up=1.15, tongue_out=0.65),
    "viseme_RR": Expression(jaw=0.81, upper=0.5, lower=0.36, wide=-1.1, pout=0.7, tongue_up=0.6, smile=-0.3),
    "viseme_aa": Expression(jaw=1.57, upper=0.32, lower=0.18, wide=0.1),
    "viseme_E": Expression(jaw=0.81, upper=0.41, lower=0.27, wide=0.7, smile=0.15),
    "viseme_I": Expression(jaw=0.45, upper=0.36, lower=0.33, wide=1.0, smile=0.3),
    "viseme_O": Expression(
        jaw=2.25, upper=0.41, lower=0.27, wide=-1.55, pout=1.0, smile=-0.8, tongue_up=-0.5
    ),
    "viseme_U": Expression(jaw=0.84, upper=0.2, lower=-0.04, wide=-2.1, pout=1.6, smile=-0.6, tongue_up=-1.2),
    "mouthOpen": Expression(jaw=1.95),
    "mouthSmile": Expression(wide=0.7, smile=0.9),
    "eyesClosed": Expression(blink=1.0),
    "wink": Expression(blink=1.0, side=1),
    "eyeLookUp": Expression(look=(0, 0.45)),
    "eyeLookDown": Expression(look=(0, -0.45)),
    "eyeLookLeft": Expression(look=(0.55, 0)),
    "eyeLookRight": Expression(look=(-0.55, 0)),
    "browInnerUp": Expression(brows=(1.5, 0.2)),
    **{
        name + side_name: expression._replace(side=side)
        for side_name, side in (("Left", 1), ("Right", -1))
        for name, expression in (
            ("browOuterUp", Expression(brows=(0.2, 1.3))),
            ("browDown", Expression(brows=(-1.0, 0.1))),
            ("eyeWide", Expression(wide_eyes=0.25)),
            ("eyeSquint", Expression(wide_eyes=-0.4)),
            ("mouthSmile", Expression(wide=0.8, smile=1.3)),
            ("mouthFrown", Expression(smile=-1.8)),
        )
    },
}


class Patch(NamedTuple):
    """A tube of quads in one material."""

    material: str
    rings: np.ndarray  # rings x points around x 3


TURN = np.linspace(0, 2 * np.pi, 48, endpoint=False)
COS, SIN = np.cos(TURN), np.sin(TURN)
RADIUS = 10.0
MOUTH_TILT = 0.42  # radians below the middle of the face
MOUTH_HALF_WIDTH, EYE_FROM_MIDDLE = 2.9, 4.5


def head(face: Expression) -> Iterator[Patch]:
    rings = _face_rings(face)
    yield Patch("Mouth", rings[:5])
    yield Patch("Lips", rings[4:11])
    yield Patch("Skin", rings[10:])
    yield Patch("Tongue", _tongue(face))
    yield Patch("Nose", _ball(_skin(0.0, 2.9), (1.1, 1.0, 0.8)))
    yield Patch("Skin", _ball((0, 2.2, -10), (3.0, 3.0, 6.0)))
    for side in (-1, 1):
        yield Patch("Skin", _ball((side * 9.9, 0.3, -1.0), (1.8, 0.9, 2.0)))
        yield Patch("Nose", _ball((side * 10.3, -0.25, -1.0), (0.8, 0.5, 1.15)))
        inner, outer = face.brows if face.side != -side else (0, 0)
        slope = side * (outer - inner) / 2
        yield Patch(
            "Hair", _spot(side * 4.6, 8.2 + (inner + outer) / 2, (1.75, 0.26), (0.0, 0.25), 0.5, slope)
        )
        yield Patch("Blush", _spot(side * 5.9, 2.0, (1.5, 1.0), (0.02, 0.02)))


def teeth(face: Expression) -> Iterator[Patch]:
    along = np.linspace(-1.5, 1.5, 24)[:, None]
    edge = np.sqrt(np.abs(SIN)) * np.sign(SIN)  # squarer than a circle
    for depth, height in ((0.0, 0.55), (0.45, -1.15 - 1.05 * face.jaw)):
        reach = 0.2 * COS - depth
        x = (3.5 + reach) * np.sin(along)
        y = 3.7 - (3.0 + reach) * np.cos(along) + (0.25 * face.jaw if depth else 0.0)
        z = height + 0.66 * edge * np.cos(along) ** 0.3 + 0.25 * along**2
        yield Patch("Teeth", _skin(0.0, 0.0) + np.stack([x, y, z], -1))


def eye(face: Expression, side: int) -> Iterator[Patch]:
    """Low domes, one upon another. A blink flattens them until only the lashes show."""
    blink, wide = (face.blink, face.wide_eyes) if face.side != -side else (0, 0)
    height, arch = 1 - blink + wide, -0.6 * blink
    x, z, (left, upwards) = side * EYE_FROM_MIDDLE, 5.4 - 0.3 * blink, face.look
    yield Patch("Pupil", _spot(x, z + 0.16 * height, (1.92, 0.18 + 1.72 * height), (0.05, 0.0), arch))
    for material, across, up, size, lift in (
        ("White", 0.0, 0.0, (1.75, 1.66), (0.1, 0.06)),
        ("Iris", left - 0.12 * side, upwards, (1.25, 1.3), (0.17, 0.04)),
        ("Pupil", left - 0.12 * side, upwards, (0.84, 0.9), (0.22, 0.02)),
        ("White", left / 2 - 0.12 * side - 0.36, 0.45 + upwards / 2, (0.27, 0.27), (0.26, 0.01)),
    ):
        size, lift = (size[0], size[1] * height), (lift[0] * height, lift[1] * height)
        yield Patch(material, _spot(x + across, z + up * height, size, lift, arch * (size[0] / 1.9) ** 2))


def hair(_face: Expression) -> Iterator[Patch]:
    """A cap with a swept fringe, and a bun."""
    front = np.clip(-SIN, 0, 1)
    hairline = 1.6 + 0.62 * SIN - 0.24 * front**3 * np.exp(-np.abs(COS - 0.4) * 2.5)
    polar = hairline * np.sin(np.linspace(0, np.pi / 2, 20))[:, None]
    swell = 1.12 - 0.14 * np.exp(-np.arange(20)[::-1] / 2.0)[:, None, None]
    direction = np.stack([np.sin(polar) * COS, np.sin(polar) * SIN, np.cos(polar)], -1)
    yield Patch("Hair", _skull(direction) * swell)
    yield Patch("Hair", _ball((0, 3.0, 12.6), (3.8, 3.8, 3.2)))


def shirt(_face: Expression) -> Iterator[Patch]:
    yield Patch("Shirt", _ball((0, 2.2, -20.5), (12.5, 6.5, 8.0)))


def _face_rings(face: Expression) -> np.ndarray:
    """Ellipses that spread from the slit of the mouth: inward to the throat, outward to the nape."""
    spread = np.r_[np.zeros(5), np.linspace(0.03, 0.27, 6), np.linspace(0.31, 3.1, 36)][:, None]
    away = MOUTH_HALF_WIDTH * np.sinh(spread)
    near = np.exp(-((away / 3.6) ** 2))
    above, below = np.clip(SIN, 0, 1), np.clip(-SIN, 0, 1)

    lip = np.exp(-(((away - 0.4) / 0.4) ** 2))
    roll = face.press + 0.35 * face.bite * (SIN < 0)
    moving = COS * face.side >= 0
    x = MOUTH_HALF_WIDTH * np.cosh(spread) * COS + face.wide * moving * COS * near
    z = away * SIN - roll * np.minimum(away, 0.8) * SIN * near
    z += near * ((0.55 + face.smile * moving) * COS**2 + face.upper * above - face.lower * below)
    z -= 0.2 * above * np.exp(-((COS / 0.2) ** 2)) * np.exp(-(((away - 0.8) / 0.5) ** 2))  # Cupid's bow
    z += 0.25 * face.pout * np.minimum(away, 0.8) * SIN * near
    x += 0.3 * face.pout * np.minimum(away, 0.8) * COS * near
    rings = _skin(x, z, 0.32 * lip * np.abs(SIN) * (1 - roll))
    rings[..., 1] += 0.9 * face.bite * below * np.exp(-((away / 0.9) ** 2))
    rings[..., 1] -= face.pout * np.exp(-((away / 2.2) ** 2))

    # The first five rings become the inside of the mouth.
    depth, room = np.array([[5.5, 5.0, 2.2, 0.45, 0.0], [0.0, 1.0, 1.0, 0.12, 0.0]])[..., None]
    rings[:5, :, 1] += depth
    rings[:5, :, 0] += room * (3.6 * COS - rings[:5, :, 0])
    rings[:5, :, 2] += room * 1.7 * SIN
    rings[0] = rings[0].mean(0)

    with_jaw = below + 0.38 * (1 - np.abs(SIN)) * (0.4 + 0.6 * near)
    rings += (face.jaw * with_jaw * np.exp(-((away / 9.0) ** 2)))[..., None] * (0, 0.15, -1)
    return rings


def _tongue(face: Expression) -> np.ndarray:
    tongue = _ball((0, 0, 0), (1.8, 1.9, 0.65))
    tip = (1 - tongue[..., 1:2] / 1.9) / 2
    tongue += tip * (0, -face.tongue_out, face.tongue_up)
    return tongue + _skin(0.0, 0.0) + (0, 3.3, -0.9 - 0.5 * face.jaw)


def _skull(direction: np.ndarray) -> np.ndarray:
    x, y, z = np.moveaxis(direction, -1, 0)
    cheeks = np.exp(-(((z + 0.5) / 0.45) ** 2))
    chin = np.exp(-(((z + 0.85) / 0.35) ** 2)) * (y < 0)
    return np.stack([x * (9.3 + 0.8 * cheeks), y * (9.0 + 2.6 * chin), z * 10.2], -1)


def _skin(x: np.ndarray | float, z: np.ndarray | float, lift: np.ndarray | float = 0.0) -> np.ndarray:
    """The point that lies so far across and up from the mouth, measured along the skin."""
    angle = np.minimum(np.hypot(x, z) / RADIUS, np.pi)
    bearing = np.arctan2(z, x)
    across, up, forward = np.sin(angle) * np.cos(bearing), np.sin(angle) * np.sin(bearing), np.cos(angle)
    cos, sin = np.cos(MOUTH_TILT), np.sin(MOUTH_TILT)
    direction = np.stack([across, -forward * cos - up * sin, up * cos - forward * sin], -1)
    return _skull(direction) + direction * np.asarray(lift)[..., None]


def _spot(
    x: float,
    z: float,
    size: tuple[float, float],
    lift: tuple[float, float],
    arch: float = 0.0,
    slope: float = 0.0,
) -> np.ndarray:
    """An oval dome on the skin. `lift` is the height of its rim, and of its middle above that."""
    out = np.sin(np.linspace(0, np.pi / 2, 6))[:, None]
    across, up = out * COS, out * SIN
    height = lift[0] + lift[1] * (1 - out**2)
    return _skin(x + size[0] * across, z + size[1] * up - arch * across**2 + slope * across, height)


def _ball(centre: np.ndarray | tuple[float, float, float], radii: tuple[float, float, float]) -> np.ndarray:
    polar = np.linspace(0, np.pi, 14)[:, None]
    x, y = np.sin(polar) * COS, np.sin(polar) * SIN
    return np.stack([x, y, np.cos(polar) * np.ones_like(x)], -1) * radii + centre
