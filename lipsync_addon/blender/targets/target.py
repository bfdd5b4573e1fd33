"""What every kind of target offers. A kind subclasses `Part`, and if need be `Target`."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from contextlib import ExitStack
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import FCurve, Object, Scene

from ...notices import Notice
from ...rigs import Mapping, Weights
from ...rigs.mapping import Mix
from ..animation import actions
from ..animation.actions import Owner
from ..avatars import Avatar


def default_of(data_path: str, index: int) -> float:
    """A channel's value on a bone that is not posed. It is 0 for anything else."""
    name = data_path.rpartition(".")[2]
    return float(name == "scale" or (name, index) in (("rotation_quaternion", 0), ("rotation_axis_angle", 2)))


class _Address(NamedTuple):
    owner: Owner
    data_path: str
    array_index: int = 0


class Target(_Address):
    """One number that Blender can animate."""

    # Whether flat Bézier keyframes on it are meant. Keying a pose keys every bone, moved or not.
    is_keyed_on_purpose = False

    @classmethod
    def is_at(cls, owner: Owner, data_path: str) -> bool:
        """Whether an F-curve with this path animates this kind of target."""
        return True

    def name(self) -> str:
        """What a message calls it."""
        path = self.data_path
        if '["' not in path:
            return f"{self.owner.name}.{path}"
        return bpy.utils.unescape_identifier(path[path.rindex('["') + 2 : path.rindex('"]')])

    def exists(self) -> bool:
        try:
            self.owner.path_resolve(self.data_path)
        except ValueError:
            return False
        return True

    def struct(self) -> Any:
        """What has the property, such as a shape key or a bone."""
        return self.owner.path_resolve(self.data_path, False).data

    def value(self) -> float:
        value = self._resolved()
        return float(value if isinstance(value, int | float) else value[self.array_index])

    def unposed_value(self) -> float:
        """Its value where nobody has touched it."""
        return default_of(self.data_path, self.array_index)

    def set_value(self, value: float) -> None:
        present = self._resolved()
        if not isinstance(present, int | float):
            present[self.array_index] = type(present[self.array_index])(value)
        elif self.data_path.endswith('"]'):  # a custom property
            name = bpy.utils.unescape_identifier(self.data_path[self.data_path.rindex('["') + 2 : -2])
            self.struct()[name] = type(present)(value)
        else:
            setattr(self.struct(), self.data_path.rpartition(".")[2], type(present)(value))

    def is_discrete(self) -> bool:
        """Whether it is a whole number or a tick."""
        value = self._resolved()
        return isinstance(value if isinstance(value, int | float) else value[self.array_index], int)

    def limits(self) -> tuple[float, float]:
        """The lowest and the highest value that it can be given."""
        if isinstance(self.owner.path_resolve(self.data_path), bool):
            return 0, 1
        if self.data_path.endswith('"]'):
            settings = self.struct().id_properties_ui(self.name()).as_dict()
            return settings.get("min", -math.inf), settings.get("max", math.inf)
        struct = self.struct()
        if isinstance(struct, bpy.types.ShapeKey):
            return struct.slider_min, struct.slider_max
        rna = struct.bl_rna.properties[self.data_path.rpartition(".")[2]]
        return getattr(rna, "hard_min", 0), getattr(rna, "hard_max", 1)

    def clipped(self, values: np.ndarray) -> np.ndarray:
        """These values as Blender would play them."""
        return values

    def why_blocked(self, subject: str) -> Notice | None:
        """Why keyframes on it would do nothing. The notice has the value `names`, for listing others."""
        if not self.owner.library:
            return None
        return Notice(
            "data-linked",
            "{subject}: {names} is linked from another file. Make a library override of it",
            subject=subject,
            names=self.owner.name,
        )

    def fcurve(self) -> FCurve | None:
        """Its F-curve in the active action."""
        return self._fcurve_of(self.owner.animation_data)

    def nla_fcurves(self) -> list[FCurve]:
        """Its F-curves in the NLA strips that play."""
        return list(filter(None, map(self._fcurve_of, actions.nla_strips(self.owner))))

    def is_driven(self) -> bool:
        animation = self.owner.animation_data
        driver = animation and animation.drivers.find(self.data_path, index=self.array_index)
        return bool(driver) and not driver.mute

    def _resolved(self) -> Any:
        """The path of a custom property that is a menu leads to its item's name, and not to its number."""
        value = self.owner.path_resolve(self.data_path)
        return (
            self.struct()[self.name()] if isinstance(value, str) and self.data_path.endswith('"]') else value
        )

    def _fcurve_of(self, player: actions.Player) -> FCurve | None:
        fcurves = actions.fcurves(player)
        return fcurves.find(self.data_path, index=self.array_index) if fcurves else None


