"""Making materials fit for Workbench, which shows one picture of each, and knows only that one's alpha."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ....notices import Notice, few

_PLAIN = (0.6, 0.5, 0.45)  # in place of a picture that is missing


def prepare(parts: Iterable[Object]) -> list[Notice]:
    """It changes the materials for good, so it is for a scene that is not saved. Returns warnings."""
    materials: set[Any] = {slot.material for part in parts for slot in part.material_slots}
    missing = []
    for material in (each for each in materials if each and each.node_tree):
        missing += _drop_missing_pictures(material)
        if shader := next((n for n in material.node_tree.nodes if n.type == "BSDF_PRINCIPLED"), None):
            _show_colour_and_alpha(material, shader)
    if not missing:
        return []
    return [Notice("textures-missing", "these textures are missing: {names}", names=few(sorted(missing)))]


def _drop_missing_pictures(material: Any) -> list[str]:
    """They would be magenta, or black."""
    nodes = material.node_tree.nodes
    lost = [node for node in nodes if node.type == "TEX_IMAGE" and node.image and not node.image.size[0]]
    names = [bpy.path.basename(node.image.filepath) or node.image.name for node in lost]
    for node in lost:
        nodes.remove(node)
        material.diffuse_color[:3] = _PLAIN
    return names


def _show_colour_and_alpha(material: Any, shader: Any) -> None:
    colour, (mask, is_its_alpha) = _source(shader.inputs["Base Color"])[0], _source(shader.inputs["Alpha"])
    if not mask:
        material.diffuse_color[3] = shader.inputs["Alpha"].default_value
    elif not (colour and colour.image == mask.image and is_its_alpha):
        tint = shader.inputs["Base Color"].default_value
        picture = _masked(colour and colour.image, tint, mask.image, is_its_alpha)
        colour = material.node_tree.nodes.new("ShaderNodeTexImage")
        colour.image = picture
    if colour:
        material.node_tree.nodes.active = colour


def _source(socket: Any) -> tuple[Any, bool]:
    """The nearest image node that feeds a socket, and whether by its alpha."""
    links = list(socket.links)
    for link in links:
        if link.from_node.type == "TEX_IMAGE" and link.from_node.image:
            return link.from_node, link.from_socket.name == "Alpha"
        links += [each for entry in link.from_node.inputs for each in entry.links if each not in links]
    return None, False


def _masked(colour: Any, tint: Any, mask: Any, is_its_alpha: bool) -> Any:
    width, height = (colour or mask).size
    pixels = np.empty((height, width, 4), np.float32)
    pixels[:] = _pixels(colour) if colour else np.power(tint[:], 1 / 2.2)
    cover = _pixels(mask)[..., 3 if is_its_alpha else 0]
    rows, columns = np.arange(height) * len(cover) // height, np.arange(width) * cover.shape[1] // width
    pixels[..., 3] = cover[np.ix_(rows, columns)]
    picture: Any = bpy.data.images.new(mask.name, width, height, alpha=True)
    picture.pixels.foreach_set(pixels.ravel())
    return picture


def _pixels(image: Any) -> np.ndarray:
    pixels = np.empty((*image.size[:][::-1], image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels
