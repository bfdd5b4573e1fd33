"""Each direction shows, on its word."""

import numpy as np
import pytest

from lipsync_addon.directions import EMOTIONS, Direction
from lipsync_addon.motion import Layer, Placement
from lipsync_addon.motion.face import Conversation, attention, directed_mouth
from lipsync_addon.motion.viseme_table import AA, CORNER_MM, GAP_MM, PP

ANGRY, HAPPY = EMOTIONS.index("angry"), EMOTIONS.index("happy")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("action", "curve", "least"),
    [
        ("nod", "head", 4),
        ("shake", "head", 6),
        ("tilt", "head", 5),
        ("stress", "head", 3),
        ("wink", "wink", 0.99),
        ("brows", "raised", 0.4),
        ("smile", "smile", 0.9),
        ("frown", "knit", 0.9),
        ("laugh", "laughter", 0.9),
        ("sigh", "chest", 2),
    ],
)
def test_a_gesture_shows_on_its_word_and_not_long_before(studio, action, curve, least, seed):
    plain, directed = (studio.play([line], seed=seed) for line in (studio.line(), studio.line((action, 7))))
    word = studio.frame_of(7)
    assert np.abs(directed[curve] - plain[curve])[word - 5 : word + 17].max() >= least
    np.testing.assert_allclose(directed["head"][: word - 36], plain["head"][: word - 36], atol=0.05)


def test_the_amount_of_a_direction_is_its_own(studio):
    calm = {"amounts": {Layer.HEAD: 0}}
    half, whole = (studio.play([studio.line(("nod", 5, amount))], **calm)["head"] for amount in (0.5, 1))
    assert whole[:, 0].min() < -7
    np.testing.assert_allclose(half * 2, whole, atol=1e-4)


def test_a_held_gesture_lasts_to_its_last_word(studio):
    held = [Direction(action, 2, last_word=9) for action in ("smile", "shake", "no blink")]
    face, span = studio.play([studio.line(*held)]), slice(studio.frame_of(3), studio.frame_of(10))
    assert face["smile"][span].min() > 0.8 and not face["smile"][span.stop + 24 :].any()
    assert not face["lids"][span].any()
    assert np.ptp(face["head"][span.stop - 18 : span.stop, 1]) > 6


def test_still_calms_the_head(studio):
    span = slice(studio.frame_of(1), studio.frame_of(11))
    plain, still = (
        studio.play([line], amounts={Layer.GAZE: 0})["head"][span]
        for line in (studio.line(), studio.line(("still", 0)))
    )
    assert still.std(axis=0).sum() < 0.2 * plain.std(axis=0).sum()


def test_moods_follow_each_other_smoothly_and_fade_over_seconds(studio):
    face = studio.play([studio.line(("happy", 0), ("angry", 9))], mood="neutral")
    felt, end = face["emotions"], studio.frame_of(12)
    assert felt[studio.frame_of(0), HAPPY] > 0.85 and not felt[studio.frame_of(11) + 4 :, HAPPY].any()
    assert felt[end + 24, ANGRY] > 0.7 and not felt[end + 120 :].any()
    assert np.abs(np.diff(felt, axis=0)).max() < 0.2
    assert face["brow emotions"][studio.frame_of(9), ANGRY] > felt[studio.frame_of(9), ANGRY] + 0.2


def test_a_closed_mood_goes_back_to_the_lines(studio):
    line = studio.line(
        Direction("angry", 1, last_word=2), text="a b c d e f g h i j k l m n o p", mood="happy"
    )
    felt = studio.play([line], mood="sad")["emotions"]
    assert [EMOTIONS[felt[frame].argmax()] for frame in (0, *map(studio.frame_of, (2, 15)), 299)] == [
        *("sad", "angry", "happy", "sad")
    ]


def test_a_look_lasts_until_the_next_even_with_no_glances(studio):
    line = studio.line(Direction("look", 1, target="down"), Direction("look", 8, target="back"))
    gaze = studio.play([line], amounts={Layer.GAZE: 0})["gaze"]
    assert (gaze[studio.frame_of(1) + 1 : studio.frame_of(8) - 2, 0] < -15).all()
    assert not gaze[studio.frame_of(8) + 2 :].any()


def test_a_look_after_the_last_word_outlasts_a_strip_that_ends_on_a_whole_frame(studio):
    line = studio.line(Direction("look", 12, target="down"))
    last = 48 + int(line.delivery.duration * 24)
    gaze = studio.play([line._replace(placement=Placement(48, 48, last))])["gaze"]
    assert (gaze[studio.frame_of(12) + 2 : last + 20, 0] < -12).all()


