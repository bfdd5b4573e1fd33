"""Making a mouth of cut-outs from a folder of pictures that are named for their shapes."""

from __future__ import annotations

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Collection, Image, Material, Object

from .. import rigs
from ..errors import refusal
from ..motion import FACE_LAYERS, Layer
from ..notices import Notice, few
from ..rigs import numbered
from ..rigs.switching import DrawingSet
from . import drawn
from .storage import face_properties
from .targets.kinds.selector import EYES, MOUTH, Selector
from .transaction import transaction

NAME, EYES_NAME = "Mouth", "Eyes"
SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tga", ".tif", ".tiff", ".bmp", ".exr")
_IN_FRONT = 0.002  # metres; cards in one plane would flicker
_LONGEST_NAME = 55  # bytes; Blender 4 cuts a name at 63, which would take away its shape


def add(folder: Path, collection: Collection) -> tuple[Object, list[Notice]]:
    """An empty with a picture beneath it for each shape, facing the front view. Also returns warnings.

    Pictures of open and shut eyes go beneath an empty of their own, by which they can be placed.
    """
    paths = _pictures_in(folder)
    named = {_object_name(path): path for path in paths}
    eyes = drawn.eye_drawings(named)
    eye_pictures = {name: named[name] for names in eyes.values() for name in names}
    pictures, mapping, warnings = _mouth_pictures(
        folder, [p for p in paths if p not in eye_pictures.values()]
    )
    resting = DrawingSet(mapping, pictures, exclusive=True).of_shape("X")[0][0]
    with transaction() as undo:
        images: dict[str, Any] = {name: _load(path, undo) for name, path in (pictures | eye_pictures).items()}
        pixels = max(images[name].size[0] for name in pictures)  # to a metre
        root = _add_empty(NAME, collection)
        cards = {name: _add_card(name, image, pixels, root) for name, image in images.items()}
        labels = dict(enumerate(pictures))
        mouths = {number: [cards[name]] for number, name in labels.items()}
        Selector(root, MOUTH).connect(mouths, labels, list(pictures).index(resting), undo)
        if eyes:
            holder = _add_empty(EYES_NAME, collection)
            holder.parent = root
            holder.location = _place_of_eyes(images[resting], images[eyes[drawn.SHUT][0]], pixels)
            for name in eye_pictures:
                cards[name].parent = holder
            lids = {drawn.OPEN: [], **{lid: [cards[name] for name in names] for lid, names in eyes.items()}}
            Selector(holder, EYES).connect(lids, drawn.LID_LABELS, drawn.OPEN, undo)
            _switch_on_blinks(root)
    _show_textures_in_solid_view()
    return root, warnings


def _switch_on_blinks(root: Any) -> None:
    """They are all that pictures can act."""
    root.lipsync.face = True
    for layer in FACE_LAYERS:
        setattr(root.lipsync, face_properties.switch_name(layer), layer is Layer.BLINKS)


def _add_empty(name: str, collection: Collection) -> Object:
    empty = bpy.data.objects.new(name, None)
    empty.empty_display_type, empty.empty_display_size = "CIRCLE", 0.6
    collection.objects.link(empty)
    return empty


def _add_card(name: str, image: Image, pixels: int, parent: Object) -> Object:
    card = bpy.data.objects.new(name, _card(image, pixels))
    parent.users_collection[0].objects.link(card)
    card.parent = parent
    return card


def _place_of_eyes(mouth: Any, eyes: Any, pixels: int) -> tuple[float, float, float]:
    """Pictures of one size are layers of one canvas, and lie on each other. Other eyes go above the mouth."""
    is_one_canvas = mouth.size[:] == eyes.size[:]
    return 0, -_IN_FRONT, 0 if is_one_canvas else (mouth.size[1] + eyes.size[1]) / 2 / pixels


def _show_textures_in_solid_view() -> None:
    """By default it shows a material's plain colour, in which all the drawings are one grey card."""
    spaces: Any = (space for screen in bpy.data.screens for area in screen.areas for space in area.spaces)
    for shading in (space.shading for space in spaces if space.type == "VIEW_3D"):
        if shading.color_type == "MATERIAL":
            shading.color_type = "TEXTURE"  # which still gives that colour to whatever has no texture


