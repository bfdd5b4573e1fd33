"""Speech and music from Debian's packages, as corpora."""

from __future__ import annotations

import gzip
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import resample_poly

from .corpus import SAMPLE_RATE, Clip, as_pcm

PROMPT_LANGUAGES = ("en", "es", "fr", "it", "ru")
PACKAGES = (
    *(f"asterisk-core-sounds-{code}{part}" for code in PROMPT_LANGUAGES for part in ("", "-g722")),
    "wesnoth-1.16-music",
    "extremetuxracer-data",
)
PROMPTS_PER_LANGUAGE = 50  # one person speaks them, so more would teach little
MUSIC_S = 20


def unpack(folder: Path, packages: tuple[str, ...] = PACKAGES) -> Path:
    """Download packages without installing them. Returns their usr/share."""
    if not (folder / "root").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", *packages], cwd=folder, check=True)
        for package in folder.glob("*.deb"):
            subprocess.run(["dpkg", "-x", package, folder / "root"], check=True)
    return folder / "root/usr/share"


def telephone_prompts(share: Path) -> Iterator[Clip]:
    for language in PROMPT_LANGUAGES:
        listing = share / f"doc/asterisk-core-sounds-{language}/core-sounds-{language}.txt.gz"
        (folder,) = share.glob(f"asterisk/sounds/{language}_*")
        prompts = re.findall(
            r"^([\w/-]+): ([^\[(<\d*#\n]{25,200})$", gzip.decompress(listing.read_bytes()).decode(), re.M
        )
        for name, words in prompts[:PROMPTS_PER_LANGUAGE]:
            if (path := folder / f"{name}.g722").exists():
                command = ["ffmpeg", "-v", "error", "-f", "g722", "-i", str(path), "-f", "s16le", "-"]
                samples = np.frombuffer(
                    subprocess.run(command, capture_output=True, check=True).stdout, "<i2"
                )
                yield Clip("asterisk", "", folder.name, language, words, samples, [])


def music(share: Path) -> Iterator[Clip]:
    folders = ("games/etr/music", "games/wesnoth/*/data/core/music")
    for path in sorted(path for folder in folders for path in share.glob(f"{folder}/*.ogg")):
        about = soundfile.info(path)
        for place in (0.2, 0.6) if about.duration > 3 * MUSIC_S else ():
            samples = read(path, int(about.frames * place), MUSIC_S * about.samplerate)
            yield Clip("music", "", path.stem, "", "", as_pcm(samples), [])


def read(path: Path, start: int = 0, frames: int = -1) -> np.ndarray:
    samples, rate = soundfile.read(path, frames, start, dtype="float32", always_2d=True)
    return resample_poly(samples.mean(axis=1), SAMPLE_RATE, rate)