def test_a_mood_arrives_in_the_pause_before_its_word(studio):
    anger = studio.play([studio.line(("angry", 2), text="a b / c d e")])["emotions"][:, ANGRY]
    assert anger[studio.frame_of(2)] < 0.05 and anger[studio.frame_of(4)] > 0.8


def test_a_sigh_takes_the_pause_before_its_word(studio):
    face = studio.play([studio.line(("sigh", 2), text="a b / c d e")], amounts={Layer.HEAD: 0})
    assert studio.frame_of(2) < face["head"][:, 0].argmax() < studio.frame_of(4) - 4


@pytest.mark.parametrize("follows_speakers", [True, False])
def test_a_look_at_someone_stays_until_the_next_turn(studio, follows_speakers):
    looks = Direction("look", 6, target="Lamp"), Direction("look", 6, last_word=8, target="Lamp")
    for look, is_kept in zip(looks, (True, False), strict=True):
        said, heard = studio.line(look, addressee="Ben"), studio.line(frame=400, speaker="Ben")
        names, chosen = attention(Conversation.of([said], [heard], np.arange(500), 24), follows_speakers)
        assert [names[index] == "Lamp" for index in chosen[[0, studio.frame_of(7), 390, 450]]] == [
            *(False, True, is_kept, False)
        ]


def test_a_direction_that_is_trimmed_off_does_nothing(studio):
    trimmed = Placement(48, studio.frame_of(6))
    lines = (studio.line(("wink", 4), ("angry", 1)), studio.line(("wink", 8)))
    cut, heard = (studio.play([line._replace(placement=trimmed)]) for line in lines)
    assert not cut["wink"].any() and heard["wink"].any()
    assert cut["emotions"][studio.frame_of(8), ANGRY] > 0.8


def test_a_listener_takes_only_its_own_directions(studio):
    own = Direction("own", 5, 0.7, target="Pout")
    face = studio.play(heard=[studio.line(("wink", 2), for_listener=(own,))])
    assert not face["wink"].any()
    assert face["own:Pout"][studio.frame_of(6)] == pytest.approx(0.7)


def test_each_looks_at_whom_they_address_or_hear(studio):
    said = studio.line(
        Direction("look", 6, target="camera"), Direction("look", 9, target="back"), addressee="Ben"
    )
    heard = [studio.line(frame=200, speaker="Carl"), studio.line(text="yes", frame=60, speaker="Dora")]
    talk = Conversation.of([said], heard, np.arange(500), 24)
    frames = [0, *map(studio.frame_of, (3, 7, 11)), 230, 499]
    names, chosen = attention(talk)
    assert [names[index] for index in chosen[frames]] == ["Ben", "Ben", "camera", "Ben", "Carl", "Carl"]
    assert names[chosen[185]] == "Ben"
    names, chosen = attention(talk, follows_speakers=False)
    assert [names[index] for index in chosen[frames]] == ["", "", "camera", "", "", ""]


def gap(track):
    return track.visemes @ GAP_MM + (0 if track.jaw is None else track.jaw * GAP_MM[AA])


@pytest.mark.parametrize(
    ("action", "least", "most"), [("shout", 1.5, 1.8), ("whisper", 0.5, 0.7), ("mumble", 0.4, 0.5)]
)
def test_a_size_lasts_for_its_sentence_and_the_lips_still_close(studio, action, least, most):
    track = studio.track("a b c d. / e f g h")
    directed = directed_mouth(track, [Direction(action, 0)], "", 1)
    assert least < gap(directed)[:160].max() / gap(track)[:160].max() < most
    np.testing.assert_allclose(gap(directed)[220:], gap(track)[220:], atol=1e-4)
    np.testing.assert_array_equal(directed.visemes[:, PP], track.visemes[:, PP])
    assert not gap(directed)[gap(track) == 0].any()


def test_spread_visemes_give_way_to_a_mood_and_the_mouth_opens_as_far(studio):
    track = studio.track()
    assert directed_mouth(track, [Direction("sad", 0)], "", 1) is track
    neutral, sad = (directed_mouth(track, tags, "neutral", 1) for tags in ([], [Direction("sad", 0)]))
    np.testing.assert_array_equal(neutral.visemes, track.visemes)
    assert (sad.visemes @ CORNER_MM).mean() < 0.5 * (track.visemes @ CORNER_MM).mean()
    np.testing.assert_allclose(gap(sad), gap(track), atol=0.01)
