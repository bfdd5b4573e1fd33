"""A take belongs to its line."""

import random

import numpy as np
import pytest

from lipsync_addon.directions import GESTURES, MOODS, MOUTH_SIZES, Direction
from lipsync_addon.motion import Layer, Placement
from lipsync_addon.motion.face import REACH_S, act_alone, beats_of, idle
from lipsync_addon.motion.signals import runs

WORDS = ("no,", "yes", "what?", "go!", "well...", "the", "door", "never", "end.", "/", "a", "b", "c")
ACTIONS = (*GESTURES, *MOODS[1:], *MOUTH_SIZES, "stress", "look", "still", "no blink", "own")


def random_direction(dice):
    held = dice.choice([{}, {}, {"length": dice.uniform(0, 30)}, {"last_word": dice.randrange(20)}])
    word, offset = dice.choice([None, *range(20)]), dice.choice([0, 0, dice.uniform(-9, 9)])
    target = dice.choice(["away", "down", "back", "Ben"])
    return Direction(dice.choice(ACTIONS), word, dice.uniform(0, 2), offset, target=target, **held)


def random_line(studio, dice, frame):
    line = studio.line(
        *(random_direction(dice) for _ in range(dice.randrange(4))),
        text=" ".join(["a", *dice.choices(WORDS, k=dice.randrange(18))]),
        tail=dice.randrange(1, 90),
        mood=dice.choice(["", "", *MOODS[1:]]),
        seed=dice.randrange(9),
        lead=dice.choice([0, 0.1]),
        for_listener=tuple(random_direction(dice) for _ in range(dice.randrange(2))),
    )
    trimmed = Placement(frame, frame + dice.randrange(30), frame + dice.randrange(30, 120))
    slowed = Placement(frame, frame, frame + 90, ((frame, 0), (frame + 400, 3)))
    return line._replace(placement=dice.choice([Placement(frame), Placement(frame), trimmed, slowed]))


def is_near(line, first, last):
    start, end = line.placement.frames(np.array([0, line.delivery.duration]), 24)
    start, end = max(start, line.placement.first), min(end, line.placement.last)
    return start - REACH_S * 24 <= last and first <= end + REACH_S * 24


@pytest.mark.parametrize("seed", range(25))
def test_a_frame_depends_only_on_what_is_within_reach(studio, seed):
    dice, run_up = random.Random(seed), round(REACH_S * 24)
    lines = [random_line(studio, dice, dice.randrange(1100)) for _ in range(dice.randrange(3, 14))]
    said, heard = lines[::2], lines[1::2]
    moods = np.repeat([dice.randrange(len(MOODS)) for _ in range(15)], 100) if seed % 2 else None
    acting = {"seed": seed, "aim": (5, 30), "amounts": {Layer.BLINKS: dice.choice([0.1, 1, 2])}}
    whole = studio.play(said, heard, range(1500), moods=moods, **acting)
    assert all(np.isfinite(values).all() for values in whole.values())
    for frame in dice.sample(range(run_up, 1300), 8):
        near = ([line for line in each if is_near(line, frame, frame)] for each in (said, heard))
        frames = range(frame - run_up, frame + run_up + 1)
        window = studio.play(*near, frames, moods=None if moods is None else moods[frames], **acting)
        studio.assert_same(whole, window, slice(frame, frame + 1), slice(run_up, run_up + 1))


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("role", ["said", "heard"])
def test_all_motion_moves_with_a_line(studio, role, seed):
    fps = (24, 25, 30)[seed % 3]
    here, there = (random_line(studio, random.Random(seed), frame) for frame in (100, 1337))
    begin, end = here.placement.frames(np.array([0, here.delivery.duration]), fps)
    first = int(max(begin, here.placement.first) - fps / 2)
    last = int(min(end, here.placement.last) + fps / 2)
    one = studio.play(**{role: [here]}, frames=range(700), fps=fps)
    other = studio.play(**{role: [there]}, frames=range(2000), fps=fps)
    studio.assert_same(one, other, slice(first, last), slice(first + 1237, last + 1237))


