"""What a face does with no directions."""

from dataclasses import replace

import numpy as np
import pytest

from lipsync_addon.analysis import Word
from lipsync_addon.directions import EMOTIONS
from lipsync_addon.motion import Layer
from lipsync_addon.motion.face import Beat, beats_of
from lipsync_addon.motion.face.heard_moods import heard_beats
from lipsync_addon.motion.face.lines import Line
from lipsync_addon.motion.face.moods import UsualMood
from lipsync_addon.motion.face.staging import stage
from lipsync_addon.motion.face.wording import marks_of
from lipsync_addon.motion.signals import runs

SEEDS = range(12)
AUTO = UsualMood(np.array([0]), np.array([1]))
MINUTES_3 = range(24 * 180)


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("No,", ["denial"]),
        ("don’t", ["denial"]),
        ("«Jamais!»", ["denial", "exclamation"]),
        ("ありません。", ["denial", "statement"]),
        ('really?"', ["question"]),
        ("何？", ["question"]),
        ("Yes...", ["assent", "hesitation"]),
        ("know", []),
        ("notice", []),
    ],
)
def test_words_and_punctuation_are_read(text, kinds):
    assert [mark.kind for mark in marks_of([Word(0, 1, text)])] == kinds


def test_no_is_shaken_and_never_nodded(studio):
    for seed in SEEDS:
        beats = beats_of(studio.line(text="a b c, no! d e f", seed=seed), studio.acting())
        assert [beat.kind for beat in beats if beat.layer is Layer.HEAD and 0.7 < beat.start < 1.9] == [
            "shake"
        ]


def test_a_question_ends_with_the_brows_up(studio):
    for seed in SEEDS:
        asks, says = (studio.play([studio.line(text=f"a b c d e f{end}")], seed=seed) for end in "?.")
        assert (asks["raised"] - says["raised"])[studio.frame_of(6) : studio.frame_of(6) + 12].mean() > 0.35


def test_a_question_survives_a_stress_just_before_its_end(studio):
    face = studio.play([studio.line(("stress", 3), text="a b c d e f?")])
    assert face["raised"][studio.frame_of(6) + 10] > 0.5


def test_a_speaker_looks_away_for_a_new_thought_but_not_on_a_plain_no(studio):
    def looks_away(text, word):
        faces = (studio.play([studio.line(text=text, seed=seed)], frames=range(200)) for seed in range(20))
        return np.mean([np.hypot(*face["gaze"][studio.frame_of(word) + 2]) > 8 for face in faces])

    assert looks_away("a b c d e. / f g h i j k l m n.", 7) > 0.3
    assert looks_away("No. a b c d e f g h.", 0) == looks_away("Yes, a b c d e f g h.", 0) == 0


def test_a_speaker_often_starts_away_and_ends_on_the_listener(studio):
    looks = np.array([np.hypot(*studio.play([studio.line()], seed=seed)["gaze"].T) < 8 for seed in range(30)])
    start, end = studio.frame_of(0), studio.frame_of(12)
    assert 0.2 < looks[:, start : start + 19].mean() < 0.7
    assert looks[:, end - 12 : end + 7].all()


def test_blinks_are_whole_uneven_and_more_frequent_in_speech(studio):
    lines = [studio.line(frame=frame, seed=frame) for frame in MINUTES_3[::110]]
    rates = []
    for said in (lines, []):
        lids = studio.play(said, frames=MINUTES_3)["lids"]
        firsts, lasts = runs(lids > 0.5)
        assert all(lids[first : last + 1].max() == 1 for first, last in zip(firsts, lasts, strict=True))
        assert np.diff(firsts).std() > 0.35 * np.diff(firsts).mean()
        rates.append(len(firsts) / 3)
    assert 14 < rates[1] < 23 < rates[0] < 35


def test_anger_stares_sadness_looks_down_and_is_slow_and_fear_darts(studio):
    plain, angry, sad, afraid = (
        studio.play(frames=MINUTES_3, mood=m) for m in ("neutral", "angry", "sad", "afraid")
    )

    def blinks(face):
        return runs(face["shut"] > 0.5)

    def darts(face):
        return len(runs(np.hypot(*np.diff(face["gaze"], axis=0).T) > 2)[0])

    assert np.abs(angry["gaze"]).max() < 3 and len(blinks(angry)[0]) < 0.6 * len(blinks(plain)[0])
    assert np.mean(sad["gaze"][:, 0] < -8) > 0.3 > 0.1 > np.mean(plain["gaze"][:, 0] < -8)
    assert np.subtract(*blinks(sad)[::-1]).mean() > 1.25 * np.subtract(*blinks(plain)[::-1]).mean()
    assert darts(afraid) > 2 * darts(plain)


def test_a_shout_startles_a_listener_and_the_concern_lasts(studio):
    face = studio.play(heard=[studio.line(("shout", 0))], moods=None)
    start, end = studio.frame_of(0), studio.frame_of(12)
    assert face["lids"][start : start + 8].max() == 1
    assert face["chest"][start : start + 12, 0].max() > 3 and face["wide"][start : start + 12].max() > 0.6
    assert face["emotions"][end + 24, EMOTIONS.index("worried")] > 0.4
    assert not studio.play(heard=[studio.line(("shout", 0))], mood="neutral")["emotions"].any()


