"""Train the model from a folder of corpora. Stopped at any point, it goes on from its last checkpoint."""

from __future__ import annotations

import argparse
import shutil
from pathlib import Path
from typing import NamedTuple

from lipsync_addon.speech.network import MODEL

from . import corpus, debian_corpora, instruments, revoicing, synthetic_corpora
from .batches import Batches
from .fit import fit
from .labelling import label

SINGING = "pjs-song"


class Round(NamedTuple):
    name: str
    steps: int
    rates: tuple[float, float]  # the learning rate at its start and its end, as shares of the peak
    labels: bool = False  # whether its network then labels the clips that have only a text


# The one singer joins last, so that the round before shows how a new singer is heard.
ROUNDS = (
    Round("first", 900, (1, 0.05), labels=True),
    Round("second", 2000, (1, 0.03), labels=True),
    Round("no-singer", 7000, (1, 0.4)),
    Round("final", 4500, (0.4, 0)),
)


def make_corpora(data: Path, work: Path) -> None:
    share = debian_corpora.unpack(work / "debian")
    made = {
        "asterisk": debian_corpora.telephone_prompts(share),
        "music": debian_corpora.music(share),
        "instruments": instruments.instruments(),
        "outbursts": synthetic_corpora.outbursts(),
    }
    if (data / "tofugu").is_dir():
        made["open-jtalk"] = synthetic_corpora.japanese(data / "tofugu")
    for name, clips in made.items():
        if not (work / "corpora" / name / "index.tsv").exists():
            corpus.write_corpus(work / "corpora" / name, clips)


def train(data: Path, work: Path, effort: float, start: Path | None) -> Path:
    """A `start` model takes the place of the rounds that are trained to label."""
    before = start
    for seed, (name, steps, rates, labels) in enumerate(ROUNDS):
        clips, model = corpus.load(data, work), work / f"{name}.npy"
        if labels and start:
            model = start
        else:
            taught = [c for c in clips if not c.held_out and (c.corpus != SINGING or name == "final")]
            fit(Batches(taught, seed), max(1, round(steps * effort)), rates, model, before)
        if labels and not (work / f"{model.stem}.labelled").exists():
            label(clips, model, data, work)
            (work / f"{model.stem}.labelled").touch()
        if not (work / "corpora/revoiced/index.tsv").exists():
            corpus.write_corpus(work / "corpora/revoiced", revoicing.revoiced(corpus.load(data, work)))
        before = model
    return model


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.training", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of corpora, laid out as docs/model.md says")
    parser.add_argument("--work", type=Path, default=Path("out/training"), help="for corpora and checkpoints")
    parser.add_argument("--output", type=Path, default=MODEL, help="default: the package's own model")
    parser.add_argument("--effort", type=float, default=1, help="scales the number of steps")
    parser.add_argument("--start", type=Path, help="a model to go on from, in place of the first two rounds")
    args = parser.parse_args()
    if not any(args.data.glob("*/phones.tsv")):
        parser.error(f"{args.data} holds no corpus with a phones.tsv")
    make_corpora(args.data, args.work)
    shutil.copyfile(train(args.data, args.work, args.effort, args.start), args.output)
    print(f"wrote {args.output}")


if __name__ == "__main__":
    main()
