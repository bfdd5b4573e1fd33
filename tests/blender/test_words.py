"""Words in Blender: retiming them, markers and subtitles, and how a line's transcript is read."""

import bpy
import numpy as np
import pytest
import soundfile

import lipsync_addon
from lipsync_addon.analysis import Phone, Word
from lipsync_addon.blender.sequencer import strips
from lipsync_addon.blender.storage import analysis_cache
from lipsync_addon.blender.words import word_list
from lipsync_addon.formats import timed_words
from tests.blender.stage import (
    add_strip,
    assert_refused,
    hand_key,
    key,
    lipsync,
    one,
    play,
    reopen,
    set_strip,
    speak,
    states,
)

SPOKEN = "Hello! Pop a few words in my mouth, and my lips will move for you."
FRAMES = range(1, 80)


def aligned(path, *texts):
    """A TextGrid whose words all sound like "moo". They start at 0.5 s, 1 s and so on, and last 0.375 s."""
    words = [Word(n / 2, n / 2 + 0.375, text) for n, text in enumerate(texts, 1)]
    phones = [p for a, b, _ in words for p in (Phone(a, a + 0.125, "m"), Phone(a + 0.125, b, "uw"))]
    lipsync_addon.write(timed_words.track_of(words, phones, len(texts) / 2 + 1, []), path)
    return path


@pytest.fixture
def moos(avatar, tmp_path):
    """A line whose words start on frames 13, 25, 37 and 49."""
    speak(aligned(tmp_path / "moos.TextGrid", "Moo", "<b>&moo.", "ムー", "{moo}"))
    return line()


def line():
    return bpy.context.scene.lipsync.lines[-1]


def words():
    return [word.text for word in analysis_cache.analysis(line()).words]


def markers():
    return sorted((marker.frame, marker.name) for marker in bpy.context.scene.timeline_markers)


def text_strips():
    found = (strip for strip in strips.everything(bpy.context.scene) if strip.type == "TEXT")
    return sorted(found, key=lambda strip: (strips.frames_of(strip).start, strip.channel))


def subtitles():
    return [(strips.frames_of(strip), strip.text) for strip in text_strips()]


def closures():
    shut = one("viseme_PP", FRAMES) > 0.6
    return [
        frame for frame, now, before in zip(FRAMES[1:], shut[1:], shut, strict=False) if now and not before
    ]


def test_the_face_follows_a_retimed_word(avatar, tmp_path):
    """A smile that parts the lips gives way on each m, so it has to move with the word."""
    for point, opened in zip(key("mouthSmileLeft").data, key("viseme_aa").data, strict=True):
        point.co = opened.co
    avatar.lipsync.face, avatar.lipsync.mood = True, "happy"
    speak(aligned(tmp_path / "moos.TextGrid", "moo", "moo", "moo"))
    before = one("mouthSmileLeft", FRAMES)
    lipsync.start_word(index=2, frame=42)
    after = one("mouthSmileLeft", FRAMES)
    assert before[37] < after[37] - 0.1 and after[42] < before[42] - 0.1


def test_a_copy_of_the_scene_sees_that_a_word_was_retimed(moos, scene):
    copy = scene.copy()
    lipsync.start_word(index=3, frame=52)
    with bpy.context.temp_override(scene=copy):
        assert states() == ["NEW"]


