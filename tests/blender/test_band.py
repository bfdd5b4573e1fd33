"""What the band shows and what lies under the mouse, and the panel's helps. `test_window.py` paints it."""

import shutil

import bpy
import numpy as np
import pytest
from mathutils import Vector

from lipsync_addon.blender import avatars
from lipsync_addon.blender.headless.demo.demo_head import build_head
from lipsync_addon.blender.sequencer import strips
from lipsync_addon.blender.ui.band.contents import LANE_COUNT, Lane
from lipsync_addon.blender.ui.band.layout import Band, View
from lipsync_addon.blender.words import word_list
from tests.blender.stage import add_strip, assert_refused, lipsync, one, set_strip, speak, states


def band(avatar, first, last, height=120):
    """A thousand pixels wide, with all its lines worked out."""
    shown = Band(bpy.context.scene, avatars.find(avatar), View(first, last, 1000, 0, height))
    while not shown.picture().is_complete:
        pass
    return shown


def texts(shown, lane):
    labels = shown.picture().labels
    return [label.text for label in labels if shown.bottoms[lane] < label.middle < shown.tops[lane]]


def under(shown, frame, lane):
    return shown.item_at(shown.view.x(frame), shown.bottoms[lane] + 2)


@pytest.fixture
def said(voice, demo_line):
    strip = add_strip(voice)
    lipsync.bake(text_file=str(demo_line.with_suffix(".txt")))
    return strip


def test_it_shows_the_cues_in_view_and_follows_an_edit(avatar, cue_file):
    speak(cue_file, 1), speak(cue_file, 101)
    assert texts(band(avatar, 110, 130), Lane.CUES) == ["ah", "m", "oo"]
    cue = under(band(avatar, 110, 130), 125, Lane.CUES)
    lipsync.change_cue(line=cue.line, index=cue.place, viseme="SS", amount=0.5)
    assert texts(band(avatar, 110, 130), Lane.CUES) == ["ah", "m", "s 50%"]
    assert one("viseme_SS", [128])[0] > 0.2 and one("viseme_U", [28])[0] > 0.5
    assert under(band(avatar, 1, 200), 75, Lane.CUES) is None
    assert not band(avatar, 60, 90).picture().rectangles


def test_words_lie_on_their_frames_and_a_trim_hides_them(avatar, said, scene):
    words = word_list.of_line(scene.lipsync.lines[0])
    shown = band(avatar, 0, 150)
    assert [under(shown, start + 0.2, Lane.WORDS).label for start in words.starts] == [
        w.text for w in words.words
    ]
    set_strip(said, left_handle=words.starts[4])
    lipsync.bake_scene()
    assert texts(band(avatar, 0, 150), Lane.WORDS)[0] == words.words[4].text


def test_a_direction_is_a_beat_on_its_word(avatar, said, scene):
    start = word_list.of_line(scene.lipsync.lines[0]).starts[4]
    scene.frame_set(start)
    lipsync.direct(tag="shake")
    assert under(band(avatar, 0, 150), start + 3, Lane.BEATS).label == "Shake"


def test_beats_at_one_moment_can_each_be_reached(avatar, said, scene):
    for tag in ("sad", "look away", "smile", "blink"):
        lipsync.direct(tag=tag, word="lips")
    shown, start = band(avatar, 0, 150), word_list.of_line(scene.lipsync.lines[0]).starts[10]
    found = [under(shown, start + 3, lane) for lane in range(Lane.BEATS, LANE_COUNT)]
    assert {"Sad", "Look Away", "Smile", "Blink"} <= {item.label for item in found if item}


def test_another_characters_line_is_shown_and_can_be_chosen_but_not_edited(avatar, cue_file):
    speak(cue_file, 1)
    other = build_head()
    speak(cue_file, 101)
    shown = band(other, 0, 160)
    assert texts(shown, Lane.CUES).count("oo") == 2 and under(shown, 15, Lane.CUES) is None
    x, y = shown.view.x(np.array([15, 75, 115])), shown.bottoms[Lane.WORDS]
    assert [line and line.avatar for line in (shown.line_at(each, y) for each in x)] == [avatar, None, other]


