"""What a whole scene plays, by name, so that a stored scene can carry a record of it."""

import bpy


def playback(frames):
    """Each shape key, bone, custom number and object's visibility in renders, on these frames."""
    scene, played = bpy.context.scene, {}
    for frame in frames:
        scene.frame_set(frame)
        for name, value in _values(scene):
            played.setdefault(name, []).append(round(float(value), 5))
    return played


def _values(scene):
    for part in scene.objects:
        if part.type == "MESH":
            yield f"{part.name}/rendered", not part.hide_render
            for block in part.data.shape_keys.key_blocks[1:] if part.data.shape_keys else ():
                yield f"{part.name}/{block.name}", block.value
        elif part.type == "ARMATURE":
            yield from _pose(part.evaluated_get(bpy.context.evaluated_depsgraph_get()))


def _pose(armature):
    """Turns and moves from the rest pose, with constraints, in the armature's space."""
    for bone in armature.pose.bones:
        turn = (bone.matrix @ bone.bone.matrix_local.inverted()).to_euler()
        move = bone.head - bone.bone.head_local
        for axis, radians, metres in zip("xyz", turn, move, strict=True):
            yield f"{armature.name}/{bone.name}/turn {axis}", radians
            yield f"{armature.name}/{bone.name}/move {axis}", metres
    for name, value in armature.items():
        if isinstance(value, float):
            yield f"{armature.name}/{name}", value
