"""Store scenes for later releases to open. Before the stored data changes, run on bpy 4.2 and 4.5:

python -m tests.blender.stored.make_scene tests/blender/stored/scene-VERSION-BLENDER.blend

| Character | Has |
|---|---|
| Anna | A happy face whose head bone is keyed directly. Her second line is sad, and has every kind of edit |
| Ben | A face over a body clip, eye bones, a look target, and a jaw bone in a mapping of his own |
| Puppet | Poses |
| Mouth | Cut-outs, with an edited cue |

The scene's properties `played` and `edits` record what it plays, and on which frames it was edited.
bpy 4.2 has no sound, so there all lines are imported files.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
import soundfile
from mathutils import Euler

import lipsync_addon
from lipsync_addon.blender.headless.demo import demo_head
from tests.blender.stage import activate, curve, fcurves, lipsync, speak
from tests.blender.stored.playback import playback

SOUND = Path(demo_head.__file__).with_name("line") / "hello.ogg"
WORDS = "Hello! Pop a few words in my mouth, and my Xochitl will move for you."
TALK, EDITED_LINE, LAST_LINES, END = 11, 301, 451, 600  # frames
# Each of Rhubarb's shapes: how far the chin turns, how far the lips pout, and a property.
POSES = {"A": (-0.05, 0, 0), "B": (0.05, 0, 0), "C": (0.2, 0, 0), "D": (0.4, 0, 0.5), "E": (0.2, 0.01, 0)}
POSES |= {"F": (0.05, 0.03, 0), "X": (0, 0, 0)}


def small_head(name, x):
    """The demo head's lips, and the few faces that each shape key moves most. More makes a large file."""
    armature = demo_head.build_head()
    armature.name, armature.location.x, armature.lipsync.face = name, x, True
    for part in armature.children:
        if part.data.shape_keys:
            part.name = f"{name} {part.name.removeprefix('Wolf3D_')}"
            part.data.name = part.name
            thin_out(part)
        else:
            bpy.data.meshes.remove(part.data)
    return armature


def thin_out(part):
    import bmesh

    blocks = part.data.shape_keys.key_blocks
    rest = np.array([point.co for point in blocks[0].data])
    moves = {block: np.abs([point.co for point in block.data] - rest).sum(axis=1) for block in blocks[1:]}
    most_moved = {index for distances in moves.values() for index in np.argsort(distances)[-6:]}
    for block, distances in moves.items():
        if not distances.any() and "Head" not in part.name:
            part.shape_key_remove(block)
    editable, lips = bmesh.new(), part.data.materials.find("Lips")
    editable.from_mesh(part.data)
    unneeded = [
        face
        for face in editable.faces
        if face.material_index != lips and most_moved.isdisjoint(vertex.index for vertex in face.verts)
    ]
    bmesh.ops.delete(editable, geom=unneeded, context="FACES")
    editable.to_mesh(part.data)


def add_bones(armature, heads, parent=None):
    activate(armature.name)
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (x, y, z) in heads.items():
        bone = armature.data.edit_bones.new(name)
        bone.head, bone.tail = (x, y, z), (x, y - 0.05, z)
        bone.parent = armature.data.edit_bones.get(parent or "")
    bpy.ops.object.mode_set(mode="OBJECT")


def make_anna():
    anna = small_head("Anna", -0.5)
    anna.lipsync.mood, anna.lipsync.seed, anna.lipsync.strength = "happy", 3, 0.9


def make_ben():
    ben = small_head("Ben", 0.5)
    eyes = {"LeftEye": (0.04, -0.06, 1.67), "RightEye": (-0.04, -0.06, 1.67)}
    add_bones(ben, eyes | {"Chin": (0, 0, 1.62)}, "Head")
    for side in ("Left", "Right"):
        bpy.data.objects[f"Ben Eye{side}"].vertex_groups[0].name = f"{side}Eye"
    for name in ("Spine", "Head"):
        bone = ben.pose.bones[name]
        for frame, radians in ((1, 0), (200, 0.15), (END, -0.1)):
            bone.rotation_quaternion = Euler((0, radians, 0)).to_quaternion()
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    ben.animation_data.action.name = "Body"
    target = bpy.data.objects.new("Bird", None)
    bpy.context.scene.collection.objects.link(target)
    for frame, target.location in ((1, (0, -2, 1.7)), (END, (1.2, -2, 2))):
        target.keyframe_insert("location", frame=frame)
    ben.lipsync.look_at, ben.lipsync.look_object, ben.lipsync.brows_amount = "object", target, 1.5
    lipsync.edit_mapping()
    ben.lipsync.jaw_bone, ben.lipsync.jaw_degrees = "Chin", 7


def make_puppet():
    puppet = bpy.data.objects.new("Puppet", bpy.data.armatures.new("Puppet"))
    bpy.context.scene.collection.objects.link(puppet)
    puppet.location = (0, -1.5, 0)
    add_bones(puppet, {"Chin": (0, 0, 1.5), "Lips": (0, -0.05, 1.52)})
    chin, lips = puppet.pose.bones["Chin"], puppet.pose.bones["Lips"]
    for shape, (turn, pout, tongue) in POSES.items():
        chin.rotation_quaternion = Euler((turn, 0, 0)).to_quaternion()
        lips.location.y, puppet["tongue"] = pout, float(tongue)
        chin.keyframe_insert("rotation_quaternion", frame=1)
        lips.keyframe_insert("location", frame=1)
        puppet.keyframe_insert('["tongue"]', frame=1)
        action = puppet.animation_data.action
        action.name, action.use_fake_user = f"mouth_{shape}", True
        puppet.animation_data.action = None


