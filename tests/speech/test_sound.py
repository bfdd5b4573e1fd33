"""Sound as people bring it."""

import shutil
import subprocess

import numpy as np
import pytest
import soundfile

import lipsync_addon
from lipsync_addon import LipSyncError


@pytest.fixture
def agreement(speech, heard, shapes):
    """The share of rows with the clean file's shape, after checking that no shift in time agrees better."""
    clean = shapes(heard(speech, name="clean.wav", subtype="FLOAT"))

    def share(track):
        rows = shapes(track)
        assert track.warnings == ()
        assert abs(len(rows) - len(clean)) <= 1
        shares = {
            shift: (np.roll(rows, shift)[: len(clean) - 1] == clean[:-1]).mean() for shift in (0, -1, 1)
        }
        assert max(shares, key=shares.get) == 0
        return shares[0]

    return share


def resampled(samples, rate):
    return np.fft.irfft(np.fft.rfft(samples), round(len(samples) * rate / 48_000)) * rate / 48_000


@pytest.mark.parametrize(
    ("name", "container", "subtype", "least"),
    [
        ("a.wav", "WAV", "PCM_U8", 0.85),
        ("a.wav", "WAV", "PCM_16", 0.95),
        ("a.wav", "WAV", "PCM_24", 0.95),
        ("a.wav", "WAV", "PCM_32", 0.95),
        ("a.wav", "WAV", "DOUBLE", 0.95),
        ("a.wav", "WAVEX", "PCM_24", 0.95),
        ("a.flac", "FLAC", "PCM_16", 0.95),
        ("a.ogg", "OGG", "VORBIS", 0.95),
        ("a.opus", "OGG", "OPUS", 0.95),
        ("a.mp3", "MP3", "MPEG_LAYER_III", 0.95),
        ("a.aiff", "AIFF", "PCM_16", 0.95),
        ("A.WAV", "WAV", "PCM_16", 0.95),
        ("really flac.wav", "FLAC", "PCM_16", 0.95),
        ("really mp3.wav", "MP3", "MPEG_LAYER_III", 0.95),
        ("реплика せりふ.mp3", "WAV", "PCM_16", 0.95),
    ],
)
def test_every_format_shows_the_same_shapes(speech, heard, agreement, name, container, subtype, least):
    assert agreement(heard(speech, name=name, format=container, subtype=subtype)) >= least


@pytest.mark.parametrize("rate", [8_000, 11_025, 16_000, 22_050, 32_000, 44_100, 96_000, 192_000])
def test_every_rate_shows_the_same_shapes(speech, heard, agreement, rate):
    assert agreement(heard(resampled(speech, rate), rate)) >= (0.85 if rate == 8_000 else 0.95)


@pytest.mark.parametrize(
    ("change", "least"),
    [
        pytest.param(lambda x: np.outer(x, [0, 1]), 0.95, id="one side"),
        pytest.param(lambda x: np.outer(x, [1, -1]), 0.95, id="opposite phase"),
        pytest.param(lambda x: np.outer(x, [0, 0, 1, 0, 0, 0]), 0.95, id="5.1"),
        pytest.param(lambda x: x + 0.3, 0.95, id="DC offset"),
        pytest.param(lambda x: x / 100, 0.95, id="40 dB lower"),
        pytest.param(lambda x: np.clip(x * 8, -1, 1), 0.85, id="clipped"),
    ],
)
def test_channels_and_levels_change_nothing(speech, heard, agreement, change, least):
    assert agreement(heard(change(speech))) >= least


@pytest.mark.parametrize("length", [b"\0\0\0\0", b"\xff\xff\xff\xff"])
def test_a_wav_written_to_a_pipe_is_read_to_its_end(speech, agreement, tmp_path, length):
    path = tmp_path / "piped.wav"
    soundfile.write(path, speech, 48_000)
    data = bytearray(path.read_bytes())
    data[4:8] = data[40:44] = length
    path.write_bytes(data)
    assert agreement(lipsync_addon.analyze(path)) >= 0.95
    assert path.read_bytes() == data


