"""Each tag from a transcript to the scene, and a conversation with no tags."""

import bpy
import numpy as np
import pytest
from mathutils import Quaternion

import lipsync_addon
from lipsync_addon.blender import avatars, baking
from lipsync_addon.blender.headless.demo.demo_head import build_head
from lipsync_addon.blender.headless.demo.geometry import EXPRESSIONS
from lipsync_addon.directions import EMOTIONS
from tests.blender.stage import HEAD, activate, key, lipsync, one, play, turns

TEXT = "Hello! Pop a few words {}in my mouth{}, and my lips will move for you."
START = 25
ON_THE_WORDS = range(START + 56, START + 80)  # "in my mouth"


@pytest.fixture
def say(avatar, scene, demo_line):
    """Bakes the demo's line in place of the speaker's last one, and returns the warnings."""
    avatar.lipsync.face, avatar.lipsync.mood, scene.frame_end = True, "neutral", 200

    def say(before="", after="", who=avatar, frame=START, text=TEXT):
        baking.remove_lines(scene, who)
        track = lipsync_addon.analyze(demo_line, text.format(before, after))
        return [str(notice) for notice in baking.bake_track(scene, who, track, frame=frame)]

    return say


def character(name, x, y=0, degrees=0):
    root = build_head()
    root.name, root.location, root.rotation_euler.z = name, (x, y, 0), np.radians(degrees)
    root.lipsync.face = True
    return root


def yaw(root, frames):
    return np.median(turns(root, frames)[:, 2])


@pytest.mark.parametrize(
    ("tag", "shown", "least"),
    [
        ("[nod]", 0, 5),
        ("[shake]", 2, 5),
        ("[tilt]", 1, 5),
        ("[sigh]", 0, 2.5),
        ("[blink]", "eyesClosed", 0.95),
        ("[wink]", "wink", 0.95),
        ("[brows]", "browOuterUpLeft", 0.3),
        ("[smile]", "mouthSmileLeft", 0.5),
        ("[Frown]", "mouthFrownLeft", 0.35),
        ("[laughs]", "eyeSquintLeft", 0.5),
        ("(angrily)", "browDownLeft", 0.7),
        ("[look down]", "eyeLookDown", 0.4),
        ("[look up]", "eyeLookUp", 0.3),
    ],
)
def test_a_tag_shows_on_its_word(say, avatar, tag, shown, least):
    def seen(frames):
        return one(shown, frames) if isinstance(shown, str) else turns(avatar, frames)[:, shown]

    early = range(1, START + 10, 3)
    say("[no blink]", "[/no blink]")
    plain = seen(ON_THE_WORDS), seen(early)
    say(f"[no blink]{tag}", "[/no blink]")
    assert np.abs(seen(ON_THE_WORDS) - plain[0]).max() > least
    np.testing.assert_allclose(seen(early), plain[1], atol=0.3 if isinstance(shown, int) else 0.05)


def test_the_ten_moods_all_look_different(say, avatar):
    names = [name for name in EXPRESSIONS if name.startswith(("brow", "eyeW", "eyeS", "mouth"))]
    faces = []
    for mood in ("neutral", *EMOTIONS):
        say(text=f"[no blink][{mood}]{TEXT}[/no blink]")
        faces.append(play(ON_THE_WORDS[::5], names=[*names, "eyesClosed"]).mean(axis=0))
    apart = np.abs(np.array(faces)[:, None] - faces).max(axis=2) + np.eye(10)
    assert apart.min() > 0.2


@pytest.mark.parametrize("has_face", [True, False])
def test_the_mouths_size_needs_no_face(say, avatar, has_face):
    avatar.lipsync.face, widest = has_face, []
    for tags in (("[mumble]",), ("[whisper]",), (), ("*", "*"), ("[shout]",)):
        say(*tags)
        widest.append(one("viseme_aa", ON_THE_WORDS).sum())
    assert (np.diff(widest) > 0).all()


def test_own_shape_keys_and_poses_are_tags_and_the_others_are_listed(say, avatar):
    bpy.data.objects[HEAD].shape_key_add(name="Blush", from_mix=False).value = 0
    spine = avatar.pose.bones["Spine"]
    spine.rotation_quaternion = Quaternion((0, 0, 1), 0.3)
    spine.keyframe_insert("rotation_quaternion", frame=1)
    avatar.animation_data.action.name, avatar.animation_data.action.use_fake_user = "Shrug", True
    avatar.animation_data.action, spine.rotation_quaternion = None, Quaternion()
    warnings = say("[blush 0.6][shrug][cartwheel][look Nobody]")
    assert (
        one("Blush", ON_THE_WORDS).max() == pytest.approx(0.6, abs=0.02) and not one("Blush", [1, 199]).any()
    )
    assert (
        np.abs(turns(avatar, ON_THE_WORDS, "Spine")).max()
        > 14
        > 4
        > np.abs(turns(avatar, [1], "Spine")).max()
    )
    assert any(each.endswith('left out: [cartwheel] "in"') for each in warnings)
    assert any('"in"' in each and "Nobody" in each for each in warnings)


