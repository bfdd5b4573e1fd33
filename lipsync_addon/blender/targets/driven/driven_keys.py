"""Giving driven shape keys their weights, by keying the controls that drive them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ..target import Curve, Target
from . import drivers
from .drivers import Response

_SEEN = 0.05  # a control that moves a key less is not its control
_FAINTEST_PICKED = 0.15  # of the keys that a whole number picks from


class Lever(NamedTuple):
    """How to move one control to raise one key."""

    control: Target
    rest: float
    values: np.ndarray  # of the key, rising
    offsets: np.ndarray  # of the control from its rest, that give them


def levers(keys: Collection[Target]) -> dict[Target, Lever]:
    """A lever for each driven key that a control moves: the one that moves it most, and others least."""
    found = [(key, lever) for each in drivers.responses(keys, most=1) for key, lever in _levers(each).items()]
    sharing = Counter(lever.control for _, lever in found)
    found.sort(key=lambda pair: (round(pair[1].values[-1], 1), -sharing[pair[1].control], -_travel(pair[1])))
    return dict(found)


def curves(found: dict[Target, Lever], wanted: dict[Target, np.ndarray]) -> dict[Target, Curve]:
    """The controls' curves that give keys these values."""
    by_control: dict[Target, list[tuple[Lever, np.ndarray]]] = {}
    for key, values in wanted.items():
        by_control.setdefault(found[key].control, []).append((found[key], values))
    return {
        control: _picked(pulls) if control.is_discrete() else _pulled(pulls)
        for control, pulls in by_control.items()
    }


def _levers(response: Response) -> dict[Target, Lever]:
    settings, total = response.settings, np.sum(list(response.results.values()), axis=0)
    calm = np.flatnonzero(total <= total.min() + 1e-5)
    rest = calm[np.abs(settings[calm] - response.neutral).argmin()]
    # Short of the range in which it works, a control does what it does at the end of that range.
    is_idle_when_neutral = np.interp(response.neutral, settings, total) <= total.min() + 1e-5
    rest_value = (
        np.clip(response.neutral, *response.control.limits()) if is_idle_when_neutral else settings[rest]
    )
    found = {}
    for key, results in response.results.items():
        peaks = np.flatnonzero(results >= results.max() - 1e-5)
        peak = peaks[np.abs(peaks - rest).argmin()]
        way = np.arange(rest, peak + 1) if peak > rest else np.arange(rest, peak - 1, -1)
        if results[peak] - results[rest] >= _SEEN:
            way = way[np.flatnonzero(results[way] <= results[rest] + 1e-5)[-1] :]  # past any dead zone
            values = np.maximum.accumulate(results[way])
            found[key] = Lever(response.control, float(rest_value), values, settings[way] - rest_value)
    return found


def _travel(lever: Lever) -> float:
    return float(abs(lever.offsets[-1]))


def _pulled(pulls: list[tuple[Lever, np.ndarray]]) -> Curve:
    """A control may raise one key one way and another the other. Each way, the strongest key has it."""
    rest, offset = pulls[0][0].rest, np.zeros(len(pulls[0][1]))
    for way in (-1, 1):
        if own := [(lever, values) for lever, values in pulls if np.sign(lever.offsets[-1]) == way]:
            offsets = np.array(
                [np.where(v > 0, np.interp(v, each.values, each.offsets), 0) for each, v in own]
            )
            strongest = np.argmax([values for _, values in own], axis=0)
            offset += offsets[strongest, np.arange(len(offset))]
    steepest = max(np.ptp(lever.values) / np.ptp(lever.offsets) for lever, _ in pulls)
    return Curve(rest + offset, rest, float(steepest))


def _picked(pulls: list[tuple[Lever, np.ndarray]]) -> Curve:
    """A whole number has no values in between, so it shows the strongest key."""
    rest = pulls[0][0].rest
    if len(pulls) == 1 and len(pulls[0][0].values) > 2:  # a slider from 0 to 100, say
        return Curve(np.round(_pulled(pulls).values), rest, held=True)
    values = np.array([values for _, values in pulls])
    settings = np.array([rest + lever.offsets[-1] for lever, _ in pulls])
    shown = np.where(values.max(axis=0) < _FAINTEST_PICKED, rest, settings[values.argmax(axis=0)])
    return Curve(shown, rest, held=True)
