"""Clips alone, their loops, and the panel's Export Clips, as three.js plays them."""

import csv
import json
import shutil
import struct

import numpy as np
import pytest
import soundfile

import lipsync_addon
from lipsync_addon import cli

bpy = pytest.importorskip("bpy")

LINE = "0.00\tX\n0.25\tD\n0.75\tA\n0.90\tF\n1.50\tX\n2.0\tC\n3.5\tX\n4.00\tX\n"


@pytest.fixture
def line(tmp_path):
    (tmp_path / "line.tsv").write_text(LINE)
    return tmp_path / "line.tsv"


def document(path):
    content = path.read_bytes()
    return json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])


def frames_of(clip, bones=None):
    """All that a clip shows, with a row for each frame."""
    weights = [
        values for mesh in sorted(clip["weights"]) for _, values in sorted(clip["weights"][mesh].items())
    ]
    return np.column_stack([np.transpose(weights), *(clip["bones"][name] for name in bones or clip["bones"])])


def turn_degrees(matrices):
    """From the first frame."""
    turns = np.reshape(matrices, (-1, 4, 4))[:, :3, :3]
    turns = turns / np.linalg.norm(turns, axis=2, keepdims=True)
    return np.degrees(np.arccos(np.clip((np.einsum("nij,ij->n", turns, turns[0]) - 1) / 2, -1, 1)))


@pytest.mark.parametrize("suffix", [".glb", ".blend"])
def test_a_clip_alone_plays_on_the_avatar_as_it_does_inside_it(suffix, head_files, line, baked, clients):
    alone = baked(head_files[suffix], line, "alone.glb", "--face", "--animation-only")
    found = clients(alone, on=head_files[".glb"])
    inside = clients(baked(head_files[suffix], line, "inside.glb", "--face"))["clips"]["line"]
    assert found["errors"] == [] and list(found["clips"]) == ["line"]
    assert frames_of(found["clips"]["line"]) == pytest.approx(frames_of(inside), abs=1e-5)
    assert turn_degrees(inside["bones"]["Head"]).max() > 0.5
    assert not {"materials", "images"} & set(document(alone))
    assert not any(track.endswith((".position", ".scale")) for track in found["clips"]["line"]["tracks"])


@pytest.mark.parametrize(
    ("name", "suffix", "fps"),
    [
        ("avatars/rpm-full.glb", "glb", 30),
        ("avatars/rpm-full.glb", "fbx", 30),
        ("characters/luke.glb", "glb", 24),
    ],
)
def test_four_seconds_of_a_real_avatar_are_small(name, suffix, fps, shared, demo_line, tmp_path, baked):
    words = "--face", "--mood", "angry", "--animation-only", "--fps", fps
    speech, rate = soundfile.read(demo_line)
    soundfile.write(tmp_path / "line.wav", speech[: 4 * rate], rate)
    assert baked(shared / name, tmp_path / "line.wav", f"line.{suffix}", *words).stat().st_size < 150_000


@pytest.mark.parametrize("name", ["luke.glb", "rpm-no-glasses.glb"])
def test_bones_of_the_original_file_go_where_blender_has_them(name, shared, line, baked, clients):
    avatar, words = shared / "characters" / name, ("--face", "--mood", "neutral")
    found = clients(baked(avatar, line, "line.glb", *words, "--animation-only"), on=avatar)
    assert found["errors"] == []
    shown = {bone: np.array(each)[:, 12:15] for bone, each in found["clips"]["line"]["bones"].items()}
    bpy.ops.wm.open_mainfile(filepath=str(baked(avatar, line, "line.blend", *words)))
    armature = next(part for part in bpy.data.objects if part.type == "ARMATURE")
    for frame in (14, 21, 30, 60):
        bpy.context.scene.frame_set(frame)
        for bone in armature.pose.bones:
            x, y, z = armature.matrix_world @ bone.head
            place = shown[bone.name.replace(":", "").replace(".", "")][frame - 1]
            assert place == pytest.approx([x, z, -y], abs=1e-3), (bone.name, frame)
    assert max(np.ptp(each, axis=0).max() for each in shown.values()) > 0.003


def test_an_fbx_of_clips_alone_plays_as_the_glb_does(tmp_path, head_files, baked, clients, played):
    (tmp_path / "lines").mkdir()
    for name, cues in (("ah", LINE), ("oo", "0\tX\n0.2\tF\n1\tX\n")):
        (tmp_path / "lines" / f"{name}.tsv").write_text(cues)
    words = "--face", "--animation-only", "--one-file"
    fbx = baked(head_files[".blend"], tmp_path / "lines", "all.fbx", *words)
    glb = clients(baked(head_files[".blend"], tmp_path / "lines", "all.glb", *words))["clips"]
    found = clients(fbx, on=head_files[".fbx"])
    assert found["errors"] == [] and list(found["clips"]) == ["ah", "oo"]
    for name, clip in found["clips"].items():
        for key, values in glb[name]["weights"]["Wolf3D_Head"].items():
            assert clip["weights"]["Wolf3D_Head"][key] == pytest.approx(values, abs=1e-4), key
        turns = [turn_degrees(each["bones"]["Head"]) for each in (clip, glb[name])]
        assert turns[0] == pytest.approx(turns[1], abs=0.1)
    assert b"LocalStart" in fbx.read_bytes() and b"Cluster" in fbx.read_bytes()  # or Godot plays nothing
    in_blender = played(fbx, 24)["Wolf3D_Head"]["viseme_aa"]
    assert in_blender == pytest.approx(glb["ah"]["weights"]["Wolf3D_Head"]["viseme_aa"][:24], abs=1e-4)


