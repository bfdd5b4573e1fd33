"""The kinds of beat: what each one moves, and how. The sizes were set by eye, on rendered scenes.

The channels are `up`, `left` and `tilt` of the head, `agree`, a listener's nod that a mood may damp, and
`lean` and `breath` of the chest, in degrees. These go from 0 to 1: `lids`, `wink`, `raised` and `knit` brows,
`wide` eyes, `smile`, `frown`, `laughter`, `parted` and `pressed` lips, `still`, which calms the head's drift,
and `own`, for the character's own shapes.
"""

from __future__ import annotations

from typing import NamedTuple

from ...directions import GESTURES, MOODS, MOUTH_SIZES
from ..performance import Layer

Envelope = tuple[tuple[float, float], ...]  # (seconds after the beat's start, value), from 0 and back to it


class Kind(NamedTuple):
    layer: Layer
    length: float  # seconds. If the beat is held, the keys from here on wait until it ends
    moves: dict[str, tuple[float, Envelope]] = {}  # noqa: RUF012 (a row is never changed)
    repeats: bool = False  # when it is held
    stops: tuple[str, ...] = ()  # the kinds that are not proposed while it goes on
    lasts: bool = False  # a state, which goes on to the next of its sort unless it is given an end
    paced: bool = False  # whether the mood makes it quicker or slower


def _held(rise: float, length: float, fall: float, early: float = 0.1) -> Envelope:
    """It overshoots and then settles, since a pose that is held exactly looks dead."""
    return (-early, 0), (rise - early, 1), (length, 0.85), (length + fall, 0)


# Filmed lids take 100 ms to shut and 170 ms to open, and are slow over the last part.
_BLINK = ((-0.11, 0), (-0.015, 1), (0.03, 1), (0.115, 0.3), (0.27, 0))
_NOD = ((-0.22, 0), (-0.03, 0.22), (0.19, -1), (0.47, 0.04), (0.7, 0))  # a lift leads into it
_SHAKE = ((-0.14, 0), (0.05, 0.7), (0.24, -1), (0.43, 0.8), (0.62, -0.4), (0.88, 0))
_CHUCKLE = ((-0.04, 0), (0.06, 1), (0.18, 0))
_STRIKE = _held(0.2, 0.32, 0.35, early=0.16)
_STEADY = ((-0.3, 0), (0.1, 1), (0.5, 1), (1.0, 0))
_SIGH_IN = ((-0.45, 0), (0.15, 1), (0.3, 0.95), (1.1, -0.6), (2.0, 0))
_SIGH_OUT = ((0.15, 0), (0.6, 1), (1.1, 0.9), (1.7, 0))
_START = ((0, 0), (0.14, 1), (0.5, 0.7), (1.7, 0))

HEAD_GESTURES = ("nod", "shake", "tilt", "agree")

