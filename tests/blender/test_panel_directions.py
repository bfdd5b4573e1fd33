"""Directions that are given in the panel or by a script, and edits of beats."""

import bpy
import numpy as np
import pytest
import soundfile

from lipsync_addon.blender import avatars
from lipsync_addon.blender.baking import face
from lipsync_addon.blender.ui import direction_edits
from lipsync_addon.blender.words import word_list
from tests.blender.stage import add_strip, assert_refused, lipsync, one, set_strip, speak, states

TEXT = "Hello! Pop a few words in my mouth, and my lips will move for you."
FRAMES = np.arange(1, 150)


@pytest.fixture
def say(voice, avatar, scene):
    def bake(text=TEXT, **settings):
        for name, value in {"face": True, "mood": "neutral", **settings}.items():
            setattr(avatar.lipsync, name, value)
        strip = add_strip(voice)
        bpy.data.texts.new("Script").write(text)
        lipsync.bake(text="Script")
        return strip

    return bake


def line():
    return bpy.context.scene.lipsync.lines[0]


def frame_of(word):
    words = word_list.of_line(line())
    return words.starts[[each.text for each in words.words].index(word)]


def smile(frames=FRAMES):
    return one("mouthSmileLeft", frames)


def blinks():
    shut = one("eyesClosed", FRAMES) > 0.9
    return FRAMES[1:][shut[1:] & ~shut[:-1]].tolist()


def beats(kind):
    found = face.beats(bpy.context.scene, avatars.find(line().avatar), line())
    return [(index, beat) for index, beat in enumerate(found) if beat.kind == kind]


def test_a_direction_acts_on_its_word_and_turns_the_face_on(say):
    say(face=False)
    lipsync.direct(tag="[Smile]", word="LIPS")
    assert smile(frame_of("lips") + np.arange(12)).max() > 0.3
    assert smile(range(1, frame_of("lips") - 24)).max() < 0.05
    assert bpy.data.texts["Script"].as_string() == TEXT and states() == ["CURRENT"]


def test_it_follows_a_moved_strip_and_outlasts_another_take(say, scene):
    strip = say()
    lipsync.direct(tag="smile", word="few words")
    before, blinked = smile(), blinks()
    lipsync.new_take()
    assert blinks() != blinked
    set_strip(strip, content_start=51)
    lipsync.bake_scene()
    np.testing.assert_allclose(smile(FRAMES + 50), before, atol=0.12)
    assert before.max() > 0.3


def test_it_finds_its_word_in_a_new_recording_with_another_text(say, voice, tmp_path):
    strip = say()
    lipsync.direct(tag="smile", word="lips")
    before = frame_of("lips")
    samples, rate = soundfile.read(voice)
    soundfile.write(tmp_path / "again.wav", samples[rate:], rate)
    strip.sound.filepath = str(tmp_path / "again.wav")
    bpy.data.texts["Script"].from_string(TEXT.removeprefix("Hello! "))
    lipsync.bake_scene()
    assert frame_of("lips") == pytest.approx(before - 24, abs=2)
    assert FRAMES[np.argmax(smile() > 0.2)] == pytest.approx(frame_of("lips"), abs=5)


def test_without_a_word_it_takes_the_word_at_the_playhead(say, scene):
    say()
    scene.frame_set(frame_of("mouth,") + 2)
    for tag in ("sad", "nod", "nod", "angry 0.5"):
        lipsync.direct(tag=tag)
    listed = [(each.action, each.word, each.amount) for each in direction_edits.listed(line())]
    assert listed == [("angry", 7, 0.5), ("nod", 7, 1)]


def test_a_line_with_no_text_is_directed_at_the_playhead(avatar, cue_file, scene):
    speak(cue_file, 101)
    scene.frame_set(125)
    lipsync.direct(tag="blink")
    assert one("eyesClosed", range(123, 131)).max() > 0.9
    assert_refused("has no words", lipsync.direct, tag="nod", word="hello")
    scene.frame_set(10)
    assert_refused("playhead is outside", lipsync.direct, tag="nod")


def test_what_cannot_be_acted_is_refused(say):
    say(face=False)
    assert_refused("does not have the word lip", lipsync.direct, tag="nod", word="lip")
    faults = {
        "": "not a direction",
        "nod 9": "from 0 to 2",
        "pirouette": "no shape key or pose",
        "look Nobody": "named Nobody",
        "look camera": "named camera",
        "Nobody: nod": "named Nobody",
    }
    for tag, message in faults.items():
        assert_refused(message, lipsync.direct, tag=tag, word="lips")


def test_the_list_tunes_and_removes_a_tag_without_touching_the_text(say, scene):
    text = TEXT.replace("words", "[smile]words")
    say(text)
    whole = smile()
    scene.lipsync_fields.direction_amounts[0] = 0.5
    assert smile().max() == pytest.approx(whole.max() / 2, abs=0.1)
    scene.lipsync_fields.direction_offsets[0] = 1
    rise = [np.argmax(values > values.max() / 2) for values in (whole, smile())]
    assert rise[1] - rise[0] == pytest.approx(24, abs=3)
    assert len(direction_edits.listed(line())) == 1
    lipsync.remove_direction(index=0)
    assert smile().max() < 0.05 and bpy.data.texts["Script"].as_string() == text
    assert_refused("no such direction", lipsync.remove_direction, index=0)
    lipsync.reset_directions()
    np.testing.assert_allclose(smile(), whole, atol=0.02)


def test_a_proposed_blink_can_be_kept_moved_and_deleted(say):
    say()

    def shut_near(frame):
        return one("eyesClosed", range(frame - 2, frame + 7)).max() > 0.9

    def kept():
        return next(index for index, beat in beats("blink") if beat.directed)

    index, beat = next(each for each in beats("blink") if 0.5 < each[1].start < 5)
    frame = round(1 + beat.start * 24)
    assert shut_near(frame)
    lipsync.delete_beat(index=index)
    assert not shut_near(frame)
    lipsync.reset_directions()
    lipsync.keep_beat(index=index)
    lipsync.new_take()
    assert shut_near(frame)
    lipsync.move_beat(index=kept(), frames=12)
    assert shut_near(frame + 12) and not shut_near(frame)
    lipsync.delete_beat(index=kept())
    assert not direction_edits.listed(line())
