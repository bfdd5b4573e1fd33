"""Words and speakers of a long conversation, joined from the clips of a corpus.

    python scripts/benchmarks/podcast.py ../shared/speech/train/librispeech [--minutes 60] [--speakers 8]

A clip is lost if it got under half of its words, and looped if it got half as many again. Time is processor
time for each minute of audio, so it stays the same at any length if it grows linearly. Needs Linux.
"""

from __future__ import annotations

import argparse
import csv
import json
import re
import resource
import sys
import tempfile
import time
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import lipsync_addon  # noqa: E402
from lipsync_addon.dialog.turns import speaker_finder  # noqa: E402
from lipsync_addon.track import Track  # noqa: E402

SAMPLE_RATE = 16_000


class Clip(NamedTuple):
    start: float
    end: float
    speaker: str
    text: str


def join(corpus: Path, speakers: int, minutes: float, path: Path) -> list[Clip]:
    """Write the conversation to `path`. Each turn is one to three clips of a random speaker."""
    rows = defaultdict(list)
    with (corpus / "index.tsv").open(encoding="utf-8") as index:
        for row in csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE):
            rows[row["speaker"]].append(row)
    rng, clips = np.random.default_rng(0), []
    names = rng.choice(sorted(rows), speakers, replace=False)
    with soundfile.SoundFile(path, "w", SAMPLE_RATE, 1) as sound:
        while sound.frames < minutes * 60 * SAMPLE_RATE:
            own = rows[rng.choice(names)]
            for row in (own[at] for at in rng.choice(len(own), int(rng.integers(1, 4)), replace=False)):
                start = sound.frames / SAMPLE_RATE
                sound.write(soundfile.read(corpus / row["file"])[0])
                clips.append(Clip(start, sound.frames / SAMPLE_RATE, row["speaker"], row["text"]))
    return clips


def words_of(text: str) -> list[str]:
    return re.findall(r"[\w']+", text.lower())


def scores(track: Track, clips: list[Clip]) -> dict[str, float]:
    speaker_at, pairs = speaker_finder(track.turns), Counter[tuple[str, str]]()
    shares, matched, said_in_all = [], 0, 0
    for clip in clips:
        words = [word for word in track.words if clip.start <= (word.start + word.end) / 2 < clip.end]
        said, heard = words_of(clip.text), words_of(" ".join(word.text for word in words))
        matched += sum(block.size for block in SequenceMatcher(None, said, heard).get_matching_blocks())
        said_in_all += len(said)
        shares.append(len(heard) / len(said))
        pairs.update((clip.speaker, speaker_at(word.start)) for word in words)
    voices: dict[str, str] = {}
    for (speaker, voice), _ in pairs.most_common():
        if speaker not in voices and voice not in voices.values():
            voices[speaker] = voice
    return {
        "words_right": matched / said_in_all,
        "clips": len(clips),
        "clips_lost": sum(share < 0.5 for share in shares),
        "clips_looped": sum(share > 1.5 for share in shares),
        "speakers_found": len({turn.speaker for turn in track.turns}),
        "words_to_the_right_speaker": sum(pairs[pair] for pair in voices.items()) / pairs.total(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of 16 kHz clips, with an index.tsv")
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--speakers", type=int, default=8)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        clips = join(args.corpus, args.speakers, args.minutes, path := Path(folder, "podcast.wav"))
        began = time.process_time()
        track = lipsync_addon.analyze(path, transcribe=True, speakers="auto")
    figures = scores(track, clips) | {
        "seconds_per_minute": (time.process_time() - began) / track.duration * 60,
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    }
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}, indent=2))


if __name__ == "__main__":
    main()
