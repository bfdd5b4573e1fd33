"""The face keeps an animator's keyframes and edits, and carries them along with their line."""

import bpy
import numpy as np
import pytest
import soundfile

from lipsync_addon.blender import baking
from lipsync_addon.blender.headless.demo.demo_head import build_head
from tests.blender.faces import BLINK, BROW, FRAMES, blinks, face_of, has_work, highest, key_turn
from tests.blender.stage import (
    activate,
    add_strip,
    assert_refused,
    curve,
    delete_keyframes,
    fcurves,
    hand_key,
    key,
    lipsync,
    nudge,
    one,
    set_strip,
    shape_keys,
    snapshot,
    speak,
    turns,
)


@pytest.mark.parametrize("is_keyed", [False, True])
def test_heavy_lids_are_the_rest_through_every_bake(actor, cue_file, is_keyed):
    key(BLINK).value = 0.3
    if is_keyed:
        hand_key(BLINK, {1: 0.3})
    speak(cue_file)
    shape_keys().name = actor.name = "Renamed"
    lipsync.bake_face()
    assert one(BLINK, FRAMES).min() == pytest.approx(0.3) and len(blinks()) >= 2
    lipsync.remove_face()
    np.testing.assert_allclose(one(BLINK, FRAMES), 0.3, atol=1e-6)


@pytest.mark.parametrize("is_before", [False, True])
def test_head_keyframes_play_together_with_ours(actor, cue_file, is_before):
    for step in range(2):
        if step == is_before:
            speak(cue_file)
        else:
            key_turn(actor, "Head", {140: 0, 150: 40, 200: 40, 210: 0})
    for _ in range(2):
        held = np.linalg.norm(turns(actor, range(150, 201)), axis=1)
        assert held.min() > 32 and held.max() < 48 and np.ptp(held) > 0.3
        lipsync.bake_scene()


def test_the_head_is_not_turned_back_from_where_the_animator_keys_it(actor, scene, cue_file):
    actor.lipsync.look_at, actor.lipsync.look_object = "object", bpy.data.objects.new("Target", None)
    scene.collection.objects.link(actor.lipsync.look_object)
    actor.lipsync.look_object.location = 0, -2, 1.65
    key_turn(actor, "Head", {100: 0, 110: 40, 200: 40, 210: 0})
    speak(cue_file)
    assert np.linalg.norm(turns(actor, range(140, 180)), axis=1).min() > 32


def test_own_keyframes_among_ours_own_their_span(actor, line):
    before = one(BROW, FRAMES)
    hand_key(BROW, {60: 0, 66: 1, 116: 1, 122: 0})
    assert has_work(actor)
    lipsync.bake_scene()
    after = one(BROW, FRAMES)
    np.testing.assert_allclose(after[65:116], 1, atol=1e-5)
    np.testing.assert_allclose(after[170:], before[170:], atol=0.05)
    assert not has_work(actor)
    for point in [each for each in curve(BROW).keyframe_points if each.type != "GENERATED"]:
        point.co.x += 30.5
    curve(BROW).update()
    lipsync.bake_scene()
    np.testing.assert_allclose(one(BROW, range(97, 146)), 1, atol=1e-5)


def test_own_blinks_stay_and_ours_go_on_between_them(actor, cue_file):
    hand_key(BLINK, {10: 0, 13: 1, 16: 0, 230: 0, 233: 1, 236: 0})
    before = snapshot()
    speak(cue_file)
    found = blinks()
    assert found[0] in (12, 13) and {232, 233} & set(found) and len(found) >= 4
    lipsync.remove_all(hand_keys="REPLACE")
    assert snapshot() == before


@pytest.mark.parametrize(("own", "ours"), [("browDownLeft", BROW), ("mouthFrownLeft", "mouthSmileLeft")])
def test_one_own_keyframe_costs_no_curve(actor, line, own, ours):
    actor.lipsync.mood = "happy"
    lipsync.bake_all()
    before = one(ours, range(1, 190))
    hand_key(own, {240: 0.5})
    lipsync.bake_line(hand_keys="KEEP")
    np.testing.assert_allclose(one(ours, range(1, 190)), before, atol=0.05)
    assert before.max() > 0.1 and one(own, [240])[0] == pytest.approx(0.5)


def test_an_edited_blink_outlasts_the_face_as_a_blink(actor, line):
    frame = nudge(BLINK, highest(BLINK, FRAMES[20:]), 0.9)
    assert_refused("hand-made", lipsync.remove_face, hand_keys="ASK")
    lipsync.remove_face()
    lids = one(BLINK, FRAMES)
    assert lids[frame - 1] == pytest.approx(0.9) and (lids > 0.01).sum() < 14


