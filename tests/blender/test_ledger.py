"""Keyframes are ordinary ones, and the ledger knows what was done to them."""

import bpy
import numpy as np
import pytest

import lipsync_addon
from lipsync_addon.blender.baking import status
from lipsync_addon.speech import version
from tests.blender.stage import (
    THINNED,
    assert_refused,
    assert_speaks,
    curve,
    delete_keyframes,
    fcurves,
    lines,
    lipsync,
    one,
    play,
    reopen,
    set_strip,
    shape_keys,
    speak,
    states,
    top_level,
)

FRAMES = range(60)


@pytest.mark.parametrize("interpolation", ["ELASTIC", "BACK", "BOUNCE"])
def test_easing_works_as_on_an_animators_keyframes(avatar, cue_file, interpolation):
    speak(cue_file)
    ours, theirs = curve("viseme_aa"), bpy.data.actions.new("Theirs")
    avatar.animation_data_create().action = theirs
    for point in ours.keyframe_points:
        avatar.location.x = point.co.y
        avatar.keyframe_insert("location", index=0, frame=point.co.x)
    (by_hand,) = fcurves(avatar)
    for point in (*ours.keyframe_points, *by_hand.keyframe_points):
        point.interpolation = interpolation
    moments = np.arange(0, 60, 0.25)
    np.testing.assert_allclose(
        [ours.evaluate(f) for f in moments], [by_hand.evaluate(f) for f in moments], atol=1e-5
    )


@pytest.mark.parametrize("span", [(6, 20), (-9, 12), (30, 99), (-9, 99)])
def test_deleted_keyframes_stay_deleted(avatar, cue_file, scene, tmp_path, span):
    speak(cue_file, 1)
    whole = play(FRAMES)
    delete_keyframes("viseme_aa", *span)
    scene.frame_set(0)
    edited = play(FRAMES)
    assert np.abs(edited - whole).max() > 0.3
    assert_refused("viseme_aa that were deleted by hand", lipsync.bake_line)
    reopen(tmp_path / "shot.blend")
    for _ in range(2):
        lipsync.bake_line(hand_keys="KEEP")
        np.testing.assert_array_equal(play(FRAMES), edited)
        assert [(line.state.name, line.edited) for line in lines()] == [("CURRENT", True)]
    lipsync.bake_line(hand_keys="REPLACE")
    np.testing.assert_array_equal(play(FRAMES), whole)
    assert not lines()[0].edited


def test_a_deletion_follows_its_line_and_outlives_new_settings_and_cue_edits(avatar, cue_file, scene):
    speak(cue_file, 1)
    for point in [point for point in curve("viseme_aa").keyframe_points if point.co.x < 21][::-1]:
        if point.co.y > 0:
            curve("viseme_aa").keyframe_points.remove(point)
    scene.lipsync.lines[0].frame, avatar.lipsync.strength, avatar.lipsync.smoothness = 101, 0.8, 0.6
    lipsync.bake_all(hand_keys="KEEP")
    scene.frame_set(128)
    lipsync.change_cue(shape="E")
    assert one("viseme_aa", range(121)).max() < THINNED
    assert one("viseme_aa", [141])[0] > 0.3 and one("viseme_O", [128])[0] > 0.2


def test_a_deleted_curve_stays_deleted(avatar, cue_file):
    speak(cue_file)
    fcurves(shape_keys()).remove(curve("viseme_U"))
    lipsync.bake_line(hand_keys="KEEP")
    assert curve("viseme_U") is None and lines()[0].edited
    lipsync.remove_all()
    assert not bpy.data.actions


def test_a_keyframe_that_was_moved_in_time_does_not_come_back(avatar, cue_file):
    speak(cue_file)
    point = max(curve("viseme_U").keyframe_points, key=lambda point: point.co.y)
    point.co.x += 0.5
    edited = [point.co[:] for point in curve("viseme_U").keyframe_points]
    lipsync.bake_line(hand_keys="KEEP")
    assert [point.co[:] for point in curve("viseme_U").keyframe_points] == edited


def test_deleting_every_keyframe_leaves_a_line_that_is_not_baked(avatar, cue_file):
    speak(cue_file)
    for owner in filter(lambda owner: owner.animation_data, bpy.data.shape_keys):
        for each in list(fcurves(owner)):
            fcurves(owner).remove(each)
    assert states() == ["NEW"]
    lipsync.bake_all()
    assert_speaks(lipsync_addon.read(cue_file), FRAMES)


def test_a_ledger_of_a_newer_version_is_refused(avatar, cue_file):
    speak(cue_file)
    for action in bpy.data.actions:
        action.lipsync_ledger[0].version += 1
    assert_refused("newer Lip Sync", lipsync.bake_all)


def test_a_better_analyser_is_offered_and_never_forced(voice, analyses, monkeypatch):
    lipsync.bake(filepath=str(voice))
    assert not lines()[0].can_improve
    monkeypatch.setattr(version, "ANALYSER_VERSION", version.ANALYSER_VERSION + 1)
    assert [(line.state.name, line.can_improve, line.needs_baking) for line in lines()] == [
        ("CURRENT", True, False)
    ]
    set_strip(top_level()[0], content_start=11)
    lipsync.bake_all()
    assert analyses == ["voice.ogg"]
    lipsync.improve()
    assert analyses == ["voice.ogg"] * 2


def test_better_motion_is_offered_and_never_forced(avatar, cue_file, scene, monkeypatch):
    from lipsync_addon.motion import viseme_table

    speak(cue_file)
    before = play(FRAMES)
    monkeypatch.setattr(status, "MOTION_VERSION", status.MOTION_VERSION + 1)
    monkeypatch.setattr(viseme_table, "WEIGHTS", viseme_table.WEIGHTS / 2)
    monkeypatch.setattr("lipsync_addon.blender.storage.analysis_cache._recent", {})
    assert lines()[0].can_improve
    lipsync.bake_all()
    np.testing.assert_array_equal(play(FRAMES), before)
    lipsync.improve()
    assert np.abs(play(FRAMES) - before).max() > 0.2
