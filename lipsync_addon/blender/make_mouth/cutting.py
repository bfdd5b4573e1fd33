"""The edits that open a sealed mouth: refining, trimming, cutting and lining."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import bmesh
import numpy as np

from ...mouth_geometry import opening
from ...mouth_geometry.lips import Lips
from .mesh_editor import MeshEditor

_MOST_HALVINGS = 14
_THINNEST = 0.03  # the share of an edge that a cut leaves at least


def refine(editor: MeshEditor, vertices: np.ndarray) -> None:
    """Halve the long edges near the mouth, starting from those at these vertices."""
    faces = _faces_at(editor.mesh.verts[index] for index in vertices)
    for _ in range(_MOST_HALVINGS):
        edges = _triangulated(editor, faces)
        starts, ends = (editor.places(edge.verts[end] for edge in edges) for end in (0, 1))
        longest_first = np.argsort(-np.linalg.norm(ends - starts, axis=1).round(3), kind="stable")
        too_long = longest_first[opening.is_too_long(starts, ends)[longest_first]]
        if not len(too_long):
            return
        _triangulated(editor, [face for index in too_long for face in edges[index].link_faces])
        faces = _faces_at([_halve(edges[index]) for index in too_long])


def trim(editor: MeshEditor, field: np.ndarray, near: np.ndarray) -> None:
    """Delete the skin where `field` is above 0. It and the mask `near` have a value for each vertex."""
    value = {editor.mesh.verts[index]: field[index] for index in np.flatnonzero(near)}
    _edges_along_zero(editor, value, lambda _place: True)
    bmesh.ops.delete(editor.mesh, geom=[vertex for vertex in value if value[vertex] > 0], context="VERTS")


def cut(editor: MeshEditor, lips: Lips, field: np.ndarray, near: np.ndarray) -> None:
    """Part the lips where `field` is 0."""
    value = {editor.mesh.verts[index]: field[index] for index in np.flatnonzero(near)}
    slit = _edges_along_zero(editor, value, lambda place: opening.is_on_cut(lips, place)[0])
    bmesh.ops.split_edges(editor.mesh, edges=slit)
    for vertex in dict.fromkeys(n for own in value for n in _neighbours(own) if n not in value):
        sides = {np.sign(value[each]) for each in _neighbours(vertex) if each in value}
        place = editor.places([vertex])
        if vertex.is_boundary and len(sides) == 1 and opening.is_on_cut(lips, place)[0]:
            editor.move_to(vertex, place[0] + (0, 0, sides.pop() * opening.PARTING))


def crease(editor: MeshEditor, rim: np.ndarray) -> None:
    """Keep Subdivision Surface from rounding the lips' edges, which would leave them ajar."""
    layers = editor.mesh.edges.layers.float
    sharpness = layers.get("crease_edge") or layers.new("crease_edge")
    for edge in (edge for index in rim for edge in editor.mesh.verts[index].link_edges if edge.is_boundary):
        edge[sharpness] = 1


def line(editor: MeshEditor, rings: dict[int, np.ndarray], material: int) -> None:
    """Extrude the lips' open edges through `rings`, which has the places for each of their vertices.

    The first ring is the thickness of the lips, and keeps their material.
    """
    mesh = editor.mesh
    origin = mesh.verts.layers.int.new("lipsync_origin")
    mesh.verts.ensure_lookup_table()
    rim = dict.fromkeys(mesh.verts[index] for index in rings)
    for vertex, index in zip(rim, rings, strict=True):
        vertex[origin] = index
    edges = list(
        dict.fromkeys(e for v in rim for e in v.link_edges if e.is_boundary and e.other_vert(v) in rim)
    )
    for ring in range(len(next(iter(rings.values())))):
        made = bmesh.ops.extrude_edge_only(mesh, edges=edges)["geom"]
        vertices = [each for each in made if isinstance(each, bmesh.types.BMVert)]
        for vertex in vertices:
            editor.move_to(vertex, rings[vertex[origin]][ring])
        for face in (each for each in made if isinstance(each, bmesh.types.BMFace)):
            if ring:
                face.material_index = material
                editor.shade(face, (0, -1, 0))  # evenly, as darkness is
            else:
                editor.shade(face, (0, 0, 0))  # by its own shape
        edges = [each for each in made if isinstance(each, bmesh.types.BMEdge)]
    bmesh.ops.weld_verts(mesh, targetmap=dict.fromkeys(vertices[1:], vertices[0]))
    mesh.verts.layers.int.remove(origin)


def _halve(edge: Any) -> Any:
    """Split it and its triangles, and return the new vertex."""
    opposite = [(corner.face, corner.link_loop_prev.vert) for corner in edge.link_loops]
    _, middle = bmesh.utils.edge_split(edge, edge.verts[0], 0.5)
    for face, vertex in opposite:
        bmesh.utils.face_split(face, middle, vertex, use_exist=True)
    return middle


def _edges_along_zero(
    editor: MeshEditor, value: dict[Any, float], is_wanted: Callable[[np.ndarray], bool]
) -> list[Any]:
    """New edges through the faces in which the value changes its sign."""
    _triangulated(editor, [face for edge in _crossing(value) for face in edge.link_faces])
    on_line = []
    for edge in _crossing(value):
        start, end = edge.verts
        share = np.clip(value[start] / (value[start] - value[end]), _THINNEST, 1 - _THINNEST)
        if is_wanted(np.array([[1 - share, share]]) @ editor.places(edge.verts)):
            on_line.append(bmesh.utils.edge_split(edge, start, share)[1])
    return bmesh.ops.connect_verts(editor.mesh, verts=on_line)["edges"]


def _neighbours(vertex: Any) -> list[Any]:
    return [edge.other_vert(vertex) for edge in vertex.link_edges]


def _faces_at(vertices: Iterable[Any]) -> list[Any]:
    return list(dict.fromkeys(face for vertex in vertices for face in vertex.link_faces))


def _crossing(value: dict[Any, float]) -> list[Any]:
    return [
        edge
        for vertex, own in value.items()
        for edge in vertex.link_edges
        if own > 0 > value.get(edge.other_vert(vertex), 0)
    ]


def _triangulated(editor: MeshEditor, faces: list[Any]) -> list[Any]:
    """Make triangles of these faces, and return all their edges."""
    triangles = [face for face in faces if len(face.verts) == 3]
    if others := [face for face in dict.fromkeys(faces) if len(face.verts) > 3]:
        triangles += bmesh.ops.triangulate(editor.mesh, faces=others)["faces"]
    return list(dict.fromkeys(edge for face in triangles if face.is_valid for edge in face.edges))
