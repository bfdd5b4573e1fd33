"""The models run once for a recording and a channel, and their results are never changed."""

import shutil

import numpy as np
import pytest
import soundfile

import lipsync_addon
from lipsync_addon import pipeline
from lipsync_addon.analysis import AnalysisSettings
from lipsync_addon.speech import cache, inference
from lipsync_addon.steps import finish


@pytest.fixture
def runs(monkeypatch):
    """The quality of each run of the models from now on."""
    cache.clear()
    qualities, outputs = [], inference.outputs
    monkeypatch.setattr(
        inference, "outputs", lambda inputs, model: qualities.append(model.quality) or outputs(inputs, model)
    )
    return qualities


def test_other_settings_run_no_model_and_leave_no_trace(demo_line, tmp_path, runs, quality):
    words = demo_line.with_suffix(".txt").read_text(encoding="utf-8").split()
    script = f"ANNA: {' '.join(words[:6])}\nBEN: {' '.join(words[6:])}"
    first = lipsync_addon.analyze(demo_line)
    anna = lipsync_addon.analyze(demo_line, script, speaker="Anna", language="en")
    lipsync_addon.analyze(demo_line, script, speaker="Ben", pronunciations="mouth = mowth")
    again = lipsync_addon.analyze(shutil.copy(demo_line, tmp_path / "copy.ogg"))
    assert runs == [quality]
    assert anna.cues != first.cues == again.cues
    assert np.array_equal(first.loudness, again.loudness) and again.sound_file == "copy.ogg"


def test_new_content_or_another_channel_runs_the_models(speech, tmp_path, runs):
    path, pair = tmp_path / "line.wav", np.column_stack([speech, speech * 0])
    soundfile.write(path, pair, 48_000)
    left = lipsync_addon.analyze(path, channel="left")
    assert lipsync_addon.analyze(path, channel=1).cues == left.cues and len(runs) == 1
    assert len(lipsync_addon.analyze(path, channel="right").cues) == 1
    soundfile.write(path, pair[:, ::-1], 48_000)
    assert len(lipsync_addon.analyze(path, channel="left").cues) == 1 and len(runs) == 3


def test_an_m4a_is_decoded_once(speech, tmp_path, runs):
    path, decoded = tmp_path / "line.m4a", []
    path.write_bytes(b"\0\0\0\x20ftypM4A " + bytes(99))

    def decode(source, target):
        decoded.append(source)
        soundfile.write(target, speech, 48_000)

    for text in (None, "Hello"):
        assert finish(pipeline.analysis(path, AnalysisSettings(text), decode=decode)).sound_file == "line.m4a"
    assert (decoded, len(runs)) == ([path], 1)
    with pytest.raises(lipsync_addon.LipSyncError, match="line.m4a: there is no channel 2"):
        finish(pipeline.analysis(path, AnalysisSettings(channel="2"), decode=decode))


def test_the_cache_drops_the_least_recently_used(speech, heard, runs, monkeypatch):
    heard(speech)
    monkeypatch.setattr(cache, "MOST_BYTES", 2.5 * cache.held_bytes())
    for gain in (0.5, 1, 0.25, 1):
        heard(speech * gain)
        assert cache.held_bytes() <= cache.MOST_BYTES
    assert len(runs) == 3
    heard(speech * 0.5)
    assert len(runs) == 4
