"""Recognise an avatar's rig by the names of its keys and bones."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ..track import VISEMES
from .known import JAW_BONES, REALLUSION_JAW, RIGS, STAND_INS, Rig
from .mapping import JAW_DEGREES, Mapping, Mix, Parts
from .names import ending_in, is_eye, is_teeth, plain

Found = dict[str, str]  # a key as a rig's table has it: the same key as a mesh has it


def detect(meshes: Parts, bones: Sequence[str] = ()) -> Mapping:
    """The mapping of the best rig that the avatar has. It is false if nothing can move the mouth."""
    jaw = next(filter(None, (ending_in(name, _lower_jaws(bones)) for name in JAW_BONES)), "")
    # Of two keys that read the same, such as あ and あ２, the shorter is the one meant.
    keys = {mesh: {plain(key): key for key in sorted(names, key=len)[::-1]} for mesh, names in meshes.items()}
    faces = [mesh for mesh in meshes if not is_eye(mesh) and not is_teeth(mesh)]
    teeth = [mesh for mesh in meshes if is_teeth(mesh) and not ending_in("mouthOpen", meshes[mesh])]
    for judged in (faces, list(meshes)):
        for rig in RIGS:
            found = {mesh: _by_prefix(rig, keys[mesh]) for mesh in (*judged, *teeth)}
            if any(len(group) >= rig.least for mesh in judged for group in found[mesh].values()):
                return _with_jaw(_mapping(rig, list(found.values())), rig, jaw)
    return Mapping("Jaw bone", jaw_bone=jaw) if jaw else Mapping("")


def _lower_jaws(bones: Sequence[str]) -> list[str]:
    return [bone for bone in bones if "upper" not in plain(bone)]


def _table_keys(rig: Rig) -> list[str]:
    return list(dict.fromkeys(key for mix in rig.mixes.values() for key in mix))


def _by_prefix(rig: Rig, keys: dict[str, str]) -> dict[str, Found]:
    """A mesh's keys that end in one of the rig's names, grouped by what comes before it."""
    groups: dict[str, Found] = defaultdict(dict)
    for wanted in _table_keys(rig):
        for ending in map(plain, wanted.split("|")):
            for name in keys:
                if name.endswith(ending):
                    groups[name.removesuffix(ending)].setdefault(wanted, keys[name])
    return groups


def _mapping(rig: Rig, meshes: list[dict[str, Found]]) -> Mapping:
    """Each mesh gives its fullest set. A beard may have part of one, under a prefix that the head uses."""
    prefixes = {prefix for groups in meshes for prefix, group in groups.items() if len(group) >= rig.least}
    sets = [
        groups[max(usable, key=lambda prefix: (len(groups[prefix]), -len(prefix), prefix))]
        for groups in meshes
        if (usable := prefixes & groups.keys())
    ]
    actual = {
        key: list(dict.fromkeys(found[key] for found in sets if key in found)) for key in _table_keys(rig)
    }
    own: dict[str, Mix] = {
        viseme: tuple((name, weight) for key, weight in mix.items() for name in actual[key])
        for viseme, mix in rig.mixes.items()
    }
    mixes = {
        viseme: next(filter(None, map(own.get, (viseme, *STAND_INS.get(viseme, ())))), ())
        for viseme in VISEMES
    }
    missing = tuple(key.split("|")[0] for key, names in actual.items() if not names)
    return Mapping(rig.name, {viseme: mix for viseme, mix in mixes.items() if mix}, missing=missing)


def _with_jaw(mapping: Mapping, rig: Rig, jaw: str) -> Mapping:
    degrees = JAW_DEGREES if ending_in(REALLUSION_JAW, [jaw]) else rig.jaw_degrees
    return replace(mapping, jaw_bone=jaw, jaw_degrees=degrees) if jaw and degrees else mapping
