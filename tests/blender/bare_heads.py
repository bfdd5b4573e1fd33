"""Heads with no mouth rig, and what the eye sees of a mouth that was made on them."""

import bpy

# isort: split
import bmesh  # which exists once bpy is imported
import numpy as np
from mathutils import Vector

from lipsync_addon.track import VISEMES

MADE_KEYS = [*(f"viseme_{name}" for name in VISEMES), "mouthOpen", "mouthSmile", "mouthFrown"]
BALL_CORNERS = {"left": (0.35, -0.88, -0.32), "right": (-0.35, -0.88, -0.32)}
BALL_MOUTH = (0, -0.32, 0.7)  # x, z and width
DEMO_MOUTH = (0, 1.6085, 0.058)


def meshes():
    return [each for each in bpy.context.scene.objects if each.type == "MESH" and each.visible_get()]


def strip_shape_keys():
    for mesh in meshes():
        if mesh.data.shape_keys:
            points = coordinates(mesh.shape_key_add(from_mix=True).data)
            mesh.shape_key_clear()
            mesh.data.vertices.foreach_set("co", points.ravel())
            mesh.data.update()


def ball(**options):
    bpy.ops.mesh.primitive_uv_sphere_add(**options)
    return bpy.context.object


def remeshed(neck, voxel):
    """Replace the scene by one sealed mesh, as a scan is, of all that is above the neck."""
    depsgraph, joined = bpy.context.evaluated_depsgraph_get(), bmesh.new()
    for part in meshes():
        mesh = bpy.data.meshes.new_from_object(part.evaluated_get(depsgraph))
        mesh.transform(part.matrix_world)
        joined.from_mesh(mesh)
    bmesh.ops.remove_doubles(joined, verts=joined.verts, dist=1e-5)
    everything = [*joined.verts, *joined.edges, *joined.faces]
    bmesh.ops.bisect_plane(
        joined, geom=everything, plane_co=(0, 0, neck), plane_no=(0, 0, 1), clear_inner=True
    )
    bmesh.ops.holes_fill(joined, edges=joined.edges)
    bpy.data.batch_remove(list(bpy.data.objects))
    scan = ball()
    joined.to_mesh(scan.data)
    scan.modifiers.new("Remesh", "REMESH").voxel_size = voxel
    bpy.ops.object.modifier_apply(modifier="Remesh")
    return scan


def skin_to_a_bone(part):
    """Return the armature, whose one bone is called Head."""
    bpy.ops.object.armature_add()
    armature = part.parent = bpy.context.object
    armature.data.bones[0].name = "Head"
    part.vertex_groups.new(name="Head").add(range(len(part.data.vertices)), 1, "REPLACE")
    part.modifiers.new("Armature", "ARMATURE").object = armature
    return armature


def show(**weights):
    for keys in bpy.data.shape_keys:
        for key in keys.key_blocks:
            if key.name in MADE_KEYS:
                key.value = weights.get(key.name, 0)


def coordinates(vertices):
    flat = np.empty(3 * len(vertices), np.float32)
    vertices.foreach_get("co", flat)
    return flat.reshape(-1, 3)


def shown(part, **weights):
    """Its evaluated vertices in the world."""
    show(**weights)
    part = part.evaluated_get(bpy.context.evaluated_depsgraph_get())
    matrix = np.array(part.matrix_world)
    return coordinates(part.data.vertices) @ matrix[:3, :3].T + matrix[:3, 3]


def ray(origin, direction=(0, 1, 0)):
    """The point that it meets, its object, and the name of its material."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    is_met, point, _, face, part, _ = bpy.context.scene.ray_cast(depsgraph, Vector(origin), Vector(direction))
    if not is_met:
        return None, None, ""
    slots = part.material_slots
    name = slots[part.evaluated_get(depsgraph).data.polygons[face].material_index].name if slots else ""
    return point, part, name.partition(".")[0]


def hole(mouth, **weights):
    """The height and width of what is seen of the inside from the front, in mm of a mouth that is 50 wide."""
    (x, z, width), ups, acrosses = mouth, np.arange(-24, 12, 0.7), np.arange(-29.9, 30, 2)
    mm = width / 50
    show()
    skin = min(ray((x + 0.1 * mm, -99, z + up * mm))[0].y for up in (-5, 5))
    show(**weights)

    def is_inside(across, up):
        point, part, material = ray((x + across * mm, -99, z + up * mm))
        is_ours = material.startswith("Mouth") or (part and "Teeth" in part.name)
        return point is not None and (
            is_ours or point.y > skin + (14 + across**2 / 30 + max(-12 - up, 0)) * mm
        )

    rows = [up for up in ups if is_inside(0.1, up)]
    widths = [sum(is_inside(across, up) for across in acrosses) * 2 for up in rows[::2]]
    return len(rows) * 0.7, max(widths, default=0)


def assert_speaks(mouth):
    assert hole(mouth)[0] < 2.5
    assert hole(mouth, viseme_PP=1)[0] < 1
    assert 10 < hole(mouth, viseme_aa=1)[0] < 24
    (rounded_height, rounded), (_, spread) = hole(mouth, viseme_U=1), hole(mouth, viseme_I=1)
    assert rounded_height > 4 and rounded < 0.6 * spread


def everything():
    """All that Make Mouth could change, for comparing."""

    def described(part):
        mesh, keys = part.data, part.data.shape_keys
        return {
            "mesh": mesh.name,
            "points": coordinates(mesh.vertices).tobytes(),
            "faces": [(face.vertices[:], face.material_index) for face in mesh.polygons],
            "uvs": [[each.vector[:] for each in layer.uv] for layer in mesh.uv_layers],
            "weights": [[(each.group, each.weight) for each in vertex.groups] for vertex in mesh.vertices],
            "keys": [(key.name, coordinates(key.data).tobytes()) for key in keys.key_blocks]
            if keys
            else None,
            "attributes": sorted(name for name in mesh.attributes.keys() if name[0] != "."),  # noqa: SIM118
            "materials": [slot.name for slot in part.material_slots],
            "modifiers": part.modifiers.keys(),
            "place": (part.parent and part.parent.name, np.round(part.matrix_world, 5).tolist()),
            "properties": [name for name in part.keys() if name != "lipsync"],  # noqa: SIM118
        }

    bpy.context.view_layer.update()
    used = {
        name: sorted(each.name for each in getattr(bpy.data, name) if each.users)
        for name in ("meshes", "materials")
    }
    return used | {part.name: described(part) for part in bpy.data.objects if part.type == "MESH"}
