"""The zips, and what they do once installed. $BLENDER names a real Blender executable."""

import ast
import hashlib
import html
import json
import os
import re
import runpy
import shutil
import sys
import tomllib
import zipfile
from functools import partial
from urllib.parse import urljoin

import pytest

from lipsync_addon.speech.voices import model_file
from lipsync_addon.speech.whisper import model_files

bpy = pytest.importorskip("bpy")

ONLY_THE_ZIP = {"LIPSYNC_ENCODER": "", "LIPSYNC_QUALITY": "best", "XDG_DATA_HOME": os.devnull}
VALIDATOR = bpy.utils.system_resource("SCRIPTS", path="addons_core/bl_pkg/cli") + "/blender_ext.py"

shipping = pytest.mark.shipping
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="installs the Linux zip")


@pytest.fixture(scope="module")
def blender(run):
    """Run the real Blender with a profile of its own."""
    if not os.environ.get("BLENDER"):
        pytest.skip("needs $BLENDER, the path of a Blender executable")

    def blender(profile, *words, mode="--offline-mode", **options):
        command = os.environ["BLENDER"], mode, *words
        return run(*command, BLENDER_USER_RESOURCES=profile, **ONLY_THE_ZIP, **options)

    return blender


@pytest.fixture(scope="module")
def installed(blender, zips, tmp_path_factory):
    """A clean profile with the extension in a repository of the studio's own."""
    profile = tmp_path_factory.mktemp("профиль 設定")
    blender(profile, "-c", "extension", "repo-add", "studio")
    blender(profile, "-c", "extension", "install-file", "--repo", "studio", "--enable", zips["linux-x64"])
    return partial(blender, profile)


@shipping
def test_each_platform_gets_a_valid_zip_with_its_own_wheels(zips, run):
    assert sorted(zips) == ["linux-x64", "macos-arm64", "macos-x64", "windows-arm64", "windows-x64"]
    for platform, path in zips.items():
        run(sys.executable, VALIDATOR, "validate", path)
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
        assert manifest["platforms"] == [platform]
        assert manifest["wheels"] == [f"./{name}" for name in names if name.endswith(".whl")]
        assert {"__init__.py", "LICENSE", "blender/headless/demo/line/hello.ogg"} <= set(names)
        assert {"CREDITS.md", "speech/whisper-tiny-encoder.bin"} <= set(names)
        assert {f"speech/{model_files.DECODER_NAME}", f"speech/{model_file.FILE_NAME}"} <= set(names)
        assert any("OpenAI" in holder for holder in manifest["copyright"])
        assert path.stat().st_size < 120_000_000
        native = [name for name in manifest["wheels"] if not name.endswith("-any.whl")]
        assert len(native) == 7 and all(platform[:3] in name.rpartition("-")[2] for name in native)


def test_the_pages_links_subscribe_as_blenders_own_do(root):
    from bl_pkg.bl_extension_utils import url_parse_for_blender

    page = runpy.run_path(str(root / "scripts/build_extension.py"))["subscription_page"]
    facts = tomllib.loads((root / "blender_manifest.toml").read_text()) | {"tagline": "<b>"}
    text = page([facts | {"archive_url": "./a-1.zip", "archive_size": 10**6, "platforms": ["linux-x64"]}])
    link = urljoin(
        "https://example.org/releases/index.html", html.unescape(re.search('href="(.*?)"', text)[1])
    )
    archive, query = url_parse_for_blender(link)
    assert archive == "https://example.org/releases/a-1.zip" and "<b>" not in text
    assert query == {
        "repository": "https://example.org/releases/index.json",
        "blender_version_min": "4.2.0",
        "platforms": "linux-x64",
    }


@shipping
def test_every_wheel_has_a_licence(zips, release):
    with zipfile.ZipFile(zips["linux-x64"]) as archive:
        wheels = {
            n: zipfile.ZipFile(archive.open(n)).namelist() for n in archive.namelist() if n.endswith(".whl")
        }
        without = [
            n for n, names in wheels.items() if not re.search("(?i)licen[cs]e|copying", " ".join(names))
        ]
        assert [name.split("-")[0] for name in without] == ["wheels/espeakng_loader"]
        assert b"GNU GENERAL PUBLIC LICENSE" in archive.read("licenses/espeak-ng.txt")
    assert zips["linux-x64"].name in (release / "index.html").read_text()


