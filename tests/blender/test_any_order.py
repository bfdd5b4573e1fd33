"""However lines are added, moved and removed, the mouth is the blend of those that are left."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import lipsync_addon
from lipsync_addon import motion
from tests.blender.stage import THINNED, lines, lipsync, play, snapshot, speak

STEP = st.tuples(st.sampled_from(["add", "add", "move", "remove"]), st.integers(0, 9), st.integers(10, 130))


@settings(max_examples=25)
@given(steps=st.lists(STEP, max_size=7), stepped=st.booleans())
def test_the_order_of_edits_does_not_matter(avatar, scene, cue_file, steps, stepped):
    avatar.lipsync.stepped, stored, before = stepped, scene.lipsync, snapshot()
    speak(cue_file, 60)
    for step, index, frame in steps:
        stored.line_index = index % len(stored.lines)
        if step == "add":
            speak(cue_file, frame)
        elif step == "move":
            stored.lines[stored.line_index].frame = frame
            lipsync.bake_line()
        elif len(stored.lines) > 1:
            lipsync.remove_line()

    track, mouth_settings = lipsync_addon.read(cue_file), motion.MouthSettings(stepped=stepped)
    poses = motion.blend(
        [motion.perform(track, motion.Placement(line.frame), 24, mouth_settings) for line in lines()]
    )
    wanted = np.zeros((200, 14))
    wanted[poses.frames] = poses["visemes"][:, 1:]
    played, found = play(range(200)), lines()
    lipsync.remove_all()
    np.testing.assert_allclose(played, wanted, atol=2 * THINNED)  # a neighbour's end is thinned twice
    assert (played[poses.frames[poses["closed"]], 1:] < 1e-4).all()
    assert [(line.state.name, line.edited) for line in found] == [("CURRENT", False)] * len(found)
    assert snapshot() == before