def test_a_listener_takes_a_note_and_the_speaker_does_not(say, avatar):
    character("Ben", 0, -1, 180)
    say("[ben: frown]")
    assert (
        one("browDownLeft", ON_THE_WORDS, f"{HEAD}.001").max() > 0.5 > one("browDownLeft", ON_THE_WORDS).max()
    )


def test_a_direction_that_cannot_act_is_reported_by_every_bake(say, avatar, scene):
    ben, _ = character("Ben", 1), character("Carl", -1)
    ben.lipsync.face = False
    warnings = " ".join(say("[Ben: nod][Carl: cartwheel][look Nobody]"))
    assert [warnings.count(each) for each in ("[Ben: nod] do nothing", "[cartwheel]", "Nobody")] == [1, 1, 1]
    assert "Nobody" in " ".join(baking.bake_face(scene, avatars.find(avatar)))
    baking.remove_lines(scene, avatar)
    avatar.lipsync.face = False
    lipsync.bake_scene()
    assert "[nod] do nothing" in " ".join(say("[nod]")) and "do nothing" not in " ".join(say("[shout]"))


def test_a_camera_is_looked_at_only_when_it_is_chosen(say, avatar, scene):
    bpy.ops.object.camera_add(location=(2, -2, 1.65))
    scene.camera = bpy.context.object
    say()
    assert abs(yaw(avatar, range(1, 200, 5))) < 6
    say("[look camera]")
    assert abs(yaw(avatar, range(1, 50, 5))) < 8 and yaw(avatar, range(100, 200, 5)) > 30


def test_of_three_each_looks_at_whom_they_address(say, avatar, scene):
    avatar.name, scene.frame_end = "Anna", 480
    ben, carl = character("Ben", 1, -1, -135), character("Carl", -1, -1, 135)
    say(who=ben, frame=1)
    say(frame=150, text=TEXT.replace("Hello!", "Carl!"))
    say(who=carl, frame=300)
    first, second, third = (range(frame + 30, frame + 110, 4) for frame in (1, 150, 300))
    assert yaw(avatar, first) > 30 and yaw(avatar, second) < -30 and yaw(avatar, third) < -30
    assert abs(yaw(ben, second)) < 10 and yaw(ben, third) > 30
    assert yaw(carl, first) < -30 and abs(yaw(carl, third)) < 10


def test_the_body_has_its_own_switch_and_amount(say, avatar):
    bpy.ops.object.mode_set(mode="EDIT")
    hips = avatar.data.edit_bones.new("Hips")
    hips.tail, avatar.data.edit_bones["Spine"].parent = (0, 0, 1), hips
    bpy.ops.object.mode_set(mode="OBJECT")
    sizes = []
    for avatar.lipsync.use_body, avatar.lipsync.body_amount in ((True, 1), (True, 0.4), (False, 1)):
        say()
        sizes.append([turns(avatar, range(1, 200, 6), bone).std(axis=0).max() for bone in ("Spine", "Neck")])
    assert (np.diff(sizes, axis=0) < -0.05).all() and not np.any(sizes[2])


def test_only_a_mouth_that_grins_has_its_corners_pulled_down(say, avatar):
    say()
    assert one("mouthFrownLeft", ON_THE_WORDS).max() > 0.03
    key("viseme_I").data.foreach_set("co", np.ravel([point.co for point in key("viseme_aa").data]))
    say()
    assert one("mouthFrownLeft", ON_THE_WORDS).max() < 0.01


def test_a_line_has_its_own_take(say, avatar, scene, demo_line):
    scene.frame_end = 500
    say()
    baking.bake_track(scene, avatar, lipsync_addon.analyze(demo_line), frame=350)
    first, second = range(START, 150, 5), range(350, 470, 5)
    before = turns(avatar, first), turns(avatar, second)
    scene.lipsync.lines[1].seed += 1
    activate(avatar.name)
    lipsync.bake_scene()
    np.testing.assert_allclose(turns(avatar, first), before[0], atol=0.3)
    assert np.abs(turns(avatar, second) - before[1]).max() > 2
