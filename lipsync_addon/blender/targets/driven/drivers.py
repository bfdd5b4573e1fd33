"""Finding the control behind a driver, and learning by trial what it does.

Trying values works for every kind of driver, curve and constraint, which reading them would not.
"""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...animation import keyframes
from ...animation.actions import Owner
from ...transaction import assign
from ..bones.channels import channels, rotation_path
from ..target import Target

_STEPS = 2.0 ** np.arange(-9, 9)  # a control may travel millimetres or hundreds
_FINE_STEPS = 33
_LAST_STEP = re.compile(r'(?:(.*)\.)??(\w+)|(.*?)(\["(?:[^"\\]|\\.)*"\])')
_INDEX = re.compile(r"\[(\d+)\]$|(?<=location|on_euler|...scale)\.([xyz])$")


class Response(NamedTuple):
    """What one control does to the targets that it drives."""

    control: Target
    neutral: float  # the control's value before anyone has moved it
    settings: np.ndarray  # rising values of the control, over the range in which it does anything
    results: dict[Target, np.ndarray]  # each target's value at each setting


def controls_behind(target: Target, _path: tuple[Target, ...] = ()) -> list[Target]:
    """The values that can be keyed to move a driven target, through any chain of drivers."""
    if not target.is_driven():
        return [target]
    if target in _path:
        return []
    driver = target.owner.animation_data.drivers.find(target.data_path, index=target.array_index).driver
    read = (each for variable in driver.variables for each in _read_by(variable))
    return list(dict.fromkeys(found for each in read for found in controls_behind(each, (*_path, target))))


def owners_behind(owner: Owner) -> list[Owner]:
    """The data-blocks whose values reach this one's through its drivers."""
    drivers = owner.animation_data.drivers if owner.animation_data else ()
    driven = (Target(owner, fcurve.data_path, fcurve.array_index) for fcurve in drivers)
    return list(dict.fromkeys(control.owner for target in driven for control in controls_behind(target)))


def is_read(control: Target) -> bool:
    """Whether any driver in the file reads it."""
    users = {control.owner, *bpy.data.user_map(subset=[control.owner])[control.owner]}
    owners = (each for user in users for each in (user, getattr(user, "node_tree", None)))
    animations = filter(None, (getattr(owner, "animation_data", None) for owner in owners))
    variables = (each for data in animations for fcurve in data.drivers for each in fcurve.driver.variables)
    return any(control in _read_by(variable) for variable in variables)


def responses(targets: Collection[Target], most: float = math.inf) -> list[Response]:
    """Try each control behind these targets. A result above `most` counts as that."""
    driven_by: dict[Target, list[Target]] = {}
    for target in (target for target in targets if target.is_driven()):
        for control in controls_behind(target):
            driven_by.setdefault(control, []).append(target)
    found = []
    if driven_by:
        _revive(targets)
    for group in _independent_groups(driven_by):
        with ExitStack() as restore:
            restore.callback(_evaluate, group)
            neutral = {control: _neutral(control) for control in group}
            for control in group:
                _set_free(control, restore)
            coarse = _sweep({c: _coarse(c, neutral[c]) for c in group}, driven_by, most)
            bounds = {control: _working_range(*coarse[control]) for control in group}
            fine = {c: _allowed(c, np.linspace(*each, _FINE_STEPS)) for c, each in bounds.items() if each}
            for control, (settings, results) in _sweep(fine, driven_by, most).items():
                earlier, earlier_results = coarse[control]
                inside = (earlier >= settings[0]) & (earlier <= settings[-1])
                settings, order = np.unique(np.append(settings, earlier[inside]), return_index=True)
                columns = np.vstack([results, earlier_results[inside]])[order].T
                by_target = dict(zip(driven_by[control], columns, strict=True))
                found.append(Response(control, neutral[control], settings, by_target))
    return found


def _revive(targets: Collection[Target]) -> None:
    """Blender gives up on a driver that was evaluated before a script's new property reached the scene."""
    driven = {target.owner for target in targets}
    for owner in driven.union(*map(owners_behind, driven)):
        owner.update_tag()
        for fcurve in owner.animation_data.drivers if owner.animation_data else ():
            fcurve.is_valid = fcurve.driver.is_valid = True


def _read_by(variable: Any) -> Iterator[Target]:
    for source in (source for source in variable.targets if source.id):
        if variable.type == "SINGLE_PROP":
            yield from at_path(source.id, source.data_path)
        elif variable.type != "CONTEXT_PROP":
            yield from _transform(variable.type, source)


