"""One whole number whose drivers show one drawing of several.

With keyframes on each drawing's visibility, moving one of them would show two drawings, or none. With one
number, every value shows exactly one. The drivers are simple expressions, which play without the add-on and
without running scripts.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any, NamedTuple

from bpy.types import Object

from ...animation.actions import Owner
from ...drawn import PENCIL_TYPES
from ...transaction import assign
from ..target import Target

Piece = Any  # an object, or a Grease Pencil layer or group
Drawing = list[Piece]  # those that show together, such as a mouth and its teeth

MOUTH, EYES = "shown_drawing", "shown_eyes"  # the names of the custom properties

_MODIFIER = "Lip Sync Hide"
_LAST_FRAME = 1_048_574  # that Blender has
_FIRST_NUMBER = re.compile(r"(\d+) <= clamp\(shown")


def hiding(piece: Piece) -> list[Target]:
    """The ticks that hide it. The first is the one that counts in renders."""
    if isinstance(piece, Object):
        return [Target(piece, "hide_render"), Target(piece, "hide_viewport")]
    return [Target(piece.id_data, piece.path_from_id("hide"))]


def ticks(drawings: Iterable[Drawing]) -> list[Target]:
    return [target for drawing in drawings for piece in drawing for target in hiding(piece)]


class Selector(NamedTuple):
    holder: Owner
    name: str

    @property
    def target(self) -> Target:
        return Target(self.holder, f'["{self.name}"]')

    @property
    def exists(self) -> bool:
        return self.name in self.holder

    @property
    def is_temporary(self) -> bool:
        """Whether a bake added it to the animator's own drawings, so that it goes with its keyframes."""
        return self._record in self.holder

    def number_of(self, piece: Piece) -> int | None:
        """The value that shows a piece, if it is connected."""
        fcurve = _driver_of(hiding(piece)[0])
        match = fcurve and self._is_read_by(fcurve) and _FIRST_NUMBER.search(fcurve.driver.expression)
        return int(match[1]) if match else None

    def can_connect(self, drawings: Iterable[Drawing]) -> bool:
        """Not over visibility that the animator has keyed or driven."""
        free = ticks([piece for piece in each if self.number_of(piece) is None] for each in drawings)
        return self.can_edit(free) and not any(target.fcurve() for target in free)

    def can_edit(self, targets: list[Target]) -> bool:
        """A library override cannot save new drivers."""
        owners = (self.holder, *(target.owner for target in targets))
        is_linked = any(owner.library or owner.override_library for owner in owners)
        return not is_linked and not any(_driver_of(target) or target.nla_fcurves() for target in targets)

    def connect(
        self, drawings: dict[int, Drawing], labels: dict[int, str], shown: int, undo: ExitStack
    ) -> None:
        """Let the property show each drawing by its number. A new one starts with the value `shown`."""
        if not self.exists:
            self.holder[self.name] = shown
            undo.callback(self.holder.pop, self.name)
            self.holder.property_overridable_library_set(self.target.data_path, True)
        numbers = sorted(drawings)
        first, last = numbers[0], numbers[-1]
        legend = ", ".join(f"{number}: {labels[number]}" for number in numbers)
        self.holder.id_properties_ui(self.name).update(min=first, max=last, description=legend)
        # A drawing also takes the numbers up to the next one's, which a deleted drawing may have left.
        for number, following in zip(numbers, [*numbers[1:], last + 1], strict=True):
            shows = f"{number} <= clamp(shown, {first}, {last}) < {following}"
            for piece in drawings[number]:
                self._drive(hiding(piece)[0], f"not {shows}", undo)
                if isinstance(piece, Object):
                    self._drive_the_viewport(piece, shows, undo)
        self.holder.update_tag()

    def connect_temporarily(
        self, drawings: dict[int, Drawing], labels: dict[int, str], shown: int, undo: ExitStack
    ) -> None:
        """As `connect`, but a new selector notes what was hidden, for `disconnect`."""
        if not self.exists:
            self.holder[self._record] = {
                str(number): [int(target.value()) for target in ticks([_in_order(drawing)])]
                for number, drawing in drawings.items()
                if drawing
            }
            undo.callback(self.holder.pop, self._record)
        self.connect(drawings, labels, shown, undo)

    def disconnect(self, pieces: Iterable[Piece]) -> None:
        """Take away a temporary selector and its drivers, and hide what was hidden before it came."""
        were_hidden = {int(number): iter(list(each)) for number, each in self.holder[self._record].items()}
        for piece in _in_order(pieces):
            if (number := self.number_of(piece)) is None:
                continue
            self._remove_drivers(piece)
            for target in hiding(piece):
                target.set_value(next(were_hidden.get(number, iter(())), 0))
        del self.holder[self._record]
        self.holder.pop(self.name, None)

    @property
    def _record(self) -> str:
        return f"{self.name}_hidden_before"

    def _is_read_by(self, fcurve: Any) -> bool:
        sources = (variable.targets[0] for variable in fcurve.driver.variables)
        return any((source.id, source.data_path) == self.target[:2] for source in sources)

    def _drive(self, target: Target, expression: str, undo: ExitStack) -> None:
        if not (fcurve := _driver_of(target)):
            undo.callback(target.set_value, target.value())
            fcurve = target.owner.driver_add(target.data_path)
            undo.callback(_remove_driver, target)
            variable = fcurve.driver.variables.new()
            variable.name, source = "shown", variable.targets[0]
            source.id_type, source.id, source.data_path = self.holder.id_type, *self.target[:2]
        if fcurve.driver.expression != expression:
            assign(fcurve.driver, "expression", expression, undo)

    def _drive_the_viewport(self, part: Any, shows: str, undo: ExitStack) -> None:
        """Blender does not select or duplicate a hidden object, so where possible it is only made blank."""
        if part.type in ("MESH", "CURVE", "SURFACE", "FONT", *PENCIL_TYPES):
            blank = _modifiers(part).get(_MODIFIER) or _add_blanking_modifier(part, undo)
            self._drive(Target(part, blank.path_from_id("show_viewport")), f"not {shows}", undo)
        elif part.type == "EMPTY" and not part.instance_collection:
            for view in ("orthographic", "perspective") if part.empty_display_type == "IMAGE" else ():
                self._drive(Target(part, f"show_empty_image_{view}"), shows, undo)
        else:
            self._drive(Target(part, "hide_viewport"), f"not {shows}", undo)
            return
        assign(part, "hide_viewport", False, undo)

    def _remove_drivers(self, piece: Piece) -> None:
        if not isinstance(piece, Object):
            _remove_driver(hiding(piece)[0])
            return
        drivers = piece.animation_data.drivers  # type: ignore[union-attr]
        for path in [each.data_path for each in drivers if self._is_read_by(each)]:
            _remove_driver(Target(piece, path))
            if path.startswith("show_empty_image"):
                setattr(piece, path, True)
        if blank := _modifiers(piece).get(_MODIFIER):
            _modifiers(piece).remove(blank)