def test_another_frame_rate_plays_the_same_take(studio):
    slow = studio.play([studio.line(frame=48)], frames=range(160))
    fast = studio.play([studio.line(frame=120)], frames=range(400), fps=60)
    np.testing.assert_allclose(slow["head"][48::2], fast["head"][120::5], atol=0.5)
    shut = [runs(each["lids"] > 0.95)[0] / fps for each, fps in ((slow, 24), (fast, 60))]
    assert len(shut[0]) >= 2
    np.testing.assert_allclose(*shut, atol=0.04)


def test_each_seed_and_actor_has_a_take_and_a_name_has_none(studio):
    line = studio.line()
    first = studio.play([line])
    for other in (
        studio.play([line._replace(seed=1)]),
        studio.play([line], seed=1),
        studio.play([line], actor=1),
    ):
        assert np.abs(other["head"] - first["head"])[48:150].max() > 2
    studio.assert_same(first, studio.play([line._replace(speaker="Anna", addressee="Ben")]))


def test_a_line_alone_is_the_take_that_it_is_in_a_scene(studio):
    alone = studio.curves(act_alone(studio.track(), studio.acting(seed=3), seed=2, fps=24))
    in_scene = studio.play([studio.line(seed=2)], seed=3)
    studio.assert_same(alone, in_scene, slice(28, 85), slice(76, 133))


@pytest.mark.parametrize("mood", MOODS)
def test_clips_and_loops_join_up_in_their_mood(studio, mood):
    clips = [idle(studio.acting(mood=mood), 6, 30, listening, aim=(0, 20)) for listening in (False, True)]
    clips += [act_alone(studio.track(), studio.acting(mood=mood, seed=4), aim=(0, 20))]
    clips += [act_alone(studio.track(), studio.acting(), mood=mood, aim=(0, 20))]
    clips += [act_alone(studio.track(), studio.acting(), [Direction(mood, 0)], aim=(0, 20))]
    pose = studio.curves(clips[0])
    assert pose["emotions"][0].sum() == (mood not in ("auto", "neutral"))
    for clip in map(studio.curves, clips):
        assert np.ptp(clip["head"], axis=0).max() > 1
        for end in (slice(0, 1), slice(-1, None)):
            studio.assert_same(clip, pose, end, slice(0, 1))


def test_a_clip_has_whole_blinks_or_none(studio):
    count = 0
    for seed in range(60):
        clip = act_alone(studio.track("a b c"), studio.acting(seed=seed), [Direction("blink")][: seed % 2])
        lids = clip[Layer.BLINKS]["lids"]
        peaks = [lids[first : last + 1].max() for first, last in zip(*runs(lids > 0), strict=True)]
        assert lids[0] == lids[-1] == 0 and all(peak == 1 for peak in peaks) and len(peaks) >= seed % 2
        count += len(peaks)
    assert count > 35  # 30 were asked for


def test_the_animators_span_drops_whole_blinks_and_no_others(studio):
    plain = studio.play([studio.line()])["lids"]
    first, last = (ends[1] for ends in runs(plain > 0))
    edited = studio.play([studio.line()], edited={Layer.BLINKS: [((last - 1) / 24, last / 24)]})["lids"]
    assert plain[first : last + 1].max() == 1
    plain[first : last + 1] = 0
    np.testing.assert_array_equal(edited, plain)


@pytest.mark.parametrize("seed", range(4))
def test_a_proposed_beat_can_be_deleted_and_kept(studio, seed):
    line = studio.line(text="No, a b c d e f! / g h i j k l m what?", seed=seed)
    words, plain, beats = line.delivery.words, studio.play([line]), beats_of(line, studio.acting())
    assert {"shake", "nod", "brows", "tilt", "blink"} <= {beat.kind for beat in beats}
    for beat in beats:
        deleted = line._replace(directions=(beat.omission(words),))
        assert beat not in beats_of(deleted, studio.acting())
        assert any(
            np.abs(values - plain[name]).max() > 0.03 for name, values in studio.play([deleted]).items()
        )
        kept = line._replace(directions=(beat.omission(words), beat.direction(words)))
        studio.assert_same(studio.play([kept]), plain)
