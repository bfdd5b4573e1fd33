"""Setting scenes up, and reading what they play."""

import bpy
import numpy as np
import pytest

from lipsync_addon import motion
from lipsync_addon.blender import avatars
from lipsync_addon.blender.animation import actions
from lipsync_addon.blender.baking import status
from lipsync_addon.blender.sequencer import strips
from lipsync_addon.blender.targets.target import Target
from lipsync_addon.track import VISEMES

HEAD, TEETH = "Wolf3D_Head", "Wolf3D_Teeth"
VISEME_KEYS = [f"viseme_{name}" for name in VISEMES[1:]]  # not sil, which moves nothing
THINNED = 0.03
lipsync = bpy.ops.lipsync


def shape_keys(mesh=HEAD):
    return bpy.data.objects[mesh].data.shape_keys


def key(name, mesh=HEAD):
    return shape_keys(mesh).key_blocks[name]


def curve(name, mesh=HEAD):
    return Target(shape_keys(mesh), key(name, mesh).path_from_id("value")).fcurve()


def fcurves(owner):
    return actions.fcurves(owner.animation_data)


def play(frames, mesh=HEAD, names=VISEME_KEYS):
    """The evaluated value of each named key (columns) on each frame (rows)."""
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame))
        blocks = shape_keys(mesh).evaluated_get(bpy.context.evaluated_depsgraph_get()).key_blocks
        rows.append([blocks[name].value for name in names])
    return np.array(rows)


def one(name, frames, mesh=HEAD):
    return play(frames, mesh, [name])[:, 0]


def vertices(frame, mesh=HEAD):
    bpy.context.scene.frame_set(frame)
    evaluated = bpy.data.objects[mesh].evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = np.empty(len(evaluated.data.vertices) * 3, np.float32)
    evaluated.data.vertices.foreach_get("co", points)
    return points.reshape(-1, 3)


def turns(armature, frames=range(1, 301), bone="Head"):
    """Degrees about the world's axes, from the rest pose."""
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        posed = armature.evaluated_get(bpy.context.evaluated_depsgraph_get()).pose.bones[bone]
        rows.append((posed.matrix @ posed.bone.matrix_local.inverted()).to_euler()[:])
    return np.degrees(rows)


def expected(track, frames, origin=1, first=-np.inf, last=np.inf, fps=24, **mouth_settings):
    """The visemes of a track on these frames, worked out without Blender."""
    poses = motion.perform(
        track, motion.Placement(origin, first, last), fps, motion.MouthSettings(**mouth_settings)
    )
    visemes, aa = poses["visemes"].copy(), VISEMES.index("aa")
    visemes[:, aa] = np.minimum(visemes[:, aa] + poses["jaw"], 1)  # the demo head has no jawOpen
    return np.column_stack([np.interp(frames, poses.frames, column) for column in visemes.T[1:]])


def assert_speaks(track, frames, mesh=HEAD, **how):
    wanted = expected(track, frames, **how)
    assert wanted.max() > 0.3
    np.testing.assert_allclose(play(frames, mesh), wanted, atol=THINNED)


def hand_key(name, values, mesh=HEAD):
    """Key a shape key as an animator does, from {frame: value}."""
    for frame, value in values.items():
        key(name, mesh).value = value
        key(name, mesh).keyframe_insert("value", frame=frame)


def nudge(name, near, value):
    """Drag the key that is nearest to a frame to another value, and return its frame."""
    point = min(curve(name).keyframe_points, key=lambda point: abs(point.co.x - near))
    frame, point.co.y = int(point.co.x), value
    curve(name).update()  # which frees the point
    shape_keys().animation_data.action.update_tag()
    return frame


def delete_keyframes(name, first, last):
    points = curve(name).keyframe_points
    for index in reversed([index for index, point in enumerate(points) if first <= point.co.x <= last]):
        points.remove(points[index])
    curve(name).update()
    curve(name).id_data.update_tag()


def push_down(owner):
    """Move the active action to a new NLA track."""
    animation = owner.animation_data
    track, action = animation.nla_tracks.new(), animation.action
    strip = track.strips.new(action.name, int(action.frame_range[0]), action)
    if hasattr(strip, "action_slot"):
        strip.action_slot = animation.action_slot
        strip.action_frame_start, strip.action_frame_end = action.frame_range  # it had no slot to measure
    animation.action = None
    return track


def activate(name):
    bpy.context.view_layer.objects.active = bpy.data.objects[name]


def add_strip(path, frame=1, channel=None, name=None):
    strip = strips.add(bpy.context.scene, path, frame)
    strip.name, strip.channel = name or strip.name, channel or strip.channel
    return strip


def set_strip(strip, **values):
    """Set a strip's frames by the names that they have from Blender 5.2."""
    former = {
        "content_start": "frame_start",
        "left_handle": "frame_final_start",
        "right_handle": "frame_final_end",
        "content_trim_start": "animation_offset_start",
    }
    for name, value in values.items():
        setattr(strip, name if hasattr(strip, name) else former[name], value)


def edit(strip, operator, **options):
    bpy.context.scene.sequence_editor.active_strip, strip.select = strip, True
    with bpy.context.temp_override(
        **{"sequencer_scene": bpy.context.scene} if bpy.app.version >= (5,) else {}
    ):
        operator(**options)


def retime(strip, percent):
    edit(strip, bpy.ops.sequencer.retiming_segment_speed_set, speed=percent)


def top_level():
    return strips.top_level(bpy.context.scene)


def lines():
    """The status of the active avatar's lines, as the panel shows it, in the order of their making."""
    avatar = avatars.find(bpy.context.view_layer.objects.active)
    return list(status.of_lines(bpy.context.scene, avatar).values())


def states():
    return [line.state.name for line in lines()]


def speak(path, frame=1, **options):
    assert lipsync.import_file(filepath=str(path), frame=frame, **options) == {"FINISHED"}


def reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))


def snapshot():
    """All that a job could change, for comparing."""

    def animation(owner):
        data = owner.animation_data
        if not data:
            return None
        keyed = {
            (c.data_path, c.array_index): [
                (k.co[:], k.handle_left[:], k.handle_right[:], k.interpolation, k.type)
                for k in c.keyframe_points
            ]
            for c in actions.fcurves(data)
        }
        tracks = [(track.name, [strip.action.name for strip in track.strips]) for track in data.nla_tracks]
        return data.action and data.action.name, data.action_blend_type, keyed, tracks, len(data.drivers)

    scene = bpy.context.scene
    scene.frame_set(scene.frame_current)
    return {
        "animation": {owner.name: animation(owner) for owner in (*bpy.data.shape_keys, *bpy.data.objects)},
        "values": [[round(block.value, 6) for block in owner.key_blocks] for owner in bpy.data.shape_keys],
        "actions": {action.name: len(getattr(action, "slots", ())) for action in bpy.data.actions},
        "ledger": {
            action.name: {page.slot: page.data for page in action.lipsync_ledger}
            for action in bpy.data.actions
        },
        "strips": [(strip.name, dict(strip.items())) for strip in strips.everything(scene)],
        "data": (bpy.data.sounds.keys(), bpy.data.scenes.keys(), scene.lipsync.analyses.keys()),
        "lines": [
            (line.name, line.analysis, line.baked, line.cues, line.key_count) for line in scene.lipsync.lines
        ],
    }


def assert_refused(words, operator, **options):
    """The operator raises with these words in its message, and changes nothing."""
    before = snapshot()
    with pytest.raises(RuntimeError, match=words) as refusal:
        operator(**options)
    assert "Traceback" not in str(refusal.value)
    assert snapshot() == before
