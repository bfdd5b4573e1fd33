import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import lipsync_addon
from lipsync_addon import rigs

bpy = pytest.importorskip("bpy")

OO = "0.00\tX\n0.25\tF\n2.00\tX\n"
needs_sound = pytest.mark.skipif(not bpy.app.build_options.audaspace, reason="this bpy has no sound")


@pytest.fixture
def bake(lipsync, head_files):
    return lambda *words, avatar=head_files[".blend"]: lipsync("bake", "--avatar", avatar, *words)


def save_scene(name):
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(name).absolute()))
    return name


def sound_strips():
    from lipsync_addon.blender.sequencer import strips

    return [
        (strip.name, strips.timing(strip).origin, strip.mute) for strip in strips.sounds(bpy.context.scene)
    ]


@pytest.mark.parametrize("suffix", [".glb", ".blend", ".fbx"])
def test_each_kind_of_avatar_speaks_and_keeps_its_body_clip(suffix, bake, head_files, demo_line, played):
    outcome = bake("--input", demo_line, "--output", "line.blend", avatar=head_files[suffix])
    assert outcome.status == 0
    face = played("line.blend")
    assert max(face["Wolf3D_Head"]["viseme_PP"]) > 0.7
    assert max(face["Wolf3D_Teeth"]["mouthOpen"]) > 0.2
    assert face["Wolf3D_Beard"] == face["Wolf3D_Head"]
    assert bpy.context.scene.frame_end == pytest.approx(lipsync_addon.analyze(demo_line).duration * 24, abs=5)
    bpy.context.scene.frame_set(13)
    assert bpy.data.objects["Armature"].pose.bones["Neck"].rotation_quaternion.angle > 0.2


@needs_sound
def test_the_sound_is_a_strip_from_frame_1(bake, demo_line, played):
    line = Path(shutil.copy(demo_line, "реплика 台詞.ogg"))
    assert bake("--input", line, "--output", "出力 папка/", "--fps", "29.97").status == 0
    played("出力 папка/реплика 台詞.blend", 1)
    assert sound_strips() == [("реплика 台詞", 1, False)]
    assert bpy.data.sounds[0].filepath.replace("\\", "/") == "//../реплика 台詞.ogg"
    assert (bpy.context.scene.render.fps, bpy.context.scene.render.fps_base) == pytest.approx((30, 1.001))


def test_a_batch_loads_the_avatar_once_and_no_line_leaves_a_trace(bake, save, demo_line, played, listing):
    save("in/a.ogg", demo_line.read_bytes()), save("in/b.wav", "not a sound"), save("in/deep/c.tsv", OO)
    loads = []
    bpy.app.handlers.load_post.append(counter := bpy.app.handlers.persistent(lambda *_: loads.append(1)))
    outcome = bake("--input", "in", "--output", "out", "--report", "report.json")
    bpy.app.handlers.load_post.remove(counter)
    assert (outcome.status, len(loads)) == (1, 1)
    assert listing("out") == ["a.blend", "deep/c.blend"]
    assert [row["status"] for row in json.loads(Path("report.json").read_text())] == ["failed", "ok", "ok"]

    assert bake("--input", "in/deep/c.tsv", "--output", "alone.blend").status == 0
    assert played("alone.blend") == played("out/deep/c.blend")
    assert (sound_strips(), len(bpy.data.sounds)) == ([], 0)


def test_resume_notices_changed_settings(bake, save):
    words = ("--input", save("in/a.tsv").parent, "--output", "out", "--resume")
    runs = [bake(*words), bake(*words), bake(*words, "--strength", "0.5")]
    assert ["up to date" in outcome.err for outcome in runs] == [False, True, False]


def test_workers_bake_a_list_with_several_avatars(start, save, head_files, played):
    save("a.tsv"), save("b.tsv", OO)
    save(
        "jobs.csv", f"input,avatar,output\na.tsv,{head_files['.glb']},a.fbx\nb.tsv,{head_files['.blend']},\n"
    )
    assert start("bake", "--list", "jobs.csv", "--output", "out", "--jobs", 2).wait(timeout=300) == 0
    assert max(played("out/a.fbx", 24)["Wolf3D_Head"]["viseme_aa"]) > 0.3
    assert max(played("out/b.blend")["Wolf3D_Head"]["viseme_U"]) > 0.3


def test_direction_and_mapping_reach_the_mouth(bake, save, played):
    rigs.write_mapping(rigs.Mapping.of_rows([], [("D", "mouthSmile", 0.5)]), Path("smile.json"))
    peaks = []
    for more in (["--style", "classic"], ["--style", "classic", "--strength", "0.5"]):
        assert bake("--input", save("a.tsv"), *more).status == 0
        peaks.append(max(played("a.blend")["Wolf3D_Head"]["viseme_aa"]))
    assert peaks == pytest.approx([1, 0.5], abs=0.03)
    assert bake("--input", "a.tsv", "--style", "classic", "--mapping", "smile.json").status == 0
    face = played("a.blend")["Wolf3D_Head"]
    assert (max(face["mouthSmile"]), max(face["viseme_aa"])) == pytest.approx((0.5, 0), abs=0.03)