def test_it_keeps_within_a_low_editor_and_shows_distant_lines_as_bars(avatar, said):
    low = band(avatar, 0, 150, height=20)
    assert np.concatenate(low.picture().rectangles)[:, 3].max() <= 20 and texts(low, Lane.WORDS)
    assert not band(avatar, 0, 150, height=5).picture().rectangles
    distant = band(avatar, 0, 2400)
    assert texts(distant, Lane.WORDS) == ["voice"] and under(distant, 40, Lane.WORDS) is None


def test_in_the_graph_editor_it_hangs_from_the_top(avatar, cue_file, scene):
    speak(cue_file, 1)
    shown = Band(scene, avatars.find(avatar), View(0, 60, 1000, 0, 400, hangs=True))
    corners = np.concatenate(shown.picture().rectangles)
    assert corners[:, 1].min() > 340 and corners[:, 3].max() == 400
    assert under(shown, 15, Lane.CUES).label == "ah"


def test_the_shortcut_goes_from_word_to_word_and_on_to_the_next_line(said, scene, cue_file):
    starts = word_list.of_line(scene.lipsync.lines[0]).starts
    speak(cue_file, 301)
    scene.frame_set(0)
    for backwards, wanted in ((False, [*starts, 301]), (True, starts[::-1])):
        visited = []
        while lipsync.next_word(backwards=backwards) == {"FINISHED"}:
            visited.append(scene.frame_current)
        assert visited == wanted


def test_looping_a_line_gives_the_users_preview_range_back(avatar, cue_file, scene):
    speak(cue_file, 101)
    scene.use_preview_range, scene.frame_preview_start, scene.frame_preview_end = True, 5, 20
    lipsync.loop_line()
    assert scene.frame_preview_start == 101 and 148 <= scene.frame_preview_end <= 155
    lipsync.loop_line()
    assert (scene.use_preview_range, scene.frame_preview_start, scene.frame_preview_end) == (True, 5, 20)


def test_the_first_bake_turns_scrubbing_on_and_later_ones_leave_it(said, scene):
    assert scene.use_audio_scrub
    scene.use_audio_scrub = False
    lipsync.bake_line()
    assert not scene.use_audio_scrub


def test_several_sounds_are_laid_one_after_another(voice, scene, tmp_path):
    files = [{"name": shutil.copyfile(voice, tmp_path / f"line {n}.ogg").name} for n in (10, 2, 1)]
    scene.frame_set(20)
    assert_refused(
        "no such file", lipsync.add_sound, directory=str(tmp_path), files=[*files, {"name": "z.ogg"}]
    )
    lipsync.add_sound(directory=str(tmp_path), files=files)
    added = strips.sounds(scene)
    assert [(strip.name, strip.channel) for strip in added] == [("line 1", 1), ("line 2", 1), ("line 10", 1)]
    frames = [strips.frames_of(strip) for strip in added]
    assert [each.start for each in frames] == [20, frames[0].stop, frames[1].stop]
    assert states() == ["NEW"] * 3


def test_frame_face_looks_at_a_turned_head_from_the_front(avatar, scene):
    avatar.location, avatar.rotation_euler.z, avatar.scale = (3, 1, 0), 2, (4, 4, 4)
    bpy.context.view_layer.update()
    lipsync.frame_face()
    space = next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D").spaces.active
    view, balls = space.region_3d, (scene.objects[name] for name in ("EyeRight", "EyeLeft"))
    eyes = [ball.matrix_world @ Vector(np.mean(ball.bound_box, axis=0)) for ball in balls]
    right, left = (
        view.view_rotation.inverted() @ (eye - view.view_location) / view.view_distance for eye in eyes
    )
    assert -0.15 < right.x < -0.02 and left.x == pytest.approx(-right.x, abs=0.005) and 0 < left.y < 0.1
    assert not space.overlay.show_bones


def test_frame_face_looks_past_a_partner(avatar, scene):
    partner = build_head()
    partner.location.y, partner.rotation_euler.z = -0.4, np.pi
    bpy.context.view_layer.objects.active = avatar
    lipsync.frame_face()
    view = next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D").spaces.active.region_3d
    back = view.view_rotation @ Vector((0, 0, 1))
    seen = scene.ray_cast(
        bpy.context.evaluated_depsgraph_get(), view.view_location + back * view.view_distance, -back
    )
    assert seen[4].parent == avatar and back.y < -0.5
