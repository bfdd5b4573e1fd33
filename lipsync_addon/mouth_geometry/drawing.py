"""A drawn mouth: bands of colour that lie side by side on the skin.

From the bottom up they are the lower lip, teeth, the tongue, the dark inside, teeth and the upper lip. What a
lip would hide is drawn with no height, so that no band overlaps another in any blend of the shapes.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .front_view import FrontView, blurred, steps
from .pieces import Piece, points_of
from .poses import POSES, Pose
from .space import HALF_WIDTH, bell, ease
from .surface import Surface


class Style(NamedTuple):
    lips: str  # materials
    teeth: str
    outline: float  # the thickness of the lips at the corners
    fullness: float  # and what is added in their middle
    squareness: float  # of the opening: the exponent of a superellipse
    taper: float  # 0.5 rounds the corners, and 1 points them
    rest_smile: float


STYLES = {
    "CARTOON": Style("Outline", "Teeth", outline=1.2, fullness=0, squareness=2.4, taper=0.55, rest_smile=3),
    "LIPS": Style("Lips", "Teeth", outline=0.5, fullness=6.5, squareness=2.2, taper=0.85, rest_smile=0.8),
    "ROBOT": Style("Metal", "Light", outline=2.2, fullness=0, squareness=14, taper=0.3, rest_smile=0),
}
_ACROSS = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 41))  # denser at the corners, where the outline turns
_LIFT = 0.7  # off the skin
_BOLDER = 1.15  # a drawing needs larger motions than flesh does


def draw(surface: Surface, style: Style) -> tuple[list[Piece], dict[str, np.ndarray]] | None:
    """The mouth at rest, and how each shape key moves its points. None if it would hang in the air."""
    view = FrontView.of(surface, steps(-40, 40, 0.5), steps(-36, 22, 0.5))
    if np.isnan(view.sample(view.depth, steps(-20, 20, 1), np.zeros(1))).mean() > 0.5:
        return None
    skin = _outer_skin(view)

    def on_skin(pose: Pose) -> list[Piece]:
        bands = _bands(pose, style)
        return [Piece(name, np.stack([x, view.sample(skin, x, z) - _LIFT, z], -1)) for name, x, z in bands]

    rest = on_skin(Pose())
    shapes = {name: points_of(on_skin(pose)) - points_of(rest) for name, pose in POSES.items()}
    lift = np.array([0, -_deepest_dip(points_of(rest), shapes, view, skin), 0])
    return [Piece(material, grid + lift) for material, grid in rest], shapes


def _outer_skin(view: FrontView) -> np.ndarray:
    """Its depth, bridging creases, and going on past the edge of a narrow head."""
    depth = np.where(view.depth < 45, view.depth, np.nan)
    depth = np.where(np.isnan(depth), blurred(depth, 3), depth)
    for _ in range(4):
        depth = np.minimum(depth, blurred(depth, 3))
    return depth


def _deepest_dip(rest: np.ndarray, shapes: dict[str, np.ndarray], view: FrontView, skin: np.ndarray) -> float:
    """Points move in straight lines, and so dip into a round head halfway to a shape."""
    x, y, z = np.concatenate([rest + offsets / 2 for offsets in shapes.values()]).T
    return float(np.clip((y + _LIFT - view.sample(skin, x, z)).max(), 0, 3))


def _bands(pose: Pose, style: Style) -> list[tuple[str, np.ndarray, np.ndarray]]:
    """Each band's material, and the x and z of its rows."""
    x = _ACROSS * (HALF_WIDTH + _BOLDER * pose.wide) * (1 - 0.6 * pose.purse)
    rounding = min(pose.pout / 5, 1) * (style.squareness < 4)
    squareness, taper = (a + (b - a) * rounding for a, b in ((style.squareness, 2), (style.taper, 0.5)))
    lens = np.maximum(1 - np.abs(_ACROSS) ** squareness, 0) ** taper
    rise, drop = _BOLDER * pose.upper + 0.1 * pose.jaw, _BOLDER * (pose.jaw + pose.lower) - 0.1 * pose.jaw
    sag = 0.25 + 0.25 * rounding if style.squareness < 4 else 0.5  # the corners follow the jaw
    smile = style.rest_smile * (1 - rounding - 0.7 * pose.press) + pose.smile
    line = smile * (_ACROSS**2 - 0.4) + (sag * (rise + drop) - rise) * (lens - 1)
    parting = 0.3 * (style.fullness > 0) * (1 - min(pose.jaw, 1))  # a dark line between shut lips
    top, bottom = line + (rise + parting) * lens, line - (drop + parting) * lens

    # Teeth and tongue keep their own outlines, as far as the lips show them.
    shown = 1 - 0.75 * rounding * (pose.jaw > 4)
    upper_teeth = np.clip(
        rise - shown * min(4.6, 0.48 * (rise + drop) + 9 * pose.bite) + smile * (_ACROSS**2 - 0.4),
        bottom,
        top,
    )
    lower_teeth = np.clip(
        shown * min(0.9 * pose.lower, 3.2) - drop + smile * (_ACROSS**2 - 0.4), bottom, upper_teeth
    )
    if not pose.jaw:
        upper_teeth, lower_teeth = top, bottom
    hump = (0.3 * pose.jaw + 0.55 * pose.tongue_up + 0.3 * pose.tongue_out) * (1 - (_ACROSS / 0.62) ** 2)
    tongue = np.clip(lower_teeth[len(x) // 2] + hump - 9 * (pose.jaw < 2), lower_teeth, upper_teeth)

    opening = np.column_stack([np.r_[x, x[::-1]], np.r_[bottom, top[::-1]]])
    return [
        (style.lips, *_lip(opening, pose, style)),
        (style.teeth, *_strip(x, bottom, lower_teeth)),
        ("Tongue" if style.teeth == "Teeth" else "Inside", *_strip(x, lower_teeth, tongue)),
        ("Inside", *_strip(x, tongue, upper_teeth)),
        (style.teeth, *_strip(x, upper_teeth, top)),
    ]


def _strip(x: np.ndarray, bottom: np.ndarray, top: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With rows enough to follow a round head."""
    return np.tile(x, (5, 1)), np.linspace(bottom, top, 5)


def _lip(opening: np.ndarray, pose: Pose, style: Style) -> tuple[np.ndarray, np.ndarray]:
    """Both lips, as one ring around the opening, which runs along its bottom and back along its top."""
    across, up = np.r_[_ACROSS, _ACROSS[::-1]], np.repeat([-1, 1], len(_ACROSS))
    bow = np.where(up > 0, 0.85 - 0.22 * bell(across, 0.16), 1 - 0.55 * pose.bite)
    fullness = style.fullness * (1 - 0.5 * pose.press + 0.025 * pose.pout) * bow * (1 - across**2) ** 0.9
    outline = style.outline * (1 + 0.4 * pose.press)
    sideways = ease(np.abs(across), 0.5, 1) * np.sign(across) * (outline + 0.08 * pose.pout * style.fullness)
    outward = np.column_stack([sideways, up * (fullness + outline * np.where(np.abs(across) < 1, 1, 0.5))])
    ring = np.linspace(opening + outward, opening, 4)
    ring = np.concatenate([ring, ring[:, :1]], axis=1)
    return ring[..., 0], ring[..., 1]
