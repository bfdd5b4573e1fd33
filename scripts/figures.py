"""Print every figure of docs/accuracy.md, by running the commands that users run."""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

import lipsync_addon
from lipsync_addon.speech.quality import QUALITIES
from lipsync_addon.track import RATE

LIPSYNC = ("-m", "lipsync_addon")
SCORES = "shapes closed_f1 bite_f1 parted cues_per_s vowels vowels_closed vowels_rest vowels_largest_step"
TAKE = "speech/eval/take/take"
VOWEL_SHAPES = {"a": "CDE", "e": "BCD", "i": "B", "o": "EF", "u": "EF"}  # by the first letter of the phone
MOUTHS = (("full", 24), ("full", 30), ("full", 60), ("no-mouthopen", 24), ("arkit-only", 24))


def python(*words: object) -> str:
    command = [sys.executable, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout.strip()


def score(shared: Path, work: Path, title: str, folder: Path, *options: str) -> None:
    results = work / "results"
    shutil.rmtree(results, ignore_errors=True)
    for kind in ("json", "adxlip") if "japanese" in (folder / "PHONESET").read_text() else ("json",):
        python(*LIPSYNC, "analyze", folder, "-f", kind, "-o", results, *options)
    figures = json.loads(python(shared / "bench/score.py", folder, results, "--json"))
    shown = [name for name in [*SCORES.split(), "rows_breaking_rules"] if name in figures]
    clips = len(list(folder.glob("*.lab")))
    print(f"{title} ({clips} clips):", *(f"{name} {figures[name]:g}" for name in shown), sep="  ", flush=True)


def with_texts(folder: Path, work: Path, rewrite: Callable[[list[str]], Iterable[str]]) -> Path:
    copy = work / "rewritten"
    shutil.rmtree(copy, ignore_errors=True)
    paths = sorted(shutil.copytree(folder, copy, copy_function=shutil.copyfile).glob("*.txt"))
    for path, text in zip(paths, rewrite([path.read_text(encoding="utf-8") for path in paths]), strict=True):
        path.write_text(text, encoding="utf-8")
    return copy


def inexact(texts: list[str]) -> Iterable[str]:
    """Of every ten words, one is missing, one is extra and one is wrong."""
    rng, spare = np.random.default_rng(0), " ".join(texts).split()
    for text in texts:
        changes = (
            ["", f"{word} {rng.choice(spare)}", rng.choice(spare), *[word] * 7] for word in text.split()
        )
        yield "ANNA (quietly): " + " ".join(rng.choice(choices) for choices in changes)


def accuracy(shared: Path, work: Path) -> None:
    for name in ("en", "en-noisy", "ja", "ja-song"):
        score(shared, work, name, shared / "speech/eval" / name)


def transcripts(shared: Path, work: Path) -> None:
    import pyopenjtalk

    cases: list[tuple[str, str, Callable[[list[str]], Iterable[str]]]] = [
        ("en", "its text", list),
        ("en", "an inexact text", inexact),
        ("en", "another clip's text", lambda texts: texts[7:] + texts[:7]),
        ("en-noisy", "its text", list),
        ("ja", "its text as kana", lambda texts: [pyopenjtalk.g2p(text, kana=True) for text in texts]),
        ("ja", "its text with kanji", list),
    ]
    for name, title, rewrite in cases:
        folder = with_texts(shared / "speech/eval" / name, work, rewrite)
        score(shared, work, f"{name} with {title}", folder, "--dialog-beside")


def held_out_sets(shared: Path, work: Path) -> Path:
    from .training import corpus, held_out

    if not (folder := work / "held-out").exists():
        held_out.write_sets(corpus.load(shared / "speech/train", work), shared / "speech/train", folder)
    return folder


def voices(shared: Path, work: Path) -> None:
    for phoneset in sorted(held_out_sets(shared, work).glob("*/PHONESET")):
        score(shared, work, phoneset.parent.name, phoneset.parent)


def held_vowels(shared: Path, work: Path) -> None:
    """Unheard voices drawn out to ten seconds by a vocoder, and the recorded singers of a sound font."""
    from .training.instruments import sung_notes

    vowels = {
        "vocoder": [
            (path, path.with_suffix(".lab").read_text().split()[5])
            for path in sorted(held_out_sets(shared, work).glob("held-vowels/*.flac"))
        ],
        "sound font": list(sung_notes(work / "sung-notes")),
    }
    for title, sounds in vowels.items():
        moving = fitting = 0
        for path, vowel in sounds:
            shown = {
                shape for start, end, shape in lipsync_addon.analyze(path).cues if end > 0.8 and start < 9.8
            }
            moving += not shown & set("XA")
            fitting += shown <= set(VOWEL_SHAPES[vowel[0]])
        print(
            f"held vowels, {title}: of {len(sounds)}, {moving} never shut and {fitting} keep a fitting shape"
        )


def other_sounds(shared: Path, work: Path) -> None:
    """Laughs, cries and music from a game that the phones were not trained on."""
    from .training.debian_corpora import unpack

    game = unpack(work / "game", ("hedgewars-data",)) / "games/hedgewars/Data"
    for title, pattern in (("laughs", "Laugh"), ("cries of pain", "Ow?"), ("screams", "Nooo")):
        paths = {path.read_bytes(): path for path in game.glob(f"Sounds/voices/*/{pattern}.ogg")}.values()
        cues = [lipsync_addon.analyze(path).cues for path in paths]
        opened = [sum(end - start for start, end, shape in line if shape in "CDEF") >= 0.1 for line in cues]
        print(f"{title}: {sum(opened)} of {len(opened)} open the mouth")
    tracks = [lipsync_addon.analyze(path) for path in sorted(game.glob("Music/*.ogg"))]
    resting = sum(end - start for track in tracks for start, end, shape in track.cues if shape == "X")
    seconds = sum(len(track.loudness) for track in tracks) / RATE
    print(f"music: at rest for {resting / seconds:.3f} of {seconds / 60:.0f} minutes in {len(tracks)} pieces")


def mouth(shared: Path, work: Path) -> None:
    for avatar, fps in MOUTHS:
        inputs = ("--avatar", shared / f"avatars/rpm-{avatar}.glb", "--input", shared / f"{TAKE}.flac")
        python(*LIPSYNC, "bake", *inputs, "--fps", fps, "--output", work / "take.blend")
        figures = python(shared / "bench/mouth.py", work / "take.blend", shared / f"{TAKE}.lab", "--json")
        print(f"rpm-{avatar} at {fps} fps:", figures.splitlines()[-1], flush=True)


def face(shared: Path, work: Path) -> None:
    for name in ("read", "talks", "moods"):
        filmed = shared / "faces/eval" / name
        inputs = ("--avatar", shared / "characters/rpm-no-glasses.glb", "--input", f"{filmed}.flac")
        python(*LIPSYNC, "bake", *inputs, "--fps", 30, "--face", "--output", work / "face.blend")
        figures = python(shared / "bench/face.py", work / "face.blend", f"{filmed}.csv", "--json")
        print(f"{name}:", figures.splitlines()[-1], flush=True)


def switched(shared: Path, work: Path) -> None:
    """The pictures that show on each frame, scored as cues."""
    results = work / "switched"
    results.mkdir(exist_ok=True)
    sheet = Path(__file__).parent / "benchmarks/exposure_sheet.py"
    python(sheet, shared / "characters/lisa", shared / f"{TAKE}.flac", results / "take.json")
    figures = python(shared / "bench/score.py", (shared / TAKE).parent, results, "--json")
    print("switched at 24 fps:", figures.replace("\n", ""), flush=True)


def speed(shared: Path, work: Path) -> None:
    print(
        python(
            shared / "bench/speed.py", "--", sys.executable, *LIPSYNC, "analyze", "{audio}", "-o", "{output}"
        )
    )
    print(python(Path(__file__).parent / "benchmarks/long_take.py", shared / f"{TAKE}.flac"))


def main() -> None:
    parts = {
        part.__name__: part
        for part in (accuracy, transcripts, voices, held_vowels, other_sounds, mouth, face, switched, speed)
    }
    parser = argparse.ArgumentParser(prog="python -m scripts.figures", description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder with speech/, avatars/ and bench/")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--quality", nargs="+", choices=QUALITIES, default=QUALITIES)
    parser.add_argument("--work", type=Path, default=Path("out/figures"))
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    for quality in args.quality:
        print(f"== {quality}", flush=True)
        os.environ["LIPSYNC_QUALITY"] = quality
        for name in args.only:
            parts[name](args.shared, args.work)


if __name__ == "__main__":
    main()
