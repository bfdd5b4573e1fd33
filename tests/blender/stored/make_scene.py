"""Store a scene for later releases to open. Run it, on the oldest bpy, when the stored data gets a version:

python -m tests.blender.stored.make_scene scene-VERSION.blend
"""

import json
import os
import sys
from pathlib import Path

import bpy

import lipsync_addon
from lipsync_addon.blender import baking
from lipsync_addon.blender.headless import demo_head
from tests.blender.stage import HEAD, TEETH, hand_key, lipsync, nudge, play, shape_keys


def keep_the_lips(mesh):
    """The rest of the head would make the file large."""
    import bmesh

    editable, lips = bmesh.new(), mesh.materials.find("Lips")
    editable.from_mesh(mesh)
    bmesh.ops.delete(editable, geom=[f for f in editable.faces if f.material_index != lips], context="FACES")
    editable.to_mesh(mesh)


if __name__ == "__main__":
    lipsync_addon.register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene, avatar = bpy.context.scene, demo_head.build_head()
    unneeded = [part for part in avatar.children if part.name not in (HEAD, TEETH)]
    bpy.data.batch_remove([*unneeded, *(part.data for part in unneeded)])
    for block in shape_keys(TEETH).key_blocks[1:]:
        if block.name != "mouthOpen":
            bpy.data.objects[TEETH].shape_key_remove(block)
    keep_the_lips(bpy.data.objects[HEAD].data)
    hand_key("eyesClosed", {10: 0, 12: 1, 15: 0})
    track = lipsync_addon.analyze(Path(demo_head.__file__).with_name("demo_line") / "hello.ogg")
    avatar.lipsync.strength = 0.8
    lipsync.edit_mapping()
    for frame in (1, 201):
        baking.bake_track(scene, avatar, track, frame=frame, name=f"From {frame}")
    scene.frame_set(10)
    lipsync.add_cue(shape="G")
    nudge("viseme_aa", 240, 0.95)
    scene["played"] = json.dumps(play(range(0, 350, 5)).round(4).tolist())
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(sys.argv[-1]).absolute()), compress=True)
    os._exit(0)
