"""Telling which objects may hold a drawn mouth: Grease Pencil, cut-outs, textures or a number."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import Any

from bpy.types import Image, Material, Object

from .. import rigs
from ..rigs.names import is_mouth, words

PENCIL_TYPES = ("GREASEPENCIL", "GPENCIL")  # the second is Blender 4.2's
OPEN, HALF_SHUT, SHUT = range(3)  # drawings of the eyes
LID_LABELS = {OPEN: "open", HALF_SHUT: "half shut", SHUT: "shut"}

_COPY_SUFFIX = re.compile(r"\.\d{3,}$")
_EYE_WORDS = {"eye", "eyes", "lid", "lids", "eyelid", "eyelids", "blink", "blinking"}
_SIDE_WORDS = {"l", "r", "left", "right"}
_LID_WORDS = {  # "half closed" is half shut, so that comes first
    HALF_SHUT: {"half", "mid", "halfopen", "halfclosed"},
    OPEN: {"open", "opened"},
    SHUT: {"closed", "close", "shut", "blink", "blinking"},
}


def layers_by_name(pencil: Any) -> dict[str, Any]:
    """Its layers and groups of layers."""
    nodes = (*pencil.data.layers, *getattr(pencil.data, "layer_groups", ()))
    return {getattr(node, "info", None) or node.name: node for node in nodes}


def pencil_modifiers(part: Any) -> list[Any]:
    is_pencil = part.type in PENCIL_TYPES
    return [*part.modifiers, *getattr(part, "grease_pencil_modifiers", ())] if is_pencil else []


def time_offsets(part: Object) -> list[Any]:
    """The modifiers that show one fixed frame."""
    kinds = ("GREASE_PENCIL_TIME", "GP_TIME")
    return [
        modifier for modifier in pencil_modifiers(part) if modifier.type in kinds and modifier.mode == "FIX"
    ]


def image_nodes(part: Object) -> Iterator[tuple[Material, Any]]:
    for material in dict.fromkeys(slot.material for slot in part.material_slots):
        for node in material.node_tree.nodes if material and material.node_tree else ():
            if node.type == "TEX_IMAGE" and node.image:  # type: ignore[attr-defined]
                yield material, node  # type: ignore[misc]


def sheet_mover(part: Object, node: Any) -> Any:
    """The UV Warp modifier or Mapping node that moves an image's UVs, if there is one."""
    warps = [modifier for modifier in part.modifiers if modifier.type == "UV_WARP"]
    if warps or not node.inputs["Vector"].is_linked:
        return next(iter(warps), None)
    feeding = node.inputs["Vector"].links[0].from_node
    is_free = feeding.type == "MAPPING" and feeding.vector_type == "POINT" and not feeding.inputs[1].is_linked
    return feeding if is_free else None


def named_set(objects: Sequence[Object], parent: str = "") -> list[Object]:
    """Those of some objects whose names make a set of mouth shapes."""
    matched = _matched(tuple(each.name for each in objects), parent) if len(objects) > 1 else ()
    return [each for each in objects if each.name in matched]


def named_sets(objects: Sequence[Object], collection: str) -> list[list[Object]]:
    """The sets among objects that have no parent. Duplicates are told apart by their .001."""
    copies: dict[str, list[Object]] = {}
    for each in objects:
        copies.setdefault(copy_suffix(each.name), []).append(each)
    whole = named_set(objects, collection)
    if len(copies) == 1:
        return [whole] if whole else []
    shapes = len({original_name(each.name) for each in whole})
    apart = [found for each in copies.values() if 2 * len(found := named_set(each, collection)) > shapes]
    return apart if apart[1:] or not whole else [whole]


def copy_suffix(name: str) -> str:
    return name.removeprefix(original_name(name))


def original_name(name: str) -> str:
    """Without the .001 that Blender gives to a duplicate."""
    return _COPY_SUFFIX.sub("", name)


def eye_drawings(names: Collection[str], parent: str = "") -> dict[int, list[str]]:
    """The names that show the eyes `OPEN`, `HALF_SHUT` and `SHUT`. It is empty if none shows them shut."""
    return _eye_drawings(tuple(names), not _EYE_WORDS.isdisjoint(words(parent)) and not is_mouth(parent))


def is_mouth_itself(part: Object) -> bool:
    """Whether it is a drawn mouth by all appearances."""
    if part.type in PENCIL_TYPES:
        return bool(time_offsets(part) or _matched(tuple(layers_by_name(part)), part.name))
    numbers = [name for name in part.keys() if type(part[name]) is int]  # noqa: SIM118
    if any(map(is_mouth, numbers)) or (numbers and part.get("rhubarb")):
        return True
    names = (part.name, *(slot.name for slot in part.material_slots))
    return any(map(is_mouth, names)) and _has_changing_texture(part)


def could_be_mapped(part: Object) -> bool:
    """Whether the mapping editor would have anything to offer for it."""
    has_numbers = any(type(value) in (int, float) for value in part.values())
    return part.type in PENCIL_TYPES or has_numbers or _has_changing_texture(part)


def _has_changing_texture(part: Object) -> bool:
    if isinstance(part.data, Image):
        return part.data.source == "SEQUENCE"
    return any(node.image.source == "SEQUENCE" or sheet_mover(part, node) for _, node in image_nodes(part))


@lru_cache(maxsize=256)
def _matched(names: tuple[str, ...], label: str) -> frozenset[str]:
    mapping = rigs.detect({label: names}, with_rest=[label])
    return frozenset(
        (*mapping.matched, *rigs.unused(mapping, names, surely=True)) if mapping.has_lips else ()
    )


@lru_cache(maxsize=256)
def _eye_drawings(names: tuple[str, ...], are_all_eyes: bool) -> dict[int, list[str]]:
    spelled = {name: set(words(name)) for name in names if not is_mouth(name)}
    eyes = {name: own for name, own in spelled.items() if are_all_eyes or own & _EYE_WORDS}
    lids = {
        name: next((lid for lid, telling in _LID_WORDS.items() if own & telling), OPEN)
        for name, own in eyes.items()
    }
    # What is left of a name, such as the character's, has to be that of shut eyes: not so "eye shadow".
    rest = {name: own.difference(_EYE_WORDS, _SIDE_WORDS, *_LID_WORDS.values()) for name, own in eyes.items()}
    of_shut_eyes = [rest[name] for name in eyes if lids[name] == SHUT]
    found: dict[int, list[str]] = {}
    for name in (name for name in eyes if rest[name] in of_shut_eyes):
        found.setdefault(lids[name], []).append(name)
    return found
