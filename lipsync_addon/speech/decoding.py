"""Each frame's phone probabilities to a sequence of timed phones."""

from __future__ import annotations

import math
from collections.abc import Generator
from functools import cache

import numpy as np

from ..steps import finish
from ..track import RATE, Phone
from .kernels import product
from .phones import INDEX, PHONES, SILENCE, VOWEL_PHONES
from .quality import BEST, FAST

# Phones that look alike on the lips. Each is credited with SHARED times the probability of the others in its
# group, so that doubt between p and b, say, still closes the lips.
ALIKE = (
    "p b m",
    "f v",
    "t d n dx l k g ng th dh",
    "s z ts",
    "sh zh ch jh",
    "aa ae ah a ay aw",
    "eh ey e",
    "iy ih i y",
    "ao ow oy o",
    "uw uh u ue w",
    "r er",
)
SHARED = 0.4
PRIOR_POWER = 0.25  # how far rare phones are favoured
# Added to their log scores. Short pure vowels get lost; `fast` misses closures, and `best` pauses.
PURE_VOWELS = {"a i e o": 1.5, "u": 2.0}
FAVOUR = {FAST: PURE_VOWELS | {"p b m f v": 0.2}, BEST: PURE_VOWELS | {SILENCE: 0.3}}
CHANGE_COST = 1.2
HELD_S = 0.7  # a vowel this long is being held
CLEAR_LEAD = 1.0  # the mean lead in log scores that another vowel needs to end it
WORST = -9.0  # no frame alone can rule a phone out
SLICE_STEPS = 5000


@cache
def _sharing() -> np.ndarray:
    matrix = np.zeros((len(PHONES), len(PHONES)), np.float32)
    for group in ALIKE:
        members = [INDEX[phone] for phone in group.split()]
        matrix[np.ix_(members, members)] = SHARED
    np.fill_diagonal(matrix, 1)
    return matrix


def scores_of(probabilities: np.ndarray, prior: np.ndarray, quality: str = FAST) -> np.ndarray:
    """Frames x phones: how well each phone would show each frame, from 0 for the best down to WORST."""
    weights = prior**-PRIOR_POWER
    for group, favour in FAVOUR[quality].items():
        weights[[INDEX[phone] for phone in group.split()]] *= np.exp(favour)
    odds = product(probabilities, weights[:, None] * _sharing())
    odds /= odds.max(axis=1, keepdims=True)
    return np.log(np.maximum(odds, np.float32(np.exp(WORST)), out=odds), out=odds)


def decode(scores: np.ndarray, duration: float) -> tuple[Phone, ...]:
    """The best path when each change of phone has a cost."""
    return finish(decoded(scores, duration))


def decoded(scores: np.ndarray, duration: float) -> Generator[float, None, tuple[Phone, ...]]:
    """`decode` in slices.

    The path may change only where the best phone of a frame does, which leaves a fifth of the steps.
    """
    if not len(scores):
        return ()
    starts = np.flatnonzero(np.diff(scores.argmax(axis=1), prepend=-1))
    edges, totals = np.append(starts, len(scores)), np.empty((len(starts), len(PHONES)), np.float32)
    leaders, behind = [], np.zeros(len(PHONES), np.float32)
    for first in range(0, len(starts), SLICE_STEPS):
        last = min(first + SLICE_STEPS, len(starts))
        totals[first:last] = np.add.reduceat(scores[: edges[last]], starts[first:last])
        for frame in totals[first:last]:  # each becomes the best path's score up to there, less the leader's
            frame += behind
            leaders.append(leader := frame.argmax())
            frame -= frame[leader]
            np.maximum(frame, -CHANGE_COST, out=behind)
        yield last / len(starts)

    phones, current, end = [], leaders[-1], duration
    for step in range(len(starts) - 1, -1, -1):
        if step == 0 or totals[step - 1, current] < -CHANGE_COST:
            phones.append(Phone(start := int(starts[step]) / RATE, end, PHONES[current]))
            current, end = leaders[step - 1], start
        if step % SLICE_STEPS == 0:
            yield 1
    return _held_steady(phones[::-1], scores)


def _held_steady(phones: list[Phone], scores: np.ndarray) -> tuple[Phone, ...]:
    """Over seconds any doubt outweighs the cost of a change, so a held vowel yields only to a clear one."""
    steady = phones[:1]
    for phone in phones[1:]:
        held = steady[-1]
        if held.end - held.start >= HELD_S and held.name in VOWEL_PHONES and phone.name in VOWEL_PHONES:
            frames = scores[round(phone.start * RATE) : math.ceil(phone.end * RATE)]
            if (frames[:, INDEX[phone.name]] - frames[:, INDEX[held.name]]).mean() < CLEAR_LEAD:
                steady[-1] = held._replace(end=phone.end)
                continue
        steady.append(phone)
    return tuple(steady)
