import numpy as np
import pytest

from lipsync_addon.motion import voice

SPEAKING = np.repeat([False, True, False, True, False], [20, 100, 60, 100, 20])


def test_a_short_rest_does_not_end_a_stretch():
    assert voice.stretches(SPEAKING, 45).tolist() == [[20, 120], [180, 280]]
    assert voice.stretches(SPEAKING, 70).tolist() == [[20, 280]]
    assert voice.stretches(np.zeros(9, bool), 45).shape == (0, 2)


def test_what_is_heard_in_a_pause_does_not_count():
    means = voice.mean_while(np.where(SPEAKING, 2.0, 50.0), SPEAKING, 30)
    np.testing.assert_allclose(means[SPEAKING], 2, rtol=1e-5)


def test_one_sentence_does_not_colour_the_next():
    means = voice.over_sentences(np.where(np.arange(300) < 150, 1.0, -1.0), SPEAKING)
    np.testing.assert_allclose(means[[20, 119, 150, 180, 279]], [1, 1, 0, -1, -1], atol=1e-5)


@pytest.mark.parametrize(("heard", "effort"), [(-1, -1), (-0.2, 0), (0.1, 0), (0.45, 0.5), (1.2, 1)])
def test_plain_speech_has_no_effort(heard, effort):
    assert voice.effort({"effort": np.full(300, heard)}, SPEAKING)[70] == pytest.approx(effort, abs=1e-5)


def test_a_line_with_no_voice_has_no_effort_or_laughter():
    assert not voice.effort({}, SPEAKING).any() and not voice.laughter({}, SPEAKING).any()


def test_a_blip_is_no_laugh():
    blip, laugh = np.zeros(300), np.zeros(300)
    blip[68:72], laugh[30:110] = 1, 1
    assert not voice.laughter({"laugh": blip}, SPEAKING).any()
    assert voice.laughter({"laugh": laugh}, SPEAKING)[70] == 1
