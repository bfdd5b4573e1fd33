import numpy as np
import pytest

from lipsync_addon import LipSyncError
from lipsync_addon.motion import MouthSettings, Placement, blend, from_vowels, perform
from lipsync_addon.motion.viseme_table import GAP_MM
from lipsync_addon.track import VISEMES

AA = VISEMES.index("aa")
PLAIN = MouthSettings()


def on(poses, frames):
    return poses["visemes"][np.asarray(frames) - poses.first_frame]


def parting(poses):
    return poses["visemes"][:, 2:].sum(axis=1)


@pytest.mark.parametrize("fps", [24, 30000 / 1001, 60])
@pytest.mark.parametrize("origin", [1, -50, 100.5])
def test_a_late_closure_falls_on_the_frame_where_it_is_heard(spoken, fps, origin):
    poses = perform(spoken("aa:10000 m:6 aa:30"), Placement(origin), fps, PLAIN)
    assert np.abs(poses.frames[poses["closed"]] - (origin + 100 * fps)).max() <= 1


def test_trimmed_speech_is_not_shown(sentence):
    whole = perform(sentence, Placement(1), 24, PLAIN)
    trimmed = perform(sentence, Placement(1, 20, 40), 24, PLAIN)
    np.testing.assert_array_equal(on(trimmed, range(20, 40)), on(whole, range(20, 40)))
    assert set(trimmed.frames[trimmed["visemes"].any(axis=1)]) <= set(range(18, 43))


def test_a_line_trimmed_away_is_rest(spoken):
    assert not perform(spoken("m:100"), Placement(1, 10, 10), 24, PLAIN)["visemes"].any()


def test_a_retimed_line_follows_its_map(spoken):
    half_speed_then_normal = Placement(0, retiming=((10, 0), (58, 1), (82, 2)))
    poses = perform(spoken("aa:50 m:6 aa:94 m:6 aa:44"), half_speed_then_normal, 24, PLAIN)
    assert poses.frames[poses["closed"]].tolist() == [34, 70]


@pytest.mark.parametrize("style", ["natural", "classic"])
def test_imported_vowels_reach_the_frames_as_they_are(style):
    vowels = np.zeros((100, 5))
    vowels[:, 0] = np.arange(100) / 100
    poses = perform(
        from_vowels(vowels, np.zeros(100), np.full(100, -96)), Placement(0), 25, MouthSettings(style)
    )
    assert on(poses, range(25))[:, AA] == pytest.approx(np.arange(25) / 25)


def test_strength_scales_the_opening_and_not_the_press(sentence):
    full, half = (perform(sentence, Placement(1), 24, MouthSettings(strength=value)) for value in (1, 0.5))
    assert half["visemes"][:, AA].max() == pytest.approx(full["visemes"][:, AA].max() / 2)
    np.testing.assert_array_equal(half["visemes"][half["closed"]], full["visemes"][full["closed"]])
    assert not perform(sentence, Placement(1), 24, MouthSettings(strength=0))["visemes"].any()


def test_smoothness_calms_the_curves(sentence):
    poses = [perform(sentence, Placement(1), 60, MouthSettings(smoothness=value)) for value in (0, 0.5, 1)]
    crisp, plain, soft = (np.abs(np.diff(each["visemes"], axis=0)).sum() for each in poses)
    assert crisp > plain > soft


def test_lead_moves_everything_earlier(sentence):
    plain, early = (perform(sentence, Placement(1), 25, MouthSettings(lead=value)) for value in (0, 0.08))
    np.testing.assert_allclose(on(early, range(1, 70)), on(plain, range(3, 72)), atol=1e-6)


def test_loudness_sets_how_much_wider_a_loud_syllable_opens(spoken):
    track = spoken("d:10 eh:20 " * 4, np.repeat([-15, -15, -27, -15], 30))
    ratios = []
    for amount in (0, 0.5, 1):
        loud, quiet = on(perform(track, Placement(0), 100, MouthSettings(loudness=amount)), [47, 77]) @ GAP_MM
        ratios.append(loud / quiet)
    assert ratios[0] == pytest.approx(1, abs=0.01)
    assert 1.2 < ratios[1] < ratios[2]


@pytest.mark.parametrize("origin", [1, 2, 7.5])
def test_stepped_poses_are_held_on_the_same_twos_in_any_line(sentence, origin):
    poses = perform(sentence, Placement(origin), 24, MouthSettings(stepped=True))
    assert poses.first_frame % 2 == 1
    np.testing.assert_array_equal(poses["visemes"][::2], poses["visemes"][1::2])
    assert poses["closed"].sum() >= 8


@pytest.mark.parametrize("setting", [{"style": "loud"}, {"strength": -1}, {"lead": float("nan")}])
def test_a_setting_out_of_range_is_refused(setting):
    with pytest.raises(LipSyncError, match=f"The {next(iter(setting))} must be"):
        MouthSettings(**setting)


@pytest.mark.parametrize("style", ["natural", "classic"])
@pytest.mark.parametrize("cut", [12, 27, 52])
def test_the_halves_of_a_split_line_blend_to_the_whole(sentence, cut, style):
    mouth_settings = MouthSettings(style)
    halves = [perform(sentence, Placement(1, *part), 24, mouth_settings) for part in ((1, cut), (cut, 200))]
    whole = perform(sentence, Placement(1), 24, mouth_settings)
    np.testing.assert_allclose(blend(halves)["visemes"], whole["visemes"], atol=0.03)


def test_neighbours_blend_without_shutting_between(spoken):
    lines = [perform(spoken(said), Placement(at), 24, PLAIN) for said, at in (("aa:100", 0), ("uw:100", 25))]
    assert on(blend(lines), range(20, 30)).sum(axis=1).min() > 0.5


def test_overlapping_silence_takes_nothing_away_and_any_closure_holds(spoken):
    lines = [perform(spoken(said), Placement(0), 24, PLAIN) for said in ("aa:200", "sil:100 m:10 sil:90")]
    both = blend(lines)
    np.testing.assert_array_equal(on(both, range(20)), on(lines[0], range(20)))
    assert both["closed"].any()
    assert not parting(both)[both["closed"]].any()