def test_a_blend_runs_none_of_its_scripts(bake, save, head, here):
    mark = f"__import__('pathlib').Path({str(here / 'ran')!r}).touch()"
    text = bpy.data.texts.new("startup.py")
    text.write(mark)
    text.use_module = True
    avatar = save_scene("scripted.blend")
    paths = bpy.context.preferences.filepaths
    before, paths.use_scripts_auto_execute = paths.use_scripts_auto_execute, True
    try:
        assert bake("--input", save("a.tsv"), avatar=avatar).status == 0
        assert not Path("ran").exists()
        bpy.ops.wm.open_mainfile(filepath=str(here / avatar), use_scripts=True)
        assert Path("ran").exists()
    finally:
        paths.use_scripts_auto_execute = before


def test_the_avatar_is_replaced_only_when_it_is_named(bake, save, head_files, played):
    avatar = Path(shutil.copy(head_files[".blend"], "a.blend"))
    for output in ([], ["--output", "."]):
        assert bake("--input", save("a.tsv"), *output, avatar=avatar).status == 2
    assert avatar.read_bytes() == head_files[".blend"].read_bytes()
    assert bake("--input", "a.tsv", "--output", avatar, avatar=avatar).status == 0
    assert Path("a.blend.bak").read_bytes() == head_files[".blend"].read_bytes()
    assert max(played(avatar)["Wolf3D_Head"]["viseme_aa"]) > 0.3
    assert "was also an input" in bake("--input", save("oo.tsv", OO), "--output", avatar, avatar=avatar).err
    assert max(played(shutil.copy("a.blend.2.bak", "kept.blend"))["Wolf3D_Head"]["viseme_aa"]) > 0.3


