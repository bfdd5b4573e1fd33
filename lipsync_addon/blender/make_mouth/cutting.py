"""The three edits that open a sealed mouth: finer faces, a cut between the lips, and a lining."""

from __future__ import annotations

from typing import Any

import bmesh
import numpy as np

from ...mouth_geometry import opening
from ...mouth_geometry.lips import Lips
from .mesh_editor import MeshEditor

_MOST_HALVINGS = 14


def refine(editor: MeshEditor, vertices: np.ndarray) -> None:
    """Halve the long edges near the mouth, starting from those at these vertices."""
    edges = list(dict.fromkeys(edge for index in vertices for edge in editor.mesh.verts[index].link_edges))
    faces = list(dict.fromkeys(face for edge in edges for face in edge.link_faces))
    for _ in range(_MOST_HALVINGS):
        edges = _triangulated(editor, faces)
        ends = editor.places(vertex for edge in edges for vertex in edge.verts)
        too_long = [
            edge
            for edge, is_long in zip(edges, opening.is_too_long(ends[::2], ends[1::2]), strict=True)
            if is_long
        ]
        if not too_long:
            return
        middles = [bmesh.utils.edge_split(edge, edge.verts[0], 0.5)[1] for edge in too_long]
        faces = list(dict.fromkeys(face for vertex in middles for face in vertex.link_faces))


def cut(editor: MeshEditor, lips: Lips, field: np.ndarray, on_skin: np.ndarray) -> None:
    """Part the skin where `field` is 0. It and the mask `on_skin` have a value for each vertex."""
    near = [editor.mesh.verts[index] for index in np.flatnonzero(on_skin)]
    value = {vertex: field[vertex.index] for vertex in near}
    _triangulated(editor, list(dict.fromkeys(f for edge in _crossing(value) for f in edge.link_faces)))
    on_line = []
    for edge in _crossing(value):
        start, end = edge.verts
        share = np.clip(value[start] / (value[start] - value[end]), 0.02, 0.98)
        if opening.is_on_cut(lips, np.array([[1 - share, share]]) @ editor.places(edge.verts))[0]:
            on_line.append(bmesh.utils.edge_split(edge, start, share)[1])
    slit = bmesh.ops.connect_verts(editor.mesh, verts=on_line)["edges"]
    bmesh.ops.split_edges(editor.mesh, edges=slit)

    neighbours = (edge.other_vert(vertex) for vertex in near for edge in vertex.link_edges)
    for vertex in dict.fromkeys(each for each in neighbours if each not in value and each.is_boundary):
        sides = {
            np.sign(value[other]) for edge in vertex.link_edges if (other := edge.other_vert(vertex)) in value
        }
        place = editor.places([vertex])
        if len(sides) == 1 and opening.is_on_cut(lips, place)[0]:
            editor.move_to(vertex, place[0] + (0, 0, sides.pop() * opening.PARTING))


def clear(editor: MeshEditor, vertices: np.ndarray) -> None:
    bmesh.ops.delete(editor.mesh, geom=[editor.mesh.verts[index] for index in vertices], context="VERTS")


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
            editor.use_own_normals(face)
            face.material_index = material if ring else face.material_index
        edges = [each for each in made if isinstance(each, bmesh.types.BMEdge)]
    bmesh.ops.weld_verts(mesh, targetmap=dict.fromkeys(vertices[1:], vertices[0]))
    mesh.verts.layers.int.remove(origin)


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
    others = [face for face in faces if len(face.verts) > 3]
    triangles += bmesh.ops.triangulate(editor.mesh, faces=others)["faces"]
    return list(dict.fromkeys(edge for face in triangles if face.is_valid for edge in face.edges))
