"""Telling voices apart. `python -m scripts.voices` measures it on many conversations."""

import numpy as np
import pytest
import soundfile

import lipsync_addon
from lipsync_addon.analysis import Turn, Word
from lipsync_addon.speech.voices import clustering, turns
from lipsync_addon.steps import finish
from lipsync_addon.track import RATE


@pytest.mark.parametrize("speakers", [2, "auto"])
def test_two_voices_are_named_as_they_first_speak(dialogue, speakers):
    path, true_turns = dialogue
    found = lipsync_addon.analyze(path, speakers=speakers).turns
    assert [turn.speaker for turn in found] == [speaker for *_, speaker in true_turns]
    assert all(
        start <= turn.start < turn.end <= end for turn, (start, end, _) in zip(found, true_turns, strict=True)
    )


def test_one_voice_stays_one_at_any_level_and_silence_has_none(talk_models, speech, tmp_path):
    for samples, names in ((np.concatenate([speech, speech / 20]), {"Speaker 1"}), (speech * 0, set())):
        soundfile.write(tmp_path / "line.wav", samples, 48_000)
        assert {
            t.speaker for t in lipsync_addon.analyze(tmp_path / "line.wav", speakers="auto").turns
        } == names


def test_a_chosen_speaker_says_only_their_turns(dialogue):
    path, ((_, start, _), (_, end, _), _) = dialogue
    track = lipsync_addon.analyze(path, speakers=2, speaker="speaker 2")
    spoken = np.flatnonzero(track.visemes[:, 1:].max(axis=1) > 0.3) / RATE
    assert start < spoken.min() < start + 1 and end - 2 < spoken.max() < end
    with pytest.raises(lipsync_addon.LipSyncError, match="no speaker Anna. It has Speaker 1, Speaker 2"):
        lipsync_addon.analyze(path, speakers=2, speaker="Anna")


def test_names_reach_subtitles_and_textgrids(dialogue, tmp_path):
    track = lipsync_addon.analyze(dialogue[0], transcribe=True, transcriber="tiny", speakers=2)
    for name, wanted in (("talk.vtt", "<v Speaker 2>"), ("talk.TextGrid", "Speaker 2")):
        lipsync_addon.write(track, tmp_path / name)
        assert wanted in (tmp_path / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("count", [0, 9, -1, 2.5, True, "two"])
def test_a_wrong_number_of_speakers_is_refused(demo_line, count):
    with pytest.raises(lipsync_addon.LipSyncError, match="auto or from 1 to 8"):
        lipsync_addon.analyze(demo_line, speakers=count)


@pytest.mark.parametrize("count", [1, 2, 5, 8])
def test_voices_are_counted_though_one_speaks_far_more(count):
    rng = np.random.default_rng(count)
    owners = np.repeat(np.arange(count), [600, *[40] * (count - 1)])
    points = np.eye(count, 256)[owners] / 2 + rng.normal(0, 0.025, (len(owners), 256))
    centres = finish(clustering.centres(points, np.full(len(owners), 0.45), None))
    found = clustering.distances(points, centres).argmin(axis=1)
    assert len(centres) == len(set(zip(owners, found, strict=True))) == count


def test_turns_start_and_end_between_words():
    words = [Word(0, 1, "a"), Word(1, 2, "b"), Word(2, 3, "c")]
    found = [Turn(0.1, 1.3, "A"), Turn(1.3, 1.4, "C"), Turn(1.4, 2.9, "B")]
    assert turns.between_words(found, words) == (Turn(0, 1, "A"), Turn(1, 3, "B"))