def test_lines_and_loops_of_a_mood_join_up(tmp_path, head_files, line, clients):
    (tmp_path / "jobs.csv").write_text("file,id,mood,seed\nline.tsv,calm,,\nline.tsv,cross,angry,7\n")
    words = ["--avatar", head_files[".glb"], "--list", tmp_path / "jobs.csv", "-o", tmp_path / "all.glb"]
    assert cli.main(["bake", *map(str, words), "--loops", "--animation-only"]) == 0
    clips = {name: frames_of(clip) for name, clip in clients(tmp_path / "all.glb")["clips"].items()}
    moods = [("calm", "idle", "listen"), ("cross", "idle_angry", "listen_angry")]
    assert set(clips) == {name for names in moods for name in names}
    for names in moods:
        for name in names:
            assert clips[name][[0, -1]] == pytest.approx(clips[names[1]][[0, 0]], abs=1e-3), name
            assert np.ptp(clips[name], axis=0).max() > 0.8  # a blink, at least
    assert np.abs(clips["idle"][0] - clips["idle_angry"][0]).max() > 0.3
    assert np.abs(clips["idle"] - clips["listen"]).max() > 0.1


def test_one_seed_is_one_take_in_every_format(tmp_path, head_files, demo_line, baked, clients, played):
    def blinks(lids, fps):
        shut = np.flatnonzero(np.array(lids, float) > 0.95)
        return [frame / fps for frame in shut if frame - 1 not in shut]

    def column(name, *flags):
        assert cli.main(["analyze", str(demo_line), "-o", str(tmp_path / "face.csv"), *flags]) == 0
        with (tmp_path / "face.csv").open() as file:
            return [row[name] for row in csv.DictReader(file)]

    takes = []
    for seed in "12":
        flags = "--face", "--seed", seed
        glb = clients(baked(head_files[".glb"], demo_line, "line.glb", *flags))["clips"]["hello"]
        takes.append(blinks(glb["weights"]["Wolf3D_Head"]["eyesClosed"], 24))
        scene = played(baked(head_files[".blend"], demo_line, "line.blend", *flags))["Wolf3D_Head"]
        assert blinks(scene["eyesClosed"], 24) == pytest.approx(takes[-1], abs=0.05)
        assert blinks(column("eyeBlinkLeft", "--arkit", *flags), 100) == pytest.approx(takes[-1], abs=0.05)
        assert blinks(column("EyeBlinkLeft", "--live-link", *flags), 60) == pytest.approx(takes[-1], abs=0.05)
    assert takes[0] and takes[0] != takes[1]


def test_only_a_chosen_target_turns_the_head(tmp_path, head, line, baked, clients, capfd):
    bpy.ops.object.camera_add(location=(1.5, -2, 1.6))
    bpy.context.scene.camera = bpy.context.object
    bpy.ops.wm.save_as_mainfile(filepath=str(avatar := tmp_path / "shot.blend"))

    def left(*flags):
        clip = clients(baked(avatar, line, "line.glb", "--face", "--animation-only", *flags))["clips"]["line"]
        return np.degrees(np.arcsin(np.array(clip["bones"]["Head"])[:, 8]))

    assert left()[[0, -1]] == pytest.approx([0, 0], abs=0.1)
    assert left("--look-at", "camera").min() > 20
    assert left("--look-at", "Camera").min() > 20
    assert (
        cli.main(["bake", "--avatar", str(avatar), "--input", str(line), "--face", "--look-at", "Ben"]) == 1
    )
    assert "there is no Ben to look at" in capfd.readouterr().err


def test_directions_with_the_face_off_are_pointed_out(tmp_path, head_files, demo_line, baked, capfd):
    (text := tmp_path / "line.txt").write_text("[nod]" + demo_line.with_suffix(".txt").read_text())
    baked(head_files[".glb"], demo_line, "line.glb", "--animation-only", "--dialog", text)
    assert "[nod] do nothing while the face is off" in capfd.readouterr().err


def test_a_vrm_stays_a_vrm(shared, line, baked, clients):
    before = document(avatar := shared / "characters/godette.vrm")
    for name in ("line.glb", "line.vrm"):
        after = document(output := baked(avatar, line, name, "--face"))
        assert all(after[part] == before[part] for part in ("extensions", "materials", "nodes", "skins"))
    moved = {channel["target"]["path"] for channel in after["animations"][-1]["channels"]}
    assert moved == {"weights", "rotation"}
    assert clients(output)["errors"] == clients(avatar)["errors"]


