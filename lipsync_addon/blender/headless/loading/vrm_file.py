"""Reading a .vrm: a GLB whose extension says which morph targets make each expression."""

from __future__ import annotations

import json
import math
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ....errors import refusal
from ....rigs import vrm

_HEADER = struct.Struct("<4sIII4s")  # of the file, and of its first chunk
_LONGEST_NAME = 55  # bytes; Blender 4 cuts a shape key's name at 63


def as_glb(path: Path) -> bytes:
    """The file as Blender's glTF importer takes it, with its targets' names and presets on the meshes."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise refusal(
            "vrm-unreadable", "{path}: cannot be read: {cause}", path=path, cause=error.strerror
        ) from error
    try:
        magic, _, total, length, _ = _HEADER.unpack_from(content)
        if magic != b"glTF" or total > len(content):
            raise ValueError
        document = json.loads(content[_HEADER.size : _HEADER.size + length])
        _note_presets(document)
    except (struct.error, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise refusal("vrm-damaged", "{path}: not a VRM file, or a damaged one", path=path) from error
    text, binary = json.dumps(document).encode(), content[_HEADER.size + length : total]
    text += b" " * (-len(text) % 4)
    return (
        _HEADER.pack(b"glTF", 2, _HEADER.size + len(text) + len(binary), len(text), b"JSON") + text + binary
    )


def _note_presets(document: dict[str, Any]) -> None:
    meshes = document.get("meshes", [])
    names = [_name_targets(mesh) for mesh in meshes]
    binds: dict[int, dict[str, dict[str, float]]] = {}
    for preset, mesh, target, weight in _binds(document):
        # Exporters leave binds to meshes and targets that they have taken out.
        if 0 <= mesh < len(meshes) and 0 <= target < len(names[mesh]) and weight and math.isfinite(weight):
            binds.setdefault(mesh, {}).setdefault(preset, {})[names[mesh][target]] = weight
    for mesh, presets in binds.items():
        meshes[mesh]["extras"][vrm.BINDS] = json.dumps(presets)
        meshes[mesh]["extras"][vrm.RULES] = json.dumps(vrm.rules_of(document["extensions"]))
    required = [name for name in document.pop("extensionsRequired", ()) if not name.startswith("VRM")]
    document |= {"extensionsRequired": required} if required else {}


def _name_targets(mesh: dict[str, Any]) -> list[str]:
    """Version 0.x keeps the names on each primitive, where Blender does not look."""
    first = mesh["primitives"][0]
    mesh["extras"] = extras = mesh.get("extras") or {}
    given = extras.get("targetNames") or (first.get("extras") or {}).get("targetNames") or []
    names: list[str] = []
    for index in range(len(first.get("targets", ()))):
        name = str(given[index]) if index < len(given) else ""
        name = name.encode(errors="replace")[-_LONGEST_NAME:].decode(errors="ignore")
        names.append(name if name and name not in ("Basis", *names) else f"{name or 'target'}_{index}")
    extras |= {"targetNames": names} if names else {}
    return names


def _binds(document: dict[str, Any]) -> Iterator[tuple[str, int, int, float]]:
    """Each preset with the index of a mesh, that of one of its targets, and a weight from 0 to 1."""
    extensions, nodes = document.get("extensions", {}), document.get("nodes", [])
    if "VRMC_vrm" in extensions:
        presets = extensions["VRMC_vrm"].get("expressions", {}).get("preset", {})
        for preset in (preset for preset in vrm.PRESETS if preset in presets):
            for bind in (
                each for each in presets[preset].get("morphTargetBinds", ()) if 0 <= each["node"] < len(nodes)
            ):
                yield preset, nodes[bind["node"]].get("mesh", -1), bind["index"], bind["weight"]
        return
    for group in extensions.get("VRM", {}).get("blendShapeMaster", {}).get("blendShapeGroups", ()):
        if preset := vrm.preset_of(group.get("presetName", ""), group.get("name", "")):
            for bind in group.get("binds", ()):
                yield preset, bind["mesh"], bind["index"], bind.get("weight", 100) / 100