def test_samples_that_are_not_numbers_are_passed_over(speech, heard, agreement):
    broken = speech.copy()
    broken[[100, 101, 102]] = np.nan, np.inf, -1e30
    assert agreement(heard(broken, subtype="FLOAT")) >= 0.95


@pytest.mark.parametrize("samples", [np.zeros(0), np.zeros(1), np.zeros(960), np.full(96_000, np.nan)])
def test_no_sound_is_a_mouth_at_rest_and_a_warning(heard, samples):
    track = heard(samples, subtype="FLOAT", dialog="Hello")
    assert [cue.shape for cue in track.cues] == ["X"]
    assert track.duration == len(samples) / 48_000
    assert "no speech was heard" in track.warnings


@pytest.mark.parametrize("name", ["cut.wav", "cut.aiff", "cut.mp3", "cut.ogg"])
def test_a_cut_off_sound_gives_what_is_left_and_a_warning(speech, tmp_path, name):
    soundfile.write(path := tmp_path / name, speech, 48_000)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    track = lipsync_addon.analyze(path)
    assert 0.4 < track.duration / (len(speech) / 48_000) < 0.75
    assert len(track.cues) > 5
    assert track.warnings == (f"the file is cut off after {track.duration:.1f} s. Copy or export it again",)


def test_a_wav_that_holds_more_than_it_says_is_read_to_its_end(speech, tmp_path):
    soundfile.write(path := tmp_path / "crashed.wav", speech, 48_000)
    whole = path.read_bytes()
    path.write_bytes(
        b"RIFF" + (96_036).to_bytes(4, "little") + whole[8:40] + (96_000).to_bytes(4, "little") + whole[44:]
    )
    track = lipsync_addon.analyze(path)
    assert (track.duration, track.warnings[0].code) == (len(speech) / 48_000, "sound-runs-on")


@pytest.mark.parametrize("notes", [b"LIST" + (4000).to_bytes(4, "little"), b"ID3\4\0\0\0\0"])
def test_notes_after_the_samples_of_a_wav_are_not_sound(speech, tmp_path, notes):
    soundfile.write(path := tmp_path / "tagged.wav", speech, 48_000)
    path.write_bytes(path.read_bytes() + notes + b"x" * 4000)
    track = lipsync_addon.analyze(path)
    assert (track.duration, track.warnings) == (len(speech) / 48_000, ())


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("notes.wav", b"These are words, not samples.\n" * 9, "not an audio file"),
        ("empty.wav", b"", "empty"),
        ("take.raw", bytes(999), "raw audio"),
        ("missing.wav", None, "No such file"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(LipSyncError, match=f"{name}.*{cause}"):
        lipsync_addon.analyze(tmp_path / name)


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg to make the file")
@pytest.mark.parametrize("name", ["phone.m4a", "phone.wav"])
def test_a_format_that_cannot_be_decoded_is_named_with_the_way_out(demo_line, tmp_path, name):
    subprocess.run(["ffmpeg", "-v", "error", "-i", demo_line, "-f", "ipod", tmp_path / name], check=True)
    with pytest.raises(LipSyncError, match="MPEG-4.*convert it to WAV"):
        lipsync_addon.analyze(tmp_path / name)


def test_a_tiny_file_that_claims_hours_is_refused(tmp_path):
    path = tmp_path / "long.flac"
    soundfile.write(path, np.zeros(800), 8_000)
    data = bytearray(path.read_bytes())
    data[22:26] = (8_000 * 5 * 3600).to_bytes(4, "big")  # the stream's count of samples
    path.write_bytes(data)
    with pytest.raises(LipSyncError, match="longer than the limit of 4 hours"):
        lipsync_addon.analyze(path)


def test_an_absurd_rate_is_refused(heard):
    with pytest.raises(LipSyncError, match="sample rate is 10 Hz"):
        heard(np.zeros(100), 10)
