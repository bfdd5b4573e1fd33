"""Import and export."""

import json
import struct

import bpy
import numpy as np
import pytest

import lipsync_addon
from lipsync_addon import motion
from tests.blender.stage import (
    HEAD,
    TEETH,
    add_strip,
    assert_refused,
    assert_speaks,
    curve,
    hand_key,
    lipsync,
    one,
    play,
    reopen,
    set_strip,
    speak,
)

VOWEL_KEYS = ["viseme_aa", "viseme_I", "viseme_U", "viseme_E", "viseme_O"]


@pytest.fixture
def vowel_file(tmp_path):
    """Each of the five vowels for half a second."""
    vowels = np.repeat(np.eye(5), 50, axis=0) * np.tile(np.hanning(50), 5)[:, None]
    track = motion.from_vowels(vowels, np.linspace(0, 1, 250), np.linspace(-60, -5, 250))
    lipsync_addon.write(track, tmp_path / "vowels.adxlip")
    return tmp_path / "vowels.adxlip"


def export(path):
    assert lipsync.export_file(filepath=str(path)) == {"FINISHED"}
    return lipsync_addon.read(path)


def test_imported_vowels_reach_their_keys_and_the_teeth(avatar, vowel_file):
    speak(vowel_file)
    np.testing.assert_allclose(play(range(7, 60, 12), names=VOWEL_KEYS), np.eye(5), atol=0.01)
    assert one("mouthOpen", [7], TEETH)[0] > 0.5


def test_round_trips_are_exact(avatar, vowel_file, cue_file, tmp_path):
    avatar.lipsync.strength = 0.5
    speak(vowel_file)
    reopen(tmp_path / "scene.blend")
    export(tmp_path / "out.adxlip")
    assert (tmp_path / "out.adxlip").read_text().splitlines()[1:] == vowel_file.read_text().splitlines()[1:]
    speak(cue_file, 200)
    assert export(tmp_path / "out.json").cues == lipsync_addon.read(cue_file).cues


def test_each_format_converts_to_the_other(avatar, vowel_file, cue_file, tmp_path):
    speak(vowel_file)
    assert [cue.shape for cue in export(tmp_path / "out.json").cues if cue.shape not in "XA"] == list("DBFCE")
    speak(cue_file, 200)
    assert export(tmp_path / "out.adxlip").vowels[[50, 110]].argmax(axis=1).tolist() == [0, 2]


def test_every_sample_animates_the_avatar(avatar, shared):
    samples = [*shared.glob("samples/adxlip/*"), *shared.glob("samples/rhubarb/*.json")]
    assert len(samples) >= 7
    for sample in samples:
        speak(sample)
        assert play(range(40)).max() > 0.2, sample
        lipsync.remove_all()


def test_importing_a_file_again_replaces_it(avatar, cue_file, scene):
    speak(cue_file)
    cue_file.write_text(cue_file.read_text().replace('"D"', '"E"'))
    speak(cue_file)
    assert len(scene.lipsync.lines) == 1
    assert_speaks(lipsync_addon.read(cue_file), range(60))


def test_a_baked_strip_exports_its_analysis(voice, spoken, tmp_path):
    set_strip(add_strip(voice, 30), left_handle=50)
    lipsync.bake()
    lipsync_addon.write(spoken, tmp_path / "direct.adxlip")
    export(tmp_path / "out.adxlip")
    direct, out = ((tmp_path / name).read_text().splitlines() for name in ("direct.adxlip", "out.adxlip"))
    assert "voice.ogg" in out[0] and out[1:] == direct[1:]


def test_hand_edited_curves_are_exported(avatar, cue_file, tmp_path):
    speak(cue_file, 101)
    for point in curve("viseme_aa").keyframe_points:
        point.co.y *= point.co.x > 120
    hand_key("viseme_O", {106: 0, 109: 0.8, 116: 0.8, 118: 0})
    shapes = [cue.shape for cue in export(tmp_path / "out.json").cues]
    assert shapes == list("XEAFADX")
    vowels = export(tmp_path / "out.adxlip").vowels
    np.testing.assert_allclose(vowels[50], [0, 0, 0, 0, 0.8], atol=0.01)
    assert vowels[110].argmax() == 2


def test_a_hand_key_on_a_viseme_that_the_line_never_used_is_exported(avatar, cue_file, tmp_path):
    speak(cue_file)
    assert curve("viseme_O") is None
    hand_key("viseme_O", {3: 0, 4: 0.8, 5: 0.8, 6: 0})
    assert "".join(cue.shape for cue in export(tmp_path / "out.json").cues) == "XEDAFADX"


def test_bad_files_and_places(avatar, cue_file, tmp_path):
    assert_refused("nothing to export", lipsync.export_file, filepath=str(tmp_path / "out.json"))
    assert_refused("none.json: cannot be read", lipsync.import_file, filepath=str(tmp_path / "none.json"))
    (tmp_path / "other.json").write_text('{"asset": 1}')
    assert_refused("other.json", lipsync.import_file, filepath=str(tmp_path / "other.json"))
    speak(cue_file)
    assert_refused("unknown format", lipsync.export_file, filepath=str(tmp_path / "out.wav"))


def test_blenders_own_gltf_export_moves_head_and_teeth_together(avatar, cue_file, tmp_path, scene):
    speak(cue_file)
    wanted = one("viseme_aa", range(1, 49)), one("mouthOpen", range(1, 49), TEETH)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "out.glb"))
    data = (tmp_path / "out.glb").read_bytes()
    (animation,) = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])["animations"]
    assert [channel["target"]["path"] for channel in animation["channels"]] == ["weights", "weights"]
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "out.glb"))
    named = {part.data.name: part.name for part in bpy.data.objects if part.data}
    played = one("viseme_aa", range(1, 49), named[HEAD]), one("mouthOpen", range(1, 49), named[TEETH])
    np.testing.assert_allclose(played, wanted, atol=0.01)


def test_the_script_in_the_reference(voice, root, spoken, tmp_path, monkeypatch):
    voice.rename(tmp_path / "line.ogg")
    monkeypatch.chdir(tmp_path)
    exec((root / "docs" / "blender.md").read_text().split("```python")[1].split("```")[0], {})
    assert_speaks(spoken, range(150), strength=0.8)
    assert play(range(200, 350)).max() > 0.3
