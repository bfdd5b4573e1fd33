"""The head, the jaw and the eyes among an armature's bones, by their names."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import lru_cache

from .names import words

_SIDES = ({"l", "left", "左目"}, {"r", "right", "右目"})
_JOINED = {"leye": ["l", "eye"], "reye": ["r", "eye"], "eyel": ["eye", "l"], "eyer": ["eye", "r"]}
# Words that make a bone something near the head or an eye, and not the thing itself.
_OTHER = {
    "top",
    "end",
    "nub",
    "tip",
    "front",
    "lid",
    "lids",
    "brow",
    "lash",
    "under",
    "upper",
    "lower",
    "inner",
}
_OTHER |= {"outer", "blink", "target", "aim", "look", "ik", "master", "common", "socket", "org", "mch", "rot"}
_UPPER = {"upper", "up", "top", "t"}
_LOWER = {"lower", "low", "lo", "bottom", "bot", "btm", "down", "dn", "b"}
_JAWS = ({"jaw"}, {"jawbone"}, {"mandible"}, {"mouth", "lower"}, {"chin"}, {"maxi"})  # likeliest first
_NO_JAW = _UPPER | {"l", "r", "left", "right", "end", "tip", "nub", "ref", "org", "mch", "lip"}


def head_bone(names: Iterable[str]) -> str:
    return _shortest(name for name in names if _is(name, {"head", "頭"}))


def is_neck(name: str) -> bool:
    return _is(name, {"neck", "首"})


def is_spine(name: str) -> bool:
    return _is(name, {"spine", "neck", "首"})


def is_hips(name: str) -> bool:
    return _is(name, {"hips", "hip", "pelvis", "root", "腰", "センター"})


def lower_jaw(names: Collection[str]) -> str:
    """The bone that is most plainly named for a jaw. A control comes before the bones that follow it."""
    for nouns in _JAWS:
        found = [name for name in names if nouns <= _words(name) and not _words(name) & _NO_JAW]
        if found:
            return min(found, key=lambda name: (not name.startswith("c_"), len(name)))
    return ""


def is_lower_face(name: str) -> bool:
    """Whether the bone would go down with the jaw."""
    named = _words(name)
    if named & {"lip", "lips", "teeth", "mouth"}:
        return bool(named & _LOWER)
    return bool(named & {"jaw", "jawbone", "chin", "mandible", "tongue"}) and not named & _UPPER


def is_lower_lip(name: str) -> bool:
    return is_lower_face(name) and bool(_words(name) & {"lip", "lips"})


def is_tongue(name: str) -> bool:
    return "tongue" in _words(name)


def is_teeth(name: str) -> bool:
    return bool(_words(name) & {"teeth", "tooth"})


def eye_bones(names: Iterable[str]) -> tuple[str, ...]:
    """The left eye and the right, or nothing."""
    eyes = [name for name in names if _is(name, {"eye", "eyeball", "左目", "右目"})]
    pair = tuple(_shortest(name for name in eyes if side & _words(name)) for side in _SIDES)
    return pair if all(pair) else ()


def _is(name: str, nouns: set[str]) -> bool:
    return bool(_words(name) & nouns) and not _words(name) & _OTHER


@lru_cache(maxsize=8192)
def _words(name: str) -> frozenset[str]:
    return frozenset(part for word in words(name) for part in _JOINED.get(word, [word]))


def _shortest(names: Iterable[str]) -> str:
    return min(names, key=len, default="")
