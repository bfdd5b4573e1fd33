"""The cue list."""

import bpy
import numpy as np
import pytest
import soundfile

import lipsync_addon
from lipsync_addon.blender import avatars, cue_list
from lipsync_addon.blender.storage import analysis_cache
from tests.blender.stage import (
    VISEME_KEYS,
    add_strip,
    assert_refused,
    lipsync,
    nudge,
    one,
    play,
    reopen,
    set_strip,
    speak,
    states,
)


@pytest.fixture
def exported(avatar, cue_file, tmp_path):
    """A function that exports the line, which starts on frame 101, and gives its cues' starts and shapes."""
    speak(cue_file, 101)

    def export():
        lipsync.export_file(filepath=str(tmp_path / "out.json"))
        return [(cue.start, cue.shape) for cue in lipsync_addon.read(tmp_path / "out.json").cues]

    return export


def test_the_list_follows_the_playhead_from_line_to_line(exported, avatar, scene, cue_file):
    speak(cue_file, 1)
    for frame, start, shape in ((13, 7, "D"), (127, 122, "F"), (119, 119, "A")):
        scene.frame_set(frame)
        cues = cue_list.at_playhead(scene, avatars.find(avatar))
        index = cues.index_at(frame)
        assert (round(cues.frame(index)), cues.cues[index].shape) == (start, shape)


def test_change(exported, scene):
    far = play(range(135, 160))
    scene.frame_set(113)
    lipsync.change_cue(shape="G")
    assert one("viseme_FF", [113])[0] > 0.4 and one("viseme_aa", [113])[0] < 0.05
    np.testing.assert_allclose(play(range(135, 160)), far, atol=0.06)
    assert exported()[:3] == [(0, "X"), (0.25, "G"), (0.75, "A")]
    assert states() == ["CURRENT"]


@pytest.mark.parametrize(
    ("viseme", "shape"), [("SS", "B"), ("TH", "B"), ("nn", "H"), ("RR", "E"), ("O", "E")]
)
def test_a_cue_can_be_any_viseme_and_is_exported_as_the_nearest_shape(exported, viseme, shape):
    lipsync.change_cue(index=1, viseme=viseme)
    assert VISEME_KEYS[play([113])[0].argmax()] == f"viseme_{viseme}"
    assert exported()[1] == (0.25, shape)


def test_an_amount_scales_a_cue_and_outlasts_other_edits_and_saving(exported, scene, tmp_path):
    lipsync.change_cue(index=1, viseme="CH")
    whole = one("viseme_CH", [113])[0]
    scene.frame_set(113)
    scene.lipsync_fields.cue_amount = 0.5
    lipsync.move_cue(index=1, frames=-1)
    reopen(tmp_path / "scene.blend")
    lipsync.bake_line()
    assert one("viseme_CH", [113])[0] == pytest.approx(whole / 2, abs=0.02)
    assert bpy.context.scene.lipsync_fields.cue_amount == 0.5
    assert one("viseme_PP", range(118, 123)).max() > 0.8


def test_putting_a_cue_back_leaves_no_edit(exported, scene):
    lipsync.change_cue(index=1, viseme="SS", amount=1.5)
    lipsync.change_cue(index=1, viseme="aa", amount=1)
    assert not scene.lipsync.lines[0].cues


def test_a_stored_list_of_plain_cues_still_plays(exported, scene):
    scene.lipsync.lines[0].cues = '[[0, 1, "G"], [1, 2, "X"]]'
    lipsync.change_cue(index=1, viseme="SS")
    assert one("viseme_FF", [113])[0] > 0.4 and one("viseme_SS", [137])[0] > 0.4


def test_move(exported):
    lipsync.move_cue(index=2, frames=-6)
    assert one("viseme_PP", [116])[0] > 0.5
    assert exported()[2] == (0.5, "A")
    lipsync.move_cue(index=2, frames=-60)
    assert exported()[1:3] == [(0.25, "D"), (0.26, "A")]
    assert_refused("first cue", lipsync.move_cue, index=0)


def test_add(exported, scene):
    scene.frame_set(113)
    lipsync.add_cue(shape="F")
    assert one("viseme_U", [116])[0] > 0.3
    assert exported()[1:4] == [(0.25, "D"), (0.5, "F"), (0.75, "A")]
    scene.frame_set(300)
    assert_refused("playhead is outside", lipsync.add_cue)


def test_delete_and_reset(exported):
    cues, played = exported(), play(range(95, 160))
    lipsync.delete_cue(index=2)
    assert one("viseme_PP", range(115, 125)).max() == 0
    assert exported() == cues[:2] + cues[3:]
    lipsync.reset_cues()
    assert exported() == cues
    np.testing.assert_array_equal(play(range(95, 160)), played)


def test_hand_keys_outlast_a_cue_edit(exported):
    frame = nudge("viseme_aa", 140, 0.95)
    lipsync.change_cue(index=1, shape="G")
    assert one("viseme_aa", [frame])[0] == pytest.approx(0.95)
    assert exported()[1] == (0.25, "G")


def test_edited_cues_move_with_their_strip_and_are_not_lost_with_its_sound(voice, scene):
    strip = add_strip(voice)
    lipsync.bake()
    scene.frame_set(10)
    lipsync.add_cue(shape="H")
    edited = play(range(140))
    set_strip(strip, content_start=101)
    lipsync.bake()
    np.testing.assert_allclose(play(range(100, 240)), edited, atol=1e-5)
    samples, rate = soundfile.read(voice)
    soundfile.write(voice, samples[::-1], rate)
    assert_refused("cues were edited by hand", lipsync.bake)
    lipsync.bake(hand_keys="REPLACE")
    assert not scene.lipsync.lines[0].cues


@pytest.mark.parametrize("has_text", [True, False])
def test_edited_cues_find_their_words_in_a_new_recording(voice, demo_line, scene, has_text):
    """It starts half a second later, and has a pause of a second before the last clause."""
    text = demo_line.with_suffix(".txt")
    words = {word.text: word for word in lipsync_addon.analyze(voice, text.read_text()).words}
    add_strip(voice)
    lipsync.bake(text_file=str(text) if has_text else "")
    frames = [round(1 + 24 * (words[word].start + words[word].end) / 2) for word in ("words", "move")]
    for frame in frames:
        scene.frame_set(frame)
        lipsync.add_cue(shape="H")
    before = [cue.start for cue in analysis_cache.cue_edits(scene.lipsync.lines[0]) if cue.shape == "H"]

    samples, rate = soundfile.read(voice)
    pause = round(words["and"].start * rate)
    again = np.concatenate([np.zeros(rate // 2), samples[:pause], np.zeros(rate), samples[pause:]])
    soundfile.write(voice, again, rate)
    lipsync.bake(hand_keys="KEEP")
    after = [cue.start for cue in analysis_cache.cue_edits(scene.lipsync.lines[0]) if cue.shape == "H"]
    np.testing.assert_allclose(np.subtract(after, before), [0.5, 1.5], atol=0.05)
