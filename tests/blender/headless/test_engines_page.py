"""The examples of docs/engines.md."""

import base64
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import soundfile

from lipsync_addon import cli

PLAYER = """
import { AnimationClip, AnimationMixer, LoopOnce } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
globalThis.ProgressEvent = class {};
const audio = { currentTime: 40 / 30 };
%s
const teeth = scene.getObjectByName("Wolf3D_Teeth");
console.log(teeth.morphTargetInfluences[teeth.morphTargetDictionary.mouthOpen]);
"""


def test_the_examples_run(root, tmp_path, monkeypatch, head_files, demo_line, clients):
    page = (root / "docs" / "engines.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    shutil.copy(head_files[".blend"], "avatar.blend")
    Path("voices").mkdir()
    for name in ("line.wav", "voices/hello.wav"):
        soundfile.write(name, *soundfile.read(demo_line))
    for command in re.findall(r"(?m)^lipsync (.*)", page):
        assert cli.main(shlex.split(command)) == 0
    assert {"line.glb", "lines.glb", "line.fbx"} <= {path.name for path in tmp_path.iterdir()}

    address = "data:;base64," + base64.b64encode(Path("line.glb").read_bytes()).decode()
    script = PLAYER % re.findall(r"(?ms)^```js\n(.*?)^```", page)[0].replace("line.glb", address)
    node, folder = ["node", "--input-type=module"], Path(__file__).parent / "clients"
    shown = subprocess.run(node, input=script, cwd=folder, text=True, check=True, stdout=subprocess.PIPE)
    wanted = clients("line.glb", 30)["clips"]["line"]["weights"]["Wolf3D_Teeth"]["mouthOpen"][40]
    assert float(shown.stdout) == wanted > 0.1
