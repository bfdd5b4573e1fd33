"""What Make Mouth did to an object, stored on it so that Remove Mouth can undo it in a later session."""

from __future__ import annotations

import json
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from typing import Any

from bpy.types import Mesh, Object

from ...errors import refusal

VERSION = 1
_RECORD, _ORIGINAL = "lipsync_made_mouth", "lipsync_original_mesh"


@dataclass
class Record:
    version: int = VERSION
    is_added: bool = False  # the whole object is ours
    shape_keys: list[str] = field(default_factory=list)  # that were added, the basis among them
    was_parented: bool = False  # to the head, having had no parent
    fingerprint: int = 0  # of a mesh that was cut, by which later edits are noticed


def is_on(part: Any) -> bool:
    return _RECORD in part


def read(part: Object) -> Record:
    """Raises `LipSyncError` if this release cannot read it."""
    if not is_on(part):
        return Record()
    try:
        found = Record(**json.loads(part[_RECORD]))
    except (TypeError, ValueError):
        found = None
    if not found or found.version != VERSION:
        raise refusal(
            "made-mouth-unreadable",
            "The mouth of {name} was made by a later release of Lip Sync, or its record is damaged. "
            "Update the add-on to remove it",
            name=part.name,
        )
    return found


def write(part: Object, undo: ExitStack, **changes: Any) -> None:
    _set(part, _RECORD, json.dumps(asdict(read(part)) | changes), undo)


def original_mesh(part: Object) -> Mesh | None:
    return part.get(_ORIGINAL)


def keep_original_mesh(part: Object, undo: ExitStack) -> None:
    """The property is a user of the mesh, which is therefore saved and appended with the object."""
    _set(part, _ORIGINAL, part.data, undo)


def erase(part: Object) -> None:
    for name in (_RECORD, _ORIGINAL):
        part.pop(name, None)


def _set(part: Any, name: str, value: object, undo: ExitStack) -> None:
    if name not in part:
        undo.callback(part.pop, name)
    part[name] = value
