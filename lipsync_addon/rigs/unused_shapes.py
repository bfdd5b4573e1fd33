"""The mouth shapes that an avatar has and its mapping does not use."""

from __future__ import annotations

from collections.abc import Sequence
from os.path import commonprefix

from . import known
from .mapping import Mapping
from .names import is_mouth, plain, stem

_RIGS = (*known.SETS, known.OPEN_AND_SHUT)
_KEYS = (*(key for rig in _RIGS for mix in rig.mixes.values() for key in mix), known.AT_REST)
_EXPRESSIONS = ("smile", "frown", "grin", "happy", "sad", "angry", "surprised", "laugh", "shout")
_SHAPE_NAMES = {plain(name) for key in _KEYS for name in key.split("|")} | set(_EXPRESSIONS)
_LONGEST_CODE = 2  # letters; ER and OW are shapes too


def unused(mapping: Mapping, controls: Sequence[str], surely: bool = False) -> list[str]:
    """The controls of one part that are named like its mapped ones.

    With `surely`, only those that name a shape: mouth_smile, but not mouth_shadow.
    """
    mapped = set(mapping.matched)
    used = [plain(stem(name)) for name in controls if name in mapped]
    if len(used) < 2:
        return []
    prefix, left = commonprefix(used), []
    for name in (name for name in controls if name not in mapped):
        spelled = plain(stem(name))
        ending = spelled.removeprefix(prefix)
        is_shape = ending in _SHAPE_NAMES if ending else bool(prefix) or name.endswith("@")
        may_be_shape = is_mouth(prefix) or 0 < len(ending) <= _LONGEST_CODE
        if spelled.startswith(prefix) and (is_shape or (may_be_shape and not surely)):
            left.append(name)
    return left
