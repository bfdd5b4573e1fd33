"""Recognise an avatar's rig by the names of its controls and bones."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from ..track import SHAPES, VISEMES
from . import face_bones, known
from .known import Rig
from .mapping import JAW_BONE, JAW_DEGREES, Mapping, Mix, Parts
from .names import ending_in, is_elsewhere, is_eye, is_mouth, is_teeth, plain, stem

Found = dict[str, str]  # a control as a rig's table has it: the same control as a part has it
Sets = dict[str, Found]  # by the prefix that its names share

_FEWEST = 2  # names in a set that says that it is a mouth's


def detect(
    parts: Parts, bones: Sequence[str] = (), with_rest: Collection[str] = (), character: str = ""
) -> Mapping:
    """The mapping of the best rig that the avatar has. It is false if nothing can move the mouth.

    The parts `with_rest` may have a control for a mouth at rest, as poses and drawings do.
    Of sets that are alike, the one whose prefix names the `character` is taken.
    """
    jaw = _known_jaw(bones)
    faces = [part for part in parts if not is_eye(part) and not is_teeth(part)]
    teeth = [part for part in parts if is_teeth(part) and not ending_in("mouthOpen", parts[part])]
    for judged in (faces, list(parts)):
        for rig, prefixes in _candidates({part: parts[part] for part in judged}, with_rest):
            own = _preferred(prefixes, character) | set(rig.teeth_prefixes)
            sets = [_fullest(rig, parts[part], own, part in with_rest) for part in (*judged, *teeth)]
            return _with_jaw(_mapping(rig, sets), rig, jaw)
    for rig in () if jaw else known.OTHER_JAWS:
        if prefixes := set(_sizes(rig, parts, with_rest, small=False)):
            return _mapping(rig, [_fullest(rig, controls, prefixes, False) for controls in parts.values()])
    jaw = jaw_bone(bones)
    return Mapping(JAW_BONE, jaw_bone=jaw) if jaw else Mapping("")


def jaw_bone(bones: Sequence[str]) -> str:
    """The bone that is named for a jaw, or an empty string."""
    return _known_jaw(bones) or face_bones.lower_jaw(bones)


def _known_jaw(bones: Sequence[str]) -> str:
    lower = [bone for bone in bones if "upper" not in plain(bone)]
    return next(filter(None, (ending_in(name, lower) for name in known.JAW_BONES)), "")


def _candidates(parts: Parts, with_rest: Collection[str]) -> Iterator[tuple[Rig, set[str]]]:
    """The rigs that the parts have, best first, each with the prefixes of its sets."""

    def ranked(rigs: Sequence[Rig], small: bool = False) -> Iterator[tuple[Rig, set[str]]]:
        sizes = [_sizes(rig, parts, with_rest, small) for rig in rigs]
        order = sorted(range(len(rigs)), key=lambda index: -max(sizes[index].values(), default=0))
        return ((rigs[index], set(sizes[index])) for index in order if sizes[index])

    yield from ranked(known.SETS)
    for rig in known.MIXED:
        yield from ranked([rig])
    yield from ranked((*known.SETS, known.OPEN_AND_SHUT), small=True)
    for rig in known.JAWS:
        yield from ranked([rig])


def _sizes(rig: Rig, parts: Parts, with_rest: Collection[str], small: bool) -> dict[str, int]:
    """How many names the rig explains under each prefix that has enough of them."""
    sizes: dict[str, int] = {}
    for part, controls in parts.items():
        for prefix, found in _sets(rig, controls).items():
            size = len(set(found.values()))
            if small:
                found = _fullest(rig, controls, {prefix}, part in with_rest)
                is_meant = is_mouth(prefix) or is_mouth(part) or (part in with_rest and not prefix)
                fits = rig is not known.OPEN_AND_SHUT or part in with_rest
                is_enough = (
                    is_meant
                    and fits
                    and not is_elsewhere(part)
                    and len(set(found.values())) >= _FEWEST
                    and _opens(rig, found)
                )
            else:
                is_enough = size >= rig.least
            if is_enough and not is_elsewhere(next(iter(found.values()))):
                sizes[prefix] = max(size, sizes.get(prefix, 0))
    return sizes


def _opens(rig: Rig, found: Found) -> bool:
    return any(key in found for name in ("CD" if rig.by_shape else ["aa"]) for key in rig.mixes.get(name, ()))


def _preferred(prefixes: set[str], character: str) -> set[str]:
    """A file may hold the poses of several characters."""
    name = plain(character).removesuffix("rig").removeprefix("rig")
    return {prefix for prefix in prefixes if name and name in plain(prefix)} or prefixes


def _table_keys(rig: Rig) -> tuple[str, ...]:
    return tuple(dict.fromkeys(key for mix in rig.mixes.values() for key in mix))


def _sets(rig: Rig, controls: Sequence[str]) -> Sets:
    return _by_prefix(_table_keys(rig), tuple(controls), rig.cased)


@lru_cache(maxsize=512)
def _by_prefix(wanted: tuple[str, ...], controls: tuple[str, ...], cased: bool) -> Sets:
    """The controls that end in one of the wanted names, grouped by what comes before it."""
    names, sets = _spelled(controls, cased), defaultdict[str, Found](dict)
    for key in wanted:
        for ending in key.split("|") if cased else map(plain, key.split("|")):
            for name in (name for name in names if name.endswith(ending)):
                sets[name.removesuffix(ending)].setdefault(key, names[name])
    return dict(sets)


@lru_cache(maxsize=64)
def _spelled(controls: tuple[str, ...], cased: bool) -> dict[str, str]:
    # Of two that read the same, such as あ and あ２, the shorter is the one meant.
    return {stem(name) if cased else plain(stem(name)): name for name in sorted(controls, key=len)[::-1]}


def _fullest(rig: Rig, controls: Sequence[str], prefixes: set[str], with_rest: bool) -> Found:
    """A part's best set. A beard may have part of one, under a prefix that the head uses."""
    sets = _sets(rig, controls)
    if not (usable := prefixes & sets.keys()):
        return {}
    prefix = max(usable, key=lambda prefix: (len(sets[prefix]), -len(prefix), prefix))
    if not with_rest:
        return sets[prefix]
    extras = _by_prefix((known.AT_REST, known.SHUT), tuple(controls), False).get(plain(prefix), {})
    return {key: name for key, name in extras.items() if name not in sets[prefix].values()} | sets[prefix]