def test_a_words_start_retimes_the_mouth_and_can_be_reset(moos, tmp_path):
    heard, first = play(FRAMES), closures()
    hand_key("viseme_TH", {70: 0, 73: 0.8, 76: 0})
    bpy.context.scene.frame_set(25)
    for _ in range(3):
        lipsync.move_word(frames=-1)
    assert bpy.context.scene.frame_current == 22
    lipsync.start_word(index=3, frame=52)
    assert np.subtract(closures(), first).tolist() == pytest.approx([0, -3, 0, 3], abs=1)
    reopen(tmp_path / "retimed.blend")
    moved = closures()
    lipsync.bake_line(hand_keys="KEEP")
    assert (closures(), states()) == (moved, ["CURRENT"]) and moved != first
    lipsync.export_file(filepath=str(tmp_path / "out.TextGrid"))
    starts = [word.start for word in lipsync_addon.read(tmp_path / "out.TextGrid").words]
    assert starts == pytest.approx([0.5, 0.875, 1.5, 2.125], abs=0.01)
    lipsync.reset_words()
    np.testing.assert_allclose(play(FRAMES)[:65], heard[:65], atol=0.03)
    assert one("viseme_TH", [73])[0] == pytest.approx(0.8)


def test_an_edited_cue_moves_with_its_word(moos):
    def bitten():
        return np.flatnonzero(one("viseme_FF", FRAMES) > 0.4)[0]

    bpy.context.scene.frame_set(38)
    lipsync.change_cue(shape="G")
    before = bitten()
    lipsync.move_word(index=2, frames=3)
    lipsync.move_word(index=0, frames=-5)
    assert bitten() - before == pytest.approx(3, abs=1)
    assert closures()[0] < 10


def test_words_are_refused_where_there_are_none(avatar, cue_file):
    speak(cue_file)
    assert_refused("no such word", lipsync.move_word)
    assert_refused("There are no words", lipsync.put_words)


def test_markers_follow_their_line_and_only_ours_are_removed(moos, tmp_path):
    scene = bpy.context.scene
    scene.timeline_markers.new("Moo", frame=13)
    for _ in range(2):
        lipsync.put_words(kind="MARKERS", unit="WORDS")
    assert markers() == [(13, "Moo"), (13, "Moo"), (25, "<b>&moo."), (37, "ムー"), (49, "{moo}")]
    lipsync.put_words(kind="MARKERS", unit="PHRASES")
    lipsync.move_word(index=0, frames=2)
    assert markers() == [(13, "Moo"), (15, "Moo <b>&moo."), (37, "ムー{moo}")]
    line().frame = 101
    lipsync.bake_line()
    assert [frame for frame, _ in markers()] == [13, 115, 137]
    scene.timeline_markers["ムー{moo}"].name = "Turn here"
    reopen(tmp_path / "marked.blend")
    lipsync.remove_words()
    assert markers() == [(13, "Moo"), (137, "Turn here")]


def test_a_phrase_too_long_for_a_marker_is_cut_between_letters(avatar, tmp_path):
    speak(aligned(tmp_path / "long.TextGrid", "あ" * 15, "い" * 15))
    lipsync.put_words(unit="PHRASES")
    assert markers() == [(13, "あ" * 15 + " " + "い" * 4 + "…")]
    lipsync.remove_line()
    assert markers() == []


def test_subtitles_keep_their_look_and_leave_the_render_alone(moos, tmp_path):
    render = bpy.context.scene.render
    lipsync.put_words(kind="SUBTITLES", unit="PHRASES")
    assert subtitles() == [(range(13, 34), "Moo <b>&moo."), (range(37, 58), "ムー{moo}")]
    assert not render.use_sequencer
    text_strips()[0].font_size, text_strips()[0].color = 33, (1, 1, 0, 1)
    speak(aligned(tmp_path / "other.TextGrid", "Boo!"), frame=6)
    first, over, _ = text_strips()
    assert (over.text, over.font_size, over.color[:]) == ("Boo!", 33, (1, 1, 0, 1))
    assert over.channel > first.channel and over.location[1] > first.location[1] + 0.1
    lipsync.remove_words()
    assert subtitles() == [] and render.use_sequencer
    lipsync.put_words(kind="SUBTITLES", unit="WORDS")
    text_strips()[0].text = "My own"
    reopen(tmp_path / "subtitled.blend")
    lipsync.remove_words()
    assert subtitles() == [(range(13, 22), "My own")]