@shipping
def test_the_pretrained_models_have_their_licences(zips):
    for path in zips.values():
        with zipfile.ZipFile(path) as archive:
            assert b"Copyright (c) 2022 OpenAI" in archive.read("licenses/whisper.txt")
            assert b"END OF TERMS AND CONDITIONS" in archive.read("licenses/resemblyzer.txt")


@shipping
def test_the_checksums_are_those_of_the_zips(release, zips):
    listed = dict(line.split()[::-1] for line in (release / "SHA256SUMS").read_text().splitlines())
    assert listed == {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in zips.values()}


@shipping
@on_linux
def test_a_real_blender_installs_and_updates_from_the_release_folder(blender, release, zips, tmp_path):
    (profile := tmp_path / "profile").mkdir()
    (folder := tmp_path / "releases").mkdir()
    manifest = profile / "extensions/studio/lipsync_addon/blender_manifest.toml"
    for path in (release / "index.json", zips["linux-x64"]):
        shutil.copy(path, folder)
    # Blender syncs even a folder only when it may go online, so this is made the only repository.
    extension = partial(blender, profile, "-c", "extension", mode="--online-mode")
    extension("repo-add", "studio", "--clear-all", "--url", (folder / "index.json").as_uri())
    extension("install", "--sync", "--enable", "lipsync_addon")
    blender(profile, "-c", "lipsync", "demo", cwd=tmp_path)
    released, version = (
        manifest.read_text(),
        json.loads((folder / "index.json").read_bytes())["data"][0]["version"],
    )
    manifest.write_text(released.replace(f'\nversion = "{version}"', '\nversion = "0.9.0"'))
    assert manifest.read_text() != released
    extension("update", "--sync")
    assert manifest.read_text() == released


def test_blender_refuses_a_zip_of_the_repository(run, root, tmp_path):
    with zipfile.ZipFile(tmp_path / "main.zip", "w") as archive:
        for name in ("blender_manifest.toml", "lipsync_addon/__init__.py"):
            archive.write(root / name, f"main/{name}")
    assert "schema_version" in run(sys.executable, VALIDATOR, "validate", tmp_path / "main.zip", status=1)


@shipping
@pytest.mark.skipif(sys.platform == "darwin", reason="installs the Linux or the Windows zip")
def test_the_extension_works_in_this_version_of_bpy(zips, run, tmp_path, played, demo_line):
    archive = zips["windows-x64" if sys.platform == "win32" else "linux-x64"]
    script = f"""
import bpy, os, sys
python = "python%d.%d" % sys.version_info[:2]
wheels = os.path.join(bpy.utils.user_resource("EXTENSIONS"), ".local", "lib", python, "site-packages")
os.makedirs(wheels)
sys.path.insert(0, wheels)  # the zip's wheels before this Python's own
bpy.ops.extensions.package_install_files(filepath={str(archive)!r}, repo="user_default")
assert "soundfile" not in sys.modules  # or Windows could not remove the extension
from bl_ext.user_default.lipsync_addon import cli, system
status = cli.main(["demo"])
for quality in ("best", "fast"):
    words = ["--input", {str(demo_line)!r}, "--dialog-beside", "--quality", quality, "-o", quality + ".blend"]
    status += cli.main(["bake", "--avatar", "demo.blend", *words])
print(sys.modules["soundfile"].__file__, sys.modules["_cffi_backend"].__file__, flush=True)
system.exit_at_once(status)
"""
    profile = tmp_path / "profile"
    profile.mkdir()
    said = run(sys.executable, "-c", script, cwd=tmp_path, BLENDER_USER_RESOURCES=profile, **ONLY_THE_ZIP)
    assert said.splitlines()[-1].count(str(profile)) == 2
    for name in ("demo", "best", "fast"):
        assert max(played(tmp_path / f"{name}.blend")["Wolf3D_Head"]["viseme_PP"]) > 0.7


