"""Files that other programs wrote."""

import json

import numpy as np
import pytest

import lipsync_addon
from lipsync_addon import formats


@pytest.fixture
def samples(shared):
    paths = [path for path in sorted(shared.glob("samples/*/*")) if path.suffix in formats.READABLE]
    assert len(paths) >= 11
    return {path.name: path for path in paths}


def test_every_sample_moves_the_mouth_and_converts_to_every_format(samples, read, written):
    for path in samples.values():
        track = lipsync_addon.read(path)
        assert track.visemes[:, 1:].max() > 0.3, path
        for suffix in set(formats.WRITABLE) - {".csv", ".vrma", *formats.SUBTITLES}:
            assert read(written(track, suffix), suffix).duration == pytest.approx(track.duration, abs=0.05)


@pytest.mark.parametrize("name", ["line.json", "take.json", "line.xml", "line.tsv", "line.dat"])
def test_rhubarb_files_come_back_to_the_byte(samples, written, name):
    assert written(lipsync_addon.read(samples[name]), samples[name].suffix) == samples[name].read_text()


@pytest.mark.parametrize("name", ["line.xml", "line.tsv", "line.dat", "line-preston-blair.dat"])
def test_json_converts_to_what_rhubarb_wrote_for_the_same_sound(samples, written, name):
    track = lipsync_addon.read(samples["line.json"])
    assert written(track, samples[name].suffix, preston_blair="blair" in name) == samples[name].read_text()


def test_time_after_the_last_cue_is_rest(samples, written):
    cues = json.loads(written(lipsync_addon.read(samples["minimal.json"]), ".json"))["mouthCues"]
    assert [tuple(cue.values()) for cue in cues] == [(0, 0.05, "X"), (0.05, 0.1, "A"), (0.1, 1.5, "X")]


def test_cris_own_file_comes_back_to_the_character_after_line_one(samples, written):
    path = samples["cri-100fps.adxlip"]
    assert written(lipsync_addon.read(path), ".adxlip").split("\n")[1:] == path.read_text().split("\n")[1:]


@pytest.mark.parametrize("name", ["60fps-assumed.adxlip", "60fps-spaced.adxlip", "60fps-with-n.adxlip"])
def test_60_fps_files_keep_their_vowels_and_their_times(samples, name):
    rows = np.loadtxt(samples[name], delimiter=",", comments="//", encoding="utf-8")
    track = lipsync_addon.read(samples[name])
    assert track.vowels[::5] == pytest.approx(rows[::3, 5:10], abs=1e-5)  # both every 50 ms
    assert track.warnings == ()
