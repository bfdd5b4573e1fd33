"""`lipsync download` against a hub on this machine, and life with and without the encoder."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest

import lipsync_addon
from lipsync_addon.speech import encoder_download, encoder_file, version


@pytest.fixture(autouse=True)
def folder(here, monkeypatch):
    """Names the encoder's folder, by default an empty one. No quality is chosen."""
    monkeypatch.delenv("LIPSYNC_QUALITY")

    def folder(path=here / "модель 模型"):
        monkeypatch.setenv("LIPSYNC_ENCODER", str(path))
        return path

    return folder


@pytest.fixture
def published(monkeypatch):
    """A small file laid out as the hub's, which the download is told to expect."""
    numbers = np.arange(12, dtype="<f4")
    header = json.dumps({"model.encoder.conv1.bias": {"data_offsets": [16, 48]}}).encode()
    content = len(header).to_bytes(8, "little") + header + numbers.tobytes()
    monkeypatch.setattr(encoder_file, "shapes", lambda: {"conv1.bias": (8,)})
    monkeypatch.setattr(encoder_file, "SHA256", hashlib.sha256(numbers[4:].astype("<f2")).hexdigest())
    monkeypatch.setattr(encoder_download, "PUBLISHED_SHA256", hashlib.sha256(content).hexdigest())
    return content


@pytest.fixture
def hub(monkeypatch):
    """Answers with its `content`, and lists what was `asked`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(200 if server.content else 404)
            self.send_header("Content-Length", len(server.content) + server.missing_bytes)
            self.end_headers()
            self.wfile.write(server.content)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.content, server.missing_bytes, server.asked = b"", 0, []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


@pytest.fixture
def voices(save, demo_line):
    for name in "ab":
        save(f"in/{name}.ogg", demo_line.read_bytes())


def test_it_downloads_once_and_again_only_to_mend(lipsync, folder, hub, published):
    file, hub.content = folder() / encoder_file.FILE_NAME, published
    assert lipsync("download").status == lipsync("download").status == 0
    assert hub.asked == [f"/openai/whisper-tiny/resolve/{encoder_download.REVISION}/model.safetensors"]
    file.write_bytes(file.read_bytes()[:-2])
    assert lipsync("download").status == 0
    assert encoder_file.read(encoder_file.find())["conv1.bias"].tolist() == list(range(4, 12))


@pytest.mark.parametrize("fault", ["cut off", "one bit", "a login page", "not found"])
def test_a_broken_download_is_refused_and_leaves_nothing(lipsync, folder, hub, published, fault):
    hub.content, hub.missing_bytes = {
        "cut off": (published[:-9], 9),
        "one bit": (published[:-40] + b"\1" + published[-39:], 0),
        "a login page": (b"<html>Sign in</html>", 0),
        "not found": (b"", 0),
    }[fault]
    place = folder()
    status, _, said = lipsync("download")
    assert status == 1
    assert ("404" if fault == "not found" else "cut off, damaged or another file") in said
    assert not list(place.iterdir())


def test_a_folder_that_holds_the_hubs_file_needs_no_network(lipsync, folder, hub, published, save):
    save(folder() / "model.safetensors", published)
    assert encoder_file.read(encoder_file.find())["conv1.bias"][0] == 4
    assert lipsync("download").status == 0
    assert encoder_file.find().name == encoder_file.FILE_NAME
    assert hub.asked == []


def test_without_the_encoder_a_run_says_once_how_to_get_it(lipsync, folder, hub, voices, save):
    folder()
    for options in ((), ("--jobs", 2)):
        status, _, said = lipsync("analyze", "in", "-o", "out", *options)
        assert (status, said.count("lipsync download"), said.count("warning")) == (0, 1, 0)
    for words in (("in", "-q"), ("in", "--quality", "fast"), (save("cues.tsv"),)):
        assert "download" not in lipsync("analyze", *words, "-o", "out").err
    assert lipsync_addon.analyze("in/a.ogg").warnings == ()
    assert hub.asked == []


def test_the_best_quality_without_its_encoder_is_one_error(lipsync, folder, voices):
    place = folder()
    status, _, said = lipsync("analyze", "in", "-o", "out", "--quality", "best")
    assert (status, said.count("error"), said.count(str(place))) == (1, 1, 1)
    with pytest.raises(lipsync_addon.LipSyncError, match="best or fast, not 'good'"):
        lipsync_addon.analyze("in/a.ogg", quality="good")


@pytest.mark.parametrize("name", [encoder_file.FILE_NAME, "model.safetensors"])
@pytest.mark.parametrize(
    "content", [b"", b"\xff" * 99, b"\2" + bytes(7) + b"[]"], ids=["empty", "noise", "no arrays"]
)
def test_a_damaged_encoder_is_named(lipsync, folder, voices, save, name, content):
    path = save(folder() / name, content)
    status, _, said = lipsync("analyze", "in/a.ogg")
    assert status == 1 and f"{path}: this is not the encoder" in said
    assert lipsync("analyze", "in/a.ogg", "--quality", "fast").status == 0


def test_resume_redoes_sounds_when_the_quality_changes(lipsync, folder, voices, save, encoder):
    def redone(*options):
        said = lipsync("analyze", "in", "-o", "out", "--resume", *options).err
        return said.count(" -> "), Path("out/a.json").read_bytes()

    save("in/cues.tsv"), folder()
    count, fast = redone()
    assert count == 3
    folder(encoder.parent)
    count, best = redone()
    assert count == 2 and best != fast
    assert redone("--quality", "best") == (0, best)
    assert redone("--quality", "fast") == (2, fast)


def test_an_analysis_can_improve_only_by_what_is_installed(folder, save, monkeypatch):
    now, place = version.ANALYSER_VERSION, folder()
    analyses = [
        (0, ""),
        (now - 1, "fast"),
        (now - 1, "best"),
        (now, "fast"),
        (now, "best"),
        (now + 1, "fast"),
    ]

    def improvable():
        return [analysis for analysis in analyses if version.can_improve(*analysis)]

    assert improvable() == [(now - 1, "fast")]
    save(place / encoder_file.FILE_NAME)
    assert improvable() == [(now - 1, "fast"), (now - 1, "best"), (now, "fast")]
    monkeypatch.setenv("LIPSYNC_QUALITY", "fast")
    assert improvable() == [(now - 1, "fast")]
