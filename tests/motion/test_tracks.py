import numpy as np
import pytest

from lipsync_addon.edited_cues import VisemeCue
from lipsync_addon.motion import from_cues, from_visemes, from_vowels, lawful_vowels, with_cues
from lipsync_addon.motion.tracks import VISEME_SHAPES
from lipsync_addon.track import VISEMES, VOWELS, Cue


def shape_at(track, second):
    return next(cue.shape for cue in track.cues if cue.start <= second < cue.end)


def test_imported_vowels_stay_as_they_are_whatever_the_volume():
    vowels = np.repeat(np.vstack([np.eye(5), np.zeros(5)]) * 0.97, 20, axis=0)
    track = from_vowels(vowels, np.zeros(120), np.full(120, -96))
    np.testing.assert_allclose(track.visemes[:, [VISEMES.index(vowel) for vowel in VOWELS]], vowels)
    assert track.visemes.sum() == pytest.approx(vowels.sum())
    assert [cue.shape for cue in track.cues] == list("DBFCEX")
    assert track.duration == 1.2


def test_a_brief_shutting_between_vowels_is_a_closure():
    vowels = np.zeros((70, 5))
    vowels[:20, 0] = vowels[25:45, 0] = 0.8
    assert [cue.shape for cue in from_vowels(vowels, np.zeros(70), np.zeros(70)).cues] == list("DADX")


def test_unlawful_vowels_keep_their_two_largest():
    rows = lawful_vowels(np.array([[0.2, 0.1, 0.3, 0, -0.0], [1, 0, 0, 0, 1], [0.49996, 0.50006, 0, 0, 0]]))
    assert rows[:2].tolist() == [[0.2, 0, 0.3, 0, 0], [0.5, 0, 0, 0, 0.5]]
    assert rows[2].sum() <= 1
    assert not np.signbit(rows).any()


def test_an_untouched_cue_list_changes_nothing(sentence):
    as_blender_keeps_them = [Cue(*map(float, np.float32(cue[:2])), cue.shape) for cue in sentence.cues]
    same = with_cues(sentence, as_blender_keeps_them)
    np.testing.assert_array_equal(same.visemes, sentence.visemes)
    np.testing.assert_array_equal(same.vowels, sentence.vowels)


def test_a_changed_cue_moves_the_mouth_there_and_nowhere_else(sentence):
    cues = tuple(cue._replace(shape="F") if cue.shape == "D" else cue for cue in sentence.cues)
    edited = with_cues(sentence, cues)
    assert edited.cues == cues
    assert VISEMES[sentence.visemes[106].argmax()] == "aa"
    assert VISEMES[edited.visemes[106].argmax()] == "U"
    assert VOWELS[edited.vowels[106].argmax()] == "U"
    np.testing.assert_array_equal(edited.visemes[:90], sentence.visemes[:90])
    np.testing.assert_array_equal(edited.visemes[125:], sentence.visemes[125:])


def test_a_deleted_cue_leaves_rest_and_a_late_one_lengthens_the_line(spoken):
    track = spoken("iy:30 aa:40 iy:30")
    edited = with_cues(track, [track.cues[0], track.cues[2], Cue(1.2, 1.5, "E")])
    assert VISEMES[edited.visemes[47].argmax()] == "sil"
    assert VISEMES[edited.visemes[135].argmax()] == "O"
    assert edited.duration == 1.5
    assert len(edited.loudness) == len(edited.tongue) == 150


def test_hand_edits_give_the_strongest_shape_even_in_a_pause(sentence):
    rows = sentence.visemes.copy()
    rows[5:15, VISEMES.index("O")] = 0.6
    edited = from_visemes(rows, sentence)
    assert [shape_at(edited, second) for second in (0.02, 0.1, 0.31, 1.06)] == list("XEAD")
    assert edited.vowels[10].tolist() == pytest.approx([0, 0, 0, 0, 0.6])
    np.testing.assert_array_equal(edited.loudness, sentence.loudness)


def test_viseme_i_is_the_shape_that_the_style_shows_with_it():
    rows = np.zeros((20, 15))
    rows[:, VISEMES.index("I")] = 1
    assert [from_visemes(rows, None, style).cues[0].shape for style in ("natural", "classic")] == ["B", "C"]


@pytest.mark.parametrize("viseme", VISEMES)
def test_a_cue_can_show_any_viseme_and_files_get_its_shape(sentence, viseme):
    shape = VISEME_SHAPES[viseme]
    cues = [VisemeCue(*cue[:2], shape, viseme) if cue.shape == "D" else cue for cue in sentence.cues]
    edited = with_cues(sentence, cues)
    assert VISEMES[edited.visemes[106].argmax()] == viseme
    assert shape_at(edited, 1.06) == shape and {type(cue) for cue in edited.cues} == {Cue}
    np.testing.assert_array_equal(edited.visemes[:90], sentence.visemes[:90])


def test_an_amount_scales_its_cue_and_spares_the_closure_beside_it():
    track = from_cues([Cue(0, 0.4, "E"), Cue(0.4, 0.5, "A"), Cue(0.5, 0.9, "E")], 1)
    edited = with_cues(track, [VisemeCue(0, 0.4, "E", amount=0.5), *track.cues[1:]])
    np.testing.assert_allclose(edited.visemes[20], track.visemes[20] / 2, atol=1e-6)
    np.testing.assert_allclose(edited.vowels[20], track.vowels[20] / 2, atol=1e-3)
    np.testing.assert_allclose(edited.visemes[43:], track.visemes[43:], atol=1e-6)
