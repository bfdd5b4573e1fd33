"""What the shipped model hears, and that working in blocks changes nothing."""

import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lipsync_addon
from lipsync_addon.speech import background, cache, decoding, encoder, inference, network, phone_head, windows
from lipsync_addon.speech.acoustic_models import SmallModel
from lipsync_addon.speech.phones import INDEX, PHONES
from lipsync_addon.speech.spectrum import Spectrum
from lipsync_addon.steps import finish

TIMES = np.arange(4 * 48_000) / 48_000


def powers_of(samples, rate=48_000, cuts=()):
    spectrum = Spectrum(rate, 1)
    for block in np.split(samples.astype(np.float32), cuts):
        if len(block):
            spectrum.add(block[None])
    return spectrum.finish()


def test_the_model_is_small():
    assert network.MODEL.stat().st_size <= 5_000_000
    assert phone_head.MODEL.stat().st_size <= 5_000_000


def test_the_lips_close_and_bite_where_the_demo_line_says(demo_line, quality):
    shown = "".join(cue.shape for cue in lipsync_addon.analyze(demo_line).cues)
    # Pop, my, mouth, my, lips and move close the lips seven times; few and "move for" bite.
    # The small network misses the faint m of "move".
    assert {"best": 6, "fast": 5}[quality] <= shown.count("A") <= 8
    assert 2 <= shown.count("G") <= 4
    assert shown[-1] == "X"


def test_the_same_sound_gives_the_same_track(demo_line, quality):
    first = lipsync_addon.analyze(demo_line)
    cache.clear()
    second = lipsync_addon.analyze(demo_line)
    assert first.cues == second.cues
    assert np.array_equal(first.visemes, second.visemes)


def test_progress_rises_to_the_end(speech, heard, tmp_path, quality):
    heard(np.tile(speech, 3))
    shares = []
    cache.clear()
    lipsync_addon.analyze(tmp_path / "line.wav", "Hello", progress=shares.append)
    assert len(shares) > 5
    assert shares == sorted(shares)
    assert 0 <= shares[0] < 0.2 and 0.9 < shares[-1] <= 1


@given(st.lists(st.integers(0, 22_050), max_size=6).map(sorted), st.sampled_from([8_000, 22_050, 44_100]))
def test_the_spectrum_is_the_same_however_the_sound_is_cut(cuts, rate):
    noise = np.random.default_rng(0).normal(0, 0.1, 22_050)
    np.testing.assert_allclose(powers_of(noise, rate, cuts), powers_of(noise, rate), rtol=1e-4)


def test_blocks_of_rows_leave_no_seams(speech, monkeypatch):
    powers = powers_of(np.concatenate([speech, speech / 30, speech[::-1], speech]))
    whole = finish(inference.outputs(powers, SmallModel()))["scores"]
    monkeypatch.setattr(windows, "BLOCK_FRAMES", 240)
    np.testing.assert_allclose(finish(inference.outputs(powers, SmallModel()))["scores"], whole, atol=0.01)


@pytest.mark.parametrize("rows", [1, 79, 80, 81, 799, 800, 801, 1521, 2001])
def test_the_windows_of_the_encoder_give_every_row_in_its_place(rows):
    class Passing:
        def layers(self, bands):
            yield bands[::2]

    numbers = np.arange(rows, dtype=np.float32)[:, None]
    heads = {"numbers": lambda layers: (layers[0] + np.float32([0, 1])).ravel()}
    assert np.array_equal(finish(windows.with_encoder(numbers, Passing(), heads))["numbers"], numbers[:, 0])