def _mapping(rig: Rig, sets: list[Found]) -> Mapping:
    def names(key: str) -> list[str]:
        return list(dict.fromkeys(found[key] for found in sets if key in found))

    own: dict[str, Mix] = {
        shape: tuple((name, weight) for key, weight in mix.items() for name in names(key))
        for shape, mix in rig.mixes.items()
    }
    rest, shut = (SHAPES if rig.by_shape else VISEMES)[:2]
    for shape, key in ((rest, known.AT_REST), (shut, known.SHUT)):
        own[shape] = own.get(shape) or tuple((name, 1.0) for name in names(key))
    lacking = (key.split("|")[0] for key in _table_keys(rig) if not names(key))
    missing = tuple(key for key in lacking if key not in rig.optional)
    if rig.by_shape:
        return Mapping(rig.name, shapes=_filled(own, SHAPES, known.SHAPE_STAND_INS), missing=missing)
    alike = {viseme: tuple((other, 1.0) for other in others) for viseme, others in known.STAND_INS.items()}
    mapping = Mapping(rig.name, _filled(own, VISEMES, alike), missing=missing)
    if not mapping.vowels_only:
        return replace(mapping, visemes=_filled(mapping.visemes, VISEMES, known.FAINT_STAND_INS))
    # Five vowels have rules of their own, which allow no weight above 1.
    capped = {shape: tuple((name, min(w, 1.0)) for name, w in mix) for shape, mix in mapping.visemes.items()}
    return replace(mapping, visemes=capped)


def _filled(own: dict[str, Mix], shapes: Sequence[str], stand_ins: dict) -> dict[str, Mix]:
    """Each shape's own mix, or else that of the first stand-in that has one."""
    mixes = {}
    for shape in shapes:
        for other, share in ((shape, 1.0), *stand_ins.get(shape, ())):
            if own.get(other):
                mixes[shape] = tuple((name, round(weight * share, 3)) for name, weight in own[other])
                break
    return mixes


def _with_jaw(mapping: Mapping, rig: Rig, jaw: str) -> Mapping:
    degrees = JAW_DEGREES if ending_in(known.REALLUSION_JAW, [jaw]) else rig.jaw_degrees
    return replace(mapping, jaw_bone=jaw, jaw_degrees=degrees) if jaw and degrees else mapping
