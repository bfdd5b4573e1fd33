"""From one recording to two talking characters, and what the user then corrects."""

from contextlib import ExitStack

import bpy
import numpy as np
import pytest
import soundfile

from lipsync_addon.blender import baking
from lipsync_addon.blender.avatars import find
from lipsync_addon.blender.baking import conversations
from lipsync_addon.blender.headless.demo.demo_head import build_head
from lipsync_addon.blender.storage import analysis_cache
from lipsync_addon.blender.storage.analysis_settings import turns_of
from lipsync_addon.blender.ui import speakers_panel
from lipsync_addon.speech import cache, inference
from lipsync_addon.speech.voices import embedding
from lipsync_addon.speech.whisper import model
from tests.blender.stage import activate, add_strip, lipsync, one, play, reopen, snapshot, states

ANNA, BEN = "Wolf3D_Head", "Wolf3D_Head.001"


@pytest.fixture
def frames(voice, dialogue):
    """Anna is active, beside Ben, and the dialogue is on a strip. Gives the frames of each turn."""
    build_head()
    activate(ANNA)
    path, turns = dialogue
    add_strip(path, name="talk")
    bpy.context.scene.frame_end = round(turns[-1][1] * 24)
    return [range(round(start * 24) + 4, round(end * 24) - 4, 3) for start, end, _ in turns]


def line(mesh=ANNA):
    root = bpy.data.objects[mesh].parent
    return next((each for each in bpy.context.scene.lipsync.lines if each.avatar == root), None)


def words(mesh=ANNA):
    return [word.text for word in analysis_cache.analysis(line(mesh)).words]


def speaks(mesh, frames):
    return [bool(play(turn, mesh).max() > 0.3) for turn in frames]


def cast_both():
    lipsync.find_speakers(count=2)
    lipsync.cast_speaker(speaker="Speaker 2", character=BEN)
    lipsync.bake_scene()


def test_from_a_recording_to_two_characters_with_one_hearing(frames, monkeypatch, tmp_path):
    runs = []
    for owner, name in ((inference, "outputs"), (embedding, "windows"), (model.Whisper, "__init__")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, real=real, name=name: runs.append(name) or real(*a))
    cache.clear()
    for mesh in (ANNA, BEN):
        bpy.data.objects[mesh].parent.lipsync.face = True
    assert lipsync.transcribe() == lipsync.find_speakers() == {"FINISHED"}
    for speaker, name, mesh in (("Speaker 1", "Anna", ANNA), ("Speaker 2", "José", BEN)):
        lipsync.rename_speaker(speaker=speaker, name=name)
        lipsync.cast_speaker(speaker=name, character=mesh)
    lipsync.bake_scene()
    assert len(runs) == len(set(runs)) and {"outputs", "windows"} <= set(runs)
    assert (speaks(ANNA, frames), speaks(BEN, frames)) == ([True, False, True], [False, True, False])
    assert one("eyesClosed", range(1, frames[0].stop), BEN).max() > 0.5  # he listens
    assert "<v Anna>Hello" in line().text.as_string() and "<v José>" in line().text.as_string()

    lipsync.put_words(kind="SUBTITLES", unit="PHRASES")
    editor = bpy.context.scene.sequence_editor
    shown = " ".join(strip.text for strip in editor.strips if strip.type == "TEXT")
    assert shown.count("words") == 3
    activate(BEN)
    lipsync.export_file(filepath=str(tmp_path / "ben.vtt"))
    assert "<v José>" in (tmp_path / "ben.vtt").read_text(encoding="utf-8")

    reopen(tmp_path / "talk.blend")
    assert states() == ["CURRENT"] and conversations.names(line(BEN)) == ["Anna", "José"]


def test_the_transcript_can_be_edited_and_typed_words_are_kept(frames):
    lipsync.bake()
    line().transcript = "my own words"
    lipsync.transcribe()
    assert bpy.data.texts["talk (typed)"].as_string() == "my own words"
    assert states() == ["CURRENT"] and line().language == "en" and "lips" in words()
    line().text.from_string(line().text.as_string().replace("lips", "limbs"))
    assert states() != ["CURRENT"]
    lipsync.bake_line()
    assert "limbs" in words() and "lips" not in words()


def test_nobody_keeps_saying_the_turns_that_another_is_given(frames):
    cast_both()
    assert speaks(ANNA, frames) == [True, False, True]
    lipsync.cast_speaker(speaker="Speaker 1", character=BEN)
    assert (line(ANNA).speaker, line(BEN).speaker) == ("Speaker 2", "Speaker 1")
    lipsync.rename_speaker(speaker="Speaker 2", name="speaker 1")  # joins the two
    lipsync.cast_speaker(speaker="Speaker 1", character=BEN)
    lipsync.bake_scene()
    assert not line(ANNA) and (speaks(ANNA, frames), speaks(BEN, frames)) == ([False] * 3, [True] * 3)


