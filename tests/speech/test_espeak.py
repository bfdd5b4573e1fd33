"""eSpeak NG, wherever it is installed, and a text where it cannot be loaded."""

import ctypes
import subprocess
import sys
from pathlib import Path

import pytest

import lipsync_addon
from lipsync_addon.speech.transcript import espeak
from lipsync_addon.speech.transcript.packages import package_folder


@pytest.mark.posix
@pytest.mark.parametrize("folder", ["a" * 200, "José"], ids=["long", "not ASCII"])
def test_its_data_is_found_in_any_folder(tmp_path, folder):
    (tmp_path / folder).mkdir()
    (tmp_path / folder / "espeakng_loader").symlink_to(package_folder("espeakng_loader"))
    program = (
        f"import os, sys; sys.path.insert(0, {str(tmp_path / folder)!r})\n"
        "from lipsync_addon.speech.transcript import espeak\n"
        "print(espeak.fault(), espeak.pronounce('beaucoup', 'fr'), espeak.pronounce('Vogel', 'de'))\n"
        f"assert os.getcwd() == {str(Path.cwd())!r}"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert (
        run.stdout.strip() == f"None {espeak.pronounce('beaucoup', 'fr')} {espeak.pronounce('Vogel', 'de')}"
    )


def test_without_it_only_the_unknown_word_is_guessed(demo_line, monkeypatch):
    def unloadable():
        return ctypes.CDLL("no such library")

    monkeypatch.setattr(espeak, "_library", unloadable)
    monkeypatch.setattr(espeak, "fault", espeak.fault.__wrapped__)
    text = "Hello! Pop a few wurdz in my mouth, and my lips will move for you."
    track = lipsync_addon.analyze(demo_line, text)
    espeak.pronounce.cache_clear()
    assert [word.text for word in track.words] == text.split()
    assert [(each.code, each.values["words"]) for each in track.warnings] == [("espeak-unavailable", "wurdz")]