def test_subtitles_are_rendered_over_the_picture(moos, tmp_path):
    scene = bpy.context.scene
    scene.camera = None
    assert_refused("no camera", lipsync.render_subtitles)
    bpy.ops.object.camera_add(location=(0, 0, 50))
    scene.camera = bpy.context.object
    bpy.ops.mesh.primitive_plane_add(size=100, location=(0, 0, 40))
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_x, scene.render.resolution_y = 160, 90
    scene.world = bpy.data.worlds.new("Sky")
    scene.frame_start, scene.frame_end, scene.frame_step = 10, 20, 10
    lipsync.remove_words()

    def rendered(operator, name):
        scene.render.filepath = str(tmp_path / name)
        operator(animation=True)
        images = [bpy.data.images.load(str(tmp_path / f"{name}00{frame}.png")) for frame in (10, 20)]
        return np.reshape([image.pixels[:] for image in images], (2, 90, 160, 4))

    plain = rendered(bpy.ops.render.render, "plain")
    for name in ("first", "again"):
        silent, speaking = np.abs(rendered(lipsync.render_subtitles, name) - plain).max(axis=(2, 3))
        assert plain[..., :3].mean() > 0.05 and silent.max() < 0.02
        assert speaking[:15].max() > 0.2 and speaking[20:].max() < 0.02
    assert len(bpy.data.scenes) == 2


def test_a_transcript_is_found_checked_and_corrected(voice):
    scene, strip = bpy.context.scene, add_strip(voice)
    lipsync.add_lines(channel=strip.channel)
    assert_refused("No further transcript", lipsync.find_transcripts)
    voice.with_suffix(".srt").write_text(
        f"1\n00:00:00,000 --> 00:00:06,000\n{SPOKEN.replace('lips', 'Xochitl')}"
    )
    lipsync.find_transcripts()
    lipsync.bake_all()
    lipsync.put_words(unit="DOUBTFUL")
    assert [name for _, name in markers()] == ["Xochitl"]
    lipsync.move_word(index=1, frames=-2)
    moved = word_list.of_line(line()).starts[1]

    scene.lipsync.pronunciations = bpy.data.texts.new("Names")
    scene.lipsync.pronunciations.write("Siobhan = shivawn\n")
    assert states() == ["CURRENT"]
    scene.lipsync.pronunciations.write("Xochitl")
    assert_refused("Names: line 2 of the pronunciations", lipsync.bake_line)
    scene.lipsync.pronunciations.write(" = lips")
    assert states() == ["TRANSCRIPT"]
    assert_refused("edited by hand", lipsync.bake_line)
    lipsync.bake_line(hand_keys="KEEP")
    assert markers() == [] and word_list.of_line(line()).starts[1] == moved

    set_strip(strip, left_handle=word_list.of_line(line()).starts[12])
    lipsync.bake_line()
    lipsync.put_words()
    assert [name for _, name in markers()] == ["move", "for", "you."]


def test_a_line_hears_its_own_channel_and_speaker(voice, tmp_path):
    samples, rate = soundfile.read(voice)
    quiet = np.zeros(len(samples))
    soundfile.write(tmp_path / "two.wav", np.column_stack([[*samples, *quiet], [*quiet, *samples]]), rate)
    half = round(len(samples) / rate * 24)

    def halves():
        lipsync.bake_line()
        return [bool(play(range(first, first + half - 12, 3)).max() > 0.3) for first in (4, half + 4)]

    lipsync.add_lines(channel=add_strip(tmp_path / "two.wav").channel)
    line().channel = "right"
    assert halves() == [False, True]
    line().channel, line().speaker, line().transcript = "", "Anna", f"ANNA: {SPOKEN}\nBEN: {SPOKEN}"
    assert states() == ["TRANSCRIPT"]
    assert halves() == [True, False] and words() == SPOKEN.split()
    line().language = "klingon"
    assert_refused("unknown language", lipsync.bake_line)
