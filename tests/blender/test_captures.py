"""A Live Link Face capture on a line in a scene, and a line written as one."""

import csv

import bpy
import numpy as np
import pytest

from tests.blender.stage import lipsync, one, reopen, states
from tests.captures import CAPTURE

FRAMES = range(1, 50)


@pytest.fixture
def take(tmp_path):
    (tmp_path / "take.csv").write_text(CAPTURE)
    return str(tmp_path / "take.csv")


def head_yaw(frame):
    bpy.context.scene.frame_set(frame)
    head = bpy.data.objects["Armature"].pose.bones["Head"]
    return np.degrees((head.matrix @ head.bone.matrix_local.inverted()).to_euler().z)


def test_it_gives_the_upper_face_and_the_head_until_it_is_removed(avatar, cue_file, take, tmp_path):
    avatar.lipsync.face, avatar.lipsync.mood = True, "neutral"
    lipsync.import_file(filepath=str(cue_file))
    spoken, blinks = one("viseme_U", FRAMES), one("eyesClosed", FRAMES)
    lipsync.import_capture(filepath=take, offset=-0.5)
    reopen(tmp_path / "captured.blend")
    assert set(states()) == {"CURRENT"}
    assert np.array_equal(one("viseme_U", FRAMES), spoken)
    assert np.argmax(one("eyesClosed", range(1, 36))) == 12
    assert head_yaw(20) == pytest.approx(-11.5, abs=0.3)

    bpy.context.scene.lipsync.lines[0].capture_offset = 0
    lipsync.bake_scene()
    assert np.argmax(one("eyesClosed", FRAMES)) == 24
    lipsync.remove_capture()
    assert np.array_equal(one("eyesClosed", FRAMES), blinks)


def test_it_gives_the_mouth_if_asked_or_if_it_is_alone(avatar, cue_file, take):
    lipsync.import_file(filepath=str(cue_file))
    lipsync.import_capture(filepath=take, whole_face=True)
    lipsync.import_file(filepath=take, frame=101)
    for first in (1, 101):
        assert max(one("viseme_U", range(first, first + 48))) == 0
        assert list(one("viseme_aa", [first + 12, first + 36]) > 0.5) == [False, True]
        assert head_yaw(first + 20) == pytest.approx(-11.5, abs=0.3)


def test_an_exported_line_has_its_own_take_and_the_panels_directions(avatar, cue_file, tmp_path):
    avatar.lipsync.face, avatar.lipsync.mood = True, "neutral"
    lipsync.import_file(filepath=str(cue_file))

    def exported(column):
        lipsync.export_file(filepath=str(tmp_path / "out.csv"), live_link=True)
        with (tmp_path / "out.csv").open() as file:
            return np.array([float(row[column]) for row in csv.DictReader(file)])

    first_take, unsmiling = exported("HeadYaw"), exported("MouthSmileLeft")
    bpy.context.scene.lipsync.lines[0].seed = 5
    assert np.abs(exported("HeadYaw") - first_take).max() > 0.005
    bpy.context.scene.frame_set(12)
    lipsync.direct(tag="smile")
    assert exported("MouthSmileLeft").max() > unsmiling.max() + 0.2


def test_with_no_line_or_a_cut_off_file_nothing_changes(avatar, cue_file, take, tmp_path):
    with pytest.raises(RuntimeError, match="Bake the audio first"):
        lipsync.import_capture(filepath=take)
    lipsync.import_file(filepath=str(cue_file))
    (tmp_path / "cut.csv").write_text(CAPTURE[:-30])
    with pytest.raises(RuntimeError, match="cut.csv: line 61.*cut off"):
        lipsync.import_capture(filepath=str(tmp_path / "cut.csv"))
    assert not avatar.lipsync.face