@shipping
@on_linux
def test_a_real_blender_bakes_through_the_batch_script(
    installed, root, tmp_path, head_files, demo_line, played
):
    script = "-b", "--python", root / "scripts" / "batch.py", "--", "--avatar", head_files[".glb"]
    said = installed(*script, "--input", demo_line, "--dialog-beside", "--output", tmp_path / "a.blend")
    assert "warning" not in said  # the dictionary's wheel was found
    assert max(played(tmp_path / "a.blend")["Wolf3D_Head"]["viseme_PP"]) > 0.7
    installed(*script, "--input", tmp_path / "missing.wav", status=1)
    installed(*script, "--no-such-option", status=2)


@shipping
@on_linux
def test_the_batch_script_enables_the_extension_and_starts_workers(
    blender, zips, root, tmp_path, head_files, played
):
    (profile := tmp_path / ".profile").mkdir()
    blender(profile, "-c", "extension", "install-file", "--repo", "user_default", zips["linux-x64"])
    for name, shape in (("ah", "D"), ("oo", "F")):
        (tmp_path / f"{name}.tsv").write_text(f"0\t{shape}\n1\tX\n")
    script = "--factory-startup", "-b", "--python", root / "scripts" / "batch.py", "--"
    blender(profile, *script, "--avatar", head_files[".glb"], "--input", tmp_path, "--jobs", 2)
    assert max(played(tmp_path / "ah.blend")["Wolf3D_Head"]["viseme_aa"]) > 0.3
    assert max(played(tmp_path / "oo.blend")["Wolf3D_Head"]["viseme_U"]) > 0.3


@shipping
@on_linux
def test_the_open_scene_is_the_avatar_or_takes_it_in(
    installed, root, tmp_path, head_files, demo_line, played
):
    installed("-c", "lipsync", "demo", cwd=tmp_path)
    script = "-b", "demo.blend", "--python", root / "scripts" / "batch.py", "--", "--input", demo_line
    installed(*script, "--output", "own.blend", "--style", "classic", cwd=tmp_path)
    assert max(played(tmp_path / "own.blend")["Wolf3D_Head"]["viseme_kk"]) > 0.9
    installed(*script, "--output", "guest.blend", "--avatar", head_files[".glb"], cwd=tmp_path)
    faces = played(tmp_path / "guest.blend")
    assert min(max(faces[head]["viseme_PP"]) for head in ("Wolf3D_Head", "Wolf3D_Head.001")) > 0.7


@shipping
@on_linux
def test_the_extension_alone_is_the_whole_command_line(installed, tmp_path, head_files, demo_line, played):
    bake = "-c", "lipsync", "bake", "--avatar", head_files[".fbx"], "--output", tmp_path / "a.fbx"
    installed(*bake, "--input", demo_line)
    assert max(played(tmp_path / "a.fbx", 100)["Wolf3D_Head"]["viseme_PP"]) > 0.7
    installed(*bake, "--input", tmp_path / "missing.wav", status=1)
    installed("-c", "lipsync", "bake", status=2)
    assert "whisper-tiny is already in" in installed("-c", "lipsync", "download")


@shipping
def test_without_the_extension_the_batch_script_says_what_to_install(blender, root, tmp_path):
    said = blender(tmp_path, "-b", "--python", root / "scripts" / "batch.py", cwd=tmp_path, status=1)
    assert "extension install-file" in said


def test_the_batch_script_takes_an_importable_package(run, root, tmp_path, head_files, demo_line, played):
    words = "--avatar", head_files[".blend"], "--input", demo_line, "--output", tmp_path / "a.blend"
    script = sys.executable, root / "scripts" / "batch.py", "--"
    run(*script, *words, PYTHONPATH=root, BLENDER_USER_RESOURCES=tmp_path)
    assert max(played(tmp_path / "a.blend")["Wolf3D_Head"]["viseme_PP"]) > 0.7


def test_the_add_on_keeps_blenders_rules_for_extensions(root):
    banned = {"lipsync_addon", "threading", "concurrent", "multiprocessing", "socket", "urllib", "http"}
    package = root / "lipsync_addon"
    for path in set(package.rglob("*.py")) - {package / "speech" / "download.py"}:  # asks for online access
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        imported = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        imported += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
        names = {ast.unparse(node) for node in nodes if isinstance(node, ast.Name | ast.Attribute)}
        assert not banned & {name.partition(".")[0] for name in imported}, path
        assert not {"eval", "exec", "sys.path"} & names, path
        assert "bpy" not in imported or path.is_relative_to(package / "blender"), path
