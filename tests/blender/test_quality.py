"""The scene's choice of quality, and what it offers for lines that were heard otherwise."""

import bpy
import pytest

from tests.blender.stage import lines, lipsync


@pytest.fixture(autouse=True)
def no_quality_from_outside(monkeypatch):
    monkeypatch.delenv("LIPSYNC_QUALITY")


def heard_in():
    return [line.quality for line in bpy.context.scene.lipsync.lines]


def test_a_fast_first_pass_can_be_improved_and_the_best_is_kept(voice, encoder, analyses):
    stored = bpy.context.scene.lipsync
    stored.quality = "fast"
    lipsync.bake(filepath=str(voice))
    assert (heard_in(), lines()[0].can_improve) == (["fast"], False)
    stored.quality = "best"
    assert (lines()[0].can_improve, lines()[0].needs_baking) == (True, False)
    lipsync.improve()
    assert (heard_in(), lines()[0].can_improve) == (["best"], False)
    stored.quality = "fast"
    lipsync.bake_line()
    assert (heard_in(), len(analyses)) == (["best"], 2)


def test_without_the_encoder_a_scene_still_bakes_and_offers_nothing(voice, tmp_path, monkeypatch):
    monkeypatch.setenv("LIPSYNC_ENCODER", str(tmp_path))
    lipsync.bake(filepath=str(voice))
    assert (heard_in(), lines()[0].can_improve) == (["fast"], False)