KINDS = {
    "nod": Kind(
        Layer.HEAD,
        0.45,
        {"up": (8, _NOD), "left": (-1.3, _NOD), "tilt": (1.2, _NOD)},
        repeats=True,
        paced=True,
    ),
    "shake": Kind(Layer.HEAD, 0.74, {"left": (7, _SHAKE), "tilt": (0.8, _SHAKE)}, repeats=True, paced=True),
    "tilt": Kind(
        Layer.HEAD, 0.9, {"tilt": (8, _held(0.45, 0.9, 0.7)), "up": (1.5, _held(0.5, 0.9, 0.6))}, paced=True
    ),
    "stress": Kind(
        Layer.HEAD,
        0.45,
        {"up": (6, _NOD), "raised": (0.75, _STRIKE), "wide": (0.45, _STRIKE), "lean": (1.2, _STRIKE)},
        stops=("blink", "look"),
    ),
    "still": Kind(Layer.HEAD, 0.5, {"still": (1, _STEADY)}, stops=(*HEAD_GESTURES, "recoil"), lasts=True),
    "blink": Kind(Layer.BLINKS, 0.03, {"lids": (1, _BLINK)}, paced=True),
    "no blink": Kind(Layer.BLINKS, 0.5, stops=("blink",), lasts=True),
    "wink": Kind(
        Layer.BLINKS,
        0.28,
        {
            "wink": (1, ((-0.1, 0), (0.03, 1), (0.28, 1), (0.5, 0))),
            "smile": (0.45, _held(0.3, 0.7, 0.9)),
            "tilt": (3, _held(0.3, 0.4, 0.5)),
        },
        stops=("blink", "look"),
    ),
    "brows": Kind(Layer.BROWS, 0.45, {"raised": (1, _held(0.18, 0.45, 0.32, early=0.12))}, paced=True),
    "smile": Kind(Layer.MOOD, 1.0, {"smile": (1, _held(0.35, 1.0, 0.9))}),
    "frown": Kind(
        Layer.MOOD,
        1.0,
        {"frown": (1, _held(0.35, 1.0, 0.8)), "knit": (1, _held(0.3, 1.0, 0.8, early=0.2))},
        stops=("brows",),
    ),
    "laugh": Kind(
        Layer.MOOD,
        1.0,
        {
            "laughter": (1, _held(0.3, 1.0, 1.2)),
            "parted": (0.9, _held(0.25, 1.0, 0.5)),
            "up": (4, _held(0.35, 1.0, 0.7)),
            "lean": (-1.5, _held(0.4, 1.0, 0.8)),
        },
        stops=HEAD_GESTURES,
    ),
    "sigh": Kind(
        Layer.MOOD,
        1.1,
        {
            "breath": (2.4, _SIGH_IN),
            "up": (4, _SIGH_IN),
            "raised": (0.4, _held(0.5, 0.5, 0.6, early=0.4)),
            "lids": (0.28, _SIGH_OUT),
            "parted": (0.7, _SIGH_OUT),
        },
        stops=(*HEAD_GESTURES, "inhale"),
    ),
    "own": Kind(Layer.MOOD, 1.0, {"own": (1, ((-0.1, 0), (0.15, 1), (1.0, 1), (1.4, 0)))}),
    "shout": Kind(
        Layer.BODY,
        0.5,
        {"lean": (3, _STEADY), "wide": (0.35, _STEADY), "up": (1.5, _STEADY)},
        stops=("look",),
        lasts=True,
    ),
    "whisper": Kind(
        Layer.BODY,
        0.5,
        {"lean": (3.5, _STEADY), "still": (0.5, _STEADY), "raised": (0.25, _STEADY), "up": (-2, _STEADY)},
        lasts=True,
    ),
    "mumble": Kind(Layer.BODY, 0.5, {"up": (-4, _STEADY), "still": (0.5, _STEADY)}, lasts=True),
    "look": Kind(Layer.GAZE, 1.0, lasts=True),  # toward one of LOOKS_AWAY, or else at someone
    **{mood: Kind(Layer.MOOD, 1.0, lasts=True) for mood in MOODS},  # moods.py has their rows
    # The rest have no tag.
    "eye contact": Kind(Layer.GAZE, 1.0, stops=("look",)),
    "agree": Kind(Layer.HEAD, 0.45, {"agree": (8, _NOD)}, repeats=True, paced=True),
    "recoil": Kind(
        Layer.HEAD,
        0.9,
        {
            "lean": (-4.5, _START),
            "up": (-2, _START),
            "left": (3, _START),
            "wide": (0.8, _START),
            "raised": (0.5, _START),
            "parted": (0.6, _held(0.3, 1.2, 0.6, early=0)),
        },
        stops=(*HEAD_GESTURES, "look", "press lips"),
    ),
    "inhale": Kind(Layer.BODY, 0.5, {"breath": (0.9, ((0, 0), (0.42, 1), (0.5, 1), (2.6, 0)))}),
    "part lips": Kind(Layer.MOOD, 0.6, {"parted": (0.5, _held(0.3, 0.6, 0.4, early=0))}),
    "press lips": Kind(Layer.MOOD, 0.6, {"pressed": (0.7, _held(0.3, 0.6, 0.5, early=0))}),
    "chuckle": Kind(Layer.BODY, 0.22, {"breath": (0.6, _CHUCKLE), "up": (0.9, _CHUCKLE)}, repeats=True),
}

TAGGED = frozenset({*GESTURES, *MOODS, *MOUTH_SIZES, "look"})  # what a direction can ask for, once proposed
SIDED = ("left", "tilt")  # the channels that a beat's side mirrors
LOOKS_AWAY = {"away": (-3.0, 18.0), "down": (-17.0, 5.0), "up": (13.0, 8.0)}  # degrees up, and to one side
