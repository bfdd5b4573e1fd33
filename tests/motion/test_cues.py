import pytest

from lipsync_addon.motion import gap_free
from lipsync_addon.track import Cue


@pytest.mark.parametrize(
    ("said", "shapes"),
    [
        ("sil:30 m:8 aa:15 f:8 iy:12 w:8 eh:10 ao:12 l:15 sil:30", "XADGBFCEHX"),
        ("eh:10 d:5 eh:10", "C"),
        ("eh:10 n:8 t:8 eh:10", "CBC"),
        ("aa:15 t:5 aa:15", "DBD"),
        ("iy:10 s:10 t:6 uw:12", "BF"),
        ("sil:30 hh:8 aa:15", "XD"),
        ("s:10 ah:3 n:6 iy:10", "B"),
        ("s:10 a:4 s:10", "BCB"),
        ("b:8 ay:21", "ADB"),
        ("b:8 ay:10 sil:20", "ADX"),
        ("m:8 sil:5 ow:21", "AEF"),
    ],
)
def test_the_shapes_of_sounds(spoken, said, shapes):
    assert "".join(cue.shape for cue in spoken(said).cues) == shapes


def test_cues_lead_the_sound_by_30_ms(spoken):
    assert spoken("sil:30 m:10 aa:20").cues == (Cue(0, 0.27, "X"), Cue(0.27, 0.37, "A"), Cue(0.37, 0.6, "D"))


def test_a_sound_at_the_very_start_keeps_its_cue(spoken):
    assert spoken("m:3 aa:20").cues[0] == Cue(0, 0.02, "A")


def test_gaps_become_rest_and_a_later_cue_cuts_an_earlier_one():
    cues = [Cue(0.5, 0.7, "D"), Cue(0.1, 0.6, "B"), Cue(0.8, 0.8, "A")]
    assert gap_free(cues, 1) == (Cue(0, 0.1, "X"), Cue(0.1, 0.5, "B"), Cue(0.5, 0.7, "D"), Cue(0.7, 1, "X"))


def test_equal_neighbours_stay_two_cues():
    cues = (Cue(0, 0.1, "B"), Cue(0.1, 0.2, "B"))
    assert gap_free(cues, 0.2) == cues