def test_a_line_looks_the_same_wherever_a_seam_crosses_it(speech, heard, shapes, quality):
    line = speech[: len(speech) // 3840 * 3840]
    alone, *later = np.split(shapes(heard(np.tile(line, 6))), 6)
    assert min((alone == again).mean() for again in later) > 0.93


@pytest.mark.parametrize("samples", [0, 1, 480, 481, 1500])
def test_the_shortest_sounds_are_heard(heard, samples, quality):
    track = heard(np.zeros(samples))
    assert track.duration == samples / 48_000
    assert {cue.shape for cue in track.cues} <= {"X"}


def test_the_encoder_gives_each_layer_at_any_level(speech, request):
    request.getfixturevalue("encoder")
    loud, quiet = (np.array(encoder.layers_of(speech[:96_000] * gain, 48_000)) for gain in (1, 0.01))
    assert loud.shape == (4, 100, 384)
    np.testing.assert_allclose(quiet, loud, atol=0.02)


@pytest.mark.parametrize(
    ("pitch", "formants", "vibrato", "fitting"),
    [
        pytest.param(110, (730, 1100, 2450), 0, "CD", id="a man's aah"),
        pytest.param(330, (900, 1400, 2900), 0.03, "CD", id="a sung aah"),
        pytest.param(210, (310, 2700, 3300), 0, "B", id="a woman's ee"),
        pytest.param(150, (440, 780, 2500), 0.02, "EF", id="a sung oh"),
    ],
)
def test_a_vowel_held_for_ten_seconds_holds_its_shape(
    heard, shapes, quality, pitch, formants, vibrato, fitting
):
    times = np.arange(160_000) / 16_000
    pitches = pitch * (1 + vibrato * np.sin(35 * times) + 0.01 * np.sin(2 * times))
    spectrum, hertz = np.fft.rfft(np.cumsum(pitches) / 16_000 % 1 - 0.5), np.fft.rfftfreq(160_000, 1 / 16_000)
    for formant in formants:
        spectrum /= 1 - (hertz / formant) ** 2 + 100j * hertz / formant**2
    samples = np.fft.irfft(spectrum)
    shown = shapes(heard(np.pad(samples / np.abs(samples).max() / 2, 8000), 16_000))
    assert np.isin(shown[70:1030], list(fitting)).all()
    assert shown[0] == shown[-1] == "X"


@pytest.mark.skipif(not shutil.which("sox"), reason="needs sox")
def test_even_a_buzz_with_two_resonances_holds_the_mouth_open(tmp_path, shapes, quality):
    effects = "synth 4 sawtooth 130 gain -30 equalizer 800 4q 20 equalizer 1200 5q 16"
    effects += " lowpass 3000 norm -6 pad .5 .5"
    subprocess.run(["sox", "-n", "-r", "16000", tmp_path / "ah.wav", *effects.split()], check=True)
    assert np.isin(shapes(lipsync_addon.analyze(tmp_path / "ah.wav"))[70:430], list("CD")).all()


def test_loudness_is_in_decibels_below_full_scale(heard, quality):
    loudness = heard(0.1 * np.sin(2 * np.pi * 1000 * TIMES)).loudness
    assert np.median(loudness) == pytest.approx(20 * np.log10(0.1 / 2**0.5), abs=0.2)


def test_a_quiet_speaker_after_a_loud_one_moves_the_mouth_as_much(speech, heard, shapes, quality):
    line = speech[: len(speech) // 480 * 480]
    track = heard(np.concatenate([line, line / 30]), subtype="FLOAT")
    loud, quiet = np.split(shapes(track), 2)
    assert (loud == quiet).mean() > 0.85
    loud, quiet = (half[:, 3:].sum() for half in np.array_split(track.visemes, 2))
    assert quiet > 0.85 * loud


@pytest.mark.parametrize(
    "samples",
    [
        pytest.param(sum(np.sin(2 * np.pi * 50 * n * TIMES) / n for n in range(1, 9)) / 20, id="hum"),
        pytest.param(np.random.default_rng(0).normal(0, 0.02, len(TIMES)), id="hiss"),
        pytest.param(
            np.convolve(np.random.default_rng(0).normal(0, 1e-3, len(TIMES)), np.ones(90)), id="room"
        ),
        pytest.param(
            sum(np.sin(2 * np.pi * note * n * TIMES) / n**2 for note in (262, 330, 392) for n in (1, 2, 3, 4))
            * np.exp(-4 * (TIMES % 0.5))
            / 8,
            id="chords",
        ),
    ],
)
def test_sound_that_is_no_voice_leaves_the_mouth_at_rest(heard, samples, quality):
    assert [cue.shape for cue in heard(samples).cues] == ["X"]


@pytest.mark.parametrize(
    ("lead", "around_db", "is_voice"),
    [(1, -22, False), (1, -60, True), (5, -22, True)],
    ids=["an instrument", "a cry", "speech over music"],
)
def test_a_doubtful_phrase_must_stand_out_from_its_background(lead, around_db, is_voice):
    scores, loudness = np.full((300, len(PHONES)), decoding.WORST, np.float32), np.full(300, around_db)
    scores[:, INDEX["sil"]] = 0
    scores[100:200, [INDEX["sil"], INDEX["aa"]]], loudness[100:200] = (-lead, 0), -20
    background.hush(scores, loudness)
    assert [phone.name for phone in decoding.decode(scores, 3)] == ["sil", *["aa", "sil"] * is_voice]


def test_a_brief_doubt_is_no_new_phone_but_a_brief_certainty_is():
    def decoded(lead):
        scores = np.full((30, len(PHONES)), decoding.WORST, np.float32)
        scores[:, INDEX["aa"]] = 0
        scores[10:13, [INDEX["aa"], INDEX["b"]]] = -lead, 0
        return [tuple(phone) for phone in decoding.decode(scores, 0.3)]

    assert decoded(0.2) == [(0, 0.3, "aa")]
    assert decoded(6) == [(0, 0.1, "aa"), (0.1, 0.13, "b"), (0.13, 0.3, "aa")]
