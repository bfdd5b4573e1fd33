import math
import os
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
import soundfile

bpy = pytest.importorskip("bpy")
pytestmark = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")

SIZE = 96


@pytest.fixture
def preview(start):
    """Render in a process of its own, and give the frames in grey."""

    def preview(*words):
        assert start("preview", "--size", SIZE, "--fps", 6, "-o", "顔 1.mp4", *words).wait(timeout=600) == 0
        return decoded("rawvideo", np.uint8, "-pix_fmt", "gray").reshape(-1, SIZE, SIZE).astype(float)

    return preview


def decoded(container, dtype, *options):
    command = ["ffmpeg", "-v", "error", "-i", "顔 1.mp4", *options, "-f", container, "-"]
    return np.frombuffer(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout, dtype)


def assert_a_mouth_moves_in_the_lower_middle(frames):
    rows, columns = np.nonzero(np.abs(frames[3] - frames[0]) > 30)
    assert len(rows) > 10
    assert 0.55 < np.median(rows) / SIZE < 0.8
    assert 0.4 < np.median(columns) / SIZE < 0.6


@pytest.mark.skipif(not bpy.app.build_options.audaspace, reason="this bpy has no sound")
def test_the_sound_is_in_the_film_and_on_time(preview, demo_line):
    samples, rate = soundfile.read(demo_line, frames=22050)
    soundfile.write("line.wav", samples, rate)
    assert len(preview("--input", "line.wav")) == pytest.approx(7, abs=2)
    heard = decoded("f32le", np.float32, "-ac", "1", "-ar", str(rate))
    assert np.argmax(np.abs(heard) > 0.1) / rate == pytest.approx(
        np.argmax(np.abs(samples) > 0.1) / rate, abs=0.03
    )


def test_a_face_is_found_at_any_size_place_and_heading(preview, save, head, here):
    head.location, head.rotation_euler.z, head.scale = (30, -8, 2), math.radians(130), (100, 100, 100)
    bpy.ops.wm.save_as_mainfile(filepath=str(here / "giant.blend"))
    assert_a_mouth_moves_in_the_lower_middle(preview("--avatar", "giant.blend", "--input", save("ah.tsv")))


def test_a_missing_texture_is_named_and_the_face_still_shows(start, save, head, here):
    skin = bpy.data.objects["Wolf3D_Head"].material_slots[0].material
    skin.use_nodes = True
    picture = skin.node_tree.nodes.new("ShaderNodeTexImage")
    picture.image = bpy.data.images.new("skin", 4, 4)
    picture.image.source, picture.image.filepath = "FILE", "//gone/skin.png"
    bpy.ops.wm.save_as_mainfile(filepath=str(here / "bare.blend"))
    words = "--avatar", "bare.blend", "--input", save("ah.tsv"), "--size", SIZE, "--fps", 6, "-o", "顔 1.mp4"
    assert "textures are missing: skin.png" in start("preview", *words).communicate(timeout=600)[1]
    red, green, blue = decoded("rawvideo", np.uint8, "-pix_fmt", "rgb24").reshape(-1, SIZE, SIZE, 3)[
        0, 56, 34
    ]
    assert red > green > blue > 20  # skin, and neither magenta nor black


def test_a_real_avatar_is_framed(preview, save, shared):
    avatar = shared / "avatars" / "rpm-full.glb"
    assert_a_mouth_moves_in_the_lower_middle(
        preview("--avatar", avatar, "--input", save("ah.tsv"), "--strength", 2)
    )


@pytest.mark.parametrize("mover", ["Mapping node", "UV Warp"])
def test_a_sprite_sheet_shows_another_cell_for_another_shape(preview, save, scene, here, mover):
    sheet = bpy.data.images.new("Sheet", 2, 1)
    sheet.pixels = (0, 0, 0, 1, 1, 1, 1, 1)  # shut is black, and open is white
    sheet.pack()
    bpy.ops.mesh.primitive_plane_add()
    card, material = bpy.context.object, bpy.data.materials.new("Mouth")
    material.use_nodes = True
    card.data.materials.append(material)
    for corner in card.data.uv_layers[0].data:
        corner.uv.x /= 2
    nodes, links = material.node_tree.nodes, material.node_tree.links
    picture = nodes.new("ShaderNodeTexImage")
    picture.image = sheet
    links.new(picture.outputs["Color"], nodes["Principled BSDF"].inputs["Base Color"])
    if mover == "UV Warp":
        card.modifiers.new("Cell", "UV_WARP")
    else:
        mapping = nodes.new("ShaderNodeMapping")
        links.new(nodes.new("ShaderNodeTexCoord").outputs["UV"], mapping.inputs["Vector"])
        links.new(mapping.outputs[0], picture.inputs["Vector"])
    bpy.ops.wm.save_as_mainfile(filepath=str(here / "card.blend"))
    middle = preview("--avatar", "card.blend", "--input", save("ah.tsv"))[:, SIZE // 2, SIZE // 2]
    assert middle[0] < 100 and middle[3] > 180


def test_ctrl_c_stops_the_render_and_keeps_the_earlier_film(start, save, here, listing):
    (scratch := here / "scratch").mkdir()
    line = save("long.tsv", "0\tD\n600\tX\n")
    process = start(
        "preview", "--input", line, "-o", save("a.mp4", "earlier"), env={**os.environ, "TMPDIR": str(scratch)}
    )
    while process.poll() is None and not list(scratch.rglob("2.jpg")):
        time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=120) == 130
    assert (listing("."), (here / "a.mp4").read_text()) == (["a.mp4", "long.tsv"], "earlier")


@pytest.mark.parametrize("words", ["-o a.avi", "--size 99", "--size 100000"])
def test_wrong_usage(words, lipsync):
    assert lipsync("preview", *words.split()).status == 2
