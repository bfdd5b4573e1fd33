"""Telling which objects may hold a drawn mouth: Grease Pencil, cut-outs, textures or a number."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from bpy.types import Image, Material, Object

from .. import rigs
from ..rigs.names import is_mouth

PENCIL_TYPES = ("GREASEPENCIL", "GPENCIL")  # the second is Blender 4.2's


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
