import numpy as np
import pytest

from lipsync_addon.analysis import Phone
from lipsync_addon.motion import natural, opening, segments
from lipsync_addon.motion.viseme_table import AA, CHIN_MM, GAP_MM, PP

SAID = "sil:30 d:7 aa:16 m:10 eh:14 s:14 iy:14 sil:90 k:7 aa:90 sil:30"
VOWEL, CLOSURE, HISS, PAUSE, NOTE = 45, slice(53, 63), 84, 150, 250


def opened(**signals):
    """The gap between the lips and the chin's drop in millimetres, and the visemes."""
    names, lengths = zip(*(part.split(":") for part in SAID.split()), strict=True)
    ends = np.cumsum([0, *map(int, lengths)])
    phones = [Phone(ends[n] / 100, ends[n + 1] / 100, name) for n, name in enumerate(names)]
    line = segments.of_phones(phones, ends[-1])
    heard = {
        name: np.full(ends[-1], value, np.float32) for name, value in ({"loudness": -20} | signals).items()
    }
    curves, jaw = opening.opened(natural.curves(line), line, heard)
    return curves.visemes @ GAP_MM + jaw * GAP_MM[AA], curves.visemes @ CHIN_MM, curves.visemes


@pytest.mark.parametrize("signals", [{}, {"effort": 1.5}, {"effort": -1.5}, {"gap": 60}, {"gap": -5}])
def test_closures_and_pauses_are_shut_whatever_is_heard(signals):
    gap, _, visemes = opened(**signals)
    assert gap[CLOSURE].min() == gap[PAUSE] == 0 and visemes[CLOSURE, PP].max() > 0.8
    assert visemes.min() >= 0 and visemes.max() <= 1


def test_a_vowel_opens_as_a_real_one_does_and_the_chin_has_its_share():
    gap, chin, _ = opened()
    assert 8 < gap[VOWEL] < 18
    assert chin[VOWEL] > 0.3 * gap[VOWEL]


def test_a_shout_opens_the_vowels_more_than_an_s_and_a_mumble_less():
    plain, shout, mumble = (opened(effort=effort)[0] for effort in (0, 1, -1))
    assert shout[VOWEL] / plain[VOWEL] > 1.6 > shout[HISS] / plain[HISS]
    assert mumble[VOWEL] / plain[VOWEL] == pytest.approx(0.7, abs=0.05)


def test_the_gap_that_is_heard_counts_but_not_in_a_held_note():
    narrow, wide = opened(gap=3)[0], opened(gap=14)[0]
    assert wide[VOWEL] > narrow[VOWEL] + 4
    assert wide[NOTE] == pytest.approx(narrow[NOTE], abs=0.01)


def test_the_lips_part_for_a_breath_but_not_in_silence_that_was_edited_in():
    assert opened()[0][175] > 2 > 0.1 > opened(loudness=-96)[0][175]
