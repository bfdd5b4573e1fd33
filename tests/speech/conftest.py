import numpy as np
import pytest
import soundfile

import lipsync_addon
from lipsync_addon.track import RATE


@pytest.fixture(scope="session")
def speech(demo_line):
    """The demo line at 48 kHz, peaking at half of full scale."""
    samples, rate = soundfile.read(demo_line)
    samples = np.fft.irfft(np.fft.rfft(samples), round(len(samples) * 48_000 / rate))
    return samples / np.abs(samples).max() / 2


@pytest.fixture
def heard(tmp_path):
    """Saves samples to a file and analyses it."""

    def analyse(samples, rate=48_000, name="line.wav", dialog=None, **how):
        soundfile.write(tmp_path / name, samples, rate, **how)
        return lipsync_addon.analyze(tmp_path / name, dialog)

    return analyse


@pytest.fixture(scope="session")
def shapes():
    """A track's shape on each row."""

    def rows(track):
        lengths = [round(cue.end * RATE) - round(cue.start * RATE) for cue in track.cues]
        return np.repeat([cue.shape for cue in track.cues], lengths)

    return rows
