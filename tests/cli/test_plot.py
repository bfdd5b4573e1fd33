import sys

import numpy as np
import pytest
import soundfile

imread = pytest.importorskip("matplotlib.image").imread


def columns_with(picture, colour):
    """From where to where, as shares of the width, a colour fills more than a few pixels."""
    hits = (np.abs(picture[..., :3] * 255 - list(bytes.fromhex(colour))).max(axis=2) < 2).sum(axis=0)
    return np.flatnonzero(hits > 20)[[0, -1]] / picture.shape[1]


def test_cues_are_drawn_where_they_are_in_time(lipsync, save):
    save("$台詞_{$.tsv", "0\tX\n1\tA\n2\tF\n3\tX\n4\tX\n")
    assert lipsync("plot", "$台詞_{$.tsv")[::2] == (0, "$台詞_{$.tsv -> $台詞_{$.png\n")
    whole = imread("$台詞_{$.png")
    assert columns_with(whole, "f4978e") == pytest.approx([0.29, 0.53], abs=0.04)
    assert columns_with(whole, "b592e0") == pytest.approx([0.51, 0.76], abs=0.04)
    lipsync("plot", "$台詞_{$.tsv", "--start", 1, "--end", 2, "-o", "part.png")
    assert columns_with(imread("part.png"), "f4978e") == pytest.approx([0.07, 0.98], abs=0.04)


def test_the_waveform_is_drawn_where_the_sound_is(lipsync):
    soundfile.write("tone.wav", np.r_[np.zeros(16000), np.sin(np.arange(16000) / 9) / 2], 16000)
    assert lipsync("plot", "tone.wav").status == 0
    assert columns_with(imread("tone.png")[:150], "39424e") == pytest.approx([0.53, 0.98], abs=0.04)


def test_without_matplotlib_the_message_names_the_extra(lipsync, save, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    status, _, err = lipsync("plot", save("a.tsv"))
    assert status == 1
    assert "lipsync-addon[plot]" in err
