"""Settings, and the curves that they give."""

import bpy
import numpy as np
import pytest

import lipsync_addon
from lipsync_addon import motion
from lipsync_addon.blender import baking
from lipsync_addon.blender.animation import actions
from tests.blender.stage import (
    HEAD,
    TEETH,
    activate,
    add_strip,
    assert_speaks,
    hand_key,
    key,
    lines,
    lipsync,
    one,
    play,
    push_down,
    shape_keys,
    speak,
    states,
    vertices,
)

FRAMES = range(-5, 135)


def closures(track, **mouth_settings):
    poses = motion.perform(track, motion.Placement(1), 24, motion.MouthSettings(**mouth_settings))
    assert poses["closed"].sum() >= 2
    return poses.frames[poses["closed"]].tolist()


@pytest.mark.parametrize(
    "setting", [{"strength": 0.5}, {"smoothness": 1.0}, {"lead": 0.125}, {"loudness": 0.0}, {"stepped": True}]
)
def test_a_setting_needs_no_analysis_and_keeps_closures(voice, spoken, avatar, analyses, setting):
    add_strip(voice)
    lipsync.bake()
    plain = play(FRAMES)
    for name, value in setting.items():
        setattr(avatar.lipsync, name, value)
    assert states() == ["SETTINGS"]
    lipsync.bake_all()
    assert np.abs(play(FRAMES) - plain).max() > 0.05
    assert_speaks(spoken, FRAMES, **setting)
    shut = play(closures(spoken, **setting))
    assert shut[:, 0].min() > 0.5 and shut[:, 1:].max() < 1e-4
    assert (states(), analyses) == (["CURRENT"], ["voice.ogg"])


def test_teeth_amount(avatar, cue_file):
    speak(cue_file)
    full = one("mouthOpen", [13], TEETH)[0]
    avatar.lipsync.teeth = 0.5
    lipsync.bake_line()
    assert one("mouthOpen", [13], TEETH)[0] == pytest.approx(full / 2, abs=0.045)


def test_presets_go_from_subtle_to_cartoon(avatar, cue_file):
    opened = []
    for preset in motion.PRESETS:
        lipsync.preset(preset=preset)
        speak(cue_file)
        opened.append(one("viseme_aa", range(50)).sum())
    assert (np.diff(opened) > 0.5).all()


def test_twos_hold_between_frames_too(avatar, cue_file, scene):
    avatar.lipsync.stepped = True
    speak(cue_file)
    np.testing.assert_array_equal(play(range(1, 50, 2)), play(range(2, 51, 2)))
    for frame in range(1, 50, 2):
        held = one("viseme_aa", [frame])[0]
        scene.frame_set(frame + 1, subframe=0.5)
        assert key("viseme_aa").value == held


def test_curves_are_few_keys_with_no_overshoot(avatar, spoken, scene):
    baking.bake_track(scene, avatar, spoken)
    curves = list(actions.fcurves(shape_keys().animation_data))
    assert np.mean([len(curve.keyframe_points) for curve in curves]) < spoken.duration * 24 / 3
    for curve in curves:
        keyed = [point.co.y for point in curve.keyframe_points]
        between = [curve.evaluate(frame) for frame in np.arange(-5, 135, 0.25)]
        assert 0 <= min(between) <= max(between) <= max(keyed)


def add_key(name, like, amount):
    """A new key of the head that moves it as `amount` of another does."""
    block = bpy.data.objects[HEAD].shape_key_add(name=name, from_mix=False)
    block.value = 0
    for new, rest, moved in zip(block.data, key("Basis").data, key(like).data, strict=True):
        new.co = rest.co.lerp(moved.co, amount)


def lip_gap(frames, opener="viseme_aa"):
    """How far the lips are parted on each frame, in millimetres."""
    rest, wide = (
        np.array([point.co for point in block.data]) for block in (shape_keys().reference_key, key(opener))
    )
    drop, middle = (rest - wide)[:, 2], np.flatnonzero(np.abs(rest[:, 0]) < 0.001)
    touching = np.linalg.norm(rest[middle, None] - rest[middle], axis=2) < 0.003
    parted = (drop[middle] - drop[middle, None]) * touching
    upper, lower = middle[list(np.unravel_index(parted.argmax(), parted.shape))]
    moves = np.array([vertices(frame)[:, 2] - rest[:, 2] for frame in frames])
    return (moves[:, upper] - moves[:, lower]) * 1000


@pytest.mark.parametrize("where", ["action", "NLA", "slider"])
def test_closures_hold_under_a_smile_that_parts_the_lips(avatar, cue_file, where):
    add_key("grin", "viseme_I", 0.8), add_key("mouthClose", "mouthOpen", -1)
    key("grin").value = 1
    if where != "slider":
        hand_key("grin", {1: 0.6, 50: 1})
    if where == "NLA":
        push_down(shape_keys())
    frames = closures(lipsync_addon.read(cue_file))
    smile = one("grin", range(60))
    assert lip_gap(frames).min() > 5
    speak(cue_file)
    assert lip_gap(frames).max() < 1
    np.testing.assert_array_equal(one("grin", range(60)), smile)
    assert not lines()[0].edited
    lipsync.remove_all()
    assert not one("mouthClose", frames).any()


def test_a_closed_smile_changes_nothing(avatar, cue_file):
    hand_key("mouthSmile", {1: 1, 50: 0.8})
    speak(cue_file)
    track = lipsync_addon.read(cue_file)
    assert_speaks(track, range(60))
    assert lip_gap(closures(track)).max() < 1


def test_a_smile_that_cannot_be_closed_is_reported(avatar, cue_file, capsys):
    add_key("laugh", "viseme_aa", 1)
    hand_key("laugh", {1: 1})
    speak(cue_file)
    assert "laugh parts the lips" in capsys.readouterr().out


@pytest.mark.parametrize("model", ["rpm-full", "rpm-arkit-only"])
def test_a_real_avatar_closes_its_lips_under_a_toothy_smile(avatar, spoken, shared, scene, model):
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes])
    bpy.ops.import_scene.gltf(filepath=str(shared / "avatars" / f"{model}.glb"))
    activate(HEAD)
    for name, value in (("mouthSmile", 0.8), ("mouthOpen", 0.6)):
        hand_key(name, {1: value, 200: value})
    baking.bake_track(scene, bpy.data.objects[HEAD], spoken)
    assert lip_gap(closures(spoken), "jawOpen").max() < 1
    assert np.allclose(play(FRAMES, names=["mouthSmile", "mouthOpen"]), (0.8, 0.6))