def test_a_turn_or_a_part_of_one_goes_to_another_speaker(frames):
    lipsync.transcribe()
    cast_both()
    scene = bpy.context.scene
    lipsync.play_speaker(speaker="Speaker 2")
    assert frames[0].stop < scene.frame_current < frames[1].start + 12
    lipsync.give_turn(speaker="Speaker 2", index=0)
    word = [word for word in analysis_cache.analysis(line()).words if word.text == "lips"][-1]
    scene.frame_current = middle = round(word.start * 24) + 2  # within the word
    lipsync.split_turn()
    lipsync.give_turn(speaker="Speaker 2")
    lipsync.bake_scene()
    frames[2:] = range(frames[2].start, middle - 4), range(middle + 6, frames[2].stop)
    assert speaks(ANNA, frames) == [False, False, True, False]
    assert speaks(BEN, frames) == [True, True, False, True]
    assert turns_of(line())[-1].start == word.start and "<v Speaker 2>lips" in line().text.as_string()

    before = words(ANNA), words(BEN)
    lipsync.forget_speakers()  # the names in the transcript say the same
    lipsync.bake_scene()
    assert (words(ANNA), words(BEN)) == before and not line().turns


def test_finding_speakers_again_keeps_their_names(frames):
    cast_both()
    lipsync.rename_speaker(speaker="Speaker 2", name="Ben")
    lipsync.find_speakers(count=2)
    assert conversations.names(line()) == ["Speaker 1", "Ben"] and line(BEN).speaker == "Ben"


def test_a_script_works_on_the_audio_that_it_has_just_added(frames, voice):
    lipsync.bake()
    bpy.context.scene.frame_current = 600
    lipsync.add_sound(filepath=str(voice))
    lipsync.find_speakers()
    assert [bool(each.turns) for each in bpy.context.scene.lipsync.lines] == [False, True]


def test_stopping_at_any_step_changes_nothing(frames):
    lipsync.bake()
    before, scene = (snapshot(), len(bpy.data.texts)), bpy.context.scene
    strip = scene.sequence_editor.strips["talk"]

    def job():
        with baking.changing(scene, find(bpy.data.objects[ANNA])) as undo:
            yield from conversations.transcribe(line(), strip, "tiny", undo)
            yield from conversations.find_speakers(line(), strip, 2, undo)
            yield "done"

    for last in (None, 30):  # at the very end, and while Whisper runs
        with ExitStack() as stack:
            stack.callback((steps := job()).close)
            next(step for count, step in enumerate(steps) if count == last or step == "done")
        assert (snapshot(), len(bpy.data.texts)) == before and not (line().text or line().turns)
        cache.clear()


def test_mistakes_are_named(frames, tmp_path):
    with pytest.raises(RuntimeError, match="Use Find Speakers"):
        lipsync.give_turn(speaker="Speaker 1")
    lipsync.find_speakers(count=2)
    for call, message in (
        (lambda: lipsync.cast_speaker(speaker="Carl", character=BEN), "only Speaker 1, Speaker 2"),
        (lambda: lipsync.cast_speaker(speaker="Speaker 1", character="Carl"), "no object named Carl"),
        (lambda: lipsync.rename_speaker(speaker="Speaker 1", name=" "), "needs a name"),
        (lambda: lipsync.give_turn(speaker="Speaker 1", index=9), "only 3 turns"),
    ):
        with pytest.raises(RuntimeError, match=message):
            call()
    soundfile.write(tmp_path / "quiet.wav", np.zeros(32_000), 16_000)
    add_strip(tmp_path / "quiet.wav", 600, name="quiet")
    for operator, message in ((lipsync.transcribe, "no words"), (lipsync.find_speakers, "no speech")):
        with pytest.raises(RuntimeError, match=f"quiet: {message}"):
            operator(strip="quiet")
    assert len(bpy.context.scene.lipsync.lines) == 1


def test_the_panel_offers_to_transcribe_a_line_that_is_heard_poorly(voice, quality, tmp_path):
    samples, rate = soundfile.read(voice)
    noise = np.random.default_rng(0).normal(0, samples.std(), len(samples))
    soundfile.write(tmp_path / "noisy.wav", (samples + noise) / 4, rate)

    def is_offered():
        return speakers_panel.is_heard_poorly(bpy.context.scene.lipsync.lines[-1])

    lipsync.bake(filepath=str(voice))
    assert not is_offered()
    bpy.context.scene.frame_current = 200
    lipsync.bake(filepath=str(tmp_path / "noisy.wav"))
    assert is_offered()
    bpy.context.scene.lipsync.lines[-1].transcript = "Hello"
    assert not is_offered()


def test_nothing_is_downloaded_while_blender_is_offline(avatar, monkeypatch, tmp_path):
    from lipsync_addon.speech import download

    monkeypatch.setenv("LIPSYNC_ENCODER", str(tmp_path))
    asked = []
    monkeypatch.setattr(download, "install", lambda *what: asked.append(what) or iter(()))
    assert not bpy.app.online_access
    with pytest.raises(RuntimeError, match="Allow Online Access"):
        lipsync.download_transcriber(size="base")
    assert not asked
    system = bpy.context.preferences.system
    system.use_online_access = True
    try:
        lipsync.download_transcriber(size="base")
    finally:
        system.use_online_access = False
    assert asked == [("base", tmp_path)]
