"""What all mouths have in common that show exactly one drawing."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection
from contextlib import ExitStack
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from bpy.types import Scene

from .... import rigs
from ....rigs import Mapping, Weights, numbered
from ....rigs.mapping import Mix
from ....rigs.switching import DrawingSet
from ...animation.actions import Owner
from ..driven import drivers
from ..sampling import sample
from ..target import Curve, Part, Target
from .selector import Drawing, Selector, ticks

State = dict[Target, float]

PRECISION = 1000.0  # every change is another drawing, so thinning may drop none


class Switch(Part):
    switched = True

    @abstractmethod
    def state(self, control: str) -> State:
        """The values that show one drawing. Every state has the same targets."""

    @abstractmethod
    def animated(self) -> list[Owner]:
        """The data-blocks of those targets."""

    @property
    def owners(self) -> list[Owner]:
        own = self.animated()
        return [*own, *(behind for owner in own for behind in drivers.owners_behind(owner))]

    @cached_property
    def members(self) -> list[str]:
        """The drawings of the mouth, of which all but one are to be hidden."""
        controls, mapped = self.controls(), set(self.mapping.matched)
        return [name for name in controls if name in mapped] + rigs.unused(
            self.mapping, controls, surely=True
        )

    def targets(self, controls: Collection[str]) -> list[Target]:
        shown = self.state(next(iter(controls))) if controls else {}
        return list(dict.fromkeys(each for target in shown for each in drivers.controls_behind(target)))

    def curves(self, weights: Weights) -> dict[Target, Curve]:
        states = self._keyed_states(list(weights))
        shown = np.argmax(list(weights.values()), axis=0)
        values = {target: np.array([each[target] for each in states])[shown] for target in states[0]}
        return {target: Curve(each, float(each[0]), PRECISION, held=True) for target, each in values.items()}

    def played(self, scene: Scene, controls: Collection[str], frames: np.ndarray) -> Weights:
        states = [self.state(control) for control in controls]
        values = np.transpose(sample(scene, list(states[0]), np.floor(frames)))
        distances = [np.abs(values - list(state.values())).sum(axis=1) for state in states]
        nearest = np.argmin(distances, axis=0)
        return {control: (nearest == index).astype(np.float32) for index, control in enumerate(controls)}

    def present(self) -> Mix:
        def distance(control: str) -> float:
            return sum(abs(target.value() - value) for target, value in self.state(control).items())

        return tuple((control, 1.0) for control in sorted(self.controls(), key=distance)[:1])

    @cached_property
    def _responses(self) -> list[drivers.Response]:
        return drivers.responses(self.state(self.members[0]))

    def _keyed_states(self, controls: list[str]) -> list[State]:
        """Where drivers pick the drawing, their control is keyed."""
        states = [self.state(control) for control in controls]
        for response in self._responses:
            if not response.results.keys() <= states[0].keys():
                continue  # another control has seen to them
            settings = [_setting_for(response, state) for state in states]
            if None not in settings:
                states = [
                    {target: value for target, value in state.items() if target not in response.results}
                    | {response.control: setting or 0.0}
                    for state, setting in zip(states, settings, strict=True)
                ]
        return states


class OneVisible(Switch):
    """Objects or layers, of which a selector shows one. Where none can be connected, each is keyed itself."""

    @property
    @abstractmethod
    def selector(self) -> Selector: ...

    @abstractmethod
    def drawing(self, control: str) -> Drawing: ...

    def state(self, control: str) -> State:
        if self._is_connected():
            return {self.selector.target: self.numbers.get(control, 0)}
        return {tick: float(name != control) for name in self.members for tick in ticks([self.drawing(name)])}

    def prepare(self, undo: ExitStack) -> None:
        if self.selector.can_connect(self.numbered_drawings().values()):
            self.selector.connect_temporarily(self.numbered_drawings(), self.labels(), self.resting(), undo)

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The selector's value for each drawing. One that is connected keeps its value, which is keyed."""
        taken: dict[int, str] = {}
        for name in self.controls():
            if (number := self.selector.number_of(self.drawing(name)[0])) is not None:
                taken.setdefault(number, name)
        numbers = {name: number for number, name in taken.items()}
        new = sorted(name for name in self.members if name not in numbers)
        return numbers | dict(zip(new, count(max(taken, default=-1) + 1)))

    def numbered_drawings(self) -> dict[int, Drawing]:
        return {number: self.drawing(name) for name, number in self.numbers.items()}

    def labels(self) -> dict[int, str]:
        return {number: name for name, number in self.numbers.items()}

    def resting(self) -> int:
        """The number of the drawing of a mouth at rest."""
        drawings = DrawingSet(self.mapping, self.members, exclusive=True)
        return self.numbers[drawings.of_shape("X")[0][0]] if drawings.own else 0

    def _is_connected(self) -> bool:
        firsts = (self.drawing(name)[0] for name in self.members)
        return self.selector.exists and any(self.selector.number_of(each) is not None for each in firsts)


class Numbered(Switch):
    """Drawings that have numbers in place of names."""

    is_named = False
    kind: str  # as a bake reports it

    @abstractmethod
    def numbers(self) -> list[int]: ...

    @abstractmethod
    def state_of(self, number: int) -> State: ...

    @abstractmethod
    def is_meant(self) -> bool:
        """Whether it can be taken for the mouth without being told."""

    def controls(self) -> list[str]:
        return list(map(self.control, sorted({*self.numbers(), *self.stored_numbers().values()})))

    def control(self, number: int) -> str:
        return f"{self.label} {number}"

    def state(self, control: str) -> State:
        return self.state_of(int(control.rpartition(" ")[2]))

    def stored_numbers(self) -> dict[str, int]:
        """Those that a Rhubarb add-on was given for its shapes."""
        stored: Any = self.holder.get("rhubarb")
        numbers = {s: stored.get(f"mouth_{s.lower()}") for s in "ABCDEFGHX"} if hasattr(stored, "get") else {}
        numbers = {shape: number for shape, number in numbers.items() if isinstance(number, int)}
        return numbers if len(set(numbers.values())) > 1 else {}

    def suggestion(self) -> Mapping | None:
        if numbers := self.stored_numbers():
            return numbered.of_shapes(self.kind, {shape: self.control(n) for shape, n in numbers.items()})
        return numbered.in_order(self.kind, self.controls()) if self.is_meant() else None


def _setting_for(response: drivers.Response, state: State) -> float | None:
    """The middle of the settings that give a state, if any does."""
    fits = np.all([np.abs(results - state[t]) < 1e-3 for t, results in response.results.items()], axis=0)
    settings = response.settings[fits]
    return float(settings[len(settings) // 2]) if len(settings) else None
