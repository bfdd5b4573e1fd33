"""The examples of docs/engines.md."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile

from lipsync_addon import cli

bpy = pytest.importorskip("bpy")

PAGE = (Path(__file__).parents[3] / "docs" / "engines.md").read_text(encoding="utf-8")
ADDITIVE, WITH_AVATAR, VRM = re.findall(r"(?ms)^```js\n(.*?)^```", PAGE)
FRAMES = 120
PLAYER = """
import { AnimationClip, AnimationMixer, AnimationUtils, LoopOnce, PropertyBinding } from "three";
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { VRMAnimationLoaderPlugin, createVRMAnimationClip } from "@pixiv/three-vrm-animation";
import { FileLoader as GLTFLoader, note } from "./loading.js";
process.chdir(process.env.STUDIO);
const audio = { currentTime: 0 };
%s
const found = { weights: {}, bones: {}, extra: [] };
for (let frame = 0; frame < %d; frame++) {
  audio.currentTime = frame / 30;
  onFrame(frame ? 1 / 30 : 0);
  note(mixer.getRoot(), found);
  found.extra.push(%s);
}
console.log(JSON.stringify(found));
"""


@pytest.fixture(scope="module")
def studio(tmp_path_factory, head_files, demo_line):
    """A folder in which the page's commands have run. The GLB's body clip has morph tracks too."""
    folder = tmp_path_factory.mktemp("studio")
    shutil.copy(head_files[".blend"], folder / "avatar.blend")
    bpy.ops.wm.open_mainfile(filepath=str(head_files[".blend"]))
    for frame in (1, 25):
        bpy.data.objects["Wolf3D_Head"].data.shape_keys.key_blocks[1].keyframe_insert("value", frame=frame)
    merged = {"export_animation_mode": "ACTIVE_ACTIONS", "export_optimize_animation_size": False}
    bpy.ops.export_scene.gltf(filepath=str(folder / "avatar.glb"), **merged)
    (folder / "voices").mkdir()
    for name in ("line.wav", "voices/hello.wav"):
        soundfile.write(folder / name, *soundfile.read(demo_line))
    (folder / "lines.csv").write_text(re.findall(r"(?ms)^```csv\n(.*?)^```", PAGE)[0])
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for command in re.findall(r"(?m)^lipsync (.*)", PAGE):
            assert cli.main(shlex.split(command)) == 0
    return folder


def play(studio, lines, extra="0"):
    shown = subprocess.run(
        ["node", "--input-type=module"],
        input=PLAYER % (lines, FRAMES, extra),
        cwd=Path(__file__).parent / "clients",
        env=os.environ | {"STUDIO": str(studio)},
        text=True,
        check=True,
        stdout=subprocess.PIPE,
    )
    return json.loads(shown.stdout.splitlines()[-1])


def test_the_commands_write_what_the_page_names(studio):
    assert {"line.glb", "lines.glb", "line.fbx", "line.vrma"} <= {path.name for path in studio.iterdir()}
    named = re.search(r"That writes (.*)", PAGE)[1]
    assert {path.name for path in (studio / "clips").glob("*.glb")} == set(re.findall("`(.*?)`", named))


def test_a_clip_alone_plays_over_the_body_with_lips_that_shut(studio, clients):
    clip = clients(studio / "clips/Q1_ANNA_001.glb", 30, on=studio / "avatar.glb")["clips"]["Q1_ANNA_001"]
    shown = play(studio, ADDITIVE, "words[0].text")
    for key, values in shown["weights"]["Wolf3D_Head"].items():
        assert values == pytest.approx(clip["weights"]["Wolf3D_Head"][key][:FRAMES], abs=1e-4), key
    assert max(shown["weights"]["Wolf3D_Head"]["viseme_PP"]) > 0.8
    assert shown["extra"][0].startswith("Hello")
    assert np.abs(np.subtract(shown["bones"]["Neck"], clip["bones"]["Neck"][:FRAMES])).max() > 0.2

    averaged = play(studio, ADDITIVE.replace("AnimationUtils.makeClipAdditive(clip, 0, rest)", "clip"))
    assert max(averaged["weights"]["Wolf3D_Head"]["viseme_PP"]) < 0.55


def test_a_clip_plays_on_the_avatar_in_its_file(studio, clients):
    wanted = clients(studio / "line.glb", 30)["clips"]["line"]["weights"]["Wolf3D_Teeth"]["mouthOpen"]
    assert play(studio, WITH_AVATAR)["weights"]["Wolf3D_Teeth"]["mouthOpen"] == wanted[:FRAMES]
    assert max(wanted) > 0.1


def test_a_vrma_is_valid(studio, clients):
    assert clients(studio / "line.vrma")["errors"] == []


def test_a_vrma_plays_on_a_vrm(studio, shared, clients):
    shutil.copy(shared / "characters/godette.vrm", studio / "avatar.vrm")
    values = "...['aa', 'blink', 'happy'].map((name) => vrm.expressionManager.getValue(name))"
    head = "vrm.humanoid.getRawBoneNode('head').quaternion.x"
    shown = play(studio, VRM, f"[{values}, vrm.lookAt.yaw, {head}]")
    aa, blink, happy, yaw, nod = np.transpose(shown["extra"])
    assert aa.max() > 0.5 and aa[0] == 0 and blink.max() > 0.9 and happy.min() > 0.2
    assert np.ptp(yaw) > 1 and np.ptp(nod) > 0.005
    assert max(np.ptp(values) for mesh in shown["weights"].values() for values in mesh.values()) > 0.9
