"""Choosing among all that an avatar has: keys, poses, drawings and known rigs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

from .... import rigs
from ....rigs import Mapping
from ....rigs.names import is_mouth
from ...avatars import Avatar
from .. import kinds
from ..target import Part

_Names = tuple[
    tuple[str, tuple[str, ...], bool], ...
]  # each part's label, controls and whether it has a rest


def detect(avatar: Avatar) -> Mapping:
    """The first mapping that has lips. Failing that, a jaw; and it is false if there is none."""
    parts = list(kinds.parts_of(avatar).values())
    blended = _by_names(avatar, (part for part in parts if not part.switched))
    return next(
        (mapping for mapping in _offers(avatar, parts, blended) if mapping and mapping.has_lips), blended
    )


def _offers(avatar: Avatar, parts: list[Part], blended: Mapping) -> Iterator[Mapping | None]:
    """Objects and layers come after keys and poses, since all sorts of them are lettered."""
    yield from (part.suggestion() for part in parts if part.overrules_names)
    yield blended
    yield _by_names(avatar, (part for part in parts if part.switched))
    yield from (part.suggestion() for part in sorted(parts, key=lambda part: not _is_mouth(part)))


def _is_mouth(part: Part) -> bool:
    """Any rig that blends is, and a drawing if it says so."""
    return not part.switched or is_mouth(part.clues)


def _by_names(avatar: Avatar, parts: Iterable[Part]) -> Mapping:
    names = tuple((p.label, tuple(p.controls()), p.has_rest or p.switched) for p in parts if p.is_named)
    return _detect(names, tuple(avatar.bone_names()), avatar.name)


@lru_cache(maxsize=32)
def _detect(names: _Names, bones: tuple[str, ...], character: str) -> Mapping:
    """Cached, since a panel asks on every redraw."""
    with_rest = [label for label, _, has_rest in names if has_rest]
    return rigs.detect({label: controls for label, controls, _ in names}, bones, with_rest, character)