def test_replace_takes_edits_away_with_the_lines(actor, scene, spoken):
    before = snapshot()
    baking.bake_track(scene, actor, spoken)
    nudge(BROW, highest(BROW, FRAMES), 1)
    lipsync.remove_all(hand_keys="REPLACE")
    assert snapshot() == before


def test_an_edit_belongs_to_the_own_line_while_another_speaks_too(actor, scene, line, cue_file):
    frame = nudge(BROW, highest(BROW, FRAMES[30:130]), 1)
    activate(build_head().name)
    speak(cue_file, frame - 24)
    activate(actor.name)
    lipsync.remove_line(hand_keys="REPLACE")
    assert one(BROW, [frame])[0] < 0.8


def test_an_edit_keeps_both_sides_of_its_gesture_through_another_take(actor, line):
    frame = highest("browOuterUpLeft", FRAMES[30:130])
    right = one("browOuterUpRight", [frame])[0]
    frame = nudge("browOuterUpLeft", frame, 0.9)
    for actor.lipsync.seed in (1, 2):
        lipsync.bake_scene()
        assert one("browOuterUpLeft", [frame])[0] == pytest.approx(0.9)
        assert one("browOuterUpRight", [frame])[0] == pytest.approx(right, abs=0.05)


def test_a_deleted_blink_stays_deleted_and_cuts_no_other_in_half(actor, line):
    frame = next(each for each in blinks() if each > 30)
    delete_keyframes(BLINK, frame - 5, frame + 10)
    for actor.lipsync.seed in range(1, 5):
        lipsync.bake_scene()
        lids = one(BLINK, FRAMES)
        assert lids[frame - 3 : frame + 3].max() < 0.3
        assert np.convolve(lids > 0.5, np.ones(12), "valid").max() < 12 and len(blinks()) >= 1


def test_the_take_and_its_edits_move_with_the_line(actor, scene, line):
    scene.frame_end = 400
    frame = nudge(BROW, highest(BROW, FRAMES[30:130]), 1)
    lipsync.bake_face()
    before = face_of(actor, range(25, 140))
    line.frame += 100
    lipsync.bake_scene()
    np.testing.assert_allclose(face_of(actor, range(125, 240)), before, atol=0.06)
    assert one(BROW, [frame + 100])[0] == 1 and one(BROW, [frame])[0] < 0.8


def test_edits_come_back_with_a_line_that_was_muted_and_moved(actor, voice):
    strip = add_strip(voice, 21)
    lipsync.bake()
    frame = nudge(BROW, highest(BROW, FRAMES[30:130]), 1)
    lipsync.bake_face()
    before, strip.mute = one(BROW, range(25, 140)), True
    lipsync.bake_scene()
    assert one(BROW, [frame])[0] < 0.8
    set_strip(strip, content_start=71, mute=False)
    lipsync.bake_scene(hand_keys="KEEP")
    np.testing.assert_allclose(one(BROW, range(75, 190)), before, atol=0.05)


def test_edited_keyframes_find_their_words_in_a_new_recording(actor, voice):
    strip = add_strip(voice, 21)
    lipsync.bake()
    edits = {name: nudge(name, highest(name, FRAMES[40:130]), 0.93) for name in (BROW, "viseme_aa")}
    samples, rate = soundfile.read(voice)
    soundfile.write(again := voice.with_name("again.wav"), np.append(np.zeros(rate // 2), samples), rate)
    strip.sound = bpy.data.sounds.load(str(again))
    lipsync.bake_scene(hand_keys="KEEP")
    for name, frame in edits.items():
        assert [p.co.x for p in curve(name).keyframe_points if abs(p.co.y - 0.93) < 1e-6] == [frame + 12]
    assert not has_work(actor)


def test_keyframes_that_were_moved_with_their_line_are_no_edits(actor, scene, line):
    before = face_of(actor, range(25, 140))
    for owner in (*bpy.data.shape_keys, *bpy.data.objects):
        for point in (point for each in fcurves(owner) for point in each.keyframe_points):
            point.co_ui.x += 40
    line.frame += 40
    lipsync.bake_scene()
    np.testing.assert_allclose(face_of(actor, range(65, 180)), before, atol=0.06)
    lipsync.remove_all(hand_keys="ASK")
    assert not bpy.data.actions


def test_the_take_and_its_edits_follow_the_frame_rate(actor, scene, line):
    frame, before = nudge(BROW, highest(BROW, FRAMES[30:130]), 1), blinks(range(21, 140))
    lipsync.bake_face()
    scene.render.fps = 48
    lipsync.bake_scene()
    assert one(BROW, [21 + 2 * (frame - 21)])[0] == 1
    np.testing.assert_allclose((np.array(blinks(range(21, 259))) - 21) / 2 + 21, before, atol=1.1)
