"""Train the lip opening and both voice heads, and write them into the package."""

import argparse
import pickle
from pathlib import Path

import numpy as np

from lipsync_addon.motion import opening
from lipsync_addon.speech import voice_heads
from lipsync_addon.speech.quality import BEST, FAST, QUALITIES

from ..training.model import save_record
from . import held_out, linear, small_head
from .recordings import all_recordings
from .takes import Take, all_takes


def cached_takes(speech: Path, faces: Path, work: Path) -> list[Take]:
    if not (path := work / "takes.pickle").exists():
        work.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(all_takes(all_recordings(speech, faces, work))))
    return pickle.loads(path.read_bytes())


def fit(takes: list[Take]) -> None:
    np.save(opening.MODEL, linear.opening_weights(takes))
    save_record(linear.encoder_head(takes), voice_heads.MODELS[BEST])
    save_record(small_head.trained(takes), voice_heads.MODELS[FAST])
    opening.weights.cache_clear()
    voice_heads.shipped.cache_clear()


def print_held_out_figures(takes: list[Take]) -> None:
    for fold in range(held_out.FOLDS):
        fit([take for take in takes if held_out.fold_of(take) != fold])
        unmet = [take for take in takes if held_out.fold_of(take) == fold and take.is_clean]
        for quality in QUALITIES:
            figures = held_out.report([(take, held_out.analysis(take, quality)) for take in unmet])
            print(f"fold {fold}, {quality}", *figures, sep="\n")


def train(speech: Path, faces: Path, work: Path, is_checked: bool = False) -> None:
    takes = cached_takes(speech, faces, work)
    if is_checked:
        print_held_out_figures(takes)
    fit(takes)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.acting", description=__doc__)
    parser.add_argument("speech", type=Path, help="a folder of corpora, laid out as docs/training.md says")
    parser.add_argument("faces", type=Path, help="a folder of measured faces")
    parser.add_argument("--work", type=Path, default=Path("out/training"), help="for the encoded takes")
    parser.add_argument("--check", action="store_true", help="first print figures for speakers left out")
    args = parser.parse_args()
    train(args.speech, args.faces, args.work, args.check)


if __name__ == "__main__":
    main()
