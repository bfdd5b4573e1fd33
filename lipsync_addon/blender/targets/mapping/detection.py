"""Choosing among all that an avatar has: shape keys, poses, drawings, known rigs and measured ones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

from .... import rigs
from ....rigs import Mapping
from ....rigs.mapping import JAW_BONE, Parts
from ....rigs.names import is_mouth
from ...animation.actions import Owner
from ...avatars import Avatar
from .. import kinds
from ..driven import drivers
from ..kinds.bone_face import BoneMouth
from ..kinds.poses import Poses
from ..kinds.properties import Sliders
from ..kinds.shape_keys import MeshShapeKeys
from ..measuring import features, unnamed_controls, unnamed_mouth
from ..measuring.body import Body
from ..target import Part

_Names = tuple[
    tuple[str, tuple[str, ...], bool], ...
]  # each part's label, controls and whether it has a rest


def detect(avatar: Avatar) -> Mapping:
    """The first mapping that has lips. Failing that, a jaw; and it is false if there is none.

    Names come first, so that a rig is only searched if they tell nothing, or measuring proves them wrong.
    """
    parts = list(kinds.parts_of(avatar).values())
    named = _by_names(avatar, (part for part in parts if not part.switched))
    usable = _checked(avatar, parts, named)
    with_lips = (mapping for mapping in _offers(avatar, parts, usable) if mapping and mapping.has_lips)
    return next(with_lips, None) or next(filter(None, _jaws(avatar, usable)), named)


def by_trying(avatar: Avatar) -> Iterator[Mapping]:
    """The last resort, for poses and properties of any name. A panel must not ask, since it evaluates."""
    for part in (*Poses.find(avatar), *Sliders.find(avatar)):
        controls = part.controls()
        if isinstance(part, Sliders):
            controls = [name for name in controls if all(map(drivers.is_read, part.targets([name])))]
        if found := unnamed_controls.guess(part, controls):
            yield found


def _offers(avatar: Avatar, parts: list[Part], named: Mapping) -> Iterator[Mapping | None]:
    """Objects and layers come after shape keys and poses, since all sorts of them are lettered."""
    yield from (part.suggestion() for part in parts if part.overrules_names)
    yield named
    yield _by_names(avatar, (part for part in parts if part.switched))
    yield from (part.suggestion() for part in sorted(parts, key=lambda part: not _is_mouth(part)))
    yield _guessed_keys(avatar)
    yield from (part.measured_mapping() for part in parts if isinstance(part, BoneMouth))


def _jaws(avatar: Avatar, named: Mapping) -> Iterator[Mapping | None]:
    """A bone that is named for a jaw gives way if it holds no skin, and something else opens the mouth."""
    if named.matched:
        yield named
    body = Body(avatar)
    if (jaw := features.jaw(body)) and jaw.holds_the_lip:
        bone = body.skin.names[jaw.bone]
        is_control = named.jaw_bone and not avatar.root.data.bones[named.jaw_bone].use_deform  # type: ignore[union-attr]
        yield (
            named if bone == named.jaw_bone or is_control else Mapping(JAW_BONE, jaw_bone=bone, measured=True)
        )
    yield named if named.jaw_bone and body.moves_with(named.jaw_bone) else _guessed_keys(avatar)


def _guessed_keys(avatar: Avatar) -> Mapping | None:
    return guess.mapping if avatar.meshes and (guess := unnamed_mouth.guess(Body(avatar))) else None


def _checked(avatar: Avatar, parts: list[Part], named: Mapping) -> Mapping:
    """An exporter or a template may leave named shape keys empty, and a user may mix their names up."""
    mapped = set(named.matched)
    blended = (part for part in parts if part.is_named and not part.switched)
    having = [part for part in blended if not mapped.isdisjoint(part.controls())]
    are_keys = having and all(isinstance(part, MeshShapeKeys) for part in having)
    if named.jaw_bone or not are_keys or any(_has_drivers(owner) for part in having for owner in part.owners):
        return named
    if _has_drivers(avatar.root):  # a shape key may do its work by turning a bone
        return named
    labels: Parts = {part.label: part.controls() for part in having}
    body = Body(avatar)
    faces = [part for part in having if part.label in rigs.face_parts(named, labels)]
    face = max(
        faces, key=lambda part: (len(mapped.intersection(labels[part.label])), part.size())
    ).holder.name
    if face not in body.meshes or not unnamed_mouth.names_mislead(body, face, named):
        return named

    def is_sculpted(mesh: str) -> bool:
        moves = (body.key_moves(mesh, key) for key in body.shape_keys(mesh) if key in mapped)
        return body.remembered(("sculpted", mesh, named.matched), lambda: any(each.any() for each in moves))

    if not any(map(is_sculpted, body.meshes)):
        return Mapping("")
    # Where only the face's are empty, the work is half done. The bake then says so.
    return guess if is_sculpted(face) and (guess := _guessed_keys(avatar)) and guess.has_lips else named


def _has_drivers(owner: Owner) -> bool:
    return bool(owner.animation_data and owner.animation_data.drivers)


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