def test_a_shout_starts_with_a_glare_and_ends_with_a_blink(studio):
    start, end = studio.frame_of(0), studio.frame_of(12)
    for seed in range(4):
        shut = studio.play([studio.line(("shout", 0), ("angry", 0), seed=seed)])["shut"]
        assert not shut[start : start + 45].any() and shut[end - 6 : end + 16].max() == 1


def test_nobody_nods_along_to_a_shout(studio):
    def nods(*directions):
        lines = (studio.line(*directions, seed=seed) for seed in SEEDS)
        talks = (stage([Line(line, False, 24)], studio.acting(), AUTO, (0, 9), {}) for line in lines)
        return sum(beat.kind == "agree" for talk in talks for beat in talk.beats)

    assert nods() > 2 and nods(("shout", 0)) == 0


def test_anger_is_not_wiped_off_by_the_others_next_line(studio):
    said, heard = studio.line(text="a b c d"), studio.line(("sad", 0), frame=100)
    said = said._replace(delivery=replace(said.delivery, heard=(Beat.of("angry", 0.3, 0.75, 1.6),)))
    anger = studio.play([said], [heard])["emotions"][:, EMOTIONS.index("angry")]
    assert anger.max() > 0.6 and np.diff(anger).min() > -0.04


def test_a_listener_shifts_to_a_new_speaker_and_smiles_back(studio):
    faces = [studio.play(heard=[studio.line(("smile", 2), seed=seed)]) for seed in SEEDS]
    start = studio.frame_of(0)
    assert np.median([np.linalg.norm(face["head"][start + 18] - face["head"][start]) for face in faces]) > 1.5
    assert all(0.2 < face["smile"].max() < 0.5 for face in faces)


def test_a_listeners_lips_stir_and_never_smile_by_themselves(studio):
    faces = [studio.play(heard=[studio.line()], seed=seed) for seed in SEEDS]
    assert np.mean([(face["parted"] + face["pressed"]).max() > 0.2 for face in faces]) > 0.6
    assert not any(face["smile"].any() or face["emotions"].any() for face in faces)


def test_a_breath_comes_before_a_turn(studio):
    face, start = studio.play([studio.line()], amounts={Layer.HEAD: 0}), studio.frame_of(0)
    assert face["parted"][start - 7 : start - 2].min() > 0.3  # and they do not shut again before the word
    assert face["chest"][start, 0] > face["chest"][start - 12, 0] + 0.4


@pytest.mark.parametrize("amounts", [{}, {Layer.GAZE: 0}, {Layer.HEAD: 0}])
def test_the_head_faces_its_target_at_any_amount(studio, amounts):
    face = studio.play([studio.line()], aim=(0, 35), amounts=amounts)
    assert np.median(np.hypot(*(face["gaze"] + (0, 35) - face["head"][:, :2]).T)) < 8


def test_the_head_does_what_the_eyes_cannot(studio):
    line = studio.line()._replace(directions=studio.line(("look", 0, 1, 0, None, None, "away")).directions)
    face = studio.play([line], eye_reach=(6, 8), amounts={Layer.HEAD: 0, Layer.GAZE: 0})
    frame = studio.frame_of(6)
    assert abs(face["gaze"][frame, 1]) > 15 and abs(face["gaze"][frame, 1] - face["head"][frame, 1]) < 8


def test_neck_and_chest_share_the_turn_that_the_head_has_without_them(studio):
    whole = studio.play([studio.line()], aim=(0, 20))
    alone = studio.play([studio.line()], aim=(0, 20), parts=studio.acting().parts - {Layer.BODY})
    assert not alone["neck"].any() and not alone["chest"].any()
    np.testing.assert_allclose(whole["head"], alone["turn"], atol=1e-4)
    assert 0.2 < whole["neck"][:, 1].std() / whole["head"][:, 1].std() < 0.6


@pytest.mark.parametrize(
    ("evidence", "seconds", "kinds"),
    [
        ({"happy": 0.7, "effort": 0.9}, 2, ["happy"]),
        ({"happy": 0.7, "effort": 0.2}, 2, []),
        ({"happy": 0.7, "effort": 0.6, "sad": 0.3}, 2, []),
        ({"happy": 0.7, "effort": 0.6}, 0.4, []),
        ({"happy": 0.55, "angry": 0.8, "effort": 0.9}, 2, ["angry", "shout"]),
        ({"sad": 0.8, "effort": -0.8}, 2, ["sad"]),
        ({"laugh": 0.9}, 1, ["laugh"]),
    ],
)
def test_auto_shows_only_what_it_is_sure_of(evidence, seconds, kinds):
    count = round(seconds * 100)
    heard = {
        name: np.full(count, evidence.get(name, 0.0)) for name in ("happy", "sad", "angry", "effort", "laugh")
    }
    assert [beat.kind for beat in heard_beats(heard, np.ones(count, bool))] == kinds
