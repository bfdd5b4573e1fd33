"""Store scenes for later releases to open. When the stored data gets a version, run this on bpy 4.2 and 4.5:

python -m tests.blender.stored.make_scene scene-VERSION-BLENDER.blend

bpy 4.2 has no sound, so there all lines are imported files.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import bpy

import lipsync_addon
from lipsync_addon.blender.headless.demo import demo_head
from tests.blender.stage import HEAD, TEETH, curve, hand_key, lipsync, nudge, play, shape_keys, speak

SOUND = Path(demo_head.__file__).with_name("line") / "hello.ogg"
FRAMES = range(0, 760, 3)


def keep_the_lips(avatar):
    """The rest of the head would make the file large."""
    import bmesh

    unneeded = [part for part in avatar.children if part.name not in (HEAD, TEETH)]
    bpy.data.batch_remove([*unneeded, *(part.data for part in unneeded)])
    for block in shape_keys(TEETH).key_blocks[1:]:
        if block.name != "mouthOpen":
            bpy.data.objects[TEETH].shape_key_remove(block)
    mesh, editable = bpy.data.objects[HEAD].data, bmesh.new()
    lips = mesh.materials.find("Lips")
    editable.from_mesh(mesh)
    bmesh.ops.delete(editable, geom=[f for f in editable.faces if f.material_index != lips], context="FACES")
    editable.to_mesh(mesh)


def map_a_jaw_bone_and_another_key(avatar):
    bpy.ops.object.mode_set(mode="EDIT")
    bone = avatar.data.edit_bones.new("Chin")
    bone.head, bone.tail, bone.use_deform = (0, 0, 1.62), (0, -0.1, 1.6), False
    bpy.ops.object.mode_set(mode="OBJECT")
    lipsync.edit_mapping()
    avatar.lipsync.jaw_bone, avatar.lipsync.jaw_degrees = "Chin", 7
    lipsync.add_mapping_row()
    row = avatar.lipsync.rows[avatar.lipsync.row_index]
    row.target, row.key, row.weight = "viseme aa", "mouthOpen", 0.25


def bake_four_lines(scene, folder):
    """One with an edited cue, one with hand-made keyframes, one with a deleted keyframe, and one on twos."""
    for suffix in (".json", ".adxlip"):
        lipsync_addon.write(lipsync_addon.analyze(SOUND), folder / f"hello{suffix}")
    if bpy.app.build_options.audaspace:
        bpy.data.texts.new("Script").write(SOUND.with_suffix(".txt").read_text())
        lipsync.bake(filepath=str(SOUND), text="Script")
        bpy.data.sounds[0].pack()
        bpy.data.sounds[0].filepath = "//hello.ogg"
    else:
        speak(folder / "hello.json", 1)
    scene.frame_set(10)
    lipsync.add_cue(shape="G")
    speak(folder / "hello.json", 201)
    nudge("viseme_aa", 240, 0.95)
    hand_key("viseme_U", {260.5: 0.4})
    speak(folder / "hello.json", 401)
    points = curve("viseme_aa").keyframe_points
    points.remove(max((point for point in points if point.co.x > 401), key=lambda point: point.co.y))
    scene.lipsync.lines[0].avatar.lipsync.stepped = True
    speak(folder / "hello.adxlip", 601)
    scene.lipsync.lines[0].avatar.lipsync.stepped = False


if __name__ == "__main__":
    lipsync_addon.register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene, avatar = bpy.context.scene, demo_head.build_head()
    keep_the_lips(avatar)
    map_a_jaw_bone_and_another_key(avatar)
    hand_key("eyesClosed", {10: 0, 12: 1, 15: 0})
    avatar.lipsync.strength = 0.8
    with tempfile.TemporaryDirectory() as folder:
        bake_four_lines(scene, Path(folder))
        scene.lipsync.line_index = 0
        lipsync.export_file(filepath=f"{folder}/first.tsv")
        scene["exported"] = Path(folder, "first.tsv").read_text()
        chin = avatar.pose.bones["Chin"]
        scene["played"] = json.dumps(play(FRAMES).round(5).tolist())
        scene["jaw"] = [scene.frame_set(frame) or chin.rotation_quaternion.angle for frame in FRAMES]
        bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/scene.blend", compress=True, relative_remap=False)
        Path(sys.argv[-1]).write_bytes(Path(folder, "scene.blend").read_bytes())
    os._exit(0)