@pytest.mark.parametrize(("fps", "in_nla"), [(60, False), (60, True), (12, True)])
def test_the_body_keeps_its_speed_at_another_frame_rate(bake, save, head_files, fps, in_nla):
    def nods(rate):
        neck, angles = bpy.data.objects["Armature"].pose.bones["Neck"], []
        for twelfth in range(30):
            bpy.context.scene.frame_set(1 + twelfth * rate // 12)
            angles.append(neck.rotation_quaternion.angle)
        return angles

    bpy.ops.wm.open_mainfile(filepath=str(head_files[".blend"]))
    animation = bpy.data.objects["Armature"].animation_data
    if in_nla:
        track = animation.nla_tracks.new()
        for start in (7, 33):
            track.strips.new("Nod", start, animation.action)
        animation.action = None
    wanted = nods(24)
    assert bake("--input", save("a.tsv"), "--fps", fps, avatar=save_scene("body.blend")).status == 0
    bpy.ops.wm.open_mainfile(filepath=str(Path("a.blend").absolute()))
    assert nods(fps) == pytest.approx(wanted, abs=2e-3) and max(wanted) > 0.2


def test_lines_already_in_the_avatar_give_way_with_a_warning(bake, save, demo_line, played):
    assert bake("--input", demo_line, "--output", "first.blend").status == 0
    outcome = bake("--input", save("oo.tsv", OO), avatar="first.blend")
    assert "already baked in first.blend" in outcome.err
    assert max(played("oo.blend")["Wolf3D_Head"]["viseme_PP"]) == 0
    assert all(muted for _, _, muted in sound_strips())


def test_hand_made_keys_go_only_on_the_users_say(bake, save, head, played):
    block = bpy.data.objects["Wolf3D_Head"].data.shape_keys.key_blocks["viseme_aa"]
    for frame, block.value in ((10, 0), (12, 1), (14, 0), (40, 0), (42, 1), (44, 0)):
        block.keyframe_insert("value", frame=frame)
    save("in/a long.tsv", OO), save("in/b short.tsv")
    words, avatar = ("--input", "in", "--output", "out"), save_scene("keyed.blend")
    outcome = bake(*words, avatar=avatar)
    assert outcome.status == 1 and "--hand-keys" in outcome.err
    assert bake(*words, "--hand-keys", "replace", avatar=avatar).status == 0
    assert max(played("out/a long.blend")["Wolf3D_Head"]["viseme_aa"]) < 0.2
    assert played("out/b short.blend")["Wolf3D_Head"]["viseme_aa"][41] == 1


def test_a_head_with_no_mouth_shapes_gets_them_on_request(bake, save, shared):
    words, avatar = ("--input", save("a.tsv"), "-f", "glb"), shared / "characters/sintel.glb"
    assert bake(*words, avatar=avatar).status == 1
    assert bake(*words, "--make-mouth", avatar=avatar).status == 0
    content = Path("a.glb").read_bytes()
    document = json.loads(content[20 : 20 + int.from_bytes(content[12:16], "little")])
    (channel, *_), nodes = document["animations"][-1]["channels"], document["nodes"]
    assert (
        "viseme_aa" in document["meshes"][nodes[channel["target"]["node"]]["mesh"]]["extras"]["targetNames"]
    )


def test_one_of_two_avatars_must_be_chosen(bake, save, head, played):
    from lipsync_addon.blender.headless.demo.demo_head import build_head

    build_head()
    avatar = save_scene("two.blend")
    assert "Choose one with --object" in bake("--input", save("a.tsv"), avatar=avatar).err
    assert bake("--input", "a.tsv", "--object", "Wolf3D_Hair.001", avatar=avatar).status == 0
    faces = played("a.blend")
    assert max(faces["Wolf3D_Head"]["viseme_aa"]) == 0 < max(faces["Wolf3D_Head.001"]["viseme_aa"])


@pytest.mark.parametrize(
    "name", ["bad.glb", "bad.fbx", "bad.blend", "bad.obj", "cut.glb", "cut.blend", "no.glb"]
)
def test_a_bad_avatar_is_named_and_the_earlier_output_stays(name, bake, save, head_files):
    if name.startswith("bad"):
        save(name, "not an avatar")
    elif name.startswith("cut"):
        save(name, head_files[Path(name).suffix].read_bytes()[:5000])
    outcome = bake("--input", save("a.tsv"), "--output", save("a.blend", "earlier"), avatar=name)
    assert (outcome.status, Path("a.blend").read_text()) == (1, "earlier")
    assert name in outcome.err and len(outcome.err.splitlines()) == 1 and "unexpected" not in outcome.err


def test_a_file_with_no_face_is_refused(bake, save, scene):
    bpy.ops.mesh.primitive_cube_add()
    outcome = bake("--input", save("a.tsv"), avatar=save_scene("cube.blend"))
    assert outcome.status == 1 and "cube.blend: no avatar" in outcome.err


@pytest.mark.parametrize(
    "words",
    [
        "--fps 0",
        "--fps 1000000",
        "--fps nan",
        "--strength 9",
        "-o a.obj",
        "--one-file -o a.blend",
        "--animation-only -f blend",
    ],
)
def test_wrong_usage(words, bake, save, listing):
    assert bake("--input", save("a.tsv"), *words.split()).status == 2
    assert listing(".") == ["a.tsv"]


@needs_sound
@pytest.mark.skipif(os.name == "nt", reason="every name is Unicode on Windows")
def test_a_sound_whose_name_is_not_utf_8_is_baked(bake, demo_line, played):
    sound = shutil.copy(demo_line, os.fsdecode(b"caf\xe9.ogg"))
    assert bake("--input", sound, "--output", "line.blend").status == 0
    assert max(played("line.blend")["Wolf3D_Head"]["viseme_PP"]) > 0.7


def test_a_users_own_scene_beside_the_line_is_kept(bake, save, head_files):
    mine = save("shot.blend", head_files[".blend"].read_bytes()).read_bytes()
    first, second = bake("--input", save("shot.tsv")), bake("--input", "shot.tsv", "--strength", "0.5")
    assert "shot.blend.bak" in first.err and "warning" not in second.err
    assert [path.read_bytes() for path in Path().glob("*.bak")] == [mine]


@needs_sound
@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
@pytest.mark.parametrize("name", ["memo.m4a", "take.mp4", "take.webm"])
def test_blender_decodes_what_soundfile_cannot(bake, demo_line, played, name):
    picture = [] if name.endswith("m4a") else ["-f", "lavfi", "-i", "color=s=32x32:r=2", "-shortest"]
    subprocess.run(["ffmpeg", "-v", "error", "-i", demo_line, *picture, name], check=True)
    assert bake("--input", name, "-o", "line.blend").status == 0
    assert max(played("line.blend")["Wolf3D_Head"]["viseme_PP"]) > 0.7


def test_a_meshopt_avatar_gets_advice(bake, save):
    model = {"asset": {"version": "2.0"}, "extensionsRequired": ["EXT_meshopt_compression"]}
    model["extensionsUsed"] = model["extensionsRequired"]
    outcome = bake("--input", save("line.tsv"), avatar=save("packed.gltf", json.dumps(model)))
    assert outcome.status == 1 and ("gltfpack" in outcome.err or bpy.app.version >= (5, 2))


def test_an_fbx_holds_no_path_of_the_users(bake, save, here, head_files):
    assert bake("--input", save("line.tsv"), "-o", "line.fbx").status == 0
    written = Path("line.fbx").read_bytes()
    assert not [folder for folder in (here, head_files[".blend"].parent) if folder.name.encode() in written]
