"""The head and the eyes among an armature's bones, by their names."""

from __future__ import annotations

from collections.abc import Iterable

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


def head_bone(names: Iterable[str]) -> str:
    return _shortest(name for name in names if _is(name, {"head", "頭"}))


def is_neck(name: str) -> bool:
    return _is(name, {"neck", "首"})


def is_hips(name: str) -> bool:
    return _is(name, {"hips", "hip", "pelvis", "root", "腰", "センター"})


def eye_bones(names: Iterable[str]) -> tuple[str, ...]:
    """The left eye and the right, or nothing."""
    eyes = [name for name in names if _is(name, {"eye", "eyeball", "左目", "右目"})]
    pair = tuple(_shortest(name for name in eyes if side & _words(name)) for side in _SIDES)
    return pair if all(pair) else ()


def _is(name: str, nouns: set[str]) -> bool:
    return bool(_words(name) & nouns) and not _words(name) & _OTHER


def _words(name: str) -> set[str]:
    return {part for word in words(name) for part in _JOINED.get(word, [word])}


def _shortest(names: Iterable[str]) -> str:
    return min(names, key=len, default="")
