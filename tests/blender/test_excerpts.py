"""An edit among many lines touches only part of each F-curve, and gives what the whole curve would."""

import bpy
import numpy as np
import pytest

from lipsync_addon.blender import baking
from lipsync_addon.blender.animation import keyframes
from lipsync_addon.blender.keying import excerpts
from tests.blender.stage import delete_keyframes, hand_key, lipsync, nudge, snapshot

APART = 900


@pytest.fixture
def middle_line(avatar, scene, spoken):
    scene.frame_end = 3 * APART
    for index in range(3):
        baking.bake_track(scene, avatar, spoken, frame=20 + index * APART, name=f"Line {index}")
    avatar.lipsync.face = True
    lipsync.bake_face()
    scene.lipsync.line_index = 1
    return scene.lipsync.lines[1]


def spy(monkeypatch, name):
    calls, function = [], getattr(keyframes, name)
    monkeypatch.setattr(keyframes, name, lambda *arguments: calls.append(function(*arguments)))
    return calls


def edit_by_hand():
    nudge("viseme_aa", APART + 60, 0.9)
    nudge("viseme_E", 60, 0.9)
    delete_keyframes("viseme_O", 2 * APART, 2 * APART + 80)
    hand_key("viseme_U", {APART - 30: 0.4})
    for frame in (60, APART + 60, 3 * APART - 60):
        nudge("browInnerUp" if frame == APART + 60 else "eyesClosed", frame, 0.7)


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_move_gives_the_keyframes_that_whole_curves_would(middle_line, monkeypatch, tmp_path, is_edited):
    def moved():
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
        bpy.context.scene.lipsync.lines[1].frame += 37
        lipsync.bake_line(hand_keys="KEEP")
        return {
            (owner, *address): [np.ravel(point[:3]) for point in points]
            for owner, animation in snapshot()["animation"].items()
            for address, points in (animation[2].items() if animation else ())
        }

    if is_edited:
        edit_by_hand()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    in_part, whole = spy(monkeypatch, "exchange"), spy(monkeypatch, "write")
    by_excerpts = moved()
    assert len(in_part) > 3 * len(whole)
    monkeypatch.setattr(excerpts, "_MOST_KEYFRAMES", 0)
    for address, points in moved().items():
        np.testing.assert_allclose(by_excerpts.pop(address), points, atol=1e-5, err_msg=str(address))
    assert not by_excerpts


def test_an_error_in_the_middle_puts_the_excerpts_back(middle_line, monkeypatch):
    middle_line.frame += 37
    before, exchange, calls = snapshot(), keyframes.exchange, []

    def fail_once(*arguments):
        calls.append(exchange(*arguments))
        if len(calls) == 20:
            raise MemoryError

    monkeypatch.setattr(keyframes, "exchange", fail_once)
    with pytest.raises(RuntimeError):
        lipsync.bake_line()
    assert len(calls) == 40 and snapshot() == before