class Curve(NamedTuple):
    """A target's value on every frame."""

    values: np.ndarray
    rest: float = 0.0
    precision: float = 1.0  # how much more a change shows than one of the same size in a shape key
    held: bool = False  # whether it jumps from value to value


class Part(ABC):
    """Something of an avatar that has named controls, such as a mesh with its shape keys.

    Rig detection and mappings know the controls by name alone. The part turns their weights into curves.
    """

    kind = ""  # what a bake's report calls it
    switched = False  # whether it shows exactly one control at a time
    has_rest = False  # whether a mouth at rest may be one of its controls, as it is on a switched part
    is_named = True  # whether the names of its controls tell their shapes. If not, it makes a `suggestion`
    overrules_names = False  # whether that suggestion comes before any other part's names
    is_sculpted = False  # whether its controls are shape keys, or stand for them
    can_speak = True  # whether a mouth's mapping may name its controls
    can_be_measured = True  # whether Blender alone turns its targets' values into a moving mesh
    mapping = Mapping()  # the one that it is keyed by

    def __init__(self, avatar: Avatar, holder: Object) -> None:
        self.avatar, self.holder = avatar, holder

    @classmethod
    @abstractmethod
    def find(cls, avatar: Avatar) -> Iterable[Part]:
        """The avatar's parts of this kind."""

    @abstractmethod
    def controls(self) -> list[str]: ...

    @abstractmethod
    def curves(self, weights: Weights) -> dict[Target, Curve]:
        """What to key so that the controls have these weights."""

    @abstractmethod
    def played(self, scene: Scene, controls: Collection[str], frames: np.ndarray) -> Weights:
        """The way back, for exports: the weights that the scene plays, hand edits included."""

    @property
    def label(self) -> str:
        """Its name among the avatar's parts. Words such as "teeth" in it tell what it is."""
        return self.holder.name

    @property
    def owners(self) -> list[Owner]:
        """The data-blocks that its targets belong to."""
        return [self.holder]

    @property
    def clues(self) -> str:
        """All the names that may tell whether it is a mouth."""
        return self.label

    def suggestion(self) -> Mapping | None:
        """The mapping that it knows for itself."""
        return None

    def present(self) -> Mix:
        """The controls that show now, for the mapping editor."""
        return ()

    def prepare(self, undo: ExitStack) -> None:  # noqa: B027
        """Change any setting that would keep keyframes from showing."""

    def lowest(self, control: str) -> float:
        """The least weight that a control takes. Below 0, a jaw shuts a mouth that is modelled open."""
        return 0.0

    def rewrites(self) -> Collection[str]:
        """The names of other parts' controls on which keyframes would be lost while this part plays."""
        return ()

    def size(self) -> int:
        """Of parts with the same controls, the largest is the face."""
        return 0

    def targets(self, controls: Collection[str]) -> list[Target]:
        """Those on which an animator's keyframes change what these controls show."""
        return list(self.curves_at_rest(controls))

    def curves_at_rest(self, controls: Collection[str]) -> dict[Target, Curve]:
        return self.curves({name: np.zeros(1, np.float32) for name in controls})

    def why_blocked(self) -> Notice | None:
        """Why keyframes on any of its targets would do nothing."""
        return why_override_is_locked(self.holder, self.holder.name)

    def why_still(self, moving: Collection[Target]) -> Notice | None:
        """Why nothing would be seen, although these targets move."""
        return None


def why_override_is_locked(data: Any, subject: str) -> Notice | None:
    if not (data.override_library and data.override_library.is_system_override):
        return None
    return Notice(
        "override-locked",
        "The override of {subject} is not editable. In the Outliner, use Library Override > Make on it",
        subject=subject,
    )