def at_path(start: Owner, path: str) -> Iterator[Target]:
    """A path may lead into another data-block, as data.shape_keys does."""
    index = 0
    if match := _INDEX.search(path):
        path, index = path[: match.start()], int(match[1]) if match[1] else "xyz".index(match[2])
    if not (match := _LAST_STEP.fullmatch(path)):
        return
    try:
        struct = start.path_resolve(lead) if (lead := match[1] or match[3]) else start
        base = "" if struct == struct.id_data else struct.path_from_id()
        last = match[4] or (f".{match[2]}" if base else match[2])
        target = Target(struct.id_data, base + last, index)
        target.value()
    except (ValueError, TypeError, IndexError, AttributeError):  # the variable is broken, or is no number
        return
    if match[4] or not struct.is_property_readonly(match[2]):
        yield target


def _transform(kind: str, source: Any) -> Iterator[Target]:
    """The channels of the object or bone that a variable watches, and of those that it follows."""
    watched = _posable(source.id, source.bone_target)
    constraints = [each for each in watched.constraints if each.enabled and getattr(each, "target", None)]
    followed = [_posable(each.target, getattr(each, "subtarget", "")) for each in constraints]
    what = source.transform_type if kind == "TRANSFORMS" else kind
    for each in (watched, *followed):
        found = channels(each, {"LOC": "location", "SCA": "scale", "ROT": rotation_path(each)}[what[:3]])[-3:]
        is_local = kind == "TRANSFORMS" and source.transform_space != "WORLD_SPACE" and each == watched
        if what.startswith("ROT") and each.rotation_mode == "AXIS_ANGLE":
            yield channels(each, rotation_path(each))[0]
        else:
            yield from [found["XYZ".index(what[-1])]] if is_local and what[-2:] in "_X _Y _Z" else found


def _posable(part: Any, bone: str) -> Any:
    return part.pose.bones[bone] if part.pose and bone in part.pose.bones else part


def _independent_groups(driven_by: dict[Target, list[Target]]) -> list[list[Target]]:
    """Controls that share no target are tried together, since each trial evaluates the scene."""
    groups: list[tuple[list[Target], set[Target]]] = []
    for control, targets in driven_by.items():
        group = next((group for group in groups if group[1].isdisjoint(targets)), None)
        if not group:
            groups.append(group := ([], set()))
        group[0].append(control)
        group[1].update(targets)
    return [controls for controls, _ in groups]


def _neutral(control: Target) -> float:
    if control.data_path == "location" or control.data_path.startswith("rotation_"):  # an object, anywhere
        found = keyframes.read(control.fcurve(), ("co",))
        return float(keyframes.values(found)[0]) if len(found) else control.value()
    return 1.0 if control.data_path.endswith("scale") else 0.0


def _set_free(control: Target, restore: ExitStack) -> None:
    """Its animation would take back each value that is tried."""
    restore.callback(control.set_value, control.value())
    if fcurve := control.fcurve():
        assign(fcurve, "mute", True, restore)
    if control.nla_fcurves():
        assign(control.owner.animation_data, "use_nla", False, restore)


def _coarse(control: Target, neutral: float) -> np.ndarray:
    steps = _STEPS[_STEPS <= 2] if "rotation_" in control.data_path else _STEPS  # short of a half turn
    return _allowed(control, neutral + np.concatenate([-steps, [0], steps]))


def _allowed(control: Target, settings: np.ndarray) -> np.ndarray:
    settings = np.clip(settings, *control.limits())
    return np.unique(np.round(settings) if control.is_discrete() else settings)


def _sweep(
    settings: dict[Target, np.ndarray], driven_by: dict[Target, list[Target]], most: float
) -> dict[Target, tuple[np.ndarray, np.ndarray]]:
    """Each control's settings, and a row of its targets' values for each."""
    rows: dict[Target, list[list[float]]] = {control: [] for control in settings}
    for step in range(max(map(len, settings.values()), default=0)):
        moving = [control for control in settings if step < len(settings[control])]
        for control in moving:
            control.set_value(settings[control][step])
        _evaluate(moving)
        for control in moving:
            rows[control].append([target.value() for target in driven_by[control]])
    lowest = 0 if math.isfinite(most) else -math.inf
    return {control: (settings[control], np.clip(rows[control], lowest, most)) for control in settings}


def _working_range(settings: np.ndarray, results: np.ndarray) -> tuple[float, float] | None:
    changes = np.flatnonzero((np.abs(np.diff(results, axis=0)) > 1e-5).any(axis=1))
    return (settings[changes[0]], settings[changes[-1] + 1]) if len(changes) else None


def _evaluate(controls: Collection[Target]) -> None:
    for owner in {control.owner for control in controls}:
        owner.update_tag()
    bpy.context.evaluated_depsgraph_get()
