import numpy as np
import pytest

from lipsync_addon.motion import from_cues, from_phones
from lipsync_addon.motion.viseme_table import BITE, ENTRIES
from lipsync_addon.speech.phones import PHONES
from lipsync_addon.track import VISEMES, VOWELS, Cue


def curve(track, viseme):
    return track.visemes[:, VISEMES.index(viseme)]


def parting(track):
    return track.visemes[:, 2:].sum(axis=1)


def test_every_phone_has_a_look():
    assert set(PHONES) <= set(ENTRIES)


def test_a_sentence_uses_all_15_visemes(sentence):
    assert sentence.visemes.max(axis=0).min() > 0.1


def test_the_lips_are_shut_in_the_first_half_of_a_plosive_and_parting_by_its_end(spoken):
    track = spoken("aa:30 p:12 aa:30")
    assert not parting(track)[30:34].any()
    assert curve(track, "PP")[30:34].min() > 0.8
    assert parting(track)[41] > 0.4


def test_the_shortest_m_closes_the_lips(spoken):
    assert parting(spoken("aa:30 m:3 aa:30"))[26:33].min() == 0


def test_a_bite_shows_nothing_but_ff(spoken):
    row = spoken("aa:30 f:10 uw:30").visemes[32]
    assert row[VISEMES.index("FF")] == row.sum() == pytest.approx(BITE)


def test_the_mouth_leads_the_sound(spoken):
    assert curve(spoken("s:30 aa:30"), "aa")[30] > 0.6


def test_rounding_starts_in_the_consonants_before(spoken):
    assert curve(spoken("sil:30 s:10 t:8 uw:15"), "U")[35] > 0.3


def test_a_pause_rests_and_a_short_silence_does_not(spoken):
    paused, unbroken = spoken("aa:30 sil:25 aa:30"), spoken("aa:30 sil:12 aa:30")
    assert not parting(paused)[35:44].any()
    assert not paused.vowels[35:44].any()
    assert curve(paused, "sil")[40] == 1
    assert parting(unbroken).min() > 0.3
    assert "X" not in [cue.shape for cue in unbroken.cues]


def test_a_loud_syllable_opens_wider_than_a_quiet_one(spoken):
    aa = curve(spoken("d:10 aa:20 " * 3, np.repeat([-15, -27, -15], 30)), "aa")
    assert aa[17] > 1.3 * aa[47]


def test_the_level_of_the_recording_does_not_count(spoken):
    loudness = np.repeat([-15.0, -27, -15], 30)
    loud, quiet = (spoken("d:10 aa:20 " * 3, loudness - drop) for drop in (0, 45))
    np.testing.assert_allclose(quiet.visemes, loud.visemes, atol=1e-5)


def test_a_quiet_speaker_after_a_loud_one_opens_as_wide(spoken):
    aa = curve(spoken("d:10 aa:20 " * 16, np.repeat([-10, -50], 240)), "aa")
    peaks = aa[17::30]
    assert peaks[8:].min() > 0.85 * peaks[0]
    assert peaks[-2] == pytest.approx(peaks[1])


@pytest.mark.parametrize(
    ("column", "phones"),
    [
        ("aa", "a aa ah ae ay aw"),
        ("I", "i iy ih"),
        ("U", "u uw uh ue er"),
        ("E", "e eh ey"),
        ("O", "o ao ow oy"),
    ],
)
@pytest.mark.parametrize("around", ["k", "m", "s", "w", "y"])
def test_a_40_ms_vowel_leads_its_column(spoken, column, phones, around):
    for phone in phones.split():
        middle = spoken(f"o:20 {around}:10 {phone}:4 {around}:8 i:20").vowels[28:30].mean(axis=0)
        assert VOWELS[middle.argmax()] == column
        assert middle.sum() >= 0.2


def test_a_consonant_carries_the_next_vowel_or_before_a_pause_the_last(spoken):
    vowels = spoken("a:20 k:14 o:20 n:14 sil:30 i:20").vowels
    assert [VOWELS[vowels[row].argmax()] for row in (24, 58)] == ["O", "O"]


def test_vowels_move_smoothly(sentence):
    assert np.abs(np.diff(sentence.vowels, axis=0)).max() <= 0.25


def test_the_tongue_is_up_for_t_and_down_in_vowels_and_silence(spoken):
    assert spoken("sil:30 t:6 aa:20").tongue[[10, 30, 45]].tolist() == [0, 1, 0]


def test_cues_move_the_same_visemes_with_no_lead():
    track = from_cues([Cue(0.3, 0.6, "D"), Cue(0.6, 0.7, "A"), Cue(0.7, 1, "F"), Cue(1, 1.3, "H")], 1.6)
    assert [VISEMES[track.visemes[row].argmax()] for row in (10, 45, 65, 85)] == ["sil", "aa", "PP", "U"]
    assert track.tongue[115] == 1
    assert track.loudness[10] == -96 < track.loudness[45]


@pytest.mark.parametrize("duration", [0, 0.004, 0.02])
def test_next_to_no_sound_is_a_resting_track(duration):
    track = from_phones([], np.zeros(0), duration)
    assert track.cues == (Cue(0, duration, "X"),)
    assert not parting(track).any()
