"""The floors under the figures of docs/accuracy.md, on real speech."""

import json
import subprocess
import sys

import pytest

import lipsync_addon
from scripts import word_figures, word_sets

FLOORS = {
    ("best", "en", False): {"shapes": 0.96, "closed_f1": 0.98, "bite_f1": 0.96, "parted": 0.96},
    ("best", "en", True): {"shapes": 0.97, "closed_f1": 0.99, "bite_f1": 0.98},
    ("best", "en-noisy", False): {"shapes": 0.93, "closed_f1": 0.91},
    ("best", "ja", False): {"shapes": 0.9, "closed_f1": 0.92, "vowels": 0.86, "vowels_closed": 0.88},
    ("best", "ja", True): {"shapes": 0.93, "closed_f1": 0.96, "vowels": 0.9},
    ("fast", "en", False): {"shapes": 0.92, "closed_f1": 0.93, "bite_f1": 0.9, "parted": 0.95},
    ("fast", "en", True): {"shapes": 0.95, "closed_f1": 0.97, "bite_f1": 0.95},
    ("fast", "en-noisy", False): {"shapes": 0.85, "closed_f1": 0.76},
    ("fast", "ja", False): {"shapes": 0.87, "closed_f1": 0.85, "vowels": 0.74, "vowels_closed": 0.83},
}


@pytest.mark.parametrize(("quality", "name", "with_text"), FLOORS, indirect=["quality"])
def test_real_speech_shows_the_right_shapes(shared, tmp_path, quality, name, with_text):
    floors = FLOORS[quality, name, with_text]
    folder = shared / "speech/eval" / name
    for sound in (path for path in folder.iterdir() if path.suffix in (".flac", ".ogg", ".opus")):
        text = sound.with_suffix(".txt").read_text(encoding="utf-8") if with_text else None
        track = lipsync_addon.analyze(sound, text)
        for suffix in (".json", ".adxlip"):
            lipsync_addon.write(track, tmp_path / (sound.stem + suffix))
    command = [sys.executable, shared / "bench/score.py", folder, tmp_path, "--json"]
    figures = json.loads(subprocess.check_output(command))
    assert {name: figures[name] for name, floor in floors.items() if figures[name] < floor} == {}
    assert figures["cues_per_s"] <= 8
    if name == "ja":
        assert figures["vowels_rest"] >= 0.95
        assert figures["vowels_largest_step"] <= 0.25
        assert figures["rows_breaking_rules"] == 0


@pytest.mark.parametrize("quality", ["best"], indirect=True)
def test_lone_english_words_are_matched_to_their_texts(shared, tmp_path, quality):
    read = word_sets.shuffled(word_sets.scoring_set(shared, "en"))[:40]
    lines = list(word_sets.cut_out(read, 1, tmp_path))
    assert sum(bool(lipsync_addon.analyze(*line).words) for line in lines) >= 0.9 * len(lines) > 0


def test_a_few_words_of_a_wrong_text_are_not_believed(shared, quality):
    """Mandarin's short words fit by chance most easily."""
    lines = word_sets.shuffled(word_sets.common_voice(shared, "zh-CN", "zh-TW"))[:40]
    heard = [lipsync_addon.analyze(line.sound, word_figures.another_text(line, lines)) for line in lines]
    assert len(heard) == 40 and sum(bool(track.words) for track in heard) <= 2