def make_cutouts(folder):
    folder.mkdir()
    for number, shape in enumerate("ABCDEFGHX"):
        image = bpy.data.images.new(shape, 4, 4)
        image.generated_color, image.file_format = (number / 8, 0.2, 0.2, 1), "PNG"
        image.save(filepath=str(folder / f"drawing-{shape}.png"))
        bpy.data.images.remove(image)
    lipsync.add_mouths(directory=str(folder))
    bpy.context.object.location = (-1, -1.5, 1.5)
    for image in bpy.data.images:
        relative = f"//{Path(image.filepath).name}"
        for holder, name in ((image, "filepath_raw"), (image.packed_files[0], "filepath")):
            setattr(holder, name, "-" * 500)  # Blender saves what a shorter path leaves of a longer one
            setattr(holder, name, relative)


def bake_sounds(scene, folder):
    """Anna and Ben share a track, and are told apart by the script. Then Anna speaks from a left channel."""
    samples, rate = soundfile.read(SOUND)
    soundfile.write(folder / "talk.ogg", np.tile(samples, 2), rate, compression_level=1)
    soundfile.write(folder / "left.ogg", np.column_stack([samples, 0 * samples]), rate, compression_level=1)
    editor = scene.sequence_editor_create()
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences
    for name, frame in (("talk.ogg", TALK), ("left.ogg", EDITED_LINE)):
        strips.new_sound(name, f"//{name}", 1, frame).sound.pack()
    scene.lipsync.pronunciations = bpy.data.texts.new("Names")
    scene.lipsync.pronunciations.write("Xochitl = lips\n")
    bpy.data.texts.new("Script").write(f"ANNA: {WORDS}\nBEN: {WORDS}\n")
    for name, strip, settings in (
        ("Anna", "talk.ogg", {"text": bpy.data.texts["Script"], "speaker": "Anna", "language": "en"}),
        ("Ben", "talk.ogg", {"text": bpy.data.texts["Script"], "speaker": "Ben"}),
        ("Anna", "left.ogg", {"transcript": WORDS, "channel": "left", "language": "en"}),
    ):
        activate(name)
        lipsync.bake(strip=strip)
        for setting, value in settings.items():
            setattr(scene.lipsync.lines[-1], setting, value)
        lipsync.bake_line()


def import_words(folder):
    track = lipsync_addon.analyze(SOUND, SOUND.with_suffix(".txt").read_text())
    lipsync_addon.write(track, folder / "hello.TextGrid")
    for name, frame in (("Anna", TALK), ("Ben", TALK + 130), ("Anna", EDITED_LINE)):
        activate(name)
        speak(folder / "hello.TextGrid", frame)


def direct_the_last_line(scene):
    line = scene.lipsync.lines[-1]
    line.mood, line.directed, line.strength = "sad", True, 0.8
    lipsync.bake_line()
    scene.frame_set(EDITED_LINE + 9)
    lipsync.add_cue(shape="G")
    lipsync.move_word(index=4, frames=2)
    lipsync.put_words(kind="MARKERS", unit="WORDS")


def import_cues(scene, folder):
    lipsync_addon.write(lipsync_addon.analyze(SOUND), folder / "hello.json")
    for name in ("Puppet", "Mouth"):
        activate(name)
        speak(folder / "hello.json", LAST_LINES)
    scene.frame_set(LAST_LINES + 9)
    lipsync.add_cue(shape="H")


def edit_keyframes():
    """In Anna's second line. Returns the frame of each edit."""

    def peak(fcurve):
        inside = (each for each in fcurve.keyframe_points if 15 < each.co.x - EDITED_LINE < 105)
        return max(inside, key=lambda point: point.co.y)

    def drag(fcurve, value):
        point = peak(fcurve)
        frame, point.co_ui.y = round(point.co.x), value
        fcurve.update()
        return frame

    nod = fcurves(bpy.data.objects["Anna"]).find('pose.bones["Head"].rotation_quaternion', index=1)
    edits = {
        "mouth": drag(curve("viseme_aa", "Anna Head"), 0.95),
        "brow": drag(curve("browInnerUp", "Anna Head"), 1),
        "nod": drag(nod, 0.15),
    }
    edits["deleted blink"] = shut = round(peak(curve("eyesClosed", "Anna Head")).co.x)
    for mesh in ("Anna Head", "Anna EyeLeft", "Anna EyeRight"):
        lids = curve("eyesClosed", mesh)
        for point in reversed(lids.keyframe_points[:]):
            if abs(point.co.x - shut) < 8 and point.co.y > 0.3:
                lids.keyframe_points.remove(point)
        lids.update()
    for action in bpy.data.actions:
        action.update_tag()
    return edits


def make_scene(folder):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "scene.blend"))  # so that paths can start with //
    scene = bpy.context.scene
    scene.frame_end = END
    make_anna()
    make_ben()
    make_puppet()
    make_cutouts(folder / "pictures")
    if bpy.app.build_options.audaspace:
        bake_sounds(scene, folder)
    else:
        import_words(folder)
    direct_the_last_line(scene)
    import_cues(scene, folder)
    activate("Anna")
    lipsync.bake_scene()
    scene["edits"] = json.dumps(edit_keyframes())
    scene["played"] = json.dumps(playback(range(1, END + 1, 3)), separators=(",", ":"))
    scene.frame_set(1)
    bpy.ops.wm.save_mainfile(compress=True, relative_remap=False)
    return (folder / "scene.blend").read_bytes()


if __name__ == "__main__":
    lipsync_addon.register()
    with tempfile.TemporaryDirectory() as temporary:
        Path(sys.argv[-1]).write_bytes(make_scene(Path(temporary)))
    os._exit(0)
