"""What goes on between the beats: the head's drift and poses, the eyes' darts, and breathing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...track import RATE
from ..signals import ease, eased
from .acting import Acting
from .clocks import Stretch
from .drawing import JUMP_S
from .lines import Line
from .spans import Spans

# Degrees up, left and tilted. With the beats they add up to what filmed talks show: standard deviations of
# about 2, 3 and 3 degrees, 10 degrees a second, and nine tenths of the power under 1 Hz.
DRIFT_S, DRIFT_DEGREES = 3.7, (1.4, 2.3, 1.9)
SWAY_S, SWAY_DEGREES = 1.5, (0.6, 0.9, 0.6)
STIR_S, STIR_DEGREES = 0.55, (0.7, 1.1, 0.7)  # the quicker motion of a speaker
POSE_DEGREES, POSE_CHANGE_S, POSE_FADE_S = (2.0, 3.8, 3.2), 0.55, 1.3
LISTENING_POSE, LISTENING_LAG_S = 0.6, 0.4  # a listener settles into a smaller pose, a moment later
MELODY_DEGREES = 3.0
FIRST_SOUND_S = 0.12  # lips that have parted for a breath stay so into the first sound, or they would flap
DARTS_APART_S, DART_DEGREES = 0.95, (1.2, 2.0)  # as from one of a partner's eyes to the other
NERVOUS_DARTS_APART_S = 0.36
BREATH_S = 3.9  # about 15 a minute
HAND_OVER_S = 1.0  # from one clock to the next


class Sway(NamedTuple):
    drift: np.ndarray  # frames x 3, degrees
    stir: np.ndarray
    darts: np.ndarray  # frames x 2, degrees
    nervous_darts: np.ndarray  # frames x 2, from -1 to 1
    breath: np.ndarray  # -1 to 1, as are the next two
    brows: np.ndarray
    mood: np.ndarray


class Voice(NamedTuple):
    """The character's own speech on each frame, and the poses that it takes to speak and to listen."""

    speaking: np.ndarray  # 0 to 1
    mouthing: np.ndarray  # the same, but it rises only once the lips speak
    poses: np.ndarray  # frames x 3, degrees
    melody: np.ndarray
    corners: np.ndarray
    closing: np.ndarray  # true around each p, b and m


def sway(stretches: Sequence[Stretch], acting: Acting, seconds: np.ndarray) -> Sway:
    smooth, jumpy = np.zeros((len(seconds), 9)), np.zeros((len(seconds), 4))
    for start, end, line in stretches:
        near = slice(*np.searchsorted(seconds, [start - HAND_OVER_S / 2, end + HAND_OVER_S / 2]))
        if near.start == near.stop:
            continue
        now, clock, noise = seconds[near], line.in_line(seconds[near]), line.noise(acting)
        slow, medium = noise.wander("drift", clock, DRIFT_S, 4), noise.wander("sway", clock, SWAY_S, 5)
        drift = slow[:, :3] * DRIFT_DEGREES + medium[:, :3] * SWAY_DEGREES
        stir = noise.wander("stir", clock, STIR_S, 3) * STIR_DEGREES
        breath = np.sin(2 * np.pi * (clock / BREATH_S + noise.dice("breath", 0).random()) + 0.7 * slow[:, 3])
        darts = noise.jumps("dart", clock, DARTS_APART_S, JUMP_S / 2) * DART_DEGREES
        nervous = noise.jumps("nervous dart", clock, NERVOUS_DARTS_APART_S, JUMP_S / 2)
        smooth[near] += np.column_stack([drift, stir, breath, medium[:, 3:]]) * _share(
            now, start, end, HAND_OVER_S
        )
        jumpy[near] += np.column_stack([darts, nervous]) * _share(now, start, end, JUMP_S)
    return Sway(smooth[:, :3], smooth[:, 3:6], jumpy[:, :2], jumpy[:, 2:], *smooth[:, 6:].T)


def voice_of(lines: Sequence[Line], acting: Acting, seconds: np.ndarray, closing_s: float) -> Voice:
    count = len(seconds)
    speaking, mouthing, melody, corners = np.zeros((4, count))
    poses, closing = np.zeros((count, 3)), np.zeros(count, bool)
    for line in lines:
        near = slice(*np.searchsorted(seconds, [line.start - POSE_CHANGE_S, line.end + POSE_FADE_S + 1]))
        if near.start == near.stop or not len(line.phrases):
            continue
        delivery, clock = line.delivery, line.in_line(seconds[near])
        if not line.is_own:
            poses[near] += LISTENING_POSE * _poses(line, delivery.poses[::2], acting, clock - LISTENING_LAG_S)
            continue
        own = _speaking(line.phrases, clock)
        speaking[near] = np.maximum(speaking[near], own)
        mouthing[near] = np.maximum(mouthing[near], _speaking(line.phrases + (FIRST_SOUND_S, 0), clock))
        melody[near] += own * np.interp(clock * RATE, np.arange(len(delivery.melody)), delivery.melody)
        corners[near] += own * np.interp(clock * RATE, np.arange(len(delivery.corners)), delivery.corners)
        poses[near] += _poses(line, delivery.poses, acting, clock)
        is_heard = (delivery.closures[:, 1] >= line.first) & (delivery.closures[:, 0] <= line.last)
        closures = line.in_scene(delivery.closures[is_heard]) + (-closing_s, closing_s)
        closing[near] |= Spans(closures.tolist()).covers(seconds[near])
    return Voice(speaking, mouthing, poses, melody, corners, closing)


def _share(seconds: np.ndarray, start: float, end: float, fade: float) -> np.ndarray:
    """The shares of stretches that follow each other add up to 1."""
    return (ease((seconds - start) / fade + 0.5) - ease((seconds - end) / fade + 0.5))[:, None]


def _speaking(phrases: np.ndarray, clock: np.ndarray) -> np.ndarray:
    begun = np.searchsorted(phrases[:, 0], clock)
    since, until = (
        clock - np.append(-np.inf, phrases[:, 1])[begun],
        np.append(phrases[:, 0], np.inf)[begun] - clock,
    )
    return np.maximum(ease(1 - since / 0.4), ease(1 - until / 0.25))


def _poses(line: Line, moments: np.ndarray, acting: Acting, clock: np.ndarray) -> np.ndarray:
    """The head moves to a pose and holds it, as an animator would have it, and lets go when the turn ends."""
    poses = np.zeros((len(clock), 3))
    for start, end in line.turns[
        (line.turns[:, 1] + POSE_FADE_S + 0.5 > clock[0]) & (line.turns[:, 0] - 1 < clock[-1])
    ]:
        own = np.append(start, moments[(moments > start + POSE_CHANGE_S) & (moments < end)])
        own = own[np.diff(own, prepend=-np.inf) > POSE_CHANGE_S]
        taken = (2 * line.noise(acting).uniform("pose", np.floor(own * 4 + 0.01), 3) - 1) * POSE_DEGREES
        leaves = np.append(own - POSE_CHANGE_S / 2, max(end, own[-1] + POSE_CHANGE_S / 2) + 0.2)
        times = np.append(
            np.column_stack([leaves[:-1], own + POSE_CHANGE_S / 2]), [leaves[-1], leaves[-1] + POSE_FADE_S]
        )
        values = np.repeat(np.pad(taken, ((1, 1), (0, 0))), 2, axis=0)[1:-1]
        near = slice(*np.searchsorted(clock, times[[0, -1]]))
        poses[near] += np.column_stack([eased(clock[near], times, axis) for axis in values.T])
    return poses