def _in_order(pieces: Iterable[Piece]) -> list[Piece]:
    return sorted(pieces, key=lambda piece: (piece.id_data.name, hiding(piece)[0].data_path))


def _driver_of(target: Target) -> Any:
    animation = target.owner.animation_data
    return animation.drivers.find(target.data_path) if animation else None


def _remove_driver(target: Target) -> None:
    target.owner.driver_remove(target.data_path)
    animation = target.owner.animation_data
    if not (animation.action or animation.drivers or animation.nla_tracks):
        target.owner.animation_data_clear()


def _modifiers(part: Any) -> Any:
    return part.grease_pencil_modifiers if part.type == "GPENCIL" else part.modifiers


def _add_blanking_modifier(part: Any, undo: ExitStack) -> Any:
    """A Build modifier that never starts to build."""
    kind = {"GPENCIL": "GP_BUILD", "GREASEPENCIL": "GREASE_PENCIL_BUILD"}.get(part.type, "BUILD")
    modifier = _modifiers(part).new(_MODIFIER, kind)
    undo.callback(_modifiers(part).remove, modifier)
    if kind == "BUILD":
        modifier.frame_start = _LAST_FRAME
    else:
        modifier.use_percentage, modifier.percentage_factor = True, 0
    modifier.show_render = modifier.show_expanded = False
    return modifier