def _pictures_in(folder: Path) -> list[Path]:
    try:
        return sorted(
            each for each in folder.iterdir() if each.suffix.lower() in SUFFIXES and each.name[0] != "."
        )
    except OSError as error:
        raise refusal(
            "folder-unreadable",
            "{path}: cannot be read as a folder: {cause}",
            path=folder,
            cause=error.strerror,
        ) from error


def _mouth_pictures(folder: Path, paths: list[Path]) -> tuple[dict[str, Path], rigs.Mapping, list[Notice]]:
    """The best set among a folder's pictures, by the name of their object."""
    named = {_object_name(path): path for path in paths[::-1]}
    warnings, mapping = [], rigs.detect({NAME: sorted(named)}, with_rest=[NAME])
    if not mapping.has_lips and len(paths) > 1 and all(path.stem[-1].isdigit() for path in paths):
        in_order = sorted(paths, key=lambda path: (len(path.stem), path.stem))
        guessed = numbered.in_order("", [path.stem for path in in_order])
        by_stem = {path.stem: path for path in paths}
        named = {f"mouth_{s}": by_stem[mix[0][0]] for s, mix in (guessed.shapes or guessed.visemes).items()}
        mapping = rigs.detect({NAME: sorted(named)}, with_rest=[NAME])
        warnings.append(
            Notice(
                "pictures-numbered",
                "{path}: the pictures have only numbers, so their order was guessed",
                path=folder,
            )
        )
    if not mapping.has_lips or not DrawingSet(mapping, named, exclusive=True).can_open:
        raise refusal(
            "no-mouth-pictures",
            "{path}: no set of mouth pictures. Name them for their shapes: "
            "A.png to H.png and X.png, or AI.png, MBP.png and so on, or open.png and closed.png",
            path=folder,
        )
    pictures = {
        name: named[name] for name in sorted((*mapping.matched, *rigs.unused(mapping, list(named), True)))
    }
    if others := [path.name for path in paths if path not in pictures.values()]:
        warnings.append(
            Notice(
                "pictures-left-out",
                "{path}: left out, as no shape of the set: {names}",
                path=folder,
                names=few(others),
            )
        )
    return pictures, mapping, warnings


def _object_name(path: Path) -> str:
    return path.stem.encode(errors="replace")[-_LONGEST_NAME:].decode(errors="ignore")


def _load(path: Path, undo: ExitStack) -> Image:
    """Packed, so that the file needs no other."""
    unreadable = refusal("picture-unreadable", "{path}: Blender cannot read it as a picture", path=path)
    try:
        image: Any = bpy.data.images.load(str(path.absolute()))
    except RuntimeError as error:
        raise unreadable from error
    undo.callback(bpy.data.images.remove, image)
    if not image.size[0]:
        raise unreadable
    image.pack()
    return image


def _card(image: Any, pixels: int) -> Any:
    right, top = (size / pixels / 2 for size in image.size)
    mesh: Any = bpy.data.meshes.new(image.name)
    mesh.from_pydata(
        [(-right, 0, -top), (right, 0, -top), (right, 0, top), (-right, 0, top)], [], [(0, 1, 2, 3)]
    )
    mesh.uv_layers.new().data.foreach_set("uv", (0, 0, 1, 0, 1, 1, 0, 1))
    mesh.materials.append(_material(image))
    return mesh


def _material(image: Image) -> Material:
    """It shows the picture's own colours, in any light."""
    material: Any = bpy.data.materials.new(image.name)
    if not material.node_tree:  # from Blender 5, every material has one
        material.use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    surface = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    texture = nodes.new("ShaderNodeTexImage")
    texture.image, texture.extension, texture.location = image, "CLIP", (-400, 200)
    links.new(texture.outputs["Color"], surface.inputs["Emission Color"])
    links.new(texture.outputs["Alpha"], surface.inputs["Alpha"])
    surface.inputs["Base Color"].default_value = (0, 0, 0, 1)
    surface.inputs["Specular IOR Level"].default_value = 0
    surface.inputs["Emission Strength"].default_value = 1
    nodes.active, material.surface_render_method = texture, "BLENDED"
    return material