def test_constraints_and_drivers_arrive_as_what_they_move(tmp_path, head, line, baked, clients):
    bpy.ops.object.mode_set(mode="EDIT")
    follower = head.data.edit_bones.new("Hat")
    follower.head, follower.tail = (0, 0, 2), (0, 0, 2.1)
    bpy.ops.object.mode_set(mode="OBJECT")
    copying = head.pose.bones["Hat"].constraints.new("COPY_ROTATION")
    copying.target, copying.subtarget = head, "Head"
    keys = bpy.data.objects["Wolf3D_Head"].data.shape_keys
    driver = bpy.data.objects["Wolf3D_Head"].shape_key_add(name="fix").driver_add("value").driver
    driver.type, target = "AVERAGE", driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "KEY", keys, 'key_blocks["viseme_aa"].value'
    for frame, head.pose.bones["Neck"].rotation_quaternion in ((1, (1, 0.3, 0, 0)), (25, (1, 0, 0, 0))):
        head.pose.bones["Neck"].keyframe_insert("rotation_quaternion", frame=frame)
    bpy.ops.wm.save_as_mainfile(filepath=str(avatar := tmp_path / "rigged.blend"))
    clip = clients(baked(avatar, line, "line.glb", "--face"))["clips"]["line"]
    face, head_turns = clip["weights"]["Wolf3D_Head"], turn_degrees(clip["bones"]["Head"])
    assert face["fix"] == pytest.approx(face["viseme_aa"], abs=1e-6) and max(face["fix"]) > 0.3
    assert turn_degrees(clip["bones"]["Hat"]) == pytest.approx(head_turns, abs=0.1)
    assert 0.5 < head_turns.max() < 15


@pytest.fixture
def shot(tmp_path, head_files, demo_line):
    """The demo's line from frame 50 of a scene with a body clip, baked with the face."""
    if not bpy.app.build_options.audaspace:
        pytest.skip("this bpy was built without sound")
    lipsync_addon.register()
    bpy.ops.wm.open_mainfile(filepath=str(head_files[".blend"]))
    armature = bpy.context.view_layer.objects.active = bpy.data.objects["Armature"]
    armature.lipsync.face, bpy.context.scene.frame_end = True, 200
    bpy.context.scene.frame_set(50)
    bpy.ops.lipsync.bake(filepath=str(shutil.copy(demo_line, tmp_path)))
    bpy.context.scene.frame_set(70)
    return armature


@pytest.mark.parametrize(("suffix", "alone"), [("glb", True), ("glb", False), ("fbx", True)])
def test_the_panel_gives_the_clips_of_the_command_line(
    suffix, alone, shot, tmp_path, head_files, baked, clients
):
    from tests.blender.stage import snapshot

    before, panel = snapshot(), tmp_path / f"panel.{suffix}"
    bpy.ops.lipsync.export_clips(filepath=str(panel), animation_only=alone)
    assert snapshot() == before
    flags = ["--face", "--one-file", *(["--animation-only"] if alone else [])]
    wanted = clients(baked(head_files[".blend"], tmp_path / "hello.ogg", f"command.{suffix}", *flags))
    found = clients(panel)
    assert found["errors"] == [] and list(found["clips"]) == list(wanted["clips"])
    assert frames_of(found["clips"]["hello"]) == pytest.approx(frames_of(wanted["clips"]["hello"]), abs=1e-3)
    assert any(track.startswith("Head.") for track in found["clips"]["hello"]["tracks"])


def test_the_panels_clip_has_the_animators_edits(shot, tmp_path, clients):
    from tests.blender.stage import hand_key, nudge, one

    nudge("viseme_aa", 80, 1.0)
    hand_key("mouthSmile", {90: 0, 95: 0.9, 100: 0})
    (tmp_path / "idle.glb").write_bytes(b"the body's")
    bpy.ops.lipsync.export_clips(filepath=f"{tmp_path}/", loops=True)
    assert (tmp_path / "idle.glb.bak").read_bytes() == b"the body's"
    assert {path.name for path in tmp_path.glob("*.glb")} == {"hello.glb", "idle.glb", "listen.glb"}
    face = clients(tmp_path / "hello.glb")["clips"]["hello"]["weights"]["Wolf3D_Head"]
    for key in ("viseme_aa", "mouthSmile"):
        assert face[key][1:80] == pytest.approx(list(one(key, range(51, 130))), abs=0.03)
        assert max(face[key]) > 0.85


def test_the_panel_says_why_it_cannot_export(head, tmp_path):
    lipsync_addon.register()
    for name, cause in (("a.glb", "no baked lines"), ("a.obj", "must end in .glb, .fbx")):
        with pytest.raises(RuntimeError, match=cause):
            bpy.ops.lipsync.export_clips(filepath=str(tmp_path / name))
