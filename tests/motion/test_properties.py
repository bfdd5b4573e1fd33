"""What holds for any line, direction, frame rate and offset."""

from itertools import groupby, pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lipsync_addon import motion
from lipsync_addon.speech.phones import PHONES
from lipsync_addon.track import SHAPES, Cue

NAMES = st.sampled_from(PHONES) | st.sampled_from(["sil", "p", "m", "aa"])
SAID = st.lists(st.tuples(NAMES, st.integers(3, 40)), min_size=1, max_size=25)
CUES = st.lists(st.builds(Cue, st.floats(-0.1, 3), st.floats(0, 3), st.sampled_from(SHAPES)), max_size=15)
RATES = st.sampled_from([12, 24000 / 1001, 24, 30000 / 1001, 60]) | st.floats(1, 240)
ORIGINS = st.floats(-1000, 1000)
SETTINGS = {name: st.floats(*limits) for name, limits in motion.LIMITS.items()}
NATURAL = st.builds(motion.MouthSettings, stepped=st.booleans(), **SETTINGS)
ANY = st.builds(
    motion.MouthSettings, st.sampled_from(["natural", "classic"]), stepped=st.booleans(), **SETTINGS
)


def assert_lawful(vowels):
    written = np.round(vowels.astype(float) * 10_000)
    assert written.min() >= 0
    assert (written > 0).sum(axis=1).max() <= 2
    assert written.sum(axis=1).max() <= 10_000


def assert_whole(track):
    assert track.cues[0].start == 0
    assert track.cues[-1].end == track.duration
    assert all(one.start < one.end == other.start for one, other in pairwise(track.cues))
    assert len(track.visemes) == len(track.vowels) == len(track.tongue) == len(track.loudness)
    for weights in (track.visemes, track.vowels, track.tongue):
        assert 0 <= weights.min() <= weights.max() <= 1
    assert_lawful(track.vowels)


def assert_shut_within(poses, first, last, mouth_settings):
    reach = 1 if mouth_settings.stepped else 0.5
    near = (poses.frames >= first - reach) & (poses.frames <= last + reach)
    assert (near & poses["closed"]).any()
    assert not poses["visemes"][poses["closed"], 2:].any()
    assert not poses["shapes"][poses["closed"], 2:].any()
    assert not poses["vowels"][poses["closed"]].any()


@given(SAID, CUES, st.integers(0, 99))
def test_every_kind_of_track_is_whole(spoken, said, cues, seed):
    track = spoken(said, np.random.default_rng(seed).uniform(-96, 0, sum(rows for _, rows in said)))
    assert_whole(track)
    assert_whole(motion.from_cues(cues, 1))
    assert_whole(motion.with_cues(track, cues))
    assert_whole(motion.from_vowels(track.vowels, track.tongue, track.loudness))
    assert_whole(motion.from_visemes(track.visemes, track))


@settings(max_examples=200)
@given(SAID, RATES, ORIGINS, NATURAL)
def test_every_closure_of_a_sound_gets_a_frame(spoken, said, fps, origin, mouth_settings):
    track = spoken(said)
    poses = motion.perform(track, motion.Placement(origin), fps, mouth_settings)
    for closes, run in groupby(track.phones, lambda phone: phone.name in ("p", "b", "m")):
        if closes:
            starts, ends, _ = zip(*run, strict=True)
            first, last = (
                origin + (second - mouth_settings.lead) * fps for second in (starts[0] - 0.03, ends[-1])
            )
            assert_shut_within(poses, first, last, mouth_settings)


@settings(max_examples=200)
@given(SAID, CUES, RATES, ORIGINS, NATURAL, st.booleans())
def test_every_closed_cue_gets_a_frame(spoken, said, cues, fps, origin, mouth_settings, edited):
    track = motion.with_cues(spoken(said), cues) if edited else motion.from_cues(cues, 1)
    poses = motion.perform(track, motion.Placement(origin), fps, mouth_settings)
    for shape, run in groupby(track.cues, key=lambda cue: cue.shape):
        if shape == "A":
            joined = list(run)
            start, end = joined[0].start, joined[-1].end
            first, last = (
                origin + (second - mouth_settings.lead) * fps for second in (start - 0.011, end + 0.011)
            )
            assert_shut_within(poses, first, last, mouth_settings)


@given(SAID, RATES, ORIGINS, st.floats(0, 30), ANY)
def test_poses_are_in_range_repeatable_and_start_and_end_at_rest(
    spoken, said, fps, origin, trim, mouth_settings
):
    def joined():
        places = (motion.Placement(origin, origin + trim), motion.Placement(origin + trim))
        return motion.blend([motion.perform(spoken(said), place, fps, mouth_settings) for place in places])

    poses, again = joined(), joined()
    for form in ("visemes", "shapes", "vowels"):
        weights = poses[form]
        np.testing.assert_array_equal(weights, again[form])
        assert 0 <= weights.min() <= weights.max() <= 1
        assert not weights[[0, -1]].any()
    assert_lawful(poses["vowels"])


@given(arrays(float, (10, 5), elements=st.floats(-1, 2)))
def test_lawful_vowels_are_lawful_and_stay_as_they_are(rows):
    lawful = motion.lawful_vowels(rows)
    assert_lawful(lawful)
    np.testing.assert_array_equal(motion.lawful_vowels(lawful.astype(np.float32)), lawful)
