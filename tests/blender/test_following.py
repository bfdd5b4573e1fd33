"""Hand-made keys belong to a moment of the sound."""

import bpy
import numpy as np
import pytest

from lipsync_addon import motion
from lipsync_addon.blender import baking
from tests.blender.stage import (
    TEETH,
    THINNED,
    add_strip,
    assert_speaks,
    curve,
    delete_keyframes,
    hand_key,
    lines,
    lipsync,
    one,
    play,
    reopen,
    retime,
    set_strip,
    snapshot,
    speak,
    top_level,
)

MOMENT = 100  # a frame of the line as it is first baked, 4.125 s into its sound


@pytest.fixture
def strip(avatar, scene, voice, spoken):
    added = add_strip(voice)
    baking.bake_track(scene, avatar, spoken, added)
    hand_key("viseme_aa", {MOMENT: 0.97})
    return added


def hand_made(frames=range(700)):
    """The frames that play the value that was keyed by hand."""
    return [frame for frame in frames if abs(curve("viseme_aa").evaluate(frame) - 0.97) < 1e-6]


def test_a_key_that_is_trimmed_away_leaves_rest_and_comes_back(strip, spoken, tmp_path, capsys):
    whole, end = play(range(140)), lines()[0].end
    set_strip(strip, right_handle=60)
    lipsync.bake_all(hand_keys="KEEP")
    assert "They come back" in capsys.readouterr().out
    assert_speaks(spoken, range(140), last=60)
    reopen(tmp_path / "shot.blend")
    set_strip(top_level()[0], right_handle=end)
    lipsync.bake_all()
    np.testing.assert_allclose(play(range(140)), whole, atol=1e-6)


def test_a_muted_line_is_silent_and_gets_its_key_back(strip):
    strip.mute = True
    lipsync.bake_all(hand_keys="KEEP")
    assert not play(range(0, 140, 3)).any()
    strip.mute = False
    set_strip(strip, content_start=11)
    lipsync.bake_all()
    assert hand_made() == [MOMENT + 10]


@pytest.mark.parametrize("ending", ["replace", "remove"])
def test_a_parked_key_can_be_given_up(strip, ending):
    strip.mute = True
    lipsync.bake_all(hand_keys="KEEP")
    strip.mute = False
    if ending == "remove":
        lipsync.remove_line()
        assert not bpy.data.actions
    else:
        lipsync.bake_all(hand_keys="REPLACE")
        assert hand_made() == []


@pytest.mark.parametrize("order", ["together", "left first", "right first"])
def test_a_key_goes_with_its_half_of_a_split_strip(strip, spoken, order):
    right = strip.split(frame=60, split_method="SOFT")
    set_strip(right, content_start=201)
    if order != "together":
        right.select, strip.select = True, False
        lipsync.add_lines()
        lipsync.bake(strip=(strip if order == "left first" else right).name, hand_keys="KEEP")
    lipsync.bake_all(hand_keys="KEEP")
    assert hand_made() == [MOMENT + 200]
    assert_speaks(spoken, range(0, 250, 2), last=60)
    assert [line.edited for line in lines()] == [False, True]


def test_a_deletion_goes_with_its_half_too(strip):
    delete_keyframes("viseme_PP", 70, 999)
    gone = one("viseme_PP", range(75, 115))
    set_strip(strip.split(frame=40, split_method="SOFT"), content_start=201)
    lipsync.bake_all(hand_keys="KEEP")
    np.testing.assert_allclose(one("viseme_PP", range(275, 315)), gone, atol=THINNED)


def test_a_key_keeps_its_moment_at_another_frame_rate(strip, scene):
    for fps, frame in ((60, 249), (30, 125), (24, MOMENT)):
        scene.render.fps = fps
        lipsync.bake_all(hand_keys="KEEP")
        assert hand_made() == [frame]
        assert not play([lines()[0].end + 20]).any()


def test_a_key_keeps_its_moment_at_another_speed(strip):
    retime(strip, 50)
    lipsync.bake_all(hand_keys="KEEP")
    assert hand_made() == [pytest.approx(2 * MOMENT - 1, abs=2)]


def test_a_key_beyond_a_shorter_take_does_not_hold_the_mouth_open(strip, avatar, scene, spoken):
    shorter = motion.from_cues([cue for cue in spoken.cues if cue.end < 2], 2)
    baking.bake_track(scene, avatar, shorter, strip, hand_keys="KEEP")
    assert not play(range(60, 140, 4)).any()


def test_a_key_that_lands_on_the_animators_own_leaves_it_alone(strip):
    hand_key("viseme_aa", {290: 0, 300: 0.5, 310: 0})
    set_strip(strip, content_start=201)
    lipsync.bake_all(hand_keys="KEEP")
    keyed = [point.co[:] for point in curve("viseme_aa").keyframe_points]
    assert (300, 0.5) in keyed and pytest.approx((300.25, 0.97)) in keyed


@pytest.mark.parametrize("bake", [lipsync.bake_line, lipsync.bake_all], ids=["line", "all"])
def test_teeth_follow_a_polished_face(avatar, cue_file, bake):
    speak(cue_file)
    hand_key("viseme_aa", {28: 0.95})
    face = play(range(60))
    bake(hand_keys="KEEP")
    np.testing.assert_allclose(play(range(60)), face, atol=1e-6)
    np.testing.assert_allclose(
        one("mouthOpen", range(60), TEETH), 0.8 * one("viseme_aa", range(60)), atol=0.07
    )
    before = snapshot()
    bake(hand_keys="KEEP")
    assert snapshot() == before
